"""Selects checks, and runs them."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reconcilers.kube.errors import KubeError
from reconcilers.operators.watches import setting as watches_setting
from reconcilers.runtime import plugins
from xplane_admin.bundle.reading import Bundle
from xplane_admin.sandbox.errors import SandboxError
from xplane_admin.scorecard import declared, live, static
from xplane_admin.scorecard.checks import Check, CheckError, Result, State
from xplane_admin.scorecard.options import Options

if TYPE_CHECKING:
    from xplane_admin.scorecard.trial import Trial

CHECKS: list[Check[Any]] = [*static.CHECKS, *live.CHECKS]
NO_OPERATOR = (
    "the bundle's operator is not xplane-admin, and no --controllers or --watches is given"
)
# The sandbox's helpers raise AssertionError when a wait runs out.
_FAILURES = (AssertionError, CheckError, KubeError, SandboxError)


class SelectionError(ValueError):
    """A suite or a check that does not exist was asked for."""


def select(options: Options) -> list[Check[Any]]:
    """The checks of the named suites and the named checks, or all if none is named."""
    for what, wanted, known in (
        ("suite", options.suites, [check.suite for check in CHECKS]),
        ("check", options.checks, [check.name for check in CHECKS]),
    ):
        if unknown := [name for name in wanted if name not in known]:
            listed = ", ".join(dict.fromkeys(known))
            raise SelectionError(f"no {what} is named {unknown[0]!r} (there are: {listed})")
    named = [c for c in CHECKS if c.suite in options.suites or c.name in options.checks]
    return named or CHECKS


def run(bundle: Bundle, options: Options, report: Callable[[str], None]) -> list[Result]:
    selected, operator = select(options), operator_of(bundle, options)
    results = [check.result(bundle) for check in selected if check.suite != live.SUITE]
    if not (checks := [check for check in selected if check.suite == live.SUITE]):
        return results
    if not (operator or options.suites or options.checks):
        report(f"Leaving out the live checks: {NO_OPERATOR}")
        return results
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # where the sandbox reports downloads
        try:
            trial = stack.enter_context(_trial(bundle, options, operator, report))
        except _FAILURES as error:
            return [*results, *(_error(check, error) for check in checks)]
        for check in checks:
            report(f"Running {check.name}")
            try:
                results.append(check.result(trial))
            except _FAILURES as error:
                results.append(_error(check, error))
    return results


def operator_of(bundle: Bundle, options: Options) -> dict[str, str]:
    """The variables that say which operator to run. Empty if none is known."""
    file = options.watches or watches_setting.file()
    controllers = (
        ",".join(options.controllers)
        or (watches_setting.CONTROLLER if options.watches else "")
        or os.environ.get("XPLANE_CONTROLLERS", "").strip()
        or declared.controllers(bundle)
        or (watches_setting.CONTROLLER if file else "")
    )
    if not controllers:
        return {}
    path = str(file.absolute()) if file else ""
    return {"XPLANE_CONTROLLERS": controllers, watches_setting.VARIABLE: path}


@contextmanager
def _trial(
    bundle: Bundle, options: Options, operator: dict[str, str], report: Callable[[str], None]
) -> Iterator["Trial"]:
    if not operator:
        raise CheckError(NO_OPERATOR)
    _check_installed(operator)
    if not (find_spec("psutil") and find_spec("rattler")):
        raise CheckError("the live checks need the extra xplane-admin[sandbox]")
    from xplane_admin.sandbox import simulation
    from xplane_admin.scorecard.installation import installed
    from xplane_admin.scorecard.trial import Trial
    from xplane_admin.testing import servers
    from xplane_admin.testing.cluster import SandboxCluster

    report("Starting the sandbox and the operator")
    with servers.supervising() as supervisor:
        cluster = SandboxCluster(supervisor, servers.start_cluster(supervisor))
        supervisor.start(simulation.program(cluster.kubeconfig))
        redis_url = servers.start_redis(supervisor).url()
        with (
            closing(cluster.client),
            installed(bundle, cluster, supervisor, redis_url, operator) as installation,
        ):
            yield Trial(
                installation, bundle.examples, timeout=options.timeout, wait_time=options.wait_time
            )


def _check_installed(operator: dict[str, str]) -> None:
    """Finds the commonest faults before the sandbox has taken seconds to start."""
    names = [name.strip() for name in operator["XPLANE_CONTROLLERS"].split(",")]
    if missing := [name for name in names if name not in plugins.available()]:
        raise CheckError(f"the plug-in {missing[0]!r} is not installed: pip install its project")
    if watches_setting.CONTROLLER in names:
        if not (file := operator[watches_setting.VARIABLE]):
            raise CheckError("the operator runs a watches file: name it with --watches")
        if not Path(file).is_file():
            raise CheckError(f"there is no watches file at {file}")


def _error(check: Check[Any], error: Exception) -> Result:
    # The sandbox's folder, and the log that a message points to, is gone by the time it is read.
    return Result(check.name, check.suite, State.ERROR, [str(error).partition(" (see /")[0]])


def have_passed(results: Sequence[Result]) -> bool:
    return all(result.state is State.PASS for result in results)
