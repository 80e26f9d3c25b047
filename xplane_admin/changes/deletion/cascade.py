"""Which objects a deletion takes with it, by the rules of Kubernetes and of Crossplane."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet, Sum

from reconcilers.claims.class_binding import provisioned_key
from reconcilers.composition.claim import sync
from reconcilers.composition.usages.marks import ATTEMPT, IN_USE
from reconcilers.operators import descendants
from reconcilers.resource import conditions, meta
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import TREE_EDGES, EdgeType, Role
from xplane_admin.analysis.kinds.kind_info import GroupKind
from xplane_admin.analysis.objects import external
from xplane_admin.analysis.references import edges
from xplane_admin.analysis.references.targets import EdgeTarget, typed
from xplane_admin.audit import refusals
from xplane_admin.changes.deletion.cascade_sources import (
    MirrorSource,
    info_of,
    is_classic_claim,
    owners_of,
)
from xplane_admin.mirror.models import Edge, Resource
from xplane_admin.mirror.models.derived import DependentCount

_KEPT_BY_HELM = "Its helm.sh/resource-policy is keep."


@dataclass
class CascadeStep:
    """Whether one object is deleted, and why."""

    row: Resource
    parent: uuid.UUID | None
    deleted: bool
    why: str = ""
    orphans: bool = False
    """Whether the deletion uses the Orphan policy, which keeps what the object owns."""
    depth: int = 0


def targets(row: Resource, *types: EdgeType) -> list[EdgeTarget]:
    """The objects that the row names directly, through edges of these types."""
    stated = edges.references(row.object, info_of(row.resource_kind))
    return [one.target for one in stated if one.type in types and not one.search]


class Cascade:
    """Follows the deletion of `root`, level by level. `steps` has every object that the deletion
    reaches, and `deleted` has the deleted ones by id."""

    def __init__(self, root: Resource, source: MirrorSource) -> None:
        self.root = root
        self.source = source
        self.missing: set[EdgeTarget] = set()
        """Objects that a deleted object binds or composes, but that the source does not have."""
        orphans = meta.is_deleting(root.object) and "orphan" in meta.finalizers(root.object)
        level = [CascadeStep(root, None, deleted=True, orphans=orphans)]
        self._steps = {root.id: level[0]}
        self._by_uid = {root.uid: level[0]}
        while level:
            level = [step for step in self._next_level(level) if self._add(step)]
        self.steps = list(self._parents_first())
        """Parents first."""
        self.deleted = {step.row.id: step.row for step in self.steps if step.deleted}

    def holds(self, used: list[Resource]) -> Iterator[tuple[Resource, Resource]]:
        """Yields each of these objects that a Usage holds, paired with that Usage."""
        by_id = {row.id: row for row in used}
        for usage in sorted(self.source.usages_of(used), key=str):
            for target in targets(usage, EdgeType.USAGE_OF):
                if (row := by_id.get(self.source.id_of(target))) and _blocks_deletion(usage, row):
                    yield row, usage

    def _add(self, step: CascadeStep) -> bool:
        """Records the step if it is new, or if it deletes an object that an earlier step kept. That
        happens when the object's last owner or Usage turns out to be deleted too."""
        known = self._steps.get(step.row.id)
        if known and (known.deleted or not step.deleted):
            return False
        self._steps[step.row.id] = self._by_uid[step.row.uid] = step
        return True

    def _is_deleted(self, uid: str) -> bool:
        return uid in self._by_uid and self._by_uid[uid].deleted

    def _next_level(self, level: list[CascadeStep]) -> Iterator[CascadeStep]:
        named = {step.row.id: self._named_by(step.row) for step in level}
        found = self.source.find(target for some in named.values() for target in some)
        for step in level:
            rows = [found[id] for id in map(self.source.id_of, named[step.row.id]) if id in found]
            yield from self._bound_steps(step, rows)
            if step.deleted:
                tree = targets(step.row, *TREE_EDGES)
                self.missing |= {one for one in tree if self.source.id_of(one) not in found}
                yield from self._wrapped_steps(step.row, rows)
                yield from _remote_steps(step.row, rows)
                yield from self._replayed_steps(step.row, rows)
                yield from self._defined_steps(step.row)
        owned = self.source.owned_by([step.row for step in level])
        for row in {row.id: row for row in (*found.values(), *owned)}.values():
            # Each managed resource owns one of these bookkeeping objects, so they are not listed.
            if not row.kind.endswith("ProviderConfigUsage"):
                yield from self._garbage_collected_steps(row)

    def _named_by(self, row: Resource) -> list[EdgeTarget]:
        named = targets(row, *TREE_EDGES, EdgeType.CONNECTION_SECRET, EdgeType.USAGE_OF)
        named += [one for one in targets(row, EdgeType.WRAPS) if self.source.is_whole(one[:2])]
        if row.role == Role.CLAIM and row.resource_kind.ours:
            # Our claims also delete what was made for them, even if they now name something else.
            classic = is_classic_claim(row.resource_kind)
            made = provisioned_key(row.object).name if classic else sync.derived_name(row.object)
            named += [one._replace(name=made) for one in targets(row, EdgeType.BINDS)]
        return named

    def _bound_steps(self, step: CascadeStep, rows: list[Resource]) -> Iterator[CascadeStep]:
        claim = step.row
        for row in (row for row in rows if row.facts.get("claim") == str(claim.id)):
            reclaim = fields.text(row.object, "spec.reclaimPolicy") or "Retain"
            if not step.deleted:
                yield CascadeStep(row, claim.id, False, "What it belongs to stays.")
            elif is_classic_claim(claim.resource_kind) and reclaim != "Delete":
                why = f"Its reclaimPolicy is {reclaim}, so it is only released."
                yield CascadeStep(row, claim.id, False, why)
            else:
                yield CascadeStep(row, claim.id, True)

    def _garbage_collected_steps(self, row: Resource) -> Iterator[CascadeStep]:
        """The garbage collector deletes an object once all its owners are gone."""
        uids = [fields.text(owner, "uid") for owner in owners_of(row.object)]
        if not (known := [self._by_uid[uid] for uid in uids if uid in self._by_uid]):
            return
        parent = next((owner for owner in known if owner.deleted), known[0])
        why_kept = ""
        if not parent.deleted:
            why_kept = "What it belongs to stays."
        elif any(owner.orphans for owner in known):
            why_kept = "Its owner is deleted with the policy Orphan."
        elif _is_kept_by_helm(row, parent.row):
            why_kept = _KEPT_BY_HELM
        elif self._has_remaining_owner(row):
            why_kept = "It has another owner, which stays."
        yield CascadeStep(row, parent.row.id, not why_kept, why_kept)

    def _has_remaining_owner(self, row: Resource) -> bool:
        owners = (typed(owner, row.namespace) for owner in owners_of(row.object))
        return not all(
            self._is_deleted(owner.uid) or self._is_deleting_or_gone(owner) for owner in owners
        )

    def _is_deleting_or_gone(self, owner: EdgeTarget) -> bool:
        row = self.source.get(owner)
        return bool(row and meta.is_deleting(row.object)) or self.source.is_gone(owner)

    def _wrapped_steps(self, wrapper: Resource, rows: list[Resource]) -> Iterator[CascadeStep]:
        """Deletes the object that an `Object` wraps, if its uid places it in this cluster."""
        uid = fields.text(wrapper.object, "status.atProvider.manifest.metadata.uid")
        policy = fields.text(wrapper.object, "spec.forProvider.deletionPropagationPolicy")
        for row in rows:
            if row.uid == uid and external.fate(wrapper.object) == "deleted":
                yield CascadeStep(row, wrapper.id, True, "An Object wraps it.", policy == "Orphan")

    def _replayed_steps(self, usage: Resource, rows: list[Resource]) -> Iterator[CascadeStep]:
        """A deletion that a Usage has refused can go ahead once the object's last Usage is gone."""
        for used in rows if usage.role == Role.USAGE else ():
            usages = [holder for _, holder in self.holds([used])]
            if not all(self._is_deleted(holder.uid) for holder in usages):
                continue
            replays = any(
                fields.value_at(holder.object, "spec.replayDeletion") for holder in usages
            )
            attempt = meta.annotations(used.object).get(ATTEMPT)
            if replays and attempt:
                why = "Its deletion was asked for earlier, and the Usage has replayDeletion."
                yield CascadeStep(used, usage.id, True, why, attempt == "Orphan")
            elif self._is_being_retried(used):
                why = "What it belongs to is already deleted, and only the Usage holds it."
                yield CascadeStep(used, usage.id, True, why)

    def _is_being_retried(self, used: Resource) -> bool:
        """Whether the garbage collector or a claim was trying to delete it before this deletion."""
        owners = [typed(owner, used.namespace) for owner in owners_of(used.object)]
        if owners:
            return all(map(self._is_deleting_or_gone, owners))
        if not (named := edges.claim_of(used.object, info_of(used.resource_kind))):
            return False
        claim = self.source.get(named)
        if claim is None or not meta.is_deleting(claim.object):
            return False
        return any(
            step.deleted for step in self._bound_steps(CascadeStep(claim, None, True), [used])
        )

    def _defined_steps(self, definition: Resource) -> Iterator[CascadeStep]:
        is_definition = definition.role == Role.DEFINITION
        if definition.role == Role.PACKAGE or (is_definition and self.takes_its_kinds(definition)):
            _check_size(definition)
        for key in sorted(self._kinds_lost_with(definition)):
            for row in self.source.of_kind(key):
                yield CascadeStep(row, definition.id, True)

    def _kinds_lost_with(self, row: Resource) -> set[GroupKind]:
        """The kinds whose CRDs go with a definition or a package."""
        if row.role == Role.PACKAGE:
            return _kinds_of(Edge.objects.filter(type=EdgeType.PROVIDER, target_id=row.id))
        if row.role != Role.DEFINITION or not self.takes_its_kinds(row):
            return set()
        spec = fields.mapping(row.object, "spec")
        names = (fields.text(spec, f"{part}.kind") for part in ("names", "claimNames"))
        group, kinds = fields.text(spec, "group"), list(filter(None, names))
        # These edges come from the owners of CRDs, which managed kinds and unread CRDs do not give.
        owned = Edge.objects.filter(type=EdgeType.DEFINITION, source__cluster=row.cluster_id)
        named = owned.filter(source__group=group, source__kind__in=kinds)
        owned_by_others = _kinds_of(named.exclude(target_id=row.id))
        return (
            _kinds_of(owned.filter(target_id=row.id))
            | {(group, k) for k in kinds} - owned_by_others
        )

    def takes_its_kinds(self, definition: Resource) -> bool:
        """Whether deleting the definition deletes its CRDs. A ManagedResourceDefinition's
        controller owns the CRD too, so that CRD stays unless the controller is also deleted."""
        controller = fields.text(meta.controller_of(definition.object), "uid")
        is_shared = definition.kind == "ManagedResourceDefinition" and controller
        return not is_shared or self._is_deleted(controller)

    def _parents_first(self) -> Iterator[CascadeStep]:
        by_id = {str(id): step for id, step in self._steps.items()}
        ordered = sorted(self._steps.values(), key=lambda s: (s.row.kind, s.row.name, s.row.id))
        children: dict[uuid.UUID | None, list[CascadeStep]] = defaultdict(list)
        for step in (step for step in reversed(ordered) if step.parent):
            facts = step.row.facts
            above = by_id.get(facts.get("claim")) or self._by_uid.get(facts.get("controller"))
            step.parent = above.row.id if above else step.parent
            children[step.parent].append(step)
        # Objects that own each other in a ring are not below the root, and are listed after it.
        stack = [(1, step) for step in reversed(ordered)] + [(0, self._steps[self.root.id])]
        seen = set()
        while stack:
            depth, step = stack.pop()
            if step.row.id not in seen:
                seen.add(step.row.id)
                step.depth = depth
                yield step
                stack += [(depth + 1, child) for child in children[step.row.id]]


