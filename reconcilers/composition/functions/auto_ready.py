"""function-auto-ready: a composed resource is ready when its own status says so.

A readiness that an earlier step has set is left alone.
"""

from collections.abc import Callable
from typing import Any

from reconcilers.composition.rendering.messages import FunctionError, Request, Response
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Object, group_of
from reconcilers.resource.paths import dig


def function(request: Request) -> Response:
    if custom := [key for key, value in request.input.items() if value and key.startswith("cel")]:
        raise FunctionError(f"the built-in auto-ready has no {custom[0]}: run the real function")
    for name, desired in request.desired.resources.items():
        observed = request.observed.resources.get(name)
        if desired.ready is None and observed and _is_ready(observed.object):
            desired.ready = True
    return request.response()


def _is_ready(obj: Object) -> bool:
    group, kind = group_of(obj["apiVersion"]), obj["kind"]
    if kind in _READY_ONCE_CREATED.get(group, ()):
        return True
    check = _CHECKS.get((group, kind))
    return bool(check and check(obj)) or conditions.is_true(obj, conditions.READY)


def _status(obj: Object, *fields: str) -> Any:
    return dig(obj, "status", *fields)


def _has_replicas(obj: Object, *counts: str) -> bool:
    wanted = dig(obj, "spec", "replicas")
    expected = 1 if wanted is None else wanted
    return bool(obj.get("status")) and all((_status(obj, it) or 0) == expected for it in counts)


def _deployment(obj: Object) -> bool:
    rolled_out = _has_replicas(obj, "updatedReplicas", "availableReplicas")
    return rolled_out and conditions.is_true(obj, "Available")


def _stateful_set(obj: Object) -> bool:
    current = _status(obj, "currentRevision") == _status(obj, "updateRevision")
    return current and _has_replicas(obj, "readyReplicas", "currentReplicas")


def _replica_set(obj: Object) -> bool:
    return _has_replicas(obj, "availableReplicas") and not conditions.is_true(obj, "ReplicaFailure")


def _daemon_set(obj: Object) -> bool:
    wanted = _status(obj, "desiredNumberScheduled")
    counts = ("numberReady", "updatedNumberScheduled", "numberAvailable")
    seen = bool(wanted or _status(obj, "observedGeneration"))
    return seen and all((_status(obj, it) or 0) == wanted for it in counts)


def _cron_job(obj: Object) -> bool:
    started = meta.parse_time(_status(obj, "lastScheduleTime"))
    succeeded = meta.parse_time(_status(obj, "lastSuccessfulTime")) or meta.NEVER
    going_well = started and (_status(obj, "active") or succeeded >= started)
    return bool(dig(obj, "spec", "suspend") or going_well)


def _autoscaler(obj: Object) -> bool:
    return any(conditions.is_true(obj, it) for it in ("ScalingActive", "ScalingLimited"))


def _has_address(obj: Object) -> bool:
    return bool(_status(obj, "loadBalancer", "ingress"))


_READY_ONCE_CREATED = {
    "": ("ConfigMap", "Namespace", "Secret", "ServiceAccount"),
    "rbac.authorization.k8s.io": ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
}
_CHECKS: dict[tuple[str, str], Callable[[Object], bool]] = {
    ("", "PersistentVolumeClaim"): lambda it: _status(it, "phase") == "Bound",
    ("", "Pod"): lambda it: _status(it, "phase") == "Succeeded",
    ("", "Service"): lambda it: dig(it, "spec", "type") != "LoadBalancer" or _has_address(it),
    ("apps", "DaemonSet"): _daemon_set,
    ("apps", "Deployment"): _deployment,
    ("apps", "ReplicaSet"): _replica_set,
    ("apps", "StatefulSet"): _stateful_set,
    ("autoscaling", "HorizontalPodAutoscaler"): _autoscaler,
    ("batch", "CronJob"): _cron_job,
    ("batch", "Job"): lambda it: conditions.is_true(it, "Complete"),
    ("networking.k8s.io", "Ingress"): _has_address,
}
"""Kubernetes' own kinds that have no `Ready` condition, or are done without one."""
