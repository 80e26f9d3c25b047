"""What is wrong at one node, once its immediate surroundings are taken into account.

Each rule looks for something that the object cannot say by itself. The first to find something
decides; failing that, the object's own account stands.
"""

import uuid
from collections.abc import Callable
from typing import NamedTuple

from xplane_admin.analysis.causes import Cause, Code
from xplane_admin.analysis.nodes import Need, Neighbourhood, Node
from xplane_admin.analysis.terms import TREE_EDGES, Absent, EdgeType, Health, Phase, Role, worst

# An object's own causes that a look around can improve on. The others are already exact.
_VAGUE = (Code.NO_STATUS, Code.NOT_OBSERVED, Code.RECONCILE_ERROR, Code.WAITING)


class Finding(NamedTuple):
    health: Health
    resource: uuid.UUID
    cause: Cause | None


def examine(node: Node, around: Neighbourhood) -> Finding:
    found = (finding for rule in _RULES if (finding := rule(node, around)))
    return next(found, None) or Finding(node.health, node.id, _own_cause(node))


def _own_cause(node: Node) -> Cause | None:
    code, message = node.facts.get("cause", ("", ""))
    # A row may have been written by another release, and its kind not yet listed again.
    return Cause(_CODES.get(code, Code.RECONCILE_ERROR), message) if code else None


def _own_code(node: Node) -> Code | None:
    cause = _own_cause(node)
    return cause.code if cause else None


def _finding(node: Node, code: Code, message: str, *, at_best: Health = Health.FAILING) -> Finding:
    """An object that already admits to trouble keeps its word for it. One that claims to be
    healthy is overruled."""
    health = at_best if node.health is Health.HEALTHY else node.health
    if node.health in (Health.FAILING, Health.DELETING) and (own := _own_cause(node)):
        message = f"{message} The error is: {own.message}"
    return Finding(health, node.id, Cause(code, message))


def _broken_tree(node: Node, around: Neighbourhood) -> Finding | None:
    if _own_code(node) not in (None, Code.UNAVAILABLE, *_VAGUE):
        return None
    found = [f for need in node.needs_of(*TREE_EDGES) if (f := _broken_link(node, need, around))]
    health = worst(finding.health for finding in found)
    return next((finding for finding in found if finding.health is health), None)


def _broken_link(node: Node, need: Need, around: Neighbourhood) -> Finding | None:
    if around.lacks(node, need):
        return _finding(node, Code.RESOURCE_MISSING, _lacking(node, need, around))
    target = around.nodes.get(need.id)
    # A gap in our own view is worth naming only where it would otherwise pass for health.
    if around.cannot_list(need) and node.health is Health.HEALTHY:
        message = f"{need.target} could not be checked."
        return _finding(node, Code.NOT_CHECKED, message, at_best=Health.UNKNOWN)
    if target is None or around.parents.get(need.id) is node:
        return None
    # The target may be another team's, so nothing that it says is repeated here.
    if need.type == EdgeType.COMPOSES:
        message = f"{need.target} does not name it as its controller."
        return _finding(node, Code.NOT_CONTROLLED, message, at_best=Health.UNKNOWN)
    if target.facts.get("phase") == Phase.RELEASED:
        return _finding(node, Code.RELEASED, f"{need.target} was released by an earlier claim.")
    if "claim" in target.facts or "controller" in target.facts:
        return _finding(node, Code.BOUND_ELSEWHERE, f"{need.target} belongs to something else.")
    message = f"{need.target} is not bound to it yet."
    return _finding(node, Code.NOT_BOUND, message, at_best=Health.PROGRESSING)


def _missing_class(node: Node, around: Neighbourhood) -> Finding | None:
    """A class matters only until a resource has been made from it."""
    need = node.need(EdgeType.CLASS)
    unprovisioned = node.role == Role.CLAIM and not node.need(EdgeType.BINDS)
    if need and unprovisioned and _own_code(node) in _VAGUE and around.lacks(node, need):
        return _finding(node, Code.CLASS_MISSING, _lacking(node, need, around))
    return None


def _missing_provider(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.PROVIDER_CONFIG)
    if not need or _own_code(node) not in (Code.CANNOT_CONNECT, *_VAGUE):
        return None
    absent = around.absent(node, need)
    # A provider with no kind of configuration may simply need none.
    if absent is Absent.MISSING or (
        absent is Absent.UNSERVED and _own_code(node) is Code.CANNOT_CONNECT
    ):
        return _finding(node, Code.PROVIDER_CONFIG_MISSING, _lacking(node, need, around))
    if config := around.nodes.get(need.id):
        for secret in config.needs_of(EdgeType.CREDENTIALS):
            if around.lacks(config, secret):
                message = f"{secret.target}, which {need.target} needs, does not exist."
                found = _finding(node, Code.CREDENTIALS_MISSING, message)
                return found._replace(resource=config.id)
    return None


def _lagging_claim(node: Node, around: Neighbourhood) -> Finding | None:
    need = node.need(EdgeType.BINDS)
    if not need or _own_code(node) not in (Code.WAITING, Code.NO_STATUS):
        return None
    if any(child.health is Health.HEALTHY for child in around.children[node.id]):
        return _finding(node, Code.CLAIM_LAGS, f"{need.target} is ready, but the claim is not yet.")
    return None


def _lacking(node: Node, need: Need, around: Neighbourhood) -> str:
    unserved = around.absent(node, need) is Absent.UNSERVED
    return f"{need.target} does not exist{': its kind is not installed' if unserved else ''}."


_CODES = {code.value: code for code in Code}
_RULES: list[Callable[[Node, Neighbourhood], Finding | None]] = [
    _broken_tree,
    _missing_class,
    _missing_provider,
    _lagging_claim,
]
