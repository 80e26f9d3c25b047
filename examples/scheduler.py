"""A pod scheduler: pods with `schedulerName: by-zone` go to a node in the zone they ask for."""

import random
from collections.abc import Callable

from reconcilers import ApiError, Key, Object, Query, Rule, Task, TaskContext, builtin, span

ZONE = "topology.kubernetes.io/zone"


def by_zone(pod: Object, nodes: list[Object]) -> Object | None:
    zone = pod["metadata"].get("labels", {}).get(ZONE)
    fitting = [
        node
        for node in nodes
        if not node["spec"].get("unschedulable")
        and zone in (None, node["metadata"].get("labels", {}).get(ZONE))
    ]
    return random.choice(fitting) if fitting else None


def scheduler(name: str, choose: Callable[[Object, list[Object]], Object | None]) -> Task:
    """A pod for which `choose` returns no node stays pending, and is offered again."""
    pending = Query(builtin.POD, fields=f"spec.schedulerName={name},spec.nodeName=")

    def schedule(ctx: TaskContext) -> None:
        pods = list(ctx.client.items(pending))
        nodes = list(ctx.client.items(Query(builtin.NODE))) if pods else []
        for pod in pods:
            if node := choose(pod, nodes):
                _bind(ctx, pod, node["metadata"]["name"])

    rules = [Rule("", ["pods", "nodes"], ["list"]), Rule("", ["pods/binding"], ["create"])]
    return Task(name, schedule, every=5, rules=rules)


def _bind(ctx: TaskContext, pod: Object, node: str) -> None:
    key = Key.of(pod)
    binding = {
        "apiVersion": "v1",
        "kind": "Binding",
        # With the uid, a pod that was replaced since the list is not bound by mistake.
        "metadata": {"name": key.name, "uid": pod["metadata"]["uid"]},
        "target": {"kind": "Node", "name": node},
    }
    try:
        with span("scheduler.binding", namespace=key.namespace, name=key.name, node=node):
            ctx.client.create_subresource(builtin.POD, key, "binding", binding)
    except ApiError as error:  # one pod's refusal must not hold up the rest
        ctx.events.warning(pod, "FailedScheduling", str(error))
    else:
        ctx.events.normal(pod, "Scheduled", f"Assigned to {node}")


SCHEDULER = scheduler("by-zone", by_zone)
