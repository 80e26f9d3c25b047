"""Ties what a program writes to the reconciled object."""

from collections.abc import Callable
from dataclasses import dataclass

from reconcilers.operators import descendants
from reconcilers.operators.proxy.messages import RefusedError, Target
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Kind, Object


@dataclass(frozen=True)
class Ownership:
    owner: Object
    operator: str
    skip: Callable[[Object], bool]
    adopt: bool

    def owns(self, obj: Object) -> bool:
        """Also counts a reference that is not a controller's, as Operator SDK's Ansible leaves."""
        is_referenced = self._reference_in(obj) and not meta.controller_of(obj)
        return bool(is_referenced) or descendants.belongs_to(obj, self.owner)

    def applies_to(self, obj: Object) -> bool:
        # Deleting a CRD with one owner would delete every object of its kind.
        is_shared = CRD.matches(obj) or self.skip(obj)
        controller = meta.controller_of(obj)
        return not is_shared and (not controller or controller.get("uid") == self._uid)

    def survives(self, changed: Object) -> bool:
        """Whether an owned object stays owned, when an update or a patch makes it `changed`."""
        return self.adopt or self.owns(changed)

    def takes(self, obj: Object, current: Object | None, *, is_apply: bool) -> bool:
        """Whether a write over `current` carries the ownership. Raises if it must not happen."""
        if current is None:
            return True
        if self.owns(current):
            return is_apply or self.survives(obj)
        if not (is_apply and self.adopt) or current["metadata"]["uid"] == self._uid:
            return False
        try:
            descendants.must_be_free(current, self.owner)
        except meta.AlreadyControlledError as error:
            message = f"cannot apply {meta.describe(current)}: {error}"
            raise RefusedError(message, 409, "AlreadyExists") from None
        return True

    def linked(self, obj: Object, target: Target, current: Object | None) -> Object:
        """The object's labels, annotations and owner references, with those for its owner."""
        kind = Kind(target.group, target.version, obj.get("kind", ""), target.plural)
        bare = {"metadata": {"name": target.name, "namespace": target.namespace}}
        link = descendants.Descendant(kind, bare).linked(self.owner, self.operator)["metadata"]
        del link["labels"][meta.MANAGED_BY]  # Helm knows its own objects by this label
        fields: Object = {"labels": meta.labels(obj) | link["labels"]}
        if "annotations" in link:
            fields["annotations"] = meta.annotations(obj) | link["annotations"]
        if "ownerReferences" in link:
            # An existing reference stays as it is, or an apply would conflict with its manager.
            ours = (current and self._reference_in(current)) or link["ownerReferences"][0]
            others = obj["metadata"].get("ownerReferences") or []
            kept = [ours if each.get("uid") == self._uid else each for each in others]
            fields["ownerReferences"] = kept if ours in kept else [*kept, ours]
        return fields

    @property
    def _uid(self) -> str:
        return str(self.owner["metadata"]["uid"])

    def _reference_in(self, obj: Object) -> Object | None:
        references = obj["metadata"].get("ownerReferences") or []
        return next((each for each in references if each.get("uid") == self._uid), None)
