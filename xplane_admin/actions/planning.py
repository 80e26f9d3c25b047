"""Turning an order into targets, from the mirror. Nothing here writes."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from uuid import UUID

from django.db.models import Q, QuerySet

from reconcilers.resource import meta
from xplane_admin.access import rights, visibility
from xplane_admin.access.models import Level
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import pause, queries, reconcile, schedules, steps
from xplane_admin.actions.models import ActionTarget, Outcome, SkipCode, Verb
from xplane_admin.actions.requests import MAX_TARGETS, ActionPlan, ActionRequest
from xplane_admin.analysis.choices import Generation, Role
from xplane_admin.audit.trail import RefusedError
from xplane_admin.mirror.models import Resource, ResourceKind
from xplane_admin.mirror.models.clusters import flag
from xplane_admin.mirror.queries import problems
from xplane_admin.mirror.queries.filters import ResourceFilter

MAX_MATCHES = 50_000
"""With a limit, more may match than one action takes."""

GUESSES = (SkipCode.PAUSED, SkipCode.ALREADY_PAUSED, SkipCode.NOT_PAUSED)
"""Reasons to skip that rest on the mirror, which may be a moment behind."""

_COLUMNS = (
    *("cluster", "resource_kind", "group", "kind", "namespace", "name", "uid"),
    *("role", "owner_namespace", "parent_id", "tree_health", "resource_version"),
)


def plan(user: AnyUser, order: ActionRequest) -> ActionPlan:
    rows = _chosen(user, order)
    if order.tree:
        rows = _with_trees(user, rows)
    allows = rights.of(user).allows
    permitted = [row for row in rows if allows(Level.OPERATOR, row.cluster_id, row.owner_namespace)]
    taken = _taken(user, order.after) if order.after else set()
    left = [row for row in permitted if (row.id, row.uid) not in taken]
    targets = _targets(order, left)
    remaining = 0
    if order.limit:
        wanted = [target for target in targets if target.outcome == Outcome.PENDING]
        targets, remaining = wanted[: order.limit], len(wanted[order.limit :])
    _check_size(len(targets), MAX_TARGETS)
    return ActionPlan(
        order,
        targets,
        remaining,
        taken=len(permitted) - len(left),
        not_permitted=len(rows) - len(permitted),
        stale=any(row.stale for row in left),
    )


def why_not(verb: Verb, role: str, kind: ResourceKind) -> str:
    """Why no object of a kind is ever given the verb's annotation, or nothing if they may be."""
    if kind.facts.get("generation") == Generation.OPERATOR:
        return ""
    if verb == Verb.RECONCILE or role == Role.COMPOSITION:
        return reconcile.why_not(role)
    if kind.facts.get("pausable", role in (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)):
        return ""
    return f"The kind {kind.kind} ignores {meta.PAUSED}."


def problem_code(user: AnyUser, order: ActionRequest) -> str:
    """The code of the problem group that the order names, while the user can see that group."""
    id = (order.filter or {}).get("problem", "").strip()
    found = re.fullmatch("[0-9a-f]{16}", id) and problems.group(visibility.resources(user), id)
    return found.code if found else ""


def _chosen(user: AnyUser, order: ActionRequest) -> list[Resource]:
    visible = visibility.resources(user)
    if order.filter is not None:
        matches = _filtered(visible, order.filter)
        if not order.pinned:
            return read(matches)
        places = {id: place for place, id in enumerate(order.pinned)}
        return sorted(read(visible.filter(id__in=places)), key=lambda row: places[row.id])
    ids = [order.resource] if order.resource else list(dict.fromkeys(order.resources))
    found = {row.id: row for row in read(visible.filter(id__in=ids))}
    for id in ids:
        if (row := found.get(id)) is None:
            raise RefusedError("not_found", f"No resource has the id {id}.", HTTPStatus.NOT_FOUND)
        if not rights.of(user).allows(Level.OPERATOR, row.cluster_id, row.owner_namespace):
            raise RefusedError("permission_denied", f"You may not act on {row}.")
        if order.resource and order.uids.get(id, row.uid) != row.uid:
            message = f"{row} has another uid now: it was deleted and created again."
            raise RefusedError("recreated", message, HTTPStatus.CONFLICT)
    return [found[id] for id in ids]


def _filtered(visible: QuerySet[Resource], asked: Mapping[str, str]) -> QuerySet[Resource]:
    known = ResourceFilter.base_filters
    if unknown := [name for name in asked if name not in known]:
        raise invalid(f"{unknown[0][:100]!r} is no filter. These are: {', '.join(known)}.")
    filters = ResourceFilter(dict(asked), visible)
    if not filters.is_valid():
        raise invalid("; ".join(f"{name}: {' '.join(why)}" for name, why in filters.errors.items()))
    if not any(value for name, value in filters.form.cleaned_data.items() if name != "ordering"):
        raise invalid("An empty filter would match everything. Narrow it, by role for example.")
    rows: QuerySet[Resource] = filters.qs
    return rows


def invalid(message: str) -> RefusedError:
    return RefusedError("invalid", message, HTTPStatus.BAD_REQUEST)


