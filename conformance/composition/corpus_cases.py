"""Makes cases of the corpus: one for each XRD, and one for each Composition that can be run.

The corpus's projects reuse each other's names, and name real providers' kinds. So each case gets
API groups and names of its own, one namespace, and a schemaless CRD for each provider's kind.
"""

import json
import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml

from conformance.composition.cases import Case
from conformance.composition.engine import FUNCTIONS
from conformance.composition.manifests import (
    ANYTHING,
    NAMESPACE,
    fields,
    manifest,
    provider_crd,
    version,
    xrd,
)
from reconcilers.composition import revisions
from reconcilers.composition.kinds import COMPOSITION, RESOURCE_NAME, XRD
from reconcilers.composition.xrd.definition import Definition
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, group_of
from reconcilers.resource.paths import FieldPath, dig

_STAND_IN = "stand-in"
_MENTIONED = re.compile(rf"^kind: ({XRD.kind}|{COMPOSITION.kind})\s*$", re.MULTILINE)
_PLACEHOLDERS = {"string": "example", "integer": 1, "number": 1, "boolean": True, "array": []}


@dataclass
class _Document:
    path: Path
    object: dict


def load(corpus, major):
    """The cases that this major version of Crossplane can play. Their names say their files."""
    documents = _documents(corpus)
    definitions = [it for it in documents if XRD.matches(it.object)]
    found = []
    for number, document in enumerate(definitions):
        definition = _renamed(document.object, {document.object["spec"]["group"]: f"d{number}"})
        if major == "v2" or not _is_modern(definition):
            script = partial(_define, definition)
            found.append(Case(f"XRD {number}, {document.path}", script, (definition,), (major,)))
    for number, document in enumerate(it for it in documents if COMPOSITION.matches(it.object)):
        if _can_run(document.object, major):
            project = _Project(f"c{number}", document, documents)
            if major == "v2" or not any(map(_is_modern, project.xrds)):
                name, kinds = f"Composition {document.path}", (*project.crds, *project.xrds)
                found.append(Case(name, project.play, kinds, (major,)))
    return _with_shared_crds(found)


def _documents(corpus):
    found = []
    for file in sorted(corpus.rglob("*.yaml")):
        path = file.relative_to(corpus)
        # The classic era had another Composition under the same name.
        if path.parts[0] == "classic":
            continue
        if path.parts[0] == "compositions" or _MENTIONED.search(file.read_text()):
            loaded = yaml.load_all(file.read_text(), yaml.CSafeLoader)
            found += [_Document(path, obj) for obj in loaded if obj and "kind" in obj]
    return found


def _is_modern(definition):
    return definition["apiVersion"].endswith("/v2")


def _can_run(composition, major):
    spec = composition["spec"]
    if revisions.mode_of(spec) == "Resources":
        return major == "v1" and "environment" not in spec
    return all(_package_of(step) for step in spec["pipeline"])


def _package_of(step):
    return next((name for name in FUNCTIONS if name in step["functionRef"]["name"]), None)


def _templates(composition):
    spec = composition["spec"]
    holders = [spec, *(step.get("input") or {} for step in spec.get("pipeline", []))]
    return [template for holder in holders for template in holder.get("resources", [])]


def _requires_a_report(composition):
    """Whether a native patch back to the XR is required, and so fails until the provider reports.

    The engines differ on that failure, as the recorded case `native-required-patch-back` shows.
    """
    patches = (p for it in composition["spec"].get("resources", []) for p in it.get("patches", []))
    required = (it for it in patches if dig(it, "policy", "fromFieldPath") == "Required")
    return any("ToComposite" in it.get("type", "") for it in required)


def _type(obj):
    return group_of(obj["apiVersion"]), obj["kind"]


def _defines(wanted, obj):
    return XRD.matches(obj) and (obj["spec"]["group"], obj["spec"]["names"]["kind"]) == wanted


