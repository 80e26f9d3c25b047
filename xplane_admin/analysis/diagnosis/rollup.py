"""Roll-ups: the fields of a row that depend on other objects, such as `tree_health` and `cause`.

The fields depend only on the current graph, never on earlier results, so the order in which objects
arrive does not matter.
"""

import uuid
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import structlog

from reconcilers.resource.keys import Object
from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import EdgeType, Health, Role, worst
from xplane_admin.analysis.diagnosis.causes import TRANSIENT, Cause, Code
from xplane_admin.analysis.diagnosis.finding import Finding, with_error
from xplane_admin.analysis.diagnosis.graph_rules import examine
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node
from xplane_admin.analysis.diagnosis.signature import problem_id

log = structlog.get_logger(__name__)

_RANK = {health: rank for rank, health in enumerate(Health)}
# What a parent says merely because something below it is in trouble.
_ECHOES = (Code.WAITING, Code.UNAVAILABLE, Code.DELETING, Code.NO_STATUS)
_UNJUDGED = "The mirror could not work out what, if anything, is wrong with this object."
_FATES = {
    "deleted": "The external resource will be deleted.",
    "orphaned": "The external resource will be orphaned: it stays, and nothing will manage it.",
}


class Derived(NamedTuple):
    tree_health: str
    cause: Object | None
    binding: Object | None
    owner_namespace: str
    parent_id: str | None
    top_id: str | None
    problem: str
    problem_since: str | None
    is_transient: bool
    """Whether the cause is transient. The fields are named after the columns of `Resource`."""
    fault: Object | None


class _RootCause(NamedTuple):
    """A node's trouble, followed to where it starts."""

    health: Health
    origin: Node
    resource: uuid.UUID
    cause: Cause
    is_transient: bool
    problem: str


def roll_up(around: Neighbourhood, tops: Iterable[uuid.UUID]) -> dict[uuid.UUID, Derived]:
    """Derives the fields of these nodes and of the trees below them. `tops` must include whatever
    binds or composes any of its nodes."""
    members: dict[uuid.UUID, Node] = {}
    for id in tops:
        if id in around.nodes and id not in members:
            members.update((node.id, node) for _, node in around.tree(around.nodes[id]))
    around.whole = members
    evaluator = _RollupEvaluator(around)
    return {id: evaluator.derive(node) for id, node in members.items()}


