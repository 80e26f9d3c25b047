"""The reconciler of composite resources (XRs): select, render, apply, publish and report."""

import copy
import random
import textwrap
from collections.abc import Collection, Iterator
from functools import partial

from reconcilers.composition.composite import (
    field_ownership,
    finalizing,
    observed,
    selection,
    status,
)
from reconcilers.composition.composite.applier import REASON, ComposedResourceApplier
from reconcilers.composition.functions import limits
from reconcilers.composition.kinds import COMPOSITION, XRD
from reconcilers.composition.rendering import render
from reconcilers.composition.rendering.messages import Resource
from reconcilers.composition.rendering.render import RenderError, Rendering
from reconcilers.composition.rendering.sources import ClusterSources
from reconcilers.composition.xrd.definition import Definition
from reconcilers.kube.client import Query
from reconcilers.managed import secrets
from reconcilers.resource import merging, meta
from reconcilers.resource.keys import SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime.controller import (
    Backoff,
    Controller,
    Dependency,
    Done,
    Followed,
    Outcome,
    ReconcileContext,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError, is_settled

FINALIZER = "composite.apiextensions.crossplane.io"

POLL = 60.0
"""Seconds between reconciles. No watch covers what functions look up."""
TIMEOUT = limits.MOST + 20
"""Longer than the functions' limit, so that the reconcile can report that they were too slow."""

_CONNECTION_SECRETS = Query(SECRET, fields=f"type={secrets.TYPE}", metadata_only=True)
"""The connection Secrets of XRs and composed resources, whichever controller wrote them."""

_MAX_CAUSE = 800
_SELECT = "SelectComposition"
_PUBLISH = "PublishConnectionSecret"


def controller(definition: Definition) -> Controller:
    kind = definition.composite
    return Controller(
        kind.name,
        Query(kind),
        partial(_reconcile, definition),
        owns=[XRD, kind],
        watches=[Query(COMPOSITION, metadata_only=True), _CONNECTION_SECRETS],
        depends_on=partial(_dependencies, definition),
        follows=partial(_followed, definition),
        owners=partial(_owners, kind),
        indirect=[SECRET],
        gather=0.2,  # a composed resource changes several times in a row as it is created
        settled=is_settled,
        poll=POLL,
        backoff=Backoff(first=1, cap=30),
        timeout=TIMEOUT,
    )


def _reconcile(definition: Definition, run: ReconcileContext) -> Outcome:
    obj = run.client.find(definition.composite, run.key)
    if obj is None:
        return Done()
    composite = ReconciledObject(run, definition.composite, obj)
    return composite.reconcile(_Reconcile(definition, composite).run)


def _dependencies(definition: Definition, composite: Object) -> list[Dependency]:
    name = dig(definition.machinery(composite), "compositionRef", "name")
    return [Dependency(COMPOSITION, Key("", name) if name else None)]


def _followed(definition: Definition, composite: Object) -> Iterator[Followed]:
    for reference in definition.machinery(composite).get("resourceRefs") or []:
        yield Followed(reference["apiVersion"], reference["kind"], labels=meta.COMPOSITE)


def _owners(kind: Kind, resource: Object) -> Iterator[Key]:
    if (owner := meta.controller_of(resource)) and kind.matches(owner):
        yield Key(Key.of(resource).namespace if kind.namespaced else "", owner["name"])


class _Reconcile:
    def __init__(self, definition: Definition, composite: ReconciledObject) -> None:
        self._definition = definition
        self._composite = composite
        self._client = composite.context.client

    def run(self) -> Outcome:
        composite = self._composite
        # The garbage collector deletes the composed resources.
        if meta.is_deleting(composite.obj):
            with composite.step("DeleteCompositeResource", "cannot remove the finalizer"):
                return finalizing.release(composite, FINALIZER)
        with composite.step("InitializeCompositeResource", "cannot add the finalizer"):
            composite.add_finalizer(FINALIZER)
        with composite.step(_SELECT, "cannot select a Composition"):
            revision, is_outdated = self._select()
        with composite.step(REASON, "cannot observe the composed resources"):
            applier = ComposedResourceApplier(self._definition, composite)
            composed = observed.by_name(applier.found)
            own = Resource(copy.deepcopy(composite.obj))
            for each in (own, *composed.values()):
                each.connection = observed.connection(self._client, each.object)
                self._conceal(each)
        rendering = self._render(own, revision, composed, applier.kinds)
        applier.sync(rendering)
        with composite.step(REASON, "cannot update the composite resource"):
            desired = rendering.composite.object
            if rendering.native:
                status.patch_back(self._definition, composite, desired)
            status.apply_status(self._definition, composite, desired, lenient=rendering.native)
        with composite.step(_PUBLISH, "cannot publish connection details"):
            self._publish(_as_text(rendering.composite.connection))
        self._report_readiness(rendering, applier.unsynced, composed)
        if is_outdated:  # the new revision is coming, and no watch reports it
            return Retry(soon=True)
        return RequeueAfter(max(rendering.ttl or POLL, 1) * random.uniform(0.9, 1.1))

    def _select(self) -> tuple[Object, bool]:
        """Selects and saves the revision. Returns it, and whether a newer one is about to exist."""
        composite, definition = self._composite, self._definition
        if selection.is_pinned(definition, composite.obj):
            revision = selection.pinned_revision(self._client, definition, composite.obj)
            self._save({}, self._defaults(revision))
            return revision, False
        composition = selection.composition_for(self._client, definition, composite.obj)
        chosen = {"compositionRef": composition}
        if selector := selection.default_revision_selector(definition, composite.obj):
            composite.patch(spec=definition.as_spec({"compositionRevisionSelector": selector}))
        try:
            revision = selection.revision_for(self._client, definition, composite.obj, composition)
        except selection.SelectionError:
            self._save(chosen, {})
            raise
        self._save(chosen | {"compositionRevisionRef": revision}, self._defaults(revision))
        return revision, selection.awaits_revision(definition, composite.obj, composition, revision)

    def _save(self, chosen: dict[str, Object], patch: Object) -> None:
        """Saves the references to what was chosen, and the rest of `patch`, in one write."""
        composite, held = self._composite, field_ownership.set_by_parent(self._composite.obj)
        new = []
        for field, obj in chosen.items():
            spec = self._definition.as_spec({field: {"name": obj["metadata"]["name"]}})
            if change := field_ownership.merge_patch(composite.obj, {"spec": spec}, sparing=held):
                merging.merge(patch, change)
                new.append(obj)
        if patch:
            composite.patch(**patch)
        for obj in new:
            composite.normal(_SELECT, f"Selected {meta.describe(obj)}")

    def _defaults(self, revision: Object) -> Object:
        """A patch with the label and the Secret's name, if the composite lacks them."""
        composite = self._composite
        patch: Object = {}
        if not meta.labels(composite.obj).get(meta.COMPOSITE):
            patch["metadata"] = {"labels": {meta.COMPOSITE: composite.context.key.name}}
        namespace = revision["spec"].get("writeConnectionSecretsToNamespace")
        if namespace and self._definition.is_legacy and not secrets.key_of(composite.obj):
            secret = {"namespace": namespace, "name": composite.obj["metadata"]["uid"]}
            patch["spec"] = {"writeConnectionSecretToRef": secret}
        return patch

    def _render(
        self,
        own: Resource,
        revision: Object,
        composed: dict[str, Resource],
        kinds: observed.KindCache,
    ) -> Rendering:
        composite, definition = self._composite, self._definition
        with composite.step(REASON, "cannot compose resources"):
            sources = ClusterSources(self._client.within(limits.MOST), kinds)
            try:
                rendering = render.render(own, revision, composed, sources)
            except RenderError as error:
                status.set_conditions(definition, composite, error.conditions, fatal=True)
                status.emit(definition, composite, error.reports)
                raise
            self._conceal(rendering.composite)
            custom = [*rendering.conditions]
            if not rendering.native:
                custom[:0] = status.custom_conditions(rendering.composite.object.get("status"))
            status.set_conditions(definition, composite, custom, fatal=False)
            status.emit(definition, composite, rendering.reports)
        return rendering

    def _conceal(self, resource: Resource) -> None:
        """Keeps the resource's connection details out of conditions, events and logs."""
        self._composite.secrets.update(secrets.private_values(_as_text(resource.connection)))

    def _publish(self, details: dict[str, str]) -> None:
        composite = self._composite
        if not (self._definition.is_legacy and secrets.key_of(composite.obj)):
            return
        if allowed := self._definition.spec.get("connectionSecretKeys"):
            details = {key: value for key, value in details.items() if key in allowed}
        publisher = secrets.Publisher(self._client, composite.obj)
        before = publisher.uid, publisher.details
        publisher.publish(self._client, details)
        if (publisher.uid, publisher.details) != before:
            composite.status["connectionDetails"] = {"lastPublishedTime": meta.timestamp()}
            composite.normal(_PUBLISH, "Published connection details")

    def _report_readiness(
        self, rendering: Rendering, unsynced: dict[str, str], existing: Collection[str]
    ) -> None:
        composite = self._composite
        unready = unsynced.keys() - existing
        if rendering.native:  # as in Crossplane, even if only an edit of it was refused
            unready |= unsynced.keys() & rendering.resources.keys()
        composite.set(rendering.readiness(unready))
        if not unsynced:
            return
        first, *others = (
            composite.blanked(_with_resource_name(*each)) for each in sorted(unsynced.items())
        )
        for other in others:
            composite.warning(REASON, other)
        # Crossplane gives only the names, and leaves the cause to events, which expire.
        cause = textwrap.shorten(first, _MAX_CAUSE).removesuffix(".")
        raise StepError(REASON, f"{cause}. Unsynced resources: {render.list_names(unsynced)}")


def _with_resource_name(name: str, why: str) -> str:
    return why if f'resource "{name}"' in why else f'composed resource "{name}": {why}'


def _as_text(connection: dict[str, bytes]) -> dict[str, str]:
    return {key: value.decode(errors="surrogateescape") for key, value in connection.items()}
