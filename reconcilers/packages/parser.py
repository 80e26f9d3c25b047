"""A stream of documents, sorted into meta objects and objects by two registries of types."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeAlias

import orjson

from reconcilers.packages.backends import Backend, Source
from reconcilers.resource import manifests, parsing
from reconcilers.resource.manifests import Document
from reconcilers.resource.parsing import LIMITS, ReadError

Registry: TypeAlias = Mapping[tuple[str, str], Callable[[Document], object]]
"""Maps an apiVersion and kind to its decoder, which raises `ReadError` for a bad document."""


class UnknownKindError(ReadError):
    """A document is in neither registry."""


@dataclass
class Parsed:
    meta: list[Document] = field(default_factory=list)
    objects: list[Document] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse(backend: Backend, meta: Registry, objects: Registry) -> Parsed:
    """Raises `ReadError` at the first document that is malformed or in neither registry."""
    parsed, size, expanded = Parsed(), 0, 0
    with closing(backend):
        for source in backend:
            if (size := size + len(source.data)) > LIMITS.size:
                raise ReadError(0, f"the package has more than {LIMITS.size:,} bytes.", source.name)
            for document in _documents(source, parsed.warnings):
                if (expanded := expanded + len(orjson.dumps(document.object))) > LIMITS.size:
                    raise document.error(f"the package expands to over {LIMITS.size:,} bytes.")
                type_ = _type_of(document)
                if not (decode := meta.get(type_) or objects.get(type_)):
                    raise _unknown(document, [*meta, *objects])
                decode(document)
                (parsed.meta if type_ in meta else parsed.objects).append(document)
    return parsed


def _documents(source: Source, warnings: list[str]) -> Iterator[Document]:
    repeats: list[ReadError] = []
    with parsing.reading(source.name):
        for line, value in parsing.documents(parsing.decode(source.data), repeats=repeats):
            if value is not None:
                yield manifests.document(source.name, line, value)
    warnings += manifests.repeat_warnings(source.name, repeats)


def _type_of(document: Document) -> tuple[str, str]:
    for name in ("apiVersion", "kind"):
        if not isinstance(value := document.object.get(name), str) or not value:
            cause = f"this is no Kubernetes object, as it has no {name}."
            raise UnknownKindError(document.line, cause, document.source)
    return document.object["apiVersion"], document.object["kind"]


def _unknown(document: Document, known: list[tuple[str, str]]) -> ReadError:
    api_version, kind = _type_of(document)
    cause = f"a package cannot hold the kind {kind[:100]!r} of {api_version[:100]!r}."
    if versions := [version for version, other in known if other == kind]:
        cause += f" It takes a {kind} of {' or '.join(versions)}."
    return UnknownKindError(document.located.line_of("kind"), cause, document.source)
