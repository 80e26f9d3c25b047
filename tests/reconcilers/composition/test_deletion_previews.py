"""Deletion previews, held against what the real controllers and garbage collector then remove."""

import random
from importlib import resources

import pytest
import yaml

from reconcilers.composition.kinds import COMPOSITION, REVISION
from reconcilers.composition.usages.kinds import CLUSTER_USAGE
from reconcilers.composition.usages.marks import ATTEMPT
from reconcilers.kube.client import Query
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, CRD, SECRET, Key, Kind
from tests.api.factories import client_of
from tests.mirror import rows
from tests.reconcilers.composition.builders import compose, config_map, instance, template
from tests.reconcilers.composition.plane import xrd
from tests.support import eventually
from xplane_admin.access.models import User
from xplane_admin.audit.models import Record
from xplane_admin.control import samples
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN
from xplane_admin.testing.cluster import unique

GROUP, DEMO, SQL = "nests.example.org", "kept.example.org", "postgresql.sql.crossplane.io"
NEST = Kind(GROUP, "v1", "Nest", "nests", namespaced=True)
XNEST = Kind(GROUP, "v1", "XNest", "xnests")
APPLICATION = Kind(DEMO, "v1alpha1", "Application", "applications", namespaced=True)
XAPPLICATION = Kind(DEMO, "v1alpha1", "XApplication", "xapplications")
OBJECT = Kind("kubernetes.crossplane.io", "v1alpha2", "Object", "objects")
ROLE, DATABASE, GRANT = (
    Kind(SQL, "v1alpha1", kind, f"{kind.lower()}s") for kind in ("Role", "Database", "Grant")
)
MANAGED = [OBJECT, ROLE, DATABASE, GRANT]
KINDS = [NEST, XNEST, APPLICATION, XAPPLICATION, *MANAGED, CLUSTER_USAGE, COMPOSITION, REVISION]
POLICIES = [
    {},
    {"deletionPolicy": "Delete"},
    {"deletionPolicy": "Orphan"},
    {"managementPolicies": ["Observe", "Create", "Update", "LateInitialize"]},
    {"managementPolicies": ["Observe", "Create", "Update", "Delete"], "deletionPolicy": "Orphan"},
]


@pytest.fixture(scope="module")
def defined(plane, managed_postgres):
    address = {"host": HOST, "port": managed_postgres.port, "username": ADMIN}
    samples.set_up(plane.client, ["sql"], **address, password=managed_postgres.password(ADMIN))
    # The demo's Application, under names of its own: another test upgrades the real one.
    shipped = (resources.files("xplane_admin.control") / "manifests/application.yaml").read_text()
    shipped = shipped.replace("demo.xplane-admin.dev", DEMO)
    definition, *others = yaml.safe_load_all(shipped.replace("name: application", "name: kept"))
    plane.define(definition, xrd(GROUP, "XNest", claim="Nest"))
    for obj in others:
        plane.apply(obj)
    plane.cluster.restart_controller_manager()


class Console:
    """The REST API, over a mirror of the objects that this test has made."""

    def __init__(self, plane, postgres):
        self.plane, self.client, self.postgres = plane, plane.client, postgres
        self.namespace = plane.cluster.namespace()
        crds = [self.client.get(CRD, Key("", kind.name)) for kind in KINDS]
        self.mirror = rows.Mirror(plane.cluster.context, crds, self.client.server)
        self.api = client_of(User.objects.create_superuser("admin"))
        self._earlier = set()
        self._earlier = set(self.objects())

    def objects(self):
        """By uid."""
        queries = [*map(Query, KINDS), Query(SECRET, metadata_only=True)]
        found = {obj["metadata"]["uid"]: obj for q in queries for obj in self.client.items(q)}
        return {uid: obj for uid, obj in found.items() if uid not in self._earlier}

    def preview(self, obj):
        self.mirror.beat()
        return self.api.get(f"/api/v1/resources/{self.mirror.id(obj)}/deletion/").json()

    def catch_up(self):
        objects = self.objects()
        self.mirror.put(*objects.values())
        return objects

    def delete(self, obj):
        body = {"confirm": Key.of(obj).name, "uid": obj["metadata"]["uid"]}
        address = f"/api/v1/resources/{self.mirror.id(obj)}/delete/"
        return self.api.post(address, body, "application/json")

    def exists_outside(self, obj):
        if obj["kind"] == "Object":
            return bool(
                self.client.find(CONFIG_MAP, Key.of(obj["spec"]["forProvider"]["manifest"]))
            )
        query = "SELECT 1 FROM pg_roles WHERE rolname = %s"
        if obj["kind"] == "Database":
            query = "SELECT 1 FROM pg_database WHERE datname = %s"
        with self.postgres.connect() as connection:
            return bool(connection.execute(query, [meta.external_name(obj)]).fetchone())

    def wrapper(self, **spec):
        parameters = {"manifest": config_map(self.namespace, unique("settings"))}
        config = {"name": "control-plane"}
        return instance(OBJECT, forProvider=parameters, providerConfigRef=config, **spec)

    def ready(self, obj):
        return self.plane.until(self.plane.apply(obj), "Ready")


