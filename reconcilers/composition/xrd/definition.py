"""What an XRD says about its composite and its claim."""

from dataclasses import dataclass

from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.paths import dig

LEGACY = "LegacyCluster"


class DefinitionError(ValueError):
    """An XRD cannot be used. The text is one line, fit for a user."""


@dataclass(frozen=True)
class Definition:
    """An XRD of either API version, from the cluster or from a file."""

    xrd: Object

    @property
    def spec(self) -> Object:
        return self.xrd.get("spec") or {}

    @property
    def scope(self) -> str:
        default = "Namespaced" if self.xrd["apiVersion"].endswith("/v2") else LEGACY
        return self.spec.get("scope") or default

    @property
    def is_legacy(self) -> bool:
        return self.scope == LEGACY

    @property
    def version(self) -> Object:
        """The referenceable version: the one that is stored, and that Compositions refer to."""
        found = [each for each in self.spec.get("versions") or [] if each.get("referenceable")]
        if len(found) != 1:
            raise DefinitionError(f"exactly one version must be referenceable, not {len(found)}")
        version: Object = found[0]
        return version

    @property
    def composite(self) -> Kind:
        return self._kind(self.spec["names"], namespaced=self.scope == "Namespaced")

    @property
    def claim(self) -> Kind | None:
        names = self.spec.get("claimNames")
        return self._kind(names, namespaced=True) if names else None

    def machinery(self, composite: Object) -> Object:
        """The part of a composite's spec that holds `compositionRef`, `resourceRefs` and so on."""
        return dig(composite, "spec", *(() if self.is_legacy else ("crossplane",))) or {}

    def as_spec(self, machinery: Object) -> Object:
        """The reverse of `machinery`: nests those fields as a composite's spec has them."""
        return machinery if self.is_legacy else {"crossplane": machinery}

    def _kind(self, names: Object, *, namespaced: bool) -> Kind:
        group, version = self.spec["group"], self.version["name"]
        return Kind(group, version, names["kind"], names["plural"], namespaced)
