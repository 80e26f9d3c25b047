"""An operator's custom kind, as the console shows it."""

import pytest

from examples import websites
from reconcilers import ANY_KIND, CustomKind, Model, Operator, ProgramError
from reconcilers.operators.descendants import OWNER_UID
from reconcilers.operators.rehearsal import rehearse
from reconcilers.resource import meta
from tests.mirror import rows
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.redaction.redact import redact

pytestmark = pytest.mark.django_db

PARENT = CustomKind("sites.example.org/v1alpha1", "Campaign", Model)
APP = CustomKind("sites.example.org/v1alpha1", "App", dict)
POOL = CustomKind("sites.example.org/v1alpha1", "Pool", dict, namespaced=False)


def test_it_is_mirrored_only_if_we_installed_it_and_can_be_paused():
    [crd] = websites.OPERATOR.crds()
    info = classify(crd)
    assert (info.role, info.pausable, info.echoes_reconcile) == ("other", True, True)
    assert classify(crd | {"metadata": {"name": crd["metadata"]["name"]}}) is None


def test_it_can_be_asked_to_reconcile(admin_client, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    site = rehearse(websites.OPERATOR, {"spec": {"html": "hi"}}).object
    mirror = rows.Mirror(crds=websites.OPERATOR.crds())
    mirror.put(site)
    path = f"/api/v1/resources/{mirror.id(site)}/reconcile/"
    plan = admin_client.post(path, {"dry_run": True}, "application/json").json()
    assert [target["outcome"] for target in plan["targets"]] == ["pending"]


def test_its_health_includes_its_descendants():
    def launch(ctx):
        ctx.add({"apiVersion": PARENT.api_version, "kind": "Website", "spec": {"html": "hi"}})

    def fail(ctx):
        raise RuntimeError("no luck")

    operator = Operator(PARENT, launch, descendants=[websites.WEBSITE])
    made = rehearse(operator)
    child = made.descendants[0]
    child["metadata"]["uid"] = "child-uid"
    mirror = rows.Mirror(crds=operator.crds())

    mirror.put(made.object, child)
    assert mirror.row(child).health == "unknown", "no run has seen it yet"
    mirror.put(rehearse(Operator(websites.WEBSITE, fail), child).object)
    top = mirror.row(made.object)
    assert (top.health, top.tree_health) == ("healthy", "failing")
    assert top.cause["resource"] == str(mirror.id(child))
    assert "no luck" in top.cause["message"]


def handed_over():
    """A CRD as Operator SDK writes it, with our label."""
    [crd] = APP.crds()
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    properties = {"spec": anything, "status": anything}
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = properties
    return crd


def mirrored(step, **options):
    """The row of an App after one reconcile."""
    obj = rehearse(Operator(APP, step, **options)).object
    mirror = rows.Mirror(crds=[handed_over()])
    mirror.put(obj)
    return mirror.row(obj)


def test_a_crd_that_was_handed_over_is_an_operators():
    info = classify(handed_over())
    assert (info.generation, info.pausable, info.echoes_reconcile) == ("operator", True, True)


@pytest.mark.parametrize(
    ("step", "health"),
    [
        (lambda ctx: None, "healthy"),
        (lambda ctx: ctx.halt(), "progressing"),
        (lambda ctx: ctx.set_condition("Ready", False, "Starting"), "progressing"),
        (lambda ctx: ctx.set_condition("Running", True, "Running"), "progressing"),
        (lambda ctx: ctx.set_condition("Running", True, "Successful"), "healthy"),
    ],
)
def test_health_when_ready_is_left_to_a_playbook(step, health):
    assert mirrored(step, assume_ready=False).health == health


@pytest.mark.parametrize(
    ("error", "failure", "advice"),
    [
        ('task "Load" failed: api error AccessDenied: no', "operators.task", "the task “Load”"),
        (
            "INSTALLATION FAILED: execution error at (web/templates/a.yaml:1:2): port is required",
            "operators.chart_values",
            "in the resource's `spec`",
        ),
    ],
)
def test_the_cause_has_the_programs_error_and_a_remedy_for_an_operator(error, failure, advice):
    def fail(ctx):
        raise ProgramError(error)

    row = mirrored(fail)
    assert (row.health, row.cause["message"], row.cause["failure"]) == ("failing", error, failure)
    assert advice in row.cause["remedy"]


def test_the_tree_has_what_it_owns_in_any_scope_and_the_rest_is_no_fault():
    def named(kind, name, **metadata):
        head = {"apiVersion": kind.api_version, "kind": kind.name}
        return head | {"metadata": {"name": name, **metadata}}

    kept, theirs = named(APP, "kept", namespace="default"), named(POOL, "theirs")

    def make(ctx):
        ctx.add(named(POOL, "ours"))
        for obj in (kept, theirs, named(POOL, "absent")):
            ctx.track(obj)

    made = rehearse(Operator(APP, make, descendants=ANY_KIND), existing=[theirs])
    ours = rehearse(Operator(POOL, lambda ctx: None), made.descendants[0]).object
    ours["metadata"]["uid"] = "pool-uid"
    mirror = rows.Mirror(crds=[handed_over(), *POOL.crds()])
    mirror.put(made.object, ours, kept, theirs)

    top = mirror.row(made.object)
    assert (top.health, top.tree_health) == ("healthy", "healthy")
    parents = [mirror.row(obj).parent_id for obj in (ours, kept, theirs)]
    assert parents == [top.id, None, None]


def test_a_releases_manifest_and_notes_are_not_stored():
    def release(notes):
        manifest = (
            "kind: ConfigMap\ndata: {login: swordfish}\n---\nkind: Secret\ndata: {a: c3dvcmQ=}"
        )
        status = {
            "deployedRelease": {"name": "web", "manifest": manifest},
            "conditions": [{"type": "Deployed", "status": "True", "message": notes}],
        }
        return rehearse(Operator(APP, lambda ctx: None), {"status": status}).object

    mirror = rows.Mirror(crds=[handed_over()])
    mirror.put(obj := release("Sign in with swordfish"))
    stored = str(vars(mirror.row(obj)))
    assert "deployedRelease" in stored
    assert "swordfish" not in stored
    assert "c3dvcmQ" not in stored
    assert "Revision 2 of web 1.0.0" in str(redact(release("Revision 2 of web 1.0.0")))


@pytest.mark.parametrize("by", ["label", "reference"])
def test_an_object_in_another_namespace_cannot_join_an_operators_tree(by):
    ours, theirs = rows.make("Site", "a", "shop"), rows.make("Site", "b", "ops")
    ours["status"] = {"descendants": [rows.ref(theirs)]}
    if by == "label":
        theirs["metadata"]["labels"] = {OWNER_UID: ours["metadata"]["uid"]}
    else:
        meta.set_controller(theirs, ours)
    mirror = rows.Mirror(crds=CustomKind(ours["apiVersion"], "Site", dict).crds())
    mirror.put(ours, theirs)
    assert (mirror.row(theirs).parent_id, mirror.row(theirs).owner_namespace) == (None, "ops")


def test_the_label_joins_nothing_to_a_composite():
    composite, server = rows.compose(rows.composite("orders"), rows.managed("orders-1"))
    del server["metadata"]["ownerReferences"]
    server["metadata"]["labels"] = {OWNER_UID: composite["metadata"]["uid"]}
    mirror = rows.Mirror()
    mirror.put(composite, server)
    assert mirror.row(server).parent_id is None
