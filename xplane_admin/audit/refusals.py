"""The usual kinds of `RefusedError`, and the auditing of a block of code that may raise one."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from xplane_admin.audit import trail
from xplane_admin.audit.trail import Actor, AuditSubject, RefusedError


def invalid(message: str, code: str = "invalid") -> RefusedError:
    return RefusedError(code, message, HTTPStatus.BAD_REQUEST)


def denied(message: str, code: str = "permission_denied") -> RefusedError:
    return RefusedError(code, message, HTTPStatus.FORBIDDEN)


def not_found(message: str) -> RefusedError:
    return RefusedError("not_found", message, HTTPStatus.NOT_FOUND)


def conflict(message: str, code: str = "conflict") -> RefusedError:
    return RefusedError(code, message, HTTPStatus.CONFLICT)


def raise_if(refusal: RefusedError | None) -> None:
    if refusal:
        raise refusal


@contextmanager
def audited(user: Actor, verb: str, subject: AuditSubject, reason: str = "") -> Iterator[None]:
    """Records a refusal that the block raises. Use it outside any transaction, because a rollback
    would lose the record."""
    try:
        yield
    except RefusedError as error:
        trail.note(user, verb, subject, error.outcome, str(error), reason=reason)
        raise
