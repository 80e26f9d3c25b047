"""The problems that a reader may see, with their stored state.

An open problem is described from the mirror, so it is as fresh as the mirror. A problem that the
mirror does not show, such as a resolved one, is described from the reader's own shares.
"""

import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import overload

from django.conf import settings
from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from xplane_admin.access import rights, visibility
from xplane_admin.access.rights import Reader
from xplane_admin.analysis.diagnosis.causes import Code
from xplane_admin.core import coalescing
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.queries import problem_groups
from xplane_admin.mirror.queries.problem_groups import Problem
from xplane_admin.mirror.queries.problem_summaries import MAX_CLAIMS
from xplane_admin.mirror.queries.problems import WHOLE, Share
from xplane_admin.problems import members, outages, silences, snapshots, statuses
from xplane_admin.problems.freshness import Freshness
from xplane_admin.problems.models import Occurrence, ProblemMember, ProblemShare, Silence
from xplane_admin.problems.statuses import ProblemStatus, Runs


@dataclass(frozen=True)
class TrackedProblem(Problem, ProblemStatus):
    """A problem together with its state. Once it has resolved, `count` is of all that it hit."""

    @property
    def is_outage(self) -> bool:
        """Whether it is about the installation itself, and so has no resources."""
        return self.code in outages.CODES


@dataclass(frozen=True)
class ProblemList(Sequence[TrackedProblem]):
    """Stored occurrences as a lazy list for a paginator. A slice costs a few queries."""

    reader: Reader
    share: Share
    runs: Runs

    def __len__(self) -> int:
        return self.runs.total()

    def __iter__(self) -> Iterator[TrackedProblem]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> TrackedProblem: ...
    @overload
    def __getitem__(self, index: slice) -> list[TrackedProblem]: ...
    def __getitem__(self, index: int | slice) -> TrackedProblem | list[TrackedProblem]:
        if isinstance(index, int):
            return self[index : index + 1][0]
        start = index.start or 0
        found = self.runs.read(start, None if index.stop is None else max(index.stop - start, 0))
        return _from_snapshots(self.reader, self.share, found)


def unresolved(reader: Reader, share: Share = WHOLE) -> list[TrackedProblem]:
    """What is wrong now: outages first, then the worst health, then the largest. A problem whose
    resources have all recovered is left out, although it resolves only after a wait."""
    question = "unresolved", rights.of(reader), share
    return list(coalescing.read(question, lambda: _unresolved(reader, share)))


def _unresolved(reader: Reader, share: Share) -> list[TrackedProblem]:
    stored = statuses.unresolved(reader, share)
    by_id = {id: one for one in stored for id in one.aliases} | {one.id: one for one in stored}
    live = problem_groups.groups(visibility.resources(reader), share)
    found = [_track(problem, by_id.get(problem.id)) for problem in live]
    listed = {one.uid for one in found}
    others = [one for one in stored if one.uid not in listed and not one.recovered_at]
    found += _from_snapshots(reader, share, _unrefuted(reader, share, others))
    return sorted(found, key=lambda one: (not one.is_outage, problem_groups.worst_first(one)))


def get(reader: Reader, id: str, share: Share = WHOLE) -> TrackedProblem | None:
    """The present occurrence of a problem, or else its last. `id` may be an earlier id."""
    status = statuses.latest(reader, id, share)
    is_open = status is not None and not status.resolved_at
    visible = visibility.resources(reader)
    for name in dict.fromkeys([id, status.id] if status else [id]):
        if problem := problem_groups.group(visible, name, share):
            return _track(problem, status if is_open else None)
    if not status:
        return None
    if is_open and not status.recovered_at and not _unrefuted(reader, share, [status]):
        # Its resources have recovered since the evaluator last ran.
        [problem] = _from_snapshots(reader, share, [status])
        return replace(problem, count=0, stale=False, recovered_at=timezone.now())
    return next(iter(_from_snapshots(reader, share, [status])), None)


def by_uid(reader: Reader, uid: uuid.UUID, share: Share = WHOLE) -> TrackedProblem | None:
    """One particular occurrence, whether or not it has resolved."""
    status = statuses.by_uid(reader, uid, share)
    return describe(reader, [status], share)[0] if status else None


