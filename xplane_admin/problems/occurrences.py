"""Opens, reopens and resolves occurrences and their shares, for one run of the evaluator."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import Q

from xplane_admin.mirror.models.expressions import among
from xplane_admin.problems.members import Difference, Place
from xplane_admin.problems.models import (
    REOPEN_WITHIN,
    EventType,
    Occurrence,
    ProblemEvent,
    ProblemShare,
)

BACKDATE_WITHIN = timedelta(seconds=30)
"""A share opens when its failure began, if that was this recently. An older time may be a
condition's from before an earlier occurrence."""

_SHARE_FIELDS = ["count", "at_fault", "kinds", "recovered_at", "resolved_at"]


class RecentOccurrences:
    """The occurrences that are open or may reopen, and those of their shares that a run can change.
    Changes are kept until `save`."""

    def __init__(self, now: datetime, difference: Difference) -> None:
        self.now = now
        recent = Q(resolved_at=None) | Q(resolved_at__gte=now - REOPEN_WITHIN)
        # The open rows sort last, and so win below.
        occurrences = Occurrence.objects.filter(recent).defer("snapshot").order_by("resolved_at")
        self.occurrences = {one.id: one for one in occurrences}
        concerned = ProblemShare.objects.filter(recent, _concerned(difference))
        shares = concerned.defer("snapshot").order_by("resolved_at")
        self.shares = {one.id: one for one in shares}
        self._by_place = {(s.occurrence_id, s.cluster, s.owner_namespace): s for s in shares}
        still_open = [one for one in occurrences if not one.resolved_at]
        self._by_problem = (
            {one.problem: one for one in occurrences}
            | {alias: one for one in still_open for alias in one.aliases}
            | {one.problem: one for one in still_open}
        )
        self._changed_occurrences: set[Occurrence] = set()
        self._changed_shares: set[ProblemShare] = set()
        self._events: list[ProblemEvent] = []

    def open_shares(self) -> list[ProblemShare]:
        return [share for share in self.shares.values() if not share.resolved_at]

    def find(self, problem: str) -> Occurrence | None:
        """The open occurrence that has this id or alias."""
        found = self._by_problem.get(problem)
        return found if found and not found.resolved_at else None

    def find_share(self, problem: str, place: Place) -> ProblemShare | None:
        occurrence = self.find(problem)
        found = self._by_place.get((occurrence.id, *place)) if occurrence else None
        return found if found and not found.resolved_at else None

    def open_share(
        self,
        problem: str,
        place: Place,
        since: datetime | None = None,
        *,
        continues: ProblemShare | None = None,
    ) -> ProblemShare:
        """The problem's open share in a place, which is reopened or made if need be. A new share
        takes the start and the acknowledgement of the share that it `continues`."""
        occurrence = self._open_occurrence(problem)
        share = self._by_place.get((occurrence.id, *place))
        if not share:
            share = self._new_share(occurrence, place, since, continues)
        elif share.resolved_at:
            self.update(share, resolved_at=None, recovered_at=None)
            self._record(share, EventType.REOPENED, self.now)
        return share

    def update(self, share: ProblemShare, **values: object) -> None:
        for name, value in values.items():
            if getattr(share, name) != value:
                setattr(share, name, value)
                self._changed_shares.add(share)

    def rename(self, occurrence: Occurrence, problem: str) -> None:
        """Gives an occurrence a new id, and keeps the old id as an alias."""
        earlier, occurrence.problem = occurrence.problem, problem
        self._by_problem[problem] = occurrence
        self.add_aliases(occurrence, [earlier])

    def add_aliases(self, occurrence: Occurrence, ids: Collection[str]) -> None:
        occurrence.aliases = sorted({*occurrence.aliases, *ids} - {occurrence.problem})
        self._changed_occurrences.add(occurrence)

    def resolve(self, shares: Collection[ProblemShare]) -> None:
        """Resolves these shares, and every occurrence that then has no open share."""
        for share in shares:
            self.update(share, resolved_at=self.now)
            self._record(share, EventType.RESOLVED, self.now)
        ending = {share.occurrence_id for share in shares}
        ending -= {share.occurrence_id for share in self.open_shares()}
        others = ProblemShare.objects.filter(
            ~among("id", self.shares), occurrence__in=ending, resolved_at=None
        )
        for id in ending.difference(others.values_list("occurrence", flat=True).distinct()):
            self.occurrences[id].resolved_at = self.now
            self._changed_occurrences.add(self.occurrences[id])

    def save(self) -> None:
        new = [one for one in self._changed_occurrences if one._state.adding]
        changed = self._changed_occurrences.difference(new)
        Occurrence.objects.bulk_update(changed, ["problem", "aliases", "resolved_at"], 200)
        Occurrence.objects.bulk_create(new)
        new_shares = [one for one in self._changed_shares if one._state.adding]
        ProblemShare.objects.bulk_update(
            self._changed_shares.difference(new_shares), _SHARE_FIELDS, 200
        )
        ProblemShare.objects.bulk_create(new_shares)
        ProblemEvent.objects.bulk_create(self._events)
        self._changed_occurrences, self._changed_shares, self._events = set(), set(), []

    def _open_occurrence(self, problem: str) -> Occurrence:
        occurrence = self._by_problem.get(problem)
        if not occurrence:
            occurrence = Occurrence(problem=problem, opened_at=self.now)
            self.occurrences[occurrence.id] = self._by_problem[problem] = occurrence
            self._changed_occurrences.add(occurrence)
        elif occurrence.resolved_at:
            occurrence.resolved_at = None
            self._changed_occurrences.add(occurrence)
        return occurrence

    def _new_share(
        self,
        occurrence: Occurrence,
        place: Place,
        since: datetime | None,
        continues: ProblemShare | None,
    ) -> ProblemShare:
        is_recent = since and self.now - BACKDATE_WITHIN <= since <= self.now
        share = ProblemShare(
            occurrence=occurrence,
            cluster=place[0],
            owner_namespace=place[1],
            opened_at=since if since and is_recent else self.now,
            stored_at=self.now,
        )
        if continues and (continues.cluster, continues.owner_namespace) == place:
            for name in ("opened_at", "acknowledged_at", "acknowledged_by", "note"):
                setattr(share, name, getattr(continues, name))
        self.shares[share.id] = self._by_place[occurrence.id, *place] = share
        self._changed_shares.add(share)
        self._record(share, EventType.OPENED, share.opened_at)
        return share

    def _record(self, share: ProblemShare, type: EventType, at: datetime) -> None:
        self._events.append(ProblemEvent(share=share, type=type, at=at))


def _concerned(difference: Difference) -> Q:
    """A filter for the shares that members may join or leave, and those that lack a snapshot or
    members, as an outage's do, and those that have recovered."""
    places = [one.place for one in difference.arrived]
    joined = Q(cluster__in={c for c, _ in places}, owner_namespace__in={n for _, n in places})
    left = among("id", {one.share_id for one in difference.departed})
    return joined | left | Q(count=0) | Q(snapshot__isnull=True)
