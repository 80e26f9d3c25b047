"""An operator's custom kind, as the console shows it."""

import pytest

from examples import websites
from reconcilers import CustomKind, Model, Operator
from reconcilers.operators.rehearsal import rehearse
from tests.mirror import rows
from xplane_admin.analysis.kinds.classify import classify

pytestmark = pytest.mark.django_db

PARENT = CustomKind("sites.example.org/v1alpha1", "Campaign", Model)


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
