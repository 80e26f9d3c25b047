"""Turns what `manifests` writes for a plug-in into OLM's install strategy and install modes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reconcilers.resource.keys import Object
from reconcilers.runtime.plugins import Loaded

MODES = ("OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces")

# OLM chooses the namespaces. Generating for stand-ins tells Roles from ClusterRoles.
OWN_NAMESPACE, TARGET_NAMESPACE = "olm-own", "olm-target"

_TARGETS = {"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}
# By default, OpenShift refuses a pod that names its user. No other cluster has this resource.
_FIXED_USER = {
    "apiGroups": ["security.openshift.io"],
    "resources": ["securitycontextconstraints"],
    "resourceNames": ["nonroot-v2"],
    "verbs": ["use"],
}


def install(objects: Sequence[Object]) -> Object:
    """A ClusterServiceVersion's `spec.install`.

    OLM grants `permissions` in the operator's namespace and in each target, or in the whole
    cluster if the target is all namespaces.
    """
    rules: dict[str, defaultdict[str, list[Object]]] = {
        "Role": defaultdict(list),
        "ClusterRole": defaultdict(list),
    }
    for account, role in _bound_roles(objects):
        known = rules[role["kind"]][account]
        known += [rule for rule in role["rules"] if rule not in known]
    deployments = [_deployment(obj) for obj in objects if obj["kind"] == "Deployment"]
    for each in deployments:
        rules["Role"][each["spec"]["template"]["spec"]["serviceAccountName"]].append(_FIXED_USER)
    spec = {
        field: [{"serviceAccountName": name, "rules": some} for name, some in rules[kind].items()]
        for field, kind in (("permissions", "Role"), ("clusterPermissions", "ClusterRole"))
    }
    return {"strategy": "deployment", "spec": spec | {"deployments": deployments}}


def images(strategy: Object) -> dict[str, str]:
    """Each image that the strategy runs, with the name of the last container that runs it."""
    pods = [each["spec"]["template"]["spec"] for each in strategy["spec"]["deployments"]]
    return {container["image"]: container["name"] for pod in pods for container in _containers(pod)}


def without_images(csv: Object) -> object:
    """The part of a ClusterServiceVersion's `spec.install` that a new release need not change."""
    text = json.dumps(csv["spec"].get("install"))
    return json.loads(text, object_hook=lambda part: part | {"image": ""})


def needs_all_namespaces(loaded: Loaded) -> str:
    """Why the plug-in cannot be kept to some namespaces, or "" if it can.

    Two such installations would both work on what belongs to no namespace, and neither could
    reach the namespaces that it names.
    """
    for controller in loaded.controllers:
        if controller.query is None:
            return f"the task {controller.name} belongs to no namespace"
        if not controller.query.kind.namespaced:
            return f"{controller.query.kind.kind} is cluster-scoped"
    return ""


def _bound_roles(objects: Sequence[Object]) -> Iterator[tuple[str, Object]]:
    roles = {(o["kind"], o["metadata"].get("namespace"), o["metadata"]["name"]): o for o in objects}
    for binding in (obj for obj in objects if "roleRef" in obj):
        kind, name = binding["roleRef"]["kind"], binding["roleRef"]["name"]
        namespace = binding["metadata"]["namespace"] if kind == "Role" else None
        role = roles.get((kind, namespace, name), {})
        if "rules" not in role:
            raise ValueError(
                f"OLM can grant only listed rules, and the {kind} {name} takes its rules from"
                " others: install this plug-in with `xplane-admin manifests`"
            )
        yield from ((subject["name"], role) for subject in binding["subjects"])


def _deployment(obj: Object) -> Object:
    for container in _containers(obj["spec"]["template"]["spec"]):
        for variable in container.get("env", []):
            if variable["name"] == "WATCH_NAMESPACE":
                variable.pop("value", None)
                variable["valueFrom"] = _TARGETS
    labels = obj["metadata"].get("labels")
    entry = {"name": obj["metadata"]["name"], "spec": obj["spec"]}
    return entry | ({"label": labels} if labels else {})


def _containers(pod: Object) -> list[Object]:
    return [*pod.get("initContainers", []), *pod["containers"]]
