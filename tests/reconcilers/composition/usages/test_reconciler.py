import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from reconcilers.composition.usages import kinds, marks, policy, references
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ApiError, ConflictError
from reconcilers.resource import manifests, meta
from reconcilers.resource.keys import CRD, NAMESPACE, Key
from tests.support import eventually
from xplane_admin.analysis.redaction.redact import redact
from xplane_admin.changes import live
from xplane_admin.testing.cluster import unique

V1 = "crossplane-v1/examples/apiextensions/usage/standalone"
V2 = "crossplane-v2/examples/protection/usage"
USABLE_FROM = "xplane-admin.dev/usable-from"


class Team:
    """ConfigMaps, and Usages of them, in a namespace of its own."""

    def __init__(self, plane):
        self.plane = plane
        self.namespace = plane.cluster.namespace()

    def thing(self, name, **metadata):
        metadata |= {"name": name, "namespace": self.namespace}
        return self.plane.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})

    def usage(self, name, of, by=None, metadata=None, **spec):
        spec |= {"of": end(of)} | ({"by": end(by)} if by else {})
        metadata = {"name": name, "namespace": self.namespace, **(metadata or {})}
        typed = {"apiVersion": kinds.USAGE.api_version, "kind": "Usage"}
        return self.plane.apply(typed | {"metadata": metadata, "spec": spec})

    def ready(self, *arguments, **spec):
        return self.plane.until(self.usage(*arguments, **spec), "Ready")


@pytest.fixture
def team(plane):
    return Team(plane)


def end(obj):
    if "metadata" not in obj:
        return {"apiVersion": "v1", "kind": "ConfigMap", **obj}
    typed = {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}
    return typed | {"resourceRef": {"name": obj["metadata"]["name"]}}


def owned_by(owner):
    reference = meta.reference_to(owner) | {"controller": True, "blockOwnerDeletion": True}
    del reference["namespace"]
    return {"ownerReferences": [reference]}


def refusal(plane, obj):
    with pytest.raises(ApiError, match=marks.PREFIX) as refused:
        plane.delete(obj)
    return refused.value


def remove(plane, obj):
    plane.delete(obj)
    plane.until_gone(obj)


def nudge(plane, usage):
    token = unique("now")
    plane.patch(usage, {"metadata": {"annotations": {meta.RECONCILE_REQUESTED: token}}})
    return token


@pytest.fixture(scope="module")
def examples(plane, corpus):
    [nop] = manifests.read_file(next(corpus.glob("provider-nop/crds/*.yaml")))
    plane.until(plane.apply(nop.object), "Established")
    plane.allow("nop.crossplane.io")
    plane.allow(CRD.group, CRD.plural)
    plane.apply(
        {"apiVersion": "v1", "kind": NAMESPACE.kind, "metadata": {"name": "crossplane-system"}}
    )
    plane.cluster.restart_controller_manager()
    yield lambda path: manifests.read_file(corpus / path)[0].object
    remove(plane, nop.object)


@pytest.mark.parametrize(
    "folder",
    [
        f"{V1}/with-by",
        f"{V2}/standalone-cluster/with-by",
        f"{V2}/standalone-namespaced/with-by",
        f"{V2}/standalone-namespaced/with-by-across-namespaces",
    ],
)
def test_real_usages_hold_until_the_user_is_gone(plane, examples, folder):
    used, using, usage = (
        plane.apply(examples(f"{folder}/{name}.yaml")) for name in ("used", "using", "usage")
    )
    if "across" in folder:
        plane.patch(used, {"metadata": {"annotations": {USABLE_FROM: Key.of(usage).namespace}}})
    usage = plane.until(usage, "Ready")
    assert usage["spec"]["of"]["resourceRef"]["name"] == used["metadata"]["name"]
    assert " uses " in meta.annotations(usage)[kinds.DETAILS]
    assert meta.labels(plane.find(used))[marks.IN_USE] == "true"
    assert f"for {using['kind']} {using['metadata']['name']}" in str(refusal(plane, used))

    # The refusal says to do this, since a policy cannot record the attempt itself.
    plane.patch(used, {"metadata": {"annotations": {marks.ATTEMPT: "Background"}}})
    plane.delete(using)
    for obj in (using, usage, used):
        plane.until_gone(obj)


@pytest.mark.parametrize("scope", [V1, f"{V2}/standalone-cluster", f"{V2}/standalone-namespaced"])
def test_real_usages_give_their_reason(plane, examples, scope):
    used, usage = (
        plane.apply(examples(f"{scope}/with-reason/{n}.yaml")) for n in ("used", "usage")
    )
    plane.until(usage, "Ready")
    assert usage["spec"]["reason"] in str(refusal(plane, used))
    remove(plane, usage)
    assert marks.IN_USE not in meta.labels(plane.find(used))
    remove(plane, used)


