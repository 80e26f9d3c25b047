"""Leader election."""

import time

import pytest

from reconcilers.kube.client import Client
from reconcilers.kube.lease import Elector
from reconcilers.resource.keys import LEASE, Key
from tests.support import eventually
from xplane_admin.testing.proxy import Proxy


@pytest.fixture
def key(cluster):
    return Key(cluster.namespace(), "leader")


@pytest.fixture
def candidate(cluster, key, background):
    def start(client=cluster.client, lease=60, deadline=50):
        elector = Elector(client, key, lease=lease, deadline=deadline, retry=0.1)
        elector.terms = []

        def run(stop):
            def lead(term):
                elector.terms.append(term)
                while term.active and not stop.wait(0.02):
                    pass

            elector.run(lead, stop)

        elector.stop = background(run)
        return elector

    return start


def test_of_racing_candidates_one_leads_and_a_clean_stop_hands_over_at_once(
    cluster, key, candidate
):
    electors = [candidate() for _ in range(3)]
    (leader,) = eventually(lambda: [e for e in electors if e.terms])
    first = cluster.client.get(LEASE, key)["spec"]

    def renewed():
        spec = cluster.client.get(LEASE, key)["spec"]
        return spec["renewTime"] != first["renewTime"] and spec

    assert eventually(renewed)["acquireTime"] == first["acquireTime"]
    assert [e for e in electors if e.terms] == [leader]

    leader.stop()
    (heir,) = eventually(lambda: [e for e in electors if e.terms and e is not leader])
    assert (leader.terms[0].number, heir.terms[0].number) == (0, 1)


@pytest.mark.parametrize("year", [2001, 2999])
def test_a_follower_waits_one_lease_on_its_own_clock(cluster, key, candidate, year):
    spec = {
        "holderIdentity": "dead",
        "leaseDurationSeconds": 1,
        "renewTime": f"{year}-01-01T00:00:00.000000Z",
    }
    cluster.client.create(LEASE, {"metadata": key._asdict(), "spec": spec})
    started = time.monotonic()
    elector = candidate()
    eventually(lambda: elector.terms)
    assert time.monotonic() - started >= 1


def test_a_leader_that_is_cut_off_stops_before_another_starts(cluster, candidate):
    with Proxy(cluster.port) as proxy:
        first = candidate(Client.connect(str(cluster.kubeconfig_through(proxy))), 3, 2)
        eventually(lambda: first.terms)
        second = candidate()
        proxy.stall()
        eventually(lambda: second.terms)
        assert not first.terms[-1].active
        assert second.terms[0].number > first.terms[-1].number
        eventually(lambda: "timed out" in first.error)


def test_a_renewal_is_one_request(cluster, candidate, monkeypatch):
    client = Client.connect(str(cluster.kubeconfig))
    methods, send = [], client.transport.send

    def record(method, *arguments, **options):
        methods.append(method)
        return send(method, *arguments, **options)

    monkeypatch.setattr(client.transport, "send", record)
    candidate(client)
    eventually(lambda: len(methods) >= 5)
    assert methods[:5] == ["GET", "POST", "PUT", "PUT", "PUT"]


def test_a_leader_whose_lease_is_taken_stops_and_leaves_it_alone(cluster, key, candidate):
    elector = candidate()
    (term,) = eventually(lambda: elector.terms)
    cluster.client.patch(LEASE, key, {"spec": {"holderIdentity": "other"}})
    eventually(lambda: not term.active)
    assert cluster.client.get(LEASE, key)["spec"]["holderIdentity"] == "other"


def test_a_deleted_lease_is_made_again(cluster, key, candidate):
    elector = candidate()
    eventually(lambda: elector.terms)
    cluster.client.delete(LEASE, key)
    again = eventually(lambda: cluster.client.find(LEASE, key))
    assert again["spec"]["holderIdentity"] == elector.identity


def test_timings_that_could_give_two_leaders_are_refused(cluster, key):
    with pytest.raises(ValueError, match="lease > deadline"):
        Elector(cluster.client, key, lease=10, deadline=10)