def describe(
    reader: Reader, stored: Sequence[ProblemStatus], share: Share = WHOLE
) -> list[TrackedProblem]:
    """Adds their descriptions to statuses that were read for the same reader and share."""
    is_any_open = any(not one.resolved_at for one in stored)
    live = problem_groups.groups(visibility.resources(reader), share) if is_any_open else []
    by_id = {problem.id: problem for problem in live}
    found = {s.uid: _track(by_id[s.id], s) for s in stored if not s.resolved_at and s.id in by_id}
    others = [one for one in stored if one.uid not in found]
    found |= {one.uid: one for one in _from_snapshots(reader, share, others)}
    return [found[one.uid] for one in stored if one.uid in found]


def resolved(
    reader: Reader,
    share: Share = WHOLE,
    *,
    since: datetime | None = None,
    kinds: Collection[str] = (),
    healths: Collection[str] = (),
    terms: Collection[str] = (),
) -> ProblemList:
    """The problems that have resolved for the reader, the latest first. Each of the search `terms`
    must occur in the problem's words, or name a resource, namespace or cluster that it hit."""
    own = shares = statuses.shares_of(reader, share)
    conditions = [
        *([Q(resolved_at__gte=since)] if since else []),
        *([Q(members__kind__in=kinds)] if kinds else []),
        *([Q(snapshot__health__in=healths)] if healths else []),
        *map(_mentions, terms),
    ]
    for condition in conditions:
        shares = shares.filter(occurrence__in=own.filter(condition).values("occurrence"))
    oldest = timezone.now() - timedelta(days=settings.XPLANE_HISTORY_RETENTION_DAYS)
    having = "bool_and(resolved_at IS NOT NULL) AND max(resolved_at) >= %s"
    return ProblemList(reader, share, Runs(shares, having, (max(since or oldest, oldest),)))


def earlier(reader: Reader, problem: TrackedProblem, share: Share = WHOLE) -> ProblemList:
    """The occurrences of a problem that resolved before this one began, the latest first."""
    ids = [problem.id, *problem.aliases]
    named = Occurrence.objects.filter(Q(problem__in=ids) | Q(aliases__overlap=ids))
    shares = statuses.shares_of(reader, share).filter(occurrence__in=named)
    # The shares of the present run, which may be thousands, are in no earlier one.
    if problem.stored_at:
        shares = shares.exclude(occurrence=problem.occurrence_id, stored_at__gte=problem.stored_at)
    having = "bool_and(resolved_at IS NOT NULL) AND max(resolved_at) <= %s"
    return ProblemList(reader, share, Runs(shares, having, (problem.stored_at or timezone.now(),)))


def members_of(
    reader: Reader, problem: ProblemStatus, share: Share = WHOLE
) -> QuerySet[ProblemMember]:
    """The resources that an occurrence has hit over time, as its `count` counts them."""
    rows = ProblemMember.objects.filter(among("share", [part.id for part in problem.shares]))
    return rows.filter(_counted(reader, share)).order_by("joined_at", "name", "id")


def visible_silences(reader: Reader, *, expired: bool = False) -> list[Silence]:
    """The silences in force, or those that have ended, the latest end first. A team sees those
    that are about its namespaces alone, and those that cover one of its problems now."""
    scope = visibility.scope_of(reader)
    rows = Silence.objects.filter(Q(until__lte=Now()) if expired else Q(until__gt=Now()))
    if scope.covers():
        return list(rows)
    covering = {one for problem in statuses.unresolved(reader) for one in problem.silences}
    return [one for one in rows if one in covering or silences.is_about(one, scope)]


def silence(reader: Reader, id: uuid.UUID) -> Silence | None:
    """One silence, in force or not, if the reader may see it."""
    found = Silence.objects.filter(id=id).first()
    if found and silences.is_about(found, visibility.scope_of(reader)):
        return found
    return found if found and found in visible_silences(reader) else None


def _track(problem: Problem, status: ProblemStatus | None) -> TrackedProblem:
    """A problem that the mirror shows now."""
    if status is None:
        is_pause = problem.code == Code.PAUSED
        status = ProblemStatus(
            id=problem.id, code="", opened_at=problem.since, is_deliberate=is_pause
        )
    return TrackedProblem(**vars(replace(status, recovered_at=None)) | vars(problem))


