from django.urls import include, path

from xplane_admin.web import listings
from xplane_admin.web.views import (
    audit,
    clusters,
    controllers,
    detail,
    lists,
    overview,
    problems,
    timeline,
)

app_name = "web"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("problems/", problems.index, name="problems"),
    path("problems/<slug:id>/", problems.group, name="problem"),
    path("timeline/", timeline.timeline, name="timeline"),
    *(
        path(f"{listing.slug}/", lists.resources, {"listing": listing}, name=listing.slug)
        for listing in listings.ALL
    ),
    path("resources/<uuid:id>/", detail.resource, name="resource"),
    path("", include("xplane_admin.web.action_urls")),
    path("", include("xplane_admin.web.change_urls")),
    path("", include("xplane_admin.web.graph_urls")),
    path("audit/", audit.index, name="audit"),
    path("audit/<int:id>/", audit.record, name="audit-record"),
    path("", include("xplane_admin.web.account_urls")),
    path("access/", include("xplane_admin.web.access_urls")),
    path("clusters/", clusters.clusters, name="clusters"),
    path("controllers/", controllers.index, name="controllers"),
]
