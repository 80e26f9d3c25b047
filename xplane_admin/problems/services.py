"""Acknowledging and silencing. Neither writes to a cluster, so both work in a read-only console.

Each needs the operator role, reaches only the shares that the user operates, and is audited.
"""

import re
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from xplane_admin.access import rights
from xplane_admin.access.models import Level
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis.diagnosis.causes import Code
from xplane_admin.analysis.failures.entries import catalogue
from xplane_admin.audit import refusals, trail
from xplane_admin.audit.attempts import MAX_NAME
from xplane_admin.audit.models import APPLIED, MAX_REASON, Record
from xplane_admin.audit.trail import AuditSubject
from xplane_admin.mirror.models import patterns
from xplane_admin.mirror.queries.problems import WHOLE, Share
from xplane_admin.problems import evaluator, outages, queries, silences
from xplane_admin.problems.coverage import Coverage
from xplane_admin.problems.members import Place
from xplane_admin.problems.models import EventType, ProblemEvent, ProblemShare, Silence
from xplane_admin.problems.queries import TrackedProblem
from xplane_admin.problems.statuses import ProblemStatus, ShareStatus

MAX_SILENCE = timedelta(days=30)
CODES = sorted([*Code, *outages.CODES])

_PROBLEM_ID = re.compile("[0-9a-f]{16}")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def is_operator(user: AnyUser) -> bool:
    """Whether the user may acknowledge or silence anything at all."""
    return bool(rights.of(user).at_least(Level.OPERATOR))


def operated_shares(user: AnyUser, problem: ProblemStatus) -> list[ShareStatus]:
    """The problem's open shares that the user may acknowledge."""
    held = rights.of(user)
    unresolved = [part for part in problem.shares if not part.resolved_at]
    if held.allows(Level.OPERATOR):
        return unresolved
    return [one for one in unresolved if held.allows(Level.OPERATOR, one.cluster, one.namespace)]


def may_end(user: AnyUser, silence: Silence) -> bool:
    held = rights.of(user)
    return all(held.contains(Level.OPERATOR, *place) for place in silences.reach(silence).places)


def acknowledge(
    user: AnyUser, id: str, note: str = "", share: Share = WHOLE, *, expect: str = ""
) -> TrackedProblem:
    """Acknowledges the user's shares of a problem. Whoever may see a share can read its note.
    `expect` is the digest of a dry run, and any other coverage is then a conflict."""
    note = note.strip()
    with refusals.audited(user, "acknowledge", AuditSubject("Problem", id), note):
        _check_text("note", note, MAX_REASON)
        with transaction.atomic():
            now, problem, shares = _lock_shares(user, id, share)
            if expect:
                Coverage.of_acknowledgement(problem, shares).confirm(expect)
            # A repeat with nothing new to say changes nothing.
            shares = [
                s
                for s in shares
                if not s.acknowledgement or note not in ("", s.acknowledgement.text)
            ]
            rows = ProblemShare.objects.filter(id__in=[part.id for part in shares])
            rows.update(acknowledged_at=now, acknowledged_by=user.get_username(), note=note)
            _record(user, "acknowledge", problem, shares, EventType.ACKNOWLEDGED, now, note)
            return _find(user, id, share)


def preview_acknowledgement(user: AnyUser, id: str, share: Share = WHOLE) -> Coverage:
    """What `acknowledge` would cover."""
    with refusals.audited(user, "acknowledge", AuditSubject("Problem", id)), transaction.atomic():
        _, problem, shares = _lock_shares(user, id, share)
        return Coverage.of_acknowledgement(problem, shares)


def unacknowledge(user: AnyUser, id: str, share: Share = WHOLE) -> TrackedProblem:
    """Makes the user's shares of a problem new again. Their notes stay in its history."""
    with refusals.audited(user, "unacknowledge", AuditSubject("Problem", id)), transaction.atomic():
        now, problem, shares = _lock_shares(user, id, share)
        shares = [part for part in shares if part.acknowledgement]
        rows = ProblemShare.objects.filter(id__in=[part.id for part in shares])
        rows.update(acknowledged_at=None, acknowledged_by="", note="")
        _record(user, "unacknowledge", problem, shares, EventType.UNACKNOWLEDGED, now)
        return _find(user, id, share)


def create_silence(
    user: AnyUser, *, reason: str, until: datetime, expect: str = "", **matchers: str
) -> Silence:
    """Silences what matches all the given matchers, wherever the user is an operator now. They are
    `code`, `failure`, `problem`, `cluster`, `kind` and `namespace`. `expect` is as for
    `acknowledge`."""
    with refusals.audited(user, "silence", AuditSubject("Silence"), reason), transaction.atomic():
        silence = _draft_silence(user, reason, until, matchers)
        if expect:
            Coverage.of_silence(user, silence).confirm(expect)
        silence.save()
        _audit_silence(user, "silence", silence, silence.reason)
    return silence


def preview_silence(user: AnyUser, *, reason: str, until: datetime, **matchers: str) -> Coverage:
    """What `create_silence` would cover of the present problems."""
    with refusals.audited(user, "silence", AuditSubject("Silence"), reason), transaction.atomic():
        return Coverage.of_silence(user, _draft_silence(user, reason, until, matchers))


