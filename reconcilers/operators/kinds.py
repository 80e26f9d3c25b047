"""A kind of your own, and its CRD."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

from reconcilers.resource import crds, schema
from reconcilers.resource.crds import Column
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.schema import Model
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration

S = TypeVar("S")

# Status fields that every custom kind has.
OBSERVED = "observedGeneration"
DESCENDANTS = "descendants"

_ANY_FIELDS = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_DEFAULT_COLUMNS = (crds.READY_COLUMN, crds.SYNCED_COLUMN, crds.AGE_COLUMN)


class _Descendant(crds.ObjectRef):
    watch: bool | None = None
    """False if the kind is not watched for the sake of this object."""


@dataclass(frozen=True)
class Version:
    """Another version of a kind. Nothing converts between versions, so all have the same fields."""

    name: str
    _: KW_ONLY
    served: bool = True
    deprecated: str = ""
    """The warning that clients get when they use this version."""
    columns: Sequence[Column] | None = None


@dataclass(frozen=True)
class CustomKind(Generic[S]):
    """A kind declared from types. The version in `api_version` is the one that is stored.

    With `dict` as its spec, the kind takes any fields in its spec and its status.
    """

    api_version: str
    name: str
    spec: type[S]
    status: type[Model] | None = None
    _: KW_ONLY
    namespaced: bool = True
    plural: str | None = None
    short_names: Sequence[str] = ()
    categories: Sequence[str] = ()
    columns: Sequence[Column] = ()
    versions: Sequence[Version] = ()

    def __post_init__(self) -> None:
        for model in (Model if self.spec is dict else self.spec, self.status or Model):
            if not (isinstance(model, type) and issubclass(model, Model)):
                raise TypeError(f"{self.name}: {model!r} is not a subclass of reconcilers.Model")
        if isinstance(self.short_names, str):
            raise TypeError(f"{self.name}: short_names must be a list")
        names = [self.kind.version, *(version.name for version in self.versions)]
        if len(set(names)) < len(names):
            raise ValueError(f"{self.name}: a version is declared twice, in {', '.join(names)}")
        self.crds()  # so that a type which a CRD cannot hold fails where it is declared

    @property
    def kind(self) -> Kind:
        return crds.kind_of(self.api_version, self.name, self.plural, namespaced=self.namespaced)

    def crds(self) -> Iterable[Object]:
        model: Any = self.spec
        if model is dict:
            spec, description = {"description": "What is wanted.", **_ANY_FIELDS}, None
        else:
            spec, description = crds.fields("What is wanted.", model), model.__doc__
        crd = crds.build(
            self.kind,
            description=inspect.cleandoc(description or f"A {self.name}."),
            # Without a default of its own, an absent spec would not get its fields' defaults.
            properties={
                "spec": spec if spec.get("required") else spec | {"default": {}},
                "status": self._status_schema(),
            },
            required=["spec"] if spec.get("required") else [],
        )
        names, (stored,) = crd["spec"]["names"], crd["spec"]["versions"]
        del names["categories"]
        for field, values in (("categories", self.categories), ("shortNames", self.short_names)):
            if values:
                names[field] = list(values)
        crd["spec"]["versions"] = [
            stored | self._version(version)
            for version in (Version(self.kind.version), *self.versions)
        ]
        return [crd]

    def controllers(self, peers: Sequence[Declaration]) -> Iterable[Controller]:
        return ()

    def _status_schema(self) -> Object:
        # No field is required: a reconcile that fails has only its conditions to write.
        own = schema.of(self.status)["properties"] if self.status else {}
        status = crds.status(bindable=False)
        status["properties"][OBSERVED] = {
            "type": "integer",
            "format": "int64",
            "description": "The last generation for which every step succeeded.",
        }
        status["properties"][DESCENDANTS] = {
            "type": "array",
            "items": schema.of(_Descendant),
            "description": "The objects that it owns.",
        }
        if taken := own.keys() & status["properties"].keys():
            raise TypeError(f"{self.name}: every status has {', '.join(sorted(taken))} already")
        status["properties"] |= own
        if self.spec is dict:
            status |= _ANY_FIELDS
            status["properties"]["conditions"]["items"] |= {**_ANY_FIELDS, "required": ["type"]}
        return status

    def _version(self, version: Version) -> Object:
        columns = list(self.columns if version.columns is None else version.columns)
        declared = {column.name.upper() for column in columns}
        columns += [column for column in _DEFAULT_COLUMNS if column.name not in declared]
        entry: Object = {
            "name": version.name,
            "served": version.served,
            "storage": version.name == self.kind.version,
            "additionalPrinterColumns": [crds.printer_column(column) for column in columns],
        }
        if version.deprecated:
            entry |= {"deprecated": True, "deprecationWarning": version.deprecated}
        return entry


def plain(kind: Kind | CustomKind[Any]) -> Kind:
    if not isinstance(kind, Kind | CustomKind):
        raise TypeError(f"{kind!r} is neither a Kind nor a CustomKind")
    return kind if isinstance(kind, Kind) else kind.kind
