"""The rules that diagnose an object from its neighbours in the graph.

Each rule looks for something that the object cannot report by itself. The first rule in `_RULES`
that finds something decides. If none does, the object's own cause stands.
"""

import re
from collections.abc import Callable

from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import TREE_EDGES, Absent, EdgeType, Health, Role, worst
from xplane_admin.analysis.diagnosis import deletion_rules
from xplane_admin.analysis.diagnosis.causes import CHECK_THE_CLAIM_CONTROLLER, REMEDIES, Cause, Code
from xplane_admin.analysis.diagnosis.finding import (
    Finding,
    blame,
    blame_absence,
    blame_absent_or_foreign,
    own,
    wait_for,
)
from xplane_admin.analysis.diagnosis.nodes import Neighbourhood, Node, NodeDependency

# The causes that these rules can improve on. An object's other causes are already exact.
_SILENT = (Code.NO_STATUS, Code.NOT_OBSERVED)
_VAGUE = (*_SILENT, Code.RECONCILE_ERROR, Code.WAITING)
_WELL = (Health.HEALTHY, Health.NONE)

_ABOUT_CONFIG = re.compile(r"provider|credential|secret", re.I)


def examine(node: Node, around: Neighbourhood) -> Finding:
    found = (finding for rule in _RULES if (finding := rule(node, around)))
    return next(found, None) or own(node)


def _superseded(node: Node, around: Neighbourhood) -> Finding | None:
    """Ignores the trouble of an old revision, which is never repaired. A composite that still runs
    the revision reports the trouble instead."""
    if node.superseded and node.health is not Health.DELETING:
        return Finding(Health.NONE, node.id, None)
    return None


def _paused_parent(node: Node, around: Neighbourhood) -> Finding | None:
    if node.code is not Code.PAUSED or not (cause := node.cause):
        return None
    running = sum(child.code is not Code.PAUSED for child in around.children[node.id])
    if not running:
        return own(node)
    below = "1 resource below it still reconciles"
    if running > 1:
        below = f"{running} resources below it still reconcile"
    message = f"{cause.message} A pause does not pass down, so {below}."
    remedy = f"To stop them too, pause the tree. {cause.remedy}"
    return own(node)._replace(cause=cause._replace(message=message, advice=remedy))


def _broken_tree(node: Node, around: Neighbourhood) -> Finding | None:
    needs = list(node.needs_of(*TREE_EDGES))
    if node.code is Code.CHILD_NOT_APPLIED:
        # That the composed resource is missing only repeats the error. That its kind is not served
        # explains the error.
        unserved = (Absent.UNSERVED, Absent.NOT_ACTIVATED)
        needs = [need for need in needs if around.absent(node, need) in unserved]
    elif node.code not in (None, Code.UNAVAILABLE, *_VAGUE):
        return None
    found = [f for need in needs if (f := _broken_link(node, need, around))]
    health = worst(finding.health for finding in found)
    return next((finding for finding in found if finding.health is health), None)


def _broken_link(node: Node, need: NodeDependency, around: Neighbourhood) -> Finding | None:
    target = around.nodes.get(need.id)
    # A team writes the references of what is in its namespace, and could probe with them.
    if node.namespace not in ("", need.target.namespace):
        taken = target and around.parents.get(need.id) is not node and _is_taken(target)
        if around.lacks(node, need) or (taken and not around.cannot_list(need)):
            return blame_absent_or_foreign(node, Code.RESOURCE_MISSING, need, around)
        target = None if taken else target
    if around.lacks(node, need):
        return blame_absence(node, Code.RESOURCE_MISSING, need, around)
    # A kind that cannot be listed is reported only if the node would otherwise read as healthy.
    if around.cannot_list(need) and node.health is Health.HEALTHY:
        return blame(node, Code.NOT_CHECKED, need, "could not be checked", Health.UNKNOWN)
    if target is None or around.parents.get(need.id) is node:
        return None
    # The target does not belong to the node, so none of the target's errors is repeated here.
    if need.type == EdgeType.COMPOSES:
        words = "does not name it as its controller"
        return blame(node, Code.NOT_CONTROLLED, need, words, Health.UNKNOWN)
    if target.facts.get("phase") == Phase.RELEASED:
        return blame(node, Code.RELEASED, need, "was released by an earlier claim")
    if "claim" in target.facts or "controller" in target.facts:
        return blame(node, Code.BOUND_ELSEWHERE, need, "belongs to something else")
    return blame(node, Code.NOT_BOUND, need, "is not bound to it yet", Health.PROGRESSING)


