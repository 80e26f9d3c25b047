"""Objects on a real API server, whose controller the tests play."""

from datetime import timedelta
from functools import cache

from django.db.models import F
from django.db.models.functions import Now

from reconcilers.kube.client import Client, path
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind
from tests.api.factories import row
from tests.support import eventually
from tests.support.cluster import unique
from xplane_admin.actions import runner, services
from xplane_admin.actions.models import MAX_RATE, Action, ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.core import clusters
from xplane_admin.mirror.models import Cluster

KIND = Kind("actions.example.org", "v1", "Gadget", "gadgets")
EVENT = Kind("", "v1", "Event", "events", namespaced=True)
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": KIND.name},
    "spec": {
        "group": KIND.group,
        "scope": "Cluster",
        "names": {"kind": KIND.kind, "plural": KIND.plural},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "subresources": {"status": {}},
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                },
            }
        ],
    },
}


class Gadget:
    def __init__(self, kube, admin, cluster="sandbox", **fields):
        self.kube, self.admin, self.key = kube, admin, Key("", unique("gadget"))
        uid = self.create()["metadata"]["uid"]
        self.row = row(
            self.key.name, kind=KIND.kind, group=KIND.group, uid=uid, cluster=cluster, **fields
        )

    def create(self):
        # The server notes who writes which field only if an object has had a field from the start.
        head = {"apiVersion": KIND.api_version, "kind": KIND.kind, "spec": {"size": 1}}
        return self.kube.create(KIND, {**head, "metadata": {"name": self.key.name}})

    def ask(self, verb=Verb.RECONCILE, **options):
        return self.start(ActionRequest(verb, self.row.id), **options).targets.get()

    def start(self, asked, *, rate=MAX_RATE, user=None):
        server = clusters.clients().get(self.row.cluster_id, self.kube).server
        Cluster.objects.filter(name=self.row.cluster_id).update(server=server)
        return services.start(user or self.admin, asked, rate=rate)

    def paused(self):
        return meta.is_paused(self.kube.get(KIND, self.key))

    def token(self):
        return meta.annotations(self.kube.get(KIND, self.key)).get(meta.RECONCILE_REQUESTED)

    def annotate(self, name, value):
        self.kube.patch(KIND, self.key, {"metadata": {"annotations": {name: value}}})

    def report(self, **status):
        self.kube.request(
            "PATCH",
            f"{path(KIND, self.key)}/status",
            body={"status": status},
            content_type="application/merge-patch+json",
        )

    def echo(self):
        self.report(lastHandledReconcileAt=self.token())

    def emit(self, reason="Synced"):
        about = {"kind": KIND.kind, "name": self.key.name, "uid": self.row.uid}
        metadata = {"name": unique("event"), "namespace": "default"}
        self.kube.create(EVENT, {"metadata": metadata, "involvedObject": about, "reason": reason})


def turn():
    """One round of steps, as if every action's rate allowed another."""
    Action.objects.update(next_turn_at=Now())
    runner.advance(0)


def finish(action):
    eventually(lambda: turn() or action.refresh_from_db() or action.state == "done", interval=0)
    return [(target.outcome, target.detail) for target in action.targets.all()]


def step(target, *, later=0):
    """Takes the target's next step, as if `later` more seconds had passed."""
    ago = timedelta(seconds=later)
    ActionTarget.objects.filter(id=target.id).update(
        due_at=Now(), sent_at=F("sent_at") - ago, failing_since=F("failing_since") - ago
    )
    turn()
    target.refresh_from_db()
    return target.outcome


def sent(target):
    eventually(lambda: step(target) and target.sent_at, timeout=10, interval=0)
    return target


def use(monkeypatch, **kubeconfigs):
    clients = {name: Client.connect(str(file)) for name, file in kubeconfigs.items()}
    monkeypatch.setattr(clusters, "clients", cache(lambda: clients))
