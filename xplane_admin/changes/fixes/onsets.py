"""Reads from the history when resources stopped being healthy, and what changed just before."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils import timezone

from xplane_admin.access import visibility
from xplane_admin.analysis.choices import Health
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.changes.fixes.surroundings import Failure, Surroundings
from xplane_admin.mirror.models import Change, Resource
from xplane_admin.mirror.queries.problems import GRACE_PERIOD

JUST_BEFORE = timedelta(minutes=15)
"""How long before a failure a change is still worth undoing."""
WATCH_LAG = timedelta(seconds=2)
"""Each kind has its own watch, so the mirror may see a change just after its effect."""
CLOCK_SKEW = timedelta(minutes=1)
MAX_CHANGES = 2000

_READY = ("Ready", "Healthy")
_TYPES = (*_READY, "Synced", "Installed", "LastAsyncOperation")


class Onset(NamedTuple):
    """The start of the time for which a resource has been unhealthy without a break."""

    at: datetime
    was_healthy: bool


class History:
    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._timeline = visibility.timeline(around.user)

    def failures(self) -> Iterator[tuple[Failure, Onset]]:
        """The lasting failures, each with its onset. None if nothing around them was changed."""
        lasting = [one for one in self._around.failures if _has_lasted(one.resource)]
        for failure in lasting if lasting and self._changes else ():
            if onset := self.onset(failure.resource):
                yield failure, onset

    def onset(self, resource: Resource) -> Onset | None:
        """None if no condition of the resource is amiss."""
        return self._onsets.get(resource.uid)

    def just_before(self, onset: Onset, resource: Resource, type: EntryType) -> list[Change]:
        """The resource's changes of one type that came just before an onset, the latest first."""
        return [
            change
            for change in self._changes.get(resource.id, ())
            if (change.resource_uid, change.type) == (resource.uid, type)
            and onset.at - JUST_BEFORE <= change.at <= onset.at + WATCH_LAG
        ]

    @cached_property
    def _changes(self) -> dict[uuid.UUID, list[Change]]:
        edits = self._timeline.changes.filter(
            resource_id__in=self._around.ids,
            type__in=(EntryType.SPEC, EntryType.REVISION, EntryType.SECRET),
        )
        found = defaultdict(list)
        for change in edits.order_by("-at", "-id")[:MAX_CHANGES]:
            found[change.resource_id].append(change)
        return found

    @cached_property
    def _onsets(self) -> dict[str, Onset]:
        """By uid. `lastTransitionTime` alone will not do, as it moves with each new message."""
        conditions = self._timeline.conditions
        entries = conditions.filter(resource_id__in=self._around.ids, type__in=_TYPES)
        # By the id too, which has an index.
        same = {name: OuterRef(name) for name in ("resource_id", "resource_uid")}
        good = conditions.filter(status="True", **same)
        ended = good.filter(type=OuterRef("type"), id__gt=OuterRef("id"))
        ready = good.filter(type__in=_READY, id__lt=OuterRef("id"))
        firsts = (
            entries.exclude(status="True")
            .filter(~Exists(ended))
            .annotate(was_healthy=Exists(ready))
            .order_by("resource_uid", "id")
            .distinct("resource_uid")
            .values_list("resource_uid", "at", "recorded_at", "was_healthy")
        )
        # A mirror that was down records a failure long after the failure began.
        return {
            uid: Onset(min(recorded_at, at + CLOCK_SKEW), was_healthy)
            for uid, at, recorded_at, was_healthy in firsts
        }


def _has_lasted(row: Resource) -> bool:
    if row.health in (Health.PAUSED, Health.DELETING):
        return False
    since = row.problem_since
    return not (row.is_transient and since and timezone.now() - since < GRACE_PERIOD)