def _is_taken(target: Node) -> bool:
    tied = target.namespace or "claim" in target.facts or "controller" in target.facts
    return bool(tied) and target.facts.get("phase") != Phase.RELEASED


def _missing_class(node: Node, around: Neighbourhood) -> Finding | None:
    """Finds a claim whose class does not exist. The class matters only until a resource is
    bound."""
    need = node.need(EdgeType.CLASS)
    unprovisioned = node.role == Role.CLAIM and not node.need(EdgeType.BINDS)
    if not (need and unprovisioned and node.code in _VAGUE):
        return None
    target = around.nodes.get(need.id)
    if around.lacks(node, need) or (target and target.role != Role.CLASS):
        return blame_absence(node, Code.CLASS_MISSING, need, around)
    return None


def _unchosen_class(node: Node, around: Neighbourhood) -> Finding | None:
    """Finds a claim that a class fits, but for which no controller has chosen that class."""
    if node.code is not Code.NO_CLASS:
        return None
    kinds = {
        need.target.kind
        for need in node.needs_of(EdgeType.SELECTS)
        if (found := around.nodes.get(need.id)) and found.health is not Health.DELETING
    }
    is_silent = node.health is Health.UNKNOWN
    # A controller that found no class names the kinds of class that it can use.
    if not (kinds if is_silent else kinds.intersection(_words(node.message))):
        return None
    words = "A class that fits exists, but no controller has chosen it."
    code = Code.NO_STATUS if is_silent else Code.NOT_OBSERVED
    return own(node)._replace(cause=Cause(code, words, words, CHECK_THE_CLAIM_CONTROLLER))


def _broken_provider(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.PROVIDER)
    if not need or node.code is Code.HELD_BY_FINALIZER:
        return None
    package = around.nodes.get(need.id)
    removed = around.absent(node, need) is Absent.MISSING
    if removed or (package and package.health is Health.DELETING):
        words = "was removed, so no controller acts on it"
        return blame(node, Code.PROVIDER_MISSING, need, words, Health.UNKNOWN)
    if not package or not _is_down(package):
        return None
    # An error proves that the provider ran, and says more than its health does.
    if node.code in (*_SILENT, Code.WAITING, Code.DELETING):
        return wait_for(node, package)
    # Ready is then only the last thing that the provider saw.
    if node.health is Health.HEALTHY and package.health is Health.FAILING:
        words = "is unhealthy, so nothing checks on it"
        found = blame(node, Code.PACKAGE_UNHEALTHY, need, words, Health.UNKNOWN)
        return found._replace(behind=package)
    return None


def _error_of_a_stopped_provider(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.PROVIDER)
    package = around.nodes.get(need.id) if need else None
    stopped = package and package.health is Health.FAILING and _is_down(package)
    if not (need and stopped and (cause := node.cause)):
        return None
    advice = f"{need.target} is unhealthy, so this may be out of date. Repair that first."
    return own(node)._replace(cause=cause._replace(advice=advice))


def _missing_config(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.PROVIDER_CONFIG)
    if not need or node.code not in (Code.CANNOT_CONNECT, Code.RECONCILE_ERROR, *_SILENT):
        return None
    if node.code in _SILENT or _ABOUT_CONFIG.search(node.message):
        return _lacking_config(node, need, around)
    found = _lacking_config(node, need, around) if node.code is Code.CANNOT_CONNECT else None
    if not found or not found.cause:
        return None
    # The error seems to be about something else, so it still tells its group from others.
    pattern = f"{found.cause.pattern} The error is: {node.facts.get('pattern', '')}"
    return found._replace(cause=found.cause._replace(pattern=pattern))


