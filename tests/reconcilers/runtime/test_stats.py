from types import SimpleNamespace

import pytest

from reconcilers.kube.client import Client
from reconcilers.kube.errors import TimedOutError
from reconcilers.resource.keys import CONFIG_MAP, Key
from reconcilers.runtime.queue import version_of
from reconcilers.runtime.stats import ReconcileStats, _InstrumentedClient


def test_a_write_that_is_sent_again_does_not_claim_anothers_version(cluster, monkeypatch):
    key = Key(cluster.namespace(), "map")
    stats = ReconcileStats(SimpleNamespace(ignores_own_writes=True, query=None), lease=None)
    client = _InstrumentedClient(cluster.client.transport, stats=stats)
    made = client.create(CONFIG_MAP, {"metadata": key._asdict()})
    patch = {"metadata": {"uid": made["metadata"]["uid"], "annotations": {"mine": "yes"}}}
    request = Client.request

    def lose_the_answer(*args, **options):
        request(*args, **options)
        raise TimedOutError("timed out")

    with monkeypatch.context() as patched:
        patched.setattr(Client, "request", lose_the_answer)
        with pytest.raises(TimedOutError):
            client.patch(CONFIG_MAP, key, patch)
    theirs = cluster.client.patch(CONFIG_MAP, key, {"data": {"theirs": "yes"}})
    assert version_of(client.patch(CONFIG_MAP, key, patch)) == version_of(theirs)
    assert stats.written == [version_of(made)]
