"""The usual kinds of `RequestRefusedError`, and the auditing of code that may raise one."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from xplane_admin.audit import trail
from xplane_admin.audit.trail import Actor, AuditSubject, RequestRefusedError


def invalid(message: str, code: str = "invalid") -> RequestRefusedError:
    return RequestRefusedError(code, message, HTTPStatus.BAD_REQUEST)


def denied(message: str, code: str = "permission_denied") -> RequestRefusedError:
    return RequestRefusedError(code, message, HTTPStatus.FORBIDDEN)


def not_found(message: str) -> RequestRefusedError:
    return RequestRefusedError("not_found", message, HTTPStatus.NOT_FOUND)


def conflict(message: str, code: str = "conflict") -> RequestRefusedError:
    return RequestRefusedError(code, message, HTTPStatus.CONFLICT)


def raise_if(refusal: RequestRefusedError | None) -> None:
    if refusal:
        raise refusal


@contextmanager
def audited(user: Actor, verb: str, subject: AuditSubject, reason: str = "") -> Iterator[None]:
    """Records a refusal that the block raises. Use it outside any transaction, because a rollback
    would lose the record."""
    try:
        yield
    except RequestRefusedError as error:
        trail.note(user, verb, subject, error.outcome, str(error), reason=reason)
        raise
