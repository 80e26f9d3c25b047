"""Works out a bundle from a plug-in, its samples, and the bundle that was written before."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from reconcilers.resource import manifests, meta, versions
from reconcilers.resource.keys import CRD, Object
from reconcilers.runtime.plugins import Loaded
from xplane_admin.bundle import apis, reading, shapes, strategy, validation
from xplane_admin.bundle.reading import CSV, EXAMPLES, Bundle
from xplane_admin.bundle.validation import CHANNELS, DEFAULT_CHANNEL, LAYOUT, PACKAGE

NOTHING = "none"
_MIN_KUBERNETES = "1.29.0"  # Redis is a sidecar


@dataclass(frozen=True)
class Release:
    package: str
    version: str
    replaces: str = ""
    """A version, or `NOTHING`. By default, the version of the bundle that was written before."""
    channels: str = ""
    default_channel: str = ""

    def name_of(self, version: str) -> str:
        return f"{self.package}.v{version}"


@dataclass
class Generator:
    """Raises `ValueError` with the cause, if what it is given cannot make a valid bundle."""

    release: Release
    loaded: Loaded
    objects: Sequence[Object]
    """What `manifests` writes for the plug-in, in the namespaces that `strategy` names."""
    samples: Sequence[manifests.Document] | None
    """None keeps the examples of the bundle that was written before."""
    notes: list[str] = field(default_factory=list)
    """What the user should know about the result."""

    def bundle(self, folder: Path, documents: Sequence[manifests.Document]) -> Bundle:
        """The new bundle for a folder whose manifests are `documents`."""
        found = reading.only_csv(documents)
        old = found.object if found else {}
        annotations = self._annotations(reading.read_annotations(folder))
        generated = [obj for obj in self.objects if obj["kind"] == CRD.kind]
        before = {_name(d.object): d.object for d in documents if d.object["kind"] == CRD.kind}
        # A CRD that lacks our label was added by hand. One that has it goes with its kind.
        names = {_name(crd) for crd in generated}
        added = [crd for n, crd in before.items() if n not in names and not meta.is_ours(crd)]
        examples = self._examples(found, [*generated, *added])
        crds = [apis.bundled(crd, before.get(_name(crd)), examples) for crd in generated]
        entries = reading.owned(old)
        owned = [entry for crd in crds for entry in apis.owned(crd, self.loaded, entries)]
        owned += [entry for entry in entries if entry["name"] in map(_name, added)]
        self._note_removals(before, {_name(crd): crd for crd in (*crds, *added)})
        csv = self._csv(old, owned, examples)
        others = [d.object for d in documents if d.object["kind"] not in (CSV, CRD.kind)]
        bundle = Bundle(folder, csv, [*crds, *added], others, annotations, examples)
        if errors := validation.errors(bundle):
            raise ValueError(f"OLM would refuse the bundle: {'; '.join(errors)}")
        if old and strategy.without_images(old) != strategy.without_images(csv):
            self.notes.append(
                "spec.install has changed in more than its images. If you had edited it, that"
                " edit is gone: make it with --override"
            )
        self._note_gaps(bundle)
        return bundle

    def _annotations(self, old: dict[str, str]) -> dict[str, str]:
        release = self.release
        if old.get(PACKAGE, release.package) != release.package:
            raise ValueError(
                f"that folder has the package {old[PACKAGE]}, not {release.package}:"
                f" give --name {old[PACKAGE]}, or another --dir"
            )
        channels = release.channels or old.get(CHANNELS) or "alpha"
        new = old | LAYOUT | {PACKAGE: release.package, CHANNELS: channels}
        return new | ({DEFAULT_CHANNEL: release.default_channel} if release.default_channel else {})

    def _examples(self, old: manifests.Document | None, crds: Sequence[Object]) -> list[Object]:
        if self.samples is None:
            offered = reading.examples(old) if old else []
        else:
            offered = [sample.object for sample in self.samples]
        kinds = [(crd, version) for crd in crds for version in apis.versions(crd)]
        examples = []
        for obj in offered:
            # A bundle is published, so a Secret that lies among the samples must stay out.
            if any(apis.is_example_of(obj, *kind) for kind in kinds):
                examples.append(obj)
            else:
                which = f"{obj['kind']} {obj['apiVersion']}"
                self.notes.append(f"left out a sample of {which}, which the bundle does not define")
        return examples

    def _csv(self, old: Object, owned: list[Object], examples: list[Object]) -> Object:
        release, install = self.release, strategy.install(self.objects)
        images = strategy.images(install)
        csv: Object = deepcopy(old) | {"apiVersion": validation.API_VERSION, "kind": CSV}
        metadata = csv.setdefault("metadata", {})
        metadata["name"] = release.name_of(release.version)
        metadata["annotations"] = {
            "capabilities": "Basic Install",
            **(metadata.get("annotations") or {}),
            EXAMPLES: json.dumps(examples, indent=2, sort_keys=True, ensure_ascii=False),
            "containerImage": list(images)[-1],
        }
        blank = {"description": "", "keywords": [], "maintainers": [], "provider": {"name": ""}}
        spec = csv["spec"] = {**blank, "minKubeVersion": _MIN_KUBERNETES, **csv.get("spec", {})}
        if not (spec.get("displayName") or "").strip():
            spec["displayName"] = release.package.replace("-", " ").title()
            self.notes.append(f"spec.displayName was empty, so it is {spec['displayName']!r}")
        written = [
            i for i in spec.get("relatedImages") or [] if i.get("name") not in images.values()
        ]
        spec |= {
            "version": release.version,
            "install": install,
            "installModes": self._install_modes(spec.get("installModes") or []),
            "customresourcedefinitions": (spec.get("customresourcedefinitions") or {})
            | {"owned": owned},
            "relatedImages": [*({"name": n, "image": i} for i, n in images.items()), *written],
        }
        spec.pop("replaces", None)
        if replaced := self._replaced(old):
            spec["replaces"] = replaced
        return csv

    def _replaced(self, old: Object) -> str:
        release = self.release
        if release.replaces == NOTHING or not (release.replaces or old):
            return ""
        before = release.replaces or old["spec"].get("version") or ""
        if before == release.version and not release.replaces:
            return str(old["spec"].get("replaces") or "")
        if not versions.is_version(before):
            raise ValueError("the bundle's spec.version is no semantic version: give --replaces")
        if versions.parse(before).rank >= versions.parse(release.version).rank:
            raise ValueError(
                f"{release.version} cannot replace {before}, which is not older:"
                f" give a later --version, or --replaces with an older one or `{NOTHING}`"
            )
        return release.name_of(before) if release.replaces else _name(old)

    def _install_modes(self, old: list[Object]) -> list[Object]:
        """A mode that was switched off stays off, and one that cannot work is switched off."""
        why = strategy.needs_all_namespaces(self.loaded)
        written = {mode["type"]: mode["supported"] for mode in old}
        modes = []
        for mode in strategy.MODES:
            works = not why or mode == "AllNamespaces"
            if written.get(mode) and not works:
                self.notes.append(f"switched off the install mode {mode}, because {why}")
            modes.append({"type": mode, "supported": works and written.get(mode, True)})
        return modes

    def _note_removals(self, before: dict[str, Object], after: dict[str, Object]) -> None:
        for name, crd in sorted(before.items()):
            if name not in after:
                self.notes.append(f"removed the CRD {name}, which the plug-in does not define")
                continue
            for version in (v for v in apis.versions(crd) if v not in apis.versions(after[name])):
                self.notes.append(
                    f"{name} has lost {version}: OLM will not upgrade a cluster that has stored it"
                )

    def _note_gaps(self, bundle: Bundle) -> None:
        if empty := validation.empty_fields(bundle.csv):
            self.notes.append(f"fill in the {CSV}'s empty fields: {', '.join(empty)}")
        if not bundle.examples:
            self.notes.append("the bundle has no example: give --samples")
        schemas = {_name(crd): apis.versions(crd) for crd in bundle.crds}
        for entry in bundle.owned:
            schema = schemas[entry["name"]][entry["version"]]
            if apis.keeps_unknown(schema, "spec"):
                continue
            for path in (each["path"] for each in entry.get("specDescriptors") or []):
                if path.split(".")[0].split("[")[0] not in apis.fields(schema, "spec"):
                    self.notes.append(f"{entry['kind']} has a descriptor for {path}, but no field")


def read_samples(path: Path) -> list[manifests.Document]:
    """The objects in a file, or in a folder's YAML and JSON files."""
    samples = manifests.read_folder(path) if path.is_dir() else manifests.read_file(path)
    for sample in samples:
        shapes.check(shapes.Example, sample)
    return samples


def _name(obj: Object) -> str:
    return str(obj["metadata"]["name"])
