"""Decides an entry's plural, scope and CRD, which a watches file does not give.

They come from the project's CRD, or else from the cluster, or else from a guess.
"""

import copy
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import inflection
from pydantic import Field, ValidationError

from reconcilers.kube import discovery
from reconcilers.kube.client import Client
from reconcilers.kube.errors import KubeError
from reconcilers.operators import builtin
from reconcilers.operators.kinds import DESCENDANTS, OBSERVED, CustomKind
from reconcilers.operators.watches.entries import AnsibleEntry, Entry
from reconcilers.resource import meta, schema
from reconcilers.resource.keys import CRD, Key, Kind, Object
from reconcilers.resource.manifests import Document
from reconcilers.resource.paths import dig
from reconcilers.runtime import ownership

_STATUS_FIELDS = {"conditions", "lastHandledReconcileAt", DESCENDANTS, OBSERVED}
[_KEEPS_UNKNOWN] = schema.ANYTHING


class WatchedKind(NamedTuple):
    kind: Kind | CustomKind[Any]
    crd: Object | None = None
    """What `install` writes. None for somebody else's kind."""


class _Names(schema.Model):
    plural: str


class _Schema(schema.Model):
    open_api_v3_schema: Object = Field(alias="openAPIV3Schema")


class _Version(schema.Model):
    name: str
    served: bool
    validation: _Schema = Field(alias="schema")


class _Spec(schema.Model):
    names: _Names
    scope: Literal["Namespaced", "Cluster"]
    versions: list[_Version]


def resolve(entry: Entry, own: Document | None, client: Client | None) -> WatchedKind:
    """The entry's kind, given its CRD in the project. Raises ValueError if it cannot be run."""
    if own:
        watched = _from_project(entry, own)
        with suppress(KubeError):  # the project says enough, so an outage need not stop a start
            if client and (live := client.find(CRD, Key.of(own.object))):
                _check_handed_over(entry, live)
        return watched
    served = _served(entry, client) if client else None
    only_observes = isinstance(entry, AnsibleEntry) and not entry.manage_status
    if _is_kubernetes(entry.group) or (only_observes and not client):
        return WatchedKind(served or _guess(entry))
    if client and served:
        live = client.find(CRD, Key("", served.name))
        if live is None or (only_observes and not meta.is_ours(live)):
            return WatchedKind(served)
        _check_handed_over(entry, live)
    found = served or _guess(entry)
    kind = _custom(entry, found.plural, namespaced=found.namespaced)
    [crd] = kind.crds()
    return WatchedKind(kind, _marked(crd, ownership.PERMISSIVE))


def _from_project(entry: Entry, own: Document) -> WatchedKind:
    if own.object["apiVersion"] != CRD.api_version:
        raise own.error(f"Kubernetes serves only CRDs of {CRD.api_version}.", "apiVersion")
    try:
        spec = schema.load(_Spec, own.object["spec"])
    except ValidationError as error:
        raise own.error(schema.explain(error), "spec") from None
    if entry.version not in (version.name for version in spec.versions if version.served):
        raise own.error(f"this CRD does not serve {entry.version}.", "spec.versions")
    crd = {key: copy.deepcopy(own.object[key]) for key in ("apiVersion", "kind", "spec")}
    kept = ("name", "labels", "annotations")
    crd["metadata"] = {key: dig(own.object, "metadata", key) or {} for key in kept}
    for version in crd["spec"]["versions"]:
        # Room for the status that every operator writes.
        version["subresources"] = (version.get("subresources") or {}) | {"status": {}}
        properties = version["schema"]["openAPIV3Schema"].setdefault("properties", {})
        properties["status"] = (properties.get("status") or {"type": "object"}) | schema.ANYTHING
    kind = _custom(entry, spec.names.plural, namespaced=spec.scope == "Namespaced")
    return WatchedKind(kind, _marked(crd, ownership.PROJECT))


def _custom(entry: Entry, plural: str, *, namespaced: bool) -> CustomKind[Any]:
    return CustomKind(entry.api_version, entry.kind, dict, plural=plural, namespaced=namespaced)


def _marked(crd: Object, source: str) -> Object:
    metadata = {
        "labels": meta.labels(crd) | {meta.MANAGED_BY: meta.MANAGER},
        "annotations": meta.annotations(crd) | {ownership.SOURCE: source},
    }
    return crd | {"metadata": crd["metadata"] | metadata}


def _served(entry: Entry, client: Client) -> Kind | None:
    if found := discovery.kind_of(client, entry.api_version, entry.kind):
        return found
    if other := discovery.find(client, entry.group, entry.kind):
        raise ValueError(f"the cluster serves this kind as {other.version}, not {entry.version}")
    if _is_kubernetes(entry.group):
        raise ValueError(f"the cluster has no kind {entry.kind} in {entry.api_version}")
    return None


def _is_kubernetes(group: str) -> bool:
    """Whether the group is one in which we may not make a CRD."""
    return "." not in group or f".{group}".endswith((".k8s.io", ".kubernetes.io"))


def _guess(entry: Entry) -> Kind:
    for known in vars(builtin).values():
        if isinstance(known, Kind) and (known.api_version, known.kind) == (
            entry.api_version,
            entry.kind,
        ):
            return known
    plural = inflection.pluralize(entry.kind.lower())
    return Kind(entry.group, entry.version, entry.kind, plural, namespaced=True)


def _check_handed_over(entry: Entry, live: Object) -> None:
    """Refuses a CRD that `install` leaves alone, if the API server would drop our status."""
    if ownership.SOURCE in meta.annotations(live) or not meta.is_ours(live):
        return
    name = f"CRD {Key.of(live)} in the cluster"
    versions = {each["name"]: each for each in live["spec"]["versions"] if each["served"]}
    if not (version := versions.get(entry.version)):
        raise ValueError(f"{name} does not serve {entry.version}")
    if dig(version, "subresources", "status") is None:
        raise ValueError(f"{name} needs `subresources: {{status: {{}}}}`")
    root = version["schema"]["openAPIV3Schema"]
    status = dig(root, "properties", "status") or {_KEEPS_UNKNOWN: root.get(_KEEPS_UNKNOWN)}
    missing = _STATUS_FIELDS - status.get("properties", {}).keys()
    if missing and not status.get(_KEEPS_UNKNOWN):
        raise ValueError(
            f"{name} would drop {', '.join(sorted(missing))} from the status:"
            f" add `{_KEEPS_UNKNOWN}: true` to the schema of its status"
        )
