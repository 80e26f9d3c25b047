"""The rules that diagnose an object from its neighbours in the graph.

Each rule looks for something that the object cannot report by itself. The first rule in `_RULES`
that finds something decides. If none does, the object's own cause stands.
"""

import re
from collections.abc import Callable

from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import RANK, TREE_EDGES, Absent, EdgeType, Health, Role
from xplane_admin.analysis.diagnosis import deletion_rules
from xplane_admin.analysis.diagnosis.causes import CHECK_THE_CLAIM_CONTROLLER, REMEDIES, Cause, Code
from xplane_admin.analysis.diagnosis.finding import (
    Finding,
    blame,
    blame_absence,
    blame_absent_or_foreign,
    own,
)
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node, NodeEdge

# The causes that these rules can improve on. An object's other causes are already exact.
_NO_REPORT = (Code.NO_STATUS, Code.NOT_OBSERVED)
_VAGUE = (*_NO_REPORT, Code.RECONCILE_ERROR, Code.WAITING)
_FINE = (Health.HEALTHY, Health.NONE)

_ABOUT_CONFIG = re.compile(r"provider|credential|secret", re.I)


def examine(node: Node, graph: Neighbourhood) -> Finding:
    found = (finding for rule in _RULES if (finding := rule(node, graph)))
    return next(found, None) or own(node)


def _superseded(node: Node, graph: Neighbourhood) -> Finding | None:
    """Ignores the cause of an old revision, which is never repaired. A composite that still runs
    the revision reports the cause instead."""
    if node.superseded and node.health is not Health.DELETING:
        return Finding(Health.NONE, node.id, None)
    return None


def _paused_parent(node: Node, graph: Neighbourhood) -> Finding | None:
    if node.code is not Code.PAUSED or not (cause := node.cause):
        return None
    running = sum(child.code is not Code.PAUSED for child in graph.children[node.id])
    if not running:
        return own(node)
    below = "1 resource below it still reconciles"
    if running > 1:
        below = f"{running} resources below it still reconcile"
    message = f"{cause.message} A pause does not pass down, so {below}."
    remedy = f"To stop them too, pause the tree. {cause.remedy}"
    return own(node, cause._replace(message=message, advice=remedy))


def _broken_tree(node: Node, graph: Neighbourhood) -> Finding | None:
    edges = list(node.edges_of(*TREE_EDGES))
    if node.code is Code.CHILD_NOT_APPLIED:
        # That the composed resource is missing only repeats the error. That its kind is not served
        # explains the error.
        unserved = (Absent.UNSERVED, Absent.NOT_ACTIVATED)
        edges = [edge for edge in edges if graph.absent(node, edge) in unserved]
    elif node.code not in (None, Code.UNAVAILABLE, *_VAGUE):
        return None
    found = [f for edge in edges if (f := _broken_link(node, edge, graph))]
    return min(found, key=lambda finding: RANK[finding.health], default=None)


def _broken_link(node: Node, edge: NodeEdge, graph: Neighbourhood) -> Finding | None:
    target = graph.target(edge)
    # A team writes the references of what is in its namespace, and could probe with them.
    if node.namespace not in ("", edge.target.namespace):
        taken = target and graph.parents.get(edge.target_id) is not node and _is_taken(target)
        if graph.lacks(node, edge) or (taken and not graph.cannot_list(edge)):
            return blame_absent_or_foreign(node, Code.RESOURCE_MISSING, edge, graph)
        target = None if taken else target
    if graph.lacks(node, edge):
        return blame_absence(node, Code.RESOURCE_MISSING, edge, graph)
    # A kind that cannot be listed is reported only if the node would otherwise read as healthy.
    if graph.cannot_list(edge) and node.health is Health.HEALTHY:
        return blame(node, Code.NOT_CHECKED, edge, "could not be checked", Health.UNKNOWN)
    if target is None or graph.parents.get(edge.target_id) is node:
        return None
    # The target does not belong to the node, so none of the target's errors is repeated here.
    if edge.type == EdgeType.COMPOSES:
        words = "does not name it as its controller"
        return blame(node, Code.NOT_CONTROLLED, edge, words, Health.UNKNOWN)
    if target.facts.get("phase") == Phase.RELEASED:
        return blame(node, Code.RELEASED, edge, "was released by an earlier claim")
    if "claim" in target.facts or "controller" in target.facts:
        return blame(node, Code.BOUND_ELSEWHERE, edge, "belongs to something else")
    return blame(node, Code.NOT_BOUND, edge, "is not bound to it yet", Health.PROGRESSING)


