"""Compares the mirror with the stored problems. docs/internals/problems.md has the rules.

A run is one transaction under one advisory lock. It first reads a digest of all that could change
a problem, and compares only if that digest has changed: then the members of those problems, in
those clusters and shards, whose rows have changed.
"""

import hashlib
import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

import orjson
from django.conf import settings
from django.contrib.postgres.aggregates import ArrayAgg
from django.db import connection, transaction
from django.db.models import Count, F, Q
from django.db.models.functions import Now

from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.queries import conflicts
from xplane_admin.problems import hooks, members, outages, rekeying, snapshots
from xplane_admin.problems.comparisons import Comparison
from xplane_admin.problems.freshness import Freshness
from xplane_admin.problems.models import (
    Evaluation,
    Occurrence,
    ProblemMember,
    ProblemShare,
    Silence,
)
from xplane_admin.problems.occurrences import RecentOccurrences
from xplane_admin.problems.outages import Outage

WORKER, WEB = "worker", "web"
TAKE_OVER_AFTER = timedelta(seconds=10)
"""How long `web` leaves the evaluation to a worker that has fallen silent."""
COMPARE_EVERY = timedelta(seconds=30)
"""The digest leaves out conflicts over an external object, and members that were not known."""
PRUNE_EVERY = timedelta(minutes=10)

_KEY = "hashtextextended('xplane-admin problems', 0)"
# An evaluator that freezes loses its session, and so the lock. Compiling costs more than it saves.
_BEGIN = """SELECT {lock}, clock_timestamp(), set_config('jit', 'off', true),
    set_config('idle_in_transaction_session_timeout', '60s', true)"""
_DIGEST = """SELECT
    (SELECT count(*) FROM problems_problemshare
        WHERE resolved_at IS NULL AND recovered_at <= %(waited)s),
    (SELECT max(id) FROM problems_problemevent),
    (SELECT array_agg(id ORDER BY id) FROM problems_silence WHERE until > %(now)s)"""


def has_just_run(role: str, within: timedelta) -> bool:
    """Whether any process of this role has run it."""
    lately = (Now() - within, Now())
    return Evaluation.objects.filter(role=role, ran_at__range=lately).exists()


def tick(role: str) -> bool:
    """Runs if it is this process's turn, and says whether it ran."""
    by_worker = Evaluation.objects.filter(role=WORKER, ran_at__gt=Now() - TAKE_OVER_AFTER)
    if role == WEB and by_worker.exists():
        return False
    with transaction.atomic():
        if now := _lock(f"pg_try_advisory_xact_lock({_KEY})"):
            _run(now, role=role)
    return bool(now)


@transaction.atomic
def evaluate(also: str = "") -> datetime:
    """Waits for the lock, compares the members, and returns the time. The lock is held until the
    caller's transaction ends. The problem `also` is stored even if its rows are stale."""
    now = _lock(f"pg_advisory_xact_lock({_KEY}) IS NOT NULL")
    assert now
    _run(now, force=True, also=also)
    return now


def _lock(call: str) -> datetime | None:
    """The database's time, if the call got the lock."""
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN.format(lock=call))
        is_held, now, *_ = cursor.fetchone()
    return now if is_held else None


def _run(now: datetime, *, role: str = "", force: bool = False, also: str = "") -> None:
    last = Evaluation.objects.defer("memberships", "shards").first() or Evaluation()
    found, freshness = outages.observe(Freshness.read(), now)
    is_due = force or _is_due(last.compared_at, COMPARE_EVERY, now)
    while conflicts.check_suspects(again=False) and force:
        pass
    comparison = Comparison.read(freshness)
    digest = _digest(now, comparison, found)
    if compares := is_due or digest != last.digest:
        conflicts.check_suspects(again=True)
        due = comparison.due(last.memberships, last.shards, also)
        _compare(now, freshness, found, due.places, also)
        last.memberships, last.shards = comparison.seen(last.memberships, due)
        last.digest, last.compared_at = digest, now
    if _is_due(last.pruned_at, PRUNE_EVERY, now):
        _prune(now - timedelta(days=settings.XPLANE_HISTORY_RETENTION_DAYS))
        last.pruned_at = now
    last.role, last.ran_at = role or last.role, now
    last.save(update_fields=None if compares else ["role", "ran_at", "pruned_at"])
    hooks.in_transaction(now, compared=compares)


