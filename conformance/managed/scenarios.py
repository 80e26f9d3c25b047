"""The fixed scenarios. Between them they reach every policy, call, fault and listed difference."""

import itertools
from functools import partial
from typing import NamedTuple

from conformance.managed.sides import OWN, SCOPES
from conformance.support.external import VERBS
from reconcilers.managed import secrets
from reconcilers.resource import meta

BACKUP = "example.org/backup"
NAMINGS = ("name", "assigned", "deterministic")
ALWAYS, OPTIONAL = {"resolve": "Always"}, {"resolution": "Optional"}

_ACTIONS = ("Observe", "Create", "Update", "Delete", "LateInitialize", "*")
POLICY_SETS = [list(s) for size in range(7) for s in itertools.combinations(_ACTIONS, size)]
"""Every set of actions, valid or not."""

_BOTH = ("cluster", "namespaced")
_STRANGER = {"apiVersion": "v1", "kind": "ConfigMap", "name": "x", "uid": "x", "controller": True}


class Case(NamedTuple):
    name: str
    steps: object
    scope: str
    naming: str


FIXED = []


def scenario(scopes=_BOTH, namings=("name",), **variants):
    """Adds the function to `FIXED`, for each scope, naming and value of the other arguments."""

    def add(steps):
        for scope, naming, *values in itertools.product(scopes, namings, *variants.values()):
            words = ["+".join(each) if isinstance(each, list) else str(each) for each in values]
            name = "-".join([steps.__name__, scope, naming, *words])
            arguments = dict(zip(variants, values, strict=True))
            FIXED.append(Case(name, partial(steps, **arguments), scope, naming))
        return steps

    return add


def _ready(p, name="it", **given):
    p.create(name, **{"size": 2, "tier": "gold"} | given)
    p.reconcile(name, times=2)


def _named(id, **metadata):
    return {"annotations": {meta.EXTERNAL_NAME: id}, **metadata}


def _target(p, name, value="yes", **metadata):
    """Adds a Network that has an external name, for others to refer to."""
    p.create(name, metadata=_named(f"id-{name}", labels=p.labels(value), **metadata))


def _delete(p):
    p.let_time_pass()
    p.delete()
    p.reconcile()
    if p.get():
        p.reconcile()


@scenario(SCOPES, NAMINGS[:2])
def life(p):
    p.create(size=2)
    p.reconcile(times=3)
    p.set(size=3)
    p.reconcile(times=2)
    p.external("drift", p.id(), tier="silver")
    p.reconcile()
    _delete(p)


def _under_each_policy(p, spec):
    """Tries every set on an external resource, and goes through a life with each valid set."""
    p.create("probe", spec=spec)
    for number, policies in enumerate(POLICY_SETS):
        p.patch("probe", spec={"managementPolicies": policies})
        p.reconcile("probe")
        if "event CannotUseInvalidManagementPolicy" in p.reconciles[-1].go:
            continue
        name = f"n{number}"
        p.create(name, spec=spec | {"managementPolicies": policies}, size=2)
        p.reconcile(name)
        p.external("put", p.name(name), size=9)
        p.reconcile(name)
        p.let_time_pass(name)
        p.delete(name)
        p.reconcile(name)
        if p.get(name):
            p.reconcile(name)


@scenario(["cluster"], deletion=["Delete", "Orphan"])
def every_policy_and_deletion_policy(p, deletion):
    _under_each_policy(p, {"deletionPolicy": deletion})


@scenario(["namespaced"])
def every_policy(p):
    _under_each_policy(p, {})


@scenario(["namespaced"], policies=[["Observe"], ["Observe", "Update"]])
def vanishing_without_create(p, policies):
    _ready(p)
    p.patch(spec={"managementPolicies": policies})
    p.external("vanish", p.id())
    p.reconcile()
    p.let_time_pass()
    p.reconcile()
    p.external("put", p.name())
    p.reconcile()


@scenario(["cluster"])
def an_invalid_policy_holds_up_deletion(p):
    _ready(p)
    p.patch(spec={"managementPolicies": ["Delete"]})
    _delete(p)
    p.patch(spec={"managementPolicies": ["*"]})
    p.reconcile(times=2)


@scenario()
def pause(p):
    p.create(metadata={"annotations": {meta.PAUSED: "true"}}, size=2)
    p.reconcile(times=2)
    p.annotate({meta.PAUSED: "True"})
    p.reconcile(times=2)
    p.annotate({meta.PAUSED: "true", meta.RECONCILE_REQUESTED: "while-paused"})
    p.set(size=3)
    _delete(p)
    p.annotate({meta.PAUSED: None})
    p.reconcile(times=2)


@scenario(["namespaced"])
def reconcile_requests(p):
    p.create(metadata={"annotations": {meta.RECONCILE_REQUESTED: "first"}})
    p.reconcile(times=2)
    p.external("fail", p.name(), "observe")
    p.annotate({meta.RECONCILE_REQUESTED: "second"})
    p.reconcile(times=2)
    p.external("clear")
    p.annotate({meta.RECONCILE_REQUESTED: ""})
    p.reconcile()


