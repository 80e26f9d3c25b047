"""The fields of a row that depend on other objects.

They are a function of the graph as it stands, never of earlier results. That is why the order in
which objects arrive cannot matter.
"""

import uuid
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from reconcilers.resource.keys import Object
from xplane_admin.analysis.causes import REMEDIES
from xplane_admin.analysis.findings import Finding, examine
from xplane_admin.analysis.nodes import Neighbourhood, Node
from xplane_admin.analysis.terms import EdgeType, Health, Phase, Role

_RANK = {health: rank for rank, health in enumerate(Health)}


class Derived(NamedTuple):
    tree_health: str
    cause: Object | None
    binding: Object | None
    owner_namespace: str
    parent_id: uuid.UUID | None


def roll_up(around: Neighbourhood, tops: Iterable[uuid.UUID]) -> dict[uuid.UUID, Derived]:
    """For these nodes and the trees below them. Whatever points at one must be among them."""
    members: dict[uuid.UUID, Node] = {}
    for id in tops:
        if id in around.nodes and id not in members:
            members.update((node.id, node) for _, node in around.tree(around.nodes[id]))

    @cache
    def finding(node: Node) -> Finding:
        return examine(node, around)

    def deepest(root: Node) -> Finding:
        ranked = (
            (_RANK[finding(node).health], -depth, node.id) for depth, node in around.tree(root)
        )
        return finding(around.nodes[min(ranked)[-1]])

    return {id: _derive(node, deepest(node), around) for id, node in members.items()}


def _derive(node: Node, deepest: Finding, around: Neighbourhood) -> Derived:
    parent = around.parents.get(node.id)
    owner = next((above.namespace for above in around.lineage(node) if above.namespace), "")
    cause = deepest.cause and {
        "resource": str(deepest.resource),
        "code": deepest.cause.code,
        "message": deepest.cause.message,
        "remedy": REMEDIES[deepest.cause.code],
    }
    return Derived(
        deepest.health, cause, _binding(node, around), owner, parent.id if parent else None
    )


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
