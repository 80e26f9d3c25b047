"""The rules for what, outside an object, holds up its deletion."""

from xplane_admin.analysis.choices import TREE_EDGES, EdgeType, Health
from xplane_admin.analysis.diagnosis.causes import Cause, Code
from xplane_admin.analysis.diagnosis.finding import Finding, blame, own, with_error
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node


def usage(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a Usage that blocks the deletion of the node or of a resource directly below it. The
    request to delete was refused, so the blocked resource shows no sign of it."""
    if node.health is not Health.DELETING or node.code not in (Code.DELETING, Code.IN_USE):
        return None
    for held in (*graph.children[node.id], node):
        if edge := held.edge(EdgeType.HELD_BY):
            # Another team's Usage is not named.
            ours = edge.target.namespace in ("", *(up.namespace for up in graph.lineage(held)))
            holder = str(edge.target) if ours else "a Usage in another namespace"
            if ours and (blocker := graph.target(edge)) and graph.is_foreign(held, blocker):
                holder = "a Usage of another team's"
            message = f"It cannot be deleted while {holder} holds it."
            found = own(node, Cause(Code.IN_USE, message, "A Usage blocks its deletion."))
            return found._replace(resource=held.id)
    return None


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
