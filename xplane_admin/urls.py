"""The root routes: the REST API, metrics, sign-in and the pages."""

from django.urls import include, path

from xplane_admin.access.views import not_allowed
from xplane_admin.api.common import errors
from xplane_admin.api.monitoring import metrics

# /healthz and /readyz are answered ahead of routing, by `api.health.probes`.
urlpatterns = [
    path("api/", include("xplane_admin.api.urls")),
    path("metrics", metrics.MetricsView.as_view(), name="metrics"),
    path("", include("xplane_admin.access.urls")),
    path("", include("xplane_admin.web.urls")),
]

handler400 = errors.bad_request
handler403 = not_allowed
handler404 = errors.not_found
handler500 = errors.server_error
