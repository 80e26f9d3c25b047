from contextlib import closing

import pytest

from conformance.composition.engine import FUNCTIONS, OURS, Engine
from conformance.composition.manifests import manifest
from reconcilers.composition.kinds import FUNCTION
from reconcilers.resource.keys import CRD
from reconcilers.runtime import plugins
from tests.reconcilers.composition.plane import Plane
from xplane_admin.sandbox.redis import DATABASES
from xplane_admin.testing import control


@pytest.fixture(scope="package")
def ours(cluster, redis_server):
    """Our composition controllers on the sandbox, under their generated RBAC."""
    loaded = plugins.load(["composition"])
    functions = {name: name for name in FUNCTIONS}
    engine = Engine(cluster.client, OURS, functions, cluster.restart_controller_manager)
    try:
        with control.running(cluster, redis_server.url(DATABASES - 1), loaded):
            for name in FUNCTIONS:
                spec = {"package": f"crossplane-contrib/{name}:v0"}
                engine.apply(manifest(FUNCTION.api_version, FUNCTION.kind, name, spec=spec))
            yield engine
    finally:
        engine.close()
        Plane(cluster, loaded).clean_up()
        cluster.uninstall(*engine.installed(CRD))


@pytest.fixture(scope="package")
def crossplane(given_cluster):
    functions = {name: given_cluster.function(name) for name in FUNCTIONS}
    engine = Engine(given_cluster.client, "v2" if given_cluster.is_v2 else "v1", functions)
    with closing(engine):
        yield engine
        engine.uninstall()