def _serves(wanted, obj):
    return COMPOSITION.matches(obj) and _type(obj["spec"]["compositeTypeRef"]) == wanted


def _renamed(obj, prefixes):
    """A copy in which each of those API groups has its prefix, and there is one namespace."""
    text = json.dumps(obj, default=str)
    for group, prefix in prefixes.items():
        text = text.replace(f'"{group}/', f'"{prefix}.{group}/')
    places = '"(namespace|writeConnectionSecretsToNamespace)": "[^"]*"'
    obj = json.loads(re.sub(places, rf'"\1": "{NAMESPACE}"', text))
    kept = ("name", "labels", "annotations")
    obj["metadata"] = {field: obj["metadata"][field] for field in kept if field in obj["metadata"]}
    if XRD.matches(obj):
        spec = obj["spec"]
        prefix = prefixes[spec["group"]]
        spec["group"] = f"{prefix}.{spec['group']}"
        obj["metadata"]["name"] = f"{spec['names']['plural']}.{spec['group']}"
        for field in ("defaultCompositionRef", "enforcedCompositionRef"):
            if field in spec:
                spec[field]["name"] = f"{prefix}-{spec[field]['name']}"
    return obj


def _with_shared_crds(cases):
    """Gives each stand-in CRD every version that some case uses."""
    crds = [it for case in cases for it in case.definitions if CRD.matches(it)]
    for crd in crds:
        namesakes = (it for it in crds if it["metadata"] == crd["metadata"])
        versions = {v["name"]: v for it in namesakes for v in it["spec"]["versions"]}
        stored = min(versions)
        crd["spec"]["versions"] = [v | {"storage": n == stored} for n, v in versions.items()]
    return cases


def _define(definition, play):
    play.show(XRD, CRD, definition=definition)
    play.record("created")


def _least(schema):
    """The least value that a schema accepts."""
    if "default" in schema or "enum" in schema:
        return schema["default"] if "default" in schema else schema["enum"][0]
    if schema.get("type", "object") != "object":
        return _PLACEHOLDERS[schema["type"]]
    return {name: _least(schema["properties"][name]) for name in schema.get("required", [])}


