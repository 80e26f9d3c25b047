"""Records what changed, by comparing each version of an object with its baseline."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from operator import attrgetter

import orjson

from reconcilers.kube.watch import Seen
from reconcilers.resource.keys import Key, Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.kinds.kind_info import GroupKind
from xplane_admin.analysis.objects import history
from xplane_admin.analysis.objects.history import EntryType, HistoryEntry, ObjectSnapshot
from xplane_admin.analysis.objects.summary import Summary
from xplane_admin.mirror.store import conditions, db

NO_TEAM = "-"
"""The owner of the entries written as a resource passes from one team to another, since those
entries name both teams. No namespace has this name."""

_ABOUT = "cluster, resource_id, resource_uid, kind, namespace, name, owner_namespace"
_LOAD = """
    SELECT id, uid, "group", kind, namespace, name, on_demand, released_at IS NOT NULL,
        coalesce(owner_namespace, namespace), coalesce(holder, ''), state::text
    FROM mirror_baseline base LEFT JOIN LATERAL (
        SELECT owner_namespace, coalesce(facts->>'claim', facts->>'controller') holder
        FROM mirror_resource WHERE id = base.id AND uid = base.uid OFFSET 0
    ) mirrored ON true
    WHERE id = ANY(%s)
"""
_SAVED = 'id, uid, "group", kind, namespace, name, on_demand'
_saved = attrgetter(*_SAVED.replace('"', "").split(", "))
_SAVE = """
    INSERT INTO mirror_baseline (id, cluster, uid, "group", kind, namespace, name, state, on_demand)
    SELECT id, %s, uid, "group", kind, namespace, name, state, on_demand
    FROM json_populate_recordset(NULL::mirror_baseline, %s)
    ON CONFLICT (id) DO UPDATE SET uid = excluded.uid, state = excluded.state,
        on_demand = excluded.on_demand, released_at = NULL
