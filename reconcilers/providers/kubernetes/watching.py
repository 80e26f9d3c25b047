"""`spec.watch`: the references that wake an Object at once, and how often the rest is read."""

from collections.abc import Iterator

from reconcilers import Dependency, Key, Kind, Query
from reconcilers.providers.kubernetes import references
from reconcilers.providers.kubernetes.manifests import Manifest
from reconcilers.providers.kubernetes.types import Reference
from reconcilers.resource.keys import CONFIG_MAP, SECRET

INTERVAL = 5.0

KINDS = (
    CONFIG_MAP,
    SECRET,
    Kind("kubernetes.crossplane.io", "v1alpha2", "Object", "objects"),
    Kind("kubernetes.m.crossplane.io", "v1alpha1", "Object", "objects", namespaced=True),
)
QUERIES = [Query(kind, metadata_only=True) for kind in KINDS]


def dependencies(obj: Manifest) -> Iterator[Dependency]:
    if not obj["spec"].get("watch"):
        return
    named = map(Reference.model_validate, obj["spec"].get("references") or [])
    own = Key.of(obj).namespace
    for target in references.targets(named, own):
        for kind in KINDS:
            key = Key(target.namespace if kind.namespaced else "", target.name)
            # A wake would reveal changes to an object that this Object may not read.
            is_readable = own in ("", key.namespace)
            if is_readable and (kind.api_version, kind.kind) == (target.api_version, target.kind):
                yield Dependency(kind, key)
