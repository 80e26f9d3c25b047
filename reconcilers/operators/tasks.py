"""Periodic work. A task is one key in the queue, so it runs on one worker at a time."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import orjson
import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.errors import KubeError
from reconcilers.kube.events import Recorder
from reconcilers.operators import timeouts
from reconcilers.operators.operator import must_be_alone, valid_name
from reconcilers.operators.reconciler import explain
from reconcilers.operators.steps import must_take_a_context
from reconcilers.resource.keys import CONFIG_MAP, Key, Object
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.controller import (
    Backoff,
    Controller,
    Done,
    Outcome,
    ReconcileContext,
    ReconcileExpiredError,
    RequeueAfter,
    Retry,
)
from reconcilers.runtime.plugins import Declaration
from reconcilers.telemetry import notes, spans

log = structlog.get_logger(__name__)


@dataclass
class TaskContext:
    client: Client
    events: Recorder
    check: Callable[[], None]
    """Raises if the run has expired. Call it before changing anything outside the cluster."""
    state: Any = None
    """Any JSON value. Change or replace it, and the next run gets it, on whichever worker."""
    stopped: bool = False

    def stop(self) -> None:
        """No further run, until another dispatcher takes the lead."""
        self.stopped = True


@dataclass(frozen=True)
class Task:
    """Waits `every` seconds, plus up to `jitter` times that, calls `function`, and repeats."""

    name: str
    function: Callable[[TaskContext], object]
    _: KW_ONLY
    every: float = 5.0
    jitter: float = 0.0
    state: Any = None
    """The initial state. Unless it is None, the state is kept in a ConfigMap between runs."""
    state_namespace: str = "default"
    timeout: float = 90.0
    rules: Sequence[Rule] = ()

    def __post_init__(self) -> None:
        valid_name(self.name)
        must_take_a_context(self.function)
        if self.every <= 0 or self.timeout <= 0 or self.jitter < 0:
            raise ValueError(f"{self.name}: every and timeout must be positive, jitter at least 0")
        orjson.dumps(self.state)

    def crds(self) -> Iterable[Object]:
        return ()

    def controllers(self, peers: Sequence[Declaration]) -> Iterable[Controller]:
        must_be_alone(self, self.name, peers)
        rules = list(self.rules)
        if self.state is not None:
            # An apply names its object, so even its creation can be limited by name.
            rules.append(Rule("", ["configmaps"], ["get", "create", "patch"], [self._store.name]))
        yield Controller(
            self.name,
            None,
            self._run,
            first_wait=self._wait,
            rules=rules,
            backoff=Backoff(self.every, self.every),
            timeout=self.timeout + timeouts.REPORT_TIME,
        )

    @property
    def _store(self) -> Key:
        return Key(self.state_namespace, f"xplane-task-{self.name}")

    def _wait(self) -> float:
        return self.every * random.uniform(1, 1 + self.jitter)

    def _run(self, context: ReconcileContext) -> Outcome:
        try:
            return timeouts.limited(
                self._call, context, self.timeout, what="the task", name=self.name
            )
        except Exception as error:
            crashed = not isinstance(error, KubeError | ReconcileExpiredError)
            log.warning("task failed", error=explain(error), exc_info=crashed)
            notes.failed(explain(error))
            return Retry()

    def _call(self, context: ReconcileContext) -> Outcome:
        before = self._load(context.client)
        ctx = TaskContext(context.client, context.events, context.check, orjson.loads(before))
        with spans.span("task.execution", task=self.name):
            self.function(ctx)
        if (after := orjson.dumps(ctx.state).decode()) != before:
            self._save(context.client, after)
        return Done() if ctx.stopped else RequeueAfter(self._wait())

    def _load(self, client: Client) -> str:
        stored = None if self.state is None else client.find(CONFIG_MAP, self._store)
        return str(stored["data"]["state"]) if stored else orjson.dumps(self.state).decode()

    def _save(self, client: Client, state: str) -> None:
        if self.state is None:
            raise TypeError("to keep state, declare its first value: Task(..., state=...)")
        body = {"metadata": self._store._asdict(), "data": {"state": state}}
        client.apply(CONFIG_MAP, {"apiVersion": "v1", "kind": CONFIG_MAP.kind} | body)
