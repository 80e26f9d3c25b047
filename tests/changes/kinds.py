"""Kinds with real schemas, in a group that no controller serves."""

from reconcilers.resource.keys import SECRET
from tests.mirror import rows
from xplane_admin.analysis.kinds.classify import classify

GROUP = "changes.example.org"
_ANY = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def _crd(kind, category, namespaced, **fields):
    crd = rows.crd(kind, group=GROUP, namespaced=namespaced, categories=[category])
    spec = {"type": "object", "properties": fields}
    schema = {"type": "object", "properties": {"spec": spec, "status": _ANY}}
    crd["spec"]["versions"][0] |= {
        "schema": {"openAPIV3Schema": schema},
        "subresources": {"status": {}},
    }
    return crd


CRDS = [
    _crd(
        "Shop",
        "claim",
        True,
        size={"type": "integer", "maximum": 100},
        tier={"type": "string", "default": "basic"},
        password={"type": "string", "pattern": "^[a-z0-9-]+$"},
        token={"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
        parameters=_ANY,
        resourceRef=_ANY,
        compositionRef=_ANY,
        writeConnectionSecretToRef=_ANY,
    ),
    _crd(
        "Disk",
        "managed",
        False,
        forProvider=_ANY,
        deletionPolicy={"type": "string"},
        writeConnectionSecretToRef=_ANY,
    ),
]
KINDS = {info.kind.kind: info.kind for info in map(classify, CRDS)} | {"Secret": SECRET}


def shop(namespace, name="web", **spec):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": f"{GROUP}/v1", "kind": "Shop", "metadata": metadata, "spec": spec}


def disk(name, **metadata):
    head = {"apiVersion": f"{GROUP}/v1", "kind": "Disk", "metadata": {"name": name, **metadata}}
    return head | {"spec": {"forProvider": {"region": "eu"}}}
