"""Kinds that a new XRD in a manifest will define, and that later documents in it may use."""

import time

from reconcilers.composition.xrd.definition import Definition, DefinitionError
from reconcilers.kube import discovery, errors
from reconcilers.kube.client import Client
from reconcilers.resource.keys import Kind, Object
from xplane_admin.analysis.choices import Role
from xplane_admin.audit import refusals
from xplane_admin.changes import live
from xplane_admin.mirror.models import Cluster, ResourceKind

SECONDS = 15.0
UNCHECKED = (
    "An XRD above defines its kind, so the API server cannot check it yet. It is sent once the"
    " kind is served, and if it is refused then, the documents before it stay applied."
)


def kinds(client: Client, cluster: Cluster, xrd: Object) -> list[ResourceKind]:
    """Unsaved rows for the XRD's kinds. A kind that the cluster already serves is left out, so that
    an XRD cannot be used to make an unmirrored kind writable."""
    definition = Definition(xrd)
    try:
        offered = {Role.COMPOSITE: definition.composite, Role.CLAIM: definition.claim}
    except DefinitionError:
        return []
    return [
        ResourceKind(
            cluster=cluster,
            group=kind.group,
            kind=kind.kind,
            version=kind.version,
            plural=kind.plural,
            namespaced=kind.namespaced,
            role=role,
        )
        for role, kind in offered.items()
        if kind and not _is_served(client, kind)
    ]


def wait_for(client: Client, kind: Kind) -> None:
    """Waits until the cluster serves the kind. Raises `RequestRefusedError` after `SECONDS`."""
    deadline = time.monotonic() + SECONDS
    with live.translate_cluster_errors():
        while not _is_served(client, kind):
            if time.monotonic() > deadline:
                message = (
                    f"It was not sent, because {kind.kind} was not served within {SECONDS:g} s."
                    " Look at its XRD's conditions, then apply it again."
                )
                raise refusals.invalid(message, "unknown_kind")
            time.sleep(0.2)


def _is_served(client: Client, kind: Kind) -> bool:
    try:
        served = discovery.kinds(client, kind.group, kind.version)
    except errors.NotFoundError:
        return False
    return any(one.kind.plural == kind.plural for one in served)
