"""The reference provider's CRDs, in the shape that a real provider's generator gives them.

Nothing here comes from `reconcilers`, so the console sees these kinds as it sees anybody else's.
"""

VERSION = "v1alpha1"

_TEXT = {"type": "string"}
_NUMBER = {"type": "integer", "format": "int64"}


def _object(properties, *required, **more):
    listed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": properties, **listed, **more}


def _texts(*names):
    return _object(dict.fromkeys(names, _TEXT), *names)


def _one_of(*values, **more):
    return {"type": "string", "enum": list(values), **more}


def _list_of(item, **more):
    return {"type": "array", "items": item, **more}


def _column(name, path, type="string", **more):
    return {"name": name, "jsonPath": path, "type": type, **more}


_AGE = _column("AGE", ".metadata.creationTimestamp", "date")
_POLICY = _object(
    {
        "resolution": _one_of("Required", "Optional", default="Required"),
        "resolve": _one_of("Always", "IfNotPresent"),
    }
)
_CONDITION = _object(
    dict.fromkeys(("type", "status", "reason", "message"), _TEXT)
    | {"lastTransitionTime": _TEXT | {"format": "date-time"}, "observedGeneration": _NUMBER},
    *("lastTransitionTime", "reason", "status", "type"),
)
_CONDITIONS = _list_of(
    _CONDITION, **{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
)


def _reference(**more):
    return _object({"name": _TEXT, "policy": _POLICY, **more}, "name")


def _config_reference(namespaced):
    return _texts("kind", "name") if namespaced else _reference()


def _crd(group, kind, namespaced, category, columns, schema):
    head = {"apiVersion": _TEXT, "kind": _TEXT, "metadata": {"type": "object"}}
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": columns,
        "subresources": {"status": {}} if "status" in schema["properties"] else {},
        "schema": {"openAPIV3Schema": schema | {"properties": head | schema["properties"]}},
    }
    names = {
        "kind": kind,
        "listKind": f"{kind}List",
        "singular": kind.lower(),
        "plural": f"{kind.lower()}s",
        "categories": ["crossplane", category, "reference"],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{group}"},
        "spec": {
            "group": group,
            "names": names,
            "scope": "Namespaced" if namespaced else "Cluster",
            "versions": [version],
        },
    }


def _parameters(namespaced):
    namespace = {"namespace": _TEXT} if namespaced else {}
    reference = _reference(**namespace)
    selector = _object(
        {
            "matchControllerRef": {"type": "boolean"},
            "matchLabels": {"type": "object", "additionalProperties": _TEXT},
            "policy": _POLICY,
            **namespace,
        }
    )
    # The console reads the kind of a reference's target from these descriptions.
    parent, peers = (f"Network in net to populate {name}." for name in ("parentId", "peerIds"))
    return _object(
        {
            "size": _NUMBER,
            "tier": _TEXT,
            "parentId": _TEXT,
            "parentIdRef": reference | {"description": f"Reference to a {parent}"},
            "parentIdSelector": selector | {"description": f"Selector for a {parent}"},
            "peerIds": _list_of(_TEXT),
            "peerIdRefs": _list_of(reference, description=f"References to {peers}"),
            "peerIdSelector": selector | {"description": f"Selector for a list of {peers}"},
        }
    )


def network(group, *, namespaced):
    actions = _one_of("Observe", "Create", "Update", "Delete", "LateInitialize", "*")
    config = {"name": "default"} | ({"kind": "ClusterProviderConfig"} if namespaced else {})
    spec = {
        "forProvider": _parameters(namespaced),
        "managementPolicies": _list_of(actions, default=["*"]),
        "providerConfigRef": _config_reference(namespaced) | {"default": config},
        "writeConnectionSecretToRef": _texts("name") if namespaced else _texts("name", "namespace"),
    }
    if not namespaced:
        spec["deletionPolicy"] = _one_of("Orphan", "Delete", default="Delete")
    status = {
        "atProvider": _object({"id": _TEXT, "size": _NUMBER, "tier": _TEXT, "state": _TEXT}),
        "conditions": _CONDITIONS,
        "lastHandledReconcileAt": _TEXT,
        "observedGeneration": _NUMBER,
    }
    columns = [
        _column("SYNCED", ".status.conditions[?(@.type=='Synced')].status"),
        _column("READY", ".status.conditions[?(@.type=='Ready')].status"),
        _column("EXTERNAL-NAME", r".metadata.annotations.crossplane\.io/external-name"),
        _AGE,
    ]
    schema = _object({"spec": _object(spec, "forProvider"), "status": _object(status)}, "spec")
    schema["description"] = "A Network is a network in the scripted external system."
    return _crd(group, "Network", namespaced, "managed", columns, schema)


def config(group, kind, *, namespaced):
    credentials = {
        "source": _one_of("None", "Secret"),
        "secretRef": _texts("key", "name", "namespace"),
    }
    spec = _object({"credentials": _object(credentials, "source")}, "credentials")
    status = _object({"conditions": _CONDITIONS, "users": _NUMBER})
    columns = [_AGE, _column("SECRET-NAME", ".spec.credentials.secretRef.name", priority=1)]
    schema = _object({"spec": spec, "status": status}, "spec")
    return _crd(group, kind, namespaced, "provider", columns, schema)


def usage(group, *, namespaced):
    resource = _texts("apiVersion", "kind", "name")
    resource["properties"]["uid"] = _TEXT
    fields = {"providerConfigRef": _config_reference(namespaced), "resourceRef": resource}
    columns = [
        _AGE,
        _column("CONFIG-NAME", ".providerConfigRef.name"),
        _column("RESOURCE-KIND", ".resourceRef.kind"),
        _column("RESOURCE-NAME", ".resourceRef.name"),
    ]
    schema = _object(fields, *fields)
    return _crd(group, "ProviderConfigUsage", namespaced, "provider", columns, schema)
