"""Limits what a namespaced Object may do with credentials from outside its namespace."""

from dataclasses import dataclass
from typing import Self

from reconcilers import FieldPath, Managed
from reconcilers.providers.kubernetes.config import KUBECONFIG, Config
from reconcilers.providers.kubernetes.manifests import Address, Manifest, NotOursError, is_secret
from reconcilers.providers.kubernetes.types import Parameters

# Kubernetes does not let a namespace's editors write these kinds, which grant rights, lift limits,
# or lead traffic into other namespaces.
_FOR_ADMINS = {
    ("", "Endpoints"),
    ("", "LimitRange"),
    ("", "ResourceQuota"),
    ("discovery.k8s.io", "EndpointSlice"),
    ("rbac.authorization.k8s.io", "Role"),
    ("rbac.authorization.k8s.io", "RoleBinding"),
    ("storage.k8s.io", "CSIStorageCapacity"),
}
_TOKEN_OF = FieldPath(("metadata", "annotations", "kubernetes.io/service-account.name"))


@dataclass(frozen=True)
class Confinement:
    namespace: str = ""
    """The Object's namespace, or empty if the Object is not confined."""
    shared: tuple[str, ...] = ()

    @classmethod
    def of(cls, resource: Managed[Parameters]) -> Self:
        config: Config | None = resource.config
        trusted = config.trusted_namespaces if config else None
        shared = config.shared_namespaces if config else None
        acts_as_worker = resource.uses_cluster_config and KUBECONFIG not in resource.credentials
        is_confining = acts_as_worker or trusted is not None or shared is not None
        if not is_confining or {resource.namespace, "*"} & set(trusted or ()):
            return cls()
        return cls(resource.namespace, tuple(shared or ()))

    def must_allow_reading(self, address: Address) -> None:
        if not self.namespace:
            return
        if not address.kind.namespaced:
            raise self._refusal(f"{address} is cluster-scoped")
        if not {address.key.namespace, "*"} & {self.namespace, *self.shared}:
            raise self._refusal(
                f"{address} is outside namespace {self.namespace}",
                f", or {address.key.namespace} to spec.sharedNamespaces",
            )

    def must_allow_writing(self, address: Address, manifest: Manifest) -> None:
        if not self.namespace:
            return
        if (address.kind.group, address.kind.kind) in _FOR_ADMINS:
            raise self._refusal(f"only an admin may write a {address.kind.kind}")
        if is_secret(manifest) and _TOKEN_OF.get(manifest, None) is not None:
            raise self._refusal(f"{address} would get a ServiceAccount's token")

    def _refusal(self, why: str, alternative: str = "") -> NotOursError:
        return NotOursError(
            f"{why}, and this Object's config confines it to its namespace. To allow it, the"
            f" config's owner adds {self.namespace} to spec.trustedNamespaces{alternative}"
        )