def _lacking_config(node: Node, need: NodeDependency, around: Neighbourhood) -> Finding | None:
    absent = around.absent(node, need)
    # A provider with no kind of configuration may simply need none.
    if absent is Absent.MISSING or (absent is Absent.UNSERVED and node.code is Code.CANNOT_CONNECT):
        return blame_absence(node, Code.PROVIDER_CONFIG_MISSING, need, around)
    if (config := around.nodes.get(need.id)) and not around.is_foreign(node, config):
        for secret in config.needs_of(EdgeType.CREDENTIALS):
            if _lacks_secret(config, secret, around):
                words = f"does not exist, and {need.target} needs it"
                found = blame(node, Code.CREDENTIALS_MISSING, secret, words)
                return found._replace(resource=config.id)
    return None


def _missing_secret(node: Node, around: Neighbourhood) -> Finding | None:
    for need in node.needs_of(EdgeType.SECRET):
        if need.target.name in node.message and _lacks_secret(node, need, around):
            return blame_absence(node, Code.SECRET_MISSING, need, around)
    return None


def _lacks_secret(node: Node, need: NodeDependency, around: Neighbourhood) -> bool:
    """Whether a Secret is known to be missing. False across namespaces, so that one namespace
    cannot learn which Secrets another has."""
    return node.namespace in ("", need.target.namespace) and around.lacks(node, need)


def _unresolved_reference(node: Node, around: Neighbourhood) -> Finding | None:
    if node.code is not Code.REFERENCE_UNRESOLVED:
        return None
    needs = list(node.needs_of(EdgeType.REFERENCE, EdgeType.SELECTS))
    needs = [need for need in needs if _is_named(need, node.message)] or needs
    found = {need: around.nodes[need.id] for need in needs if need.id in around.nodes}
    ours = {need: one for need, one in found.items() if not around.is_foreign(node, one)}
    met = {need.field for need in ours}
    for need in sorted(needs, key=lambda need: need.field):
        if around.lacks(node, need) or (need in found and need.field not in met):
            say = blame_absent_or_foreign if around.could_be_foreign(node, need) else blame_absence
            return say(node, Code.REFERENCE_UNRESOLVED, need, around)
    targets = list(ours.values())
    health = worst(target.health for target in targets)
    if health in _WELL:
        return None
    return wait_for(node, next(target for target in targets if target.health is health))


def _is_named(need: NodeDependency, message: str) -> bool:
    """Whether an error is about this reference. Errors give the Go name of the value:
    `ForProvider.VPCID` for `vpcIdRef`."""
    stem = re.sub(r"(?:Refs?|Selector)(?:\[\d+\])?$", "", need.field.rpartition(".")[2])
    return bool(stem and re.search(rf"\.{re.escape(stem.rstrip('s'))}s?\b", message, re.I))


def _broken_composition(node: Node, around: Neighbourhood) -> Finding | None:
    suspect = (Code.COMPOSITION_FAILED, Code.NO_COMPOSITION, Code.RECONCILE_ERROR, *_SILENT)
    # A function that returned a result is running.
    if node.role != Role.COMPOSITE or node.code not in suspect or "fatal result" in node.message:
        return None
    # The revision is what runs, and may lag the Composition.
    needs = [*node.needs_of(EdgeType.REVISION), *node.needs_of(EdgeType.COMPOSITION)]
    missing = [need for need in needs if around.absent(node, need) is Absent.MISSING]
    if missing and node.code in (Code.NO_COMPOSITION, *_SILENT):
        return blame_absence(node, Code.NO_COMPOSITION, missing[-1], around)
    runs = next((need for need in needs if need.id in around.nodes), None)
    if not runs or node.code is Code.NO_COMPOSITION:
        return None
    pipeline = around.nodes[runs.id]
    if found := _broken_function(node, pipeline, around):
        return found
    if pipeline.health is not Health.FAILING:
        return None
    if pipeline.superseded:
        return blame(node, Code.COMPOSITION_INVALID, runs, f"cannot run: {pipeline.message}")
    return wait_for(node, pipeline)