def end_silence(user: AnyUser, id: uuid.UUID) -> Silence:
    """Ends a silence now. Ending one that is over changes nothing."""
    with refusals.audited(user, "end_silence", AuditSubject("Silence", uid=str(id))):
        _require_operator(user)
        if not (silence := queries.silence(user, id)):
            raise refusals.not_found("You can see no such silence.")
        if not may_end(user, silence):
            raise refusals.denied("This silence reaches beyond where you are an operator.")
    with transaction.atomic():
        in_force = Silence.objects.filter(id=id, until__gt=Now())
        if in_force.update(until=Now(), ended_by=user.get_username()):
            silence.refresh_from_db()
            _audit_silence(user, "end_silence", silence)
    return silence


def _require_operator(user: AnyUser) -> None:
    if not is_operator(user):
        raise refusals.denied("Acknowledging and silencing problems needs the operator role.")


def _find(user: AnyUser, id: str, share: Share) -> TrackedProblem:
    if not (problem := _PROBLEM_ID.fullmatch(id) and queries.get(user, id, share)):
        raise refusals.not_found("You can see nothing with that problem.")
    return problem


def _lock_shares(
    user: AnyUser, id: str, share: Share
) -> tuple[datetime, TrackedProblem, list[ShareStatus]]:
    """Stores the problem as it is now, and keeps the evaluator out until the transaction ends."""
    _require_operator(user)
    now = evaluator.evaluate(also=_find(user, id, share).id)
    problem = _find(user, id, share)
    if problem.resolved_at:
        raise refusals.conflict("This problem has resolved.", "resolved")
    if not (shares := operated_shares(user, problem)):
        raise refusals.denied(
            "You are an operator of no namespace or cluster that has this problem."
        )
    return now, problem, shares


def _draft_silence(
    user: AnyUser, reason: str, until: datetime, matchers: dict[str, str]
) -> Silence:
    """An unsaved silence that the user may create. Keeps the evaluator out, like `_lock_shares`."""
    silence = Silence(reason=reason.strip(), until=until, username=user.get_username(), **matchers)
    _require_operator(user)
    _check_silence(silence)
    silence.places = _operated_places(user, silence.cluster, silence.namespace)
    if not silence.places:
        raise refusals.denied("You can silence problems only where you are an operator.")
    evaluator.evaluate()  # a silence applies to stored shares, so store what the user just saw
    return silence


def _record(
    user: AnyUser,
    verb: str,
    problem: TrackedProblem,
    shares: list[ShareStatus],
    type: EventType,
    now: datetime,
    note: str = "",
) -> None:
    ProblemEvent.objects.bulk_create(
        ProblemEvent(share_id=part.id, type=type, at=now, username=user.get_username(), note=note)
        for part in shares
    )
    places = [(part.cluster, part.namespace) for part in shares]
    _audit(user, verb, AuditSubject("Problem", problem.id), places, note, problem.code)


def _audit_silence(user: AnyUser, verb: str, silence: Silence, reason: str = "") -> None:
    subject = AuditSubject("Silence", str(silence), uid=str(silence.id))
    detail = f"Until {silence.until.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC."
    _audit(user, verb, subject, silences.reach(silence).places, reason, detail)


def _audit(
    user: AnyUser,
    verb: str,
    subject: AuditSubject,
    places: Iterable[Place],
    reason: str,
    detail: str,
) -> None:
    """Writes one record for each place, so that each team reads only its own."""
    records = []
    for cluster, namespace in places:
        about = subject._replace(cluster=cluster, namespace=namespace, owner_namespace=namespace)
        record = trail.draft(user, verb, about, reason=reason)
        record.outcome, record.detail, record.finished_at = APPLIED, detail, Now()
        records.append(record)
    Record.objects.bulk_create(records)


def _operated_places(user: AnyUser, cluster: str, namespace: str) -> list[Place]:
    """Where the user is an operator, within a cluster and a namespace if those are given."""
    places = set()
    for scope in rights.of(user).at_least(Level.OPERATOR):
        clusters = patterns.common(scope.cluster, patterns.exact(cluster))
        namespaces = patterns.common(scope.namespace, patterns.exact(namespace))
        if clusters is not None and namespaces is not None:
            places.add((clusters, namespaces))
    return sorted(places)


def _check_silence(silence: Silence) -> None:
    _check_text("reason", silence.reason, MAX_REASON)
    for name, value in silence.matchers.items():
        _check_text(name, value, MAX_NAME)
    now = timezone.now()
    if not silence.matchers:
        raise refusals.invalid(
            "Say what to silence: a code, failure, problem, cluster, kind or namespace."
        )
    if not silence.reason:
        raise refusals.invalid("A silence needs a reason.")
    if not now < silence.until <= now + MAX_SILENCE:
        raise refusals.invalid(
            f"A silence must end in the future, and within {MAX_SILENCE.days} days."
        )
    if silence.code and silence.code not in CODES:
        raise refusals.invalid(f"No cause has the code {silence.code!r}.")
    if silence.failure and silence.failure not in catalogue():
        raise refusals.invalid(f"The catalogue has no failure {silence.failure!r}.")
    if silence.problem and not _PROBLEM_ID.fullmatch(silence.problem):
        raise refusals.invalid("A problem's id is 16 hex digits.")


def _check_text(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise refusals.invalid(f"The {name} can have at most {limit} characters.")
    if _UNSTORABLE.search(text):
        raise refusals.invalid(f"The {name} has a character that cannot be stored.")
