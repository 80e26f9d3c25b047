"""The rules for what, outside an object, holds up its deletion."""

from xplane_admin.analysis.choices import TREE_EDGES, EdgeType, Health
from xplane_admin.analysis.diagnosis.causes import Cause, Code
from xplane_admin.analysis.diagnosis.finding import Finding, blame, own, with_error
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node, NodeEdge

_BLOCKED = "A Usage blocks its deletion."


def usage(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a Usage that blocks the deletion of the node or of a resource directly below it. The
    request to delete was refused, so the blocked resource shows no sign of it."""
    if node.health is not Health.DELETING or node.code not in (Code.DELETING, Code.IN_USE):
        return None
    for held in (*graph.children[node.id], node):
        if edge := held.edge(EdgeType.HELD_BY):
            message = f"It cannot be deleted while {_holder(held, edge, graph)} holds it."
            return own(node, Cause(Code.IN_USE, message, _BLOCKED))._replace(resource=held.id)
    return None


def left_behind(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a resource that a Usage has kept after its owner was deleted in the background. Nothing
    above it is left to show the deletion, and the resource has no deletion timestamp."""
    owner, edge = node.edge(EdgeType.OWNED_BY), node.edge(EdgeType.HELD_BY)
    if not (owner and edge) or node.health in (Health.FAILING, Health.DELETING):
        return None
    namesake = graph.target(owner)
    if graph.lacks(node, owner) or (namesake and namesake.uid != node.facts.get("controller")):
        holder = _holder(node, edge, graph)
        message = f"Its owner, {owner.target}, was deleted. It follows once {holder} lets it go."
        return Finding(Health.DELETING, node.id, Cause(Code.IN_USE, message, _BLOCKED))
    return None


def _holder(held: Node, edge: NodeEdge, graph: Neighbourhood) -> str:
    """Names the Usage, unless it is another team's."""
    if edge.target.namespace not in ("", *(up.namespace for up in graph.lineage(held))):
        return "a Usage in another namespace"
    if (blocker := graph.target(edge)) and graph.is_foreign(held, blocker):
        return "a Usage of another team's"
    return str(edge.target)


def child(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a bound or composed resource that the node's deletion waits for. Does not apply if one
    of them is being deleted too, because that resource reports its own cause."""
    children = graph.children[node.id]
    if node.code is not Code.DELETING or any(c.health is Health.DELETING for c in children):
        return None
    for edge in node.edges_of(*TREE_EDGES):
        if graph.parents.get(edge.target_id) is node:
            words = "still exists, and the deletion above it waits for it"
            return blame(node, Code.DELETING, edge, words)._replace(resource=edge.target_id)
    return None


def namespace(node: Node, graph: Neighbourhood) -> Finding | None:
    suspect = node.code in (Code.DELETING, Code.CANNOT_CONNECT, Code.RECONCILE_ERROR)
    if not suspect or node.namespace not in graph.terminating or graph.children[node.id]:
        return None
    words = f"Its namespace, {node.namespace}, is terminating."
    return own(node, Cause(Code.NAMESPACE_TERMINATING, with_error(node, words), words))
