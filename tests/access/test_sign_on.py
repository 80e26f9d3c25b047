"""Single sign-on, against an OpenID provider on loopback."""

import socket
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from tests.access.sign_on import begin, groups_of, sign_in
from tests.api.factories import client_of
from xplane_admin.access import throttle
from xplane_admin.access.models import Identity, User
from xplane_admin.audit.models import Record


def test_groups_follow_the_provider_and_local_memberships_stay(provider, client):
    sign_in(provider, client, preferred_username="ann", groups=["shop"])
    assert client.get("/claims/").status_code == 200
    get_user(client).groups.add(Group.objects.create(name="local"))
    sign_in(provider, client, groups=["shop", "local", "x" * 151])
    assert groups_of(client) == {"shop", "local"}

    sign_in(provider, client, preferred_username="renamed")
    assert (get_user(client).username, groups_of(client)) == ("ann", {"local"})
    refused = client.get("/claims/")
    assert refused.status_code == 403
    assert "<strong>ann</strong>, in the group <strong>local</strong>" in refused.text
    synced = Record.objects.filter(verb="sync_groups").values_list("detail", flat=True)
    assert list(synced) == ["Left shop.", "Joined shop."]
    assert Record.objects.filter(verb="sign_in", outcome="applied").count() == 3


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("realm.roles", {"realm": {"roles": ["cn=eng,ou=x", "admins"]}}),
        ("https://example.org/groups", {"https://example.org/groups": "cn=eng,ou=x"}),
    ],
)
def test_a_map_renames_groups_and_drops_the_rest(provider, client, settings, claim, claims):
    settings.XPLANE_OIDC_GROUPS_CLAIM = claim
    settings.XPLANE_OIDC_GROUP_MAP = {"cn=eng,ou=x": "shop"}
    sign_in(provider, client, **claims)
    assert groups_of(client) == {"shop"}


def test_no_name_or_address_takes_over_an_account(provider, client, admin):
    User.objects.update(email="admin@example.org")
    claims = {"preferred_username": "admin", "email": "admin@example.org", "email_verified": True}
    users = {admin}
    for subject in ("s1", "s2"):
        sign_in(provider, client, subject, **claims)
        users.add(get_user(client))
    Identity.objects.update(issuer="https://former.example.org")
    sign_in(provider, client, "s1", **claims)
    assert len(users | {get_user(client)}) == 4


@pytest.mark.parametrize(
    ("next", "landing"), [("/claims/?q=a", "/claims/?q=a"), ("//x.example", "/"), ("", "/")]
)
def test_it_goes_on_to_a_local_page_only(provider, client, next, landing):
    assert sign_in(provider, client, next=next).url == landing


def test_userinfo_gives_what_the_id_token_lacks_but_only_of_the_same_user(provider, client):
    provider.userinfo = {"groups": ["shop"], "email": "ann@example.org"}
    sign_in(provider, client)
    assert (get_user(client).username, groups_of(client)) == ("ann@example.org", {"shop"})
    provider.userinfo["sub"] = "another"
    assert sign_in(provider, Client()).status_code == 403


def test_a_public_client_needs_no_secret(provider, client, settings):
    provider.public_client, settings.XPLANE_OIDC_CLIENT_SECRET = True, ""
    assert sign_in(provider, client).status_code == 302


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, client):
    back, other = provider.authorize(begin(client), "s1"), Client()
    begin(other)
    assert "start again" in other.get(back).text
    assert get_user(other).is_anonymous
    assert [client.get(back).status_code for _ in range(2)] == [302, 400]


@pytest.mark.parametrize(
    "claim", [{"nonce": "x"}, {"aud": "x"}, {"iss": "https://x.example"}, {"exp": 1}], ids=str
)
def test_an_id_token_that_is_not_for_this_attempt_is_refused(provider, client, claim):
    assert sign_in(provider, client, **claim).status_code == 403
    assert not User.objects.exists()


