"""function-environment-configs: merges EnvironmentConfigs into the pipeline's environment."""

from functools import reduce
from typing import Any, Literal

from pydantic import NonNegativeInt

from reconcilers.composition.kinds import CLAIM_NAMESPACE, ENVIRONMENT_CONFIG
from reconcilers.composition.patching.settings import Settings
from reconcilers.composition.rendering.messages import (
    ENVIRONMENT,
    ENVIRONMENT_TYPE,
    FunctionError,
    Request,
    Requirement,
    Response,
)
from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import FieldPath, dig

_From = Literal["FromCompositeFieldPath", "FromEnvironmentFieldPath", "Value"]


class _Label(Settings):
    key: str
    type: _From = "FromCompositeFieldPath"
    value: str | None = None
    value_from_field_path: str = ""
    from_field_path_policy: Literal["Required", "Optional"] = "Required"


class _Selector(Settings):
    mode: Literal["Single", "Multiple"] = "Single"
    match_labels: list[_Label] = []
    min_match: NonNegativeInt = 0
    max_match: NonNegativeInt | None = None
    sort_by_field_path: str = "metadata.name"


class _Ref(Settings):
    name: str = ""


class _Namespace(Settings):
    type: _From = "Value"
    value: str = ""


class _Source(Settings):
    type: Literal["Reference", "Selector"] = "Reference"
    ref: _Ref = _Ref()
    selector: _Selector = _Selector()
    to_field_path: str = ""
    api_version: str = ENVIRONMENT_CONFIG.api_version
    kind: str = ENVIRONMENT_CONFIG.kind
    namespace: _Namespace = _Namespace()


class _Policy(Settings):
    resolution: Literal["Required", "Optional"] = "Required"
    resolve: str = ""
    """Accepted and ignored: every reconcile resolves the environment again."""


class _Spec(Settings):
    environment_configs: list[_Source] | None = None
    default_data: Object | None = None
    policy: _Policy = _Policy()


class _Input(Settings):
    api_version: str = ""
    kind: str = ""
    metadata: Object = {}
    spec: _Spec = _Spec()


def function(request: Request) -> Response:
    # Ignoring an unsupported setting would silently load the wrong environment.
    spec, response = _Input.model_validate(request.input, extra="forbid").spec, request.response()
    if spec.environment_configs is None:
        return response
    sources = {f"environment-config-{n}": it for n, it in enumerate(spec.environment_configs)}
    response.requirements = _requirements(sources, request)
    if response.requirements and not request.required.keys() & sources.keys():
        return response

    layers = [ENVIRONMENT_TYPE, spec.default_data or {}, request.context.get(ENVIRONMENT) or {}]
    for name, source in sources.items():
        if name in request.required:
            chosen = _chosen(source, request.required[name], spec.policy)
            layers += [_data(config, source.to_field_path) for config in chosen]
    request.context[ENVIRONMENT] = reduce(_merged, layers)
    # A selector may match on what has just been loaded.
    response.requirements = _requirements(sources, request)
    return response


def _requirements(sources: dict[str, _Source], request: Request) -> dict[str, Requirement]:
    wanted = {}
    for key, source in sources.items():
        name, labels = "", {}
        if source.type == "Selector":
            labels = _labels(source.selector, request)
        elif not (name := source.ref.name):
            raise FunctionError("an entry of environmentConfigs needs ref.name, or type Selector")
        if name or labels:
            namespace = _namespace(source, request)
            wanted[key] = Requirement(source.api_version, source.kind, name, labels, namespace)
    return wanted


def _labels(selector: _Selector, request: Request) -> dict[str, str]:
    labels = {}
    for label in selector.match_labels:
        path = label.value_from_field_path
        value = label.value if label.type == "Value" else _text(label.type, path, request)
        if value is not None:
            labels[label.key] = value
        elif label.type == "Value" or label.from_field_path_policy == "Required":
            raise FunctionError(f"the label {label.key} needs a string in {path or 'value'}")
    return labels


def _namespace(source: _Source, request: Request) -> str:
    if ENVIRONMENT_CONFIG.matches({"apiVersion": source.api_version, "kind": source.kind}):
        return ""
    given, metadata = source.namespace, request.observed.composite.object["metadata"]
    if not given.value:
        found = metadata.get("namespace") or dig(metadata, "labels", CLAIM_NAMESPACE)
    else:
        found = given.value if given.type == "Value" else _text(given.type, given.value, request)
    if not found and (given.value or source.kind == "ConfigMap"):
        raise FunctionError(f"namespace.value must give the namespace of the {source.kind}")
    return found or ""


def _text(origin: _From, path: str, request: Request) -> str | None:
    composite, environment = request.observed.composite.object, request.context.get(ENVIRONMENT)
    value = FieldPath.parse(path).get(
        composite if origin == "FromCompositeFieldPath" else environment, None
    )
    return value if isinstance(value, str) else None


def _chosen(source: _Source, found: list[Object], policy: _Policy) -> list[Object]:
    selector = source.selector
    if source.type == "Reference":
        if not found and policy.resolution == "Required":
            raise FunctionError(f"{source.kind} {source.ref.name} is required, and does not exist")
        return found
    keys = ", ".join(label.key for label in selector.match_labels)
    matching = f"{source.kind} must match the labels {keys}, not {len(found)}"
    if selector.mode == "Single" and len(found) != 1:
        raise FunctionError(f"exactly one {matching}")
    if selector.mode == "Single":
        return found
    if len(found) < selector.min_match:
        raise FunctionError(f"at least {selector.min_match} of kind {matching}")
    return _sorted(found, FieldPath.parse(selector.sort_by_field_path))[: selector.max_match]


def _sorted(configs: list[Object], path: FieldPath) -> list[Object]:
    types = {type(path.get(config, None)) for config in configs} - {type(None)}
    if not (types <= {str} or types <= {int, float}):
        raise FunctionError(f"cannot sort by {path}: its values must be all strings or all numbers")
    zero: Any = "" if str in types else 0
    return sorted(configs, key=lambda config: path.get(config, None) or zero)


def _data(config: Object, to_field_path: str) -> Object:
    data = config.get("data") or {}
    if not isinstance(data, dict):
        raise FunctionError(f"the data of {meta.describe(config)} must be a map")
    if not to_field_path:
        return data
    nested: Object = {}
    FieldPath.parse(to_field_path).set(nested, data)
    return nested


def _merged(under: Object, over: Object) -> Object:
    merged = dict(under)
    for key, value in over.items():
        both_maps = isinstance(value, dict) and isinstance(under.get(key), dict)
        merged[key] = _merged(under[key], value) if both_maps else value
    return merged
