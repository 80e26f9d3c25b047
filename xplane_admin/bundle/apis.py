"""A bundle's CRDs, and the entries in which its ClusterServiceVersion describes them."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import inflection

from reconcilers.operators import builtin
from reconcilers.resource.keys import Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.plugins import Loaded

_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
_UNTYPED = {_KEEPS_UNKNOWN: True, "nullable": True}
_BUILT_IN = [kind for kind in vars(builtin).values() if isinstance(kind, Kind)]
_CONDITIONS = "urn:alm:descriptor:io.kubernetes.conditions"


def versions(crd: Object) -> dict[str, Object]:
    """The schema of each version, which is empty if there is none."""
    spec = crd["spec"]
    # A v1beta1 CRD may have one version and one schema at its top.
    listed = spec.get("versions") or [{"name": spec.get("version")}]
    shared = dig(spec, "validation", "openAPIV3Schema") or {}
    return {each["name"]: dig(each, "schema", "openAPIV3Schema") or shared for each in listed}


def fields(schema: Object, part: str) -> Object:
    """The schemas of the top-level fields of `spec` or `status`."""
    found = dig(schema, "properties", part, "properties")
    return found if isinstance(found, dict) else {}


def is_example_of(example: Object, crd: Object, version: str) -> bool:
    api_version, kind = f"{crd['spec']['group']}/{version}", crd["spec"]["names"]["kind"]
    return bool((example["apiVersion"], example["kind"]) == (api_version, kind))


def keeps_unknown(schema: Object, part: str) -> bool:
    return bool(dig(schema, "properties", part, _KEEPS_UNKNOWN))


def has_untyped_fields(schema: Object) -> bool:
    """Whether the spec has a field that `bundled` has only listed."""
    return _UNTYPED in fields(schema, "spec").values()


def bundled(generated: Object, old: Object | None, examples: Sequence[Object]) -> Object:
    """The CRD to ship. Where the plug-in has no schema for a spec, the old CRD's schema stays."""
    crd = deepcopy(generated)
    for version, schema in versions(crd).items():
        if old and keeps_unknown(schema, "spec") and not fields(schema, "spec"):
            written = versions(old).get(version, {})
            if fields(written, "spec"):
                schema["properties"]["spec"] = deepcopy(written["properties"]["spec"])
        if not keeps_unknown(schema, "spec"):
            continue
        for example in (each for each in examples if is_example_of(each, crd, version)):
            for name in example.get("spec") or {}:
                # No type is guessed from a sample: a chart may take a list or text for one value.
                listed = schema["properties"]["spec"].setdefault("properties", {})
                listed.setdefault(name, dict(_UNTYPED))
    return crd


def owned(crd: Object, loaded: Loaded, old: Sequence[Object]) -> Iterator[Object]:
    """An entry for each served version. What the old entries say is kept, and added to."""
    name, kind = crd["metadata"]["name"], crd["spec"]["names"]["kind"]
    earlier = [entry for entry in old if entry["name"] == name]
    for version in (each["name"] for each in crd["spec"]["versions"] if each.get("served")):
        schema = versions(crd)[version]
        # A new version starts from what was written about an earlier one.
        same = (entry for entry in earlier if entry["version"] == version)
        entry = dict(next(same, earlier[0] if earlier else {}))
        entry |= {"name": name, "kind": kind, "version": version}
        entry.setdefault("displayName", _title(kind))
        entry.setdefault("description", _summary(schema) or _title(kind))
        made = _made_by(name, loaded) or [{"kind": kind, "name": name, "version": version}]
        entry["resources"] = _extended(entry.get("resources"), made, "kind")
        status = fields(schema, "status")
        if keeps_unknown(schema, "status"):
            status = {"conditions": {}} | status
        for part, known in (("spec", fields(schema, "spec")), ("status", status)):
            derived = [_descriptor(part, name, known[name]) for name in sorted(known)]
            if listed := _extended(entry.get(f"{part}Descriptors"), derived, "path"):
                entry[f"{part}Descriptors"] = listed
        yield entry


def _made_by(crd_name: str, loaded: Loaded) -> list[Object]:
    """The kinds that a CRD's controllers may create."""
    controllers = [c for c in loaded.controllers if c.query and c.query.kind.name == crd_name]
    kinds = {*_BUILT_IN, *(query.kind for c in controllers for query in c.watches)}
    created = {
        (rule.group, resource)
        for controller in controllers
        for rule in controller.rules
        if {"create", "*"} & set(rule.verbs)
        for resource in rule.resources
    }
    return [
        # OLM's name for a resource is that of its CRD, so a built-in kind has none.
        {"kind": kind.kind, "name": "" if kind in _BUILT_IN else kind.name, "version": kind.version}
        for kind in sorted(kinds, key=lambda kind: (kind.kind, kind.api_version))
        if (kind.group, kind.plural) in created
    ]


def _descriptor(part: str, name: str, schema: object) -> Object:
    descriptor: Object = {"path": name, "displayName": _title(name)}
    if description := _summary(schema):
        descriptor["description"] = description
    if (part, name) == ("status", "conditions"):
        descriptor["x-descriptors"] = [_CONDITIONS]
    return descriptor


def _extended(written: list[Object] | None, derived: list[Object], key: str) -> list[Object]:
    taken = {each[key] for each in written or []}
    return [*(written or []), *(each for each in derived if each[key] not in taken)]


def _title(name: str) -> str:
    return inflection.underscore(name).replace("_", " ").title()


def _summary(schema: object) -> str:
    return " ".join(str(dig(schema, "description") or "").partition("\n\n")[0].split())
