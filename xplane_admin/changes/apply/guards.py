"""Refuses fields that would make a controller act outside a team's namespaces.

The checks depend on the manifest and the user's grants, and reveal no object that exists elsewhere.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reconcilers.resource import meta
from reconcilers.resource.keys import Object, group_of
from xplane_admin.access.models import Level
from xplane_admin.access.rights import Rights
from xplane_admin.actions import adoptions
from xplane_admin.analysis import fields
from xplane_admin.analysis.objects import adoption
from xplane_admin.analysis.references.targets import items
from xplane_admin.audit import refusals
from xplane_admin.changes import permissions
from xplane_admin.changes.manifests import masks
from xplane_admin.mirror.models import ResourceKind

_ADMINS_ONLY = {
    "metadata.ownerReferences": "ties it to another object",
    "spec.resourceRefs": "names the resources that it controls",
    "spec.crossplane.resourceRefs": "names the resources that it controls",
}
_NOT_FOR_TEAMS = {
    "spec.resourceRef": "binds it to a resource that could be anybody's",
    "spec.claimRef": "binds it to a claim",
    "spec.requirementRef": "binds it to a claim",
    "spec.publishConnectionDetailsTo": "writes to a store that namespaces share",
    "spec.forProvider.manifest": "is applied with the provider's credentials",
    "spec.forProvider.chart": "is installed with the provider's credentials",
}
_WRAPPING = ("spec.forProvider.manifest", "spec.forProvider.chart")
_CREDENTIALS = ("spec.credentials", "spec.identity")
_CROSSPLANE_PREFIX = re.compile(r"(?:[^/]*\.)?crossplane\.io/")
_HARMLESS = (meta.PAUSED, meta.POLL_INTERVAL, meta.RECONCILE_REQUESTED)
# Reverting an adoption writes the previous name, so a team could choose an external name.
_ADOPTION = (adoption.LABEL, adoption.BEGAN, adoptions.PREVIOUS_NAME)
_NAMESPACE_FIELD = re.compile(r"namespaces?$", re.I)
_REFERENCE_FIELD = re.compile(r"(?:Refs?|Selector|From)(?:\[\d+\])?$", re.I)
_NAMING_FIELD = re.compile(r"(?:name|key|secret)$", re.I)


def check(rights: Rights, kind: ResourceKind, before: Object, after: Object) -> None:
    """Raises `RequestRefusedError` if the edit changes a field that the user may not set.
    Unchanged fields pass, so values that a controller or an admin has set may stay."""
    edit = _Edit(rights, kind, before, after)
    if not rights.allows(Level.ADMIN, kind.cluster_id):
        _refuse(edit.restricted_changes(_ADMINS_ONLY), "an admin of the whole cluster")
    if not rights.allows(permissions.level(kind), kind.cluster_id):
        _refuse(edit.beyond_namespaces(), "somebody with a grant on the whole cluster")


def _refuse(findings: Iterator[str], who: str) -> None:
    if finding := next(findings, None):
        message = f"{finding}, so only {who} may set or change it."
        raise refusals.denied(message, "outside_namespace")


@dataclass
class _Edit:
    rights: Rights
    kind: ResourceKind
    before: Object
    after: Object

    def restricted_changes(self, reasons: dict[str, str]) -> Iterator[str]:
        for path, reason in reasons.items():
            if self._changes(path):
                yield f"{path} {reason}"

    def beyond_namespaces(self) -> Iterator[str]:
        yield from self.restricted_changes(_NOT_FOR_TEAMS)
        # Values, patches and the choice of provider all steer what such an object applies.
        if any(fields.value_at(self.after, path) for path in _WRAPPING) and self._changes("spec"):
            yield "spec is applied with the provider's credentials"
        for path in _CREDENTIALS if self._changes("spec") else ():
            for place, entry in items(self.after, path):
                if fields.text(entry, "source") not in ("", "Secret", "None"):
                    yield f"{place}.source borrows the provider's own identity"
        yield from self._metadata()
        body = {name: value for name, value in self.after.items() if name != "metadata"}
        for name, value in body.items():
            yield from self._check_references(self.before.get(name), value, masks.join("", name))

    def _changes(self, path: str) -> bool:
        old, new = (fields.value_at(obj, path) or None for obj in (self.before, self.after))
        return not masks.same(old, new)

    def _metadata(self) -> Iterator[str]:
        for part in ("labels", "annotations"):
            old, new = (fields.mapping(o, f"metadata.{part}") for o in (self.before, self.after))
            for name in sorted(old.keys() | new.keys()):
                if old.get(name) == new.get(name) or name in _HARMLESS:
                    continue
                if name in (meta.EXTERNAL_NAME, meta.ADOPT):
                    yield f"{name} adopts an external resource that could be anybody's"
                elif name in _ADOPTION:
                    yield f"{name} is the console's own record of an adoption"
                elif _CROSSPLANE_PREFIX.match(name):
                    yield f"{name[:100]} is Crossplane's own record of what belongs to what"

    def _check_references(self, old: Any, new: Any, path: str) -> Iterator[str]:
        if masks.same(old, new):
            return
        if isinstance(new, list):
            olds = old if isinstance(old, list) else []
            untouched = set(map(masks.canonical, olds))
            for index, item in enumerate(new):
                if masks.canonical(item) not in untouched:
                    was = olds[index] if index < len(olds) else None
                    yield from self._check_references(was, item, f"{path}[{index}]")
        elif isinstance(new, dict):
            old = old if isinstance(old, dict) else {}
            yield from self._check_reference(old, new, path)
            for name, value in new.items():
                yield from self._check_references(old.get(name), value, masks.join(path, name))

    def _check_reference(self, old: Object, new: Object, path: str) -> Iterator[str]:
        # A changed name points at another object in that namespace, so check the namespace again.
        repointed = _REFERENCE_FIELD.search(path) or any(
            old.get(name) != value for name, value in new.items() if _NAMING_FIELD.search(name)
        )
        for name, value in new.items():
            must_check = _NAMESPACE_FIELD.search(name) and (repointed or old.get(name) != value)
            if must_check and not all(
                map(self._may_use_namespace, value if type(value) is list else [value])
            ):
                yield f"{masks.join(path, name)} names a namespace that is not yours"
        # Every claim may use any class, and could reach the same classes with a selector.
        if path == "spec.classRef":
            return
        api_version, kind = fields.text(new, "apiVersion"), fields.text(new, "kind")
        if api_version and kind and (group_of(api_version), kind) not in self._namespaced:
            yield f"{path} names a kind that is not known to stay within a namespace"

    def _may_use_namespace(self, namespace: Any) -> bool:
        if isinstance(namespace, dict):
            namespace = namespace.get("name")
        if not namespace or not isinstance(namespace, str):
            return True
        return self.rights.allows(Level.OPERATOR, self.kind.cluster_id, namespace)

    @cached_property
    def _namespaced(self) -> set[tuple[str, str]]:
        kinds = ResourceKind.objects.filter(cluster=self.kind.cluster_id, namespaced=True)
        return set(kinds.values_list("group", "kind"))
