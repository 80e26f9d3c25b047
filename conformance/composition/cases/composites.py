"""XRs of each scope, what they may compose, and what happens when a Composition changes."""

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    NAMESPACE,
    REGION,
    SCHEMA,
    SITE,
    TEXT,
    XAPP,
    XNETWORK,
    down,
    fields,
    fixed_detail,
    formatted,
    instance,
    local_part,
    manifest,
    named,
    part,
    ready_template,
    secret_key,
    template,
    up,
    xrd,
)

_SECRET_FIELD = {"writeConnectionSecretToRef": fields(name=TEXT)}
LOGIN = xrd(
    "Login",
    scope="Namespaced",
    schema=fields(spec=fields(**SCHEMA["properties"]["spec"]["properties"], **_SECRET_FIELD)),
)


@case(SITE)
def namespaced(play):
    disk = template(
        "disk",
        local_part(writeConnectionSecretToRef=named(play.called("disk"))),
        down("spec.size"),
        up("status.id", "status.id"),
        connectionDetails=[secret_key("token")],
    )
    elsewhere = local_part() | {"metadata": {"namespace": "default"}}
    composition = play.compose(SITE, disk, ready_template("elsewhere", elsewhere))
    site = play.apply(instance(SITE, play.name, size=1, compositionRef=composition))
    play.record("created")

    disk = play.composed(site, "disk")
    play.provide(disk, id="disk-1", secret={"token": "abc"})
    play.record("ready")

    play.patch(site, spec={"size": None})
    play.set_status(disk, {"id": None})
    play.record("a field goes from each side")

    play.delete(site)
    play.record("deleted", until=lambda: play.is_gone(site))


@case(LOGIN)
def composed_secret(play):
    disk = ready_template("disk", local_part(), connectionDetails=[fixed_detail("user", "ann")])
    by_region = down("spec.region", "name", formatted(play.called("in-%s")))
    for name, in_step, in_xr in [
        ("by-default", None, None),
        ("by-the-xr", None, "asked-by-the-xr"),
        ("by-the-step", named(play.called("asked-by-the-step")), None),
        ("by-both", named(play.called("both-in-the-step")), "both-in-the-xr"),
        ("by-a-patch", {"patches": [by_region]}, None),
    ]:
        settings = {"writeConnectionSecretToRef": in_step} if in_step else {}
        spec = {"writeConnectionSecretToRef": named(play.called(in_xr))} if in_xr else {}
        composition = play.compose(LOGIN, disk, name=name, **settings)
        play.apply(instance(LOGIN, play.called(name), compositionRef=composition, **spec))
    play.record("created")


@case(REGION, SITE)
def nested_modern(play):
    disk = template("disk", local_part(), down("spec.size"), up("status.id", "status.id"))
    inner = play.compose(SITE, disk, name="site")
    site = instance(SITE, compositionRef=inner)
    outer = play.compose(
        REGION,
        template("site", site, down("spec.size"), up("status.id", "status.id")),
        ready_template("backbone", part()),
    )
    region = play.apply(instance(REGION, play.name, size=4, compositionRef=outer))
    play.record("created")

    disk = play.composed(play.composed(region, "site"), "disk")
    play.provide(disk, id="disk-1")
    play.record("the innermost resource is ready")

    play.patch(region, spec={"size": 5})
    play.record("the outermost XR is edited")


@case(XAPP, XNETWORK, pipeline=BOTH, native=True)
def nested(play):
    route = template(
        "route",
        part(),
        down("spec.size"),
        up("status.id", "status.id"),
        connectionDetails=[fixed_detail("gateway", "10.0.0.1")],
    )
    here = {"writeConnectionSecretsToNamespace": NAMESPACE}
    inner = play.compose(XNETWORK, route, name="network", spec=here)
    network = template(
        "network",
        instance(XNETWORK, compositionRef=inner),
        down("spec.size"),
        up("status.id", "status.id"),
        connectionDetails=[secret_key("gateway")],
    )
    spec = {"compositionRef": play.compose(XAPP, network, spec=here), "size": 2}
    secret = named(play.called("login"))
    claim = instance(XAPP, play.name, claim=True, writeConnectionSecretToRef=secret, **spec)
    play.apply(claim)
    play.record("created")

    route = play.composed(play.composed(play.composite_of(claim), "network"), "route")
    play.provide(route, id="route-1")
    play.record("the innermost resource is ready")

    play.patch(claim, spec={"size": 3})
    play.record("the claim is edited")


