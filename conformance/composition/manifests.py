"""The kinds that the cases share, and short ways to write their manifests."""

from reconcilers.resource.keys import CRD

API = "apiextensions.crossplane.io"
GROUP = "cases.xplane-admin.dev"
PROVIDER_GROUP = "provider.cases.xplane-admin.dev"
NAMESPACE = "cases"

TEXT = {"type": "string"}
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def fields(**properties):
    return {"type": "object", "properties": properties}


SCHEMA = fields(
    spec=fields(size={"type": "integer"}, region=TEXT | {"default": "north"}, values=ANYTHING),
    status=fields(id=TEXT, values=ANYTHING),
)


def manifest(api_version, kind, name="", namespace="", *, labels=None, annotations=None, **body):
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    metadata = {field: value for field, value in metadata.items() if value}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def names(kind):
    return {"kind": kind, "plural": f"{kind.lower()}s"}


def version(name="v1", schema=SCHEMA, **more):
    flags = {"served": True, "referenceable": True}
    return {"name": name, **flags, "schema": {"openAPIV3Schema": schema}, **more}


def xrd(kind, *, claim=None, scope=None, schema=SCHEMA, group=GROUP, **spec):
    """An XRD of API version v2 if it has a `scope`, and otherwise of v1."""
    spec = {"group": group, "names": names(kind), "versions": [version(schema=schema)]} | spec
    spec |= {"claimNames": names(claim)} if claim else {}
    spec |= {"scope": scope} if scope else {}
    api_version = f"{API}/{'v2' if scope else 'v1'}"
    name = f"{spec['names']['plural']}.{group}"
    return manifest(api_version, "CompositeResourceDefinition", name, spec=spec)


def provider_crd(group, kind, versions=("v1",), *, namespaced=False, spec=ANYTHING):
    """The CRD of a composed kind that no controller serves. A case sets its objects' status."""
    schema = {"openAPIV3Schema": fields(spec=spec, status=ANYTHING)}
    served = {"served": True, "schema": schema, "subresources": {"status": {}}}
    return manifest(
        CRD.api_version,
        CRD.kind,
        f"{kind.lower()}s.{group}",
        spec={
            "group": group,
            "names": names(kind),
            "scope": "Namespaced" if namespaced else "Cluster",
            "versions": [served | {"name": v, "storage": v == versions[0]} for v in versions],
        },
    )


_PART_SPEC = fields(
    size={"type": "integer", "minimum": 1},
    values=ANYTHING,
    writeConnectionSecretToRef=fields(name=TEXT, namespace=TEXT),
)
PART = provider_crd(PROVIDER_GROUP, "Part", spec=_PART_SPEC)
LOCAL_PART = provider_crd(PROVIDER_GROUP, "LocalPart", namespaced=True, spec=_PART_SPEC)

XAPP = xrd("XApp", claim="App")
XNETWORK = xrd("XNetwork")
SITE = xrd("Site", scope="Namespaced")
REGION = xrd("Region", scope="Cluster")


def instance(definition, name="", *, claim=False, labels=None, annotations=None, **spec):
    """An XR of that XRD, or its claim. A modern XR's `composition…` fields are nested for it."""
    defined = definition["spec"]
    if "scope" in defined:
        machinery = {f: spec.pop(f) for f in list(spec) if f.startswith("composition")}
        spec |= {"crossplane": machinery} if machinery else {}
    return manifest(
        f"{defined['group']}/v1",
        defined["claimNames" if claim else "names"]["kind"],
        name,
        NAMESPACE if claim or defined.get("scope") == "Namespaced" else "",
        labels=labels,
        annotations=annotations,
        spec=spec,
    )


def part(kind="Part", **spec):
    return {"apiVersion": f"{PROVIDER_GROUP}/v1", "kind": kind, "spec": spec}


def local_part(**spec):
    return part("LocalPart", **spec)


def template(name, base, *patches, **more):
    return {"name": name, "base": base, "patches": list(patches), **more}


def ready_template(name, base, *patches, **more):
    """A template whose composed resource is ready as soon as it exists."""
    return template(name, base, *patches, readinessChecks=[{"type": "None"}], **more)


def down(source, target=None, *transforms, **more):
    patch = {"type": "FromCompositeFieldPath", "fromFieldPath": source}
    patch |= {"toFieldPath": target} if target else {}
    return patch | ({"transforms": list(transforms)} if transforms else {}) | more


def up(source, target, *transforms, **more):
    return down(source, target, *transforms, **{"type": "ToCompositeFieldPath"} | more)


def combine(fmt, sources, target, **more):
    variables = [{"fromFieldPath": source} for source in sources]
    how = {"variables": variables, "strategy": "string", "string": {"fmt": fmt}}
    return {"type": "CombineFromComposite", "combine": how, "toFieldPath": target} | more


def transform(kind, /, **settings):
    return {"type": kind, kind: settings}


def formatted(fmt):
    return transform("string", type="Format", fmt=fmt)


def secret_key(name, key=None):
    return {"name": name, "type": "FromConnectionSecretKey", "fromConnectionSecretKey": key or name}


def field_detail(name, path):
    return {"name": name, "type": "FromFieldPath", "fromFieldPath": path}


def fixed_detail(name, value):
    return {"name": name, "type": "FromValue", "value": value}


def named(name):
    return {"name": name}


REQUIRED = {"fromFieldPath": "Required"}
