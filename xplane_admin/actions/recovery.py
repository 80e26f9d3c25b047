"""Decides from the mirror whether targets recovered after an action. A verdict never changes."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from reconcilers.resource import meta
from xplane_admin.actions import state
from xplane_admin.actions.models import ActionTarget, Outcome, Recovery
from xplane_admin.analysis.choices import Health
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import Change, Resource, ResourceKind
from xplane_admin.mirror.models.clusters import flag

WINDOW = timedelta(minutes=10)
"""How long a target has to become healthy after its outcome."""

_HEALTHY = (Health.HEALTHY, Health.NONE)


def record_verdicts() -> None:
    """Sets `recovery` on each pending target for which the mirror has an answer."""
    watched = ActionTarget.objects.filter(recovery=Recovery.PENDING)
    targets = watched.annotate(late=flag(Q(finished_at__lt=Now() - WINDOW))).values_list(
        "id", "action_id", "resource_id", "uid", "seen_version", "health_before", "late", named=True
    )
    if not targets:
        return
    rows = _current_rows(watched.values("resource_id"))
    deleted = deleted_uids(Change.objects.all(), {target.resource_id for target in targets})
    verdicts = defaultdict(list)
    for target in targets:
        if verdict := _verdict(target, rows.get(target.resource_id), deleted):
            verdicts[verdict].append(target.id)
    for verdict, ids in verdicts.items():
        state.update(watched.filter(id__in=ids), recovery=verdict)


def deleted_uids(changes: QuerySet[Change], ids: Iterable[UUID | str]) -> set[str]:
    """The uids whose deletion the mirror saw. A missing row may only mean that it is rebuilding."""
    deletions = changes.filter(resource_id__in=ids, type=EntryType.DELETED)
    return set(deletions.values_list("resource_uid", flat=True))


def _current_rows(ids: Any) -> dict[Any, Any]:
    """The rows by id, except stale rows and rows whose tree's health may depend on a stale row."""
    behind = Resource.objects.filter(resource_kind__in=ResourceKind.objects.filter(synced=False))
    doubtful = set(behind.exclude(top_id=None).values_list("top_id", flat=True))
    parents = set(Resource.objects.filter(parent_id__in=ids).values_list("parent_id", flat=True))
    rows = Resource.objects.with_staleness().filter(Q(stale=False), id__in=ids)
    found = rows.values_list(
        "id", "uid", "resource_version", "health", "tree_health", "cause", "top_id", named=True
    )
    return {row.id: row for row in found if row.id not in parents or row.top_id not in doubtful}


def _verdict(target: Any, row: Any, deleted: set[str]) -> Recovery | None:
    missing = row is None or row.uid != target.uid
    if missing and target.uid in deleted:
        return Recovery.DELETED
    if missing or is_older(row.resource_version, target.seen_version):
        return Recovery.UNKNOWN if target.late else None
    if _has_other_pause_below(target, row):
        return Recovery.PAUSED_BELOW
    if row.tree_health not in _HEALTHY:
        return Recovery.NOT_RECOVERED if target.late else None
    return Recovery.HEALTHY if target.health_before in (*_HEALTHY, "") else Recovery.RECOVERED


def _has_other_pause_below(target: Any, row: Any) -> bool:
    """Whether the row is healthy, but has a paused resource below it that is not this action's
    target. The action's own targets may still look paused, until the mirror catches up."""
    if row.health not in _HEALTHY or row.tree_health != Health.PAUSED or not row.cause:
        return False
    ours = ActionTarget.objects.filter(action=target.action_id).exclude(outcome=Outcome.SKIPPED)
    paused = Resource.objects.filter(object__metadata__annotations__contains={meta.PAUSED: "true"})
    others = paused.exclude(id__in=ours.values("resource_id"))
    return others.filter(id=row.cause["resource"]).exists()


def is_older(version: str, other: str) -> bool:
    """Compares two resourceVersions of one object, which are whole numbers that grow."""
    return (len(version), version) < (len(other), other)
