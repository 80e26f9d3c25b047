import pytest
import redis

from tests.api.factories import link, row
from xplane_admin.actions import services
from xplane_admin.actions.models import Action, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.mirror.models import Cluster
from xplane_admin.testing.proxy import Proxy


def post(api, resource, **body):
    return api.post(f"/api/v1/resources/{resource.id}/reconcile/", body, "application/json")


def outcomes(response):
    return [(target["name"], target["outcome"]) for target in response.json()["targets"]]


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_read_only_console_refuses_and_says_how_to_change_that(api, dry_run):
    response = post(api, row("a"), dry_run=dry_run)
    assert (response.status_code, response.json()["code"]) == (403, "actions_disabled")
    assert "XPLANE_ALLOW_ACTIONS" in response.json()["detail"]
    assert not Action.objects.exists()


def test_a_post_with_no_body_records_the_action_and_then_wakes_a_worker(
    api, actions_on, redis_url, django_capture_on_commit_callbacks
):
    resource = row("a")
    with redis.Redis.from_url(redis_url) as broker:
        with django_capture_on_commit_callbacks(execute=True):
            response = api.generic("POST", f"/api/v1/resources/{resource.id}/reconcile/")
            assert broker.llen("actions") == 0
        assert broker.llen("actions") == 1
    action = response.json()
    assert response.status_code == 202
    assert (action["verb"], action["user"], action["state"]) == ("reconcile", "admin", "pending")
    assert [target["resource"] for target in action["targets"]] == [str(resource.id)]
    assert api.get(response["Location"]).json() == action


@pytest.mark.parametrize("fault", [Proxy.cut, Proxy.stall])
def test_an_action_is_accepted_while_redis_is_down(
    api, actions_on, redis_url, settings, django_capture_on_commit_callbacks, caplog, fault
):
    with Proxy.before(redis_url) as proxy, django_capture_on_commit_callbacks(execute=True):
        settings.REDIS_URL = proxy.url(redis_url)
        fault(proxy)
        assert post(api, row("a")).status_code == 202
    assert "cannot wake a worker" in caplog.text


def test_a_dry_run_lists_the_tree_and_stores_nothing(api, actions_on):
    claim, composite = row("claim", "claim"), row("xr", "composite")
    paused = {"metadata": {"annotations": {"crossplane.io/paused": "true"}}}
    link(claim, "binds", composite)
    link(claim, "class", row("class", "class"))
    for child in (row("db"), row("held", object=paused), row("config", "provider_config")):
        link(composite, "composes", child)

    response = post(api, claim, tree=True, dry_run=True)
    assert response.status_code == 200
    assert outcomes(response)[:2] == [("claim", "pending"), ("xr", "pending")]
    assert sorted(outcomes(response)[2:]) == [
        ("config", "skipped"),
        ("db", "pending"),
        ("held", "skipped"),
    ]
    assert outcomes(post(api, claim, dry_run=True)) == [("claim", "pending")]
    assert not Action.objects.exists()


@pytest.mark.parametrize(
    ("role", "reason"),
    [
        ("class", "no controller"),
        ("secret", "no controller"),
        ("provider_config", "only read"),
        ("composition", "new revision"),
        ("other", "Only claims"),
    ],
)
def test_a_kind_that_must_not_be_annotated_is_skipped_at_once(api, actions_on, role, reason):
    action = post(api, row("a", role)).json()
    [target] = action["targets"]
    assert (action["state"], target["outcome"]) == ("done", "skipped")
    assert reason in target["detail"]


def test_the_record_outlives_its_user_and_the_mirror(admin, actions_on):
    services.start(admin, ActionRequest(Verb.RECONCILE, row("orders").id), reason="<b>incident</b>")
    admin.delete()
    Cluster.objects.all().delete()
    action = Action.objects.get()
    assert (action.username, action.reason) == ("admin", "<b>incident</b>")
    assert action.targets.get().name == "orders"


def test_actions_are_listed_newest_first_and_filtered(api, actions_on):
    first, second = row("a"), row("b", "class")
    ids = [post(api, resource).json()["id"] for resource in (first, second)]

    def listed(**filters):
        return [action["id"] for action in api.get("/api/v1/actions/", filters).json()["results"]]

    assert listed(user="admin") == ids[::-1]
    assert listed(resource=first.id) == listed(state="pending") == ids[:1]
