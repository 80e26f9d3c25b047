from contextlib import closing

import pytest

from tests.support.cluster import SharedCluster
from xplane_admin.sandbox.cluster import CONTROLLER_MANAGER
from xplane_admin.testing import servers


@pytest.fixture(scope="package")
def cluster():
    """A cluster in which nothing changes by itself: no other suite, and no garbage collector."""
    with servers.supervising() as supervisor:
        own = SharedCluster(supervisor, servers.start_cluster(supervisor))
        supervisor.stop(CONTROLLER_MANAGER)
        with closing(own.client):
            yield own
