"""Finds the values that must stay out of a run's log, artifact and conditions."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

SHORTEST = 4
"""Masking a shorter value would garble the text, and so give the value away."""


def within(value: Any) -> set[str]:
    """The data of every Secret that is anywhere in a JSON value, encoded and decoded."""
    return {text for text in _walk(value) if len(text) >= SHORTEST}


def _walk(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if value.get("kind") == "Secret":
            yield from _data(value)
        elif value.get("kind") == "SecretList":  # whose items name no kind
            for item in value.get("items") or []:
                yield from _data(item)
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _walk(each)


def _data(secret: dict[str, Any]) -> Iterator[str]:
    for field in ("data", "stringData"):
        values = secret.get(field)
        for text in map(str, values.values() if isinstance(values, dict) else ()):
            yield text
            with suppress(ValueError):
                yield base64.b64decode(text, validate=True).decode()
