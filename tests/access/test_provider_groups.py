"""Which groups a single sign-on joins, and what it does when the provider sends none."""

import io
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from tests.access.sign_on import groups_of, sign_in
from tests.access.teams import browser_of
from tests.web.reading import text
from xplane_admin.access import services
from xplane_admin.access.models import Identity, User
from xplane_admin.audit.models import Record

ELSEWHERE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "x"}}}


@pytest.fixture
def platform(admin):
    group = services.add_group(admin, "platform")
    services.grant(admin, "admin", group="platform")
    return group


@pytest.mark.parametrize("name", ["platform", "Platform"])
def test_a_providers_group_does_not_join_a_local_one_of_its_name(provider, client, platform, name):
    for _ in range(2):
        sign_in(provider, client, groups=[name, "new"])

    assert groups_of(client) == {"new"}
    assert client.get("/api/v1/users/").status_code == 403
    assert f"local group of the same name: {name}." in client.get("/").text
    assert "Not joined" in Record.objects.get(verb="sync_groups").detail


def test_a_group_that_a_sign_in_made_is_joined_by_the_next_person_too(provider, client, admin):
    sign_in(provider, Client(), "s1", groups=["eng"])
    sign_in(provider, client, "s2", groups=["eng"])

    assert groups_of(client) == {"eng"}
    browser = browser_of(admin)
    assert "eng Sign-on group" in text(browser.get("/access/groups/"), "groups")
    assert "sign-on provider" in text(browser.post("/access/groups/", {"name": "ENG"}), "form")


def test_an_admin_opens_a_group_to_the_provider_and_closes_it(provider, client, admin, platform):
    form = {"members": "admin", "from_provider": "on"}
    browser_of(admin).post(f"/access/groups/{platform.id}/", form)
    sign_in(provider, client, groups=["platform"])
    assert client.get("/api/v1/users/").status_code == 200

    call_command("access", "close-group", "platform", stdout=io.StringIO())

    assert client.get("/api/v1/users/").status_code == 403
    assert list(platform.user_set.all()) == [admin]


def test_a_group_is_made_for_the_provider_ahead_of_its_first_sign_in(provider, client, api):
    body = {"name": "eng", "from_provider": True}
    assert api.post("/api/v1/groups/", body, "application/json").json()["from_provider"]

    sign_in(provider, client, groups=["eng"])

    assert groups_of(client) == {"eng"}


def test_a_map_joins_a_local_group_and_opens_none_by_name(provider, client, settings, platform):
    settings.XPLANE_OIDC_GROUP_MAP = {"a": "platform", "b": "made"}
    sign_in(provider, client, groups=["a", "b"])
    assert groups_of(client) == {"platform", "made"}

    settings.XPLANE_OIDC_GROUP_MAP = {}
    sign_in(provider, client, groups=["platform", "made"])
    assert groups_of(client) == set()


@pytest.mark.parametrize("overage", [ELSEWHERE, {"hasgroups": True}], ids=["pointer", "flag"])
def test_an_overage_keeps_memberships_but_not_for_ever(provider, client, admin, overage):
    sign_in(provider, client, groups=["shop"])
    user = get_user(client)

    sign_in(provider, client, **overage)
    assert groups_of(client) == {"shop"}
    assert "group overage" in text(client.get("/account/"))
    assert "group overage" in text(browser_of(admin).get(f"/access/users/{user.id}/"))

    Identity.objects.update(confirmed_at=F("confirmed_at") - timedelta(days=6))
    assert sign_in(provider, Client(), **overage).status_code == 302
    Identity.objects.update(confirmed_at=F("confirmed_at") - timedelta(days=1))
    refused = sign_in(provider, Client(), **overage)
    assert (refused.status_code, "group overage" in refused.text) == (403, True)
    assert user.groups.get().name == "shop"

    sign_in(provider, client, groups=["shop"])
    assert "group overage" not in text(client.get("/account/"))


def test_an_overage_is_no_obstacle_to_what_an_admin_gave(provider, client):
    sign_in(provider, client, **ELSEWHERE)
    assert "group overage" in client.get("/").text
    User.objects.get().groups.add(Group.objects.get())
    Identity.objects.update(confirmed_at=F("confirmed_at") - timedelta(days=30))

    assert sign_in(provider, client, **ELSEWHERE).status_code == 302
    assert client.get("/claims/").status_code == 200


def test_userinfo_can_make_up_for_an_overage(provider, client):
    provider.userinfo = {"groups": ["shop"]}
    sign_in(provider, client, **ELSEWHERE)
    assert groups_of(client) == {"shop"}