@pytest.mark.parametrize("way", ["ref", "selector"])
def test_a_reason_alone_may_not_reach_into_another_namespace(plane, examples, way):
    folder = f"{V2}/standalone-namespaced/{way}-without-by-cross-namespace-invalid"
    with pytest.raises(ApiError, match=r"needs spec\.by"):
        plane.apply(examples(f"{folder}/usage.yaml"))


def test_a_namespaced_usage_holds_nothing_outside_without_a_user(plane, team):
    theirs = Team(plane).thing("theirs")
    far = {"resourceRef": {"name": "theirs", "namespace": Key.of(theirs).namespace}}
    usage = team.usage("far", far, {"resourceRef": {"name": "nobody"}})
    plane.until(usage, "Synced", "False", "cannot read the using resource")
    remove(plane, theirs)

    wide = team.usage("wide", plane.client.get(NAMESPACE, Key("", team.namespace)), reason="mine")
    plane.until(wide, "Synced", "False", "takes a ClusterUsage")
    for each in (usage, wide):
        remove(plane, each)


def test_a_usage_holds_another_namespaces_object_only_while_that_allows_it(plane, team):
    other = Team(plane)
    theirs, user = other.thing("payroll", labels={"a": "b"}), team.thing("user")

    def far(name):
        return {"resourceRef": {"name": name, "namespace": other.namespace}}

    named, absent = team.usage("named", far("payroll"), user), team.usage("no", far("no"), user)
    selector = {"resourceSelector": {"matchLabels": {"a": "b"}, "namespace": other.namespace}}
    selecting = team.usage("selecting", selector, user)
    for usage in (named, absent):
        plane.until(usage, "Synced", "False", "does not exist, or does not list this namespace")
    assert "payroll" not in str(plane.until(selecting, "Synced", "False", "matches"))

    # Nor does a copied label make it a holder, when the owner's own Usage comes and goes.
    own = other.ready("own", theirs, reason="ours")
    plane.patch(named, {"metadata": {"labels": {marks.HOLDS: meta.labels(own)[marks.HOLDS]}}})
    remove(plane, own)
    assert marks.IN_USE not in meta.labels(plane.find(theirs))

    plane.patch(theirs, {"metadata": {"annotations": {USABLE_FROM: f"x, {team.namespace}"}}})
    for usage in (named, selecting):
        nudge(plane, usage)
        plane.until(usage, "Ready")
    refusal(plane, theirs)

    plane.patch(theirs, {"metadata": {"annotations": {USABLE_FROM: None}}})
    nudge(plane, named)
    plane.until(named, "Ready", "False")
    remove(plane, theirs)
    remove(plane, user)


def test_a_hold_across_namespaces_from_the_first_release_stays(plane, team):
    theirs, user = Team(plane).thing("theirs"), team.thing("user")
    far = {"resourceRef": Key.of(theirs)._asdict()}
    usage = team.usage("far", far, user, {"annotations": {meta.PAUSED: "true"}})
    target, uid = references.target(usage, "of"), usage["metadata"]["uid"]
    seal = f"{theirs['metadata']['uid']}/{hashlib.sha256(uid.encode()).hexdigest()[:16]}"
    sealed = {"labels": {marks.IN_USE: "true"}, "annotations": {marks.SEAL: seal}}
    plane.patch(theirs, {"metadata": sealed})
    held = {"labels": {marks.HOLDS: target.digest}, "annotations": {meta.PAUSED: None}}
    plane.patch(usage, {"metadata": held})

    plane.until(usage, "Ready")
    refusal(plane, theirs)
    assert meta.annotations(plane.find(theirs))[USABLE_FROM] == team.namespace
    remove(plane, usage)
    remove(plane, theirs)


def test_the_refusal_is_one_line_and_the_console_withholds_its_details(plane, team):
    used = team.thing("used")
    team.ready("keep", used, reason="payroll'\n runs here " + "x" * 9000)
    refused = refusal(plane, used)
    assert f"1 Usage, Usage {team.namespace}/keep, with the reason \"payroll' runs" in str(refused)
    assert str(live.explain(refused)) == "A Usage blocks its deletion."
    assert "payroll" not in str(redact(plane.find(used)))

    marked = plane.find(used)["metadata"]
    remove(plane, team.thing("copy", labels=marked["labels"], annotations=marked["annotations"]))


def test_the_label_goes_only_with_the_last_usage(plane, team):
    used = team.thing("used")
    old = [team.ready(f"old-{n}", used, reason="old") for n in range(4)]
    assert "4 Usages, including" in str(refusal(plane, used))
    with ThreadPoolExecutor() as pool:
        going = pool.map(lambda usage: remove(plane, usage), old)
        new = team.ready("new", used, reason="new")
        list(going)
    assert "1 Usage, " in str(refusal(plane, used))
    remove(plane, new)
    assert not meta.labels(plane.find(used)) | meta.annotations(plane.find(used))


