import pytest

from reconcilers import Key
from reconcilers.resource.keys import SECRET
from reconcilers.runtime import ownership
from tests.reconcilers.providers.tenants.site import LOADED, Site, Team
from tests.support.cluster import unique
from xplane_admin.control import samples
from xplane_admin.sandbox import binaries
from xplane_admin.sandbox.ports import HOST
from xplane_admin.sandbox.postgres import ADMIN, SUPERUSER, Postgres


@pytest.fixture(scope="package")
def site(cluster, supervisor):
    """As the demo sets it up. The Secret `superuser` signs in to the same server."""
    server = Postgres(supervisor, binaries.fetch(binaries.STORAGE, print), unique("tenants"))
    server.start("fsync=off", "autovacuum=off")
    client = cluster.client
    ownership.install(client, LOADED.crds)
    supervisor.wait_ready(server.name)
    server.ensure_admin()
    admin = {"username": ADMIN, "password": server.password(ADMIN)}
    samples.set_up(client, ["postgres", "sql"], host=HOST, port=server.port, **admin)
    root = {"username": SUPERUSER, "password": server.password(SUPERUSER)}
    key = Key("xplane-system", "superuser")
    address = {"endpoint": HOST, "port": str(server.port)}
    client.create(SECRET, {"metadata": key._asdict(), "stringData": root | address})
    site = Site(cluster, server)
    yield site
    cluster.uninstall(*LOADED.crds)
    client.delete(SECRET, key)
    supervisor.stop(server.name)


@pytest.fixture(scope="package")
def one(site):
    return Team(site)


@pytest.fixture(scope="package")
def two(site):
    return Team(site)
