"""The fixtures of the suite, and the choice of the tests that the given cluster can run."""

from collections import Counter
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from conformance.cluster import cloud as clouds
from conformance.cluster import console as consoles
from conformance.cluster import registry as registries
from conformance.cluster.console import named, soon
from conformance.cluster.platform import EXTENSIONS, Platform
from conformance.support import given_cluster as given
from reconcilers.kube.errors import NotFoundError
from reconcilers.resource import meta

_LEFT_OUT = pytest.StashKey[Counter]()


def pytest_configure(config):
    config.addinivalue_line("markers", "only_v1: needs what Crossplane v2 removed")
    config.addinivalue_line("markers", "only_v2: needs what Crossplane v1 lacks")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("cluster"):
        return
    with given.connect(config) as cluster:
        other = "v1" if cluster.is_v2 else "v2"

    def lack(item):
        if item.get_closest_marker(f"only_{other}"):
            return f"Crossplane {other}"
        if "own_registry" in item.fixturenames and not config.getoption("registry_address"):
            return "--registry-address"
        return ""

    config.stash[_LEFT_OUT] = Counter(filter(None, map(lack, items)))
    config.hook.pytest_deselected(items=list(filter(lack, items)))
    items[:] = [item for item in items if not lack(item)]


def pytest_terminal_summary(terminalreporter, config):
    for need, count in config.stash.get(_LEFT_OUT, {}).items():
        terminalreporter.write_line(f"Tests left out because they need {need}: {count}")


@pytest.fixture(scope="package")
def cloud(given_cluster):
    with clouds.Cloud(given_cluster).installed() as installed:
        yield installed


@pytest.fixture(scope="package")
def platform(given_cluster, cloud):
    with given_cluster.scope() as made:
        platform = Platform(made)
        platform.install()
        yield platform


@pytest.fixture(scope="package")
def console(given_cluster, platform, tmp_path_factory):
    """It may change Crossplane's own kinds and the tests' kinds, and may not read Secrets."""
    groups = [platform.group, given_cluster.nop.group, *clouds.GROUPS, f"later.{platform.group}"]
    groups += [EXTENSIONS, "pkg.crossplane.io", "protection.crossplane.io"]
    options = [f"--group={group}" for group in groups]
    options += ["--read=configmaps", "--read=deployments.apps"]
    with consoles.running(given_cluster, tmp_path_factory.mktemp("console"), *options) as console:
        yield console


@pytest.fixture
def made(given_cluster, platform, cloud, console):
    """The cluster, for one test. Afterwards the test's objects go, with all that they composed."""
    with given_cluster.scope() as made:
        try:
            yield made
        finally:
            cloud.reset()

    def is_clean():
        left = platform.workloads()
        for paused in filter(meta.is_paused, left):
            with suppress(NotFoundError):
                made.patch(paused, {"metadata": {"annotations": {meta.PAUSED: None}}})
        assert named(left) == []

    soon(is_clean)


@pytest.fixture
def tab(page, console):
    """A browser tab on the overview, signed in as the admin."""
    page.context.add_cookies(console.cookies)
    page.set_default_timeout(given.PATIENCE * 1000)
    expect.set_options(timeout=given.PATIENCE * 1000)
    page.goto(console.url)
    yield page
    expect.set_options(timeout=None)


@pytest.fixture(scope="package")
def own_registry(pytestconfig):
    with registries.serving(pytestconfig.getoption("registry_address")) as registry:
        yield registry
