"""Making a claim's managed resource, and what becomes of later edits to the claim."""

from collections.abc import Sequence

from reconcilers.claims import edits
from reconcilers.claims.class_binding import ClassBinding, requested_name
from reconcilers.managed import parameters
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import RequeueAfter
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError

_FROM_THE_CLASS = (
    "reclaimPolicy",
    "deletionPolicy",
    "writeConnectionSecretToRef",
    "classRef",
    "forProvider",
)
_CONFIGURE = "CannotConfigureManagedResource"


class Provisioner:
    """Creates, corrects and replaces one claim's managed resource, during one reconcile."""

    def __init__(self, claim: ReconciledObject, bindings: Sequence[ClassBinding]) -> None:
        self._claim = claim
        self._bindings = bindings
        self._client = claim.context.client

    def create(self, class_: Object | None) -> tuple[Kind, Object]:
        """Creates the resource. `class_` is the claim's class, if this reconcile has read it."""
        claim = self._claim
        kind, desired = self._desired(class_)
        binding = self._binding_for(claim.spec["classRef"])
        if binding and not binding.assigns_external_name:  # saves the resource's reconcile a write
            desired["metadata"]["annotations"].setdefault(meta.EXTERNAL_NAME, Key.of(desired).name)
        with claim.step("CannotCreateManagedResource", "cannot create the managed resource"):
            resource = self._client.create(kind, desired)
        note = f"Created {meta.describe(resource)} from class {claim.spec['classRef']['name']}"
        claim.normal("CreatedManagedResource", note, resource)
        return kind, resource

    def correct(self, kind: Kind, resource: Object) -> bool:
        """Applies the claim's edits to a resource that never provisioned. True if there were any.

        If the edits need a different resource, the claim's `resourceRef` is cleared, and the next
        reconcile calls `discard`.
        """
        claim = self._claim
        if not self._is_outdated(resource):
            return False
        cleared_refs: Object = {"resourceRef": None}
        changed = edits.unapplied_fields(claim.obj, resource)
        # A class that the user named outranks a selector.
        chosen = meta.annotations(claim.obj).get(meta.CHOSEN_CLASS)
        if "classSelector" in changed and chosen == claim.spec["classRef"]["name"]:
            cleared_refs["classRef"] = None
        else:
            wanted_kind, desired = self._desired()
            if wanted_kind == kind and _is_same_external(resource, desired):
                self._update(kind, resource, desired)
                return True
        with claim.step("CannotUpdateResourceClaim", "cannot forget the resource's name"):
            claim.patch(spec=cleared_refs)
        return True

    def discard(self, kind: Kind, resource: Object) -> bool:
        """Deletes an outdated resource that the claim has stopped naming. True once it is gone."""
        claim, key = self._claim, Key.of(resource)
        if not (self._is_outdated(resource) or meta.is_deleting(resource)):
            return False
        with claim.step(_CONFIGURE, "cannot replace the managed resource"):
            if not meta.is_deleting(resource):
                self._client.delete(kind, key, read=resource)
                claim.normal("ReplacingManagedResource", f"Deleted {meta.describe(resource)}")
            if self._client.find(kind, key):
                message = f"waiting for {meta.describe(resource)} to go, to make a new one"
                raise StepError("ReplacingManagedResource", message)
        return True

    def report_edits(self, kind: Kind, resource: Object) -> None:
        """Sets the claim's condition `UpToDate` while it has edits that have no effect."""
        claim = self._claim
        changed = edits.unapplied_fields(claim.obj, resource)
        if not edits.has_record(resource):
            with claim.step("CannotBindManagedResource", "cannot record the claim's fields"):
                changed += self._start_record(kind, resource)
        if not changed or edits.takes_effect(claim.obj, resource):
            conditions.remove(claim.status, conditions.UP_TO_DATE)
            return
        class_ = dig(resource, "spec", "classRef", "name")
        message = (
            f"The change of {', '.join(f'spec.{name}' for name in changed)} has no effect:"
            f" {meta.describe(resource)} keeps the settings that it was made with"
            f"{f', from class {class_}' if class_ else ''}. {edits.policy_in_force(resource)}"
        )
        if conditions.find(claim.obj, conditions.UP_TO_DATE).get("message") != message:
            claim.warning(conditions.NO_EFFECT.reason, message)
        claim.set(conditions.NO_EFFECT.saying(message))

    def _is_outdated(self, resource: Object) -> bool:
        claim = self._claim
        if meta.is_paused(resource) or meta.is_deleting(resource):
            return False
        if not (claim.spec.get("classRef") and edits.takes_effect(claim.obj, resource)):
            return False
        is_renamed = requested_name(claim.obj) not in ("", meta.external_name(resource))
        changed = edits.unapplied_fields(claim.obj, resource)
        return bool(changed) or is_renamed or not edits.has_record(resource)

    def _desired(self, class_: Object | None = None) -> tuple[Kind, Object]:
        claim, reference = self._claim, self._claim.spec["classRef"]
        if meta.annotations(claim.obj).get(meta.ADOPT, "false") != "false":
            # Passing it on would let any namespace take whatever the class's credentials reach.
            raise StepError(
                _CONFIGURE,
                f"a claim cannot adopt, and nothing was created: remove {meta.ADOPT}, or name in"
                " spec.resourceRef a managed resource that an admin made with that annotation",
                then=RequeueAfter(30),
            )
        binding = self._binding_for(reference)
        if binding is None:
            known = [each.class_kind for each in self._bindings]
            message = wrong_kind("classRef", reference, known)
            raise StepError("CannotGetResourceClass", message, then=RequeueAfter(30))
        with claim.step("CannotGetResourceClass", "cannot get the class"):
            class_ = class_ or self._client.get(binding.class_kind, Key("", reference["name"]))
        with claim.step(_CONFIGURE, "cannot configure the managed resource"):
            desired = binding.build(claim.obj, class_)
        desired["metadata"]["annotations"][meta.CLAIMED_WITH] = edits.record(claim.obj)
        return binding.resource_kind, desired

    def _binding_for(self, class_ref: Object) -> ClassBinding | None:
        return next((each for each in self._bindings if each.class_kind.matches(class_ref)), None)

    def _update(self, kind: Kind, resource: Object, desired: Object) -> None:
        before, after = (
            {name: obj["spec"][name] for name in _FROM_THE_CLASS if name in obj["spec"]}
            for obj in (resource, desired)
        )
        version = {"resourceVersion": resource["metadata"]["resourceVersion"]}
        patch = {
            "metadata": desired["metadata"] | version,
            "spec": parameters.merge_patch(before, after),
        }
        with self._claim.step(_CONFIGURE, "cannot correct the managed resource"):
            self._client.patch(kind, Key.of(resource), patch)
        note = f"Applied the claim's fields to {meta.describe(resource)}"
        self._claim.normal("CorrectedManagedResource", note, resource)

    def _start_record(self, kind: Kind, resource: Object) -> list[str]:
        """Records the claim's fields on the resource, or returns those that it does not reflect."""
        if changed := self._unreflected_fields(resource):
            return changed
        annotations = {meta.CLAIMED_WITH: edits.record(self._claim.obj)}
        metadata = {"resourceVersion": resource["metadata"]["resourceVersion"]}
        patch = {"metadata": metadata | {"annotations": annotations}}
        self._client.patch(kind, Key.of(resource), patch)
        return []

    def _unreflected_fields(self, resource: Object) -> list[str]:
        """The claim's fields that the resource does not reflect, found by running `configure`
        again. This is for a resource that has no record of the claim's fields."""
        reference = dig(resource, "spec", "classRef") or {}
        binding = self._binding_for(reference)
        class_ = (
            self._client.find(binding.class_kind, Key("", reference["name"])) if binding else None
        )
        if not (binding and class_):
            return []
        template = class_["specTemplate"].get("forProvider") or {}
        spec, actual = self._claim.spec, resource["spec"].get("forProvider") or {}

        def is_unreflected(field: str) -> bool:
            try:
                wanted = binding.configure(spec, template)
                without = binding.configure({k: v for k, v in spec.items() if k != field}, template)
            except Exception:  # a provider may refuse with any error
                return False
            return any(v not in (without.get(k), actual.get(k)) for k, v in wanted.items())

        return sorted(filter(is_unreflected, spec))


def _is_same_external(resource: Object, desired: Object) -> bool:
    """Whether both stand for the same external resource. If so, the managed resource is updated and
    not replaced, since only it can find what a failed create left behind."""
    has_same_name = meta.external_name(desired) in ("", meta.external_name(resource))
    return has_same_name and desired["spec"]["providerRef"] == resource["spec"]["providerRef"]


def wrong_kind(field: str, reference: Object, known: Sequence[Kind]) -> str:
    choices = " or ".join(f"{kind.kind} of {kind.api_version}" for kind in known)
    return f"spec.{field} names a {reference['kind']} of {reference['apiVersion']}, not a {choices}"