def test_an_id_token_must_be_signed_with_the_published_key(provider, client):
    provider.signing_key = RSAKey.generate_key()
    assert "bad_signature" in sign_in(provider, client).text
    assert not User.objects.exists()


def test_a_refusal_is_shown_and_recorded_once(provider, client):
    back = provider.authorize(begin(client), None)
    assert "access_denied" in client.get(back).text
    client.get(back)
    assert "access_denied" in Record.objects.get(outcome="refused").detail


def test_a_disabled_user_and_a_malformed_claim_are_explained(provider, client):
    assert "XPLANE_OIDC_GROUPS_CLAIM" in sign_in(provider, client, groups={"a": 1}).text
    sign_in(provider, Client())
    User.objects.update(is_active=False)
    assert "is disabled" in sign_in(provider, client).text
    assert "_auth_user_id" not in client.session


def test_a_wrong_setting_is_named(provider, client, settings):
    settings.XPLANE_OIDC_CLIENT_SECRET = "mistyped"
    assert "invalid_client" in sign_in(provider, client).text
    settings.XPLANE_OIDC_ISSUER += "/"
    assert "does not match" in client.get("/sign-in/oidc/").text


def test_an_outage_is_explained_and_leaves_passwords_working(
    provider, client, settings, monkeypatch
):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 2)
    back = provider.authorize(begin(client), "s1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.XPLANE_OIDC_ISSUER = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for down in (client.get(back), client.get("/sign-in/oidc/")):
            assert (down.status_code, "not answering" in down.text) == (502, True)
        assert client.get("/sign-in/oidc/").status_code == 429
    assert client.post("/sign-in/", {"username": "a", "password": "b"}).status_code == 200


def test_sessions_and_tokens_outlive_the_providers_word_only_so_long(provider, client):
    sign_in(provider, client, groups=["shop"])
    ends = Session.objects.get().expire_date
    assert timedelta(hours=11) < ends - timezone.now() <= timedelta(hours=12)
    begin(client)
    assert Session.objects.get().expire_date == ends

    api = client_of(get_user(client))
    Identity.objects.update(confirmed_at=F("confirmed_at") - timedelta(days=7))
    assert "suspended" in api.get("/api/v1/claims/").json()["detail"]
    sign_in(provider, client, groups=["shop"])
    assert api.get("/api/v1/claims/").status_code == 200


def test_a_password_is_no_way_around_the_provider(provider, client, settings):
    sign_in(provider, Client(), preferred_username="ann")
    user = User.objects.get()
    user.set_password("correct horse")
    user.save()
    client.post("/sign-in/", {"username": "ann", "password": "correct horse"})
    assert get_user(client).is_anonymous


def test_in_a_browser_from_sign_on_to_a_revoked_token(provider, live_server, page, settings):
    settings.XPLANE_PASSWORD_SIGN_IN = False
    provider.claims = {"preferred_username": "ann", "groups": ["shop"]}
    blocked = []
    page.on("console", lambda said: "Content Security" in said.text and blocked.append(said.text))

    page.goto(f"{live_server.url}/account/")
    expect(page.get_by_label("Password")).to_have_count(0)
    page.get_by_role("link", name="Sign in with single sign-on").press("Enter")
    page.get_by_label("Subject").fill("s1")
    page.get_by_role("button", name="Allow").click()
    expect(page.get_by_text("Viewer in shop of every cluster")).to_be_visible()

    page.get_by_label("Name").fill("ci")
    page.keyboard.press("Enter")
    api = Client(headers={"Authorization": f"Bearer {page.locator('#secret').inner_text()}"})
    assert api.get("/api/v1/claims/").status_code == 200
    page.get_by_role("button", name="Revoke ci").press("Enter")
    expect(page.get_by_text("The token is revoked.")).to_be_visible()
    assert api.get("/api/v1/claims/").status_code == 401
    assert not blocked
