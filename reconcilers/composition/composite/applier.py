"""Applies the composed resources that were rendered, and deletes those that were not.

The order makes a crash harmless: a composed resource is added to `resourceRefs` before it is
applied, and removed from there only after it has been deleted.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from reconcilers.composition.composite import field_ownership, observed
from reconcilers.composition.composite.observed import ComposedResource, KindCache, identity
from reconcilers.composition.kinds import CLAIM_NAMESPACE
from reconcilers.composition.rendering.render import Rendering
from reconcilers.composition.usages import kinds as usage_kinds
from reconcilers.composition.usages import marks, references
from reconcilers.composition.xrd import pruning
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube import apply, managed_fields
from reconcilers.kube.errors import ApiError, ConflictError, NotFoundError
from reconcilers.managed import secrets
from reconcilers.resource import meta, names
from reconcilers.resource.keys import CRD, SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime import lifecycle
from reconcilers.runtime.reconciled_object import ReconciledObject

REASON = "ComposeResources"

# Denied, forbidden, no such namespace, or invalid. These do not stop the reconcile, because a later
# composed resource may be what the refused one needs.
_REFUSAL_STATUSES = (400, 403, 404, 422)


class _RefusedError(Exception):
    """One composed resource cannot be applied or deleted, which does not stop the others."""


@dataclass
class _Wanted:
    kind: Kind
    manifest: Object
    current: Object | None


def unwanted(
    composite: Object, found: list[ComposedResource], rendering: Rendering
) -> list[ComposedResource]:
    """The composed resources that a reconcile deletes."""
    return [
        resource
        for resource in _dropped(found, rendering)
        if rendering.native or meta.is_controlled_by(resource.object, composite)
    ]


def adoption_refusal(obj: Object, composite: Object) -> str:
    """Why the XR may not adopt an existing object, or "". The text does not reveal its owner."""
    if meta.is_controlled_by(obj, composite):
        return ""
    is_other_secret = SECRET.matches(obj) and obj.get("type") != secrets.TYPE
    is_held = meta.controller_of(obj) or dig(obj, "spec", "claimRef") or is_other_secret
    if is_held and not observed.belongs_to(obj, composite):
        return f"{meta.describe(obj)} belongs to something else"
    # A claim's author can steer the object's name, and the XR's name and other labels too.
    tenant = meta.labels(composite).get(CLAIM_NAMESPACE)
    namespaces = Key.of(obj).namespace, meta.labels(obj).get(CLAIM_NAMESPACE)
    if tenant and not Key.of(composite).namespace and tenant not in namespaces:
        return (
            f"{meta.describe(obj)} exists already, outside the claim's namespace: choose another"
            f" name or, to hand it over, label it {CLAIM_NAMESPACE}={tenant}"
        )
    return ""


def _dropped(found: list[ComposedResource], rendering: Rendering) -> list[ComposedResource]:
    wanted = {identity(resource.object) for resource in rendering.resources.values()}
    return [
        resource
        for resource in found
        if identity(resource.object) not in wanted and resource.name not in rendering.unrendered
    ]


def _is_usage_whose_user_stays(resource: ComposedResource, dropped: list[ComposedResource]) -> bool:
    if not any(kind.matches(resource.object) for kind in usage_kinds.ALL):
        return False
    user = references.target(resource.object, "by")
    going = {identity(each.object) for each in dropped}
    return user is not None and (user.group, user.kind, user.key) not in going


def _in_order(kept: list[Object], wanted: list[Object], *, native: bool) -> list[Object]:
    """Crossplane's order for `resourceRefs`: that of the templates, or for a pipeline sorted."""
    listed = list({identity(each): each for each in [*kept, *wanted]}.values())
    if not native:
        return sorted(listed, key=_sort_key)
    # While a template fails, the entries keep their places, since unnamed templates pair by place.
    return wanted if len(wanted) == len(listed) else listed


def _sort_key(obj: Object) -> str:
    key = Key.of(obj)
    return f"{obj['apiVersion']}{obj['kind']}{key.name}{key.namespace}"


class ComposedResourceApplier:
    """Writes one XR's composed resources. `unsynced` says which were left out, and why."""

    def __init__(self, definition: Definition, composite: ReconciledObject) -> None:
        self._definition = definition
        self._composite = composite
        self._client = composite.context.client
        self.kinds = KindCache(self._client)
        digest = names.digest(definition.composite.name, str(composite.context.key), length=64)
        self._manager = field_ownership.MANAGER_PREFIX + digest
        self.found = list(observed.existing(self.kinds, definition, composite.obj))
        self.unsynced: dict[str, str] = {}

    def sync(self, rendering: Rendering) -> None:
        """Deletes what was not rendered, saves `resourceRefs`, then applies what was rendered."""
        composite = self._composite
        self.unsynced = dict(rendering.unrendered)
        wanted: dict[str, _Wanted] = {}
        for name, resource in rendering.resources.items():
            with self._step("get", name):
                wanted[name] = self._look_up(resource.object)
        # Delete nothing while a kind is not served: it may be meant to replace what would go.
        is_served = all(self.kinds.of(resource.object) for resource in rendering.resources.values())
        disposable = self.found if is_served else []
        dropped = _dropped(disposable, rendering)
        for old in unwanted(composite.obj, disposable, rendering):
            with self._step("delete", old.name):
                self._delete(old, dropped, native=rendering.native)
        kept = [c.object for c in self.found if c not in dropped or c.name in self.unsynced]
        manifests = [each.manifest for each in wanted.values()]
        with composite.step(REASON, "cannot save resourceRefs"):
            saved = self.save_references(_in_order(kept, manifests, native=rendering.native))
        # That write would have conflicted with a deletion of the composite.
        if not saved and not all(each.current for each in wanted.values()):
            with composite.step(REASON, "cannot read the composite resource"):
                self._must_be_live()
        for name, each in wanted.items():
            with self._step("apply", name):
                self._apply(each, lenient=rendering.native)

    @contextmanager
    def _step(self, verb: str, name: str) -> Iterator[None]:
        with self._composite.step(REASON, f'cannot {verb} composed resource "{name}"'):
            try:
                yield
            except _RefusedError as error:
                self.unsynced[name] = str(error)

    def _look_up(self, manifest: Object) -> _Wanted:
        kind = self.kinds.of(manifest)
        if kind is None:
            missing = f"{manifest['kind']} of {manifest['apiVersion']}"
            raise _RefusedError(f"the cluster serves no {missing}: install its CRD")
        for resource in self.found:
            if (resource.kind, Key.of(resource.object)) == (kind, Key.of(manifest)):
                return _Wanted(kind, manifest, resource.object)
        return _Wanted(kind, manifest, self._find_adoptable(kind, Key.of(manifest)))

    def _find_adoptable(self, kind: Kind, key: Key) -> Object | None:
        """The object of that name, if the composite has it or may adopt it."""
        current = self._client.find(kind, key)
        if current and (why := adoption_refusal(current, self._composite.obj)):
            raise _RefusedError(why)
        return current

    def _delete(
        self, resource: ComposedResource, dropped: list[ComposedResource], *, native: bool
    ) -> None:
        if meta.is_deleting(resource.object):
            return
        # In a pipeline, as in Crossplane, a nested XR stays until all that it composed is gone.
        propagation = "Background" if native else "Foreground"
        try:
            read = (
                self._detach(resource)
                if _is_usage_whose_user_stays(resource, dropped)
                else resource.object
            )
            self._client.delete(resource.kind, Key.of(read), read=read, propagation=propagation)
        except NotFoundError:
            return
        except ApiError as error:
            # The Usage that blocks this deletion may be deleted next.
            if marks.PREFIX in str(error):
                raise _RefusedError(f"cannot delete it: {error}") from error
            raise
        self._composite.normal(REASON, f"Deleted {meta.describe(resource.object)}")

    def _detach(self, usage: ComposedResource) -> Object:
        """Removes a Usage's composite label, with which it would wait for its user's deletion."""
        version = usage.object["metadata"]["resourceVersion"]
        metadata = {"resourceVersion": version, "labels": {meta.COMPOSITE: None}}
        return self._client.patch(usage.kind, Key.of(usage.object), {"metadata": metadata})

    def save_references(self, manifests: list[Object]) -> bool:
        """Saves `resourceRefs` if they have changed, and says whether they had."""
        composite = self._composite
        entries = [self._reference(each) for each in manifests]
        if entries == (self._definition.machinery(composite.obj).get("resourceRefs") or []):
            return False
        composite.patch(spec=self._definition.as_spec({"resourceRefs": entries}))
        return True

    def _must_be_live(self) -> None:
        lifecycle.must_be_live(self._client, self._composite.kind, self._composite.obj)

    def _reference(self, manifest: Object) -> Object:
        reference = meta.reference_to(manifest)
        reference.pop("uid", None)
        if self._composite.kind.namespaced:
            reference.pop("namespace", None)
        return reference

    def _apply(self, wanted: _Wanted, *, lenient: bool) -> None:
        kind, manifest, current = wanted.kind, wanted.manifest, wanted.current
        if current and managed_fields.is_applied(manifest, current, self._manager):
            return
        if lenient:
            manifest = self._without_unknown_fields(kind, manifest)
        try:
            # The resource's own controller may have written to it during rendering.
            with suppress(ConflictError):
                apply.if_changed(self._client, kind, manifest, current, self._manager)
                return
            if not (current := self._find_adoptable(kind, Key.of(manifest))):
                self._must_be_live()
            apply.if_changed(self._client, kind, manifest, current, self._manager)
        except ApiError as error:
            # An apply that does not fit the schema is answered with a 500.
            if error.status in _REFUSAL_STATUSES or "typed patch object" in str(error):
                raise _RefusedError(str(error)) from error
            raise

    def _without_unknown_fields(self, kind: Kind, manifest: Object) -> Object:
        """Drops fields that the CRD lacks, as Crossplane did for Resources-mode Compositions."""
        crd = self._client.find(CRD, Key("", kind.name))
        for version in dig(crd, "spec", "versions") or []:
            if version["name"] == kind.version:
                schema = version["schema"]["openAPIV3Schema"] | {pruning.EMBEDDED: True}
                return dict(pruning.pruned(schema, manifest))
        return manifest
