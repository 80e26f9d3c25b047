"""CRDs with reference fields, and Crossplane's own, to go with tests/mirror/rows.py.

managed("Subnet", vpcId="Reference to a VPC to populate vpcId.")
"""

from tests.mirror import rows

EXTENSIONS = "apiextensions.crossplane.io"
PACKAGES = "pkg.crossplane.io"
PROTECTION = "protection.crossplane.io"
OPERATIONS = "ops.crossplane.io"

_CORE = {
    EXTENSIONS: "Composition CompositionRevision CompositeResourceDefinition EnvironmentConfig"
    " ManagedResourceDefinition",
    PACKAGES: "Provider ProviderRevision Configuration ConfigurationRevision Function Lock",
    PROTECTION: "ClusterUsage",
    OPERATIONS: "Operation CronOperation",
}
CORE = [
    *(rows.crd(kind, group=group) for group, kinds in _CORE.items() for kind in kinds.split()),
    rows.crd("Usage", group=PROTECTION, namespaced=True),
]


def mapping(*names, description="", **properties):
    properties = {name: {"type": "string"} for name in names} | properties
    return {"type": "object", "description": description, "properties": properties}


def listed(item):
    return {"type": "array", "description": item["description"], "items": item}


def reference(stem, description=""):
    """A value with its two companions."""
    return {
        stem: {"type": "string"},
        f"{stem}Ref": mapping("name", "namespace", "policy", description=description),
        f"{stem}Selector": mapping("matchLabels", "matchControllerRef"),
    }


def managed(kind, properties=None, *, group=rows.GROUP, namespaced=False, **descriptions):
    """`properties` are those of `forProvider`. Each keyword adds a reference to them."""
    crd = rows.crd(
        kind, "spec.providerConfigRef", group=group, namespaced=namespaced, categories=["managed"]
    )
    properties = dict(properties or {})
    for stem, description in descriptions.items():
        properties |= reference(stem, description)
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"] |= dict.fromkeys(["forProvider", "initProvider"], mapping(**properties))
    return crd


def owned(crd, *owners):
    """Each owner is a group, a kind and a name. The first is the controller."""
    crd["metadata"]["ownerReferences"] = [
        {"apiVersion": f"{group}/v1", "kind": kind, "name": name, "controller": index == 0}
        for index, (group, kind, name) in enumerate(owners)
    ]
    return crd
