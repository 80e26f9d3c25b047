"""Writing the audit trail. A write's record is committed before the write is sent."""

import uuid
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple, Protocol, Self

from django.db.models.functions import Now

from xplane_admin.audit.models import APPLIED, MAX_REASON, REFUSED, UNCONFIRMED, Record
from xplane_admin.mirror.models import Resource

MAX_TEXT = 4000
MAX_DIFF = 200_000


class Actor(Protocol):
    @property
    def pk(self) -> int | None: ...

    def get_username(self) -> str: ...


class SystemActor(NamedTuple):
    """Acts without an account: a command, or somebody who failed to sign in."""

    name: str
    pk: None = None

    def get_username(self) -> str:
        return self.name


class AuditSubject(NamedTuple):
    """What a record is about. Users, grants and tokens have only a kind and a name."""

    kind: str = ""
    name: str = ""
    cluster: str = ""
    group: str = ""
    namespace: str = ""
    uid: str = ""
    resource_id: uuid.UUID | None = None
    owner_namespace: str = ""
    """Whose viewers may read the record."""

    @classmethod
    def of(cls, row: Resource) -> Self:
        where = row.cluster_id, row.group, row.namespace
        return cls(row.kind, row.name, *where, row.uid, row.id, row.owner_namespace)


@dataclass
class RequestOrigin:
    """The request that is being served."""

    via: str
    address: str = ""
    token_id: uuid.UUID | None = None
    token_name: str = ""
    recorded: bool = False
    refusal: str = ""
    """Why a page refused the request."""
    asked_about: Callable[[], AuditSubject] = AuditSubject
    """What the request itself names."""


origin: ContextVar[RequestOrigin | None] = ContextVar("origin", default=None)


class RefusedError(Exception):
    """Nothing was written. Its text says why, in words fit for the user."""

    def __init__(self, code: str, message: str, status: int = HTTPStatus.FORBIDDEN) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def draft(
    user: Actor, verb: str, subject: AuditSubject, *, reason: str = "", diff: str = ""
) -> Record:
    """A pending record that is not saved yet, for `bulk_create`."""
    source = origin.get() or RequestOrigin("command")
    source.recorded = True
    about = {k: _text(v) if isinstance(v, str) else v for k, v in subject._asdict().items()}
    return Record(
        user_id=user.pk,
        username=_text(user.get_username(), 200),
        via=source.via,
        token_id=source.token_id,
        token_name=_text(source.token_name, 200),
        address=_text(source.address, 100),
        verb=verb,
        reason=_text(reason, MAX_REASON),
        diff=_text(diff, MAX_DIFF),
        **about,
    )


def begin(
    user: Actor, verb: str, subject: AuditSubject, *, reason: str = "", diff: str = ""
) -> Record:
    """Call it outside any transaction, then write to the cluster, then `finish`. The record is
    true as it stands, should this process die in between."""
    record = draft(user, verb, subject, reason=reason, diff=diff)
    record.outcome, record.detail = UNCONFIRMED, "No answer to the write has been recorded."
    record.save()
    return record


def finish(record: Record, outcome: str, detail: str = "") -> None:
    record.outcome, record.detail, record.finished_at = outcome, _text(detail), Now()
    record.save()


def note(
    user: Actor,
    verb: str,
    subject: AuditSubject,
    outcome: str,
    detail: str = "",
    *,
    reason: str = "",
) -> None:
    """For what is already decided: a refusal, or a change in the same transaction."""
    finish(draft(user, verb, subject, reason=reason), outcome, detail)


def refuse(
    user: Actor, verb: str, subject: AuditSubject, error: RefusedError, *, reason: str = ""
) -> RefusedError:
    """Records a refusal and hands it back to be raised. A rollback would lose the record."""
    if subject == AuditSubject() and (source := origin.get()):
        subject = source.asked_about()
    note(user, verb, subject, REFUSED, str(error), reason=reason)
    return error


def has_done(user: Actor, verb: str, kind: str, uid: object) -> bool:
    """Whether the user has done that already, as the first click of a double click has."""
    own = Record.objects.filter(username=user.get_username(), user_id=user.pk, outcome=APPLIED)
    return own.filter(verb=verb, group="", kind=kind, uid=str(uid)).exists()


def explain_refusal(why: str) -> None:
    """Gives the middleware the words for its record, since it cannot read them from a page."""
    if source := origin.get():
        source.refusal = why


def _text(words: str, limit: int = MAX_TEXT) -> str:
    # PostgreSQL takes neither NUL nor half a surrogate pair, and no text may cost us the record.
    fit = words if len(words) <= limit else f"{words[: limit - 1]}…"
    return fit.replace("\0", "").encode(errors="replace").decode()
