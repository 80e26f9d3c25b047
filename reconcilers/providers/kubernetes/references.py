"""The objects in the control plane that an Object needs. They are read with the worker's rights.

Each gets a finalizer that names the Object, so that it is deleted only after the Object is.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reconcilers import ApiError, Client, FieldPath, FieldPathError
from reconcilers.providers.kubernetes import manifests, privacy
from reconcilers.providers.kubernetes.manifests import Address, Manifest, ObjectError
from reconcilers.providers.kubernetes.types import Reference, Target
from reconcilers.resource import meta

CLUSTER_API = "kubernetes.crossplane.io/v1alpha2"
NAMESPACED_API = "kubernetes.m.crossplane.io/v1alpha1"

# Upstream's schema writes this into references, so exported Objects carry it.
_UNSERVED_API = "kubernetes.crossplane.io/v1alpha1"
_IDENTITY = {
    ("apiVersion",),
    ("kind",),
    ("metadata",),
    ("metadata", "name"),
    ("metadata", "namespace"),
}


def targets(references: Iterable[Reference], namespace: str) -> list[Target]:
    """The objects that the references name, with the defaults for an Object in `namespace`."""
    named = [target for r in references for target in (r.depends_on, r.patches_from) if target]
    return list(dict.fromkeys(_complete(target, namespace) for target in named))


def identity_patches(references: Iterable[Reference]) -> list[Reference]:
    """The references that patch the manifest's apiVersion, kind, name or namespace."""
    return [r for r in references if r.patches_from and _destination(r).segments in _IDENTITY]


@dataclass(frozen=True)
class References:
    """Resolves, holds and releases one Object's references. To hold is to add the finalizer."""

    client: Client
    namespace: str
    uid: str

    def resolve(
        self, references: Sequence[Reference], manifest: Manifest
    ) -> tuple[Manifest, set[str]]:
        """The patched manifest, and the values in it that came from Secrets."""
        manifest, private = copy.deepcopy(manifest), set[str]()
        found = {target: self._require(target) for target in targets(references, self.namespace)}
        for index, reference in enumerate(references):
            if source := reference.patches_from:
                obj = found[_complete(source, self.namespace)]
                try:
                    value = FieldPath.parse(source.field_path).get(obj)
                    _destination(reference).set(manifest, value)
                except FieldPathError as error:
                    raise ObjectError(
                        f"cannot patch from {source.kind} {source.name}: {error}"
                    ) from None
                if source.kind == "Object" and privacy.MASK in privacy.strings(value):
                    raise ObjectError(
                        f"{source.field_path} of Object {source.name} is masked:"
                        " patch from the Secret itself"
                    )
                if _is_private(obj, source.field_path):
                    private.update(privacy.strings(value))
            elif reference.to_field_path or not reference.depends_on:
                needs = "patchesFrom" if reference.to_field_path else "dependsOn or patchesFrom"
                raise ObjectError(f"references[{index}] needs {needs}")
        return manifest, private

    def hold(self, wanted: Iterable[Target]) -> None:
        for _, address, obj in self._existing(wanted):
            # The API server allows no new finalizer once deletion has begun.
            if not self._holds(obj) and not meta.is_deleting(obj):
                self._save(address, obj, [*meta.finalizers(obj), self._finalizer])

    def held(self, candidates: Iterable[Target]) -> list[Target]:
        return [target for target, _, obj in self._existing(candidates) if self._holds(obj)]

    def release(self, candidates: Iterable[Target]) -> None:
        for _, address, obj in self._existing(candidates):
            if self._holds(obj):
                self._save(address, obj, [f for f in meta.finalizers(obj) if f != self._finalizer])

    def within(self, candidates: Iterable[Target], whole: Manifest) -> list[Target]:
        """The candidates that are the object `whole`, or are inside it if it is a Namespace."""
        metadata = whole["metadata"]
        namespace = metadata["name"] if whole.get("kind") == "Namespace" else None
        return [
            target
            for target, address, obj in self._existing(candidates)
            if obj["metadata"].get("uid") == metadata["uid"] or address.key.namespace == namespace
        ]

    @property
    def _finalizer(self) -> str:
        return f"kubernetes.crossplane.io/referred-by-object-{self.uid}"

    def _holds(self, obj: Manifest) -> bool:
        return self._finalizer in meta.finalizers(obj)

    def _save(self, address: Address, read: Manifest, finalizers: list[str]) -> None:
        version = read["metadata"]["resourceVersion"]
        patch = {"metadata": {"resourceVersion": version, "finalizers": finalizers}}
        self.client.patch(*address, patch)

    def _locate(self, target: Target) -> Address:
        address = manifests.locate(
            self.client, target.api_version, target.kind, target.namespace, target.name
        )
        if self.namespace and address.key.namespace != self.namespace:
            raise ObjectError(
                f"{address} is outside namespace {self.namespace},"
                " and a namespaced Object can refer only to objects in its own"
            )
        return address

    def _require(self, target: Target) -> Manifest:
        address = self._locate(target)
        obj = self.client.find(*address)
        if obj is None:
            raise ObjectError(f"{address} does not exist")
        if obj["metadata"].get("uid") == self.uid:
            raise ObjectError("an Object cannot refer to itself")
        return obj

    def _existing(self, candidates: Iterable[Target]) -> Iterator[tuple[Target, Address, Manifest]]:
        """Skips missing and unreadable candidates, so that they cannot block deletion."""
        for target in dict.fromkeys(candidates):
            try:
                address = self._locate(target)
                in_scope = self.client.covers(address.key.namespace)
                obj = self.client.find(*address) if in_scope else None
            except ObjectError:
                continue
            except ApiError as error:
                if error.status == 403:
                    continue
                raise
            if obj:
                yield target, address, obj


def _complete(target: Target, namespace: str) -> Target:
    api_version = target.api_version or (NAMESPACED_API if namespace else CLUSTER_API)
    if (api_version, target.kind) == (_UNSERVED_API, "Object"):
        api_version = CLUSTER_API
    return Target(
        api_version=api_version,
        kind=target.kind,
        name=target.name,
        namespace=target.namespace or namespace,
    )


def _destination(reference: Reference) -> FieldPath:
    assert reference.patches_from
    return FieldPath.parse(reference.to_field_path or reference.patches_from.field_path)


def _is_private(source: Manifest, path: str) -> bool:
    """Whether the path may hold a Secret's content. Name, namespace, uid and labels are public."""
    public = [("metadata", field) for field in ("name", "namespace", "uid", "labels")]
    return privacy.holds_secret(source) and FieldPath.parse(path).segments[:2] not in public
