"""Resources mode ("native"): renders the templates in a Composition's own `resources`.

One template's failure does not hold up the others.
"""

from contextlib import suppress
from itertools import takewhile

from reconcilers.composition.patching.patches import Patch, write
from reconcilers.composition.patching.settings import read
from reconcilers.composition.patching.templates import Template, Templates, keep_identity
from reconcilers.composition.patching.values import PatchError, with_integers, within
from reconcilers.composition.rendering.messages import Report, Request, Resource, Response, State
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import FieldPath, FieldPathError


def native(request: Request) -> Response:
    """Renders the Composition's spec in `request.input`.

    The desired composite holds only the fields that patches write.
    """
    try:
        return _Renderer(request.observed).run(read(Templates, request.input, refuse_unknown=False))
    except PatchError as error:
        return Response(request.desired, reports=[Report("fatal", str(error))])


class _Renderer:
    def __init__(self, observed: State) -> None:
        self.observed = observed
        self.response = Response(State())
        with within("the composite"):
            self.composite = with_integers(observed.composite.object)
        # Patches back to the composite reach the composed resources only on the next reconcile.
        self.patched = with_integers(self.composite)
        self.written: list[FieldPath] = []

    def run(self, templates: Templates) -> Response:
        expanded = templates.expanded()
        names: set[str] = set()
        for name, _, patches in expanded:
            if name in names:
                raise PatchError(f'two resources are called "{name}"')
            names.add(name)
            _refuse_function_features(patches)
        for name, template, patches in expanded:
            self._compose(name, template, patches)
        for path in self.written:
            self._carry_over(path)
        return self.response

    def _compose(self, name: str, template: Template, patches: list[tuple[str, Patch]]) -> None:
        live, reports = self.observed.resources.get(name), self.response.reports
        to_composed = [(place, patch) for place, patch in patches if patch.to_composed]
        to_composite = [(place, patch) for place, patch in patches if not patch.to_composed]
        self._keep_status(to_composite)
        try:
            with within(f'resource "{name}"'):
                resource = Resource(_from_base(template, live), ready=False)
            self._patch_composed(resource.object, live, to_composed)
        except PatchError as error:
            self.response.unrendered[name] = str(error)
            reports.append(Report("warning", str(error)))
            return
        self.response.desired.resources[name] = resource
        if live is None:
            return
        # Upstream reads the resource after applying it, so a failure here must not stop the apply.
        try:
            with within(f'resource "{name}"'):
                self.response.desired.composite.connection |= template.connection(live)
            for place, patch in to_composite:
                if patch.apply(place, live.object, with_integers, self.patched, reports):
                    self.written.append(patch.destination)
            with within(f'resource "{name}"'):
                resource.ready = template.is_ready(live)
        except PatchError as error:
            reports.append(Report("warning", str(error)))

    def _patch_composed(
        self, manifest: Object, live: Resource | None, patches: list[tuple[str, Patch]]
    ) -> None:
        for place, patch in patches:
            patch.apply(place, self.composite, with_integers, manifest, self.response.reports)
        for place, patch in patches:
            if live and patch.to_field_path and patch.policy.merge_options:
                with within(place):
                    _merge_with_live(patch, manifest, live.object)

    def _keep_status(self, patches: list[tuple[str, Patch]]) -> None:
        """What an earlier reconcile put in the status stays, even while its source is missing."""
        for _, patch in patches:
            with suppress(FieldPathError):  # the patch reports it, if it ever runs
                if patch.destination.segments[0] == "status":
                    self.written.append(patch.destination)

    def _carry_over(self, path: FieldPath) -> None:
        # An array can only be written whole.
        whole = FieldPath(tuple(takewhile(lambda each: isinstance(each, str), path.segments)))
        with suppress(FieldPathError):  # nothing has been written there
            if whole.segments:
                whole.set(self.response.desired.composite.object, whole.get(self.patched))


def _from_base(template: Template, live: Resource | None) -> Object:
    if template.base is None:
        raise PatchError("it has no base")
    manifest: Object = with_integers(template.base)
    if isinstance(manifest.get("metadata"), dict):
        # Every composite shares the base, so only a patch can choose a name.
        manifest["metadata"].pop("name", None)
    keep_identity(manifest, live)
    return manifest


def _merge_with_live(patch: Patch, manifest: Object, live: Object) -> None:
    """Applies `mergeOptions` against the live resource too, so values set by others stay."""
    path = patch.destination
    if ... in path.segments:
        return
    wanted, present = path.get(manifest, None), path.get(live, None)
    if wanted is not None and present is not None:
        write(path, manifest, present, None)
        write(path, manifest, wanted, patch.policy.merge_options)


def _refuse_function_features(patches: list[tuple[str, Patch]]) -> None:
    for place, patch in patches:
        if patch.uses_environment:
            raise PatchError(f"{place}: only a pipeline step has an environment")
        if patch.policy.to_field_path:
            raise PatchError(f"{place}: outside a pipeline, use policy.mergeOptions to merge")
