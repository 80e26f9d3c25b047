"""/healthz and /readyz."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from xplane_admin.access.middleware import Handler


def probes(get_response: Handler) -> Handler:
    """Ahead of Django's middleware, because a prober calls a bare address over plain HTTP, which
    the host check would refuse and the TLS check would redirect."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info == "/healthz":
            return JsonResponse({"status": "ok"})
        if request.path_info == "/readyz":
            return _readiness()
        return get_response(request)

    return middleware


def _readiness() -> HttpResponse:
    # Redis and the clusters are left out: their outages are when the console is needed most.
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "PostgreSQL is not answering"}, status=503)
    return JsonResponse({"status": "ok"})
