"""What an Operator SDK project keeps beside its watches file: CRDs and a role."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, model_validator

from reconcilers.resource import manifests, rbac, schema
from reconcilers.resource.keys import CRD
from reconcilers.resource.manifests import Document
from reconcilers.resource.paths import dig
from reconcilers.resource.rbac import Rule

CRDS = "config/crd/bases"
ROLE = "config/rbac/role.yaml"


class _PolicyRule(schema.Model):
    api_groups: list[str] = Field(default_factory=list)
    resources: list[str] = Field(default_factory=list)
    resource_names: list[str] = Field(default_factory=list)
    urls: list[str] = Field(default_factory=list, alias="nonResourceURLs")
    verbs: list[str]

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if not (self.urls or (self.api_groups and self.resources)):
            raise ValueError("a rule needs apiGroups and resources, or nonResourceURLs")
        return self


class _Role(schema.Model):
    rules: list[_PolicyRule] | None = None


def crds(folder: Path) -> dict[tuple[str, str], Document]:
    """The project's CRDs by group and kind. Raises `ReadError` for a bad file."""
    if not (folder / CRDS).exists():
        return {}
    return {
        (
            str(dig(found.object, "spec", "group")),
            str(dig(found.object, "spec", "names", "kind")),
        ): found
        for found in manifests.read_folder(folder / CRDS)
        if CRD.matches(found.object)
    }


def rules(folder: Path) -> list[Rule]:
    """The rules of the project's roles. Raises `ReadError` for a bad file."""
    if not (folder / ROLE).exists():
        return []
    found: list[Rule] = []
    for document in manifests.read_file(folder / ROLE):
        try:
            role = schema.load(_Role, document.object)
        except ValidationError as error:
            raise document.error(schema.explain(error), "rules") from None
        for rule in role.rules or ():
            found += rbac.parse(rule.model_dump(by_alias=True))
    return found
