"""The types of the fields that we read in a bundle. Any other field may hold anything."""

from typing import Any

import pydantic
from pydantic.alias_generators import to_camel

from reconcilers.resource.manifests import Document


class _Shape(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, strict=True)


class _Named(_Shape):
    name: str


class _Descriptor(_Shape):
    path: str


class _Resource(_Shape):
    kind: str


class _Described(_Named):
    kind: str
    version: str
    resources: list[_Resource] | None = None
    spec_descriptors: list[_Descriptor] | None = None
    status_descriptors: list[_Descriptor] | None = None


class _Apis(_Shape):
    owned: list[_Described] | None = None
    required: list[_Described] | None = None


class _InstallMode(_Shape):
    type: str
    supported: bool


class _Deployment(_Named):
    spec: dict[str, Any]


class _Permission(_Shape):
    service_account_name: str
    rules: list[dict[str, Any]] | None = None


class _Strategy(_Shape):
    deployments: list[_Deployment] | None = None
    permissions: list[_Permission] | None = None
    cluster_permissions: list[_Permission] | None = None


class _Install(_Shape):
    strategy: str | None = None
    spec: _Strategy | None = None


class _CsvSpec(_Shape):
    version: str | None = None
    replaces: str | None = None
    min_kube_version: str | None = None
    display_name: str | None = None
    description: str | None = None
    keywords: list[str] | None = None
    maintainers: list[dict[str, str]] | None = None
    provider: dict[str, str] | None = None
    related_images: list[dict[str, str]] | None = None
    customresourcedefinitions: _Apis | None = None
    install_modes: list[_InstallMode] | None = None
    install: _Install | None = None


class Csv(_Shape):
    spec: _CsvSpec


class _Names(_Shape):
    kind: str
    plural: str


class _CrdSpec(_Shape):
    group: str
    names: _Names
    versions: list[_Named] | None = None


class Crd(_Shape):
    spec: _CrdSpec


class Example(_Shape):
    api_version: str
    kind: str
    metadata: dict[str, Any] | None = None
    spec: dict[str, Any] | None = None
    status: dict[str, Any] | None = None


def fault(shape: type[pydantic.BaseModel], value: object) -> tuple[str, str] | None:
    """The dotted path of the first field that does not fit, and a sentence that says why."""
    try:
        shape.model_validate(value)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        path = ".".join(map(str, first["loc"]))
        return path, f"{path or 'it'} {_CAUSES.get(first['type'], first['msg'])}."
    return None


def check(shape: type[pydantic.BaseModel], document: Document) -> None:
    """Raises `ReadError` at the line of the first field that does not fit."""
    if found := fault(shape, document.object):
        raise document.error(found[1], found[0])


_CAUSES = {
    "missing": "is missing",
    "string_type": "must be text",
    "bool_type": "must be true or false",
    "list_type": "must be a list",
    "dict_type": "must be a mapping",
    "model_type": "must be a mapping",
}
