import pytest
from django.db.models.functions import Now

from tests.api.factories import link, row
from xplane_admin.actions import recovery, services
from xplane_admin.actions.models import ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Cluster, Resource, ResourceKind


def acknowledged(admin, resource):
    services.start(admin, ActionRequest(Verb.RECONCILE, resource.id))
    ActionTarget.objects.update(
        outcome="acknowledged", recovery="pending", seen_version="99", finished_at=Now()
    )
    Resource.objects.update(tree_health="healthy", resource_version="100")


def verdicts():
    """At once, and when the wait is over."""
    recovery.record_verdicts()
    first = ActionTarget.objects.get().recovery
    ActionTarget.objects.update(finished_at=Now() - 2 * recovery.WINDOW)
    recovery.record_verdicts()
    assert Record.objects.get().recovery == ActionTarget.objects.get().recovery
    return first, ActionTarget.objects.get().recovery


@pytest.mark.parametrize(("before", "verdict"), [("failing", "recovered"), ("healthy", "healthy")])
def test_only_what_was_unwell_recovers_and_the_verdict_stays(admin, actions_on, before, verdict):
    acknowledged(admin, row("a", health=before))
    recovery.record_verdicts()
    Resource.objects.update(tree_health="failing")
    assert verdicts() == (verdict, verdict)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda: Resource.objects.update(tree_health="failing"), "not_recovered"),
        (lambda: Resource.objects.update(resource_version="98"), "unknown"),
        (lambda: Resource.objects.update(uid="another"), "unknown"),
        (lambda: Resource.objects.all().delete(), "unknown"),
        (lambda: Cluster.objects.update(heartbeat_at=None), "unknown"),
        (lambda: ResourceKind.objects.filter(role="claim").update(synced=False), "unknown"),
        (lambda: ResourceKind.objects.filter(role="managed").update(synced=False), "unknown"),
    ],
    ids=["failing", "behind", "recreated", "gone", "no mirror", "stale kind", "stale child"],
)
def test_no_recovery_is_claimed_without_fresh_proof(admin, actions_on, change, verdict):
    claim = row("a", "claim", health="failing")
    link(claim, "binds", row("b"))
    Resource.objects.update(top_id=claim.id)
    acknowledged(admin, claim)
    change()
    assert verdicts() == ("pending", verdict)


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [("skipped", ("paused_below", "paused_below")), ("applied", ("pending", "not_recovered"))],
)
def test_only_a_pause_that_was_left_alone_excuses_a_paused_tree(
    admin, actions_on, outcome, expected
):
    paused = {"metadata": {"annotations": {"crossplane.io/paused": "true"}}}
    claim, child = row("a", "claim"), row("b", health="paused", object=paused)
    services.start(admin, ActionRequest(Verb.RESUME, resources=[claim.id, child.id]))
    ActionTarget.objects.update(outcome=outcome)
    above = ActionTarget.objects.filter(name="a")
    above.update(outcome="applied", recovery="pending", finished_at=Now())
    Resource.objects.update(tree_health="paused", cause={"resource": str(child.id)})

    recovery.record_verdicts()
    first = above.get().recovery
    above.update(finished_at=Now() - 2 * recovery.WINDOW)
    recovery.record_verdicts()

    assert (first, above.get().recovery) == expected
