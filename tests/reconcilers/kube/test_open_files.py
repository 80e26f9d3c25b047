"""More watches than the limit on open files has room for."""

import os
import resource
import subprocess
import sys

import pytest

LIMIT = 256
SCRIPT = f"""
import sys
from reconcilers.kube.client import Client, Query
from reconcilers.kube.watch import ListWatch
from reconcilers.resource.keys import SECRET
from reconcilers.testing import eventually
from xplane_admin.core.shutdown import exit_at_once

client, namespace = Client.connect(), sys.stdin.read()

class Sink:
    is_synced = has_news = False
    errors = []
    def synced(self): self.is_synced = True
    def changed(self, obj, listed): self.has_news = True
    def failed(self, error): self.errors.append(error)

sinks = [Sink() for _ in range({LIMIT + 10})]
for sink in sinks:
    ListWatch(client, Query(SECRET, namespace), sink).start()
eventually(lambda: Sink.errors or all(sink.is_synced for sink in sinks), 90)
client.create(SECRET, dict(metadata=dict(namespace=namespace, name="news")))
eventually(lambda: Sink.errors or all(sink.has_news for sink in sinks), 90)
assert not Sink.errors, Sink.errors[0]
exit_at_once()
"""


@pytest.mark.parametrize(("hard", "take_turns"), [(4 * LIMIT, False), (LIMIT, True)])
def test_every_watch_gets_its_news(cluster, hard, take_turns):
    done = subprocess.run(
        [sys.executable, "-m", "xplane_admin", "shell", "--no-imports", "-c", SCRIPT],
        input=cluster.namespace(),
        env=os.environ | {"KUBECONFIG": str(cluster.kubeconfig)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (LIMIT, hard)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert ("some watches take turns" in done.stderr) == take_turns
