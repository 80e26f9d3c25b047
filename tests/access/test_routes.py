"""Walks the URL table, so that a new route is covered from the day it is added."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.api.cast import client_of, row
from xplane_admin.access import credentials, visibility
from xplane_admin.access.models import User
from xplane_admin.actions.models import Action

OPEN = {"/sign-in/", "/sign-in/link/", "/sign-out/"}


def routes(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture
def guarded(db, actions_on):
    resource = row("hidden-name")
    found = set(routes(get_resolver()))
    assert found > OPEN | {"/", "/metrics", "/api/v1/resources/"}
    return sorted(re.sub("<[^>]*>", str(resource.id), route) for route in found - OPEN)


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_every_route_turns_an_anonymous_user_away(guarded, client, method):
    for path in guarded:
        response = client.generic(method, path)
        if path.startswith(("/api/", "/metrics")):
            assert (response.status_code, response.json()["code"]) == (401, "not_authenticated")
            assert response["WWW-Authenticate"] == "Bearer"
        else:
            assert (response.status_code, response.url) == (302, f"/sign-in/?next={path}")
    assert not Action.objects.exists()


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_every_route_tells_an_ordinary_user_that_they_have_no_access(guarded, client, method):
    user = User.objects.create_user("newcomer", is_staff=True)
    client.force_login(user)
    for path in guarded:
        response = client.generic(method, path)
        assert (path, response.status_code) == (path, 403)
        assert visibility.NO_ACCESS in response.text
        assert "hidden-name" not in response.text
    assert not visibility.resources(user).exists()
    assert client_of(user).get("/api/v1/resources/").json()["code"] == "no_access"


def test_probes_and_static_files_need_no_user(client, db):
    for path in ("/healthz", "/readyz"):
        assert client.get(path, headers={"Host": "pod-address"}).status_code == 200
    assert client.get("/static/api/docs.js").status_code == 200


def test_a_browser_is_sent_from_the_api_docs_to_sign_in(client):
    response = client.get("/api/v1/docs/", headers={"Accept": "text/html,*/*"})
    assert response.url == "/sign-in/?next=/api/v1/docs/"


def test_only_a_live_token_of_an_active_user_is_accepted(admin, client):
    def status(token):
        headers = {"Authorization": f"Bearer {token}"}
        return client.get("/api/v1/kinds/", headers=headers).status_code

    good = credentials.create_token(admin)
    expired = credentials.create_token(admin, timedelta(seconds=-1))
    assert status(good) == 200
    assert {status(bad) for bad in (expired, good[:-1], "", "a b", "\xff", "a\0")} == {401}
    User.objects.update(is_active=False)
    assert status(good) == 401


def test_a_session_needs_a_csrf_token_to_act(admin, actions_on):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(admin)
    assert browser.get("/api/v1/resources/").status_code == 200
    response = browser.generic("POST", f"/api/v1/resources/{row('a').id}/reconcile/")
    assert (response.status_code, "CSRF" in response.json()["detail"]) == (403, True)


def test_pages_allow_no_inline_code(client, db):
    policy = client.get("/sign-in/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy
