"""Finds the objects of one case, by following references from those that the case applied."""

from conformance.composition.manifests import manifest
from reconcilers.composition.kinds import COMPOSITION, COMPOSITION_NAME, REVISION, XRD
from reconcilers.composition.usages.marks import IN_USE
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key
from reconcilers.resource.paths import dig

_REVISION = manifest(REVISION.api_version, REVISION.kind)
_FOREGROUND = "foregroundDeletion"


def identity(obj):
    return obj["kind"], obj["apiVersion"].rpartition("/")[0], Key.of(obj)


def resource_refs(obj):
    found = dig(obj, "spec", "resourceRefs") or dig(obj, "spec", "crossplane", "resourceRefs")
    return found or []


def owners(obj):
    return obj["metadata"].get("ownerReferences") or []


class Tracker:
    """Remembers each object that it has seen, so that one which loses its references is noticed."""

    def __init__(self, engine):
        self._engine = engine
        self._known = {}

    @property
    def known(self):
        return list(self._known.values())

    def add(self, obj):
        self._known.setdefault(identity(obj), obj)

    def read(self, *, live=False):
        """The objects that exist or, unless read `live`, existed a moment ago."""
        look_up = self._engine.find if live else self._engine.peek
        found, pending = {}, self.known
        for obj in pending:
            if identity(obj) in found:
                continue
            seen = found[identity(obj)] = look_up(obj)
            if seen:
                self.add(seen)
                pending += self._referred_to(seen)
        return [seen for seen in found.values() if seen]

    def unlisted(self, objects):
        """Adds and returns the composed resources that their XR's `resourceRefs` leave out."""
        uids = {obj["metadata"]["uid"] for obj in objects}
        searches = {
            (reference["apiVersion"], reference["kind"], label)
            for obj in objects
            for reference in resource_refs(obj)
            if (label := meta.labels(obj).get(meta.COMPOSITE)) and self._engine.kind_of(reference)
        }
        found = [
            obj
            for api_version, kind, label in searches
            for obj in self._engine.labelled(manifest(api_version, kind), {meta.COMPOSITE: label})
        ]
        new = [it for it in found if identity(it) not in self._known]
        new = [it for it in new if any(owner["uid"] in uids for owner in owners(it))]
        for obj in new:
            self.add(obj)
        return new

    def revisions(self, composition):
        return self._engine.labelled(_REVISION, {COMPOSITION_NAME: Key.of(composition).name})

    def _referred_to(self, obj):
        spec, home = obj.get("spec") or {}, Key.of(obj).namespace
        if COMPOSITION.matches(obj):
            yield from self.revisions(obj)
        if XRD.matches(obj):
            for names in filter(None, (spec["names"], spec.get("claimNames"))):
                yield manifest(CRD.api_version, CRD.kind, f"{names['plural']}.{spec['group']}")
        for reference in filter(None, [spec.get("resourceRef"), *resource_refs(obj)]):
            kind = self._engine.kind_of(reference) if reference.get("name") else None
            namespace = (home or reference.get("namespace")) if kind and kind.namespaced else ""
            if kind and (namespace or not kind.namespaced):
                yield manifest(kind.api_version, kind.kind, reference["name"], namespace)
        secret = spec.get("writeConnectionSecretToRef") or {}
        if secret.get("name") and (namespace := home or secret.get("namespace")):
            yield manifest("v1", "Secret", secret["name"], namespace)


def awaits_garbage_collector(objects):
    """The objects with which Kubernetes' garbage collector still has something to do."""
    alive = {obj["metadata"]["uid"]: obj for obj in objects}
    blocked = {o["uid"] for obj in objects for o in owners(obj) if o.get("blockOwnerDeletion")}

    def has_let_go(owner):
        return owner["uid"] not in alive or _FOREGROUND in meta.finalizers(alive[owner["uid"]])

    def is_awaiting(obj):
        finalizers = meta.finalizers(obj)
        if meta.is_deleting(obj):
            is_free = _FOREGROUND in finalizers and obj["metadata"]["uid"] not in blocked
            return is_free or "orphan" in finalizers
        gone = [has_let_go(owner) for owner in owners(obj)]
        # The collector tries to delete an object that is in use, and is refused.
        return any(gone) and not (all(gone) and IN_USE in meta.labels(obj))

    return [meta.describe(obj) for obj in objects if is_awaiting(obj)]


def stragglers(objects):
    """The objects that are not being deleted, though their only owner waits for them to go."""
    waiting = {obj["metadata"]["uid"] for obj in objects if _FOREGROUND in meta.finalizers(obj)}
    alive = (obj for obj in objects if not meta.is_deleting(obj) and len(owners(obj)) == 1)
    return [obj for obj in alive if owners(obj)[0]["uid"] in waiting]
