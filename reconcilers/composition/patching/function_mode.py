"""The pipeline step that stands in for function-patch-and-transform."""

import base64
from typing import Self

from pydantic import model_validator

from reconcilers.composition.patching.patches import MissingSourceError, Patch
from reconcilers.composition.patching.settings import Settings, read
from reconcilers.composition.patching.templates import Template, Templates, keep_identity, placed
from reconcilers.composition.patching.values import (
    Decoder,
    PatchError,
    noun,
    with_doubles,
    with_integers,
    within,
)
from reconcilers.composition.rendering.messages import (
    ENVIRONMENT,
    ENVIRONMENT_TYPE,
    Report,
    Request,
    Resource,
    Response,
)
from reconcilers.managed import secrets
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig

TTL = 60.0

_TO_ENVIRONMENT = ("FromCompositeFieldPath", "CombineFromComposite", "ToEnvironmentFieldPath")
_FROM_ENVIRONMENT = ("ToCompositeFieldPath", "CombineToComposite", "FromEnvironmentFieldPath")
_TO_SECRET = ("FromCompositeFieldPath", "CombineFromComposite")


class Environment(Settings):
    patches: list[Patch] = []


class SecretReference(Settings):
    name: str = ""
    namespace: str = ""
    patches: list[Patch] = []


class Input(Templates):
    api_version: str = ""
    kind: str = ""
    metadata: Object = {}
    environment: Environment = Environment()
    write_connection_secret_to_ref: SecretReference = SecretReference()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.resources and not self.environment.patches:
            raise PatchError("the input needs resources or environment patches")
        for index, template in enumerate(self.resources):
            if not template.name:
                raise PatchError(f"resource {index}: name is required")
            _check_patches(f'resource "{template.name}"', template.patches)
        for each in self.patch_sets:
            _check_patches(f'patch set "{each.name}"', each.patches)
        _check_patches("environment", self.environment.patches, _TO_ENVIRONMENT + _FROM_ENVIRONMENT)
        secret = self.write_connection_secret_to_ref
        _check_patches("writeConnectionSecretToRef", secret.patches, _TO_SECRET)
        return self


def _check_patches(owner: str, patches: list[Patch], types: tuple[str, ...] = ()) -> None:
    for place, patch in placed(owner, patches):
        if types and patch.type not in types:
            raise PatchError(f"{place}: type should be one of {', '.join(types)}")
        if patch.policy.merge_options:
            raise PatchError(f"{place}: in a pipeline, use policy.toFieldPath, not mergeOptions")


def function(request: Request) -> Response:
    """Adds the input's resources to the desired state. Any failure is fatal."""
    response = Response(request.desired, request.context, ttl=TTL)
    try:
        _Step(request, response).run(read(Input, request.input, refuse_unknown=True))
    except PatchError as error:
        response.reports.append(Report("fatal", str(error)))
    return response


