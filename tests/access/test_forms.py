"""The access and account pages, used as people use them: late, twice, and with mistakes."""

import io
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client

from tests.access.teams import OURS, browser_of, member
from tests.api.factories import client_of, row
from tests.web.reading import Part, text
from xplane_admin.access import queries, services, tokens
from xplane_admin.access.models import Grant, Token, User
from xplane_admin.audit.models import Record

PASSWORD = "correct horse battery"


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._area = {}, None

    def handle_starttag(self, tag, attrs):
        said = dict(attrs)
        if tag == "textarea":
            self._area = said["name"]
        elif tag == "input" and said.get("type") == "checkbox":
            self.values |= {said["name"]: "on"} if "checked" in said else {}
        elif tag == "input":
            self.values[said["name"]] = said.get("value", "")

    def handle_data(self, data):
        if self._area:
            self.values[self._area], self._area = data.removeprefix("\n"), None


def filled(page):
    """What a browser would send from the page, untouched."""
    fields = _Fields()
    fields.feed(page.text)
    return fields.values


def send(client, method, route, **body):
    return getattr(client, method)(f"/api/v1/{route}/", body, content_type="application/json")


def names(rows):
    return sorted(map(str, rows.all()))


@pytest.fixture
def browser(admin):
    return browser_of(admin)


@pytest.fixture
def dev(admin):
    for name in ("old", "new", "mine"):
        services.add_group(admin, name)
    return services.add_user(admin, "dev", groups=["old"])


@pytest.mark.parametrize("mistake_first", [False, True])
def test_an_old_user_page_saves_only_what_was_changed_on_it(browser, api, dev, mistake_first):
    page = f"/access/users/{dev.id}/"
    form = filled(browser.get(page))
    send(api, "patch", f"users/{dev.id}", active=False, groups=["new"])
    if mistake_first:
        form = filled(browser.post(page, form | {"groups": "old\r\nmien"}))

    saved = browser.post(page, form | {"groups": "old\r\nmine"}, follow=True)

    dev.refresh_from_db()
    assert (dev.is_active, names(dev.groups)) == (False, ["mine", "new"])
    assert "dev: Joined mine. dev was changed by somebody else" in text(saved)


def test_an_old_group_page_neither_drops_nor_brings_back_members(browser, admin, api):
    for name in ("ann", "bob", "cat", "dan", "eve"):
        services.add_user(admin, name)
    group = services.add_group(admin, "devs", members=["ann", "bob", "eve"])
    page = f"/access/groups/{group.id}/"
    form = filled(browser.get(page))
    send(api, "patch", f"groups/{group.id}", members=["ann", "cat"])
    User.objects.filter(username="eve").delete()

    browser.post(page, form | {"members": "bob\r\ndan"})

    assert names(group.user_set) == ["cat", "dan"]


def test_rest_refuses_an_edit_of_an_old_version_and_takes_single_moves(api, dev):
    group = dev.groups.get()
    user, team = f"users/{dev.id}", f"groups/{group.id}"
    read = {route: api.get(f"/api/v1/{route}/").json()["version"] for route in (user, team)}
    send(api, "patch", user, active=False)
    now = send(api, "patch", team, add_members=["admin"]).json()

    for route, body in ((user, {"active": True}), (team, {"members": ["dev"]})):
        answer = send(api, "patch", route, version=read[route], **body)
        assert (answer.status_code, answer.json()["code"]) == (409, "conflict")
    assert (User.objects.get(id=dev.id).is_active, names(group.user_set)) == (
        False,
        ["admin", "dev"],
    )

    assert send(api, "patch", team, members=["dev"], version=now["version"]).status_code == 200
    moved = send(api, "patch", user, add_groups=["new"], remove_groups=["old"])
    assert moved.json()["groups"] == ["new"]
    assert send(api, "patch", team, remove_members=["dve"]).status_code == 400


def test_a_change_is_worked_out_from_the_user_as_they_are_when_it_is_made(admin, dev):
    services.change_user(admin, dev, active=False)
    read_earlier = queries.users().get(id=dev.id)
    services.change_user(admin, dev, active=True)

    services.change_user(admin, read_earlier, active=False)

    assert not User.objects.get(id=dev.id).is_active