@scenario(["cluster"])
def poll_intervals(p):
    _ready(p)
    for text in ("10m", "1.5h", "1h30m10s", "500ms", "0s", "-5m", "90", "1d", "2w", "soon", ""):
        p.annotate({meta.POLL_INTERVAL: text})
        p.reconcile()


@scenario(namings=NAMINGS[:2], policies=[["*"], ["Observe"], ["Observe", "LateInitialize"]])
def importing(p, policies):
    p.external("put", "heirloom", size=7, tier="gold")
    p.create(metadata=_named("heirloom"), spec={"managementPolicies": policies})
    p.reconcile(times=2)
    _delete(p)


@scenario(["namespaced"], NAMINGS[:2])
def importing_what_does_not_exist(p):
    p.create(metadata=_named("mistyped"))
    p.reconcile()


@scenario(namings=NAMINGS[:2])
def vanishing(p):
    _ready(p)
    p.external("vanish", p.id())
    p.set(size=3)
    p.annotate({meta.RECONCILE_REQUESTED: "within-the-grace"})
    p.reconcile(times=2)
    p.let_time_pass()
    p.reconcile(times=2)
    p.delete()
    p.reconcile(times=2)
    p.let_time_pass()
    p.reconcile()


@scenario(["namespaced"])
def slow_work_and_a_breakdown(p):
    p.external("slow", p.name(), "create")
    _ready(p)
    p.external("drift", p.id(), state="broken")
    p.reconcile()
    for state in ("available", "broken", "creating"):
        p.external("drift", p.id(), state=state)
        p.reconcile()
    p.external("slow", p.name(), "delete")
    _delete(p)
    p.external("clear")
    p.reconcile()


def _about_to(p, verb):
    """Sets up a Network whose next reconcile makes that call."""
    if verb in ("update", "delete"):
        _ready(p)
        p.let_time_pass()
        p.set(size=3) if verb == "update" else p.delete()
    else:
        p.create(size=2)


@scenario(verb=VERBS)
def an_error(p, verb):
    _about_to(p, verb)
    p.external("fail", p.name(), verb)
    p.reconcile(times=2)
    p.external("clear")
    p.reconcile(times=2)


@scenario(["cluster"], verb=["connect", "observe"])
def an_error_after_ready_and_during_deletion(p, verb):
    _ready(p)
    p.external("fail", p.name(), verb)
    p.reconcile()
    _delete(p)
    p.patch(spec={"deletionPolicy": "Orphan"})
    p.reconcile()


@scenario(["namespaced"], NAMINGS)
def an_error_after_create_took_effect(p):
    p.create(size=2)
    p.external("fail", p.name(), "create", after=True)
    p.reconcile()
    p.external("clear")
    p.reconcile()


@scenario(["namespaced"], verb=VERBS[:-1])
def a_hang(p, verb):
    _about_to(p, verb)
    p.time_out(verb)
    if verb != "create":
        p.reconcile()


@scenario(["cluster"], NAMINGS)
def a_kill_before_create_takes_effect(p):
    p.create(size=2)
    p.kill_during("create")
    p.reconcile(times=2)
    p.annotate({meta.CREATE_PENDING: None})
    p.reconcile(times=2)


@scenario(["namespaced"], NAMINGS)
def a_kill_after_create_took_effect(p):
    p.create(size=2)
    p.kill_during("create", after=True)
    p.reconcile()
    if p.naming != "deterministic":
        (id,) = p.external_ids()
        p.annotate({meta.CREATE_PENDING: None, meta.EXTERNAL_NAME: id})
        p.reconcile(times=2)


@scenario(["cluster"])
def an_unfinished_create_holds_up_deletion(p):
    _ready(p)
    p.annotate({meta.CREATE_SUCCEEDED: None})
    _delete(p)
    p.patch(spec={"deletionPolicy": "Orphan"})
    p.reconcile()


@scenario()
def another_finalizer(p):
    _ready(p, metadata={"finalizers": [BACKUP]})
    p.external("drift", p.id(), size=9)
    _delete(p)
    p.remove_finalizer(BACKUP)
    p.reconcile(times=2)


@scenario(["cluster"])
def deletion_before_the_first_reconcile(p):
    p.external("put", p.name())
    p.create(metadata={"finalizers": [BACKUP]})
    p.delete()
    p.reconcile()


@scenario(["namespaced"], propagation=["Foreground", "Orphan"])
def deletion_while_kubernetes_holds_a_finalizer(p, propagation):
    _ready(p)
    p.let_time_pass()
    p.delete(propagation=propagation)
    p.reconcile(times=2)


@scenario()
def connection_secrets(p):
    _ready(p, spec={"writeConnectionSecretToRef": None})
    reference = {"name": p.name()} | ({} if p.is_namespaced else {"namespace": OWN})
    p.patch(spec={"writeConnectionSecretToRef": reference})
    p.reconcile()
    p.set(size=3)
    p.reconcile(times=2)
    p.delete_secret()
    p.reconcile()