def _remote_steps(owner: Resource, rows: list[Resource]) -> Iterator[CascadeStep]:
    """An operator's descendants outside their owner's namespace, which have no owner reference."""
    held = meta.finalizers(owner.object)
    for row in rows:
        if row.facts.get("labelled_owner") != owner.uid:
            continue
        if _is_kept_by_helm(row, owner):
            yield CascadeStep(row, owner.id, False, _KEPT_BY_HELM)
        elif any(each.startswith(descendants.FINALIZER_PREFIX) for each in held):
            yield CascadeStep(row, owner.id, True, "Its operator deletes it.")
        else:
            unless = ", unless a finalizer of its owner deletes it" if held else ""
            why = f"It is outside its owner's namespace, so it stays{unless}."
            yield CascadeStep(row, owner.id, False, why)


def _is_kept_by_helm(row: Resource, owner: Resource) -> bool:
    is_release = any(each.startswith("helm.sdk.") for each in meta.finalizers(owner.object))
    return is_release and meta.annotations(row.object).get("helm.sh/resource-policy") == "keep"


def _blocks_deletion(usage: Resource, used: Resource) -> bool:
    """Whether the Usage blocks the object's deletion. A new Usage counts before it has labelled the
    object. A Usage that its controller refuses, as for reaching outside its scope, does not."""
    synced = conditions.find(usage.object, conditions.SYNCED)
    return meta.labels(used.object).get(IN_USE) == "true" or synced.get("status") != "False"


def _check_size(definition: Resource) -> None:
    """A preview holds every object in memory, and its confirmation reads each one again."""
    users = DependentCount.objects.filter(target_id=definition.id)
    most = settings.XPLANE_DELETION_LIMIT
    if users.aggregate(total=Sum("number", default=0))["total"] > most:
        raise refusals.invalid(
            f"Over {most:,} objects would go with it, which is too many to check here."
            " Delete those objects first, use kubectl, or raise XPLANE_DELETION_LIMIT.",
            "too_many_objects",
        )


def _kinds_of(found: QuerySet[Edge]) -> set[GroupKind]:
    workloads = found.filter(source__role__in=(Role.CLAIM, Role.COMPOSITE, Role.MANAGED))
    return set(workloads.values_list("source__group", "source__kind").distinct())