@pytest.fixture
def console(plane, defined, managed_postgres, configured_cluster, db, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    return Console(plane, managed_postgres)


def usage(of, by=None, **spec):
    def end(obj):
        typed = {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
        return typed | {"resourceRef": {"name": Key.of(obj).name}}

    why = {"by": end(by)} if by else {"reason": "in production"}
    return instance(CLUSTER_USAGE, of=end(of), **why, **spec)


def going(preview):
    return {member["resource"]["uid"] for member in preview["members"] if member["deleted"]}


class Grower:
    """Makes random trees, and remembers every managed resource and Usage in them."""

    def __init__(self, console, seed):
        self.console, self.random = console, random.Random(seed)
        self.expected, self.secrets = [], []

    def claim(self):
        console, chance = self.console, self.random
        first = len(self.expected)
        claim = instance(
            NEST,
            console.namespace,
            compositionRef={"name": self.composition(depth=0)},
            compositeDeletePolicy=chance.choice(["Background", "Foreground"]),
            writeConnectionSecretToRef={"name": self.secret()},
        )
        return console.plane.apply(claim), self.expected[first:]

    def secret(self):
        self.secrets.append(unique("secret"))
        return self.secrets[-1]

    def composition(self, depth):
        console, chance = self.console, self.random
        secret = {"name": self.secret(), "namespace": console.namespace}
        leaves = [instance(ROLE, forProvider={}, writeConnectionSecretToRef=secret)]
        leaves += [console.wrapper() for _ in range(chance.randint(1, 2))]
        leaves += [instance(DATABASE, forProvider={}) for _ in range(chance.random() < 0.4)]
        for leaf in leaves:
            leaf["spec"] |= chance.choice(POLICIES)
        if chance.random() < 0.4:
            leaves.append(usage(*chance.sample(leaves, 2), replayDeletion=True))
        self.expected += leaves
        templates = [template(Key.of(leaf).name, leaf) for leaf in leaves]
        templates[0]["connectionDetails"] = [{"name": "tier", "type": "FromValue", "value": "1"}]
        if depth < 2 and chance.random() < 0.5:
            nested = instance(XNEST, compositionRef={"name": self.composition(depth + 1)})
            templates.append(template("nested", nested))
        where = {"writeConnectionSecretsToNamespace": console.namespace}
        # Unlike the mode Resources, the function keeps the names that the templates give.
        input = {"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}
        step = {"step": "compose", "functionRef": {"name": "patch-and-transform"}}
        step["input"] = input | {"resources": templates}
        return compose(console.plane, XNEST, mode="Pipeline", pipeline=[step], **where)

    def settle(self):
        plane, namespace = self.console.plane, self.console.namespace
        for obj in self.expected:
            plane.until(obj, "Ready")
        for name in self.secrets:
            eventually(lambda name=name: plane.client.find(SECRET, Key(namespace, name)))


def test_previews_of_random_trees_name_exactly_what_disappears(console):
    plane, grower = console.plane, Grower(console, seed=3)
    trees = [grower.claim() for _ in range(4)]
    grower.settle()
    for number, (claim, leaves) in enumerate(trees):
        plane.patch(claim, {"spec": {"writeConnectionSecretToRef": {"name": grower.secret()}}})
        # Outside the tree: every mix of an earlier attempt to delete it and replayDeletion.
        used = console.wrapper(**grower.random.choice(POLICIES))
        used["metadata"]["annotations"] = {ATTEMPT: "Background"} if number & 1 else {}
        outside = [used, usage(used, leaves[0], replayDeletion=bool(number & 2))]
        grower.expected += [console.ready(obj) for obj in outside]
    grower.settle()

    before = console.catch_up()
    previews = [console.preview(claim) for claim, _ in trees]
    said = {m["resource"]["uid"]: m for preview in previews for m in preview["members"]}
    for claim, _ in trees:
        answer = console.delete(claim)
        assert answer.status_code == 200, answer.text

    def is_over():
        left = console.objects()
        for obj in left.values():
            owners = {owner["uid"] for owner in obj["metadata"].get("ownerReferences", [])}
            assert not meta.is_deleting(obj), obj
            assert not owners or owners & left.keys() or not owners & before.keys(), obj
        return left

    # Twice, since a Usage can replay a deletion and go between the lists of two kinds.
    after = eventually(lambda: is_over() and is_over(), 120)
    listed = set().union(*map(going, previews))
    assert sorted(meta.describe(before[uid]) for uid in before.keys() - after.keys()) == sorted(
        meta.describe(before[uid]) for uid in listed
    )
    managed = {uid: obj for uid, obj in before.items() if any(k.matches(obj) for k in MANAGED)}
    for uid, obj in managed.items():
        fate = said[uid]["external"] if uid in said else "kept"
        assert console.exists_outside(obj) == (fate != "deleted"), (obj, fate)
        if obj["kind"] == "Object" and uid in said:
            wrapped = Key.of(obj["spec"]["forProvider"]["manifest"])
            assert said[uid]["external_name"] == f"ConfigMap {wrapped}"
    assert {said[uid]["external"] for uid in managed.keys() & said} == {"deleted", "orphaned"}


def test_a_composition_takes_its_revisions_along(console):
    name = compose(console.plane, XNEST, template("one", console.wrapper()))
    compose(console.plane, XNEST, template("two", console.wrapper()), name=name)
    before = console.catch_up()
    composition = console.client.get(COMPOSITION, Key("", name))
    preview = console.preview(composition)
    assert [one["resource"]["kind"] for one in preview["members"] if one["deleted"]] == [
        "Composition",
        *["CompositionRevision"] * 2,
    ]
    assert preview["cautions"] == []
    assert console.delete(composition).status_code == 200
    eventually(lambda: before.keys() - console.objects().keys() == going(preview))


def test_no_delete_is_sent_for_an_object_that_a_usage_holds(console, writes):
    used = console.ready(console.wrapper())
    console.catch_up()
    console.preview(used)
    holder = console.ready(usage(used, replayDeletion=True))  # the mirror has not seen it
    refused = console.delete(used)
    assert not [path for method, path in writes if method == "DELETE" and Key.of(used).name in path]
    assert (refused.status_code, refused.json()["code"]) == (409, "in_use")
    assert Key.of(holder).name in refused.json()["detail"]
    assert Record.objects.get(verb="delete").outcome == "refused"

    console.plane.delete(holder)
    console.plane.until_gone(holder)
    assert console.delete(used).status_code == 200
    console.plane.until_gone(used)


def test_deleting_a_usage_lists_the_deletion_that_it_replays(console):
    used = console.ready(console.wrapper())
    holder = console.ready(usage(used, replayDeletion=True))
    console.catch_up()
    assert going(console.preview(holder)) == {holder["metadata"]["uid"]}
    console.plane.patch(used, {"metadata": {"annotations": {ATTEMPT: "Background"}}})

    refused = console.delete(holder).json()
    assert refused.get("code") == "consequences_changed"
    assert [one["external"] for one in refused["preview"]["members"]] == [None, "deleted"]
    console.catch_up()
    assert used["metadata"]["uid"] in going(console.preview(holder))
    assert console.delete(holder).status_code == 200
    console.plane.until_gone(used)
    assert not console.exists_outside(used)


def test_a_usage_that_its_controller_refuses_holds_nothing(console):
    used = console.ready(console.wrapper())
    overreaching = usage(used) | {"kind": "Usage"}
    overreaching["metadata"]["namespace"] = console.namespace
    console.plane.until(console.plane.apply(overreaching), "Synced", "False")
    console.mirror.put(console.client.get(CRD, Key("", f"usages.{CLUSTER_USAGE.group}")))
    console.catch_up()
    assert console.delete(used).status_code == 200
    console.plane.until_gone(used)


def test_keeping_an_applications_database_warns_of_its_role_and_the_advice_works(console):
    plane = console.plane
    claim = console.ready(instance(APPLICATION, console.namespace))
    parts = {obj["kind"]: obj for obj in console.objects().values()}
    plane.patch(parts["Database"], {"spec": {"deletionPolicy": "Orphan"}})
    console.catch_up()
    [warning] = console.preview(claim)["blockers"]
    assert "the Role's deletion would hang" in warning
    assert "set its `deletionPolicy` to `Orphan`" in warning

    plane.patch(parts["Role"], {"spec": {"deletionPolicy": "Orphan"}})
    console.catch_up()
    assert console.preview(claim)["blockers"] == []
    assert console.delete(claim).status_code == 200
    plane.until_gone(claim)
    assert console.exists_outside(parts["Database"])
    assert console.exists_outside(parts["Role"])
    assert not console.exists_outside(parts["Object"])