def test_a_password_prompt_does_not_enable_a_user_who_was_disabled_meanwhile(dev, monkeypatch):
    def typed(prompt):
        User.objects.filter(id=dev.id).update(is_active=False)
        return PASSWORD

    monkeypatch.setattr("getpass.getpass", typed)
    call_command("changepassword", "dev", stdout=io.StringIO())

    dev.refresh_from_db()
    assert (dev.is_active, dev.check_password(PASSWORD)) == (False, True)


@pytest.mark.parametrize("existing", [False, True])
def test_a_password_that_an_error_emptied_must_be_entered_again(browser, dev, existing):
    page, name = (f"/access/users/{dev.id}/", "dev") if existing else ("/access/users/", "ann")
    form = filled(browser.get(page)) | {"username": name, "password": PASSWORD, "groups": "typo"}
    wrong = browser.post(page, form)
    assert "Enter the password again" in text(wrong, "form")
    assert PASSWORD not in wrong.text

    corrected = browser.post(page, filled(wrong) | {"groups": "new"})
    assert "Enter the password again" in text(corrected, "form")
    browser.post(page, filled(corrected) | {"password": PASSWORD})

    assert User.objects.get(username=name).check_password(PASSWORD)


def test_a_user_can_be_added_without_a_password_after_all_and_is_marked(browser, api):
    wrong = browser.post("/access/users/", {"username": "ann", "password": "short"})

    added = browser.post("/access/users/", filled(wrong) | {"no_password": "on"}, follow=True)

    assert "ann has no password" in text(added)
    assert "ann Local No password" in text(browser.get("/access/users/"), "users")
    assert api.get("/api/v1/users/").json()["results"][-1]["has_password"] is False


def test_names_that_differ_only_in_case_are_refused_by_every_way_in(browser, api, dev):
    assert "exists" in text(browser.post("/access/users/", {"username": "Dev"}), "form")
    assert send(api, "post", "users", username="DEV").status_code == 400
    assert send(api, "post", "groups", name="Old").status_code == 400
    for words in (
        "access add-user Dev",
        "token bootstrap Dev",
        "createsuperuser --noinput --username=Dev",
    ):
        with pytest.raises(CommandError, match="differ in more than case"):
            call_command(*words.split(), stdout=io.StringIO())
    assert names(User.objects) == ["admin", "dev"]


@pytest.mark.parametrize("by_rest", [False, True])
def test_an_admin_who_sets_their_own_password_stays_signed_in(browser, admin, by_rest):
    page, other = f"/access/users/{admin.id}/", browser_of(admin)
    if by_rest:
        send(browser, "patch", f"users/{admin.id}", password=PASSWORD)
    else:
        saved = browser.post(page, filled(browser.get(page)) | {"password": PASSWORD}, follow=True)
        assert "admin: Password set." in text(saved)

    assert (browser.get(page).status_code, other.get(page).status_code) == (200, 302)


@pytest.mark.parametrize("step", ["", "delete/"])
def test_an_admin_who_ends_their_own_account_is_told_why_they_are_signed_out(admin, step):
    boss = member("boss", "admin", namespace="", cluster="")
    browser = browser_of(boss)

    ended = browser.post(f"/access/users/{boss.id}/{step}", follow=True)

    assert "your own account, so you are signed out" in ended.text
    assert get_user(browser).is_anonymous


def test_reloading_after_create_token_makes_no_second_one(browser):
    form = filled(browser.get("/account/")) | {"name": "ci"}
    browser.post("/account/", form)

    again = browser.post("/account/", form)

    assert Token.objects.count() == 1
    assert "already have a live token named “ci”" in text(again)


def signed_in_from(client, response, user):
    user.set_password(PASSWORD)
    user.save()
    page = client.get(response.url)
    assert "nothing was changed" in page.text
    form = filled(page) | {"username": user.username, "password": PASSWORD}
    return client.post("/sign-in/", form, follow=True)


def test_a_revoke_after_the_session_ended_is_offered_again_after_signing_in(admin, client):
    route = f"/tokens/{tokens.issue(admin, admin, 'ci')[0].id}/revoke/"

    landed = signed_in_from(client, client.post(route), admin)

    assert "“ci” of admin has not been revoked yet" in text(landed)
    assert "The token is revoked." in text(client.post(route, follow=True))
    assert not Token.objects.exists()


