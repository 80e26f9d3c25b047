"""Resuming a CronOperation. The tests play Crossplane, which wakes only for a change to the
CronOperation's spec or to an Operation that it controls."""

import copy

import pytest

from reconcilers.kube.client import path
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind
from tests.actions.gadgets import CRD, sent, step
from tests.api.factories import row
from tests.support.cluster import unique
from xplane_admin.actions import services
from xplane_admin.actions.models import Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.mirror.models import Cluster, ResourceKind

CRON = Kind("ops.crossplane.io", "v1", "CronOperation", "cronoperations")
OPERATION = Kind("ops.crossplane.io", "v1", "Operation", "operations")


@pytest.fixture(scope="module")
def kinds(cluster):
    for kind in (CRON, OPERATION):
        crd = copy.deepcopy(CRD)
        crd["metadata"]["name"] = kind.name
        crd["spec"].update(group=kind.group, names={"kind": kind.kind, "plural": kind.plural})
        cluster.install(crd)
    yield
    cluster.kubectl("delete", "crd", CRON.name, OPERATION.name)


class Nightly:
    def __init__(self, kube, admin):
        self.kube, self.admin, self.key = kube, admin, Key("", unique("nightly"))
        metadata = {"name": self.key.name, "annotations": {meta.PAUSED: "true"}}
        self.obj = self.create(CRON, metadata)
        self.report("SchedulePaused")

    def create(self, kind, metadata):
        head = {"apiVersion": kind.api_version, "kind": kind.kind, "spec": {"size": 1}}
        return self.kube.create(kind, {**head, "metadata": metadata})

    def report(self, reason):
        status = str(reason == "ScheduleActive")
        self.set_condition(CRON, self.key, type="Scheduling", status=status, reason=reason)

    def set_condition(self, kind, key, **condition):
        return self.kube.request(
            "PATCH",
            f"{path(kind, key)}/status",
            body={"status": {"conditions": [condition]}},
            content_type="application/merge-patch+json",
        )

    def operation(self, *, controlled=True, succeeded="True"):
        labels = {"ops.crossplane.io/cronoperation": self.key.name}
        draft = {"metadata": {"name": unique("run"), "labels": labels}}
        if controlled:
            meta.set_controller(draft, self.obj)
        name = self.create(OPERATION, draft["metadata"])["metadata"]["name"]
        return self.set_condition(OPERATION, Key("", name), type="Succeeded", status=succeeded)

    def was_touched(self, operation):
        return self.kube.get(OPERATION, Key("", operation["metadata"]["name"])) != operation

    def resume(self):
        obj = self.kube.get(CRON, self.key)
        mirrored = row(
            self.key.name,
            "other",
            kind=CRON.kind,
            group=CRON.group,
            uid=obj["metadata"]["uid"],
            object=obj,
            conditions=obj["status"]["conditions"],
        )
        ResourceKind.objects.update(facts={"pausable": True})
        Cluster.objects.update(server=self.kube.server)
        asked = ActionRequest(Verb.RESUME, mirrored.id)
        digest = services.plan(self.admin, asked).digest
        return sent(services.start(self.admin, asked, expect=digest).targets.get())


@pytest.fixture
def nightly(kinds, kube, admin, actions_on, configured_cluster):
    return Nightly(kube, admin)


@pytest.mark.parametrize("by_kubectl_first", [False, True])
def test_a_stopped_schedule_is_woken_and_only_then_called_resumed(nightly, by_kubectl_first):
    its_own, stranger = nightly.operation(), nightly.operation(controlled=False)
    running = nightly.operation(succeeded="Unknown")
    if by_kubectl_first:
        nightly.kube.patch(CRON, nightly.key, {"metadata": {"annotations": {meta.PAUSED: None}}})

    target = nightly.resume()

    assert step(target) == "pending"
    assert [nightly.was_touched(one) for one in (its_own, stranger, running)] == [
        True,
        False,
        False,
    ]
    nightly.report("ScheduleActive")
    assert step(target) == "applied"
    now = nightly.kube.get(CRON, nightly.key)
    assert (meta.is_paused(now), now["metadata"]["generation"]) == (False, 1)


@pytest.mark.parametrize("has_run", [False, True])
def test_a_schedule_that_stays_stopped_is_not_called_resumed(nightly, has_run):
    if has_run:
        nightly.operation()
    target = nightly.resume()

    assert step(target, later=60) == "unconfirmed"
    assert "Edit its spec" in target.detail


def test_a_schedule_that_never_noticed_its_pause_needs_no_waking(nightly):
    operation = nightly.operation()
    nightly.report("ScheduleActive")

    assert (nightly.resume().outcome, nightly.was_touched(operation)) == ("applied", False)
