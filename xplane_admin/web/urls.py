from django.urls import path

from xplane_admin.web import listings
from xplane_admin.web.views import clusters, detail, lists, overview, reconcile

app_name = "web"
urlpatterns = [
    path("", overview.overview, name="overview"),
    *(
        path(f"{listing.slug}/", lists.resources, {"listing": listing}, name=listing.slug)
        for listing in listings.ALL
    ),
    path("resources/<uuid:id>/", detail.resource, name="resource"),
    path("resources/<uuid:id>/reconcile/", reconcile.reconcile, name="reconcile"),
    path("clusters/", clusters.clusters, name="clusters"),
]
