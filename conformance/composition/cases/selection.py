"""Which Composition an XR uses, and which revision of it."""

from conformance.composition.cases import BOTH, case
from conformance.composition.manifests import (
    XAPP,
    XNETWORK,
    instance,
    local_part,
    named,
    part,
    ready_template,
    xrd,
)
from reconcilers.composition.kinds import REVISION
from reconcilers.resource import meta

XUSUAL = xrd("XUsual", claim="Usual", defaultCompositionRef=named("default-composition-usual"))
XFORCED = xrd("XForced", claim="Forced", enforcedCompositionRef=named("enforced-composition-only"))
XPINNED = xrd(
    "XPinned",
    claim="Pinned",
    defaultCompositionUpdatePolicy="Manual",
    defaultCompositeDeletePolicy="Foreground",
)
_STABLE = {"channel": "stable"}
XSTABLE = xrd(
    "XStable", claim="Stable", defaultCompositionRevisionSelector={"matchLabels": _STABLE}
)
LONER = xrd("Loner", scope="Namespaced")


def _sized(size):
    return ready_template("disk", part(size=size))


@case(XUSUAL)
def default_composition(play):
    play.compose(XUSUAL, _sized(1), name="usual")
    other = play.compose(XUSUAL, _sized(2), name="other")
    play.compose(XUSUAL, _sized(3), name="gold", labels={"tier": "gold"})
    gold = {"matchLabels": {"tier": "gold"}}
    claims = {
        name: play.apply(instance(XUSUAL, play.called(name), claim=True, **spec))
        for name, spec in {
            "silent": {},
            "selects": {"compositionSelector": gold},
            "names": {"compositionSelector": gold, "compositionRef": other},
        }.items()
    }
    play.record("created")

    play.patch(claims["silent"], spec={"compositionSelector": gold})
    play.patch(claims["selects"], spec={"compositionRef": other})
    play.record("a late selector changes nothing, and a new reference does")


@case(XFORCED)
def enforced_composition(play):
    play.compose(XFORCED, _sized(1), name="only")
    other = play.compose(XFORCED, _sized(2), name="other")
    play.apply(instance(XFORCED, play.called("claim"), claim=True, compositionRef=other))
    play.apply(instance(XFORCED, play.called("alone"), compositionRef=other))
    play.record("created")


@case(LONER)
def only_composition(play):
    loner = play.apply(instance(LONER, play.name))
    play.record("there is no Composition")

    play.compose(LONER, ready_template("disk", local_part()))
    play.record("one is created", until=lambda: play.reason(loner) == "Available")


@case(XNETWORK, pipeline=BOTH)
def revisions(play):
    play.show(REVISION)
    composition = play.compose(XNETWORK, _sized(1), labels=_STABLE, annotations={"by": "ann"})

    def follower(name, **spec):
        return play.apply(instance(XNETWORK, play.called(name), compositionRef=composition, **spec))

    follower("automatic")
    follower("selective", compositionRevisionSelector={"matchLabels": _STABLE})
    manual = follower("manual", compositionUpdatePolicy="Manual")
    play.record("created")

    play.compose(XNETWORK, _sized(2), labels={"channel": "beta"})
    play.record("the Composition is edited")

    play.patch(manual, spec={"compositionRevisionRef": play.revision(composition, 2)})
    play.record("the manual XR is moved")

    play.compose(XNETWORK, _sized(1), labels=_STABLE, annotations={"by": "ann"})
    play.record("the edit is undone")

    play.patch(manual, spec={"compositionUpdatePolicy": "Automatic"})
    play.record("the manual XR becomes automatic")


@case(XPINNED, pipeline=BOTH)
def default_policies(play):
    composition = play.compose(XPINNED, _sized(1))
    claim = play.apply(instance(XPINNED, play.name, claim=True, compositionRef=composition))
    play.record("created")

    play.compose(XPINNED, _sized(2))
    play.record("the Composition is edited")

    play.patch(claim, spec={"compositionRevisionRef": play.revision(composition, 2)})
    play.record("the claim names the new revision")

    play.compose(XPINNED, _sized(3))
    play.patch(claim, spec={"compositionUpdatePolicy": "Automatic"})
    play.record("the claim becomes automatic")


@case(XSTABLE)
def default_revision_selector(play):
    play.compose(XSTABLE, _sized(1), labels=_STABLE)
    composition = play.compose(XSTABLE, _sized(2), labels={"channel": "beta"})
    play.apply(instance(XSTABLE, play.name, claim=True, compositionRef=composition))
    play.record("created")

    play.compose(XSTABLE, _sized(3), labels=_STABLE)
    play.record("another stable revision appears")


@case(XAPP)
def deleted_composition(play):
    composition = play.apply(play.composition(XAPP, _sized(1)))
    spec = {"compositionRef": named(play.name)}
    play.apply(instance(XAPP, play.called("automatic"), **spec))
    play.apply(instance(XAPP, play.called("manual"), compositionUpdatePolicy="Manual", **spec))
    play.record("created")

    play.delete(composition, "Orphan")
    play.record("the Composition goes without its revision", lambda: play.is_gone(composition))


@case(XNETWORK)
def paused_composition(play):
    composition = play.apply(play.composition(XNETWORK, _sized(1)))
    play.apply(instance(XNETWORK, play.name, compositionRef=named(play.name)))
    play.record("created")

    edited = play.composition(XNETWORK, _sized(2), annotations={meta.PAUSED: "true"})
    play.patch(composition, metadata=edited["metadata"], spec=edited["spec"])
    play.record("the Composition is paused and edited", lambda: play.has_revision(composition, 2))