"""


@dataclass
class _Baseline:
    id: uuid.UUID
    uid: str
    group: str
    kind: str
    namespace: str
    name: str
    on_demand: bool
    is_unsaved: bool
    owner: str
    holder: str
    """The claim or controller that the object names."""
    state: ObjectSnapshot


@dataclass
class _Recorder:
    cluster: str
    baselines: dict[uuid.UUID, _Baseline]
    previous: dict[uuid.UUID, Object]
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    reports: list[conditions.Entry] = field(default_factory=list)
    changes: list[tuple[object, ...]] = field(default_factory=list)

    def add_version(self, version: Summary) -> None:
        obj, info, uid = version.object, version.info, version.uid
        if version.id in self.baselines and self.baselines[version.id].uid != uid:
            self.add_deletion(version.id, fields.time(obj, "metadata.creationTimestamp"))
        base = self.baselines.get(version.id)
        before = base.state if base else None
        state = history.snapshot_of(version, before)
        if not base:
            key = Key.of(obj)
            names = version.id, uid, *info.key, *key
            base = _Baseline(*names, False, True, key.namespace, "", state)
            self.baselines[version.id] = base
        base.is_unsaved |= (state, info.on_demand) != (before, base.on_demand)
        base.state, base.on_demand = state, info.on_demand

        facts = version.facts
        holder = facts.get("claim") or facts.get("controller") or facts.get("labelled_owner", "")
        handed_over = not base.namespace and base.holder not in ("", holder)
        about = self._about(base, NO_TEAM if handed_over else base.owner)
        # After a handover, the roll-up decides the new owner.
        base.owner, base.holder = "" if handed_over else base.owner, holder
        previous = self.previous.get(version.id)
        self.previous[version.id] = obj
        # In whole seconds, like the cluster's times, or a change would sort after its effects.
        seen_at = self.now.replace(microsecond=0)
        for entry in history.history_entries(version, state, before, previous, self.now):
            self._add_change(about, entry._replace(at=entry.at or seen_at))
        for new, at in history.new_conditions(version, before):
            reported = new.type, new.status, new.reason, new.message
            self.reports.append(conditions.Entry(*about, *reported, at or self.now))

    def add_deletion(self, id: uuid.UUID, at: datetime | None = None) -> None:
        if base := self.baselines.pop(id, None):
            about = self._about(base, base.owner)
            self._add_change(about, HistoryEntry(EntryType.DELETED, "", at or self.now))

    def is_replaced(self, id: uuid.UUID, by: Summary) -> bool:
        return by.id == id and id in self.baselines and by.uid != self.baselines[id].uid

    def _add_change(self, about: tuple[object, ...], entry: HistoryEntry) -> None:
        type, message, at, manager, changed, by_controller = entry
        stored = changed and db.as_json(changed)
        self.changes.append((*about, type.value, message, at, manager, stored, by_controller))

    def _about(self, base: _Baseline, owner: str) -> tuple[str, uuid.UUID, str, str, str, str, str]:
        return self.cluster, base.id, base.uid, base.kind, base.namespace, base.name, owner


def record(cursor: db.Cursor, cluster: str, steps: Sequence[Summary | uuid.UUID]) -> None:
    """Writes the history of a batch. `steps` are the new versions and the ids of deleted objects,
    in order. Call this before the rows change."""
    if not steps:
        return
    ids = db.array({step.id if isinstance(step, Summary) else step for step in steps})
    baselines = {
        row[0]: _Baseline(*row[:-1], state=orjson.loads(row[-1]))  # type: ignore[misc]
        for row in cursor.execute(_LOAD, [ids])
    }
    recorder = _Recorder(cluster, dict(baselines), _previous(cursor, steps, baselines))
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if isinstance(step, Summary):
            recorder.add_version(step)
        # If the object is created again in the next step, that creation dates the deletion.
        elif not (isinstance(following, Summary) and recorder.is_replaced(step, following)):
            recorder.add_deletion(step)

    conditions.save(cursor, recorder.reports, baselines)
    if recorder.changes:
        columns = ", ".join([_ABOUT, *HistoryEntry._fields])
        db.copy(cursor, "mirror_change", columns, recorder.changes)
    if deleted := baselines.keys() - recorder.baselines.keys():
        cursor.execute("DELETE FROM mirror_baseline WHERE id = ANY(%s)", [list(deleted)])
    unsaved = [base for base in recorder.baselines.values() if base.is_unsaved]
    if changed := [base for base in unsaved if base.id in baselines]:
        cursor.execute(_SAVE, [cluster, db.as_json(changed)])
    if new := [base for base in unsaved if base.id not in baselines]:
        rows = ((cluster, db.as_json(base.state), *_saved(base)) for base in new)
        db.copy(cursor, "mirror_baseline", f"cluster, state, {_SAVED}", rows)


def _previous(
    cursor: db.Cursor, steps: Sequence[Summary | uuid.UUID], baselines: dict[uuid.UUID, _Baseline]
) -> dict[uuid.UUID, Object]:
    """The stored objects that may have been edited. Objects are large, so no others are read."""
    edited = [
        step.id
        for step in steps
        if isinstance(step, Summary)
        and (base := baselines.get(step.id))
        and history.may_be_edited(step, base.state)
    ]
    if not edited:
        return {}
    cursor.execute("SELECT id, object::text FROM mirror_resource WHERE id = ANY(%s)", [edited])
    return {id: orjson.loads(text) for id, text in cursor}


def undeleted(cursor: db.Cursor, cluster: str, key: GroupKind) -> dict[Key, Seen]:
    """The objects of a kind whose deletion the history has not recorded, each with no version.

    A watch that starts from these reads each again, and finds what was deleted during a rebuild.
    """
    cursor.execute(
        """SELECT namespace, name, uid FROM mirror_baseline
        WHERE (cluster, "group", kind) = (%s, %s, %s) AND released_at IS NULL""",
        [cluster, *key],
    )
    return {Key(namespace, name): Seen(uid, "") for namespace, name, uid in cursor}


def outside(
    cursor: db.Cursor, cluster: str, keys: Collection[GroupKind]
) -> dict[uuid.UUID, GroupKind]:
    """The objects that the history takes to exist, and whose kind is not among `keys`. Leaves out
    objects that are mirrored on demand."""
    cursor.execute(
        """SELECT id, "group", kind FROM mirror_baseline
        WHERE cluster = %s AND released_at IS NULL AND NOT on_demand
            AND ("group", kind) NOT IN (SELECT * FROM unnest(%s::text[], %s::text[]))""",
        [cluster, *db.unzip(keys)],
    )
    return {id: (group, kind) for id, group, kind in cursor}


def release(cursor: db.Cursor, ids: Collection[uuid.UUID]) -> None:
    """Marks objects that stop being mirrored without being deleted. Their baselines are kept until
    pruned, in case the objects return."""
    cursor.execute(
        "UPDATE mirror_baseline SET released_at = now() WHERE id = ANY(%s) AND released_at IS NULL",
        [list(ids)],
    )


def prune(cursor: db.Cursor, retention: timedelta) -> bool:
    """Deletes some expired history, and returns whether more may be left. Age counts from when an
    entry was recorded, so the entries from the first listing of an old cluster are kept for the
    full period."""
    has_more = db.prune(cursor, "mirror_conditionchange", "recorded_at", retention)
    has_more |= db.prune(cursor, "mirror_change", "recorded_at", retention)
    return has_more | db.prune(cursor, "mirror_baseline", "released_at", retention)
