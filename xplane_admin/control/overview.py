"""The state of the control plane, built from the heartbeats and the queue in Redis."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from redis import Redis

from reconcilers.runtime import inspection
from reconcilers.runtime.inspection import Depth
from xplane_admin.analysis.redaction.redact import redact_text
from xplane_admin.control import heartbeat


class ControlPlaneState(StrEnum):
    """The state of the control plane as a whole."""

    RUNNING = "running"
    NO_WORKERS = "no_workers"
    NO_LEADER = "no_leader"
    OFF = "off"
    UNKNOWN = "unknown"


MESSAGES = {
    ControlPlaneState.RUNNING: "",
    ControlPlaneState.NO_WORKERS: "No worker runs controllers, so nothing is reconciled."
    " Start `xplane-admin worker` with `XPLANE_CONTROLLERS` set.",
    ControlPlaneState.NO_LEADER: "No dispatch process leads, so nothing is reconciled."
    " Check that `xplane-admin dispatch` is running and can use its Lease.",
    ControlPlaneState.OFF: "The controllers of xplane-admin are off: no process is running with"
    " `XPLANE_CONTROLLERS` set. Crossplane's own controllers are not shown here.",
    ControlPlaneState.UNKNOWN: "Redis is not answering, so the state of the controllers is unknown."
    " While it is down, they reconcile nothing.",
}


class ControllerState(StrEnum):
    """The state of one controller."""

    RUNNING = "running"
    WATCH_FAILING = "watch_failing"
    NO_WORKER = "no_worker"
    REFUSED = "refused"
    STOPPED = "stopped"


@dataclass(frozen=True)
class DispatcherStatus:
    process: str
    leading: bool
    errors: dict[str, str]


@dataclass(frozen=True)
class Worker:
    process: str
    slots: int
    running: int
    controllers: list[str]


@dataclass(frozen=True)
class ControllerStatus:
    """One controller's state, queue depth and object counts."""

    name: str
    group: str
    kind: str
    gvk: str
    state: ControllerState
    error: str
    slots: int
    queue: Depth
    gauges: dict[str, int]


@dataclass(frozen=True)
class DueObject:
    """An object that waits for a free slot."""

    controller: str
    kind: str
    namespace: str
    name: str
    due_at: datetime
    resource: UUID | None
    """The id of the object's row in the mirror, if there is one."""


@dataclass(frozen=True)
class Overview:
    state: ControlPlaneState
    cluster: str = ""
    lease: str = ""
    withheld: bool = False
    dispatchers: list[DispatcherStatus] = field(default_factory=list)
    workers: list[Worker] = field(default_factory=list)
    controllers: list[ControllerStatus] = field(default_factory=list)
    due: list[DueObject] = field(default_factory=list)

    @property
    def message(self) -> str:
        return MESSAGES[self.state]


def read(redis: Redis) -> Overview:
    """Reads the whole overview. Raises `RedisError` if Redis is down."""
    dispatching, working = _enabled_processes(redis)
    leader: dict[str, Any] = next(
        (status for status in dispatching.values() if status["leading"]), {}
    )
    statuses = [*dispatching.values(), *working.values()]
    names = {name for status in statuses for name in status["serves"]}
    names.update(leader.get("controllers", ()))
    workers = [Worker(name, s["slots"], s["running"], s["serves"]) for name, s in working.items()]
    kinds = inspection.kinds(redis)
    controller_statuses = []
    for name, depth in inspection.depths(redis, sorted(names & set(kinds))).items():
        slots = sum(worker.slots for worker in workers if name in worker.controllers)
        error = redact_text(leader.get("errors", {}).get(name, ""))
        _, group, kind, gvk = kinds[name]
        state = _controller_state(name in leader.get("controllers", ()), error, slots)
        gauges = leader.get("gauges", {}).get(name, {})
        controller_statuses.append(
            ControllerStatus(name, group, kind, gvk, state, error, slots, depth, gauges)
        )
    return Overview(
        _state(dispatching, working),
        cluster=next((status["cluster"] for status in statuses), ""),
        lease=next((status["lease"] for status in dispatching.values()), ""),
        dispatchers=[
            DispatcherStatus(name, status["leading"], _dispatcher_errors(status, names))
            for name, status in sorted(dispatching.items(), key=lambda s: not s[1]["leading"])
        ],
        workers=workers,
        controllers=controller_statuses,
    )


def state(redis: Redis) -> ControlPlaneState:
    return _state(*_enabled_processes(redis))


def state_and_clusters(redis: Redis) -> tuple[ControlPlaneState, set[str]]:
    """The control plane's state, and the clusters that its controllers run on or last ran on."""
    dispatching, working = _enabled_processes(redis)
    clusters = {status["cluster"] for status in (*dispatching.values(), *working.values())}
    former = () if clusters else inspection.kinds(redis).values()
    return _state(dispatching, working), clusters | {each.cluster for each in former}


def _enabled_processes(redis: Redis) -> tuple[dict[str, Any], dict[str, Any]]:
    """The statuses of the dispatchers and workers whose controllers are switched on."""
    everyone = heartbeat.everywhere(redis)
    dispatching, working = (
        {name: status for name, status in everyone[role].items() if status.get("serves")}
        for role in ("dispatch", "worker")
    )
    return dispatching, working


def _state(dispatching: dict[str, Any], working: dict[str, Any]) -> ControlPlaneState:
    if not dispatching and not working:
        return ControlPlaneState.OFF
    if not any(status["leading"] for status in dispatching.values()):
        return ControlPlaneState.NO_LEADER
    return ControlPlaneState.RUNNING if working else ControlPlaneState.NO_WORKERS


def _controller_state(started: bool, error: str, slots: int) -> ControllerState:
    if not started:
        return ControllerState.REFUSED if error else ControllerState.STOPPED
    if error:
        return ControllerState.WATCH_FAILING
    return ControllerState.RUNNING if slots else ControllerState.NO_WORKER


def _dispatcher_errors(status: dict[str, Any], controllers: set[str]) -> dict[str, str]:
    errors = status["errors"].items()
    return {part: redact_text(error) for part, error in errors if part not in controllers}
