"""`spec.watch`: the references that wake an Object at once, and how often the rest is read."""

from collections.abc import Iterator

from reconcilers import Dependency, Key, Kind, Query
from reconcilers.providers.kubernetes import references
from reconcilers.providers.kubernetes.manifests import Manifest
from reconcilers.providers.kubernetes.types import Reference

INTERVAL = 5.0

KINDS = (
    Kind("", "v1", "ConfigMap", "configmaps", namespaced=True),
    Kind("", "v1", "Secret", "secrets", namespaced=True),
    Kind("kubernetes.crossplane.io", "v1alpha2", "Object", "objects"),
    Kind("kubernetes.m.crossplane.io", "v1alpha1", "Object", "objects", namespaced=True),
)
QUERIES = [Query(kind, metadata_only=True) for kind in KINDS]


def dependencies(obj: Manifest) -> Iterator[Dependency]:
    if not obj["spec"].get("watch"):
        return
    named = map(Reference.model_validate, obj["spec"].get("references") or [])
    for target in references.targets(named, Key.of(obj).namespace):
        for kind in KINDS:
            if (kind.api_version, kind.kind) == (target.api_version, target.kind):
                yield Dependency(
                    kind, Key(target.namespace if kind.namespaced else "", target.name)
                )
