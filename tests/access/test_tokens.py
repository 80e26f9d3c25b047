import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from tests.api.factories import client_of
from xplane_admin.access import credentials, tokens
from xplane_admin.access.models import Grant, Token, User
from xplane_admin.audit.models import Record

TOKENS = "/api/v1/tokens/"


@pytest.fixture
def ann(db):
    """An admin, but of one cluster only."""
    user = User.objects.create_user("ann")
    Grant.objects.create(user=user, role="admin", cluster="sandbox")
    return user


def bearing(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


def make(client, **body):
    return client.post(TOKENS, {"name": "ci", **body}, "application/json")


def test_a_token_is_shown_once_stored_nowhere_and_revoked_alone(ann):
    api = client_of(ann)
    made = make(api, days=2).json()
    secret, url = made.pop("token"), f"{TOKENS}{made['id']}/"
    assert api.get(url).json() == made
    assert made["last_used_at"] is None
    assert bearing(secret).get(url).json()["last_used_at"]
    assert secret[4:] not in str([*Token.objects.values(), *Record.objects.values()])

    assert api.delete(url).status_code == 204
    assert bearing(secret).get(TOKENS).status_code == 401
    assert api.get(TOKENS).json()["count"] == 1
    trail = Record.objects.values_list("verb", "username", "via", "uid")
    assert list(trail) == [(f"{v}_token", "ann", "token", made["id"]) for v in ("revoke", "create")]


def test_an_expired_token_says_so(ann):
    api = client_of(ann)
    Token.objects.update(expires_at=F("expires_at") - timedelta(days=credentials.TOKEN_DAYS))
    refused = api.get(TOKENS)
    assert (refused.status_code, "expired on" in refused.json()["detail"]) == (401, True)


def test_a_token_makes_none_that_outlives_it(ann):
    api = bearing(credentials.create_token(ann, timedelta(days=3)))
    assert make(api, days=4).json()["code"] == "outlives_token"
    assert Record.objects.get().outcome == "refused"
    assert make(api).status_code == 201
    assert len({token.expires_at for token in Token.objects.all()}) == 1


def test_a_read_only_token_reads_and_does_nothing_else(api):
    made = make(api, read_only=True).json()
    reader = bearing(made["token"])
    assert reader.get("/api/v1/claims/").status_code == 200
    for refused in (make(reader), reader.delete(f"{TOKENS}{made['id']}/")):
        assert (refused.status_code, refused.json()["code"]) == (403, "read_only_token")
    assert Record.objects.filter(outcome="refused", username="admin").count() == 2


@pytest.mark.parametrize(
    "body",
    [{"days": 0}, {"days": 366}, {"days": 10**18}, {"name": ""}, {"name": "a\nb"}, {"user": "x"}],
    ids=str,
)
def test_a_bad_request_makes_no_token(api, body):
    assert make(api, **body).status_code == 400
    assert Token.objects.count() == 1


def test_only_live_tokens_count_towards_the_limit(api, admin, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_PER_USER", 2)
    credentials.create_token(admin, timedelta(seconds=-1))
    assert [make(api).status_code for _ in range(2)] == [201, 409]


def test_only_a_global_admin_has_a_say_over_the_tokens_of_others(ann, admin, api, client):
    hers = client_of(ann)
    his = admin.tokens.get().id
    client.force_login(ann)
    assert [token["user"] for token in hers.get(TOKENS).json()["results"]] == ["ann"]
    assert hers.delete(f"{TOKENS}{his}/").status_code == 404
    assert client.post(f"/tokens/{his}/revoke/").status_code == 404
    assert client.get("/tokens/").status_code == 403

    [token] = api.get(TOKENS, {"user": "ann"}).json()["results"]
    client.force_login(admin)
    listed = client.get("/tokens/?q=ANN").text
    assert (token["id"] in listed, str(his) in listed) == (True, False)
    client.post(f"/tokens/{token['id']}/revoke/")
    assert hers.get(TOKENS).status_code == 401


def test_the_account_page_shows_a_secret_once(ann, client, settings):
    settings.XPLANE_TOKEN_MAX_DAYS = 10
    client.force_login(ann)
    form = {"name": "<b>ci</b>", "days": 11, "read_only": "on"}
    assert "less than or equal to 10" in client.post("/account/", form).text
    shown = client.post("/account/", form | {"days": 10})
    assert "no-store" in shown["Cache-Control"]
    assert "<b>" not in shown.text
    [secret] = re.findall(r"xpa_\w+", shown.text)
    assert secret not in client.get("/account/").text
    token = credentials.use_token(secret)
    assert (token.read_only, (token.expires_at - timezone.now()).days) == (True, 9)
