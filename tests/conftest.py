import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.browser", "tests.support.servers", "tests.support.stack"]


def pytest_configure():
    # The servers are stopped by fixtures, which only an interrupt unwinds.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_lane(item)))
    result = yield
    # The stack's controllers stay on once started, and would race with a test's own.
    items.sort(key=lambda item: "stack" in item.fixturenames)
    return result


def _lane(item):
    """Each lane is one process. All that need the sandbox share one, so a run starts only one."""
    if "cluster" in item.fixturenames:
        return "sandbox"
    return "launched" if item.get_closest_marker("launches") else "local"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


def _fail_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI runs every test. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def corpus():
    """The folder of real Crossplane manifests."""
    folder = os.environ.get("XPLANE_CORPUS")
    if not folder:
        pytest.skip("needs XPLANE_CORPUS, a folder of real Crossplane manifests")
    assert Path(folder).is_dir(), f"XPLANE_CORPUS is {folder}, which is not a folder"
    return Path(folder)
