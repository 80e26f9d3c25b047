"""Keeps a Secret's values out of an Object's status, conditions, events and logs."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, repeat
from typing import Any

from reconcilers import ApiError
from reconcilers.providers.kubernetes.manifests import Manifest, is_secret

MASK = "[redacted]"

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_NAME = r'"[\w.:@/-]{0,253}"'
_HARMLESS = re.compile(
    rf"\Anamespaces {_NAME} not found"
    rf"|\Aadmission webhook {_NAME} denied the request"
    rf"|\A[\w.]+ {_NAME} is forbidden: User {_NAME} cannot \w+ resource {_NAME}"
    rf" in API group {_NAME}(?: in the namespace {_NAME})?"
    rf"|\A[\w.]+ {_NAME} is (?:forbidden|invalid(?:: \[?[\w.\[\]-]+: (?:\w+ value|Forbidden))?)"
    r"|field is immutable|illegal base64 data|exceeded quota|field not declared in schema"
)


def holds_secret(value: Any) -> bool:
    """Whether the value holds a Secret at any depth, since an Object can wrap an Object."""
    if isinstance(value, dict):
        return is_secret(value) or any(map(holds_secret, value.values()))
    return isinstance(value, list) and any(map(holds_secret, value))


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str) and value:
        yield value


def redact_error(error: ApiError) -> str:
    """The parts of an API error that are known to hold no value. An error can quote a value in part
    or in any encoding, so searching for the values would not be safe."""
    known = ": ".join(dict.fromkeys(_HARMLESS.findall(str(error))))
    return f"{known or f'the API server answered {error.status}'} (the rest may quote a Secret)"


def publishable(value: Any, private: Collection[str]) -> Any:
    """A copy of an object without Secrets' contents, or the `private` values copied from them."""
    if isinstance(value, list):
        return [publishable(item, private) for item in value]
    if not isinstance(value, dict):
        return MASK if isinstance(value, str) and value in private else value
    kept = _without(value, "managedFields", _LAST_APPLIED)
    if is_secret(value):
        # Tools copy a Secret's values into annotations of their own.
        kept = _without(kept, "data", "stringData")
        if isinstance(kept.get("metadata"), dict):
            kept["metadata"] = _without(kept["metadata"], "annotations")
    return {key: publishable(item, private) for key, item in kept.items()}


def still_masked(value: Any, last: Any, written: Collection[str]) -> Any:
    """Masks what was masked in `last`, unless the manifest now spells it out. The object keeps a
    copied value for a while after its Secret has changed, or its reference was dropped."""
    if isinstance(value, dict) and isinstance(last, dict):
        return {key: still_masked(item, last.get(key), written) for key, item in value.items()}
    if isinstance(value, list) and isinstance(last, list):
        paired = zip(value, chain(last, repeat(None)), strict=False)
        return [still_masked(item, before, written) for item, before in paired]
    return MASK if last == MASK and isinstance(value, str) and value not in written else value


def _without(fields: Manifest, *names: str) -> Manifest:
    return {name: value for name, value in fields.items() if name not in names}
