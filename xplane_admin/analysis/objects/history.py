"""What happened to an object between two of its versions."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import islice
from typing import NamedTuple, TypedDict

import orjson

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.objects.conditions import ObservedCondition
from xplane_admin.analysis.objects.summary import Summary

MAX_FIELDS = 5
_MAX_VALUE = 60
_UNSET = object()
_REVISION_FIELDS = {
    Role.CLAIM: ("spec.compositionRevisionRef.name",),
    Role.COMPOSITE: (
        "spec.crossplane.compositionRevisionRef.name",
        "spec.compositionRevisionRef.name",
    ),
    Role.PACKAGE: ("status.currentRevision",),
}


class EntryType(StrEnum):
    CONDITION = "condition"
    EVENT = "event"
    CREATED = "created"
    DELETION_REQUESTED = "deletion_requested"
    DELETED = "deleted"
    SPEC = "spec"
    REVISION = "revision"


class ObjectSnapshot(TypedDict):
    """Enough of a version to tell whether the next one differs."""

    generation: int
    revision: str
    conditions: dict[str, list[str]]
    """For each type: a digest of the status, reason and message, and the transition time."""


class HistoryEntry(NamedTuple):
    type: EntryType
    message: str
    at: datetime | None = None
    """None if the object does not say."""


def snapshot_of(version: Summary, before: ObjectSnapshot | None) -> ObjectSnapshot:
    """The snapshot of a version. A missing revision, or a lack of any conditions, keeps the value
    from `before`, so that a brief gap is not recorded as a change."""
    paths = _REVISION_FIELDS.get(version.info.role, ())
    revision = next(filter(None, (fields.text(version.object, path) for path in paths)), "")
    conditions = condition_digests(version.conditions)
    return {
        "generation": fields.number(version.object, "metadata.generation"),
        "revision": fields.shorten(revision, 253) or (before["revision"] if before else ""),
        "conditions": conditions or (before["conditions"] if before else {}),
    }


def condition_digests(conditions: Iterable[ObservedCondition]) -> dict[str, list[str]]:
    """These conditions, in the form that an `ObjectSnapshot` holds."""
    return {condition.type: _digest(condition) for condition in conditions}


def new_conditions(
    version: Summary, before: ObjectSnapshot | None
) -> Iterator[tuple[ObservedCondition, datetime | None]]:
    """The conditions that changed since `before`, each with its transition time. The time is None
    if the controller reworded the condition and left the old time."""
    earlier = before["conditions"] if before else {}
    for condition in version.conditions:
        words, since = _digest(condition)
        old_words, old_since = earlier.get(condition.type, ["", ""])
        if words != old_words:
            yield condition, None if since == old_since else condition.since


def history_entries(
    version: Summary, now: ObjectSnapshot, before: ObjectSnapshot | None, previous: Object | None
) -> Iterator[HistoryEntry]:
    """The creation, spec and revision entries between two snapshots. `previous` is the object as it
    was at `before`, if the mirror still has that version."""
    if before is None:
        yield _creation(version)
        return
    if now["generation"] > before["generation"] > 0:
        yield from _new_spec(version.object, previous)
    if now["revision"] != before["revision"]:
        old, new = before["revision"], now["revision"]
        words = f"Moved from revision {old} to {new}" if old else f"Took revision {new}"
        image = fields.shorten(fields.text(version.object, "status.currentIdentifier"), 300)
        yield HistoryEntry(EntryType.REVISION, f"{words} ({image})" if image else words)


def _creation(version: Summary) -> HistoryEntry:
    obj = version.object
    at = fields.time(obj, "metadata.creationTimestamp")
    if not (version.info.core and version.info.kind.kind.endswith("Revision")):
        return HistoryEntry(EntryType.CREATED, "", at)
    parent = fields.text(meta.controller_of(obj), "name") or meta.labels(obj).get(
        "crossplane.io/composition-name"
    )
    number = fields.number(obj, "spec.revision")
    image = fields.shorten(fields.text(obj, "spec.image"), 300)
    words = [
        "New revision",
        number and str(number),
        parent and f"of {parent}",
        image and f"({image})",
    ]
    return HistoryEntry(EntryType.REVISION, " ".join(word for word in words if word), at)


def _new_spec(obj: Object, previous: Object | None) -> Iterator[HistoryEntry]:
    title = f"Generation {fields.number(obj, 'metadata.generation')}"
    # Asking for deletion raises the generation as well.
    deleting = _deletion(obj) and not _deletion(previous or {})
    if deleting:
        yield HistoryEntry(EntryType.DELETION_REQUESTED, "", _deletion(obj))
    if previous is None:
        if not deleting:
            yield HistoryEntry(EntryType.SPEC, title)
    elif found := list(islice(_differences("", _desired(previous), _desired(obj)), MAX_FIELDS + 1)):
        more = ["and more"] if found[MAX_FIELDS:] else []
        yield HistoryEntry(EntryType.SPEC, f"{title}: {'; '.join(found[:MAX_FIELDS] + more)}")
    # Where status is no subresource, writing it raises the generation too.
    elif not deleting and previous.get("status") == obj.get("status"):
        yield HistoryEntry(EntryType.SPEC, f"{title}: a redacted value changed")


def _deletion(obj: Object) -> datetime | None:
    return fields.time(obj, "metadata.deletionTimestamp")


def _desired(obj: Object) -> Object:
    return {k: v for k, v in obj.items() if k not in ("apiVersion", "metadata", "status")}


def _differences(path: str, old: object, new: object) -> Iterator[str]:
    if old == new:
        return
    if old is _UNSET and isinstance(new, dict) and new:
        old = {}
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted(old.keys() | new.keys()):
            below = f"{path}.{name}" if path else name
            yield from _differences(below, old.get(name, _UNSET), new.get(name, _UNSET))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    else:
        yield f"{fields.shorten(path, 200)}: {_show(old)} → {_show(new)}"


def _show(value: object) -> str:
    if value is _UNSET:
        return "unset"
    if isinstance(value, list):
        return f"{len(value)} item{'' if len(value) == 1 else 's'}"
    return fields.shorten(orjson.dumps(value).decode(), _MAX_VALUE)


def _digest(condition: ObservedCondition) -> list[str]:
    words = orjson.dumps([condition.status, condition.reason, condition.message])
    return [hashlib.sha256(words).hexdigest()[:16], str(condition.since)]
