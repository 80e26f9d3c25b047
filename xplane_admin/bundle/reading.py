"""Reads a bundle's folder. `validation` says whether OLM would accept what it holds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reconcilers.resource import manifests, parsing
from reconcilers.resource.keys import CRD, Object
from reconcilers.resource.manifests import Document
from reconcilers.resource.parsing import LIMITS, ReadError
from reconcilers.resource.paths import dig
from xplane_admin.bundle import shapes

CSV = "ClusterServiceVersion"
EXAMPLES = "alm-examples"
PREFIX = "operators.operatorframework.io.bundle."
ANNOTATIONS = Path("metadata", "annotations.yaml")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    csv: Object
    """The ClusterServiceVersion."""
    crds: list[Object]
    others: list[Object]
    """The manifests that are neither the ClusterServiceVersion nor a CRD."""
    annotations: dict[str, str]
    """What metadata/annotations.yaml holds. Empty if that file is missing."""
    examples: list[Object]
    """The samples in the annotation `alm-examples`."""

    @property
    def owned(self) -> list[Object]:
        return owned(self.csv)

    def crd_of(self, example: Object) -> Object | None:
        """The CRD of an object's group and kind."""
        wanted = example["apiVersion"].rpartition("/")[0], example["kind"]
        named = {(crd["spec"]["group"], crd["spec"]["names"]["kind"]): crd for crd in self.crds}
        return named.get(wanted)

    def entry_of(self, example: Object) -> Object | None:
        """The entry in `owned` for an object's group, version and kind."""
        named = {
            (f"{entry['name'].partition('.')[2]}/{entry['version']}", entry["kind"]): entry
            for entry in self.owned
        }
        return named.get((example["apiVersion"], example["kind"]))


def read(folder: Path) -> Bundle:
    """Raises `ReadError`, which names the file, the line and the cause."""
    if not folder.is_dir():
        raise ReadError(0, "this is not a folder.", str(folder))
    annotations = read_annotations(folder)
    inner = folder / annotations.get(f"{PREFIX}manifests.v1", "manifests").lstrip("/")
    if not inner.resolve().is_relative_to(folder.resolve()):
        raise ReadError(0, "the manifests must be inside the bundle.", str(folder / ANNOTATIONS))
    if not inner.is_dir():
        raise ReadError(0, f"this is not a bundle: it has no folder {inner.name}.", str(folder))
    documents = read_manifests(inner)
    if not (csv := only_csv(documents)):
        raise ReadError(0, f"no file here has a {CSV}.", str(inner))
    crds = [each.object for each in documents if each.object["kind"] == CRD.kind]
    others = [each.object for each in documents if each.object["kind"] not in (CSV, CRD.kind)]
    return Bundle(folder, csv.object, crds, others, annotations, examples(csv))


def read_manifests(folder: Path) -> list[Document]:
    """The objects in a folder's files. As in OLM's tools, a hidden file is left out."""
    with parsing.reading(str(folder)):
        files = sorted(f for f in folder.iterdir() if f.is_file() and not f.name.startswith("."))
    # Published bundles repeat keys, and OLM takes the last.
    documents = [each for file in files for each in manifests.read_file(file, repeats=[])]
    for document in documents:
        if document.object["kind"] == CSV:
            shapes.check(shapes.Csv, document)
        elif document.object["kind"] == CRD.kind:
            shapes.check(shapes.Crd, document)
    return documents


def only_csv(documents: Sequence[Document]) -> Document | None:
    found = [each for each in documents if each.object["kind"] == CSV]
    if len(found) > 1:
        raise found[1].error(f"a bundle has one {CSV}, and {found[0].source} has one too.")
    return found[0] if found else None


def owned(csv: Object) -> list[Object]:
    """A ClusterServiceVersion's entries for the CRDs that it owns, one for each version."""
    return dig(csv, "spec", "customresourcedefinitions", "owned") or []


def read_annotations(folder: Path) -> dict[str, str]:
    file = folder / ANNOTATIONS
    with parsing.reading(str(file)):
        if not file.exists():
            return {}
        with file.open("rb") as stream:
            text = parsing.decode(stream.read(LIMITS.size + 1))
        # Every value is text to OLM, even a channel called 1.10.
        dialect = parsing.Dialect(resolve=str)
        found = [v for _, v in parsing.documents(text, repeats=[], dialect=dialect) if v]
        values = dig(found[0], "annotations") if len(found) == 1 else None
        if not isinstance(values, parsing.Located):
            raise ReadError(0, "expected one document, with a mapping under `annotations`.")
        for key, value in values.items():
            if not isinstance(value, str) or "\0" in value:
                raise ReadError(values.lines.get(key, values.line), f"{key} must be text.")
    return dict(values)


def examples(csv: Document) -> list[Object]:
    def error(cause: str) -> ReadError:
        return csv.error(f"{EXAMPLES} {cause}", f"metadata.annotations.{EXAMPLES}")

    text = dig(csv.object, "metadata", "annotations", EXAMPLES) or ""
    try:
        found = json.loads(text.strip() or "[]")
    except (ValueError, RecursionError) as cause:
        raise error(f"is not JSON: {cause}.") from None
    if not isinstance(found, list):
        raise error("must be a JSON array of objects.")
    for number, example in enumerate(found, 1):
        if fault := shapes.fault(shapes.Example, example):
            raise error(f"has a bad example, number {number}: {fault[1]}")
    return found