def _unrefuted(reader: Reader, share: Share, stored: list[ProblemStatus]) -> list[ProblemStatus]:
    """Those of the open problems that the mirror does not list, and has not shown to be over."""
    ids = [part.id for one in stored if one.code not in outages.CODES for part in one.shares]
    held = set()
    if ids:
        # A problem that has left the list must not come back whenever a new kind is being listed.
        unknown = ~Freshness.read().known_members() & ~members.looks_recovered()
        staying = unknown | members.still_failing()
        rows = members.present().filter(_counted(reader, share), staying, share__in=ids)
        held = set(rows.values_list("share_id", flat=True).distinct())
    return [
        one
        for one in stored
        if one.code in outages.CODES or any(part.id in held for part in one.shares)
    ]


def _counted(reader: Reader, share: Share) -> Q:
    """A filter for the members that count for a reader. For a team, a resource that waits for the
    platform counts in place of what it waits for."""
    if share.namespaces:
        return Q(counts_in_share=True)
    scope = visibility.scope_of(reader)
    if scope.covers():
        return Q(is_at_fault=True)
    return Q(is_at_fault=True) | Q(counts_in_share=True) & ~scope.whole_clusters()


def _from_snapshots(
    reader: Reader, share: Share, stored: Sequence[ProblemStatus]
) -> list[TrackedProblem]:
    if not stored:
        return []
    # An open problem is what its open shares are. A resolved problem is all that it ever hit.
    parts = {s.uid: [p for p in s.shares if s.resolved_at or not p.resolved_at] for s in stored}
    ids = [part.id for some in parts.values() for part in some]
    rows = ProblemShare.objects.filter(id__in=ids).values_list("id", "snapshot")
    seen = {id: snapshots.load(snapshot) for id, snapshot in rows if snapshot}
    occurrences = Occurrence.objects.filter(id__in=[one.occurrence_id for one in stored])
    wholes = dict(occurrences.values_list("id", "snapshot"))
    counted = ProblemMember.objects.filter(_counted(reader, share), share__in=ids)
    counted = counted.filter(Q(left_at=None) | Q(share__resolved_at__isnull=False))
    totals = counted.values_list("share_id").annotate(
        count=Count("id"), kinds=ArrayAgg("kind", distinct=True)
    )
    hit = {id: (count, kinds) for id, count, kinds in totals}
    found = []
    for status in stored:
        own = [part for part in parts[status.uid] if part.id in seen]
        if not own:
            continue  # it was pruned between the queries
        views = [seen[part.id] for part in own]
        whole = status.occurrence_id and wholes.get(status.occurrence_id)
        if whole and _sees_all_of(reader, share, whole["clusters"]):
            words = snapshots.load(whole)
        else:
            words = min(views, key=lambda view: (bool(view.namespaces), -view.count))
        counts = [hit[part.id] for part in own if part.id in hit]
        claims = {claim for view in views for claim in view.claims}
        merged = replace(
            words,
            id=status.id,
            count=sum(count for count, _ in counts),
            since=min((view.since for view in views if view.since), default=None),
            clusters=sorted({name for view in views for name in view.clusters}),
            kinds=sorted({kind for _, kinds in counts for kind in kinds}) or words.kinds,
            namespaces=sorted({name for view in views for name in view.namespaces}),
            claim_count=sum(view.claim_count for view in views),
            claims=sorted(claims, key=lambda top: (top.namespace, top.name, top.id))[:MAX_CLAIMS],
            stale=not status.recovered_at and status.code not in outages.CODES,
        )
        found.append(TrackedProblem(**vars(status) | vars(merged)))
    return found


def _sees_all_of(reader: Reader, share: Share, clusters: list[str]) -> bool:
    scope = visibility.scope_of(reader)
    is_asked = not share.namespaces and set(clusters) <= set(share.clusters or clusters)
    return is_asked and all(map(scope.covers, clusters))


def _mentions(term: str) -> Q:
    columns = ("cluster", "owner_namespace", "members__name", "members__kind")
    words = ("snapshot__code", "snapshot__title", "snapshot__message", "snapshot__example")
    return Q(*((f"{column}__icontains", term) for column in (*columns, *words)), _connector=Q.OR)
