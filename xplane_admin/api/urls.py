from django.urls import include, path
from rest_framework.routers import SimpleRouter

from xplane_admin.api.access import account_views
from xplane_admin.api.access import views as access
from xplane_admin.api.actions import views as actions
from xplane_admin.api.audit import views as audit
from xplane_admin.api.changes import deletion_views, schema_views
from xplane_admin.api.changes import views as changes
from xplane_admin.api.common import docs
from xplane_admin.api.controllers import views as controllers
from xplane_admin.api.problems import views as problems
from xplane_admin.api.resources import views

app_name = "api"

router = SimpleRouter(use_regex_path=False)
router.register("resources", views.ResourceViewSet, "resource")
router.register("claims", views.ClaimViewSet, "claim")
router.register("classes", views.ClassViewSet, "class")
router.register("managed", views.ManagedViewSet, "managed")
router.register("composites", views.CompositeViewSet, "composite")
router.register("problems", problems.ProblemViewSet, "problem")
router.register("timeline", views.TimelineViewSet, "timeline")
router.register("actions", actions.ActionViewSet, "action")
router.register("audit", audit.AuditViewSet, "audit")
router.register("kinds", views.KindViewSet, "kind")
router.register("clusters", views.ClusterViewSet, "cluster")
router.register("tokens", account_views.TokenViewSet, "token")
router.register("account", account_views.AccountViewSet, "account")
router.register("users", access.UserViewSet, "user")
router.register("groups", access.GroupViewSet, "group")
router.register("grants", access.GrantViewSet, "grant")
router.register("manifests", changes.ManifestViewSet, "manifest")
router.register("resources", changes.EditViewSet, "edit")
router.register("resources", deletion_views.DeletionViewSet, "change")
router.register("resources", changes.RecoveryViewSet, "recovery")
router.register("interrupted-creates", changes.InterruptedCreateViewSet, "interrupted")

urlpatterns = [
    path("v1/me/", access.MeViewSet.as_view({"get": "retrieve"}), name="me"),
    path("v1/", include(router.urls)),
    path(
        "v1/kinds/schema/",
        schema_views.SpecSchemaViewSet.as_view({"get": "read"}),
        name="kind-schema",
    ),
    path(
        "v1/controllers/",
        controllers.ControllerViewSet.as_view({"get": "plane"}),
        name="controllers",
    ),
    path(
        "v1/resources/<uuid:id>/passes/",
        controllers.ControllerViewSet.as_view({"get": "passes"}),
        name="resource-passes",
    ),
    path("v1/schema/", docs.SchemaView.as_view(), name="schema"),
    path("v1/docs/", docs.DocsView.as_view(), name="docs"),
]
