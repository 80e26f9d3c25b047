"""Typed models of a resource's fields, and their conversion to the schemas that CRDs need."""

from typing import Any, TypeVar

import pydantic
from pydantic.alias_generators import to_camel

from reconcilers.resource.keys import Object

ANYTHING = {"x-kubernetes-preserve-unknown-fields": True}
_KEPT = {
    *("type", "description", "default", "enum", "format", "pattern", "required", "multipleOf"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("minProperties", "maxProperties"),
}


class Model(pydantic.BaseModel):
    """Typed fields of a resource: `snake_case` in Python, `camelCase` in the cluster.

    A docstring under a field becomes its description in `kubectl explain`.
    """

    model_config = pydantic.ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        use_attribute_docstrings=True,
        frozen=True,
        extra="forbid",
    )


M = TypeVar("M", bound=Model)


def load(model: type[M], fields: Object | None) -> M:
    """Validates fields that were read from the cluster, and ignores those that the model lacks."""
    return model.model_validate(fields or {}, extra="ignore")


def dump(model: Model) -> Object:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def explain(error: pydantic.ValidationError) -> str:
    """One line that names each bad field, without repeating its value."""
    return "; ".join(
        f"{'.'.join(map(str, item['loc'])) or 'value'}: {item['msg']}" for item in error.errors()
    )


def of(model: type[Model]) -> Object:
    """The model's schema. Raises TypeError for a type that a CRD cannot express."""
    schema = model.model_json_schema(by_alias=True)
    return _structural(schema, schema.get("$defs", {}), model.__name__, ())


def _structural(node: Any, definitions: Object, where: str, inside: tuple[str, ...]) -> Object:
    if node is True:
        return dict(ANYTHING)
    if name := node.get("$ref", "").rpartition("/")[2]:
        if name in inside:
            raise TypeError(f"{where}: a CRD cannot hold a type that contains itself")
        rest = {key: value for key, value in node.items() if key != "$ref"}
        return _structural(definitions[name] | rest, definitions, where, (*inside, name))
    if "anyOf" in node or "oneOf" in node:
        return _union(node, definitions, where, inside)

    schema = _constraints(node)
    if "type" not in node:
        return schema | ANYTHING
    if node["type"] == "array":
        schema["items"] = _structural(node.get("items", True), definitions, where, inside)
    elif "properties" in node:
        schema["properties"] = {
            field: _structural(child, definitions, f"{where}.{field}", inside)
            for field, child in node["properties"].items()
        }
    elif isinstance(values := node.get("additionalProperties"), dict) and values:
        schema["additionalProperties"] = _structural(values, definitions, where, inside)
    elif node["type"] == "object":
        schema |= ANYTHING
    return schema


def _union(node: Object, definitions: Object, where: str, inside: tuple[str, ...]) -> Object:
    rest = {key: value for key, value in node.items() if key not in ("anyOf", "oneOf")}
    choices = [c for c in node.get("anyOf") or node["oneOf"] if c.get("type") != "null"]
    if len(choices) == 1:
        return _structural(choices[0] | rest, definitions, where, inside)
    if {choice.get("type") for choice in choices} == {"integer", "string"}:
        return _constraints(rest) | {"x-kubernetes-int-or-string": True}
    raise TypeError(f"{where}: the only unions that a CRD can hold are `X | None` and `int | str`")


def _constraints(node: Object) -> Object:
    schema = {key: value for key, value in node.items() if key in _KEPT and value is not None}
    if isinstance(default := schema.get("default"), dict):
        schema["default"] = {key: value for key, value in default.items() if value is not None}
    if "const" in node:
        schema["enum"] = [node["const"]]
    # Kubernetes follows the JSON Schema draft in which "exclusive" is a flag beside the bound.
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if flag in node:
            schema |= {bound: node[flag], flag: True}
    return schema
