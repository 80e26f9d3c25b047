"""Which cluster-scoped objects may be written for an owner that is kept to its namespace.

A ClusterRoleBinding, a webhook or a PersistentVolume reaches into every namespace. So the spec may
choose such an object's name, but its content must be one that the operator's author has fixed.
"""

import re
import threading
from collections.abc import Callable, Iterable
from typing import Any

from reconcilers.kube.client import Client
from reconcilers.operators import descendants
from reconcilers.operators.proxy.messages import RefusedError
from reconcilers.operators.proxy.scope import out_of_reach
from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Kind, Object, group_of

MADE_FOR = "xplane-admin.dev/made-for-namespace"
"""Marks what a namespace may change again, even if it has no owner."""
_HELM_NAMESPACE = "meta.helm.sh/release-namespace"
_RBAC = "rbac.authorization.k8s.io"
_ROLE = Kind(_RBAC, "v1", "ClusterRole", "clusterroles")
_BINDING = Kind(_RBAC, "v1", "ClusterRoleBinding", "clusterrolebindings")
# Labels and annotations that add a role to others, or make a class the cluster's default.
_CLUSTER_WIDE = re.compile("aggregate-to|is-default")


class ClusterScopedPolicy:
    def __init__(
        self, client: Client, owner: Object, fixed: Callable[[], Iterable[Object]]
    ) -> None:
        self.namespace = Key.of(owner).namespace
        self._client = client
        self._owner = owner
        self._render = fixed
        self._rendered: list[Object] | None = None
        self._lock = threading.Lock()

    def check_existing(self, current: Object) -> None:
        """Refuses to change or delete an object that was not made for the namespace."""
        if not self._is_ours(current):
            what = f"{meta.describe(current)} is cluster-scoped and was made by someone else"
            raise out_of_reach(what, self.namespace)

    def check(self, wanted: Object, current: Object | None, *, is_merged: bool = False) -> None:
        """Refuses a write. With `is_merged`, `wanted` includes what `current` already has."""
        if current and not CRD.matches(wanted):  # every release of a chart applies the same CRDs
            self.check_existing(current)
        before = _content(current) if current and is_merged else None
        if (content := _content(wanted)) == before:
            return
        fixed = [_content(each) for each in self._fixed(wanted)]
        if _ROLE.matches(wanted):
            allowed = _is_fixed_role(content, fixed)
        elif _BINDING.matches(wanted):
            allowed = self._is_fixed_binding(content, fixed)
        else:
            allowed = any(_changes_only_to(each, content, before) for each in fixed)
        if not allowed:
            what = f"{wanted.get('kind')} {wanted['metadata'].get('name', '')} is cluster-scoped"
            raise out_of_reach(f"{what} and the spec may have chosen its content", self.namespace)

    def _fixed(self, like: Object) -> list[Object]:
        with self._lock:
            if self._rendered is None:
                self._rendered = list(self._render())
        return [each for each in self._rendered if _type(each) == _type(like)]

    def _is_ours(self, obj: Object) -> bool:
        marks = map(meta.annotations(obj).get, (MADE_FOR, _HELM_NAMESPACE))
        return self.namespace in marks or descendants.belongs_to(obj, self._owner)

    def _is_fixed_binding(self, binding: Object, fixed: list[Object]) -> bool:
        subjects = [subject for each in fixed for subject in each.get("subjects") or []]
        local = "ServiceAccount", self.namespace
        if not fixed or not all(
            (each.get("kind"), each.get("namespace")) == local or each in subjects
            for each in binding.get("subjects") or []
        ):
            return False
        if not (name := (binding.get("roleRef") or {}).get("name")):
            return False
        roles = self._fixed({"apiVersion": _ROLE.api_version, "kind": _ROLE.kind})
        bound = {each["roleRef"]["name"] for each in fixed}
        # A role that comes with the binding is named after the owner, which could be `admin`.
        if name in bound - {each["metadata"]["name"] for each in roles}:
            return True
        role = self._client.find(_ROLE, Key("", name))
        if role is None:  # whoever made it later would decide what the binding grants
            raise RefusedError(f"cannot bind the ClusterRole {name}, which does not exist")
        return self._is_ours(role) and _is_fixed_role(_content(role), list(map(_content, roles)))


def _is_fixed_role(role: Object, fixed: list[Object]) -> bool:
    if role.get("aggregationRule") or role.get("metadata"):
        return role in fixed
    rules = [rule for each in fixed for rule in each.get("rules") or []]
    return bool(fixed) and all(rule in rules for rule in role.get("rules") or [])


def _changes_only_to(fixed: Any, wanted: Any, before: Any) -> bool:
    if wanted == fixed or (before is not None and wanted == before):
        return True
    return all(isinstance(each, dict) for each in (fixed, wanted, before)) and all(
        _changes_only_to(fixed.get(name), wanted.get(name), before.get(name))
        for name in wanted | before
    )


def _content(obj: Object) -> Object:
    """What decides the object's effect on the cluster."""
    marks = meta.labels(obj) | meta.annotations(obj)
    content = {k: v for k, v in obj.items() if k not in ("apiVersion", "kind", "status")}
    content["metadata"] = {k: v for k, v in marks.items() if _CLUSTER_WIDE.search(k)} or None
    if _type(obj) == ("", "Namespace"):  # whose name is its whole effect
        content["name"] = obj["metadata"].get("name")
    return {name: _without_nulls(value) for name, value in content.items() if value is not None}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_nulls(v) for k, v in value.items() if v is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _type(obj: Object) -> tuple[str, str]:
    return group_of(obj.get("apiVersion", "")), obj.get("kind", "")
