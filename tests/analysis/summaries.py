"""Objects in given states, and `read`, which summarises an object as the mirror would."""

from reconcilers.resource.keys import group_of
from tests.mirror import rows
from tests.mirror.rows import READY, condition
from xplane_admin.analysis.kinds import kind_info
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.analysis.objects.summary import summarise

BEFORE, AFTER = "2025-01-01T00:00:00Z", "2027-01-01T00:00:00Z"
PKG, EXTENSIONS = "pkg.crossplane.io", "apiextensions.crossplane.io"
CRDS = [
    *rows.CRDS,
    rows.crd("Provider", group=PKG),
    rows.crd("ProviderRevision", group=PKG),
    rows.crd("Composition", group=EXTENSIONS),
    rows.crd("ManagedResourceDefinition", group=EXTENSIONS),
]


def read(obj, crds=CRDS):
    catalog = kind_info.catalog(filter(None, map(classify, crds)))
    return summarise("test", catalog[group_of(obj["apiVersion"]), obj["kind"]], obj)


def having(obj, **metadata):
    obj["metadata"].update(metadata)
    return obj


def bucket(conditions=READY, annotations=None, **metadata):
    return having(rows.bucket("b", conditions), annotations=annotations, **metadata)


def failed_apply(at):
    return [*READY, condition("LastAsyncOperation", "False", "ApplyFailure", "no", at)]
