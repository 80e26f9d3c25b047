"""The fields by which a managed kind refers to others, read from its CRD.

A CRD can run to a megabyte, so only a few words are kept of each field.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pydantic

from reconcilers.resource.crds import StatedReference
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields

_MAX_DEPTH = 32
_MAX_MENTIONS = 12

_PARAMETERS = ("forProvider", "initProvider")
# A classic kind may keep its parameters directly in `spec`, among these.
_STANDARD_REFS = ("claimRef", "classRef", "providerRef", "providerConfigRef")
_CONNECTION = ("writeConnectionSecretToRef", "publishConnectionDetailsTo")

_KEY_SELECTORS = {"configMapKeyRef", "secretKeyRef"}

_REF = re.compile(r"(.+)Refs?")
_GENERATED = re.compile(
    r"(?:References? to|Selector for) (?:an? )?(?:list of )?(?P<kind>[A-Z]\w*)"
    r"(?: in (?P<service>[a-z0-9-]+))? to populate (?P<value>\w+)"
)
# Capitalised words, but not "this Instance" or "the Cluster field", which are no targets.
_NAMES = re.compile(r"(?<= )(this )?([A-Z]\w*+(?: [A-Z]\w*+)*+)( field)?")
_STATED = pydantic.TypeAdapter(list[StatedReference])


class ReferenceField(NamedTuple):
    parent: str
    """The dotted path of the mapping that holds the three fields below."""
    ref: str
    selector: str = ""
    value: str = ""
    described: tuple[str, str] | None = None
    """The service, if given, and the kind that a generated description names."""
    mentions: tuple[str, ...] = ()
    """What a hand-written description names that could be a kind, likeliest first."""

    # Unless the CRD states the kind, the rest is filled in once the provider's others are known.
    kinds: tuple[tuple[str, str], ...] = ()
    inferred: str = ""
    namespaced: bool = False

    @property
    def path(self) -> str:
        return f"{self.parent}.{self.ref}"

    @property
    def stem(self) -> str:
        return self.ref.removesuffix("s").removesuffix("Ref")


class SchemaReferences(NamedTuple):
    references: tuple[ReferenceField, ...]
    """To other managed resources."""
    secrets: tuple[str, ...]
    """The paths of the references to Secrets."""
    config_maps: tuple[str, ...]


def read(schema: Object, *, classic: bool) -> SchemaReferences:
    spec = _properties(fields.mapping(schema, "properties.spec"))
    if classic:
        spec = {name: spec[name] for name in spec if name not in (*_STANDARD_REFS, *_CONNECTION)}
    else:
        spec = {name: spec[name] for name in _PARAMETERS if name in spec}
    found: list[ReferenceField] = []
    secrets: list[str] = []
    config_maps: list[str] = []
    for parent, siblings in _mappings("spec", spec, 0):
        for name in filter(_REF.fullmatch, siblings):
            if _is_key_selector(name, siblings):
                (secrets if name == "secretKeyRef" else config_maps).append(f"{parent}.{name}")
            elif field := _field(parent, name, siblings, classic=classic):
                found.append(field)
            elif _is_secret(name, _properties(siblings[name])):
                secrets.append(f"{parent}.{name}")
    found.sort(key=lambda field: field.path)
    return SchemaReferences(tuple(found), tuple(sorted(secrets)), tuple(sorted(config_maps)))


def with_stated(
    found: tuple[ReferenceField, ...], annotation: str, *, namespaced: bool
) -> tuple[ReferenceField, ...]:
    """Replaces inferred reference fields with those that the CRD's annotation states. An invalid
    annotation is ignored."""
    try:
        stated = _STATED.validate_json(annotation)
    except pydantic.ValidationError:
        return found
    known = {field.path: field for field in found}
    for path, group, kind, value, selector in stated:
        parent, _, ref = path.rpartition(".")
        known[path] = ReferenceField(
            parent, ref, selector, value, kinds=((group, kind),), namespaced=namespaced
        )
    return tuple(known[path] for path in sorted(known))


def _properties(schema: object) -> Object:
    """The properties of a mapping's schema, or of a list's items."""
    return fields.mapping(schema, "properties") or fields.mapping(schema, "items.properties")


def _mappings(path: str, properties: Object, depth: int) -> Iterator[tuple[str, Object]]:
    yield path, properties
    for name, schema in properties.items():
        if depth < _MAX_DEPTH and (below := _properties(schema)):
            yield from _mappings(f"{path}.{name}", below, depth + 1)


def _is_key_selector(name: str, siblings: Object) -> bool:
    """Whether a field selects a key of a Kubernetes Secret or ConfigMap. Cloud Run's `secretKeyRef`
    does not: it has no namespace, and no `configMapKeyRef` beside it."""
    shape = _properties(siblings[name]).keys()
    is_local = "namespace" in shape or siblings.keys() >= _KEY_SELECTORS
    return name in _KEY_SELECTORS and {"name", "key"} <= shape and is_local


def _is_secret(name: str, properties: Object) -> bool:
    return "name" in properties and name.lower().removesuffix("s").endswith("secretref")


def _field(parent: str, name: str, siblings: Object, *, classic: bool) -> ReferenceField | None:
    shape = _properties(siblings[name]).keys()
    if "name" not in shape or not shape <= {"name", "namespace", "policy"}:
        return None
    field = ReferenceField(parent, name)
    generated = _GENERATED.search(_description(siblings[name]))
    selector = _selector(field.stem, generated["value"] if generated else "", siblings)
    # A provider's own data can look the same. Only classic references come with nothing else.
    if not (selector or "policy" in shape or (classic and not _is_secret(name, {"name": {}}))):
        return None
    descriptions = _description(siblings.get(selector)), _description(siblings[name])
    generated = generated or _GENERATED.search(descriptions[0])
    stem = field.stem
    values = generated["value"] if generated else "", stem, f"{stem}s", f"{stem}Id", f"{stem}Ids"
    field = field._replace(selector=selector, value=next((v for v in values if v in siblings), ""))
    if generated:
        return field._replace(described=(generated["service"] or "", generated["kind"]))
    mentions = dict.fromkeys(name for words in descriptions for name in _mentions(words))
    return field._replace(mentions=tuple(mentions)[:_MAX_MENTIONS])


def _selector(stem: str, value: str, siblings: Object) -> str:
    stems = stem, f"{stem}s", stem.removesuffix("s"), value, value.removesuffix("s")
    names = (f"{stem}Selector" for stem in stems)
    return next((n for n in names if "matchControllerRef" in _properties(siblings.get(n))), "")


def _description(schema: object) -> str:
    return " ".join(fields.text(schema, "description")[:1000].split())


def _mentions(description: str) -> Iterator[str]:
    """Of "a Security Group", first `SecurityGroup` and then `Group`."""
    for this, name, field in _NAMES.findall(description):
        if not this and not field:
            words = name.split()
            yield from ("".join(words[start:]) for start in range(len(words)))
