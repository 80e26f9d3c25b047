"""Which Composition, and which revision of it, a composite follows. Nothing here writes."""

from reconcilers.composition import revisions
from reconcilers.composition.kinds import COMPOSITION, COMPOSITION_NAME, REVISION
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.paths import dig


class SelectionError(Exception):
    """No usable Composition or revision was found. The text is one line, fit for a user."""


def composition_for(client: Client, definition: Definition, composite: Object) -> Object:
    """The Composition to use: the enforced one, else the named, default or selected one."""
    machinery = definition.machinery(composite)
    selector = machinery.get("compositionSelector")
    name = (
        enforced(definition)
        or dig(machinery, "compositionRef", "name")
        or (None if selector else dig(definition.spec, "defaultCompositionRef", "name"))
    )
    if name:
        composition = client.find(COMPOSITION, Key("", name))
        if composition is None:
            raise SelectionError(f"Composition {name} does not exist")
        return _must_fit(definition, composition)
    labels = dig(selector, "matchLabels") or {}
    candidates = [
        each
        for each in client.items(Query(COMPOSITION))
        if _fits(definition, each) and meta.has_labels(each, labels)
    ]
    if not candidates:
        raise SelectionError("no compatible Compositions found")
    # Any would do. The first by name lets a preview show the one that will be taken.
    return min(candidates, key=Key.of)


def revision_for(
    client: Client, definition: Definition, composite: Object, composition: Object
) -> Object:
    """The revision to use: the pinned one under the Manual policy, else the newest that fits."""
    machinery = definition.machinery(composite)
    if not is_manual(definition, composite):
        return _latest(client, composition, _revision_labels(definition, composite))
    if not dig(machinery, "compositionRevisionRef", "name"):
        return _latest(client, composition, {})
    return pinned_revision(client, definition, composite)


def is_pinned(definition: Definition, composite: Object) -> bool:
    """Whether nothing is left to select. The composite then needs only its revision."""
    machinery = definition.machinery(composite)
    chosen = dig(machinery, "compositionRef", "name")
    is_chosen = chosen and enforced(definition) in ("", chosen)
    has_revision = dig(machinery, "compositionRevisionRef", "name")
    return bool(is_chosen and has_revision and is_manual(definition, composite))


def pinned_revision(client: Client, definition: Definition, composite: Object) -> Object:
    """The revision in the composite's `compositionRevisionRef`."""
    name = definition.machinery(composite)["compositionRevisionRef"]["name"]
    revision = client.find(REVISION, Key("", name))
    if revision is None:
        raise SelectionError(f"CompositionRevision {name} does not exist")
    only = enforced(definition)
    if only and meta.labels(revision).get(COMPOSITION_NAME) != only:
        raise SelectionError(f"CompositionRevision {name} is not of {only}, which is enforced")
    return _must_fit(definition, revision)


def awaits_revision(
    definition: Definition, composite: Object, composition: Object, chosen: Object
) -> bool:
    """Whether the Composition has changed and its new revision does not exist yet."""
    present = revisions.revision_of(composition)
    return (
        Key.of(present) != Key.of(chosen)
        and not is_manual(definition, composite)
        and meta.has_labels(present, _revision_labels(definition, composite))
    )


def default_revision_selector(definition: Definition, composite: Object) -> Object | None:
    """The XRD's selector, for a composite that has neither one of its own nor a revision yet."""
    machinery = definition.machinery(composite)
    if machinery.keys() & {"compositionRevisionSelector", "compositionRevisionRef"}:
        return None
    labels = dig(definition.spec, "defaultCompositionRevisionSelector", "matchLabels")
    return {"matchLabels": labels} if labels else None


def enforced(definition: Definition) -> str:
    return dig(definition.spec, "enforcedCompositionRef", "name") or ""


def is_manual(definition: Definition, composite: Object) -> bool:
    default = definition.spec.get("defaultCompositionUpdatePolicy")
    return definition.machinery(composite).get("compositionUpdatePolicy", default) == "Manual"


def _revision_labels(definition: Definition, composite: Object) -> dict[str, str]:
    own = definition.machinery(composite).get("compositionRevisionSelector")
    selector = own or definition.spec.get("defaultCompositionRevisionSelector")
    return dig(selector, "matchLabels") or {}


def _latest(client: Client, composition: Object, labels: dict[str, str]) -> Object:
    # The current content always has the highest number, so one read usually saves a list.
    present = client.find(REVISION, Key.of(revisions.revision_of(composition)))
    if present and meta.has_labels(present, labels):
        return present
    query = Query(REVISION, labels=f"{COMPOSITION_NAME}={composition['metadata']['name']}")
    candidates = [
        each
        for each in client.items(query)
        if meta.is_controlled_by(each, composition) and meta.has_labels(each, labels)
    ]
    if not candidates:
        raise SelectionError("no compatible CompositionRevisions found")
    return max(candidates, key=lambda each: each["spec"]["revision"])


def _fits(definition: Definition, composition: Object) -> bool:
    kind = definition.composite
    wanted = {"apiVersion": kind.api_version, "kind": kind.kind}
    return bool(dig(composition, "spec", "compositeTypeRef") == wanted)


def _must_fit(definition: Definition, composition: Object) -> Object:
    if not _fits(definition, composition):
        kind = definition.composite
        raise SelectionError(
            f"{meta.describe(composition)} is not compatible:"
            f" its compositeTypeRef is not {kind.kind} of {kind.api_version}"
        )
    return composition
