"""One shape for every error under /api/: `{code, detail, fields}`."""

import logging
import sys
from typing import Any

from django.core.exceptions import DisallowedHost, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.middleware import common
from django.views import defaults
from rest_framework import exceptions, views
from rest_framework.response import Response

from xplane_admin.audit.trail import RequestRefusedError

_DATABASE_DOWN = "PostgreSQL is not answering. Try again shortly."


class LengthRequiredError(exceptions.APIException):
    status_code = 411
    default_code = "length_required"
    default_detail = "Send the body with a Content-Length, not in chunks."


class TooLargeError(exceptions.APIException):
    status_code = 413
    default_code = "too_large"


class CommonMiddleware(common.CommonMiddleware):
    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        # Clients follow a 301 with a GET, and curl without -L takes it for success.
        return request.method in ("GET", "HEAD") and super().should_redirect_with_slash(request)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """REST framework's exception handler. Other errors go to Django's handlers, below."""
    if isinstance(error, RequestRefusedError):
        return Response(_body(error.code, str(error)), error.status)
    if isinstance(error, Http404):
        error = exceptions.NotFound("Nothing has that id.")
    response = views.exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return response
    if isinstance(error.detail, dict):
        fields = {str(name): [str(one) for one in many] for name, many in error.detail.items()}
        detail = "; ".join(f"{name}: {' '.join(many)}" for name, many in fields.items())
        response.data = _body("invalid", detail, fields)
    else:
        response.data = _body(str(error.get_codes()), str(error.detail))
    response.content_type = "application/json"
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        detail = "This host name is not in XPLANE_ALLOWED_HOSTS."
        return _error_response(request, 400, "bad_host", detail)
    if _is_api(request):
        detail = str(exception) if isinstance(exception, SuspiciousOperation) else "Bad request."
        return _error_response(request, 400, "bad_request", detail)
    return defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        detail = "No such route. Routes end in a slash, and /api/v1/docs/ lists them all."
        return _error_response(request, 404, "not_found", detail)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), InterfaceError | OperationalError):
        return database_unavailable(request)
    if _is_api(request):
        return _error_response(
            request, 500, "server_error", "An internal error occurred. It was logged."
        )
    return defaults.server_error(request)


def database_unavailable(request: HttpRequest) -> HttpResponse:
    response = _error_response(request, 503, "unavailable", _DATABASE_DOWN)
    response["Retry-After"] = "5"
    return response


def shorten_outages(record: logging.LogRecord) -> bool:
    """A log filter that drops the tracebacks of a PostgreSQL outage, which would flood the log."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, InterfaceError | OperationalError):
        record.msg, record.args = f"{record.getMessage()} (PostgreSQL: {error})", None
        record.exc_info = None
    return True


def _is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def _error_response(request: HttpRequest, status: int, code: str, detail: str) -> HttpResponse:
    if _is_api(request):
        return JsonResponse(_body(code, detail), status=status)
    return HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")


def _body(code: str, detail: str, fields: dict[str, list[str]] | None = None) -> dict[str, Any]:
    return {"code": code, "detail": detail, "fields": fields or {}}
