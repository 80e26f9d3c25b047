"""What goes wrong, what the conditions then say, and what is left alone meanwhile."""

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    NAMESPACE,
    REQUIRED,
    SITE,
    XAPP,
    XNETWORK,
    down,
    fixed_detail,
    instance,
    local_part,
    manifest,
    named,
    part,
    ready_template,
    template,
    transform,
    up,
)

_GOOD = ready_template("good", part(), down("spec.region", "spec.values.region"))


def _network(play, *templates, name="", **spec):
    composition = play.compose(XNETWORK, *templates, name=name)
    return play.apply(instance(XNETWORK, play.called(name), compositionRef=composition, **spec))


@case(XAPP, XNETWORK, pipeline=BOTH)
def missing_composition(play):
    claim = play.apply(instance(XAPP, play.name, claim=True, compositionRef=named(play.name)))
    other = play.compose(XNETWORK, _GOOD, name="for-another-kind")
    play.apply(instance(XAPP, play.called("mismatched"), compositionRef=other))
    nothing = {"matchLabels": {"tier": "none"}}
    play.apply(instance(XAPP, play.called("unmatched"), compositionSelector=nothing))
    play.record("created")

    play.compose(XAPP, _GOOD)
    play.record("the missing one is created", until=lambda: play.reason(claim) == "Available")


@case(XNETWORK, pipeline=BOTH, native=True)
def required_patch(play):
    disk = ready_template("disk", part(), down("spec.size", policy=REQUIRED))
    network = _network(play, disk, _GOOD)
    play.record("the source is missing")

    play.patch(network, spec={"size": 2})
    play.record("the source is set")

    play.patch(network, spec={"size": None, "region": "south"})
    play.record("the source is removed")


@case(XNETWORK, native=True)
def required_patch_back(play):
    disk = ready_template("disk", part(), up("status.id", "status.id", policy=REQUIRED))
    network = _network(play, disk)
    play.record("the source is missing")

    play.provide(play.composed(network, "disk"), id="disk-1")
    play.record("the source is set")


@case(XNETWORK, native=True)
def failing_transform(play):
    disk = ready_template(
        "disk", part(), down("spec.region", "spec.size", transform("map", north=1))
    )
    network = _network(play, disk, _GOOD)
    play.record("created")

    play.patch(network, spec={"region": "south"})
    play.record("the map lacks the key")

    play.patch(network, spec={"region": "north"})
    play.record("the edit is undone")


@case(XNETWORK, native=True)
def rejected_resource(play):
    network = _network(play, ready_template("disk", part(), down("spec.size")), _GOOD, size=0)
    play.record("it is rejected at first")

    play.patch(network, spec={"size": 1})
    play.record("it is accepted")

    play.patch(network, spec={"size": 0, "region": "south"})
    play.record("an edit is rejected")


@case(XNETWORK, native=True)
def unknown_fields(play):
    _network(play, ready_template("disk", part(size=1, colour="red")), name="composed")
    if play.is_native:  # in a pipeline, Crossplane then fails to write any condition
        odd = ready_template("disk", part(size=1), up("spec.size", "status.odd"))
        _network(play, odd, name="status")
    play.record("created")


@case(XNETWORK, SITE)
def refused_pipelines(play):
    def pipeline(name, *steps):
        composition = play.compose(XNETWORK, pipeline=list(steps), name=name)
        play.apply(instance(XNETWORK, play.called(name), compositionRef=composition))

    pipeline("no-function", {"step": "only", "functionRef": named("function-not-installed")})
    pipeline("no-resources", play.patching_step("only"))
    for name, each in {
        "no-base": {"name": "disk"},
        "no-patch-set": template("disk", part(), {"type": "PatchSet", "patchSetName": "none"}),
        "no-kind": template("disk", {"apiVersion": "v1"}),
        "not-a-number": template(
            "disk", part(), down("spec.region", "spec.size", transform("convert", toType="int64"))
        ),
        "not-a-map": template("disk", part(), down("spec.region.inner", "spec.values.x")),
        "no-wildcard-match": template("disk", part(), down("spec.region", "spec.values.a[*].b")),
        "unknown-setting": template("disk", part(), colour="red"),
    }.items():
        pipeline(name, play.patching_step("only", resources=[each]))
    cluster_scoped = play.compose(SITE, template("disk", part()), name="wrong-scope")
    play.apply(instance(SITE, play.called("wrong-scope"), compositionRef=cluster_scoped))
    play.record("created")


@case(XNETWORK)
def lenient_input(play):
    untyped = down("spec.region", "spec.values.x", transform("string", fmt="%s!"))
    _network(play, ready_template("disk", part(), untyped))
    play.record("a transform leaves out its type")


@case(SITE)
def taken_name(play):
    def site(name, target):
        base = local_part(size=2) | {"metadata": named(play.called(target))}
        composition = play.compose(SITE, ready_template("disk", base), name=name)
        play.apply(instance(SITE, play.called(name), compositionRef=composition))

    play.apply(
        local_part(size=1) | {"metadata": {"name": play.called("loose"), "namespace": NAMESPACE}}
    )
    site("first", "loose")
    play.record("the object has no owner")

    site("second", "loose")
    play.record("the object belongs to another XR")


@case(XAPP)
def taken_secret(play):
    disk = ready_template("disk", part(), connectionDetails=[fixed_detail("user", "ann")])
    composition = play.compose(XAPP, disk, spec={"writeConnectionSecretsToNamespace": NAMESPACE})
    play.apply(manifest("v1", "Secret", play.name, NAMESPACE, stringData={"own": "kept"}))
    spec = {"compositionRef": composition, "writeConnectionSecretToRef": named(play.name)}
    claim = play.apply(instance(XAPP, play.name, claim=True, **spec))
    play.record(
        "the claim names an ordinary Secret",
        lambda: play.reason(claim, "Synced") == "ReconcileError",
    )
