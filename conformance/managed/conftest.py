import pytest

from tests.support.cluster import running_cluster
from xplane_admin.sandbox.cluster import CONTROLLER_MANAGER
from xplane_admin.testing import servers


@pytest.fixture(scope="package")
def cluster():
    """A cluster in which nothing changes by itself: no other suite, and no garbage collector."""
    with servers.supervising() as supervisor, running_cluster(supervisor) as own:
        supervisor.stop(CONTROLLER_MANAGER)
        yield own
