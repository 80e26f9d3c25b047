"""Which of a package's objects can be installed without running images, and which cannot."""

import copy
from dataclasses import dataclass, field

from reconcilers.composition.kinds import COMPOSITION, XRD
from reconcilers.packages import dependencies, records
from reconcilers.packages.xpkg import Package
from reconcilers.resource import meta, parsing
from reconcilers.resource.keys import CRD, Kind, Object
from reconcilers.resource.manifests import Document
from reconcilers.resource.paths import dig

KINDS: dict[str, tuple[Kind, ...]] = {
    "Configuration": (XRD, COMPOSITION),
    "Provider": (CRD,),
    "Function": (),
}


@dataclass
class Contents:
    objects: list[tuple[Kind, Document]] = field(default_factory=list)
    """Ready to apply, definitions first."""
    notes: list[str] = field(default_factory=list)


def of(package: Package, name: str) -> Contents:
    contents = Contents()
    if package.kind == "Function":  # its CRDs only describe its input
        return contents
    if package.kind == "Provider":
        if name in dependencies.BUILT_IN:  # its controller brings CRDs of its own
            return contents
        contents.notes.append(
            "A Provider's image cannot run here. Objects of its kinds can be created and composed,"
            " but nothing reconciles them, so they never become ready."
        )
    for kind in KINDS[package.kind]:
        for document in package.objects:
            if kind.matches(document.object):
                prepared = _prepared(document.object, name, contents.notes)
                contents.objects.append((kind, document._replace(object=prepared)))
    for document in package.objects:
        if not any(kind.matches(document.object) for kind in KINDS[package.kind]):
            where = parsing.place(document.source, document.line)
            what = meta.describe(document.object)
            contents.notes.append(f"{where}: {what} is left out, as nothing here can serve it.")
    return contents


def _prepared(given: Object, package: str, notes: list[str]) -> Object:
    labels = meta.labels(given) | {meta.MANAGED_BY: meta.MANAGER, records.PACKAGE: package}
    metadata = {"name": given["metadata"]["name"], "labels": labels}
    if annotations := meta.annotations(given):
        metadata["annotations"] = annotations
    spec = copy.deepcopy(given.get("spec") or {})
    if CRD.matches(given) and dig(spec, "conversion", "strategy") == "Webhook":
        # Unconverted, an object would read back in another version with the wrong meaning.
        del spec["conversion"]
        versions = spec.get("versions") or []
        for version in versions:
            version["served"] = bool(version.get("storage"))
        if versions[1:]:
            notes.append(
                f"{metadata['name']} is served only in its stored version, as its conversion"
                " webhook cannot run here."
            )
    typed = {"apiVersion": given["apiVersion"], "kind": given["kind"]}
    return typed | {"metadata": metadata, "spec": spec}
