"""The CRDs of the fleet, and of the idle kinds that providers bring with them."""

import random

from benchmarks.fleet import (
    CLAIMS,
    CLOUD,
    COMPOSITES,
    COMPOSITION,
    CONFIG,
    DEFINITION,
    MANAGED,
    PROVIDER,
    SETTINGS,
    kind_in,
    uid,
)
from reconcilers.resource.keys import Kind, Object

_COLUMNS = {
    "SYNCED": ".status.conditions[?(@.type=='Synced')].status",
    "READY": ".status.conditions[?(@.type=='Ready')].status",
    "EXTERNAL-NAME": r".metadata.annotations.crossplane\.io/external-name",
}
_PROSE = (
    "Applies to the resource from its next maintenance window, unless the change is asked for at"
    " once. If it is left out, the service chooses a value and reports it in the status."
)


def crds(count: int = 900) -> list[Object]:
    """Those in use come first, however small `count` is. The rest are idle managed kinds."""
    definition = "CompositeResourceDefinition"
    found = [
        _crd(PROVIDER, "pkg", _open()),
        _crd(CONFIG, "provider", _open("credentials")),
        _crd(COMPOSITION, "crossplane", _open()),
        _crd(DEFINITION, "crossplane", _open()),
    ]
    for stack, kinds in MANAGED.items():
        owner = _owner(DEFINITION.api_version, definition, COMPOSITES[stack].name)
        found += [
            _crd(CLAIMS[stack], "claim", _open("resourceRef", "compositionRef"), owner),
            _crd(COMPOSITES[stack], "composite", _open("resourceRefs", "compositionRef"), owner),
            *(_managed_crd(kind, kinds[0], stack.lower()) for kind in kinds),
        ]
    for number in range(count - len(found)):
        group = f"service{number // 10}.{CLOUD}"
        kind, first = kind_in(group, f"Part{number}"), kind_in(group, f"Part{number // 10 * 10}")
        found.append(_managed_crd(kind, first, "family"))
    return found


def _crd(
    kind: Kind,
    category: str,
    spec: Object,
    owner: Object | None = None,
    status: Object | None = None,
) -> Object:
    schema = _mapping(spec=spec, status=status or _open())
    columns = [{"name": name, "type": "string", "jsonPath": at} for name, at in _COLUMNS.items()]
    columns.append({"name": "AGE", "type": "date", "jsonPath": ".metadata.creationTimestamp"})
    version = {
        "name": kind.version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}},
        "additionalPrinterColumns": columns,
    }
    names = {"kind": kind.kind, "plural": kind.plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": kind.name, "ownerReferences": [owner] if owner else []},
        "spec": {
            "group": kind.group,
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "names": names | {"categories": sorted({"crossplane", category})},
            "versions": [version],
        },
    }


def _managed_crd(kind: Kind, parent: Kind, provider: str) -> Object:
    """About 15 KB, mostly descriptions, as a generated provider's are."""
    types = {str: "string", int: "integer", bool: "boolean"}
    text = {"type": "string", "description": _PROSE}
    settings: Object = {name: text | {"type": types[type(v[0])]} for name, v in SETTINGS.items()}
    settings |= {f"option{number}": text for number in range(6)}
    settings |= {"tags": _open(), "parentId": text}
    target = f"a {parent.kind} in {parent.group.partition('.')[0]} to populate parentId."
    references = {
        "parentIdRef": _mapping(name=text, policy=_open())
        | {"description": f"Reference to {target}"},
        "parentIdSelector": _mapping(matchControllerRef={"type": "boolean"}, matchLabels=_open())
        | {"description": f"Selector for {target}"},
    }
    spec = _mapping(
        forProvider=_mapping(**settings, **references),
        initProvider=_mapping(**settings, **references),
        providerConfigRef=_mapping(name=text),
        writeConnectionSecretToRef=_mapping(name=text, namespace=text),
        deletionPolicy=text,
        managementPolicies={"type": "array", "items": {"type": "string"}},
    )
    status = _open() | _mapping(atProvider=_open() | _mapping(**settings))
    owner = _owner(PROVIDER.api_version, PROVIDER.kind, f"provider-{provider}")
    return _crd(kind, "managed", spec, owner, status)


def _owner(api_version: str, kind: str, name: str) -> Object:
    """The uid is made up, so a cluster's garbage collector would remove the CRD."""
    made_up = uid(random.Random(name))
    return {
        "apiVersion": api_version,
        "kind": kind,
        "name": name,
        "uid": made_up,
        "controller": True,
    }


def _mapping(**properties: Object) -> Object:
    return {"type": "object", "properties": properties}


def _open(*declared: str) -> Object:
    """A mapping that keeps whatever it is given."""
    anything: Object = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    fields = {name: {"x-kubernetes-preserve-unknown-fields": True} for name in declared}
    return anything | ({"properties": fields} if fields else {})
