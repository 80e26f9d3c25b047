"""Checks, amends and records a program's writes."""

from dataclasses import replace

import orjson

from reconcilers.kube.errors import NotFoundError
from reconcilers.operators.proxy import bodies
from reconcilers.operators.proxy.cluster_scoped import MADE_FOR, ClusterScopedPolicy
from reconcilers.operators.proxy.messages import Answer, Request, Target
from reconcilers.operators.proxy.ownership import Ownership
from reconcilers.operators.proxy.scope import out_of_reach
from reconcilers.operators.proxy.upstream import Upstream
from reconcilers.resource import meta
from reconcilers.resource.keys import Object

_REVIEWS = ("authentication.k8s.io", "authorization.k8s.io")
"""Groups whose objects are questions, and are never stored."""


class Writes:
    def __init__(
        self, upstream: Upstream, ownership: Ownership, policy: ClusterScopedPolicy | None
    ) -> None:
        self._upstream = upstream
        self._ownership = ownership
        self._policy = policy
        self.written: dict[str, Object] = {}
        """By uid."""

    def send(self, request: Request, target: Target) -> Answer:
        policy = None if target.namespace else self._policy
        if target.group in _REVIEWS or (target.subresource and not policy):
            return self._upstream.forward(request)
        if policy and (target.subresource or (request.method == "DELETE" and not target.name)):
            what = f"{request.method} {request.path} changes cluster-scoped objects"
            raise out_of_reach(what, policy.namespace)
        if request.method == "DELETE":
            return self._delete(request, target, policy)
        if request.method == "PATCH" and not request.is_apply:
            answer, stored = self._patch(request, target, policy)
        else:
            answer, stored = self._put(request, target, policy)
        if not bodies.is_dry_run(request) and (uid := stored.get("metadata", {}).get("uid")):
            self.written[uid] = stored
        return answer

    def _put(
        self, request: Request, target: Target, policy: ClusterScopedPolicy | None
    ) -> tuple[Answer, Object]:
        """Sends a create, an update or an apply, whose body is an object."""
        obj = bodies.read(request)
        ownership = self._ownership if self._ownership.applies_to(obj) else None
        if not (ownership or policy):
            return self._upstream.write(request)
        current, metadata = self._current(request, target), obj["metadata"]
        if policy:
            if request.media_type == bodies.PROTOBUF:
                policy.check(self._preview(request), current, is_merged=True)
            else:
                policy.check(obj, current)
            if not current or meta.annotations(current).get(MADE_FOR) == policy.namespace:
                metadata["annotations"] = meta.annotations(obj) | {MADE_FOR: policy.namespace}
        if ownership and ownership.takes(obj, current, is_apply=request.is_apply):
            metadata |= ownership.linked(obj, target, current)
        if request.is_apply and not current:
            # A create ignores this version, and an object that has appeared since conflicts.
            metadata["resourceVersion"] = "1"
        return self._upstream.write(replace(request, body=bodies.rewritten(request, obj)))

    def _patch(
        self, request: Request, target: Target, policy: ClusterScopedPolicy | None
    ) -> tuple[Answer, Object]:
        """Sends a patch, and then restores what it has removed of an ownership that survives."""
        current, ownership = self._current(request, target), self._ownership
        if policy and current:
            policy.check_existing(current)
            policy.check(self._preview(request), current, is_merged=True)
        answer, stored = self._upstream.write(request)
        if not (current and ownership.owns(current)) or bodies.is_dry_run(request):
            return answer, stored
        is_kept = ownership.applies_to(stored) and ownership.survives(stored)
        if meta.is_deleting(stored) or not is_kept:
            return answer, stored
        fields = ownership.linked(stored, target, current)
        if all(stored["metadata"].get(name) == value for name, value in fields.items()):
            return answer, stored
        fields["resourceVersion"] = stored["metadata"]["resourceVersion"]
        headers = request.headers | {"Content-Type": "application/merge-patch+json"}
        body = orjson.dumps({"metadata": fields})
        return self._upstream.write(replace(request, headers=headers, body=body))

    def _delete(
        self, request: Request, target: Target, policy: ClusterScopedPolicy | None
    ) -> Answer:
        current = self._current(request, target)
        if policy and current:
            policy.check_existing(current)
        answer, result = self._upstream.write(request)
        if not bodies.is_dry_run(request):
            for obj in [current] if current else result.get("items") or []:
                self.written.pop(obj["metadata"]["uid"], None)
        return answer

    def _current(self, request: Request, target: Target) -> Object | None:
        if not target.name:
            return None
        try:
            return self._upstream.client.request("GET", request.path)
        except NotFoundError:
            if request.is_apply or request.method == "PUT":  # which may create
                return None
            raise

    def _preview(self, request: Request) -> Object:
        return self._upstream.write(replace(request, query=request.query | {"dryRun": "All"}))[1]
