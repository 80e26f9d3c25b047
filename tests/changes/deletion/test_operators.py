"""What the deletion of an operator's object takes with it."""

import pytest

from reconcilers import ANY_KIND, CustomKind, Operator
from reconcilers.operators.helm.operator import FINALIZER
from reconcilers.operators.rehearsal import rehearse
from tests.mirror import rows
from xplane_admin.changes.deletion import services

APP = CustomKind("sites.example.org/v1", "App", dict)
KEEP = {"helm.sh/resource-policy": "keep"}


@pytest.mark.parametrize(
    ("delete_remote", "finalizers", "deleted"),
    [
        (False, [], {"near", "near-kept"}),
        (False, ["example.org/close"], {"near", "near-kept"}),
        (True, [], {"near", "near-kept", "far", "far-kept"}),
        (True, [FINALIZER], {"near", "far"}),
    ],
)
def test_the_preview_tells_which_descendants_stay(person, delete_remote, finalizers, deleted):
    def make(ctx):
        for name, namespace in (("near", ctx.namespace), ("far", "other")):
            for suffix, annotations in (("", {}), ("-kept", KEEP)):
                named = {"name": name + suffix, "namespace": namespace, "annotations": annotations}
                ctx.add({"apiVersion": APP.api_version, "kind": "App", "metadata": named})

    options = {"other_namespaces": True, "delete_remote": delete_remote}
    made = rehearse(Operator(APP, make, descendants=ANY_KIND, **options))
    made.object["metadata"].setdefault("finalizers", []).extend(finalizers)
    for each in made.descendants:
        each["metadata"]["uid"] = each["metadata"]["name"]
    mirror = rows.Mirror(crds=APP.crds())
    mirror.put(made.object, *made.descendants)

    members = services.preview(person("admin"), mirror.row(made.object)).members[1:]

    assert len(members) == 4
    assert {one.resource.name for one in members if one.deleted} == deleted
    assert all(one.why for one in members if not one.deleted)
