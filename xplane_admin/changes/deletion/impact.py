"""The preview of a deletion: what goes, what holds it up, and what else to know beforehand."""

import hashlib
import uuid
from collections.abc import Iterator

from reconcilers.resource import meta
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import TREE_EDGES, EdgeType, Role
from xplane_admin.changes.deletion import external_effects, postgres
from xplane_admin.changes.deletion.cascade import Cascade, CascadeStep, is_classic_claim, targets
from xplane_admin.changes.deletion.cascade_sources import MirrorSource
from xplane_admin.changes.results import AffectedResource, DeletionEffect, DeletionImpact
from xplane_admin.mirror.models import Edge, Resource, ResourceQuerySet

_NAMED = 5
_NOT_A_NEED = (
    *TREE_EDGES,
    *(EdgeType.HELD_BY, EdgeType.USAGE_OF, EdgeType.USAGE_BY, EdgeType.USES, EdgeType.SELECTS),
)
_FOR_ITS_ROLE = {
    Role.DEFINITION: "The kinds that it defines go with it, and so does every object of them.",
    Role.PACKAGE: (
        "What it installed goes with it, kinds and their objects included. A managed resource"
        " whose provider stops first is left with its deletion hanging."
    ),
    Role.USAGE: "What it protects can then be deleted.",
}


def of(
    resource: Resource, visible: ResourceQuerySet, source: MirrorSource | None = None
) -> DeletionImpact:
    """Reads the mirror, unless it is given another source."""
    if source is None:
        source = MirrorSource(resource.cluster_id)
        resource = source.annotated(resource)
    return _Consequences(resource, visible, source).deletion()


