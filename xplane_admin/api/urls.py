from django.urls import include, path
from rest_framework.routers import SimpleRouter

from xplane_admin.api import (
    access,
    account,
    actions,
    audit,
    changes,
    controllers,
    deletion,
    docs,
    forms,
    problems,
    views,
)

app_name = "api"

router = SimpleRouter(use_regex_path=False)
router.register("resources", views.Resources, "resource")
router.register("claims", views.Claims, "claim")
router.register("classes", views.Classes, "class")
router.register("managed", views.Managed, "managed")
router.register("composites", views.Composites, "composite")
router.register("problems", problems.Problems, "problem")
router.register("timeline", views.Timeline, "timeline")
router.register("actions", actions.Actions, "action")
router.register("audit", audit.Audit, "audit")
router.register("kinds", views.Kinds, "kind")
router.register("clusters", views.Clusters, "cluster")
router.register("tokens", account.Tokens, "token")
router.register("account", account.Account, "account")
router.register("users", access.Users, "user")
router.register("groups", access.Groups, "group")
router.register("grants", access.Grants, "grant")
router.register("manifests", changes.Manifests, "manifest")
router.register("resources", changes.Edits, "edit")
router.register("resources", deletion.Deletions, "change")
router.register("resources", changes.Recoveries, "recovery")
router.register("interrupted-creates", changes.InterruptedCreates, "interrupted")

urlpatterns = [
    path("v1/me/", access.Me.as_view({"get": "retrieve"}), name="me"),
    path("v1/", include(router.urls)),
    path("v1/kinds/schema/", forms.SpecSchema.as_view({"get": "read"}), name="kind-schema"),
    path("v1/controllers/", controllers.Controllers.as_view({"get": "plane"}), name="controllers"),
    path(
        "v1/resources/<uuid:id>/passes/",
        controllers.Controllers.as_view({"get": "passes"}),
        name="resource-passes",
    ),
    path("v1/schema/", docs.SchemaView.as_view(), name="schema"),
    path("v1/docs/", docs.DocsView.as_view(), name="docs"),
]
