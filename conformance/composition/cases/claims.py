"""Claims and their XRs: binding, what travels down and up, connection Secrets, and pausing."""

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    NAMESPACE,
    XAPP,
    down,
    field_detail,
    fixed_detail,
    formatted,
    instance,
    named,
    part,
    ready_template,
    secret_key,
    template,
    up,
    xrd,
)
from reconcilers.resource import meta

XVAULT = xrd("XVault", claim="Vault", connectionSecretKeys=["user"])

_SECRETS_HERE = {"writeConnectionSecretsToNamespace": NAMESPACE}


def _plain_claim(play, **spec):
    composition = play.compose(XAPP, ready_template("disk", part(), down("spec.size")))
    return play.apply(instance(XAPP, play.name, claim=True, compositionRef=composition, **spec))


def _pointer(name):
    return {"apiVersion": instance(XAPP)["apiVersion"], "kind": "XApp", "name": name}


@case(XAPP, pipeline=BOTH, native=True)
def claim(play):
    database = template(
        "database",
        part(writeConnectionSecretToRef={"namespace": NAMESPACE}),
        down("spec.size"),
        down("metadata.uid", "spec.writeConnectionSecretToRef.name", formatted("%s-database")),
        up("status.id", "status.id"),
        connectionDetails=[
            secret_key("password"),
            secret_key("user", "username"),
            secret_key("absent"),
            field_detail("host", "status.id"),
            field_detail("ports", "status.ports"),
            fixed_detail("scheme", "postgres"),
        ],
    )
    disk = template("disk", part(), down("spec.region", "spec.values.region"))
    composition = play.compose(XAPP, database, disk, spec=_SECRETS_HERE)
    marks = {"team": "shop", "app.kubernetes.io/name": "till", "example.k8s.io/note": "own"}
    claim = play.apply(
        instance(
            XAPP,
            play.name,
            claim=True,
            labels=marks,
            annotations=marks,
            size=2,
            compositionRef=composition,
            writeConnectionSecretToRef=named(play.called("login")),
        )
    )
    play.record("created")

    composite = play.composite_of(claim)
    database, disk = (play.composed(composite, name) for name in ("database", "disk"))
    login = {"username": "ann", "password": "first"}
    play.provide(database, id="db-1", ports=[5432], secret=login)
    play.record("one composed resource is ready")

    play.provide(disk)
    play.record("both are ready")

    play.patch(claim, metadata={"labels": {"team": None}}, spec={"size": 3, "region": "south"})
    play.record("the claim is edited")

    play.provide(database, id="db-2", secret={"password": "second"})
    play.record("the provider changes the status and the Secret")

    play.provide(disk, ready=False)
    play.record("a composed resource stops being ready")

    play.delete(claim)
    play.record("the claim is deleted", until=lambda: play.is_gone(claim, composite))


@case(XVAULT)
def secret_keys(play):
    details = [fixed_detail("user", "ann"), fixed_detail("master", "kept back")]
    disk = ready_template("disk", part(), connectionDetails=details)
    play.compose(XVAULT, disk, name="published", spec=_SECRETS_HERE)
    play.compose(XVAULT, disk, name="unpublished")
    for name in ("published", "unpublished"):
        reference = named(play.called(name))
        secret = {"writeConnectionSecretToRef": reference, "compositionRef": reference}
        play.apply(instance(XVAULT, play.called(name), claim=True, **secret))
    play.record("created")


@case(XAPP, pipeline=BOTH)
def external_name(play):
    claim = _plain_claim(play)
    play.record("created")

    play.annotate(claim, meta.EXTERNAL_NAME, "from-the-claim")
    play.record("the claim gets an external name")

    play.annotate(claim, meta.EXTERNAL_NAME, "changed-on-the-claim")
    play.record("the claim's is changed")

    play.annotate(play.composite_of(claim), meta.EXTERNAL_NAME, "from-the-xr")
    play.record("the XR's is changed")


@case(XAPP, pipeline=BOTH)
def pause(play):
    claim = _plain_claim(play, size=1)
    play.record("created")

    play.patch(claim, metadata={"annotations": {meta.PAUSED: "true"}}, spec={"size": 2})
    play.record("the claim is paused and edited")

    composite = play.composite_of(claim)
    play.annotate(composite, meta.PAUSED, "true")
    play.record("the XR is paused")

    play.annotate(claim, meta.PAUSED, None)
    play.record("the claim is resumed")

    play.annotate(composite, meta.PAUSED, None)
    play.record("the XR is resumed")

    play.annotate(composite, meta.PAUSED, "true")
    play.settle()
    play.delete(claim)
    play.record("the claim of a paused XR is deleted", until=lambda: play.is_gone(claim))

    play.annotate(composite, meta.PAUSED, None)
    play.record("the deleted XR is resumed", until=lambda: play.is_gone(composite))


@case(XAPP)
def edited_composite(play):
    claim = _plain_claim(play, size=1)
    play.record("created")

    composite = play.composite_of(claim)
    play.patch(composite, spec={"size": 9, "values": {"own": True}})
    play.record("the XR is edited behind the claim")

    play.delete(composite)
    play.record(
        "the XR is deleted behind the claim",
        until=lambda: play.is_gone(composite) and play.engine.peek(composite),
    )


@case(XAPP, pipeline=BOTH)
def binding(play):
    composition = play.compose(XAPP, ready_template("disk", part()))

    def claim_of(name, composite):
        spec = {"resourceRef": _pointer(play.called(composite)), "compositionRef": composition}
        return play.apply(instance(XAPP, play.called(name), claim=True, **spec))

    claim_of("first", "chosen")
    play.record("a claim chooses its XR's name")

    second = claim_of("second", "chosen")
    play.record("another claim names that XR")

    play.engine.remove([second])
    play.apply(instance(XAPP, play.called("free"), compositionRef=composition))
    play.settle()
    claim_of("third", "free")
    play.record("a claim names an XR that has none")