def test_any_other_form_leads_back_to_its_page_after_signing_in(admin, client, dev):
    page = f"/access/users/{dev.id}/"

    sent = client.post(f"{page}delete/", headers={"Referer": f"http://testserver{page}?a=b"})

    assert signed_in_from(client, sent, admin).redirect_chain == [(f"{page}?a=b", 302)]
    for referer in ("", "http://elsewhere.example/x"):
        sent = Client().post(f"{page}delete/", headers={"Referer": referer})
        assert parse_qs(urlsplit(sent.url).query)["next"] == ["/"]


def test_revoking_a_grant_asks_first_and_says_what_it_did(browser, admin, dev):
    grant = services.grant(admin, "viewer", group="old", namespace=OURS)
    route = f"/access/grants/{grant.id}/revoke/"

    assert route in Part(browser.get("/access/grants/"), "grants").links
    asked = text(browser.get(route), "form")
    assert "which has 1 member, will no longer be viewer in shop" in asked
    assert Grant.objects.exists()
    assert "The group old is no longer viewer in shop" in text(browser.post(route, follow=True))


def test_a_double_click_on_any_removal_ends_as_a_single_one(browser, admin, dev):
    routes = {
        f"/access/grants/{services.grant(admin, 'viewer', user='dev').id}/revoke/": "no longer",
        f"/tokens/{tokens.issue(admin, admin, 'ci')[0].id}/revoke/": "is revoked",
        f"/access/groups/{dev.groups.get().id}/delete/": "is deleted",
        f"/access/users/{dev.id}/delete/": "is deleted",
    }
    other = browser_of(User.objects.create_superuser("other"))
    for route, said in routes.items():
        browser.post(route)
        second = browser.post(route, follow=True)
        assert (second.status_code, text(second).count(said)) == (200, 1)
    assert not Record.objects.filter(outcome="refused")
    for route in routes:
        late = other.post(route)
        assert (late.status_code, "Nothing was changed" in text(late)) == (404, True)


@pytest.mark.parametrize("cluster", ["", "prod"])
def test_a_grant_on_a_namespace_with_nothing_in_it_is_marked(browser, api, dev, cluster):
    row("orders", cluster="prod", namespace=OURS, owner_namespace=OURS)
    grant = {"user": "dev", "role": "viewer", "cluster": cluster}

    right = browser.post("/access/grants/", grant | {"namespace": OURS}, follow=True)
    assert "no such namespace" not in text(right, "grants")
    typo = browser.post("/access/grants/", grant | {"namespace": "shpo"}, follow=True)

    assert "nothing in a namespace named 'shpo'" in text(typo)
    assert "shpo Empty, or no such namespace" in text(typo, "grants")
    assert [bool(one["warning"]) for one in api.get("/api/v1/grants/").json()["results"]] == [
        False,
        True,
    ]
    note = io.StringIO()
    call_command(
        "access",
        "grant",
        "viewer",
        "--user=dev",
        "--namespace=x",
        stdout=io.StringIO(),
        stderr=note,
    )
    assert "Check the spelling" in note.getvalue()


def test_not_allowed_leads_somewhere(db):
    refused = browser_of(member("viewer")).get("/access/users/")

    assert refused.status_code == 403
    assert 'href="/access/"' in refused.text


def test_a_user_with_no_grant_manages_their_account_but_makes_no_token(admin):
    user = services.add_user(admin, "ann", password=PASSWORD)
    first, second = (tokens.issue(admin, user, name)[0] for name in ("one", "two"))
    browser = browser_of(user)
    change = {"current": PASSWORD, "new": "battery staple", "again": "battery staple"}

    assert 'href="/account/"' in browser.get("/").text
    assert "is revoked" in text(browser.post(f"/tokens/{first.id}/revoke/", follow=True))
    assert send(browser, "delete", f"tokens/{second.id}").status_code == 204
    assert "is changed" in text(browser.post("/account/password/", change, follow=True))
    assert browser.post("/account/", {"name": "ci", "days": 1}).status_code == 403
    assert send(client_of(user), "post", "tokens", name="ci").status_code == 403