@scenario(existing=["opaque", "free", "owned"])
def a_secret_that_exists(p, existing):
    p.add_secret(
        type="Opaque" if existing == "opaque" else secrets.TYPE,
        metadata={"ownerReferences": [_STRANGER]} if existing == "owned" else {},
        stringData={"theirs": "kept"},
    )
    p.create(size=2)
    p.reconcile()
    p.external("put", p.name())
    p.reconcile()


@scenario(["cluster"])
def a_secret_in_a_namespace_that_does_not_exist(p):
    p.create(spec={"writeConnectionSecretToRef": {"name": "out", "namespace": "nowhere"}})
    p.reconcile()


@scenario(namings=["assigned"])
def a_reference(p):
    p.create(parentIdRef={"name": p.name("parent")})
    p.reconcile()
    p.create("parent")
    p.reconcile()
    p.reconcile("parent")
    p.reconcile(times=2)
    p.annotate({meta.EXTERNAL_NAME: "renamed"}, "parent")
    p.reconcile()
    p.set(parentId=None, parentIdRef={"name": p.name("nobody")})
    p.reconcile()
    _delete(p)


@scenario()
def a_reference_that_is_always_resolved(p):
    _target(p, "parent")
    _ready(p, parentId="given", parentIdRef={"name": p.name("parent"), "policy": ALWAYS})
    p.annotate({meta.EXTERNAL_NAME: "renamed"}, "parent")
    p.reconcile()
    p.delete("parent")
    p.reconcile()


@scenario(["namespaced"])
def an_optional_reference(p):
    _target(p, "parent")
    _ready(p, parentIdRef={"name": p.name("parent"), "policy": ALWAYS | OPTIONAL})
    p.delete("parent")
    p.reconcile()


@scenario()
def a_selector(p):
    p.create(parentIdSelector={"matchLabels": p.labels()})
    _target(p, "a", "no")
    p.reconcile()
    _target(p, "d")
    _target(p, "c")
    p.reconcile()
    _target(p, "b")
    p.reconcile()


@scenario(["namespaced"])
def an_optional_selector(p):
    p.create(parentIdSelector={"matchLabels": p.labels(), "policy": OPTIONAL})
    p.reconcile(times=2)
    _target(p, "parent")
    p.reconcile()


@scenario()
def a_selector_for_siblings(p):
    selector = {"matchLabels": p.labels(), "matchControllerRef": True}
    _target(p, "a")
    _target(p, "b", ownerReferences=[_STRANGER])
    p.create(parentIdSelector=selector)
    p.reconcile()
    p.patch(metadata={"ownerReferences": [_STRANGER]})
    p.reconcile()


@scenario(["cluster"])
def a_selector_that_matches_its_own_resource(p):
    p.create(metadata={"labels": p.labels()}, parentIdSelector={"matchLabels": p.labels()})
    p.reconcile()


@scenario()
def a_list_of_references(p):
    _target(p, "b")
    p.create(peerIdRefs=[{"name": p.name("b")}, {"name": p.name("a")}])
    p.reconcile()
    p.create("a")
    p.reconcile()
    p.annotate({meta.EXTERNAL_NAME: "id-a"}, "a")
    p.reconcile(times=2)


@scenario()
def a_selector_for_a_list(p):
    p.create(peerIdSelector={"matchLabels": p.labels(), "policy": ALWAYS})
    p.reconcile()
    _target(p, "b")
    p.reconcile(times=2)
    _target(p, "a")
    p.reconcile(times=2)


@scenario(["namespaced"])
def a_reference_to_another_namespace(p):
    elsewhere = f"{OWN}-other"
    p.create("parent", metadata=_named("theirs"), namespace=elsewhere)
    p.create(parentIdRef={"name": p.name("parent"), "namespace": elsewhere})
    p.reconcile()


@scenario(SCOPES)
def a_missing_config(p):
    p.create(spec={"providerConfigRef": p.config_ref("late")})
    p.reconcile()
    p.add_config("late")
    p.reconcile()
    p.reconcile_config("late")
    p.patch(spec={"providerConfigRef": p.config_ref()})
    p.reconcile()
    p.reconcile_config("late")
    p.delete_config()
    p.reconcile()
    _delete(p)


@scenario()
def bad_credentials(p):
    _ready(p)
    p.add_config(token="an-expired-token")
    p.reconcile()
    p.delete_secret("config-credentials")
    p.reconcile()
    p.reconcile_config()
    p.add_secret("config-credentials", stringData={"other": "key"})
    p.reconcile()


@scenario(SCOPES, propagation=["Background", "Foreground"])
def a_config_is_deleted_with_its_user(p, propagation):
    _ready(p)
    p.reconcile_config()
    p.delete_config()
    p.reconcile_config()
    p.let_time_pass()
    p.delete(propagation=propagation)
    if propagation == "Foreground":
        p.delete_usage()
    p.reconcile_config()
    p.reconcile(times=2)
    p.delete_usage()
    p.reconcile_config()
