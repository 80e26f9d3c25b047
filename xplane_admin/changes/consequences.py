"""What goes with a deleted object, inside the cluster and outside it. Read from the mirror."""

import uuid
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Q

from reconcilers.resource import meta
from xplane_admin.analysis import external, fields
from xplane_admin.analysis.terms import TREE_EDGES, EdgeType, Generation, Role
from xplane_admin.changes.results import Casualty, Deletion, Fate
from xplane_admin.mirror import problems
from xplane_admin.mirror.models import Edge, Resource, ResourceQuerySet

_NAMED = 5
_NOT_A_NEED = (
    *TREE_EDGES,
    *(EdgeType.HELD_BY, EdgeType.USAGE_OF, EdgeType.USAGE_BY, EdgeType.USES, EdgeType.SELECTS),
)
_FOR_ITS_ROLE = {
    Role.DEFINITION: "The kinds that it defines go with it, and so does every object of them.",
    Role.PACKAGE: (
        "What it installed can go with it, kinds and their objects included, and none of that is"
        " listed here. Resources that lose their provider are no longer managed, and their own"
        " deletion hangs."
    ),
    Role.USAGE: "What it protects can then be deleted.",
}


def of(resource: Resource, visible: ResourceQuerySet) -> Deletion:
    visible = visible.with_staleness().select_related("resource_kind")
    root = visible.filter(id=resource.id).first() or resource
    members = list(_members(root, True, 0, "", _children(root, visible)))
    going = {member.resource.id: member.resource for member in members if member.deleted}
    blockers = [*_pauses(going), *_usages(root, going, visible)]
    return Deletion(resource, members, blockers, list(_cautions(root, members, going, visible)))


def policy(resource: Resource) -> str:
    """The field that decides what becomes of its external resource."""
    spec = fields.mapping(resource.object, "spec")
    if isinstance(verbs := spec.get("managementPolicies"), list) and verbs != ["*"]:
        return f"Its managementPolicies {'include' if 'Delete' in verbs else 'leave out'} Delete."
    if (older := spec.get("managementPolicy")) in external.KEEPING_POLICIES:
        return f"Its managementPolicy is {older}."
    for name in ("deletionPolicy", "reclaimPolicy"):
        if value := fields.text(spec, name):
            return f"Its {name} is {value}."
    return "That is the default for its kind."


def _children(root: Resource, visible: ResourceQuerySet) -> dict[uuid.UUID, list[Resource]]:
    children: dict[uuid.UUID, list[Resource]] = defaultdict(list)
    seen, level = {root.id}, [root]
    if root.role == Role.DEFINITION:
        rows = _defined_by(root, visible)
        level = list(rows.exclude(parent_id__in=rows.values("id")).order_by("kind", "name"))
        children[root.id] = level
        seen |= {row.id for row in level}
    while level:
        ids, by_uid = {row.id for row in level}, {row.uid: row.id for row in level}
        written = Edge.objects.filter(type=EdgeType.CONNECTION_SECRET, source_id__in=ids)
        found = visible.filter(Q(parent_id__in=ids) | Q(id__in=written.values("target_id")))
        level = []
        for row in found.order_by("kind", "name", "id"):
            owner = fields.text(meta.controller_of(row.object), "uid")
            parent = row.parent_id if row.parent_id in ids else by_uid.get(owner)
            if parent and row.id not in seen:
                seen.add(row.id)
                children[parent].append(row)
                level.append(row)
    return children


def _defined_by(root: Resource, visible: ResourceQuerySet) -> ResourceQuerySet:
    """The edges come from the owners of CRDs, which managed kinds and unread CRDs do not give."""
    edges = Edge.objects.filter(type=EdgeType.DEFINITION, target_id=root.id)
    spec = fields.mapping(root.object, "spec")
    kinds = [fields.text(spec, f"{names}.kind") for names in ("names", "claimNames")]
    named = Q(cluster=root.cluster_id, group=fields.text(spec, "group"), kind__in=kinds)
    rows = visible.filter(named | Q(id__in=edges.values("source_id")))
    return rows.filter(role__in=(Role.CLAIM, Role.COMPOSITE, Role.MANAGED))


