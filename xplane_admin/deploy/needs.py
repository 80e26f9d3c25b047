"""The RBAC rules that each role needs.

A `shown` argument lists the resources that the console shows. The verbs in its rules are ignored.
"""

from collections.abc import Iterable, Iterator, Sequence

from reconcilers.composition.usages import kinds as usage_kinds
from reconcilers.kube.client import Query
from reconcilers.resource.keys import CRD, EVENT, LEASE, POD
from reconcilers.resource.rbac import Rule, allow
from reconcilers.runtime.controller import Controller

WATCH = ("list", "watch")
READ = ("get", *WATCH)
EVENTS = Rule(EVENT.group, [EVENT.plural], ["create", "get", "patch"])

_CROSSPLANE = [f"{part}.crossplane.io" for part in ("apiextensions", "ops", "pkg", "protection")]


def queries(controller: Controller) -> list[Query]:
    return [query for query in (controller.query, *controller.watches) if query]


def dispatch(controllers: Sequence[Controller]) -> Iterator[Rule]:
    for controller in controllers:
        yield allow(CRD, *WATCH)
        yield from (allow(query.kind, *WATCH) for query in queries(controller))
        yield from controller.may_follow


def install(crds: Sequence[str]) -> Iterator[Rule]:
    """The rules for `xplane-admin install` to write the CRDs of these names."""
    yield allow(CRD, "create")  # RBAC cannot limit a create by name
    yield Rule(CRD.group, [CRD.plural], ["get", "patch", "update"], crds)


def lease(name: str) -> Iterator[Rule]:
    yield allow(LEASE, "create")  # RBAC cannot limit a create by name
    yield Rule(LEASE.group, [LEASE.plural], ["get", "update"], [name])


def worker_rules(controllers: Sequence[Controller]) -> Iterator[Rule]:
    for controller in controllers:
        yield EVENTS
        yield from controller.rules


def mirror(shown: Iterable[Rule]) -> Iterator[Rule]:
    """The rules to watch CRDs, events, Crossplane's own kinds and the shown resources."""
    yield allow(CRD, *WATCH)
    yield Rule("", ["events", "namespaces"], WATCH)
    yield Rule("", ["namespaces"], ["get"], ["kube-system"])  # its uid identifies the cluster
    yield from (Rule(group, ["*"], WATCH) for group in _CROSSPLANE)
    yield from (rule._replace(verbs=READ) for rule in shown)


def package_pods() -> Iterator[Rule]:
    """The mirror's rules in Crossplane's namespace."""
    yield Rule("apps", ["deployments"], WATCH)
    yield allow(POD, *WATCH)


def logs() -> Iterator[Rule]:
    """The web role's rules in Crossplane's namespace."""
    yield allow(POD, "list")
    yield Rule("", ["pods/log"], ["get"])


def changes(shown: Iterable[Rule]) -> Iterator[Rule]:
    # A deletion is confirmed against the live Usages, because a refused DELETE can be replayed.
    yield from (allow(kind, "get", "list") for kind in usage_kinds.ALL)
    for rule in shown:
        yield rule._replace(verbs=["get", "create", "update", "patch", "delete"])


def actions(shown: Iterable[Rule]) -> Iterator[Rule]:
    yield Rule("", ["events"], ["list"])  # events show that a reconcile had an effect
    for rule in shown:
        yield rule._replace(verbs=["get", "patch"])
        if rule.group == "ops.crossplane.io":  # a CronOperation is woken through an Operation
            yield Rule(rule.group, ["operations"], ["list"])
