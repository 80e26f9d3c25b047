from django.urls import path

from xplane_admin.web.views import acting, actions

urlpatterns = [
    path("resources/<uuid:id>/reconcile/", acting.reconcile, name="reconcile"),
    path("actions/", actions.index, name="actions"),
    path("actions/new/", acting.new, name="action-new"),
    path("actions/<uuid:id>/", actions.action, name="action"),
    path("actions/<uuid:id>/cancel/", acting.cancel, name="action-cancel"),
    path("actions/<uuid:id>/rest/", acting.rest, name="action-rest"),
    path("actions/<uuid:id>/undo/", acting.undo, name="action-undo"),
]