class _Consequences:
    """The whole tree is followed, whoever asks. Only what the reader may see is named."""

    def __init__(self, root: Resource, visible: ResourceQuerySet, source: MirrorSource) -> None:
        self._root = root
        self._visible = visible
        self._source = source
        self._cascade = Cascade(root, source)
        self._going = self._cascade.going
        self._fates = external_effects.ExternalEffects(self._cascade, visible)
        self._holds = list(self._cascade.holders(list(self._going.values())))
        self._shown = self._visible_ids()

    def deletion(self) -> DeletionImpact:
        steps, verdicts = self._cascade.steps, self._fates.verdicts
        return DeletionImpact(
            self._root,
            [self._member(step) for step in steps if step.row.id in self._shown],
            blockers=[*self._pauses(), *self._usages(), *self._roles()],
            cautions=[*self._about_the_root(), *self._unlisted(), *self._left_behind()],
            destroyed=frozenset(
                id for id, one in verdicts.items() if one.fate is DeletionEffect.DELETED
            ),
            in_use=next((self._held(*hold) for hold in self._holds if hold[0] == self._root), ""),
            base=self._digest(),
        )

    def _visible_ids(self) -> set[uuid.UUID]:
        rows = [*(step.row for step in self._cascade.steps), *(usage for _, usage in self._holds)]
        rows += [other for some in self._fates.sharers.values() for other in some]
        new = self._source.unmirrored
        mirrored = self._visible.filter(id__in={row.id for row in rows} - new)
        shown = {self._root.id, *mirrored.values_list("id", flat=True)}
        reach = self._visible.reach
        shown |= {r.id for r in rows if r.id in new and reach.covers(r.cluster_id, r.namespace)}
        # A new member of a tree will belong to whoever has its parent.
        for step in (step for step in self._cascade.steps if step.row.id in new):
            above = self._going.get(step.parent) if step.parent in shown else None
            tree = targets(above, *TREE_EDGES) if above else []
            if step.row.id in map(self._source.id_of, tree):
                shown.add(step.row.id)
        return shown

    def _member(self, step: CascadeStep) -> AffectedResource:
        row = step.row
        if not (verdict := self._fates.verdicts.get(row.id)):
            return AffectedResource(row, step.depth, step.deleted, None, step.why, "")
        why = verdict.why
        if verdict.because_of:
            why = why.replace(
                "{}", self._name(verdict.because_of, "a resource that you cannot see")
            )
        return AffectedResource(
            row, step.depth, step.deleted, verdict.fate, why, external_effects.name_of(row)
        )

    def _digest(self) -> str:
        """Changes with what would be deleted or destroyed, and not with health or status."""
        parts = []
        for step in self._cascade.steps:
            row, verdict = step.row, self._fates.verdicts.get(step.row.id)
            sharers = sorted(other.uid for other in self._fates.sharers.get(row.id, []))
            outside = verdict and (verdict.fate.value, external_effects.name_of(row), sharers)
            parts.append(repr((row.uid, step.deleted, outside)))
        parts += map(str, self._cascade.unfound)
        parts += (row.uid for row, _ in self._fates.contents_lost())
        if meta.is_deleting(self._root.object):  # they decide what removing one of them does
            parts += meta.finalizers(self._root.object)
        return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()[:32]

    def _name(self, row: Resource, otherwise: str) -> str:
        return str(row) if row.id in self._shown else otherwise

    def _pauses(self) -> Iterator[str]:
        for row in self._going.values():
            name = self._name(row, "An object that you cannot see")
            policies = fields.value_at(row.object, "spec.managementPolicies")
            if meta.is_paused(row.object) and row.resource_kind.facts.get("pausable"):
                yield f"{name} is paused. Its deletion waits until it is resumed."
            elif row.role == Role.MANAGED and policies == []:
                yield f"{name} is paused by empty managementPolicies. Its deletion waits for some."

    def _usages(self) -> Iterator[str]:
        for used, usage in self._holds:
            # A Usage that goes too only sets the order, unless it stops the very first step.
            if usage.id not in self._going or used == self._root:
                yield self._held(used, usage)
        for usage in (row for row in self._going.values() if row.role == Role.USAGE):
            if meta.COMPOSITE in meta.labels(usage.object) and usage.id in self._shown:
                users = self._source.find(targets(usage, EdgeType.USAGE_BY))
                if users.keys() - self._going.keys():
                    yield f"{usage} is composed, so its deletion waits until its user is gone."

    def _roles(self) -> Iterator[str]:
        for role, dependent in self._fates.hanging_roles():
            is_hidden = dependent.id in self._fates.verdicts and dependent.id not in self._shown
            if role.id in self._shown and not is_hidden:
                yield postgres.hanging_role(role, dependent)

    def _held(self, used: Resource, usage: Resource) -> str:
        name = self._name(used, "An object that you cannot see")
        holder = self._name(usage, "a Usage that you cannot see")
        return f"{name} cannot be deleted while {holder} holds it."

    def _about_the_root(self) -> Iterator[str]:
        root = self._root
        if any(getattr(step.row, "stale", True) for step in self._cascade.steps):
            yield "The mirror is behind the cluster, so this may be out of date."
        if meta.is_deleting(root.object):
            yield "It is already being deleted."
        if root.role == Role.DEFINITION and not self._cascade.takes_its_kinds(root):
            yield (
                "Its provider's revision also owns its CRD, so the kind and its objects stay."
                " The provider will create the definition again."
            )
        elif words := _FOR_ITS_ROLE.get(Role(root.role)):
            yield words
        if root.parent_id and (parent := self._visible.filter(id=root.parent_id).first()):
            result = "loses it" if is_classic_claim(parent) else "will create it again"
            yield f"It belongs to {parent}, which {result}."
        has_composite = any(row.role == Role.COMPOSITE for row in self._going.values())
        if root.role == Role.CLAIM and has_composite and not is_classic_claim(root):
            if fields.text(root.object, "spec.compositeDeletePolicy") == "Foreground":
                yield "Its compositeDeletePolicy is Foreground: it stays until all below is gone."
            else:
                yield "The claim goes at once, while what is below it is still being deleted."

    def _unlisted(self) -> Iterator[str]:
        if hidden := self._going.keys() - self._shown:
            yield f"It also deletes {_objects(len(hidden))} that you cannot see."
        if unfound := len(self._cascade.unfound):
            yield f"Its tree names {unfound} more that cannot be shown here, and that may go too."
        for row in self._destroyed():
            for wrapped in targets(row, EdgeType.WRAPS):
                if wrapped.kind in ("Namespace", "CustomResourceDefinition"):
                    yield f"{row} deletes {wrapped}, and so every object in it."

    def _left_behind(self) -> Iterator[str]:
        listed = [step.row.id for step in self._cascade.steps]
        needs = Edge.objects.filter(target_id__in=self._going).exclude(type__in=_NOT_A_NEED)
        users = self._visible.filter(id__in=needs.values("source_id")).exclude(id__in=listed)
        if count := users.count():
            names = ", ".join(map(str, users.order_by("kind", "name")[:_NAMED]))
            more = f" and {count - _NAMED} more" if count > _NAMED else ""
            yield f"These stay, and refer to what is deleted: {names}{more}."
        for row in self._destroyed():
            for other in self._fates.sharers.get(row.id, []):
                if other.id not in self._going:
                    name = self._name(other, "A resource that you cannot see")
                    yield f"{name} manages the same external resource as {row}, and would lose it."
        for row, database in self._fates.contents_lost():
            name = self._name(database, "a resource that you cannot see")
            yield f"What {row} manages is in the database of {name}, and is destroyed with it."

    def _destroyed(self) -> Iterator[Resource]:
        for id, verdict in self._fates.verdicts.items():
            if verdict.fate is DeletionEffect.DELETED and id in self._shown and id in self._going:
                yield self._going[id]


def _objects(count: int) -> str:
    return "1 object" if count == 1 else f"{count} objects"
