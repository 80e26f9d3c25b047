"""Runs the twin as the Go provider runs with `--on-request`: one reconcile for each line of input.

It is a process of its own so that a test can kill it.
Arguments: the kubeconfig, the external system's URL, and the creation grace in seconds.
"""

import functools
import json
import math
import sys
from dataclasses import dataclass, field

import structlog

from conformance.managed import twin
from reconcilers import Client, Key
from reconcilers.kube.events import Recorder
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import ReconcileContext, RequeueAfter, Retry


@dataclass(frozen=True)
class EventList(Recorder):
    events: list = field(default_factory=list)

    def emit(self, obj, type, reason, note, related=None):
        self.events.append((type, reason, note))
        # The reconcile would wait for a call that has timed out. Dropping the call once the timeout
        # is reported stands for a provider's own I/O limit, with no race between the two limits.
        if "gave no answer" in note:
            twin.has_timed_out.set()


def main(kubeconfig, url, creation_grace):
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
    client = Client.connect(kubeconfig)

    @functools.cache
    def controllers(naming, timeout):
        declared = twin.declare(
            url, naming=naming, timeout=timeout, creation_grace=float(creation_grace)
        )
        loaded = plugins.assemble([declared]).controllers
        return {(each.query.kind.api_version, each.query.kind.kind): each for each in loaded}

    print("started", flush=True)
    for request in map(json.loads, sys.stdin):
        twin.has_timed_out.clear()
        served = controllers(request["naming"], request["timeout"])
        controller = served[request["apiVersion"], request["kind"]]
        recorder = EventList(client, controller.name)
        key = Key(request["namespace"], request["name"])
        outcome = controller.reconcile(ReconcileContext(key, client, recorder, lambda: math.inf))
        result = {
            "retry": isinstance(outcome, Retry),
            "after": outcome.seconds if isinstance(outcome, RequeueAfter) else 0,
            "events": recorder.events,
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
