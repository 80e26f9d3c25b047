"""Where an entry's plural, scope and CRD come from, and what `install` does with that CRD."""

import copy
import json

import pytest

from reconcilers import builtin
from reconcilers.operators.watches import kinds, project
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Kind
from reconcilers.resource.parsing import ReadError
from reconcilers.resource.rbac import Rule
from reconcilers.runtime import ownership
from tests.support import eventually
from xplane_admin.testing.cluster import unique

KEEPS = {"x-kubernetes-preserve-unknown-fields": True}


@pytest.fixture
def crd():
    """As a project would write it, with a plural and a scope that no guess would find."""
    group = f"{unique('watches')}.example.org"
    spec = {"type": "object", "properties": {"size": {"type": "integer"}}}
    root = {"type": "object", "properties": {"spec": spec, "status": {"type": "object"}}}
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}}}
    return {
        "apiVersion": CRD.api_version,
        "kind": CRD.kind,
        "metadata": {"name": f"flock.{group}"},
        "spec": {
            "group": group,
            "scope": "Cluster",
            "names": {"kind": "Goose", "plural": "flock"},
            "versions": [version | {"schema": {"openAPIV3Schema": root}}],
        },
    }


@pytest.fixture
def resolve(crd, tmp_path):
    def resolve(own=None, client=None, **fields):
        fields = {"group": crd["spec"]["group"], "version": "v1", "kind": "Goose"} | fields
        entry = AnsibleEntry(role=tmp_path, **fields)
        (folder := tmp_path / project.CRDS).mkdir(parents=True, exist_ok=True)
        (folder / "goose.yaml").write_text(json.dumps(own) if own else "")
        return kinds.resolve(entry, project.crds(tmp_path).get((entry.group, entry.kind)), client)

    return resolve


@pytest.fixture
def client(cluster, crd):
    yield cluster.client
    names = (f"{plural}.{crd['spec']['group']}" for plural in ("flock", "ducks"))
    cluster.uninstall(*({"metadata": {"name": name}} for name in names))


def properties(crd):
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]


def test_with_no_cluster_the_project_decides_and_else_a_guess(resolve, crd):
    kind, written = resolve(crd)
    assert (kind.kind.plural, kind.kind.namespaced) == ("flock", False)
    assert properties(written) == properties(crd) | {"status": {"type": "object"} | KEEPS}
    kind, written = resolve(kind="Policy")
    assert (kind.kind.plural, kind.kind.namespaced) == ("policies", True)
    assert properties(written)["spec"].items() >= KEEPS.items()
    assert resolve(group="", kind="Namespace") == (builtin.NAMESPACE, None)
    assert resolve(kind="Certificate", manage_status=False).crd is None


def test_a_project_crd_that_cannot_serve_the_entry_is_named(resolve, crd):
    with pytest.raises(ReadError, match=r"goose\.yaml:1: this CRD does not serve v2"):
        resolve(crd, version="v2")
    with pytest.raises(ReadError, match=r"goose\.yaml:1: Kubernetes serves only"):
        resolve(crd | {"apiVersion": "apiextensions.k8s.io/v1beta1"})
    del crd["spec"]["scope"]
    with pytest.raises(ReadError, match="scope: Field required"):
        resolve(crd)


def test_the_projects_role_gives_rules(tmp_path):
    assert project.rules(tmp_path) == []
    (file := tmp_path / project.ROLE).parent.mkdir(parents=True)
    head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: a}\nrules:\n"
    file.write_text(
        f"{head}- {{apiGroups: ['', apps], resources: [x], verbs: [get], resourceNames: [one]}}\n"
        "- {nonResourceURLs: [/metrics], verbs: [get]}"
    )
    assert project.rules(tmp_path) == [
        *(Rule(group, ["x"], ["get"], ["one"]) for group in ("", "apps")),
        Rule("", (), ["get"], urls=["/metrics"]),
    ]
    file.write_text(f"{head}- {{resources: [x], verbs: [get]}}")
    with pytest.raises(ReadError, match="a rule needs apiGroups and resources"):
        project.rules(tmp_path)
    file.write_text(f"{head}- {{apiGroups: [''], resources: [x], verbs: get}}")
    with pytest.raises(ReadError, match=r"role\.yaml:4: rules\.0\.verbs"):
        project.rules(tmp_path)


def test_a_crd_is_refused_until_handed_over_and_then_never_rewritten(cluster, client, resolve, crd):
    cluster.install(crd)
    theirs = Kind(crd["spec"]["group"], "v1", "Goose", "flock")
    eventually(lambda: resolve(None, client, manage_status=False) == (theirs, None))
    with pytest.raises(ownership.InstallError, match="hand it over with `kubectl label"):
        ownership.install(client, [resolve(None, client).crd])
    with pytest.raises(ValueError, match="serves this kind as v1, not v2"):
        resolve(None, client, version="v2")

    cluster.kubectl("label", "crd", theirs.name, ownership.OURS)
    for own in (crd, None):
        with pytest.raises(ValueError, match="would drop conditions, descendants"):
            resolve(own, client)
    mended = copy.deepcopy(crd)
    properties(mended)["status"] |= KEEPS
    properties(mended)["spec"]["required"] = ["size"]
    cluster.install(mended)
    before = client.get(CRD, Key.of(crd))
    for own in (crd, None):
        kind, written = resolve(own, client)
        assert kind.kind == theirs
        assert ownership.install(client, [written]) == [theirs.name]
    assert client.get(CRD, Key.of(crd)) == before


def test_a_permissive_crd_gives_way_to_the_projects_and_never_the_reverse(client, resolve, crd):
    crd["metadata"]["name"] = f"ducks.{crd['spec']['group']}"
    crd["spec"] |= {"scope": "Namespaced", "names": {"kind": "Duck", "plural": "ducks"}}
    for own, has_size in ((None, False), (crd, True), (None, True)):
        ownership.install(client, [resolve(own, client, kind="Duck").crd])
        live = client.get(CRD, Key.of(crd))
        assert meta.is_ours(live)
        assert ("properties" in properties(live)["spec"]) == has_size


def test_the_cluster_knows_its_own_kinds(client, resolve):
    volume = Kind("", "v1", "PersistentVolume", "persistentvolumes")
    assert resolve(None, client, group="", kind="PersistentVolume") == (volume, None)
    with pytest.raises(ValueError, match="the cluster has no kind Deploymnt in apps/v1"):
        resolve(None, client, group="apps", kind="Deploymnt")