def _broken_function(node: Node, pipeline: Node, around: Neighbourhood) -> Finding | None:
    """Finds a missing or unhealthy function. If the node reports an error, the error must name
    it."""
    named = _words(node.message)
    for need in pipeline.needs_of(EdgeType.FUNCTION):
        if node.code not in _SILENT and need.target.name not in named:
            continue
        if around.lacks(pipeline, need):
            return blame_absence(node, Code.FUNCTION_MISSING, need, around)
        if (function := around.nodes.get(need.id)) and _is_down(function):
            return wait_for(node, function)
    return None


def _words(message: str) -> list[str]:
    return [word.rstrip(".") for word in re.findall(r"[\w.-]+", message)]


def _broken_revision(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.REVISION)
    revision = around.nodes.get(need.id) if need else None
    # While a new version cannot be unpacked, the current revision is still the old one.
    if node.code is Code.PACKAGE_UNHEALTHY and revision and revision.health is Health.FAILING:
        return wait_for(node, revision)
    return None


def _unready_composed(node: Node, around: Neighbourhood) -> Finding | None:
    """Explains a composite that reports unready resources although none of them is in trouble. Only
    the composite knows which resources its functions consider ready."""
    if node.code is not Code.WAITING or not node.message.startswith("Unready resources:"):
        return None
    children = around.children[node.id]
    if any(child.health not in _WELL for child in children):
        return None
    if not (named := node.message.partition(":")[2].replace(",", " ").split()):
        return None
    for need in node.needs_of(EdgeType.COMPOSES):
        child = around.nodes.get(need.id)
        if child in children and child.health is Health.NONE and child.facts.get("part") in named:
            words = f"is not ready, says its composite{child.facts.get('remark', '')}"
            return blame(node, Code.WAITING, need, words)._replace(resource=child.id)
    ready = {child.facts.get("part") for child in children if child.health is Health.HEALTHY}
    if len(children) == len(list(node.needs_of(EdgeType.COMPOSES))) and named[0] in ready:
        words = "Its resources are ready, but no step of its pipeline says so."
        return own(node, Code.READINESS_UNREPORTED, f"{words} {node.message}", words)
    return None


def _lagging_claim(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.BINDS)
    if not need or node.code not in (Code.WAITING, Code.NO_STATUS):
        return None
    if any(child.health is Health.HEALTHY for child in around.children[node.id]):
        return blame(node, Code.CLAIM_LAGS, need, "is ready, but the claim is not yet")
    return None


def _unlisted_composed(node: Node, around: Neighbourhood) -> Finding | None:
    """Explains a wait for a resource that the mirror cannot list. The code stays `waiting`, so the
    wait becomes a problem if it lasts, however little is mirrored."""
    for need in node.needs_of(*TREE_EDGES) if node.code is Code.WAITING else ():
        if need.id not in around.nodes and around.cannot_list(need):
            words = "It is not ready, and {}, which may say why, cannot be seen from here."
            pattern = words.format("what is below it")
            cause = Cause(
                Code.WAITING, words.format(need.target), pattern, REMEDIES[Code.NOT_CHECKED]
            )
            return own(node)._replace(cause=cause)
    return None


def _is_down(package: Node) -> bool:
    """Whether a package's pod has stopped working. The pod keeps working while the package is
    paused, or cannot fetch its next version."""
    troubled = package.health in (Health.FAILING, Health.PROGRESSING)
    return troubled and package.code not in _SILENT and "serving" not in package.facts


_RULES: list[Callable[[Node, Neighbourhood], Finding | None]] = [
    _superseded,
    _paused_parent,
    deletion_rules.usage,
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
    _error_of_a_stopped_provider,
]
