"""A request that runs out of our time is told apart from a cluster that cannot be reached."""

import pytest

from reconcilers.kube import errors
from reconcilers.kube.client import Client
from xplane_admin.testing.proxy import Proxy


def test_a_slow_answer_is_a_timeout_and_a_cut_connection_is_not(cluster):
    with Proxy(cluster.port) as proxy:
        client = Client.connect(str(cluster.kubeconfig_through(proxy)))
        client.request("GET", "/api")
        proxy.stall()
        with pytest.raises(errors.TimedOutError) as slow:
            client.within(0.2).request("GET", "/api")
        assert "cannot reach" not in str(slow.value)
        with pytest.raises(errors.TimedOutError):
            client.within(0).request("GET", "/api")

        proxy.cut()
        with pytest.raises(errors.UnreachableError, match="cannot reach") as cut:
            client.request("GET", "/api")
        assert not isinstance(cut.value, errors.TimedOutError)