def _members(
    row: Resource, deleted: bool, depth: int, why: str, children: dict[uuid.UUID, list[Resource]]
) -> Iterator[Casualty]:
    fate = None
    if row.role == Role.MANAGED:
        fate = Fate(external.fate(row.object)) if deleted else Fate.KEPT
        why = policy(row) if deleted else why
    yield Casualty(row, depth, deleted, fate, why)
    for child in children[row.id]:
        goes, why = deleted, "" if deleted else "What it belongs to stays."
        if deleted and _is_classic_claim(row) and child.role != Role.SECRET:
            reclaim = fields.text(child.object, "spec.reclaimPolicy") or "Retain"
            if reclaim != "Delete":
                goes, why = False, f"Its reclaimPolicy is {reclaim}, so it is only released."
        yield from _members(child, goes, depth + 1, why, children)


def _is_classic_claim(row: Resource) -> bool:
    generation = row.resource_kind.facts.get("generation")
    return row.role == Role.CLAIM and generation in (Generation.EARLY, Generation.CLASSIC)


def _pauses(going: dict[uuid.UUID, Resource]) -> Iterator[str]:
    for row in going.values():
        if meta.is_paused(row.object) and row.resource_kind.facts.get("pausable"):
            yield f"{row} is paused. Its deletion waits until it is resumed."
        elif row.role == Role.MANAGED and fields.dig(row.object, "spec.managementPolicies") == []:
            yield f"{row} is paused by empty managementPolicies. Its deletion waits for some."


def _usages(
    root: Resource, going: dict[uuid.UUID, Resource], visible: ResourceQuerySet
) -> Iterator[str]:
    holds = list(Edge.objects.filter(type=EdgeType.HELD_BY, source_id__in=going))
    usages = visible.in_bulk([hold.target_id for hold in holds])
    for hold in holds:
        # A Usage that goes too only sets the order, unless it stops the very first step.
        if hold.target_id not in going or hold.source_id == root.id:
            holder = usages.get(hold.target_id) or "a Usage that you cannot see"
            yield f"{going[hold.source_id]} cannot be deleted while {holder} holds it."


def _cautions(
    root: Resource,
    members: list[Casualty],
    going: dict[uuid.UUID, Resource],
    visible: ResourceQuerySet,
) -> Iterator[str]:
    if any(getattr(member.resource, "stale", True) for member in members):
        yield "The mirror is behind the cluster, so this may be out of date."
    if meta.is_deleting(root.object):
        yield "It is already being deleted."
    if words := _FOR_ITS_ROLE.get(Role(root.role)):
        yield words
    if root.parent_id and (parent := visible.filter(id=root.parent_id).first()):
        result = "loses it" if _is_classic_claim(parent) else "will create it again"
        yield f"It belongs to {parent}, which {result}."
    if root.role == Role.CLAIM and len(members) > 1 and not _is_classic_claim(root):
        if fields.text(root.object, "spec.compositeDeletePolicy") == "Foreground":
            yield "Its compositeDeletePolicy is Foreground: it stays until all below it is gone."
        else:
            yield "The claim goes at once, while what is below it is still being deleted."
    listed = [member.resource.id for member in members]
    edges = Edge.objects.filter(type__in=TREE_EDGES, source_id__in=going)
    if unknown := edges.exclude(target_id__in=listed).count():
        yield f"Its tree names {unknown} more that cannot be shown here, and that may go too."
    needs = Edge.objects.filter(target_id__in=going).exclude(type__in=_NOT_A_NEED)
    users = visible.filter(id__in=needs.values("source_id")).exclude(id__in=listed)
    if count := users.count():
        names = ", ".join(map(str, users.order_by("kind", "name")[:_NAMED]))
        more = f" and {count - _NAMED} more" if count > _NAMED else ""
        yield f"These stay, and refer to what is deleted: {names}{more}."
    yield from _shared(members, going, visible)


def _shared(
    members: list[Casualty], going: dict[uuid.UUID, Resource], visible: ResourceQuerySet
) -> Iterator[str]:
    doomed = [member.resource for member in members if member.external is Fate.DELETED]
    namesakes = visible.filter(external_key__in={row.external_key for row in doomed} - {""})
    keys = set(namesakes.exclude(id__in=going).values_list("external_key", flat=True))
    for row in (row for row in doomed if row.external_key in keys):
        for other in problems.sharing(row, visible):
            if other.id not in going:
                yield f"{other} manages the same external resource as {row}, and would lose it."
