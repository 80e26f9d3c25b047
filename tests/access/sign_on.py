"""Signs a test client in through the provider of provider.py."""

from urllib.parse import parse_qsl, urlsplit

from django.contrib.auth import get_user


def begin(client, next=""):
    """What the console asks of the provider."""
    return dict(parse_qsl(urlsplit(client.get("/sign-in/oidc/", {"next": next}).url).query))


def sign_in(provider, client, subject="s1", next="", **claims):
    provider.claims = claims
    return client.get(provider.authorize(begin(client, next), subject))


def groups_of(client):
    return {group.name for group in get_user(client).groups.all()}
