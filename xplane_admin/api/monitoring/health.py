"""/healthz and /readyz, and the answer to every other request while PostgreSQL is down."""

from contextlib import suppress

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from xplane_admin.access.middleware import Handler
from xplane_admin.api.common import errors
from xplane_admin.core import database_monitor


def probes(get_response: Handler) -> Handler:
    """Answers /healthz and /readyz. This runs before Django's middleware, because a prober calls an
    IP address over plain HTTP, which the host check would refuse and the TLS check would
    redirect."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info == "/healthz":
            return JsonResponse({"status": "ok"})
        if request.path_info == "/readyz":
            return _readiness()
        return get_response(request)

    return middleware


def unavailable_without_database(get_response: Handler) -> Handler:
    """Answers 503 at once while PostgreSQL is down. Otherwise waiting requests would take up every
    thread, and the probes would queue behind them."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if database_monitor.is_down():
            return errors.database_unavailable(request)
        return get_response(request)

    return middleware


def _readiness() -> HttpResponse:
    # Redis and the clusters are left out: their outages are when the console is needed most.
    if not database_monitor.is_down():
        with suppress(Error), connection.cursor() as cursor:
            cursor.execute("SELECT 1")
            return JsonResponse({"status": "ok"})
    return JsonResponse({"status": "PostgreSQL is not answering"}, status=503)