@case(XNETWORK, native=True)
def composed_names(play):
    def with_metadata(**metadata):
        return part() | {"metadata": metadata}

    own = {"labels": {"tier": "gold"}, "annotations": {"note": "own"}}
    composition = play.compose(
        XNETWORK,
        ready_template("generated", with_metadata(**own)),
        ready_template("prefixed", with_metadata(generateName=play.called("prefix-"))),
        ready_template("in-the-base", with_metadata(name=play.called("in-the-base"))),
        ready_template(
            "patched", part(), down("spec.region", "metadata.name", formatted(play.called("%sern")))
        ),
    )
    network = play.apply(instance(XNETWORK, play.name, compositionRef=composition))
    play.record("created")

    play.patch(network, spec={"region": "south"})
    play.record("the source of a name changes")


@case(SITE)
def long_name(play):
    composition = play.compose(SITE, ready_template("disk", local_part()))
    for name in (play.called("x" * 53), play.called("y" * 39 + "-" + "z" * 5)):
        play.apply(instance(SITE, name, compositionRef=composition))
    play.record("created")


@case(XNETWORK, native=True)
def drift(play):
    disk = ready_template("disk", part(size=1, values={"kept": 1, "dropped": 2}))
    composition = play.compose(XNETWORK, disk)
    network = play.apply(instance(XNETWORK, play.name, compositionRef=composition))
    play.record("created")

    disk = play.composed(network, "disk")
    play.patch(disk, spec={"size": 7, "values": {"kept": None, "theirs": 3}})
    play.record("a composed resource is edited")

    play.delete(disk)
    play.record("a composed resource is deleted")

    play.compose(XNETWORK, ready_template("disk", part(size=1, values={"kept": 1})))
    play.record("the template drops a field")


@case(XAPP, XNETWORK, native=True)
def removed_template(play):
    inner = play.compose(XNETWORK, ready_template("route", part()), name="network")
    kept, added, disk = (ready_template(name, part()) for name in ("kept", "added", "disk"))
    network = template("network", instance(XNETWORK, compositionRef=inner))
    composition = play.compose(XAPP, kept, network, disk)
    app = play.apply(instance(XAPP, play.name, compositionRef=composition))
    play.record("created")

    disk, network = play.composed(app, "disk"), play.composed(app, "network")
    route = play.composed(network, "route")
    play.hold(disk)
    play.hold(route)
    play.compose(XAPP, kept, added)
    play.record(
        "two templates are replaced by another",
        until=lambda: play.is_gone(network) or play.reason(network) == "Deleting",
    )

    play.release(disk)
    play.release(route)
    play.record("the provider lets go")


@case(XNETWORK, pipeline=None, native=True)
def unnamed_templates(play):
    unnamed = {"base": part(), "patches": [down("spec.size")]}
    composition = play.compose(XNETWORK, unnamed)
    network = play.apply(instance(XNETWORK, play.name, size=1, compositionRef=composition))
    play.record("created")

    play.patch(network, spec={"size": 2})
    play.record("edited")


@case(SITE)
def plain_objects(play):
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    ingress = {"ingressClassName": "none", "defaultBackend": backend}
    bases = {
        "settings": manifest("v1", "ConfigMap", data={"colour": "red"}),
        "token": manifest("v1", "Secret", stringData={"token": "abc"}),
        "account": manifest("v1", "ServiceAccount"),
        "alias": manifest(
            "v1", "Service", spec={"type": "ExternalName", "externalName": "example.org"}
        ),
        "entrance": manifest("networking.k8s.io/v1", "Ingress", spec=ingress),
        "disk": local_part(),
    }

    def compose():
        templates = [template(name, base) for name, base in bases.items()]
        steps = [play.patching_step("patch", resources=templates), play.auto_ready_step()]
        return play.compose(SITE, pipeline=steps)

    site = play.apply(instance(SITE, play.name, compositionRef=compose()))
    play.record("created")

    play.provide(play.composed(site, "disk"))
    address = {"loadBalancer": {"ingress": [{"hostname": "example.org"}]}}
    play.set_status(play.composed(site, "entrance"), address)
    play.record("the last two become ready")

    bases["role"] = manifest("rbac.authorization.k8s.io/v1", "Role")
    compose()
    play.record("a Role is added")
