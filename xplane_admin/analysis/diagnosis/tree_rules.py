"""The rules for the links between a claim, a composite and the resources below them."""

import re

from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import RANK, TREE_EDGES, Absent, EdgeType, Health, Role
from xplane_admin.analysis.diagnosis.causes import Cause, Code
from xplane_admin.analysis.diagnosis.finding import (
    VAGUE,
    Finding,
    advise,
    blame,
    blame_absence,
    blame_absent_or_foreign,
    own,
    serve_the_kind,
)
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node, NodeEdge

_WATCH_SOURCE = re.compile(r"watch events from (\w+)/([\w.:-]*\w)(?: \(([\w-]+)\))?")


def broken_tree(node: Node, graph: Neighbourhood) -> Finding | None:
    if not (edges := [edge for edge in node.edges if edge.type in TREE_EDGES]):
        return None
    if node.code is Code.CHILD_NOT_APPLIED or _cannot_compose(node):
        # That the composed resource is missing only repeats the error. That its kind is not served
        # explains the error.
        unserved = (Absent.UNSERVED, Absent.NOT_ACTIVATED)
        edges = [edge for edge in edges if graph.absent(node, edge) in unserved]
    elif node.code not in (None, Code.UNAVAILABLE, *VAGUE):
        return None
    found = [f for edge in edges if (f := _broken_link(node, edge, graph))]
    return min(found, key=lambda finding: RANK[finding.health], default=None)


def _cannot_compose(node: Node) -> bool:
    """Whether a known and lasting error keeps a composite from creating its resources."""
    if node.role != Role.COMPOSITE or node.code is not Code.RECONCILE_ERROR:
        return False
    return bool(node.cause and node.cause.failure and not node.cause.passes)


def _broken_link(node: Node, edge: NodeEdge, graph: Neighbourhood) -> Finding | None:
    target = graph.target(edge)
    # An operator also lists what it does not own, such as a volume claim that Helm is to keep. What
    # it lists outside its namespace counts only once that has joined the tree.
    if node.role == Role.OTHER and (target or node.namespace not in ("", edge.target.namespace)):
        return None
    # A team writes the references of what is in its namespace, and could probe with them.
    if node.namespace not in ("", edge.target.namespace):
        taken = target and graph.parents.get(edge.target_id) is not node and _is_taken(target)
        if graph.lacks(node, edge) or (taken and not graph.cannot_list(edge)):
            found = blame_absent_or_foreign(node, Code.RESOURCE_MISSING, edge, graph)
            return advise(found, _replace_missing(node, edge, graph))
        target = None if taken else target
    if graph.lacks(node, edge):
        found = blame_absence(node, Code.RESOURCE_MISSING, edge, graph)
        return advise(found, _replace_missing(node, edge, graph))
    # A kind that cannot be listed is reported only if the node would otherwise read as healthy.
    if graph.cannot_list(edge) and node.health is Health.HEALTHY:
        return blame(node, Code.NOT_CHECKED, edge, "could not be checked", Health.UNKNOWN)
    if target is None or graph.parents.get(edge.target_id) is node:
        return None
    # The target does not belong to the node, so none of the target's errors is repeated here.
    if edge.type == EdgeType.COMPOSES:
        words = "does not name it as its controller"
        advice = (
            f"Check the owner references of {edge.target}. If another composite holds it, give it"
            " a name of its own in the Composition. After a restore, remove the old reference."
        )
        return advise(blame(node, Code.NOT_CONTROLLED, edge, words, Health.UNKNOWN), advice)
    if target.facts.get("phase") == Phase.RELEASED:
        return blame(node, Code.RELEASED, edge, "was released by an earlier claim")
    if "claim" in target.facts or "controller" in target.facts:
        return blame(node, Code.BOUND_ELSEWHERE, edge, "belongs to something else")
    return blame(node, Code.NOT_BOUND, edge, "is not bound to it yet", Health.PROGRESSING)


def _replace_missing(node: Node, edge: NodeEdge, graph: Neighbourhood) -> str:
    if graph.absent(node, edge) in (Absent.UNSERVED, Absent.NOT_ACTIVATED):
        return serve_the_kind(node, edge, graph)
    if edge.type == EdgeType.BINDS:
        return f"If {edge.target} is not about to be created, restore it or correct `{edge.field}`."
    return (
        f"The next reconcile should create {edge.target}. If this lasts, read the warning events"
        f" of {node.ref}, and check that nothing else deletes it."
    )


def _is_taken(target: Node) -> bool:
    is_held = target.namespace or "claim" in target.facts or "controller" in target.facts
    return bool(is_held) and target.facts.get("phase") != Phase.RELEASED


def lagging_claim(node: Node, graph: Neighbourhood) -> Finding | None:
    edge = node.edge(EdgeType.BINDS)
    if not edge or node.code not in (Code.WAITING, Code.NO_STATUS):
        return None
    if any(child.health is Health.HEALTHY for child in graph.children[node.id]):
        found = blame(node, Code.CLAIM_LAGS, edge, "is ready, but the claim is not yet")
        advice = f"Nothing is wrong with {edge.target}. Check that the controller for"
        return advise(found, f"{advice} {node.ref.kind} claims runs.")
    return None


def unlisted_composed(node: Node, graph: Neighbourhood) -> Finding | None:
    """Explains a wait for a resource that the mirror cannot list. The code stays `waiting`, so the
    wait becomes a problem if it lasts, however little is mirrored."""
    for edge in node.edges_of(*TREE_EDGES) if node.code is Code.WAITING else ():
        if edge.target_id not in graph.nodes and graph.cannot_list(edge):
            words = "It is not ready, and {}, which may say why, cannot be seen from here."
            pattern = words.format("what is below it")
            message = words.format(edge.target)
            return own(
                node, Cause(Code.WAITING, message, pattern, Cause(Code.NOT_CHECKED, "").remedy)
            )
    return None


def busy_child(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds the composed resource whose changes have opened a composite's watch circuit."""
    if node.code is not Code.CONTESTED or not (source := _WATCH_SOURCE.search(node.message)):
        return None
    kind, name, namespace = source.groups("")
    children = graph.children[node.id]
    busy = next((one for one in children if one.ref[1:4] == (kind, namespace, name)), None)
    composition = node.edge(EdgeType.COMPOSITION)
    advice = (
        f"{busy.ref if busy else f'{kind} {name}'} keeps changing, so the circuit breaker slows"
        " this composite down. Watch it with `kubectl get --watch -o yaml --show-managed-fields` to"
        " see which field is rewritten, and by whom. If two controllers fight over a field, leave"
        f" it to one. If {composition.target if composition else 'the Composition'} renders a new"
        " value each time, such as a time or a random string, make that value stable."
    )
    return advise(own(node), advice)._replace(resource=(busy or node).id)
