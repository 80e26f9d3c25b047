"""Writes objects down in a form that is the same on every run.

What a cluster makes up gets a name in angle brackets. For example, the XR of the claim `shop` is
`shop-<xr>`, and the resource that it composes from the template `disk` is `shop-<xr>-<disk>`.
"""

import itertools
import json
import re

from conformance.composition.tracking import owners, resource_refs
from reconcilers.composition.kinds import (
    CLAIM_NAME,
    CLAIM_NAMESPACE,
    COMPOSITION_HASH,
    COMPOSITION_NAME,
    RESOURCE_NAME,
    REVISION,
    XRD,
)
from reconcilers.composition.usages.marks import ATTEMPT
from reconcilers.kube.managed_fields import DIGEST
from reconcilers.managed import secrets
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, SECRET
from reconcilers.resource.paths import dig

_SUFFIX = "(?:[a-z0-9]{5}|[0-9a-f]{10}|[0-9a-f]{12})"
"""What ends a generated name: in Crossplane 1, for our claims' XRs, and otherwise."""

_LEFT_OUT = {
    "lastTransitionTime",
    "observedGeneration",
    # The driver itself asks for reconciles.
    meta.RECONCILE_REQUESTED,
    "lastHandledReconcileAt",
    # Whether the garbage collector has tried yet is a matter of timing.
    ATTEMPT,
    # Not every cluster runs the controller that writes it.
    "deployment.kubernetes.io/revision",
}


class Normaliser:
    """Gives an object the same name in each snapshot of one case."""

    def __init__(self, functions):
        self._aliases = {name: package for package, name in functions.items()}
        self._uids = {}
        self._written = {}

    def learn(self, objects):
        for obj in objects:
            self._learn(obj)

    def snapshot(self, objects):
        """The objects, by their kind and name. It must have learnt them."""
        snapshot = {}
        for obj in objects:
            title = self.text(meta.describe(obj))
            # Two objects with one title are a duplicate, which must not go unseen.
            while title in snapshot:
                title += " (another)"
            version = obj["metadata"]["uid"], obj["metadata"]["resourceVersion"], len(self._aliases)
            if version not in self._written:
                self._written[version] = self._written_down(obj)
            snapshot[title] = self._written[version]
        return dict(sorted(snapshot.items()))

    def text(self, text):
        for real in sorted(self._aliases, key=len, reverse=True):
            text = text.replace(real, self._aliases[real])
        # The API server's error names a resource that was refused, and so has no alias.
        return re.sub(r"-[0-9a-f]{12}(?=; )", "-<never created>", text)

    def _learn(self, obj):
        name, uid = obj["metadata"]["name"], obj["metadata"]["uid"]
        if uid in self._aliases:
            return
        if generated := self._generated_part(obj):
            self._aliases.setdefault(name, f"{name.rpartition('-')[0]}-<{generated}>")
        self._aliases[uid] = f"<uid of {self.text(name)}>"
        if address := dig(obj, "spec", "clusterIP"):
            self._aliases[address] = "<cluster IP>"

    def _generated_part(self, obj):
        name = obj["metadata"]["name"]
        if REVISION.matches(obj):
            is_hashed = re.fullmatch(f"{meta.labels(obj)[COMPOSITION_NAME]}-[0-9a-f]{{7}}", name)
            return is_hashed and f"revision {obj['spec']['revision']}"
        if claim := dig(obj, "spec", "claimRef", "name"):
            return re.fullmatch(f"{re.escape(claim)}-{_SUFFIX}", name) and "xr"
        prefix = obj["metadata"].get("generateName", "")
        stem, _, suffix = name.rpartition("-")
        # A long prefix is cut short.
        if prefix and prefix.startswith(stem) and re.fullmatch(_SUFFIX, suffix):
            template = meta.annotations(obj).get(RESOURCE_NAME, "")
            return "unnamed" if re.fullmatch(r"(resource-\d+)?", template) else template
        return None

    def _written_down(self, obj):
        metadata, uid = obj["metadata"], obj["metadata"]["uid"]
        first_uid = self._uids.setdefault(self.text(meta.describe(obj)), uid)
        written = {
            "recreated": uid != first_uid or None,
            "deleting": meta.is_deleting(obj) or None,
            **{f: metadata.get(f) for f in ("generateName", "annotations")},
            "labels": _labels(obj),
            "finalizers": dict.fromkeys(meta.finalizers(obj), True),
            "owners": {f"{o['kind']} {o['name']}": _role(o) for o in owners(obj)},
            **_body(obj),
        }
        written = _tidied(json.loads(self.text(json.dumps(written))))
        self._tidy_references(written, obj)
        return {field: value for field, value in written.items() if value != {}}

    def _tidy_references(self, written, obj):
        """Hides the names of composed resources that never existed, and orders those of a kind.

        Crossplane sorts by generated names, so only the order of the kinds is the same each time.
        """
        references = resource_refs(written)
        generated = f"({re.escape(meta.labels(obj).get(meta.COMPOSITE, ''))})-{_SUFFIX}"
        for reference, real in zip(references, resource_refs(obj), strict=True):
            name = real.get("name", "")
            if name not in self._aliases and (found := re.fullmatch(generated, name)):
                reference["name"] = f"{self.text(found[1])}-<never created>"
        runs = itertools.groupby(list(references), lambda it: (it["apiVersion"], it["kind"]))
        references[:] = [it for _, run in runs for it in sorted(run, key=lambda it: it["name"])]


def _labels(obj):
    if XRD.matches(obj):  # Crossplane may add those that are meant for the CRDs
        return {}
    # Crossplane removes these from a resource that it drops, and a nested XR may put some back.
    racing = (meta.COMPOSITE, CLAIM_NAME, CLAIM_NAMESPACE) if meta.is_deleting(obj) else ()
    return {name: value for name, value in meta.labels(obj).items() if name not in racing}


def _role(owner):
    role = "controller" if owner.get("controller") else "owner"
    return f"blocking {role}" if owner.get("blockOwnerDeletion") else role


def _body(obj):
    """The object's content, without what merely repeats the case's input."""
    body = {k: v for k, v in obj.items() if k not in ("apiVersion", "kind", "metadata")}
    status = dict(body.pop("status", None) or {})
    # It holds only a time, which Crossplane leaves out if its write of the status meets a conflict.
    status.pop("connectionDetails", None)
    if listed := status.get("conditions"):
        status["conditions"] = {it["type"]: it | {"type": None} for it in listed}
    if SECRET.matches(obj):
        return body | {"data": secrets.decode(obj)}
    if REVISION.matches(obj):
        kept = ("revision", "mode", "compositeTypeRef", "writeConnectionSecretsToNamespace")
        return {"spec": {field: obj["spec"].get(field) for field in kept}, "status": status}
    if XRD.matches(obj):
        return {"status": status}
    is_built_in = "." not in obj["apiVersion"] or obj["apiVersion"].endswith(".k8s.io/v1")
    # Kubernetes' own controllers write these statuses, and not every cluster runs them.
    return body if CRD.matches(obj) or is_built_in else body | {"status": status}


def _tidied(value):
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: "<hash>" if name in (COMPOSITION_HASH, DIGEST) else _tidied(each)
        for name, each in value.items()
        # In a CRD's schema, these names stand for schemas, which are maps.
        if each is not None and (name not in _LEFT_OUT or isinstance(each, dict))
    }
