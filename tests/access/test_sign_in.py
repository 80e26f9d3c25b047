import pytest
from django.contrib.auth import get_user
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from tests.api.factories import client_of
from xplane_admin.access import credentials, sessions, throttle
from xplane_admin.access.models import SignInAttempt, SignInLink, User
from xplane_admin.audit.models import Record

PASSWORD = "correct horse"


@pytest.fixture
def member(db):
    return User.objects.create_superuser("member", password=PASSWORD)


def sign_in(client, password=PASSWORD, username="member", next="", **extra):
    form = {"username": username, "password": password, "next": next}
    return client.post("/sign-in/", form, **extra)


@pytest.mark.parametrize(
    ("next", "landing"),
    [("/claims/?q=a", "/claims/?q=a"), ("https://elsewhere.example/", "/"), ("//x.example", "/")],
)
def test_signing_in_goes_on_to_a_local_page_only(member, client, next, landing):
    assert sign_in(client, next=next).url == landing
    assert get_user(client) == member


@pytest.mark.parametrize("username", ["member", "nobody", "a\0", "x" * 5000, ""], ids=range(5))
def test_wrong_credentials_show_the_form_again(member, client, username):
    assert sign_in(client, "wrong", username).status_code == 200
    assert get_user(client).is_anonymous


def test_signing_in_needs_a_csrf_token(member):
    assert sign_in(Client(enforce_csrf_checks=True)).status_code == 403


def test_signing_out_takes_a_post(member, client):
    sign_in(client)
    assert client.get("/sign-out/").status_code == 405
    assert client.post("/sign-out/").url == "/sign-in/"
    assert get_user(client).is_anonymous


def test_guessing_one_password_is_throttled_for_a_while(member, client):
    for n in range(throttle.PER_USERNAME):
        assert sign_in(client, "wrong", REMOTE_ADDR=f"192.0.2.{n}").status_code == 200
    refused = sign_in(client)
    assert (refused.status_code, "Too many" in refused.text) == (429, True)
    assert get_user(client).is_anonymous
    SignInAttempt.objects.update(at=F("at") - throttle.WINDOW)
    assert sign_in(client).status_code == 302


@pytest.mark.parametrize(("behind_proxy", "neighbour"), [(False, 429), (True, 302)])
def test_an_address_is_throttled_and_only_a_proxy_may_name_it(
    member, client, settings, monkeypatch, behind_proxy, neighbour
):
    settings.XPLANE_BEHIND_TLS_PROXY = behind_proxy
    monkeypatch.setattr(throttle, "PER_ADDRESS", 3)
    for n in range(3):
        sign_in(client, username=f"u{n}", headers={"X-Forwarded-For": f"192.0.2.{n}, 192.0.2.9"})
    assert sign_in(client, headers={"X-Forwarded-For": "192.0.2.9"}).status_code == 429
    assert sign_in(client, headers={"X-Forwarded-For": "192.0.2.10"}).status_code == neighbour


def test_successful_sign_ins_are_never_throttled(member, client):
    assert {sign_in(client).status_code for _ in range(throttle.PER_USERNAME + 1)} == {302}


def test_a_link_works_once_and_is_not_stored(member, client):
    link = credentials.create_link(member)
    assert SignInLink.objects.get().digest not in link
    client.head(link)
    response = client.get(link)
    assert (response.url, response["Referrer-Policy"]) == ("/", "no-referrer")
    assert get_user(client) == member

    assert client.get(link).url == "/"
    second = Client()
    assert "xplane-admin token link" in second.get(link, follow=True).text
    assert get_user(second).is_anonymous


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: SignInLink.objects.update(expires_at=F("expires_at") - credentials.LINK_LIFE),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["expired", "disabled"],
)
def test_a_spoilt_link_says_how_to_get_another(member, client, spoil):
    link = credentials.create_link(member)
    spoil()
    assert "xplane-admin token link" in client.get(link, follow=True).text
    assert "_auth_user_id" not in client.session


def test_one_ipv6_network_counts_as_one_address(member, client, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 1)
    sign_in(client, "wrong", REMOTE_ADDR="2001:db8::1")
    assert sign_in(client, REMOTE_ADDR="2001:db8::2").status_code == 429
    assert sign_in(client, REMOTE_ADDR="2001:db8:0:1::1").status_code == 302


def test_attempts_are_recorded_without_what_may_be_a_password(member, client):
    sign_in(client, "member", username=PASSWORD)
    sign_in(client, "wrong")
    sign_in(client)
    assert list(Record.objects.order_by("id").values_list("username", "outcome")) == [
        ("(unknown)", "refused"),
        ("member", "refused"),
        ("member", "applied"),
    ]
    assert PASSWORD not in str([*Record.objects.values(), *SignInAttempt.objects.values()])


def test_strangers_cannot_fill_the_trail(member, client, monkeypatch):
    monkeypatch.setattr(throttle, "PER_USERNAME", 1)
    monkeypatch.setattr(sessions, "MAX_FAILURES", 3)
    for _ in range(4):
        sign_in(client, "wrong")
    assert Record.objects.count() == 2
    for n in range(3):
        sign_in(client, username=f"u{n}")
    assert Record.objects.count() == 3
    assert "too many failures to record" in Record.objects.first().detail


def test_passwords_can_be_switched_off(member, client, settings):
    settings.XPLANE_PASSWORD_SIGN_IN = False
    assert 'type="password"' not in client.get("/sign-in/").text
    assert sign_in(client).status_code == 403
    assert get_user(client).is_anonymous
    client.get(credentials.create_link(member))
    assert get_user(client) == member


def test_changing_a_password_ends_only_the_other_sessions(member, client):
    other = Client()
    sign_in(client)
    sign_in(other)

    def change(current=PASSWORD, new="battery staple", again=None):
        form = {"current": current, "new": new, "again": again or new}
        return client.post("/account/password/", form, follow=True).text

    assert "is wrong" in change(current="wrong")
    assert "too common" in change(new="password")
    assert "differ" in change(again="battery stable")
    assert "is changed" in change()
    assert (get_user(client), get_user(other).is_anonymous) == (member, True)
    assert sign_in(other, "battery staple").status_code == 302
    outcomes = Record.objects.filter(verb="change_password").values_list("outcome", flat=True)
    assert list(outcomes) == ["applied", "refused", "refused"]


def test_setting_a_password_by_command_is_recorded(member, client, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: "battery staple")
    call_command("changepassword", "member")
    assert Record.objects.get(verb="change_password", via="command").name == "member"
    assert sign_in(client, "battery staple").status_code == 302


def test_changing_a_password_over_rest_is_throttled_like_signing_in(member, monkeypatch):
    monkeypatch.setattr(throttle, "PER_USERNAME", 1)
    api = client_of(member)

    def change(current):
        body = {"current_password": current, "new_password": "battery staple"}
        return api.post("/api/v1/account/password/", body, "application/json").status_code

    assert [change(PASSWORD), change(PASSWORD), change("battery staple")] == [204, 403, 429]