def read(rows: QuerySet[Resource]) -> list[Resource]:
    """Only the columns that a plan needs, with `stale`, `annotated` and `schedule_stopped`."""
    annotated = flag(Q(object__metadata__annotations__contains={meta.PAUSED: "true"}))
    stopped = flag(Q(conditions__contains=[schedules.STOPPED]))
    slim = rows.with_staleness().only(*_COLUMNS)  # type: ignore[attr-defined]
    found = list(slim.annotate(annotated=annotated, schedule_stopped=stopped)[: MAX_MATCHES + 1])
    _check_size(len(found), MAX_MATCHES)
    return found


def health_of(row: Resource) -> str:
    return "" if row.stale else row.tree_health


def _check_size(count: int, most: int) -> None:
    if count > most:
        advice = "Narrow it, or give a limit." if most < MAX_MATCHES else "Narrow it."
        raise RefusedError(
            "too_many_targets",
            f"More than {most} objects match, and an action takes {MAX_TARGETS} at most. {advice}",
        )


def _with_trees(user: AnyUser, roots: list[Resource]) -> list[Resource]:
    found = {row.id: row for row in roots}
    level = roots
    while level:
        children = visibility.resources(user).filter(parent_id__in=[row.id for row in level])
        level = [r for r in read(children.order_by("kind", "name", "id")) if r.id not in found]
        found.update((row.id, row) for row in level)
        _check_size(len(found), MAX_MATCHES)
    return list(found.values())


def _taken(user: AnyUser, after: UUID) -> set[tuple[UUID, str]]:
    """What was skipped, for a cancel say, is still to do."""
    action = queries.actions(user).filter(id=after).first()
    if action is None:
        raise RefusedError("not_found", f"No action has the id {after}.", HTTPStatus.NOT_FOUND)
    chain = [action]
    while earlier := chain[-1].after:
        chain.append(earlier)
    took = queries.targets(user).filter(action__in=chain).exclude(outcome=Outcome.SKIPPED)
    return set(took.values_list("resource_id", "uid"))


def _targets(order: ActionRequest, rows: list[Resource]) -> list[ActionTarget]:
    kinds = ResourceKind.objects.select_related("cluster").in_bulk(
        {row.resource_kind_id for row in rows}
    )
    stages = _stages(order.verb, rows)
    targets = []
    for row in sorted(rows, key=lambda row: stages[row.id]):
        # A kind that was uninstalled a moment ago took its rows with it.
        if kind := kinds.get(row.resource_kind_id):
            target = _target(row, kind, stages[row.id])
            _skip_if_needless(target, order, row, kind)
            target.uid = order.uids.get(row.id, row.uid)
            targets.append(target)
    return targets


def _skip_if_needless(
    target: ActionTarget, order: ActionRequest, row: Resource, kind: ResourceKind
) -> None:
    paused = vars(row)["annotated"]
    if order.uids.get(row.id, row.uid) != row.uid:
        target.skip(steps.RECREATED, SkipCode.GONE)
    elif never := why_not(order.verb, row.role, kind):
        target.skip(never)
    elif order.verb == Verb.RESUME and not (paused or vars(row)["schedule_stopped"]):
        target.skip(pause.NOT_PAUSED, SkipCode.NOT_PAUSED)
    elif order.verb == Verb.PAUSE and paused:
        target.skip(pause.ALREADY_PAUSED, SkipCode.ALREADY_PAUSED)
    elif order.verb == Verb.RECONCILE and paused:
        target.skip(reconcile.PAUSED, SkipCode.PAUSED)


def _stages(verb: Verb, rows: list[Resource]) -> dict[UUID, int]:
    """A pause goes down a tree and a resume goes up, so no parent runs over a frozen child."""
    if verb == Verb.RECONCILE:
        return {row.id: 0 for row in rows}
    depths = _depths(rows)
    deepest = max(depths.values(), default=0)
    return {id: depth if verb == Verb.PAUSE else deepest - depth for id, depth in depths.items()}


def _depths(rows: Iterable[Resource]) -> dict[UUID, int]:
    """Counts the ancestors that were not chosen too: a filter may skip a generation."""
    parents = {row.id: row.parent_id for row in rows}
    chosen = list(parents)
    while unknown := {id for id in parents.values() if id and id not in parents}:
        parents |= dict.fromkeys(unknown)
        parents.update(Resource.objects.filter(id__in=unknown).values_list("id", "parent_id"))

    def depth(id: UUID) -> int:
        line = [id]
        while (parent := parents[line[-1]]) and parent not in line:
            line.append(parent)
        return len(line) - 1

    return {id: depth(id) for id in chosen}


def _target(row: Resource, kind: ResourceKind, stage: int) -> ActionTarget:
    return ActionTarget(
        stage=stage,
        resource_id=row.id,
        cluster=row.cluster_id,
        server=kind.cluster.server,
        group=row.group,
        version=kind.version,
        kind=row.kind,
        plural=kind.plural,
        namespace=row.namespace,
        name=row.name,
        owner_namespace=row.owner_namespace,
        ours=kind.ours,
        health_before=health_of(row),
    )
