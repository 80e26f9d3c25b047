"""The order in which things go. A case holds the last object, and sees what waits for it."""

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    API,
    NAMESPACE,
    PROVIDER_GROUP,
    SITE,
    XAPP,
    XNETWORK,
    instance,
    manifest,
    named,
    part,
    ready_template,
    template,
    xrd,
)
from reconcilers.composition.kinds import XRD
from reconcilers.resource import meta

XDOOMED = xrd("XDoomed")

_PROTECTION = "protection.crossplane.io/v1beta1"


def _nested_claim(play, **spec):
    """Returns a claim, its XR, a nested XR, and that XR's composed resource, which is held."""
    inner = play.compose(XNETWORK, ready_template("route", part()), name="network")
    network = template("network", instance(XNETWORK, compositionRef=inner))
    spec["compositionRef"] = play.compose(XAPP, network, ready_template("disk", part()))
    claim = play.apply(instance(XAPP, play.name, claim=True, **spec))
    app = play.composite_of(claim)
    network = play.composed(app, "network")
    route = play.composed(network, "route")
    play.hold(route)
    play.record("created")
    return claim, app, network, route


@case(XAPP, XNETWORK, pipeline=BOTH)
def background_deletion(play):
    claim, app, network, route = _nested_claim(play)

    play.delete(claim)
    play.record("the claim is deleted", until=lambda: play.is_gone(claim, app, network))

    play.release(route)
    play.record("the provider lets go")


@case(XAPP, XNETWORK, pipeline=BOTH, native=True)
def foreground_deletion(play):
    claim, app, network, route = _nested_claim(play, compositeDeletePolicy="Foreground")

    play.delete(claim)
    play.record(
        "the claim is deleted",
        until=lambda: all(play.reason(each) == "Deleting" for each in (claim, app, network)),
    )

    play.release(route)
    play.record("the provider lets go", until=lambda: play.is_gone(claim))


@case(XAPP)
def held_claim(play):
    composition = play.compose(XAPP, ready_template("disk", part()))
    claim = play.apply(instance(XAPP, play.name, claim=True, compositionRef=composition))
    play.record("created")

    app = play.composite_of(claim)
    play.hold(claim)
    play.hold(app)
    play.delete(claim)
    play.record(
        "other finalizers hold the claim and the XR",
        until=lambda: play.reason(claim) == play.reason(app) == "Deleting",
    )

    play.release(claim)
    play.release(app)
    play.record("both are let go")


@case(XDOOMED)
def deleted_definition(play):
    play.show(XRD, definition=XDOOMED)
    composition = play.compose(XDOOMED, ready_template("disk", part()))
    doomed = play.apply(instance(XDOOMED, play.name, compositionRef=composition))
    play.record("created")

    play.hold(doomed)
    play.delete(XDOOMED)
    play.record("the XRD is deleted", until=lambda: play.reason(doomed) == "Deleting")

    play.release(doomed)
    play.record("the XR is let go", until=lambda: not play.engine.peek(XDOOMED))


def _end(kind, **how):
    return {"apiVersion": f"{PROVIDER_GROUP}/v1", "kind": kind, **how}


def _usage_templates(api_version, kind):
    """Templates of a server, a disk, and a Usage which says that the server needs the disk."""

    def labelled(role):
        return ready_template(role, part(kind) | {"metadata": {"labels": {"role": role}}})

    def selected(role):
        selector = {"matchControllerRef": True, "matchLabels": {"role": role}}
        return _end(kind, resourceSelector=selector)

    spec = {"of": selected("disk"), "by": selected("server"), "replayDeletion": True}
    usage = template("usage", manifest(api_version, "Usage", spec=spec))
    return labelled("server"), labelled("disk"), usage


def _ordered_deletion(play, definition, templates):
    composition = play.compose(definition, *templates)
    composite = play.apply(instance(definition, play.name, compositionRef=composition))
    play.record("created", until=lambda: play.reason(composite) == "Available")

    server, disk = play.composed(composite, "server"), play.composed(composite, "disk")
    play.hold(server)
    play.delete(composite)
    play.record("the XR is deleted", until=lambda: play.is_gone(composite))

    play.release(server)
    play.record("the server goes", until=lambda: play.is_gone(disk))


@case(SITE)
def composed_usage(play):
    _ordered_deletion(play, SITE, _usage_templates(_PROTECTION, "LocalPart"))


@case(XNETWORK, pipeline=None, native=True)
def composed_legacy_usage(play):
    _ordered_deletion(play, XNETWORK, _usage_templates(f"{API}/v1beta1", "Part"))


@case(SITE)
def removed_usage(play):
    server, disk, usage = _usage_templates(_PROTECTION, "LocalPart")
    composition = play.compose(SITE, server, disk, usage)
    site = play.apply(instance(SITE, play.name, compositionRef=composition))
    play.record("created", until=lambda: play.reason(site) == "Available")

    usage = play.composed(site, "usage")
    play.compose(SITE, server, disk)
    play.record("the Usage's template is removed", until=lambda: play.is_gone(usage))


@case()
def usages(play):
    def create(name, kind):
        namespace = {"namespace": NAMESPACE} if kind == "LocalPart" else {}
        return play.apply(part(kind) | {"metadata": {"name": play.called(name), **namespace}})

    def reference(obj):
        return _end(obj["kind"], resourceRef=named(obj["metadata"]["name"]))

    disk, server = create("disk", "LocalPart"), create("server", "LocalPart")
    backbone = create("backbone", "Part")
    needed = {"of": reference(disk), "by": reference(server)}
    kept = {"of": reference(backbone), "reason": "in production"}
    needed = play.apply(manifest(_PROTECTION, "Usage", play.name, NAMESPACE, spec=needed))
    kept = play.apply(manifest(_PROTECTION, "ClusterUsage", play.name, spec=kept))
    play.record("created", until=lambda: play.reason(needed) == play.reason(kept) == "Available")

    for used in (disk, backbone):
        play.attempt(f"delete {meta.describe(used)}", lambda used=used: play.delete(used))
    play.record("the used objects are deleted")

    play.delete(server)
    play.delete(kept)
    play.record("the user and the ClusterUsage are deleted", lambda: play.is_gone(needed, kept))
