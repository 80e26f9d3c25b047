"""The runner against a real API server. The tests play the controller's part."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.db.models import F

from reconcilers.kube.client import Client
from reconcilers.resource import meta
from tests.actions.gadgets import KIND, Gadget, sent, step, turn, use
from tests.support import eventually
from xplane_admin.actions import queries, reconcile, runner, steps
from xplane_admin.actions.models import ActionTarget
from xplane_admin.core import clusters
from xplane_admin.mirror.models import Cluster, ResourceKind
from xplane_admin.testing.proxy import Proxy


def test_an_echoed_token_is_acknowledged_without_the_mirror(gadget):
    target = gadget.ask()
    Cluster.objects.all().delete()
    assert step(sent(target)) == "pending"
    assert target.action.state == "running"
    gadget.echo()
    assert step(target) == "acknowledged"
    target.action.refresh_from_db()
    assert target.action.state == "done"


def test_silence_is_unconfirmed_whatever_happened_before(gadget):
    gadget.report(phase="Old")
    gadget.emit()
    target = sent(gadget.ask())
    assert step(target, later=reconcile.GRACE) == "pending"
    assert step(target, later=reconcile.QUIET_WINDOW) == "unconfirmed"


@pytest.mark.parametrize(
    "sign", [lambda g: g.report(phase="New"), Gadget.emit], ids=["status", "event"]
)
def test_a_later_status_or_event_is_only_activity(gadget, sign):
    target = sent(gadget.ask())
    sign(gadget)
    assert step(target, later=reconcile.GRACE) == "activity_seen"


def test_activity_does_not_end_the_wait_for_a_controller_that_echoes(gadget):
    ResourceKind.objects.update(ours=True)
    target = sent(gadget.ask())
    gadget.report(phase="New")
    assert step(target, later=reconcile.QUIET_WINDOW) == "pending"
    gadget.echo()
    assert step(target) == "acknowledged"


def test_a_controller_that_says_it_has_begun_is_given_time_to_echo(gadget):
    target = sent(gadget.ask())
    gadget.emit("ReconcileRequestHandled")
    assert step(target, later=reconcile.GRACE) == "pending"
    assert step(target, later=reconcile.QUIET_WINDOW) == "pending"
    gadget.echo()
    assert step(target) == "acknowledged"


def test_no_echo_is_awaited_from_a_composite_that_has_never_given_one(gadget):
    gadget.kube.patch(KIND, gadget.key, {"spec": {"crossplane": {"compositionRef": {"name": "a"}}}})
    target = sent(gadget.ask())
    gadget.emit("ReconcileRequestHandled")
    assert step(target, later=reconcile.GRACE) == "activity_seen"


def test_two_clicks_are_both_acknowledged_by_the_echo_of_the_second(gadget):
    first = sent(gadget.ask())
    token = gadget.token()
    second = sent(gadget.ask())
    assert gadget.token() != token
    gadget.echo()
    assert (step(first), step(second)) == ("acknowledged", "acknowledged")


@pytest.mark.parametrize("reverted", [False, True])
def test_the_echo_of_an_earlier_request_acknowledges_nothing(gadget, reverted):
    gadget.annotate(meta.RECONCILE_REQUESTED, "earlier")
    if reverted:
        gadget.echo()
    target = sent(gadget.ask())
    if reverted:
        gadget.annotate(meta.RECONCILE_REQUESTED, "earlier")
    gadget.report(lastHandledReconcileAt="earlier")
    assert step(target, later=reconcile.ECHO_WINDOW) in ("unconfirmed", "activity_seen")


@pytest.mark.parametrize("steps_first", [0, 1], ids=["before it was read", "after it was read"])
@pytest.mark.parametrize("recreated", [False, True])
def test_an_object_that_is_gone_is_skipped_and_its_successor_untouched(
    gadget, steps_first, recreated
):
    target = gadget.ask()
    for _ in range(steps_first):
        step(target)
    gadget.kube.delete(KIND, gadget.key)
    if recreated:
        gadget.create()
    assert step(target) == "skipped"
    assert ("created again" if recreated else "no longer exists") in target.detail
    assert not recreated or gadget.token() is None


def test_the_live_object_decides_whether_it_is_paused(gadget):
    gadget.annotate(meta.PAUSED, "true")
    target = gadget.ask()
    assert (step(target), gadget.token()) == ("skipped", None)
    assert "paused" in target.detail

    gadget.row.object = gadget.kube.get(KIND, gadget.key)
    gadget.row.save()
    gadget.annotate(meta.PAUSED, None)
    sent(gadget.ask())
    assert gadget.token()


def test_a_refused_write_fails_with_the_clusters_reason(gadget, cluster, monkeypatch):
    rules = [{"apiGroups": [KIND.group], "resources": [KIND.plural], "verbs": ["get"]}]
    use(monkeypatch, sandbox=cluster.limited_kubeconfig(rules))
    eventually(lambda: clusters.client("sandbox").get(KIND, gadget.key), ignoring=[Exception])
    target = gadget.ask()
    assert [step(target), step(target)] == ["pending", "failed"]
    assert "cannot patch" in target.detail


def test_a_cluster_that_the_worker_lacks_fails_with_its_name(gadget):
    target = Gadget(gadget.kube, gadget.admin, cluster="elsewhere").ask()
    assert (step(target), "elsewhere" in target.detail) == ("failed", True)


@pytest.mark.parametrize(
    ("steps_first", "outcome"), [(0, "failed"), (1, "unconfirmed"), (2, "unconfirmed")]
)
def test_a_long_outage_is_a_failure_only_if_nothing_can_have_been_sent(
    gadget, cluster, monkeypatch, steps_first, outcome
):
    with Proxy(cluster.port) as proxy:
        use(monkeypatch, sandbox=cluster.kubeconfig_through(proxy))
        target = gadget.ask()
        for _ in range(steps_first):
            step(target)
        proxy.cut()
        assert step(target) == "pending"
        assert step(target, later=steps.RETRY_FOR) == outcome
        assert "cannot reach" in target.detail


def test_a_cluster_name_that_now_means_another_server_is_not_written_to(gadget):
    target = gadget.ask()
    ActionTarget.objects.update(server="https://earlier.example")
    assert (step(target), gadget.token()) == ("failed", None)
    assert "earlier.example" in target.detail


def test_a_short_outage_is_ridden_out(gadget, cluster, monkeypatch):
    with Proxy(cluster.port) as proxy:
        use(monkeypatch, sandbox=cluster.kubeconfig_through(proxy))
        proxy.cut()
        target = gadget.ask()
        assert (step(target), gadget.token()) == ("pending", None)
        proxy.restore()
        sent(target)
    assert gadget.token()


def test_a_write_whose_worker_died_is_repeated_harmlessly(gadget):
    target = gadget.ask()
    step(target)
    reconcile.step(gadget.kube, target, target.due_at)  # its result is never saved
    gadget.echo()
    version = gadget.kube.get(KIND, gadget.key)["metadata"]["resourceVersion"]
    assert step(sent(target)) == "acknowledged"
    assert gadget.kube.get(KIND, gadget.key)["metadata"]["resourceVersion"] == version


def test_a_target_is_left_alone_until_its_dead_workers_lease_ends(gadget, monkeypatch):
    target = gadget.ask()
    with monkeypatch.context() as dying:
        dying.setattr(runner, "save_result", lambda *_: None)
        turn()
    turn()
    assert ActionTarget.objects.get().before is None
    ActionTarget.objects.update(due_at=F("due_at") - runner.LEASE)
    turn()
    assert ActionTarget.objects.get(id=target.id).before is not None


def in_own_connection(seconds):
    try:
        runner.advance(seconds)
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seconds", [60, 0], ids=["in its time", "past its time"])
def test_a_silent_controller_and_a_hanging_cluster_hold_up_nobody(
    gadget, cluster, monkeypatch, seconds
):
    # On a busy machine, the usual limits could pass before the assertions are reached.
    monkeypatch.setattr(runner, "STEP_SECONDS", 120)
    monkeypatch.setattr(reconcile, "QUIET_WINDOW", 120)
    with ThreadPoolExecutor() as workers, Proxy(cluster.port) as proxy:
        use(monkeypatch, sandbox=cluster.kubeconfig, hanging=cluster.kubeconfig_through(proxy))
        proxy.stall()
        for name in ["hanging"] * 40 + ["sandbox"] * 5:
            Gadget(gadget.kube, gadget.admin, cluster=name).ask()
        target = gadget.ask()
        worker = workers.submit(in_own_connection, seconds)
        try:
            eventually(gadget.token)
            gadget.echo()
            eventually(ActionTarget.objects.filter(id=target.id, outcome="acknowledged").exists)
            others = ActionTarget.objects.exclude(id=target.id)
            assert {other.outcome for other in others} == {"pending"}
            assert not others.filter(detail__startswith="Retrying").exists()
        finally:
            ActionTarget.objects.update(outcome="skipped")
    worker.result()


@pytest.mark.django_db(transaction=True)
def test_workers_that_share_the_targets_send_each_request_once(gadget, monkeypatch):
    for _ in range(12):
        Gadget(gadget.kube, gadget.admin).ask()
    patched, patch = [], Client.patch
    monkeypatch.setattr(Client, "patch", lambda *a: patched.append(a[2]) or patch(*a))
    monkeypatch.setattr(reconcile, "QUIET_WINDOW", 0.1)
    with ThreadPoolExecutor() as workers:
        list(workers.map(in_own_connection, [60] * 3))
    assert len(patched) == len(set(patched)) == 12
    assert {action.state for action in queries.actions(gadget.admin)} == {"done"}
