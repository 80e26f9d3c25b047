"""The part of an object that people write, as opposed to what the cluster keeps on it."""

import difflib
import hashlib
import re
from typing import Any

import orjson

from reconcilers.resource import dumping, meta
from reconcilers.resource.keys import SECRET, Object
from xplane_admin.analysis.redaction.redact import COPIES, redact
from xplane_admin.changes.manifests import masks

LINKS = ("finalizers", "ownerReferences")

_SERVER_FIELDS = (
    *("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
)
_TIMESTAMP_ANNOTATIONS = (
    meta.RECONCILE_REQUESTED,
    meta.CREATE_PENDING,
    meta.CREATE_SUCCEEDED,
    meta.CREATE_FAILED,
)
# Comparing lines takes quadratic time at worst.
_MAX_COMPARED = 2000


def creatable(obj: Object) -> Object:
    """The object without its status and the metadata that the API server and kubectl add."""
    return _without(obj, _SERVER_FIELDS, tuple(COPIES))


def editable(obj: Object) -> Object:
    """Like `creatable`, and also without the metadata that controllers write, which edits keep."""
    return _without(obj, (*_SERVER_FIELDS, *LINKS), (*COPIES, *_TIMESTAMP_ANNOTATIONS))


def shown(obj: Object) -> Object:
    """The object as a user sees it for editing: redacted, and only its editable part."""
    return editable(redact(obj))


def digest(obj: Object) -> str:
    """A digest that changes with an edit, but not with the status. No secret value goes into it."""
    seen, metadata = shown(obj), obj["metadata"]
    parts: list[Any] = [seen, metadata.get("uid")]
    # Only a counter can tell that a hidden value has changed.
    if SECRET.matches(obj):
        parts.append(metadata.get("resourceVersion"))
    elif masks.has_mask(seen):
        parts.append(metadata.get("generation"))
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:20]


def diff(before: Object | None, after: Object | None) -> str:
    """A unified diff of two objects, each redacted first."""
    old, new = (
        dumping.dump(creatable(redact(obj))).splitlines() if obj else [] for obj in (before, after)
    )
    if old == new:
        return ""
    # Leave the common start and end out of the comparison, except for three lines of context.
    start = max(_common_prefix_length(old, new) - 3, 0)
    end = max(_common_prefix_length(old[start:][::-1], new[start:][::-1]) - 3, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MAX_COMPARED:
        head = f"@@ -1,{len(old)} +1,{len(new)} @@"
        lines = ["--- live", "+++ new", head, *(f"-{o}" for o in old), *(f"+{n}" for n in new)]
    else:
        lines = list(difflib.unified_diff(old, new, "live", "new", lineterm=""))
    return "".join(f"{_shift_hunk_header(line, start)}\n" for line in lines)


def _shift_hunk_header(line: str, by: int) -> str:
    if not line.startswith("@@"):
        return line
    return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + by), line)


def _common_prefix_length(one: list[str], other: list[str]) -> int:
    unequal = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(unequal, min(len(one), len(other)))


def _without(obj: Object, names: tuple[str, ...], annotations: tuple[str, ...]) -> Object:
    metadata = {name: value for name, value in obj["metadata"].items() if name not in names}
    kept = {name: value for name, value in meta.annotations(obj).items() if name not in annotations}
    metadata["annotations"] = kept
    for name in ("annotations", "labels"):
        if not metadata.get(name):
            metadata.pop(name, None)
    return {
        **{name: value for name, value in obj.items() if name != "status"},
        "metadata": metadata,
    }
