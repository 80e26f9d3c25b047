"""Finding the same field in a type, in its schema and in an object, at any depth."""

import types
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from reconcilers.resource.keys import Object
from reconcilers.resource.schema import Model


class ModelField(NamedTuple):
    name: str
    """The dotted Python name, such as `network.subnet_ids`."""
    path: tuple[str, ...]
    """The path in the Kubernetes object. It has no segment for a list index."""
    type: Any
    """The annotation, without any `list[...]` or `| None` around it."""
    many: bool
    info: FieldInfo

    def is_a(self, model: Any) -> bool:
        return isinstance(self.type, type) and issubclass(self.type, model)


def of(model: type[Model]) -> Iterator[ModelField]:
    """Every field of a model and of the models nested in it. The model must not be recursive."""
    for name, info in model.model_fields.items():
        field = ModelField(name, (info.alias or name,), *_unwrap(info.annotation), info)
        yield field
        for inner in of(field.type) if field.is_a(Model) else ():
            yield inner._replace(name=f"{name}.{inner.name}", path=field.path + inner.path)


def _unwrap(annotation: Any) -> tuple[Any, bool]:
    origin = get_origin(annotation)
    if origin not in (Annotated, Union, types.UnionType, list, tuple, Sequence):
        return annotation, False
    inner, many = _unwrap(next(a for a in get_args(annotation) if a is not types.NoneType))
    return inner, many or origin in (list, tuple, Sequence)


def schema_at(schema: Object, path: Sequence[str]) -> Object | None:
    """The schema of the object, or of each object in the list, at `path`."""
    for name in path:
        if name not in schema.get("properties", {}):
            return None
        schema = schema["properties"][name]
        while "items" in schema:
            schema = schema["items"]
    return schema


def objects_at(value: Any, path: Sequence[str]) -> Iterator[Object]:
    """Every object at `path`, through any lists on the way."""
    if isinstance(value, list):
        for item in value:
            yield from objects_at(item, path)
    elif isinstance(value, dict):
        yield from objects_at(value.get(path[0]), path[1:]) if path else [value]