def _is_taken(target: Node) -> bool:
    is_held = target.namespace or "claim" in target.facts or "controller" in target.facts
    return bool(is_held) and target.facts.get("phase") != Phase.RELEASED


def _missing_class(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a claim whose class does not exist. The class matters only until a resource is
    bound."""
    edge = node.edge(EdgeType.CLASS)
    unprovisioned = node.role == Role.CLAIM and not node.edge(EdgeType.BINDS)
    if not (edge and unprovisioned and node.code in _VAGUE):
        return None
    target = graph.target(edge)
    if graph.lacks(node, edge) or (target and target.role != Role.CLASS):
        return blame_absence(node, Code.CLASS_MISSING, edge, graph)
    return None


def _unchosen_class(node: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a claim that a class fits, but for which no controller has chosen that class."""
    if node.code is not Code.NO_CLASS:
        return None
    kinds = {
        edge.target.kind
        for edge in node.edges_of(EdgeType.SELECTS)
        if (found := graph.target(edge)) and found.health is not Health.DELETING
    }
    has_no_report = node.health is Health.UNKNOWN
    # A controller that found no class names the kinds of class that it can use.
    if not (kinds if has_no_report else kinds.intersection(_words(node.message))):
        return None
    words = "A class that fits exists, but no controller has chosen it."
    code = Code.NO_STATUS if has_no_report else Code.NOT_OBSERVED
    return own(node, Cause(code, words, words, CHECK_THE_CLAIM_CONTROLLER))


def _broken_provider(node: Node, graph: Neighbourhood) -> Finding | None:
    edge = node.edge(EdgeType.PROVIDER)
    if not edge or node.code is Code.HELD_BY_FINALIZER:
        return None
    package = graph.target(edge)
    removed = graph.absent(node, edge) is Absent.MISSING
    if removed or (package and package.health is Health.DELETING):
        words = "was removed, so no controller acts on it"
        return blame(node, Code.PROVIDER_MISSING, edge, words, Health.UNKNOWN)
    if not package or not _is_down(package, graph):
        return None
    # An error proves that the provider ran, and says more than its health does.
    if node.code in (*_NO_REPORT, Code.WAITING, Code.DELETING):
        return own(node, caused_by=package)
    # Ready is then only the last thing that the provider saw.
    if node.health is Health.HEALTHY and package.health is Health.FAILING:
        words = "is unhealthy, so nothing checks on it"
        found = blame(node, Code.PACKAGE_UNHEALTHY, edge, words, Health.UNKNOWN)
        return found._replace(caused_by=package)
    return None


def _error_of_a_stopped_provider(node: Node, graph: Neighbourhood) -> Finding | None:
    edge = node.edge(EdgeType.PROVIDER)
    package = graph.target(edge)
    stopped = package and package.health is Health.FAILING and _is_down(package, graph)
    if not (edge and stopped and (cause := node.cause)):
        return None
    advice = f"{edge.target} is unhealthy, so this may be out of date. Repair that first."
    return own(node, cause._replace(advice=advice))


def _missing_config(node: Node, graph: Neighbourhood) -> Finding | None:
    edge = node.edge(EdgeType.PROVIDER_CONFIG)
    if not edge or node.code not in (Code.CANNOT_CONNECT, Code.RECONCILE_ERROR, *_NO_REPORT):
        return None
    if node.code in _NO_REPORT or _ABOUT_CONFIG.search(node.message):
        return _lacking_config(node, edge, graph)
    found = _lacking_config(node, edge, graph) if node.code is Code.CANNOT_CONNECT else None
    if not found or not found.cause:
        return None
    # The error seems to be about something else, so it still tells its group from others.
    pattern = f"{found.cause.pattern} The error is: {node.facts.get('pattern', '')}"
    return found._replace(cause=found.cause._replace(pattern=pattern))


def _lacking_config(node: Node, edge: NodeEdge, graph: Neighbourhood) -> Finding | None:
    absent = graph.absent(node, edge)
    # A provider with no kind of configuration may simply need none.
    if absent is Absent.MISSING or (absent is Absent.UNSERVED and node.code is Code.CANNOT_CONNECT):
        return blame_absence(node, Code.PROVIDER_CONFIG_MISSING, edge, graph)
    if (config := graph.target(edge)) and not graph.is_foreign(node, config):
        for secret in config.edges_of(EdgeType.CREDENTIALS):
            if _lacks_secret(config, secret, graph):
                words = f"does not exist, and {edge.target} needs it"
                found = blame(node, Code.CREDENTIALS_MISSING, secret, words)
                return found._replace(resource=config.id)
    return None


def _missing_secret(node: Node, graph: Neighbourhood) -> Finding | None:
    for edge in node.edges_of(EdgeType.SECRET):
        if edge.target.name in node.message and _lacks_secret(node, edge, graph):
            return blame_absence(node, Code.SECRET_MISSING, edge, graph)
    return None


def _lacks_secret(node: Node, edge: NodeEdge, graph: Neighbourhood) -> bool:
    """Whether a Secret is known to be missing. False across namespaces, so that one namespace
    cannot learn which Secrets another has."""
    return node.namespace in ("", edge.target.namespace) and graph.lacks(node, edge)


def _unresolved_reference(node: Node, graph: Neighbourhood) -> Finding | None:
    if node.code is not Code.REFERENCE_UNRESOLVED:
        return None
    edges = list(node.edges_of(EdgeType.REFERENCE, EdgeType.SELECTS))
    edges = [edge for edge in edges if _is_named(edge, node.message)] or edges
    found = {edge: graph.nodes[edge.target_id] for edge in edges if edge.target_id in graph.nodes}
    ours = {edge: one for edge, one in found.items() if not graph.is_foreign(node, one)}
    met = {edge.field for edge in ours}
    for edge in sorted(edges, key=lambda edge: edge.field):
        if graph.lacks(node, edge) or (edge in found and edge.field not in met):
            if graph.could_be_foreign(node, edge):
                return blame_absent_or_foreign(node, Code.REFERENCE_UNRESOLVED, edge, graph)
            return blame_absence(node, Code.REFERENCE_UNRESOLVED, edge, graph)
    worst = min(ours.values(), key=lambda target: RANK[target.health], default=None)
    return own(node, caused_by=worst) if worst and worst.health not in _FINE else None


def _is_named(edge: NodeEdge, message: str) -> bool:
    """Whether an error is about this reference. Errors give the Go name of the value:
    `ForProvider.VPCID` for `vpcIdRef`."""
    stem = re.sub(r"(?:Refs?|Selector)(?:\[\d+\])?$", "", edge.field.rpartition(".")[2])
    return bool(stem and re.search(rf"\.{re.escape(stem.rstrip('s'))}s?\b", message, re.I))


def _broken_composition(node: Node, graph: Neighbourhood) -> Finding | None:
    suspect = (Code.COMPOSITION_FAILED, Code.NO_COMPOSITION, Code.RECONCILE_ERROR, *_NO_REPORT)
    # A function that returned a result is running.
    if node.role != Role.COMPOSITE or node.code not in suspect or "fatal result" in node.message:
        return None
    # The revision is what runs, and may lag the Composition.
    edges = [*node.edges_of(EdgeType.REVISION), *node.edges_of(EdgeType.COMPOSITION)]
    missing = [edge for edge in edges if graph.absent(node, edge) is Absent.MISSING]
    if missing and node.code in (Code.NO_COMPOSITION, *_NO_REPORT):
        return blame_absence(node, Code.NO_COMPOSITION, missing[-1], graph)
    in_use = next((edge for edge in edges if edge.target_id in graph.nodes), None)
    if not in_use or node.code is Code.NO_COMPOSITION:
        return None
    pipeline = graph.nodes[in_use.target_id]
    if found := _broken_function(node, pipeline, graph):
        return found
    if pipeline.health is not Health.FAILING:
        return None
    if pipeline.superseded:
        return blame(node, Code.COMPOSITION_INVALID, in_use, f"cannot run: {pipeline.message}")
    return own(node, caused_by=pipeline)


def _broken_function(node: Node, pipeline: Node, graph: Neighbourhood) -> Finding | None:
    """Finds a missing or unhealthy function. If the node reports an error, the error must name
    it."""
    named = _words(node.message)
    for edge in pipeline.edges_of(EdgeType.FUNCTION):
        if node.code not in _NO_REPORT and edge.target.name not in named:
            continue
        if graph.lacks(pipeline, edge):
            return blame_absence(node, Code.FUNCTION_MISSING, edge, graph)
        # Crossplane calls no function of an invalid pipeline, so repairing one would not help.
        is_called = pipeline.health is not Health.FAILING
        if is_called and (function := graph.target(edge)) and _is_down(function, graph):
            return own(node, caused_by=function)
    return None


def _words(message: str) -> list[str]:
    return [word.rstrip(".") for word in re.findall(r"[\w.-]+", message)]


def _broken_revision(node: Node, graph: Neighbourhood) -> Finding | None:
    revision = graph.target(node.edge(EdgeType.REVISION))
    # While a new version cannot be unpacked, the current revision is still the old one.
    if node.code is Code.PACKAGE_UNHEALTHY and revision and revision.health is Health.FAILING:
        return own(node, caused_by=revision)
    return None


def _unready_composed(node: Node, graph: Neighbourhood) -> Finding | None:
    """Explains a composite that reports unready resources although none of them is unhealthy. Only
    the composite knows which resources its functions consider ready."""
    if node.code is not Code.WAITING or not node.message.startswith("Unready resources:"):
        return None
    children = graph.children[node.id]
    if any(child.health not in _FINE for child in children):
        return None
    if not (named := node.message.partition(":")[2].replace(",", " ").split()):
        return None
    for edge in node.edges_of(EdgeType.COMPOSES):
        child = graph.target(edge)
        if child in children and child.health is Health.NONE and child.facts.get("part") in named:
            words = f"is not ready, says its composite{child.facts.get('remark', '')}"
            return blame(node, Code.WAITING, edge, words)._replace(resource=child.id)
    ready = {child.facts.get("part") for child in children if child.health is Health.HEALTHY}
    if len(children) == len(list(node.edges_of(EdgeType.COMPOSES))) and named[0] in ready:
        words = "Its resources are ready, but no step of its pipeline says so."
        return own(node, Cause(Code.READINESS_UNREPORTED, f"{words} {node.message}", words))
    return None


def _lagging_claim(node: Node, graph: Neighbourhood) -> Finding | None:
    edge = node.edge(EdgeType.BINDS)
    if not edge or node.code not in (Code.WAITING, Code.NO_STATUS):
        return None
    if any(child.health is Health.HEALTHY for child in graph.children[node.id]):
        return blame(node, Code.CLAIM_LAGS, edge, "is ready, but the claim is not yet")
    return None


def _unlisted_composed(node: Node, graph: Neighbourhood) -> Finding | None:
    """Explains a wait for a resource that the mirror cannot list. The code stays `waiting`, so the
    wait becomes a problem if it lasts, however little is mirrored."""
    for edge in node.edges_of(*TREE_EDGES) if node.code is Code.WAITING else ():
        if edge.target_id not in graph.nodes and graph.cannot_list(edge):
            words = "It is not ready, and {}, which may say why, cannot be seen from here."
            pattern = words.format("what is below it")
            message = words.format(edge.target)
            return own(node, Cause(Code.WAITING, message, pattern, REMEDIES[Code.NOT_CHECKED]))
    return None


def _usage_of_nothing(node: Node, graph: Neighbourhood) -> Finding | None:
    """Explains a Usage that has no status. Crossplane reports its errors only as events."""
    if node.role != Role.USAGE or node.code is not Code.NO_STATUS:
        return None
    for edge in node.edges_of(EdgeType.USAGE_OF, EdgeType.USAGE_BY, EdgeType.SELECTS):
        if graph.lacks(node, edge) and not graph.could_be_foreign(node, edge):
            return blame_absence(node, Code.RESOURCE_MISSING, edge, graph)
    return None


def _is_down(package: Node, graph: Neighbourhood) -> bool:
    """Whether a package's pod has stopped working. The pod keeps working while the package is
    paused, or cannot fetch its next version."""
    # Crossplane v2 also sets Healthy=False on a package whose next version cannot be fetched.
    revision = graph.target(package.edge(EdgeType.REVISION))
    if revision and revision.health is Health.HEALTHY:
        return False
    is_unhealthy = package.health in (Health.FAILING, Health.PROGRESSING)
    return is_unhealthy and package.code not in _NO_REPORT and "serving" not in package.facts


_RULES: list[Callable[[Node, Neighbourhood], Finding | None]] = [
    _superseded,
    _paused_parent,
    deletion_rules.usage,
    deletion_rules.left_behind,
    _broken_provider,
    deletion_rules.child,
    deletion_rules.namespace,
    _broken_composition,
    _broken_tree,
    _missing_class,
    _unchosen_class,
    _missing_config,
    _missing_secret,
    _unresolved_reference,
    _broken_revision,
    _unready_composed,
    _lagging_claim,
    _unlisted_composed,
    _usage_of_nothing,
    _error_of_a_stopped_provider,
]