class _Step:
    def __init__(self, request: Request, response: Response) -> None:
        self.observed, self.desired, self.response = request.observed, response.desired, response
        self.composite = request.observed.composite.object
        with within("the environment"):
            self.environment = with_integers(request.context.get(ENVIRONMENT) or {})
        if not isinstance(self.environment, dict):
            raise PatchError(f"the environment is {noun(self.environment)}, not an object")
        self.decode_environment: Decoder = with_doubles

    def run(self, settings: Input) -> None:
        templates = settings.expanded()
        if not self.environment.keys() & {"apiVersion", "kind"}:
            self.environment |= ENVIRONMENT_TYPE
        self.response.context[ENVIRONMENT] = self.environment
        for field in {"apiVersion", "kind"} & self.composite.keys():
            self.desired.composite.object[field] = self.composite[field]
        self._patch_environment(settings.environment.patches)
        for name, template, patches in templates:
            self._compose(name, template, patches)
        if self.desired.composite.connection and _is_modern(self.composite):
            self._compose_secret(settings.write_connection_secret_to_ref)

    def _patch_environment(self, patches: list[Patch]) -> None:
        for place, patch in placed("environment", patches):
            if patch.type in _TO_ENVIRONMENT:
                self._apply(place, patch, self.composite, self.environment)
            else:
                self._apply(place, patch, self.environment, self.desired.composite.object)

    def _compose(self, name: str, template: Template, patches: list[tuple[str, Patch]]) -> None:
        live = self.observed.resources.get(name)
        with within(f'resource "{name}"'):
            resource = Resource(self._base(name, template))
            keep_identity(resource.object, live)
        if live:
            self._observe(name, template, live, resource)
        for place, patch in patches:
            try:
                if patch.to_composed:
                    source = self.environment if patch.uses_environment else self.composite
                    self._apply(place, patch, source, resource.object)
                elif live:
                    composite = self.desired.composite.object
                    target = self.environment if patch.uses_environment else composite
                    self._apply(place, patch, live.object, target)
            except MissingSourceError as error:
                if not live:
                    self._warn(f"{error}, so the resource is not created yet")
                    self.response.postponed.add(name)
                    # Otherwise the composite would be ready once the other composed resources are.
                    self.desired.composite.ready = False
                    return
                self._warn(f"{error}, so the patch is skipped")
        self.desired.resources[name] = resource

    def _base(self, name: str, template: Template) -> Object:
        if template.base is None and name not in self.desired.resources:
            raise PatchError("it has no base, and no earlier step produced it")
        base = self.desired.resources[name].object if template.base is None else template.base
        copy: Object = with_integers(base)
        return copy

    def _observe(self, name: str, template: Template, live: Resource, resource: Resource) -> None:
        try:
            with within(f'resource "{name}"'):
                self.desired.composite.connection |= template.connection(live)
                # Never False: a later step may know better.
                resource.ready = template.is_ready(live) or None
        except PatchError as error:
            self._warn(str(error))

    def _apply(
        self, place: str, patch: Patch, source: Object, target: Object, *, required: bool = False
    ) -> None:
        decode = self.decode_environment if source is self.environment else with_doubles
        reports = self.response.reports
        is_applied = patch.apply(place, source, decode, target, reports, required=required)
        if is_applied and target is self.environment:
            # Upstream passes whatever it patches through Kubernetes' JSON decoder.
            self.decode_environment = with_integers

    def _compose_secret(self, settings: SecretReference) -> None:
        """Adds a Secret as a composed resource, since a v2 XR publishes no connection details."""
        name = dig(self.composite, "metadata", "name")
        own = dig(self.composite, "spec", "writeConnectionSecretToRef")
        if isinstance(own, dict):
            reference: Object = {"name": own.get("name"), "namespace": own.get("namespace")}
        elif settings.name or settings.namespace:
            reference = {"name": settings.name, "namespace": settings.namespace}
        else:
            namespace = dig(self.composite, "metadata", "namespace")
            reference = {"name": f"{name}-connection", "namespace": namespace}
        for place, patch in placed("writeConnectionSecretToRef", settings.patches):
            # As upstream, a combine is required: skipping it would fix the Secret's name wrongly.
            self._apply(place, patch, self.composite, reference, required=patch.combines)
        details = self.desired.composite.connection
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {key: reference[key] for key in ("name", "namespace") if reference[key]},
            "type": secrets.TYPE,
            "data": {key: base64.b64encode(value).decode() for key, value in details.items()},
        }
        self.desired.resources[f"{name}-connection-secret"] = Resource(secret, ready=True)
        self.desired.composite.connection = {}

    def _warn(self, message: str) -> None:
        self.response.reports.append(Report("warning", message))


def _is_modern(composite: Object) -> bool:
    return bool(dig(composite, "metadata", "namespace")) or (
        dig(composite, "spec", "crossplane") is not None
    )
