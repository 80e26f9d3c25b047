"""Starts the console over the reference provider, and runs this folder's tests side by side.

The tests mostly wait, so each runs in a thread, and pytest only collects its result. A test takes
`site` and its own parameters, and no other fixture. It runs once for each scope of the kind.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

pytest.register_assert_rewrite("conformance.console.site")

from conformance.console.site import COMPOSITE_CRDS, SCOPES, Installation, Site  # noqa: E402
from conformance.support import provider  # noqa: E402
from conformance.support.external import ExternalSystem  # noqa: E402
from tests.support import eventually  # noqa: E402
from tests.support.cluster import running_cluster  # noqa: E402
from tests.support.launch import Launch  # noqa: E402
from xplane_admin.testing import servers  # noqa: E402

THREADS = 16


@pytest.fixture(scope="package")
def own_cluster():
    """A cluster with the provider's kinds, which no other suite's provider reconciles."""
    with servers.supervising() as supervisor, running_cluster(supervisor) as cluster:
        cluster.install(*COMPOSITE_CRDS)
        provider.install(cluster.client)
        cluster.restart_controller_manager()
        yield cluster


@pytest.fixture(scope="package")
def installation(own_cluster, tmp_path_factory):
    """`up --allow-actions` with none of our controllers, the provider and its external system."""
    folder = tmp_path_factory.mktemp("console") / "state"
    options = "--kubeconfig", own_cluster.kubeconfig, "--allow-actions"
    with ExternalSystem() as external, Launch(folder, "up", *options) as console:
        for kind in (provider.LEGACY_CONFIG, provider.CLUSTER_CONFIG):
            provider.add_config(own_cluster.client, kind, "default", external.token, "default")
        installation = Installation(own_cluster, external, console.start().api)
        with installation.provider(""):
            eventually(
                lambda: console.api.get("resources/", role="provider_config")["count"] == 2, 120
            )
            yield installation


@pytest.fixture(scope="package", autouse=True)
def results(request, installation):
    """Starts every selected test of this folder, and gives each one's future."""

    def run(test):
        parameters = test.callspec.params
        with Site(installation, parameters["site"]) as site:
            test.function(**parameters | {"site": site})

    here = Path(__file__).parent
    tests = [test for test in request.session.items if test.path.is_relative_to(here)]
    threads = ThreadPoolExecutor(THREADS)
    yield {test.nodeid: threads.submit(run, test) for test in tests}
    threads.shutdown(cancel_futures=True)


def pytest_generate_tests(metafunc):
    metafunc.parametrize("site", SCOPES)


def pytest_pyfunc_call(pyfuncitem):
    pyfuncitem.funcargs["results"][pyfuncitem.nodeid].result()
    return True
