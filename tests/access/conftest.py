import pytest
from django.contrib.auth.models import Group

from tests.access.provider import CLIENT_ID, CLIENT_SECRET, running
from tests.api.factories import actions_on, admin, api  # noqa: F401
from xplane_admin.access.models import Grant, ProviderGroup


@pytest.fixture(scope="module")
def server():
    with running() as server:
        yield server


@pytest.fixture
def provider(server, db, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server.reset()
    settings.XPLANE_OIDC_ISSUER = server.url
    settings.XPLANE_OIDC_CLIENT_ID = CLIENT_ID
    settings.XPLANE_OIDC_CLIENT_SECRET = CLIENT_SECRET
    shop = Group.objects.create(name="shop")
    ProviderGroup.objects.create(group=shop)
    Grant.objects.create(group=shop, role="viewer", namespace="shop")
    return server
