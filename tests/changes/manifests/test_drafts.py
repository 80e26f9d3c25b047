"""Guards and masks, which need no API server."""

import copy

import pytest

from reconcilers.resource import dumping, meta
from tests.mirror import rows
from xplane_admin.access import rights
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.changes.manifests import content, drafts, masks
from xplane_admin.mirror.models import ResourceKind

MASK = "[redacted]"
LIVE = rows.app_claim(
    "web",
    env=[{"name": "A_TOKEN", "value": "one"}, {"name": "B_TOKEN", "value": "two"}],
    users=[{"id": 1, "password": "three"}, {"id": 2, "password": "four"}],
    url="postgres://app:five@db/app",
    wrapped={"kind": "Secret", "data": {"k": "c2l4"}},
    resourceRef={"name": "web-1"},
    keyRef={"namespace": "platform", "name": "shared"},
    login={"namespace": "platform", "key": "guest"},
)


@pytest.fixture
def edit(person):
    rows.Mirror()
    kind = ResourceKind.objects.get(kind="App")

    def run(patch, user=None):
        held = rights.of(user or person("operator", "team-a"))
        document = masks.patched(content.shown(LIVE), patch)
        return drafts.edit(held, kind, document, copy.deepcopy(LIVE), whole=True)

    return run


def test_hidden_values_follow_their_items_through_a_list_edit(edit):
    env = [{"name": "NEW", "value": "x"}, {"name": "B_TOKEN", "value": MASK, "note": "kept"}]
    users = [{"id": 2, "password": MASK}, {"id": 1, "password": MASK}]
    spec = edit({"spec": {"env": env, "users": users}}).object["spec"]
    assert [item["value"] for item in spec["env"]] == ["x", "two"]
    assert [user["password"] for user in spec["users"]] == ["four", "three"]
    assert (spec["url"], spec["wrapped"]) == (LIVE["spec"]["url"], LIVE["spec"]["wrapped"])


@pytest.mark.parametrize(
    "spec",
    [
        {"url": f"postgres://app:{MASK}@elsewhere/app"},
        {"env": [{"name": "PLAIN", "value": MASK}, {"name": "B_TOKEN", "value": MASK}]},
        {"users": [{"id": 3, "password": MASK}, {"id": 4, "password": MASK}]},
        {"wrapped": {"kind": "ConfigMap"}},
        {"copy": MASK},
    ],
)
def test_a_mask_that_cannot_stand_for_its_own_hidden_value_is_refused(edit, spec):
    with pytest.raises(RequestRefusedError) as caught:
        edit({"spec": spec})
    assert caught.value.code == "redacted_value"


ESCAPES = [
    {"spec": {"writeConnectionSecretToRef": {"name": "x", "namespace": "team-b"}}},
    {"spec": {"parameters": {"targets": [{"targetNamespace": "team-b"}]}}},
    {"spec": {"parameters": {"namespaces": ["team-a", "team-b"]}}},
    {"spec": {"parameters": {"namespace": {"name": "team-b"}}}},
    {"spec": {"classRef": {"name": "theirs", "namespace": "team-b"}}},
    {"spec": {"login": {"key": "root"}}},
    {"spec": {"keyRef": {"name": "another"}}},
    {"spec": {"resourceRef": {"name": "theirs"}}},
    {"spec": {"resourceRef": None}},
    {"spec": {"resourceRefs": [{"name": "theirs"}]}},
    {"spec": {"crossplane": {"resourceRefs": [{"name": "theirs"}]}}},
    {"spec": {"claimRef": {"name": "theirs"}}},
    {"spec": {"of": {"apiVersion": "example.org/v1", "kind": "Bucket"}}},
    {"spec": {"forProvider": {"chart": {"name": "anything"}}}},
    {"spec": {"credentials": {"source": "InjectedIdentity"}}},
    {"spec": {"credentials": [{"source": "Secret"}, {"source": "Filesystem"}]}},
    {"spec": {"identity": {"source": "InjectedIdentity"}}},
    {"metadata": {"annotations": {meta.EXTERNAL_NAME: "theirs"}}},
    {"metadata": {"labels": {"crossplane.io/claim-namespace": "team-b"}}},
]


def test_a_team_cannot_steer_a_controller_elsewhere_and_an_admin_of_the_cluster_can(edit, person):
    confined = [person("operator", "team-a"), person("admin", "team-a")]
    admin = person("admin")
    for patch in ESCAPES:
        for user in confined:
            with pytest.raises(RequestRefusedError) as caught:
                edit(patch, user)
            assert caught.value.code == "outside_namespace", patch
        assert content.diff(LIVE, edit(patch, admin).object)


def test_a_team_may_edit_around_what_others_have_set(edit):
    secret = {"name": "x", "namespace": "team-a"}
    paused = {"annotations": {meta.PAUSED: "true"}}
    obj = edit({"spec": {"writeConnectionSecretToRef": secret}, "metadata": paused}).object
    assert obj["spec"] == LIVE["spec"] | {"writeConnectionSecretToRef": secret}


def test_a_team_may_name_a_class(edit):
    ref = rows.ref(rows.resource_class("standard"))
    assert edit({"spec": {"classRef": ref}}).object["spec"]["classRef"] == ref


@pytest.mark.parametrize("link", [{"finalizers": ["a/b"]}, {"ownerReferences": [{"uid": "x"}]}])
def test_no_edit_changes_finalizers_or_owners(edit, person, link):
    with pytest.raises(RequestRefusedError, match="Leave the field out"):
        edit({"metadata": link}, person("admin"))


def test_a_diff_numbers_its_lines_as_the_whole_object_does():
    before = rows.app_claim("web", items=list(range(5000)))
    after = copy.deepcopy(before)
    after["spec"]["items"][2500] = "new"
    line = dumping.dump(content.creatable(before)).splitlines().index("  - 2497") + 1
    assert f"@@ -{line},7 +{line},7 @@\n   - 2497\n" in content.diff(before, after)
