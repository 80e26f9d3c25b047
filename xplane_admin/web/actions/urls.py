"""The routes of the action pages."""

from django.urls import path

from xplane_admin.web.actions import start_views, views

urlpatterns = [
    path("resources/<uuid:id>/reconcile/", start_views.reconcile, name="reconcile"),
    path("actions/", views.index, name="actions"),
    path("actions/new/", start_views.new, name="action-new"),
    path("actions/<uuid:id>/", views.action, name="action"),
    path("actions/<uuid:id>/cancel/", start_views.cancel, name="action-cancel"),
    path("actions/<uuid:id>/rest/", start_views.rest, name="action-rest"),
    path("actions/<uuid:id>/undo/", start_views.undo, name="action-undo"),
]
