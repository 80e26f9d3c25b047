"""Choosing targets, confirming them, and who sees what, over REST."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import connection
from django.db.models.functions import Now

from tests.api.factories import client_of, link, row
from xplane_admin.access.models import Grant, User
from xplane_admin.actions import planning, services
from xplane_admin.actions.models import Action, ActionTarget, Verb
from xplane_admin.actions.requests import ActionRequest
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Resource, ResourceKind

pytestmark = pytest.mark.usefixtures("actions_on")

MANAGED = {"verb": "reconcile", "filter": {"role": "managed"}}


def post(api, route="actions", key="", **body):
    headers = {"Idempotency-Key": key} if key else {}
    return api.post(f"/api/v1/{route}/", body, "application/json", headers=headers)


def names(response):
    return [target["name"] for target in response.json()["targets"]]


def error(response):
    return response.status_code, response.json()["code"]


def member(name, **roles):
    user = User.objects.create_user(name)
    for namespace, role in roles.items():
        Grant.objects.create(user=user, role=role, namespace=namespace)
    return client_of(user)


def test_a_problem_group_is_tried_on_a_few_and_then_on_the_rest(api):
    problem = "0123456789abcdef"
    fault = dict.fromkeys(["code", "message", "pattern", "remedy"], "no") | {"health": "failing"}
    for name in "abcde":
        row(name, health="failing", problem=problem, fault=fault, problem_since=Now())
    row("other")
    asked = {"verb": "reconcile", "problem": problem}
    assert post(api, **asked, limit=2, dry_run=True).json()["remaining"] == 3
    first = post(api, **asked, limit=2)
    second = post(api, **asked, limit=2, after=first.json()["id"])
    post(api, f"actions/{second.json()['id']}/cancel")
    rest = post(api, **asked, after=second.json()["id"], rate=30)
    assert [names(first), names(second), names(rest)] == [["a", "b"], ["c", "d"], ["c", "d", "e"]]
    assert error(post(api, **asked, after=rest.json()["id"])) == (409, "no_targets")


@pytest.mark.parametrize(
    "change",
    [
        lambda: row("new"),
        lambda: Resource.objects.filter(name="a").delete(),
        lambda: Resource.objects.filter(name="a").update(uid="another"),
    ],
    ids=["added", "removed", "recreated"],
)
def test_only_the_previewed_set_is_confirmed(api, change):
    row("a"), row("b")
    digest = post(api, **MANAGED, dry_run=True).json()["digest"]
    assert not Record.objects.filter(verb="reconcile")
    assert post(api, **MANAGED, expect=digest).status_code == 202
    change()
    assert error(post(api, **MANAGED, expect=digest)) == (409, "targets_changed")
    assert Action.objects.count() == Record.objects.filter(outcome="refused").count() == 1


def test_pinned_targets_are_confirmed_although_the_filter_finds_others_now(admin):
    b, a = row("b", health="failing"), row("a", health="failing")
    asked = ActionRequest(Verb.RECONCILE, filter={"health": "failing"}, limit=1)
    digest = services.plan(admin, asked).digest
    Resource.objects.update(health="healthy")
    row("0", health="failing")
    action = services.start(admin, replace(asked, pinned=[a.id, b.id]), expect=digest)
    assert (action.targets.get().name, action.remaining) == ("a", 1)


def test_another_uid_is_a_conflict_for_one_and_a_skip_among_many(api):
    a, b = row("a"), row("b")
    assert error(post(api, f"resources/{a.id}/pause", uid="old")) == (409, "recreated")
    uids = {str(a.id): "old", str(b.id): b.uid}
    targets = post(api, verb="pause", resources=list(uids), uids=uids).json()["targets"]
    assert [(t["uid"], t["outcome"]) for t in targets] == [("old", "skipped"), (b.uid, "pending")]


@pytest.mark.parametrize("verb", ["pause", "resume"])
def test_kinds_that_ignore_a_pause_are_skipped_with_the_reason(api, verb):
    paused = {"metadata": {"annotations": {"crossplane.io/paused": "true"}}}
    roles = ["composition", "managed", "usage", "package"]
    rows = [row(role, role, object=paused if verb == "resume" else {}) for role in roles]
    ResourceKind.objects.update(facts={"pausable": False})
    ResourceKind.objects.filter(role__in=["package", "composition"]).update(
        facts={"pausable": True}
    )
    targets = post(api, verb=verb, resources=[one.id for one in rows]).json()["targets"]
    assert [target["outcome"] for target in targets] == ["skipped"] * 3 + ["pending"]
    assert "new revision" in targets[0]["detail"]
    assert "Managed ignores" in targets[1]["detail"]


def test_a_filter_that_skips_a_generation_still_pauses_parents_first(api):
    claim, composite, leaf = row("z", "claim"), row("m", "composite"), row("a")
    link(claim, "binds", composite)
    link(composite, "composes", leaf)
    assert names(post(api, verb="pause", filter={"role": "claim,managed"})) == ["z", "a"]
    assert [target.stage for target in ActionTarget.objects.all()] == [0, 2]


def test_each_target_has_an_audit_record_from_the_start(api):
    rows = [row("a", owner_namespace="team"), row("b", "class")]
    action = post(api, verb="reconcile", resources=[one.id for one in rows], reason="why").json()
    records = Record.objects.filter(action_id=action["id"]).order_by("id")
    assert [(r.uid, r.owner_namespace, r.outcome, r.reason, r.via) for r in records] == [
        (rows[0].uid, "team", "pending", "why", "token"),
        (rows[1].uid, "", "skipped", "why", "token"),
    ]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "exactly one way"),
        ({"filter": {}}, "match everything"),
        ({"filter": {"ordering": "name"}}, "match everything"),
        ({"filter": {"role": "managed", "namespace": ""}}, "filter.namespace: Must not be empty"),
        ({"filter": {"namespaces": "a"}}, "filter.namespaces: Unknown field"),
        ({"filter": {"health": "red"}}, "'red' is not one of"),
        ({"filter": {"q": "\0"}}, "Null characters"),
        ({"filter": {"q": "a"}, "resources": [str(uuid.uuid4())]}, "exactly one way"),
        ({"filter": []}, "Expected a dictionary"),
        ({"resources": ["a"]}, "resources.0: Must be a valid UUID"),
        ({"filter": {"q": "a"}, "uids": {"a": "b"}}, "uids: Must be a valid UUID"),
        ({"filter": {"q": "a"}, "expect": ""}, "expect: Must not be empty"),
        ({"filter": {"q": "a"}, "rate": 0}, "rate:"),
        ({"filter": {"q": "a"}, "key": "k" * 201}, "200 printable"),
    ],
)
def test_a_bad_order_is_refused_with_its_cause(api, body, said):
    row("a")
    response = post(api, verb="pause", **body)
    assert error(response) == (400, "invalid")
    assert said in response.json()["detail"]
    assert not Action.objects.exists()


def test_too_many_targets_need_a_limit(api, monkeypatch):
    monkeypatch.setattr(planning, "MAX_TARGETS", 1)
    row("a"), row("b")
    assert post(api, **MANAGED).json()["code"] == "too_many_targets"
    assert names(post(api, **MANAGED, limit=1)) == ["a"]


def test_a_key_gives_its_user_the_first_action_again(api):
    row("a", owner_namespace="a")
    first = post(api, **MANAGED, key="k").json()["id"]
    assert post(member("other", a="operator"), **MANAGED, key="k").json()["id"] != first
    Resource.objects.all().delete()
    assert post(api, **MANAGED, key="k").json()["id"] == first
    assert error(post(api, **MANAGED, key="k", reason="new")) == (409, "key_reused")
    assert Action.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_twins_that_race_start_one_action(admin, monkeypatch):
    asked = ActionRequest(Verb.RECONCILE, row("a", "class").id)
    both, plan = threading.Barrier(2, timeout=30), planning.plan
    monkeypatch.setattr(planning, "plan", lambda *a: (both.wait(), plan(*a))[1])

    def start(_):
        try:
            return services.start(admin, asked, key="k").id
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        assert set(threads.map(start, range(2))) == {Action.objects.get().id}
    assert Record.objects.filter(verb="reconcile").count() == 1


def test_an_operator_acts_only_where_they_hold_the_role(db):
    _, b, c = (row(team, owner_namespace=team) for team in "abc")
    operator = member("operator", a="operator", b="viewer")
    preview = post(operator, **MANAGED, dry_run=True)
    assert (names(preview), preview.json()["not_permitted"]) == (["a"], 1)
    assert post(operator, verb="pause", resources=[b.id]).status_code == 403
    assert post(operator, f"resources/{c.id}/pause").status_code == 404
    assert post(member("viewer", a="viewer"), **MANAGED, dry_run=True).status_code == 403
    refusals = Record.objects.filter(outcome="refused")
    assert [record.name for record in refusals] == ["", "", "b"]


def test_a_team_sees_only_its_part_of_an_action(api):
    a, b = (row(team, owner_namespace=team) for team in "ab")
    id = post(api, verb="pause", filter={"name": "a,b"}).json()["id"]
    theirs = post(api, f"resources/{b.id}/reconcile").json()["id"]
    team = member("viewer", a="viewer")
    action = team.get(f"/api/v1/actions/{id}/")
    assert (names(action), action.json()["filter"]) == (["a"], None)
    [listed] = team.get("/api/v1/actions/").json()["results"]
    assert listed["progress"] == action.json()["progress"]
    assert (listed["progress"]["total"], listed["progress"]["outcomes"]["pending"]) == (1, 1)
    assert team.get(f"/api/v1/actions/{theirs}/").status_code == 404
    counts = [team.get("/api/v1/actions/", {"resource": r.id}).json()["count"] for r in (a, b)]
    assert counts == [1, 0]


def test_who_may_cancel_and_undo(api):
    for team in "ab":
        row(team, owner_namespace=team)
    route = f"actions/{post(api, verb='pause', filter={'role': 'managed'}).json()['id']}"
    viewer, partly = member("viewer", a="viewer"), member("partly", a="operator")
    stranger = member("stranger", c="operator")
    refused = [post(who, f"{route}/cancel").status_code for who in (viewer, partly, stranger)]
    assert refused == [403, 403, 404]
    assert error(post(api, f"{route}/undo")) == (409, "not_done")

    ActionTarget.objects.filter(name="a").update(outcome="applied")
    cancelled = post(member("wholly", a="operator", b="operator"), f"{route}/cancel").json()
    assert (cancelled["state"], cancelled["cancelled_by"]) == ("done", "wholly")
    ActionTarget.objects.update(outcome="applied")
    assert [post(who, f"{route}/undo").status_code for who in (viewer, stranger)] == [403, 404]
    undo = post(partly, f"{route}/undo")
    assert (undo.json()["verb"], names(undo)) == ("resume", ["a"])
    assert error(post(api, f"actions/{undo.json()['id']}/undo")) == (409, "not_undoable")


def test_a_list_loads_no_targets(api, monkeypatch, django_assert_max_num_queries):
    row("a")
    for _ in range(12):
        post(api, **MANAGED)
    monkeypatch.setattr(ActionTarget, "from_db", None)
    with django_assert_max_num_queries(8):
        assert api.get("/api/v1/actions/").json()["count"] == 12
