"""Reports Deployments as available and Helm's hook Jobs as complete, in a cluster with no nodes.

`demo` runs this module as a process, with the path of its own cluster's kubeconfig.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from reconcilers.kube import errors
from reconcilers.kube.client import Client, Query
from reconcilers.kube.watch import ListWatch
from reconcilers.operators.builtin import DEPLOYMENT, JOB
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Kind, Object
from xplane_admin.sandbox import environment
from xplane_admin.sandbox.children import Program

NAME = "simulation"
REASON = "Simulated"
MESSAGE = "Simulated by the demo, which has no nodes and runs no pod."


def program(kubeconfig: Path) -> Program:
    arguments: list[str | Path] = [sys.executable, "-m", __name__, kubeconfig]
    return Program(NAME, arguments, environment.for_roles({}), stop_seconds=1)


def start(client: Client) -> list[ListWatch]:
    watches = [
        ListWatch(client, Query(kind), _Statuses(client, kind, status))
        for kind, status in ((DEPLOYMENT, _rolled_out), (JOB, _completed))
    ]
    for watch in watches:
        watch.start()
    return watches


class _Statuses:
    """Writes the status that a function returns for an object, if it returns one."""

    def __init__(
        self, client: Client, kind: Kind, status: Callable[[Object], Object | None]
    ) -> None:
        self._client = client
        self._kind = kind
        self._status = status

    def changed(self, obj: Object, *, listed: bool) -> None:
        if not meta.is_deleting(obj) and (status := self._status(obj)):
            with suppress(errors.ConflictError, errors.NotFoundError):  # another event follows
                self._client.update_status(self._kind, obj | {"status": status})

    def deleted(self, obj: Object) -> None:
        pass

    def synced(self) -> None:
        pass

    def failed(self, error: Exception) -> None:
        pass


def _completed(job: Object) -> Object | None:
    """Only for a hook, which Helm would wait for until its time ran out."""
    if job.get("status") or "helm.sh/hook" not in meta.annotations(job):
        return None
    now, met = meta.timestamp(), {"status": "True", "reason": REASON, "message": MESSAGE}
    return {
        "succeeded": 1,
        "startTime": now,
        "completionTime": now,
        "conditions": [met | {"type": type} for type in ("SuccessCriteriaMet", "Complete")],
    }


def _rolled_out(deployment: Object) -> Object | None:
    """Once for each generation, so a status that is set by hand stays."""
    seen = deployment.get("status", {}).get("observedGeneration")
    if seen == deployment["metadata"]["generation"]:
        return None
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    earlier = conditions.find(deployment, "Available")
    since = earlier.get("lastTransitionTime", now) if earlier.get("status") == "True" else now
    met = {"status": "True", "message": MESSAGE, "lastTransitionTime": since, "lastUpdateTime": now}
    counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
    return dict.fromkeys(counts, deployment["spec"]["replicas"]) | {
        "observedGeneration": deployment["metadata"]["generation"],
        "conditions": [
            met | {"type": "Available", "reason": REASON},
            # Argo CD, Helm and kstatus take this reason for the end of a rollout.
            met | {"type": "Progressing", "reason": "NewReplicaSetAvailable"},
        ],
    }


if __name__ == "__main__":
    start(Client.connect(sys.argv[1]))
    threading.Event().wait()
