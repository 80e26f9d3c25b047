"""Managing users, groups and grants."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models.functions import Now

from tests.access.teams import OURS, browser_of, member
from tests.api.factories import client_of
from tests.web.reading import text
from xplane_admin.access import queries, rights, services
from xplane_admin.access.models import Grant, Identity, Level, User
from xplane_admin.audit.models import Record
from xplane_admin.audit.trail import RequestRefusedError

PASSWORD = "correct horse battery"


@pytest.fixture
def boss(db):
    return member("boss", "admin", namespace="", cluster="")


def send(client, method, route, **body):
    return getattr(client, method)(f"/api/v1/{route}/", body, content_type="application/json")


def trail():
    records = Record.objects.exclude(kind="Token").order_by("id")
    return [" ".join([r.outcome, r.verb, r.kind, r.name, r.detail]).strip() for r in records]


def access(*arguments):
    out = io.StringIO()
    call_command("access", *arguments, stdout=out)
    return out.getvalue()


def test_a_team_is_set_up_and_taken_down_over_rest(boss):
    api = client_of(boss)
    user = send(api, "post", "users", username="dev", password=PASSWORD).json()
    group = send(api, "post", "groups", name="devs", members=["dev"]).json()
    grant = send(api, "post", "grants", group="devs", role="operator", cluster="", namespace=OURS)
    dev = client_of(User.objects.get(username="dev"))

    me = dev.get("/api/v1/me/").json()
    assert (me["groups"], me["grants"], me["manages_grants"]) == (["devs"], [grant.json()], False)
    assert User.objects.get(username="dev").check_password(PASSWORD)

    assert send(api, "patch", f"groups/{group['id']}", members=[]).json()["members"] == []
    assert dev.get("/api/v1/me/").json()["grants"] == []
    assert dev.get("/api/v1/resources/").status_code == 403
    assert send(api, "patch", f"users/{user['id']}", active=False).json()["active"] is False
    assert dev.get("/api/v1/me/").status_code == 401
    for route in (f"groups/{group['id']}", f"users/{user['id']}"):
        assert send(api, "delete", route).status_code == 204
    assert trail() == [
        "applied create User dev Password set.",
        "applied create Group devs Added dev.",
        "applied grant Grant group devs Now operator in shop of every cluster.",
        "applied edit Group devs Removed dev.",
        "applied edit User dev Disabled.",
        "applied delete Group devs Was operator in shop of every cluster.",
        "applied delete User dev",
    ]


def test_the_same_in_the_browser(boss):
    browser = browser_of(boss)
    browser.post("/access/groups/", {"name": "devs"})
    user_page = browser.post("/access/users/", {"username": "dev", "groups": " devs\r\n\r\n"}).url
    browser.post("/access/grants/", {"group": "devs", "role": "viewer", "namespace": OURS})
    dev = User.objects.get(username="dev")

    held = "Viewer Every cluster shop The group devs"
    assert held in text(browser.get(user_page), "held")
    assert held in text(browser_of(dev).get("/access/"), "held")
    assert "boss" not in text(browser.get("/access/grants/?q=SHO"), "grants")

    wrong = browser.post(user_page, {"password": "short", "groups": "kept as typed"})
    assert (wrong.status_code, "too short" in wrong.text) == (400, True)
    assert "kept as typed" in text(wrong, "form")
    assert User.objects.get(username="dev").is_active

    browser.post(f"/access/grants/{Grant.objects.get(group__name='devs').id}/revoke/")
    browser.post(f"{user_page}delete/")
    browser.post(f"/access/groups/{Group.objects.get().id}/delete/")
    assert (User.objects.get(), Grant.objects.get().user, Group.objects.count()) == (boss, boss, 0)


@pytest.mark.parametrize("field", ["cluster", "namespace"])
def test_a_space_does_not_stand_for_everything(boss, field):
    place = {"cluster": "prod", "namespace": OURS, field: " "}
    answer = send(client_of(boss), "post", "grants", user="boss", role="viewer", **place)
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [field])


def test_the_same_by_command(db, monkeypatch):
    where = ("viewer", "--group", "devs", "--cluster", "prod", "--namespace", OURS)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\r\n"))
    for words in ("add-user dev", "password dev", "add-group devs", "join dev devs"):
        access(*words.split())

    assert access("grant", *where) == "The group devs is now viewer in shop of prod.\n"
    assert rights.of(User.objects.get()).allows(Level.VIEWER, "prod", OURS)
    assert User.objects.get().check_password(PASSWORD)
    access("revoke", *where)
    with pytest.raises(CommandError, match="has no grant as viewer in shop of prod"):
        access("revoke", *where)
    with pytest.raises(CommandError, match="no group named 'ops'"):
        access("join", "dev", "ops")
    with pytest.raises(CommandError, match="--namespace: it is empty"):
        access("grant", "admin", "--user", "dev", "--namespace", "")
    access("leave", "dev", "devs")
    access("disable", "dev")
    assert access("list") == "user dev (disabled)\ngroup devs: no members\n"
    assert set(Record.objects.values_list("via", "outcome")) == {("command", "applied")}


def test_an_admin_grants_and_sees_only_within_their_own_scope(boss):
    api = client_of(member("lead", "admin"))

    def grant(cluster, namespace):
        place = {"cluster": cluster, "namespace": namespace}
        return send(api, "post", "grants", user="boss", role="admin", **place).status_code

    beyond = [("", OURS), ("test", ""), ("other", OURS), ("test", "other")]
    assert [grant(*place) for place in beyond] == [403] * 4
    assert Record.objects.filter(outcome="refused", verb="grant").count() == 4
    assert grant("test", OURS) == 201
    assert {one["namespace"] for one in api.get("/api/v1/grants/").json()["results"]} == {OURS}
    assert send(api, "delete", f"grants/{boss.grants.get(cluster='').id}").status_code == 404
    assert send(api, "post", "users", username="friend").status_code == 403
    with pytest.raises(RequestRefusedError, match="Only an admin of every cluster"):
        services.change_user(User.objects.get(username="lead"), boss, password=PASSWORD)


def test_no_change_leaves_the_console_without_an_admin(db):
    only = services.add_user(services.COMMAND, "only")
    group = services.add_group(services.COMMAND, "admins", members=["only"])
    grant = services.grant(services.COMMAND, "admin", group="admins")
    User.objects.create_superuser("disabled", is_active=False)
    api = client_of(only)

    refusals = [
        send(api, "patch", f"users/{only.id}", active=False),
        send(api, "patch", f"users/{only.id}", groups=[]),
        send(api, "patch", f"groups/{group.id}", members=[]),
        send(api, "delete", f"users/{only.id}"),
        send(api, "delete", f"groups/{group.id}"),
        send(api, "delete", f"grants/{grant.id}"),
        browser_of(only).post(f"/access/users/{only.id}/", {"groups": "admins"}),
        browser_of(only).post(f"/access/grants/{grant.id}/revoke/"),
    ]

    assert {(one.status_code, "no active admin" in one.text) for one in refusals} == {(409, True)}
    assert Record.objects.filter(outcome="refused").count() == len(refusals)
    with pytest.raises(CommandError, match="no active admin"):
        access("remove-user", "only")
    assert list(queries.global_admins()) == [only]


def test_two_admins_cannot_remove_each_other_at_once(transactional_db):
    admins = [member(name, "admin", namespace="", cluster="") for name in "ab"]
    both = threading.Barrier(2)

    def disable(actor, other):
        try:
            rights.of(actor)
            both.wait()
            services.change_user(actor, other, active=False)
        except RequestRefusedError as error:
            return error.code
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert set(pool.map(disable, admins, reversed(admins))) == {None, "last_admin"}


def test_bad_input_names_its_field_and_changes_nothing(boss):
    api = client_of(boss)
    grant = {"user": "boss", "role": "viewer", "cluster": "", "namespace": ""}
    for route, body, field in (
        ("users", {"username": "boss"}, "username"),
        ("users", {"username": "a b"}, "username"),
        ("users", {"username": "new", "password": "password"}, "password"),
        ("users", {"username": "new", "groups": ["absent"]}, "groups"),
        ("users", {"username": "new", "groups": [{}]}, "groups"),
        ("users", {"username": "new", "superuser": True}, "superuser"),
        ("groups", {"name": "new", "members": ["absent"]}, "members"),
        ("grants", grant | {"role": "admin"}, "role"),
        ("grants", grant | {"user": "absent"}, "user"),
        ("grants", grant | {"group": "too"}, "user"),
        ("grants", grant | {"cluster": "*-prod"}, "cluster"),
        ("grants", grant | {"namespace": "Shop"}, "namespace"),
        ("grants", {"user": "boss", "role": "viewer", "cluster": ""}, "namespace"),
    ):
        answer = send(api, "post", route, **body)
        assert (answer.status_code, list(answer.json()["fields"])) == (400, [field]), body
    assert (User.objects.count(), Group.objects.count(), Grant.objects.count()) == (1, 0, 1)


def test_a_user_of_the_provider_gets_no_password_and_keeps_what_an_admin_gave(boss):
    user, group = User.objects.create_user("remote"), Group.objects.create(name="devs")
    identity = Identity.objects.create(user=user, issuer="i", subject="s", confirmed_at=Now())
    for groups in (user.groups, identity.groups):
        groups.add(group)
    api = client_of(boss)

    assert "OpenID" in send(api, "patch", f"users/{user.id}", password=PASSWORD).json()["detail"]
    send(api, "patch", f"users/{user.id}", groups=["devs"])
    assert identity.groups.exists()
    for members in ([], ["remote"]):
        send(api, "patch", f"groups/{group.id}", members=members)
    assert (user.groups.exists(), identity.groups.exists()) == (True, False)
