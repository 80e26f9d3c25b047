"""What the pages of actions say of resources that have changed since."""

import pytest
from django.db.models.functions import Now

from reconcilers.resource import meta
from tests.access import teams
from tests.api.factories import actions_on  # noqa: F401
from tests.mirror import rows
from tests.web.reading import Part, text
from xplane_admin.access.models import User
from xplane_admin.actions import recovery, services
from xplane_admin.actions.models import Action, ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Resource

pytestmark = pytest.mark.usefixtures("actions_on")


def act(mirror, verb, *objects, outcome="applied", user="admin"):
    """As a worker would leave it."""
    order = ActionRequest(verb, resources=[mirror.id(obj) for obj in objects])
    action = services.start(User.objects.get(username=user), order)
    for target in action.targets.all():
        target.outcome, target.finished_at = outcome, Now()
        target.recovery = "none" if verb == Verb.PAUSE else "pending"
        target.seen_version = Resource.objects.get(id=target.resource_id).resource_version
        target.save()
    Action.objects.update(state="done")
    return action


def paused(name):
    obj = rows.bucket(name)
    obj["metadata"]["annotations"] = {meta.PAUSED: "true"}
    return obj


def reporting(obj, conditions):
    return {**obj, "status": {**obj["status"], "conditions": conditions}}


def confirm(client, preview):
    inputs = [attrs for tag, attrs in Part(preview, "confirm").elements if tag == "input"]
    form = {attrs["name"]: attrs.get("value", "") for attrs in inputs}
    return client.post(preview.wsgi_request.get_full_path(), form, follow=True)


@pytest.fixture(autouse=True)
def provider_config(mirror):
    mirror.put(rows.make("ProviderConfig", "default"))


def test_an_undo_shows_each_resource_as_it_is_now(client, mirror):
    objects = [paused(name) for name in ("frozen", "resumed", "deleted", "recreated")]
    mirror.put(*objects)
    action = act(mirror, Verb.PAUSE, *objects)
    mirror.delete(*objects[2:])
    del objects[1]["metadata"]["annotations"]
    mirror.put(objects[1], paused("recreated"))

    preview = client.get(f"/actions/{action.id}/undo/")

    assert text(preview, "heading").startswith("Undo the pause of 1 resource?")
    assert "frozen Bucket Paused" in text(preview, "targets")
    skipped = text(preview, "skipped")
    assert "resumed Bucket Healthy" in skipped
    assert "deleted Bucket Deleted" in skipped
    assert "recreated Bucket Deleted" in skipped


def test_undo_again_has_nothing_to_do_even_if_the_mirror_is_stale(client, mirror):
    server = paused("orders")
    mirror.put(server)
    page = f"/actions/{act(mirror, Verb.PAUSE, server).id}/undo/"
    confirm(client, client.get(page))
    ActionTarget.objects.update(outcome="applied")
    mirror.fail("Bucket", "the conversion webhook is down")

    again = client.get(page)

    assert text(again, "heading").startswith("Nothing to resume")
    assert "orders Bucket Stale" in text(again, "skipped")


def test_a_pause_that_only_holds_others_can_still_be_undone(client, mirror):
    shared, own = paused("shared"), paused("own")
    mirror.put(shared, own)
    first = act(mirror, Verb.PAUSE, shared)
    User.objects.create_superuser("second")
    later = act(mirror, Verb.PAUSE, shared, own, user="second")
    later.targets.filter(name="shared").update(outcome="skipped", skip_code="already_paused")
    mirror.delete(own)
    assert "A later action" in text(client.get(f"/actions/{first.id}/undo/"), "skipped")

    confirm(client, client.get(f"/actions/{later.id}/undo/"))

    assert "shared" in text(client.get(f"/actions/{first.id}/undo/"), "targets")
    assert "Withdraw" not in text(client.get(f"/actions/{later.id}/undo/"), "confirm")


def test_a_resume_names_the_deletion_that_it_lets_go_ahead(client, mirror):
    server = paused("orders")
    mirror.put(server)
    preview = client.get(f"/actions/new/?verb=resume&resource={mirror.id(server)}")
    server["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    mirror.put(server)

    again = confirm(client, preview)

    assert (again.status_code, Action.objects.count()) == (409, 0)
    assert "goes ahead" in text(again, "deleting")
    assert client.get(Part(again, "deleting").links[0]).status_code == 200


@pytest.mark.parametrize("verb", [Verb.RESUME, Verb.RECONCILE])
def test_an_action_that_lets_a_deletion_finish_says_so_at_once(client, mirror, verb):
    server = rows.managed("orders")
    server["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    mirror.put(server)
    action = act(mirror, verb, server)
    mirror.delete(server)

    recovery.record_verdicts()

    assert text(client.get(f"/actions/{action.id}/"), "recoveries").endswith("1 of 1 Deleted 1")
    assert Record.objects.get(action_id=action.id).recovery == "deleted"


def test_members_that_still_fail_show_their_error(client, mirror):
    servers = [rows.managed(name, rows.failing("access denied")) for name in ("a", "b")]
    mirror.put(*servers)
    page = f"/actions/{act(mirror, Verb.RECONCILE, *servers, outcome='acknowledged').id}/"
    mirror.put(reporting(servers[0], rows.READY))
    mirror.put(reporting(servers[1], rows.failing("quota <b>exceeded</b>")))

    well, failing = (text(client.get(page), f"target-{mirror.id(one)}") for one in servers)

    assert "Failing now: quota <b>exceeded</b>" in failing
    assert "now:" not in well
    mirror.fail("Server", "the conversion webhook is down")
    assert "Stale, was failing: quota" in text(client.get(page), "targets")


def test_the_error_of_a_resource_that_passed_to_another_team_is_not_shown(client, mirror):
    claim, server = rows.bind(rows.claim("orders", "shop"), rows.managed("s"))
    mirror.put(claim, server)
    page = f"/actions/{act(mirror, Verb.RECONCILE, server, outcome='acknowledged').id}/"
    mirror.delete(claim)
    mirror.put(*rows.bind(rows.claim("blog", "other"), reporting(server, rows.failing("canary"))))

    assert "canary" in text(client.get(page), "targets")
    assert "canary" not in teams.browser_of(teams.member("ann")).get(page).text


@pytest.mark.parametrize(
    ("namespace", "step", "status"),
    [("other", "undo", 404), ("other", "rest", 404), ("shop", "undo", 403), ("shop", "rest", 403)],
)
def test_a_refused_preview_is_audited_once(client, mirror, namespace, step, status):
    claim = rows.claim("orders", "shop")
    mirror.put(claim)
    action = act(mirror, Verb.PAUSE, claim)
    viewer = teams.browser_of(teams.member("ann", namespace=namespace))

    assert viewer.get(f"/actions/{action.id}/{step}/").status_code == status
    assert Record.objects.filter(username="ann", outcome="refused").count() == 1