class _Project:
    """A Composition, with its XRD, its example, and whatever its nested XRs need."""

    def __init__(self, prefix, document, documents):
        self._prefix = prefix
        near = [it for it in documents if it.path.parts[:2] == document.path.parts[:2]]
        near.sort(key=lambda it: -len(os.path.commonpath([it.path, document.path])))
        self._near = [it.object for it in near]
        self._groups, xrds, compositions, bases = {}, [], [document.object], []
        for composition in compositions:
            xrds.append(self._definition(composition["spec"]["compositeTypeRef"]))
            self._groups[xrds[-1]["spec"]["group"]] = prefix
            for base in (it["base"] for it in _templates(composition) if "base" in it):
                if nested := self._nearest(partial(_serves, _type(base))):
                    compositions += [] if nested in compositions else [nested]
                elif "." in (group := group_of(base["apiVersion"])) and not group.endswith(
                    "k8s.io"
                ):
                    self._groups[group] = _STAND_IN
                    bases.append(base)
        self.xrds = [_renamed(it, self._groups) for it in xrds]
        self.crds = [self._stand_in(base) for base in bases]
        self._compositions = [self._own(it) for it in compositions]
        self._example = self._example_of(Definition(xrds[0]))

    def play(self, play):
        for composition in self._compositions:
            play.apply(self._with_functions(composition, play.engine.functions))
        root = play.apply(self._example)
        if any(map(_requires_a_report, self._compositions)):
            play.settle()
        else:
            play.record("created")

        provided = {}
        while new := [it for it in self._provided(play) if it["metadata"]["uid"] not in provided]:
            for obj in new:
                self._provide(play, obj)
                provided[obj["metadata"]["uid"]] = obj
            play.settle()
        play.record("the provider has made everything ready")

        leaves = [it for it in play.objects() if RESOURCE_NAME in meta.annotations(it)]
        held = list(provided.values()) or leaves
        for obj in held:
            play.hold(obj)
        is_claim = "compositeDeletePolicy" in root["spec"]
        play.delete(root, "Background" if is_claim else "Foreground")
        play.record("deleted in the foreground", until=lambda: self._all_report_deletion(play))

        for obj in held:
            play.release(obj)
        play.record("the provider lets go", until=lambda: play.is_gone(root))

    def _nearest(self, fits):
        return next(filter(fits, self._near), None)

    def _definition(self, served):
        group, kind = _type(served)
        only = version(served["apiVersion"].rpartition("/")[2], fields(spec=ANYTHING))
        return self._nearest(partial(_defines, (group, kind))) or xrd(
            kind, group=group, versions=[only]
        )

    def _stand_in(self, base):
        group, _, served = base["apiVersion"].rpartition("/")
        return provider_crd(
            f"{_STAND_IN}.{group}", base["kind"], [served], namespaced=".m." in group
        )

    def _own(self, obj):
        obj = _renamed(obj, self._groups)
        obj["metadata"]["name"] = f"{self._prefix}-{obj['metadata']['name']}"
        return obj

    def _example_of(self, definition):
        kinds = [kind for kind in (definition.claim, definition.composite) if kind]
        given = self._nearest(lambda it: "spec" in it and any(k.matches(it) for k in kinds))
        kind = next(kind for kind in reversed(kinds) if not given or kind.matches(given))
        schema = dig(definition.version, "schema", "openAPIV3Schema", "properties", "spec") or {}
        least = manifest(kind.api_version, kind.kind, "example", spec=_least(schema))
        example = self._own(given or least)
        spec = example["spec"]
        example["metadata"] |= {"namespace": NAMESPACE} if kind.namespaced else {}
        spec |= {"compositeDeletePolicy": "Foreground"} if kind == definition.claim else {}
        machinery = spec.get("crossplane", spec)
        # The Composition in question is the only one of its type.
        for field in ("compositionRef", "compositionSelector", "resourceRef"):
            machinery.pop(field, None)
        if secret := spec.get("writeConnectionSecretToRef"):
            secret["name"] = f"{self._prefix}-{secret['name']}"
        return example

    def _with_functions(self, composition, functions):
        composition = json.loads(json.dumps(composition))
        for step in composition["spec"].get("pipeline", []):
            step["functionRef"]["name"] = functions[_package_of(step)]
        return composition

    def _provided(self, play):
        return [it for it in play.objects() if it["apiVersion"].startswith(f"{_STAND_IN}.")]

    def _provide(self, play, obj):
        """Makes the object ready, with all that a template for its kind reads from it."""
        templates = [t for it in self._compositions for t in _templates(it) if "base" in t]
        templates = [it for it in templates if _type(it["base"]) == _type(obj)]
        readers = [
            r for it in templates for f in ("patches", "connectionDetails") for r in it.get(f, [])
        ]
        name = meta.annotations(obj).get(RESOURCE_NAME, "")
        name = obj["kind"] if re.fullmatch(r"(resource-\d+)?", name) else name
        reported, secret = {"status": {}}, {}
        for reader in readers:
            if (source := reader.get("fromFieldPath", "")).startswith("status.atProvider."):
                FieldPath.parse(source).set(reported, f"https://{name}/{source.rpartition('.')[2]}")
            if key := reader.get("fromConnectionSecretKey"):
                secret[key] = f"{key} of {name}"
        if not meta.external_name(obj):
            play.annotate(obj, meta.EXTERNAL_NAME, f"id-of-{name}")
        has_secret = dig(obj, "spec", "writeConnectionSecretToRef", "name")
        play.provide(obj, secret=secret if has_secret else None, **reported["status"])

    def _all_report_deletion(self, play):
        composites = filter(play.is_composite_or_claim, play.objects())
        return all(play.reason(each) == "Deleting" for each in composites)
