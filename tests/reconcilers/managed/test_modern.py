"""Modern managed resources and their ProviderConfigs, a pass at a time."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError, ConflictError
from reconcilers.managed.credentials import TRUSTED
from reconcilers.managed.reconciler import FINALIZER
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import NAMESPACE, SECRET, Key
from reconcilers.runtime import ownership, plugins
from reconcilers.runtime.controller import RequeueAfter, Retry
from reconcilers.runtime.engine import Engine
from reconcilers.telemetry import metrics
from tests.reconcilers import classic_provider, modern_provider
from tests.reconcilers.modern_provider import (
    CLUSTER_CONFIG,
    CLUSTER_NET,
    CONFIG,
    NET,
    USAGE,
    V1_CONFIG,
    V1_USAGE,
)
from tests.support import eventually

AVAILABLE = ("True", "Available", "")
OPTIONAL, ALWAYS = {"resolution": "Optional"}, {"resolve": "Always"}


class World(classic_provider.World):
    def options(self):
        self.cloud = modern_provider.Cloud()
        self.controllers = plugins.assemble([modern_provider.declare(self.cloud)]).controllers

    def config(self, kind=CONFIG, name=None, **credentials):
        secret = {"source": "Secret", "secretRef": self.credentials._asdict() | {"key": "token"}}
        return self.add(kind, name, spec={"credentials": credentials or secret})

    def net(self, name=None, *, labels=None, spec=None, owner=None, **parameters):
        metadata = {
            "labels": labels,
            "annotations": {meta.EXTERNAL_NAME: f"x-{name}"} if name else None,
            "ownerReferences": [meta.reference_to(owner) | {"controller": True}] if owner else None,
        }
        fields = {"providerConfigRef": {"kind": "ProviderConfig", "name": "own"}, **(spec or {})}
        return self.add(NET, name, metadata=metadata, spec=fields | {"forProvider": parameters})

    def resolved(self, net):
        self.settle(NET, net)
        return self.get(NET, net)["spec"]["forProvider"]

    def error(self, key, kind=NET):
        self.run(kind, key)
        status, _, message = self.condition(kind, key, "Synced")
        assert status == "False"
        return message

    def remove(self, kind, key):
        self.client.delete(kind, key)
        self.settle(kind, key)
        assert self.get(kind, key) is None


@pytest.fixture(scope="module")
def net_kinds(cluster):
    client = cluster.client
    ownership.install(client, modern_provider.CRDS)
    yield
    cluster.uninstall(*modern_provider.CRDS)


@pytest.fixture
def world(cluster, toy_kinds, net_kinds):
    world = World(cluster)
    world.own = world.config(name="own")
    return world


@pytest.mark.parametrize(
    ("kind", "config_kind", "usage_kind"),
    [(CLUSTER_NET, V1_CONFIG, V1_USAGE), (NET, CONFIG, USAGE), (NET, CLUSTER_CONFIG, USAGE)],
)
def test_a_resource_lives_and_dies_and_holds_its_config_meanwhile(
    world, kind, config_kind, usage_kind
):
    config = world.config(config_kind)
    reference, secret = {"name": config.name}, {"name": "out"}
    if kind.namespaced:
        reference["kind"] = config_kind.kind
    else:
        secret["namespace"] = world.namespace
    net = world.add(
        kind, spec={"providerConfigRef": reference, "writeConnectionSecretToRef": secret}
    )

    assert isinstance(world.settle(kind, net), RequeueAfter)
    world.settle(config_kind, config)
    obj = world.get(kind, net)
    usage_key = Key(net.namespace, obj["metadata"]["uid"])
    usage = world.get(usage_kind, usage_key)
    assert world.condition(kind, net, "Ready") == AVAILABLE
    assert obj["status"].keys() == {"conditions", "atProvider", "observedGeneration"}
    assert world.secret("out") == {"endpoint": net.name}
    assert world.cloud.given["observe"].credentials == {"credentials": "s3cret-token"}
    assert world.cloud.given["observe"].at_provider == modern_provider.Seen(id=f"id-{net.name}")
    assert (usage["providerConfigRef"], usage["resourceRef"]) == (
        reference,
        classic_provider.ref(kind, net),
    )
    assert meta.is_controlled_by(usage, obj)
    assert world.condition(config_kind, config, "Ready") == AVAILABLE

    world.client.delete(config_kind, config)
    world.settle(config_kind, config)
    assert world.get(config_kind, config)["status"]["users"] == 1
    assert world.condition(config_kind, config, "Terminating")[:2] == ("True", "InUse")
    assert "UsageAccounting" in world.reasons(config)

    world.remove(kind, net)
    world.settle(config_kind, config)
    assert (world.cloud.nets, world.get(config_kind, config)) == ({}, None)


def test_each_scope_has_its_default_config(world):
    assert "ClusterProviderConfig default does not exist" in world.error(world.add(NET))
    assert ": ProviderConfig default does not" in world.error(world.add(CLUSTER_NET), CLUSTER_NET)


def test_a_config_counts_only_its_own_users_and_drops_usages_without_an_owner(world, cluster):
    name = f"{world.namespace}-{'long' * 20}"
    config, twin = world.config(name=name), world.config(CLUSTER_CONFIG, name)
    named = {"kind": "ProviderConfig", "name": name}
    first, second = (world.net(spec={"providerConfigRef": named}) for _ in range(2))
    elsewhere = World(cluster)
    for net in (first, second, elsewhere.net(spec={"providerConfigRef": named})):
        world.run(NET, net)

    def users():
        world.run(CONFIG, config)
        world.run(CLUSTER_CONFIG, twin)
        return [
            world.get(*it)["status"]["users"] for it in ((CONFIG, config), (CLUSTER_CONFIG, twin))
        ]

    assert users() == [2, 0]
    moved = {"providerConfigRef": {"kind": "ClusterProviderConfig"}}
    world.client.patch(NET, first, {"spec": moved})
    world.run(NET, first)
    usage = Key(world.namespace, world.get(NET, second)["metadata"]["uid"])
    world.client.patch(USAGE, usage, {"metadata": {"ownerReferences": None}})
    assert users() == [0, 1]
    assert world.get(USAGE, usage) is None


def test_a_config_is_ready_only_while_its_credentials_can_be_read(world):
    config = world.config(source="Secret", secretRef={"name": "later", "key": "token"})
    assert "later does not exist" in world.error(config, CONFIG)
    secret = world.add(SECRET, "later")
    assert "has no key token" in world.error(config, CONFIG)
    assert world.condition(CONFIG, config, "Ready")[:2] == ("False", "Unavailable")
    world.client.patch(SECRET, secret, {"stringData": {"token": "t"}})
    world.run(CONFIG, config)
    assert world.condition(CONFIG, config, "Ready") == AVAILABLE
    assert "source Secret needs secretRef" in world.error(world.config(source="Secret"), CONFIG)


@pytest.mark.parametrize("source", ["Environment", "Filesystem", "InjectedIdentity"])
def test_a_namespace_gets_the_workers_own_access_only_by_leave(
    world, monkeypatch, tmp_path, source
):
    (file := tmp_path / "token").write_text("the-workers")
    monkeypatch.setenv("NET_TOKEN", "the-workers")
    monkeypatch.setenv(TRUSTED, "some-other")
    where = {"source": source, "env": {"name": "NET_TOKEN"}, "fs": {"path": str(file)}}
    config, shared = world.config(**where), world.config(CLUSTER_CONFIG, **where)
    net = world.net(spec={"providerConfigRef": {"kind": "ProviderConfig", "name": config.name}})

    assert TRUSTED in world.error(net)
    assert TRUSTED in world.error(config, CONFIG)
    assert world.cloud.given == {}
    world.run(CLUSTER_CONFIG, shared)
    assert world.condition(CLUSTER_CONFIG, shared, "Ready") == AVAILABLE

    monkeypatch.setenv(TRUSTED, f"some-other, {world.namespace}")
    world.run(NET, net)
    expected = {} if source == "InjectedIdentity" else {"credentials": "the-workers"}
    assert world.cloud.given["observe"].credentials == expected


def test_a_namespaced_resource_reaches_nothing_in_another_namespace(world, cluster):
    other = World(cluster)
    other.net("theirs", labels={"tier": "a"})
    secret, there = other.credentials._asdict() | {"key": "token"}, {"namespace": other.namespace}

    assert "out of reach" in world.error(world.config(source="Secret", secretRef=secret), CONFIG)
    assert "out of reach" in world.error(world.net(passwordSecretRef=secret))
    ref = {"name": "theirs", "policy": OPTIONAL}
    assert "out of reach" in world.error(world.net(parentRef=ref | there))
    assert "out of reach" in world.error(world.net(parentSelector=there))
    assert "does not exist" in world.error(world.net(parentRef={"name": "theirs"}))
    assert "no resources" in world.error(world.net(parentSelector={"matchLabels": {"tier": "a"}}))
    world.settle(NET, world.net(spec={"writeConnectionSecretToRef": {"name": "out"} | there}))
    assert (bool(world.secret("out")), other.secret("out")) == (True, None)


def test_a_secret_that_a_parameter_names_is_read_and_kept_out_of_errors(world):
    world.add(SECRET, "password", stringData={"it": "hunter2hunter2"})
    reference = {"name": "password", "key": "it"}
    message = world.error(world.net(passwordSecretRef=reference))
    assert message == "observe failed: [redacted] is too weak"
    with pytest.raises(ApiError, match="namespace: Required"):
        world.add(CLUSTER_NET, spec={"forProvider": {"passwordSecretRef": reference}})


@pytest.mark.parametrize(
    ("spec", "stays"),
    [
        ({"deletionPolicy": "Orphan"}, True),
        (
            {"deletionPolicy": "Orphan", "managementPolicies": ["Observe", "Create", "Delete"]},
            False,
        ),
        ({"managementPolicies": ["Observe", "Create"]}, True),
    ],
)
def test_the_policies_decide_what_goes_and_the_provider_lets_go_either_way(world, spec, stays):
    config = {"providerConfigRef": {"name": world.config(V1_CONFIG).name}}
    net = world.add(CLUSTER_NET, spec=spec | config)
    world.settle(CLUSTER_NET, net)
    assert world.cloud.given.keys() == {"observe", "retain"}
    world.remove(CLUSTER_NET, net)
    assert (net.name in world.cloud.nets, world.cloud.given["release"].name) == (stays, net.name)


def test_a_resource_is_deleted_from_a_namespace_that_takes_no_new_usage(world):
    shared = {
        "kind": "ClusterProviderConfig",
        "name": world.config(CLUSTER_CONFIG, source="None").name,
    }
    net = world.net(spec={"providerConfigRef": shared})
    world.settle(NET, net)
    world.client.delete(NAMESPACE, Key("", world.namespace))
    world.client.delete(USAGE, Key(world.namespace, world.get(NET, net)["metadata"]["uid"]))
    world.client.delete(NET, net)
    eventually(lambda: world.run(NET, net) and world.get(NET, net) is None)
    assert world.cloud.nets == {}


def test_a_config_outlasts_a_resource_whose_usage_was_deleted_first(world):
    net, idle = world.net(), world.config()
    world.settle(NET, net)
    for config in (world.own, idle):
        world.settle(CONFIG, config)
    world.client.delete(USAGE, Key(world.namespace, world.get(NET, net)["metadata"]["uid"]))
    world.client.delete(CONFIG, world.own)
    world.client.delete(NET, net)

    assert world.settle(CONFIG, world.own) == Retry()
    assert world.get(CONFIG, world.own)["status"]["users"] == 1
    world.remove(CONFIG, idle)
    world.remove(NET, net)
    world.settle(CONFIG, world.own)
    assert (world.cloud.nets, world.get(CONFIG, world.own)) == ({}, None)


def test_a_resource_that_a_config_refuses_does_not_hold_up_its_deletion(world):
    config, net = world.config(CLUSTER_CONFIG), world.net()
    world.client.patch(CLUSTER_CONFIG, config, {"spec": {"allowedNamespaces": ["some-other"]}})
    world.settle(CLUSTER_CONFIG, config)
    world.settle(NET, net)
    reference = {"kind": CLUSTER_CONFIG.kind, "name": config.name}
    world.client.patch(NET, net, {"spec": {"providerConfigRef": reference}})
    assert "does not allow namespace" in world.error(net)
    assert meta.finalizers(world.get(NET, net)) == [FINALIZER]
    world.remove(CLUSTER_CONFIG, config)


def test_update_without_create_changes_what_exists_and_makes_nothing(world):
    net = world.net("a", size=2, spec={"managementPolicies": ["Observe", "Update"]})
    assert "external resource does not exist" in world.error(net)
    assert (world.cloud.nets, meta.finalizers(world.get(NET, net))) == ({}, [FINALIZER])
    world.cloud.nets["x-a"], world.cloud.defaults = (
        modern_provider.Parameters(),
        modern_provider.Parameters(zone="z"),
    )
    assert world.resolved(net) == {"size": 2}
    assert world.cloud.nets["x-a"].size == 2
    assert not world.cloud.given["observe"].may("Create")


def test_init_provider_is_used_at_creation_and_then_neither_enforced_nor_pinned(world):
    world.net("a")
    initial = {"zone": "first", "tuning": {"mtu": 1, "speed": 1}, "parentRef": {"name": "a"}}
    net = world.net("b", tuning={"speed": 0}, spec={"initProvider": initial})
    tuned = modern_provider.Tuning(mtu=9, speed=9)
    world.cloud.defaults = modern_provider.Parameters(zone="moved", tuning=tuned, backup="theirs")

    assert world.resolved(net) == {"size": 1, "tuning": {"speed": 0}, "backup": "theirs"}
    created = modern_provider.Parameters(
        zone="first", tuning=modern_provider.Tuning(mtu=1, speed=0), parent="x-a"
    )
    assert world.cloud.nets["x-b"] == created
    assert world.cloud.given["observe"].parameters.zone is None


def test_lists_and_nested_references_resolve_once_and_then_write_nothing(world):
    for name in "ba":
        world.settle(NET, world.net(name, labels={"tier": "a"}))
    selector = {"matchLabels": {"tier": "a"}, "policy": ALWAYS}
    routes = [{"viaRef": {"name": "b"}}, {"via": "given"}, {"viaSelector": selector}]
    ordered = world.resolved(world.net(peerIdRefs=[{"name": "b"}, {"name": "a"}], routes=routes))
    selected = world.resolved(world.net(peerIdSelector=selector, labels={"tier": "a"}))

    assert ordered["peerIds"] == ["id-x-b", "id-x-a"]
    assert [route["via"] for route in ordered["routes"]] == ["x-b", "given", "x-a"]
    assert selected["peerIds"] == ["id-x-a", "id-x-b"]
    assert selected["peerIdRefs"] == [{"name": n, "namespace": world.namespace} for n in "ab"]


def test_a_value_is_final_unless_it_is_always_resolved(world):
    target = world.net("a")
    net = world.net(parentRef={"name": "a"}, backupRef={"name": "a", "policy": ALWAYS})
    world.settle(NET, net)
    world.annotate(NET, target, {meta.EXTERNAL_NAME: "renamed"})
    found = world.resolved(net)
    assert (found["parent"], found["backup"]) == ("x-a", "renamed")


def test_references_resolved_on_different_passes_all_stay_when_their_targets_go(world):
    lenient = OPTIONAL | ALWAYS
    net = world.net(
        parentRef={"name": "a", "policy": lenient},
        backupSelector={"matchLabels": {"is": "b"}, "policy": lenient},
    )
    for name in "ab":
        assert "backup" not in world.resolved(net)
        target = world.net(name, labels={"is": name})
        world.settle(NET, net)
        world.client.delete(NET, target)
    found = world.resolved(net)
    assert (found["parent"], found["backup"], found["backupRef"]["name"]) == ("x-a", "x-b", "b")
    assert world.condition(NET, net, "Ready") == AVAILABLE


def test_an_empty_list_is_no_reason_to_write_and_an_empty_value_is_waited_for(world):
    net = world.net(peerIds=[], peerIdRefs=[], routes=[])
    world.settle(NET, net)
    assert world.get(NET, net)["metadata"]["generation"] == 1
    world.net("new")
    assert "peerIds: referenced field was empty" in world.error(
        world.net(peerIdRefs=[{"name": "new"}])
    )


def test_a_selector_can_keep_to_siblings(world):
    owner = world.get(SECRET, world.credentials)
    world.net("a")
    world.net("b", owner=owner)
    net = world.net(owner=owner, parentSelector={"matchControllerRef": True})
    assert world.resolved(net)["parent"] == "x-b"


@pytest.mark.parametrize("labels", [{meta.COMPOSITE: "top"}, {}])
def test_a_sibling_is_found_with_or_without_the_composites_label(world, labels):
    owner, mine = world.get(SECRET, world.credentials), {meta.COMPOSITE: "top"}
    world.net("a", labels=mine)
    world.net("b", owner=owner, labels=labels)
    net = world.net(owner=owner, labels=mine, parentSelector={"matchControllerRef": True})
    assert world.resolved(net)["parent"] == "x-b"


@pytest.mark.parametrize("change", ["deleted", "disowned", None])
def test_a_sibling_that_the_servers_cache_names_is_read_live(world, monkeypatch, change):
    owner, mine = world.get(SECRET, world.credentials), {meta.COMPOSITE: "top"}
    first = world.net("a", owner=owner, labels=mine)
    world.net("b", owner=owner, labels=mine)
    net = world.net(owner=owner, labels=mine, parentSelector={"matchControllerRef": True})
    query = Query(NET, first.namespace, f"{meta.COMPOSITE}=top", metadata_only=True, cached=True)

    def cached():
        return [it for it in world.client.items(query) if meta.controller_of(it) == controller]

    controller = meta.controller_of(world.get(NET, first))
    eventually(lambda: len(cached()) == 3)
    stale = {query: cached()}
    if change == "deleted":
        world.client.delete(NET, first)
    elif change == "disowned":
        world.client.patch(NET, first, {"metadata": {"ownerReferences": None}})
    monkeypatch.setattr(Client, "items", lambda self, asked: iter(stale[asked]))

    assert world.resolved(net)["parent"] == ("x-b" if change else "x-a")


def test_resolving_does_not_overwrite_an_edit_made_meanwhile(world):
    world.net("a")
    net = world.net("b", parentRef={"name": "a"})
    edit = {"spec": {"forProvider": {"parent": "by-hand"}}}
    world.tap.before[0] = lambda: world.client.patch(NET, net, edit)
    with pytest.raises(ConflictError):
        world.run(NET, net)
    assert world.resolved(net)["parent"] == "by-hand"


def test_what_a_provider_does_to_its_copy_of_the_object_goes_nowhere(world, monkeypatch):
    def meddle(self, net):
        net.object["metadata"]["annotations"].clear()
        net.object["metadata"]["resourceVersion"] = "1"

    monkeypatch.setattr(modern_provider.Nets, "retain", meddle)
    net = world.net("a")
    world.settle(NET, net)
    assert meta.external_name(world.get(NET, net)) == "x-a"
    assert world.condition(NET, net, "Ready") == AVAILABLE


def test_another_writers_condition_and_ours_do_not_erase_each_other(world):
    net = world.net()
    world.settle(NET, net)
    theirs = {
        "type": "Audited",
        "status": "True",
        "reason": "R",
        "lastTransitionTime": meta.timestamp(),
    }
    head = {"apiVersion": NET.api_version, "kind": NET.kind, "metadata": net._asdict()}
    world.client.request(
        "PATCH",
        f"/apis/{NET.api_version}/namespaces/{net.namespace}/nets/{net.name}/status",
        query={"fieldManager": "auditor"},
        body=head | {"status": {"conditions": [theirs]}},
        content_type="application/apply-patch+yaml",
    )
    assert world.condition(NET, net, "Ready") == AVAILABLE
    world.client.patch(NET, net, {"spec": {"forProvider": {"size": 2}}})
    world.settle(NET, net)
    assert conditions.is_true(world.get(NET, net), "Audited")


@contextmanager
def watching(world, controller):
    """Yields a function that waits for exactly these names to be woken."""
    engine = Engine(world.client, lambda: None)
    engine.start(replace(controller, query=Query(controller.query.kind, world.namespace)))

    def woken(*names):
        taken = {}

        def has_all():
            taken.update({item.key.name: add for item, add in engine.take(100).items()})
            return taken.keys() >= set(names)

        eventually(has_all)
        assert taken.keys() == set(names)
        return taken

    try:
        yield woken
    finally:
        engine.stop(controller.name)


def test_a_restart_spares_the_settled_and_only_what_is_waited_for_wakes_anyone(world):
    def config(name):
        return {"providerConfigRef": {"kind": "ProviderConfig", "name": name}}

    settled = world.net("settled")
    world.settle(NET, settled)
    world.settle(CONFIG, world.own)
    world.net("orphan", spec=config("none"), parentRef={"name": "parent"})
    world.net("early", spec=config("late"))
    world.net("locked", spec=config("none"), passwordSecretRef={"name": "password", "key": "it"})
    controller = next(c for c in world.controllers if c.query.kind == NET)
    with watching(world, controller) as woken:
        at_start = woken("settled", "orphan", "early", "locked")
        assert [name for name, add in at_start.items() if add.unless_queued] == ["settled"]
        # One watch brings both changes, in order, so the first has been seen by the second.
        counted = world.get(CONFIG, world.own)
        counted["status"]["users"] += 1
        world.client.update_status(CONFIG, counted)
        world.config(name="late")
        woken("early")
        world.net("parent")
        woken("parent", "orphan")
        world.add(SECRET, "password")
        woken("locked")


def test_a_config_is_woken_by_its_own_usages_and_secret_only(world):
    world.config(name="idle", source="None")
    controller = next(c for c in world.controllers if c.query.kind == CONFIG)
    with watching(world, controller) as woken:
        woken("own", "idle")
        world.run(NET, world.net())
        woken("own")
        world.client.patch(SECRET, world.credentials, {"stringData": {"token": "rotated"}})
        woken("own")


def test_each_milestone_of_a_resource_is_measured_once(world):
    metrics.take_unsent()
    net = world.net()
    world.settle(NET, net)
    world.client.patch(NET, net, {"spec": {"forProvider": {"size": 2}}})
    world.settle(NET, net)
    world.remove(NET, net)
    counts = {k: n for k, n in metrics.take_unsent().items() if not k.endswith("sum")}
    for histogram in (metrics.FIRST_RECONCILE, metrics.FIRST_READY, metrics.DELETION):
        assert [n for series, n in counts.items() if series.startswith(histogram.name)] == [1]


def test_a_cluster_config_can_be_limited_to_chosen_namespaces(world):
    config = world.config(CLUSTER_CONFIG)

    def allow(*namespaces):
        world.client.patch(CLUSTER_CONFIG, config, {"spec": {"allowedNamespaces": namespaces}})

    net = world.net(spec={"providerConfigRef": {"kind": CLUSTER_CONFIG.kind, "name": config.name}})
    for others in ([], ["some-other"]):
        allow(*others)
        assert f"does not allow namespace {world.namespace}" in world.error(net)
    assert world.cloud.given == {}
    assert list(world.client.items(Query(USAGE, world.namespace))) == []

    for allowed in ("*", world.namespace):
        allow("some-other", allowed)
        world.settle(NET, net)
        assert world.condition(NET, net, "Synced")[0] == "True"
    assert world.cloud.given["observe"].uses_cluster_config

    allow("some-other")
    world.client.delete(NET, net)
    assert "spec.allowedNamespaces" in world.error(net)
    assert net.name in world.cloud.nets
