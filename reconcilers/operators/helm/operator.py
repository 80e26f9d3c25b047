"""The operator for a watches entry that names a chart."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reconcilers.operators.context import Context
from reconcilers.operators.descendants import ANY_KIND
from reconcilers.operators.errors import TerminalError
from reconcilers.operators.helm import commands, permissions, redaction, values
from reconcilers.operators.helm.charts import Chart, ChartError
from reconcilers.operators.helm.commands import Helm
from reconcilers.operators.helm.history import DEPLOYED, History, ReleaseError
from reconcilers.operators.helm.releases import Release, why_foreign
from reconcilers.operators.helm.resources import Resources
from reconcilers.operators.helm.status import Status
from reconcilers.operators.kinds import CustomKind
from reconcilers.operators.operator import Operator
from reconcilers.operators.steps import Finalizer
from reconcilers.operators.watches.entries import HelmEntry, seconds
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.parsing import ReadError
from reconcilers.resource.rbac import Rule
from reconcilers.runtime import lifecycle
from reconcilers.runtime.plugins import PluginError

PREFIX = "helm.sdk.operatorframework.io/"
FINALIZER, OLD_FINALIZER = f"{PREFIX}uninstall-release", "uninstall-helm-release"
IRRECONCILABLE = "Irreconcilable"
PERIOD = 60.0
TIMEOUT = 900.0
"""Helm waits five minutes for a hook, and a failed upgrade is followed by a rollback."""
MAX_NAME = 53


def helm_operator(
    entry: HelmEntry, kind: CustomKind[Any] | Kind, *, program: Callable[[], Path]
) -> Operator[Any]:
    """An operator that keeps a release of the entry's chart for each object of `kind`.

    `program` returns the path of Helm 4.
    """
    check(entry, program=program)
    steps = _Steps(entry, program, Resources())
    return Operator(
        kind,
        Finalizer(FINALIZER, steps.uninstall),
        _OldFinalizer(OLD_FINALIZER, steps.uninstall, when=False),
        steps.reconcile,
        descendants=ANY_KIND,
        other_namespaces=entry.other_namespaces,
        wake_on_status=False,
        labels=entry.labels,
        finalize_unselected=False,
        resync=steps.period,
        timeout=TIMEOUT,
        rules=list(permissions.of(Chart.read(entry.chart))),
    )


def check(entry: HelmEntry, *, program: Callable[[], Path]) -> None:
    """Raises `PluginError` if no spec could make a release of the entry."""
    try:
        values.nested(entry.override_values)
    except ValueError as error:
        raise PluginError(f"overrideValues: {error}") from None
    try:
        Chart.read(entry.chart).check()
        commands.render_defaults(program(), entry)
    except (ChartError, ReadError) as error:
        raise PluginError(f"the chart {entry.chart}: {error}") from None


def rules(entry: HelmEntry, *, program: Callable[[], Path]) -> list[Rule]:
    """The permissions for the kinds that the chart names, and those that its roles grant."""
    granted = permissions.granted_by(commands.render_defaults(program(), entry))
    return [*permissions.of(Chart.read(entry.chart)), *granted]


class _OldFinalizer(Finalizer[Object]):
    def __post_init__(self) -> None:
        """Allows an id with no domain, as early versions of Operator SDK wrote."""


@dataclass(frozen=True)
class _Steps:
    entry: HelmEntry
    program: Callable[[], Path]
    resources: Resources

    def period(self, obj: Object) -> float:
        with suppress(KeyError, ValueError):
            return seconds(meta.annotations(obj)[f"{PREFIX}reconcile-period"])
        return self.entry.reconcile_period or PERIOD

    def reconcile(self, ctx: Context[Object]) -> None:
        status = Status(ctx)
        try:
            release = self._claim(ctx)
            release.recover()
            failure = self._converge(ctx, release, status)
            good = release.history.good
            if good and good.status == DEPLOYED:
                status.deployed(good, values.nested(self.entry.override_values))
                self.resources.repair(release.helm, good.objects)
        except (ChartError, ReleaseError, TerminalError) as error:
            ctx.set_condition(IRRECONCILABLE, True, "ReconcileError", str(error))
            ctx.set_condition(conditions.READY, False, "ReconcileError", str(error))
            raise
        ctx.remove_condition(IRRECONCILABLE)
        if failure:
            ctx.set_condition(conditions.READY, False, "ReleaseFailed", failure)
            raise ReleaseError(failure)

    def uninstall(self, ctx: Context[Object]) -> None:
        if len(ctx.name) > MAX_NAME:
            return
        status, release = Status(ctx), self._release(ctx)
        last, digest = release.history.last, release.chart.digest
        if last and not why_foreign(last, release.chart, ctx.object):
            if failure := status.recent_failure(digest):
                raise ReleaseError(failure)
            try:
                others = self.resources.release_kept(ctx, release.history.key, last.objects)
                # Helm would not see a policy that was put on the live object, and would fail for
                # ever on a kind that the cluster has stopped serving.
                if others != last.objects:
                    release.history.set_objects(last, others)
                release.helm.uninstall()
            except ReleaseError as error:
                status.failed("UninstallError", str(error), digest)
                raise
        if _flag(ctx, "uninstall-wait") and (left := self.resources.still_deleting(ctx)):
            status.uninstalled(f"Waiting until {meta.describe(left)} is deleted")
            ctx.requeue_after(2)

    def _claim(self, ctx: Context[Object]) -> Release:
        if len(ctx.name) > MAX_NAME:
            raise TerminalError(f"a release's name can have at most {MAX_NAME} characters")
        try:
            seconds(meta.annotations(ctx.object).get(f"{PREFIX}reconcile-period", "0s"))
        except ValueError as error:
            raise TerminalError(f"the annotation {PREFIX}reconcile-period: {error}") from None
        release = self._release(ctx)
        if (last := release.history.last) and (why := why_foreign(last, release.chart, ctx.object)):
            raise ReleaseError(why)
        return release

    def _converge(self, ctx: Context[Object], release: Release, status: Status) -> str:
        """Installs or upgrades if that is needed. Returns why it failed, or nothing."""
        # An upgrade starts the next reconcile. Without the wait, a chart that prints its revision
        # or the time would be upgraded without a pause.
        last = release.history.last
        is_due = self.entry.dry_run_option == "server" and (
            not last or last.age >= self.period(ctx.object)
        )
        if is_due or lifecycle.new_request(ctx.object) or not release.is_settled():
            if failure := status.recent_failure(release.chart.digest):
                return failure
            reason = "UpgradeError" if release.history.good else "InstallError"
            try:
                is_changed = release.converge()
            except ReleaseError as error:
                status.failed(reason, str(error), release.chart.digest)
                return str(error)
            for path in self.entry.override_values if is_changed else ():
                ctx.warning("OverrideValuesInUse", f"The watches file overrides the value {path}")
        status.released()
        return ""

    def _release(self, ctx: Context[Object]) -> Release:
        entry, key = self.entry, Key(ctx.namespace or "default", ctx.name)
        given = values.merged(ctx.spec, values.nested(entry.override_values))
        overridden = redaction.in_values(entry.override_values, is_secret=True)
        secrets = frozenset([*redaction.in_values(given), *overridden])
        return Release(
            Helm(ctx, self.program, entry, key, given, secrets),
            Chart.read(entry.chart),
            History.read(ctx.client, key),
            self.resources,
            force_upgrade=_flag(ctx, "upgrade-force"),
            force_rollback=_flag(ctx, "rollback-force"),
        )


def _flag(ctx: Context[Object], name: str) -> bool:
    return meta.annotations(ctx.object).get(PREFIX + name, "").lower() in ("true", "t", "1")
