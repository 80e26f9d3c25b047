"""The routes of the graph. web/urls.py includes them in its own namespace."""

from django.urls import path

from xplane_admin.web.views import graph

urlpatterns = [
    path("resources/<uuid:id>/graph/", graph.full_page, name="graph"),
    path("resources/<uuid:id>/graph.svg", graph.svg, name="graph-svg"),
    path("resources/<uuid:id>/graph.dot", graph.dot, name="graph-dot"),
]
