"""Keeps the data of a release's Secrets out of the status, events and logs."""

import base64
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from reconcilers.resource import differences, dumping
from reconcilers.resource.keys import SECRET, Object

MASK = "***"
MIN_LENGTH = 6
"""A shorter value, such as `admin` or `true`, would be found in ordinary text."""
MAX_MANIFEST = 256 * 1024
"""The status shares an object's 1.5 MB with the spec, and goes to every watcher."""

_DATA = ("data", "stringData")
_SENSITIVE = re.compile("passw|secret|token|credential|key$", re.IGNORECASE)
# The API server quotes a patch that it cannot read, and Helm quotes that.
_QUOTED_DATA = re.compile(r'\\*"(data|stringData)\\*":\{.*', re.DOTALL)


def in_secrets(objects: Iterable[Object]) -> Iterator[str]:
    """The values of the Secrets among `objects`, as written and decoded."""
    for secret in filter(SECRET.matches, objects):
        for field in _DATA:
            for _, value in differences.leaves(secret.get(field)):
                if isinstance(value, str):
                    yield value
                    with suppress(ValueError):
                        yield base64.b64decode(value, validate=True).decode()


def in_values(values: Any, *, is_secret: bool = False) -> Iterator[str]:
    """The text under names that suggest a secret, as written and encoded."""
    if isinstance(values, dict):
        for name, value in values.items():
            yield from in_values(value, is_secret=is_secret or bool(_SENSITIVE.search(name)))
    elif isinstance(values, list):
        for value in values:
            yield from in_values(value, is_secret=is_secret)
    elif is_secret and isinstance(values, str):
        yield from (values, base64.b64encode(values.encode()).decode())


def message(text: str, secrets: Collection[str]) -> str:
    return _masked(_QUOTED_DATA.sub(MASK, text), secrets)


def manifest(objects: list[Object], overrides: Object) -> str | None:
    """The objects as YAML without secrets, wherever they occur. None if it is too long."""
    secrets = {*in_secrets(objects), *in_values(overrides)}

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            hidden = _DATA if value.get("kind") == SECRET.kind else ()
            return {name: cleaned(each) for name, each in value.items() if name not in hidden}
        if isinstance(value, list):
            return [cleaned(each) for each in value]
        return _masked(value, secrets) if isinstance(value, str) else value

    text = dumping.dump_all(map(cleaned, objects))
    return text if len(text.encode()) <= MAX_MANIFEST else None


def _masked(text: str, secrets: Collection[str]) -> str:
    found = (each for each in secrets if len(each) >= MIN_LENGTH and each in text)
    for secret in sorted(found, key=lambda each: (-len(each), each)):
        text = text.replace(secret, MASK)
    return text
