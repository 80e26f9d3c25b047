from datetime import timedelta

import pytest

from tests.actions.gadgets import CRD, KIND, Gadget
from tests.api.factories import actions_on, admin, api  # noqa: F401
from xplane_admin.actions import runner


@pytest.fixture(autouse=True)
def patient_runner(monkeypatch):
    """On a busy machine, a step could time out or lose its lease, and be taken twice."""
    monkeypatch.setattr(runner, "STEP_SECONDS", 120)
    monkeypatch.setattr(runner, "LEASE", timedelta(seconds=180))


@pytest.fixture(scope="package")
def kube(cluster):
    cluster.install(CRD)
    yield cluster.client
    cluster.kubectl("delete", "crd", KIND.name, "--wait=false")


@pytest.fixture
def gadget(kube, admin, actions_on, configured_cluster):  # noqa: F811
    return Gadget(kube, admin)
