import pytest

from tests.actions.gadgets import CRD, KIND, Gadget
from tests.api.factories import actions_on, admin, api  # noqa: F401


@pytest.fixture(scope="package")
def kube(cluster):
    cluster.install(CRD)
    yield cluster.client
    cluster.kubectl("delete", "crd", KIND.name, "--wait=false")


@pytest.fixture
def gadget(kube, admin, actions_on, configured_cluster):  # noqa: F811
    return Gadget(kube, admin)
