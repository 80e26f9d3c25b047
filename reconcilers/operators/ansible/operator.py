"""The operator for one Ansible entry of a watches file."""

import os
from dataclasses import dataclass
from typing import Any

from reconcilers.operators import kinds
from reconcilers.operators.ansible import variables
from reconcilers.operators.ansible.inputs import Content
from reconcilers.operators.ansible.runner import PREFIX, Runner
from reconcilers.operators.context import Action, Context
from reconcilers.operators.descendants import ANY_KIND
from reconcilers.operators.errors import ProgramError, TerminalError
from reconcilers.operators.kinds import CustomKind
from reconcilers.operators.operator import Operator
from reconcilers.operators.steps import Finalizer
from reconcilers.operators.watches.entries import AnsibleEntry, seconds
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Kind, Object
from reconcilers.runtime.plugins import PluginError

PERIOD = 10 * 3600.0
TIMEOUT = "15m"
REPORT_TIME = 30.0
"""Seconds that a reconcile has beyond Ansible's, so that it can name the task that hung."""
RUNNING, SUCCESSFUL, FAILURE = "Running", "Successful", "Failure"


def ansible_operator(entry: AnsibleEntry, kind: CustomKind[Any] | Kind) -> Operator[Any]:
    """An operator that runs the entry's playbook or role for each object of `kind`."""
    runner = Runner(entry, _timeout())
    steps = _Steps(entry, runner, entry.manage_status and isinstance(kind, CustomKind))
    finalizers = [Finalizer(entry.finalizer.name, steps.finalize)] if entry.finalizer else []
    return Operator(
        kind,
        *finalizers,
        steps.reconcile,
        descendants=ANY_KIND,
        other_namespaces=entry.other_namespaces,
        # Roles count on their own finalizer, and may share a Namespace or a ClusterRole.
        delete_remote=False,
        # A role may stamp its own object with the time, or make a Job with a new name in each run.
        wake_on_annotations=["*" if entry.watch_annotations_changes else f"{PREFIX}*"],
        wake_on_creation=False,
        wake_on_status=False,
        assume_ready=entry.manage_status,
        labels=entry.labels,
        finalize_unselected=False,
        resync=steps.period,
        timeout=runner.timeout + REPORT_TIME,
    )


def _timeout() -> float:
    try:
        if length := seconds(os.environ.get("XPLANE_ANSIBLE_TIMEOUT") or TIMEOUT):
            return length
        raise ValueError("it must be more than 0")
    except ValueError as error:
        raise PluginError(f"XPLANE_ANSIBLE_TIMEOUT: {error}") from None


@dataclass(frozen=True)
class _Steps:
    entry: AnsibleEntry
    runner: Runner
    sets_conditions: bool

    def period(self, obj: Object) -> float:
        name = f"{PREFIX}reconcile-period"
        if (text := meta.annotations(obj).get(name)) is None:
            return self.entry.reconcile_period or PERIOD
        try:
            return seconds(text)
        except ValueError as error:
            raise TerminalError(f"the annotation {name}: {error}") from None

    def reconcile(self, ctx: Context[Object]) -> None:
        ignored = variables.reserved(self.entry, ctx.object)
        if ignored and ctx.action is not Action.RECONCILE:
            note = f"The spec cannot set Ansible's own variables: {', '.join(ignored)}"
            ctx.warning("ReservedVariable", note)
        self._run(ctx, Content.main(self.entry))

    def finalize(self, ctx: Context[Object]) -> None:
        self._run(ctx, Content.finalizer(self.entry))

    def _run(self, ctx: Context[Object], content: Content) -> None:
        self._started(ctx)
        try:
            result = self.runner.run(ctx, content)
            for returned in result.returned_by("requeue_after"):
                if "period" in returned:
                    ctx.requeue_after(_wait(returned["period"]))
        except ProgramError as error:
            self._failed(ctx, str(error))
            raise
        if self.sets_conditions:
            ctx.set_condition(RUNNING, True, SUCCESSFUL, "Awaiting next reconciliation")
            ctx.set_condition(SUCCESSFUL, True, SUCCESSFUL, "Last reconciliation succeeded")
            ctx.set_condition(FAILURE, False, SUCCESSFUL)

    def _started(self, ctx: Context[Object]) -> None:
        """Announces only the first run of a generation, so that a settled object is not written."""
        generation = ctx.object["metadata"].get("generation")
        if self.sets_conditions and ctx.condition(RUNNING).get(kinds.OBSERVED) != generation:
            ctx.set_condition(RUNNING, True, RUNNING, "Running reconciliation")
            ctx.set_condition(SUCCESSFUL, False, RUNNING)
            ctx.send_conditions()

    def _failed(self, ctx: Context[Object], message: str) -> None:
        if not self.sets_conditions:
            return
        ctx.keep_status()
        ctx.set_condition(RUNNING, False, "Failed")
        ctx.set_condition(SUCCESSFUL, False, "Failed")
        ctx.set_condition(FAILURE, True, "Failed", message)
        ready = ctx.condition(conditions.READY)
        if not ready or kinds.OBSERVED in ready:  # or else the playbook keeps it
            ctx.set_condition(conditions.READY, False, "Failed", message)


def _wait(period: str) -> float:
    try:
        return max(seconds(period), 1)
    except ValueError as error:
        raise ProgramError(f"requeue_after: {error}") from None
