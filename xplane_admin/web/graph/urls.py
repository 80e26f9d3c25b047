"""The routes of the graph. web/urls.py includes them in its own namespace."""

from django.urls import path

from xplane_admin.web.graph import views

urlpatterns = [
    path("resources/<uuid:id>/graph/", views.full_page, name="graph"),
    path("resources/<uuid:id>/graph.svg", views.svg, name="graph-svg"),
    path("resources/<uuid:id>/graph.dot", views.dot, name="graph-dot"),
]
