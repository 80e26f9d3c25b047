"""Makes an object safe to store: no secret values, and nothing that PostgreSQL would refuse.

The values of a Secret, wherever one is nested, are always removed. Masking by the names of fields
and by patterns in text is best effort.
"""

import base64
import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache
from typing import Any

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.failures import packed
from xplane_admin.analysis.redaction import secret_names, secret_patterns, wrapped

MASK = "[redacted]"
TOO_DEEP = "[nested too deeply]"
MAX_DEPTH = 64
MAX_TEXT = 100_000

# Each holds a copy of the whole object, which the rules below could not see into.
COPIES = {
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    meta.IN_USE_BY,  # or of part of a Usage, which may belong to another team
}
_SECRET_METADATA = (
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "deletionTimestamp",
    "finalizers",
    "labels",
    "ownerReferences",
)
# Shorter values would match ordinary words.
_MIN_SEARCHED = 6
_MAX_CACHED = 500
_REVISION = re.compile(r"Revision \d+ of \S+ \S+")


def redact(obj: Object) -> Object:
    """A copy of the object that is safe to store. Redacting the copy again changes nothing."""
    return split(obj)[0]


def split(obj: Object) -> tuple[Object, frozenset[str]]:
    """A safe copy, and the removed values, to mask wherever something quotes them."""
    if _is_secret(obj) and obj.get("apiVersion") == "v1":
        # Tools copy a Secret's values into annotations of their own, so none is kept.
        kept = {name: obj["metadata"][name] for name in _SECRET_METADATA if name in obj["metadata"]}
        obj = {"apiVersion": "v1", "kind": "Secret", "metadata": kept}
    removed: set[str] = set()
    safe: Object = _copy(_unpacked(obj), 0, removed)
    # The API server quotes the values that it rejects, and providers pass that on.
    mask_conditions(safe, removed)
    if wrapped.holds_secret(safe):
        _rewrite_conditions(safe, lambda message: wrapped.known_wording(message, MASK))
    return safe, frozenset(removed)


def redact_text(words: str) -> str:
    """The text, with a mask for whatever has the shape of a secret."""
    return _copy_text(words, set())


def redact_error(words: str, obj: Object) -> str:
    """An error about the object, without the object's secret values or the shape of any other."""
    return redact_text(mask_values(packed.decode(words), split(obj)[1]))


def mask_values(words: str, values: Collection[str]) -> str:
    """The text, with a mask for each of these values."""
    for value in sorted((one for one in values if one in words), key=lambda one: (-len(one), one)):
        words = MASK.join(part.replace(value, MASK) for part in words.split(MASK))
    return words


def mask_conditions(obj: Object, values: Collection[str]) -> None:
    """Masks these values in the messages of the object's conditions, in place."""
    if values:
        _rewrite_conditions(obj, lambda message: mask_values(message, values))


def _unpacked(obj: Object) -> Object:
    """The object, with the messages of its own conditions unpacked. Nothing else is, because a
    team could fill a spec with text that unpacks to gigabytes."""
    if not any(packed.is_packed(fields.text(one, "message")) for one in fields.conditions(obj)):
        return obj
    obj = obj | {"status": deepcopy(obj["status"])}
    _rewrite_conditions(obj, packed.unpack)
    return obj


def _rewrite_conditions(obj: Object, rewrite: Callable[[str], str]) -> None:
    for condition in fields.conditions(obj):
        if message := fields.text(condition, "message"):
            condition["message"] = rewrite(message)


def _copy_text(words: str, removed: set[str]) -> str:
    safe, found = _scan_short(words) if len(words) <= _MAX_CACHED else _scan(words)
    if found:
        removed.update(found)
    return safe


def _scan(words: str) -> tuple[str, Collection[str]]:
    """The text with its secrets masked, and those secrets."""
    if len(words) > MAX_TEXT:
        words = words[: MAX_TEXT - 1] + "…"
    words = _storable(words)
    if not secret_patterns.has_hint(words):
        return words, ()
    removed: set[str] = set()
    return _mask_patterns(words, removed), removed


# Most values recur from one object to the next, and in an outage so does the error.
_scan_short = lru_cache(maxsize=4096)(_scan)


def _mask_patterns(words: str, removed: set[str]) -> str:
    def mask(match: re.Match[str]) -> str:
        if secret_patterns.is_reference(match):
            return match[0]
        _remember(match[0][len(match[1]) :], removed)
        return match[1] + MASK

    for pattern in secret_patterns.that_may_match(words):
        words = pattern.sub(mask, words)
    return words


