"""Splits the API server's validation error into a message for each field.

The error's text is parsed instead of its structured causes, because only the text is redacted.
"""

import re

_START = re.compile(
    r"(?:: \[?|[,;] )((?:spec|metadata)(?:[.\[][^\s:]{1,300})?|<nil>): "
    r"(?=(?:Invalid|Unsupported|Duplicate|Required) value|Forbidden|Too long|Too many)"
)
_QUOTED_VALUE = re.compile(r"^Invalid value: (?:\"(?:[^\"\\]|\\.)*\"|[^:]*): (?:\S+ in body )?")
_RULES_SKIPPED = "some validation rules were not checked"


def split(refusal: str) -> list[tuple[str, str]]:
    """Pairs of a field path and its message. Empty if the refusal is not about fields."""
    parts = _START.split(refusal.removesuffix("]") if ": [" in refusal else refusal)
    return [
        ("" if path == "<nil>" else path, _QUOTED_VALUE.sub("", words) or words)
        for path, words in zip(parts[1::2], parts[2::2], strict=True)
        if _RULES_SKIPPED not in words
    ]
