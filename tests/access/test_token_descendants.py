"""Whoever has a leaked token can make others with it, so those end when it is revoked."""

import pytest
from django.core.management import call_command
from django.test import Client

from xplane_admin.access import credentials, tokens
from xplane_admin.access.models import Token
from xplane_admin.audit.models import Record
from xplane_admin.audit.trail import RequestRefusedError

TOKENS = "/api/v1/tokens/"


def bearing(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def made(admin):
    """`leaked` made `child`, which made `grandchild`. `other` is no relation of theirs."""
    secrets = {name: tokens.issue(admin, admin, name)[1] for name in ("leaked", "other")}
    for parent, name in (("leaked", "child"), ("child", "grandchild")):
        answer = bearing(secrets[parent]).post(TOKENS, {"name": name}, "application/json")
        secrets[name] = answer.json()["token"]
    return secrets


def working(secrets):
    return {
        name for name, secret in secrets.items() if bearing(secret).get(TOKENS).status_code == 200
    }


def id_of(name):
    return Token.objects.get(name=name).id


def test_revoking_a_token_revokes_and_audits_all_that_were_made_with_it(made):
    api, leaked = bearing(made["other"]), id_of("leaked")
    assert api.delete(f"{TOKENS}{leaked}/").status_code == 204
    assert working(made) == {"other"}
    details = dict(Record.objects.filter(verb="revoke_token").values_list("name", "detail"))
    assert details.keys() == {"leaked", "child", "grandchild"}
    assert str(leaked) in details["grandchild"]


def test_revoking_a_token_leaves_the_one_that_made_it(made):
    api = bearing(made["other"])
    assert api.get(f"{TOKENS}{id_of('child')}/").json()["parent"] == str(id_of("leaked"))
    api.delete(f"{TOKENS}{id_of('child')}/")
    assert working(made) == {"leaked", "other"}


def test_the_page_asks_before_it_revokes_more_than_was_clicked(made, admin, client):
    client.force_login(admin)
    address = f"/tokens/{id_of('leaked')}/revoke/"
    assert "Made with “leaked”" in client.get("/account/").text
    question = client.post(address).text
    assert all(f"“{name}”" in question for name in ("child", "grandchild"))
    assert working(made) == made.keys()

    done = client.post(address, {"with_descendants": "on"}, follow=True).text
    assert "and 2 more made with it" in done
    assert working(made) == {"other"}


def test_the_command_counts_each_revoked_token_once(made, admin):
    assert call_command("token", "revoke", "admin", "child") == "Revoked 2 token(s)."
    bearing(made["leaked"]).post(TOKENS, {"name": "another"}, "application/json")
    assert call_command("token", "revoke", "admin", "--all") == "Revoked 3 token(s)."


def test_a_token_that_is_revoked_in_mid_request_makes_no_other(made, admin):
    authenticated = credentials.use_token(made["other"])
    tokens.revoke(admin, Token.objects.get(name="other"))
    with pytest.raises(RequestRefusedError, match="revoked"):
        tokens.issue(admin, admin, "late", parent=authenticated)
    assert not Token.objects.filter(name="late").exists()