def test_a_reconcile_that_missed_a_new_usage_cannot_unmark(plane, team):
    used = team.thing("used", annotations={marks.SEAL: "of a Usage that has just let go"})

    class Overtaken(Client):
        def patch(self, *arguments):
            team.ready("new", used, reason="just in time")
            return super().patch(*arguments)

    target = references.ObjectIdentity("", "ConfigMap", team.namespace, "used")
    with pytest.raises(ConflictError):
        marks.refresh(Overtaken(plane.client.transport), plane.cluster.kind_of(used), target)
    refusal(plane, used)


def test_a_usage_that_is_pointed_elsewhere_lets_go(plane, team):
    first, second = team.thing("first"), team.thing("second")
    team.ready("moving", first, reason="needed")
    team.usage("moving", second, reason="needed")
    eventually(lambda: marks.IN_USE in meta.labels(plane.find(second)))
    remove(plane, first)
    refusal(plane, second)


def test_a_selector_waits_for_a_sibling_and_is_resolved_once(plane, team):
    parent = team.thing("parent")
    team.thing("a-stranger", labels={"role": "db"})
    selector = {"resourceSelector": {"matchLabels": {"role": "db"}, "matchControllerRef": True}}
    usage, never = (team.usage(n, selector, None, owned_by(parent), reason="r") for n in "ab")
    plane.until(never, "Synced", "False", "no ConfigMap matches")
    remove(plane, never)

    sibling = team.thing("sibling", labels={"role": "db"}, **owned_by(parent))
    assert plane.until(usage, "Ready")["spec"]["of"]["resourceRef"] == {"name": "sibling"}
    plane.patch(sibling, {"metadata": {"labels": None}})
    nudge(plane, usage)
    eventually(lambda: marks.IN_USE in meta.labels(plane.find(sibling)))


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_a_composed_usage_orders_deletion_and_replays_it(plane, team, examples, propagation):
    parent = team.thing("parent")
    used = team.thing("used", **owned_by(parent))
    user = team.thing("user", finalizers=["example.org/slow"], **owned_by(parent))
    composed = owned_by(parent) | {"labels": {meta.COMPOSITE: "parent"}}
    usage = team.ready("order", used, user, composed, replayDeletion=True)

    plane.delete(parent, propagation=propagation)
    eventually(lambda: meta.is_deleting(plane.find(user)))
    plane.delete(usage)
    plane.until(usage, "Ready", "False", f"Waiting for ConfigMap {team.namespace}/user")
    refusal(plane, used)

    plane.patch(user, {"metadata": {"finalizers": None}})
    plane.until_gone(usage)
    # At once, and not after the collector's backoff. But only it can end a foreground deletion.
    left = plane.find(used)
    assert not left or (propagation == "Foreground" and meta.is_deleting(left))
    plane.until_gone(used)
    plane.until_gone(parent)


@pytest.mark.parametrize("replay", [True, False])
def test_replay_needs_both_the_setting_and_a_sign_of_an_attempt(plane, team, replay):
    attempt = {} if replay else {marks.ATTEMPT: "Background"}
    used = team.thing("used", annotations=attempt, **owned_by(team.thing("parent")))
    remove(plane, team.ready("keep", used, reason="needed", replayDeletion=replay))
    assert not meta.is_deleting(plane.find(used))


def test_a_policy_that_was_removed_comes_back(plane, team):
    used = team.thing("used")
    usage = team.ready("keep", used, reason="needed")
    plane.client.delete(policy.BINDING, Key("", policy.NAME))

    def is_back():
        # A request that overtook the last one would make that reconcile's status write conflict.
        token = nudge(plane, usage)
        eventually(lambda: plane.find(usage)["status"].get("lastHandledReconcileAt") == token)
        return plane.client.find(policy.BINDING, Key("", policy.NAME))

    eventually(is_back, interval=0.3)
    eventually(lambda: policy.protects(plane.client, plane.cluster.kind_of(used), Key.of(used)))


def test_a_usage_that_goes_in_spite_of_its_new_finalizer_leaves_no_mark(plane, team, monkeypatch):
    used, refresh, marked = team.thing("used"), marks.refresh, []
    usage = {"apiVersion": kinds.USAGE.api_version, "kind": "Usage"}
    usage["metadata"] = {"name": "brief", "namespace": team.namespace}

    def lose_the_usage_afterwards(client, kind, target):
        found = refresh(client, kind, target)
        if target.key == Key.of(used) and not marked:
            plane.patch(usage, {"metadata": {"finalizers": None}})
            plane.delete(usage)
            marked.append(meta.labels(found)[marks.IN_USE])
        return found

    monkeypatch.setattr(marks, "refresh", lose_the_usage_afterwards)
    team.usage("brief", used, reason="brief")

    eventually(lambda: marked == ["true"])
    eventually(lambda: marks.IN_USE not in meta.labels(plane.find(used)), 15)
    remove(plane, used)