class _RollupEvaluator:
    def __init__(self, around: Neighbourhood) -> None:
        self._around = around
        self._finding = cache(self._examine)
        self._trouble = cache(self._follow)
        self._is_echo = cache(self._echoes)

    def derive(self, node: Node) -> Derived:
        tree = list(self._around.tree(node))
        health = min((self._finding(below).health for _, below in tree), key=_RANK.__getitem__)
        parent = self._around.parents.get(node.id)
        *_, top = self._around.lineage(node)
        trouble = None if self._is_echo(node) else self._trouble(node)
        # In a cluster that is limited to namespaces, an unchecked resource is expected.
        if trouble and trouble.cause.code is Code.NOT_CHECKED and self._around.confined:
            trouble = None
        return Derived(
            tree_health=health,
            cause=self._deepest(tree),
            binding=_binding(node, self._around),
            owner_namespace=self._around.owner(node),
            parent_id=str(parent.id) if parent else None,
            top_id=str(top.id) if top.role in (Role.CLAIM, Role.COMPOSITE) else None,
            problem=trouble.problem if trouble else "",
            problem_since=trouble.origin.since if trouble else None,
            is_transient=bool(trouble and trouble.is_transient),
            fault=self._fault(node, trouble) if trouble and trouble.origin is node else None,
        )

    def _examine(self, node: Node) -> Finding:
        """Runs the graph rules on a node. Never raises, because an error would stop the node's
        batch and every retry of that batch."""
        try:
            return examine(node, self._around)
        except Exception:
            log.exception("cannot judge an object", id=str(node.id))
            cause = Cause(Code.UNREADABLE, with_error(node, _UNJUDGED), _UNJUDGED)
            return Finding(worst([node.health, Health.UNKNOWN]), node.id, cause)

    def _follow(self, node: Node) -> _RootCause | None:
        start: Finding = self._finding(node)
        origin, found, seen = node, start, {node}
        while (other := found.behind) and self._finding(other).cause:
            if self._around.is_foreign(node, other):
                break
            if other in seen:
                origin, found = node, start
                break
            seen.add(other)
            origin, found = other, self._finding(other)
        if not (cause := found.cause):
            return None
        is_transient = cause.code in TRANSIENT and found.health is not Health.FAILING
        problem = problem_id(cause.code, cause.pattern)
        return _RootCause(start.health, origin, found.resource, cause, is_transient, problem)

    def _echoes(self, node: Node) -> bool:
        """Whether the node only repeats the trouble of a resource below it."""
        mine = self._trouble(node)
        if not mine or mine.cause.code is Code.PAUSED:
            return False
        below = [t for child in self._around.children[node.id] if (t := self._trouble(child))]
        if mine.cause.code in _ECHOES and mine.resource == node.id:
            return bool(below)
        return any(trouble.problem == mine.problem for trouble in below)

    def _deepest(self, tree: list[tuple[int, Node]]) -> Object | None:
        def order(depth: int, node: Node, trouble: _RootCause) -> tuple[object, ...]:
            # The deepest trouble wins, but the topmost pause: a parent is paused in its own right.
            place = depth if trouble.health is Health.PAUSED else -depth
            return _RANK[trouble.health], self._is_echo(node), trouble.is_transient, place, node.id

        ranked = [
            (order(depth, node, trouble), node)
            for depth, node in tree
            if (trouble := self._trouble(node))
        ]
        node = min(ranked)[1] if ranked else None
        if not node or not (trouble := self._trouble(node)):
            return None
        return {
            "resource": str(trouble.resource),
            "code": trouble.cause.code,
            "message": self._message(node, trouble),
            "remedy": trouble.cause.remedy,
            "since": trouble.origin.since,
        }

    def _fault(self, node: Node, trouble: _RootCause) -> Object:
        return {
            "code": trouble.cause.code,
            "health": trouble.health,
            "message": self._message(node, trouble),
            "pattern": trouble.cause.pattern,
            "remedy": trouble.cause.remedy,
        }

    def _message(self, node: Node, trouble: _RootCause) -> str:
        message = trouble.cause.message
        if node.health is not Health.DELETING:
            return message
        fate = node.facts.get("fate") or self._around.nodes[trouble.resource].facts.get("fate")
        return f"{message.rstrip('. ')}. {_FATES[fate]}" if fate else message


def _binding(node: Node, around: Neighbourhood) -> Object | None:
    def target(type: EdgeType) -> str | None:
        need = node.need(type)
        return str(need.id) if need else None

    claim: str | None
    if node.role == Role.CLAIM:
        phase, claim, resource = _claim_phase(node, around), str(node.id), target(EdgeType.BINDS)
    elif "classic" in node.facts or "claim" in node.facts:
        phase, claim, resource = (
            _resource_phase(node, around),
            node.facts.get("claim"),
            str(node.id),
        )
    else:
        return None
    return {"phase": phase, "claim": claim, "resource": resource, "class": target(EdgeType.CLASS)}


def _claim_phase(claim: Node, around: Neighbourhood) -> str:
    need = claim.need(EdgeType.BINDS)
    confirmed = bool(around.children[claim.id])
    if "classic" not in claim.facts:
        return Phase.BOUND if confirmed else Phase.UNBOUND
    # Old controllers call a claim Bound even when its resource is somebody else's, or gone.
    refuted = need and not confirmed and (need.id in around.nodes or around.lacks(claim, need))
    return Phase.UNBOUND if refuted else claim.facts.get("phase", Phase.UNBOUND)


def _resource_phase(resource: Node, around: Neighbourhood) -> str:
    if "classic" in resource.facts:
        return resource.facts.get("phase", Phase.UNBINDABLE)
    return Phase.BOUND if resource.id in around.parents else Phase.UNBOUND