def _copy(value: Any, depth: int, removed: set[str], *, secret: bool = False) -> Any:
    """With `secret`, all that is below is a secret value, unless it only describes one."""
    if secret and type(value) in (str, int, float):
        return _mask(value, removed)
    if isinstance(value, str):
        return _copy_text(value, removed)
    if not isinstance(value, (dict, list)):
        return value
    if depth >= MAX_DEPTH:
        return TOO_DEEP
    if isinstance(value, list):
        flagged = map(secret_names.is_secret_argument, [None, *value], value)
        return [
            _copy(item, depth + 1, removed, secret=secret or is_flagged)
            for item, is_flagged in zip(value, flagged, strict=True)
        ]
    return _copy_mapping(value, depth, removed, secret=secret)


def _copy_mapping(value: Object, depth: int, removed: set[str], *, secret: bool) -> Object:
    hidden = _hidden_fields(value) if "kind" in value or "value" in value else ()
    is_ordinary = not (secret or hidden)
    copy: Object = {}
    for name, item in value.items():
        if is_ordinary and _is_plain(name):
            # Most of an object passes here, so calls are saved where they would change nothing.
            if type(item) is str and len(item) <= _MAX_CACHED:
                copy[name], secrets = _scan_short(item)
                if secrets:
                    removed.update(secrets)
            elif type(item) in (bool, int):
                copy[name] = item
            else:
                copy[name] = _copy(item, depth + 1, removed)
        elif name in COPIES or name == "managedFields":
            continue
        elif name in hidden:
            copy[_storable(name)] = _mask(item, removed)
        elif secret:
            below = not secret_names.describes_secret(name, value)
            copy[_storable(name)] = _copy(item, depth + 1, removed, secret=below)
        else:
            # In prose, what only looks like a secret is too often an ordinary word.
            found = set() if name == "message" else removed
            below = secret_names.holds_secrets(name, item)
            is_error = name == "message" and "status" in value and isinstance(item, str)
            shown = packed.hide(item) if is_error else item
            copy[_storable(name)] = _copy(shown, depth + 1, found, secret=below)
    if hidden or "deployedRelease" in copy:
        _mask_free_text(copy)
    return copy


def _mask_free_text(copy: Object) -> None:
    """Masks the text in which tools repeat a Secret's values."""
    if _is_secret(copy) and (annotations := fields.mapping(copy, "metadata.annotations")):
        annotations.update(dict.fromkeys(annotations, MASK))
    if "deployedRelease" in copy:
        _mask_helm_release(copy)


def _mask_helm_release(status: Object) -> None:
    """Masks the manifest and the chart's notes in a Helm operator's status. Both are free text, in
    which Operator SDK leaves Secrets' data and passwords."""
    if "manifest" in (release := fields.mapping(status, "deployedRelease")):
        release["manifest"] = MASK
    for condition in fields.mappings(status, "conditions"):
        message = fields.text(condition, "message")
        is_deployed = (condition.get("type"), condition.get("status")) == ("Deployed", "True")
        if is_deployed and message and not _REVISION.fullmatch(message):
            condition["message"] = MASK


@lru_cache(maxsize=8192)
def _is_plain(name: str) -> bool:
    """Whether no rule of `_copy_mapping` is about a field of this name. Most names are such."""
    is_special = name in COPIES or name in ("managedFields", "message") or name != _storable(name)
    return not is_special and secret_names.is_ordinary(name)


def _hidden_fields(value: Object) -> tuple[str, ...]:
    if _is_secret(value):
        return "data", "stringData"
    for label in ("name", "key") if "value" in value else ():
        if secret_names.labels_secret(fields.text(value, label), value["value"]):
            return ("value",)
    return ()


def _is_secret(value: Object) -> bool:
    return value.get("kind") == "Secret"


def _mask(value: object, removed: set[str]) -> object:
    if value in ("", None):
        return value
    for secret in value.values() if isinstance(value, dict) else [value]:
        if isinstance(secret, str):
            _remember(secret, removed)
    return {_storable(name): MASK for name in value} if isinstance(value, dict) else MASK


def _remember(secret: str, removed: set[str]) -> None:
    if secret != MASK:
        forms = [form for form in (secret, _decoded(secret)) if len(form) >= _MIN_SEARCHED]
        # A JSON log line, and an error that quotes a value, escape it.
        removed.update(forms, (json.dumps(form, ensure_ascii=False)[1:-1] for form in forms))


def _decoded(secret: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(secret, validate=True).decode()
    return ""


def _storable(words: str) -> str:
    return words.replace("\0", "\N{REPLACEMENT CHARACTER}")