def _is_due(last: datetime | None, every: timedelta, now: datetime) -> bool:
    return last is None or now - last >= every


def _digest(now: datetime, comparison: Comparison, found: list[Outage]) -> str:
    with connection.cursor() as cursor:
        times = {"now": now, "waited": now - hooks.wait()}
        cursor.execute(_DIGEST, times)
        stored = cursor.fetchone()
    freshness = comparison.freshness
    versions = orjson.dumps(comparison.versions, option=orjson.OPT_SORT_KEYS)
    gaps = sorted(freshness.clusters), sorted(freshness.unsettled), freshness.failing_kinds
    return hashlib.sha256(repr((versions, stored, gaps, found)).encode()).hexdigest()


def _compare(
    now: datetime, freshness: Freshness, found: list[Outage], places: Q, also: str
) -> None:
    arrived, departed = difference = members.difference(freshness, now, places, also)
    recent = RecentOccurrences(now, difference)
    members.leave(departed, arrived, now)
    earlier = rekeying.rekey(recent, difference, freshness)
    # Oldest first, since a share's first member dates it.
    for member, place, since in sorted(arrived, key=lambda one: one.since or now):
        continues = earlier.get(member.resource_id)
        member.share = recent.open_share(member.problem, place, since, continues=continues)
    recent.save()
    members.join(arrived)
    lasting = outages.store(recent, found, freshness.clusters)
    touched = {one.share_id for one in (*departed, *(one.member for one in arrived))}
    _count(recent, touched, lasting)
    recent.resolve(_over(recent, freshness))
    recent.save()
    # A share lacks its snapshot if the mirror wrote between our queries.
    blank = ProblemShare.objects.filter(resolved_at=None, snapshot__isnull=True, count__gt=0)
    grown = {one.member.share_id for one in arrived}.union(blank.values_list("id", flat=True))
    snapshots.take(recent, {recent.shares[id] for id in grown})


def _count(
    recent: RecentOccurrences, touched: set[uuid.UUID], lasting: Collection[ProblemShare]
) -> None:
    """Counts the shares that members joined or left, and notes when the last one left."""
    # An outage's share has no members.
    shares = [s for s in recent.open_shares() if s.id in touched or not s.count]
    counted = Q(counts_in_share=True)
    totals: Any = (
        members.present()
        .filter(among("share", [share.id for share in shares]))
        .values_list("share_id")
        .annotate(
            count=Count("id", filter=counted),
            at_fault=Count("id", filter=Q(is_at_fault=True)),
            kinds=ArrayAgg("kind", distinct=True, filter=counted, default=[]),
        )
    )
    by_share = {id: (count, at_fault, kinds) for id, count, at_fault, kinds in totals}
    for share in shares:
        count, at_fault, kinds = by_share.get(share.id) or (0, 0, share.kinds)
        is_hit = share.id in by_share or share in lasting
        recovered_at = None if is_hit else share.recovered_at or recent.now
        recent.update(share, count=count, at_fault=at_fault, kinds=kinds, recovered_at=recovered_at)


def _over(recent: RecentOccurrences, freshness: Freshness) -> list[ProblemShare]:
    """The shares that have waited long enough, and whose last members the mirror still sees."""
    wait = hooks.wait()
    due = [
        s for s in recent.open_shares() if s.recovered_at and s.recovered_at <= recent.now - wait
    ]
    last = ProblemMember.objects.filter(
        Q(left_at=recent.now) | Q(left_at__gte=F("share__recovered_at") - wait), share__in=due
    )
    unknown = set(last.filter(~freshness.known_members()).values_list("share_id", flat=True))
    return [share for share in due if share.id not in unknown]


def _prune(before: datetime) -> None:
    """Deletes a portion of what ended before a time."""
    ended = Occurrence.objects.filter(resolved_at__lt=before).values("id")[:500]
    Occurrence.objects.filter(id__in=ended).delete()
    ProblemMember.objects.filter(left_at__lt=before, share__resolved_at__lt=before).delete()
    Silence.objects.filter(until__lt=before).delete()
