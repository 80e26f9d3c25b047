import io
import json
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder

from xplane_admin.access.models import User


def token(*arguments):
    out = io.StringIO()
    call_command("token", *arguments, stdout=out)
    return out.getvalue()


def works(client, secret):
    headers = {"Authorization": f"Bearer {secret}"}
    return client.get("/api/v1/kinds/", headers=headers).status_code == 200


def test_bootstrap_makes_one_superuser_with_no_password(db, client):
    first, second = (json.loads(token("bootstrap", "root")) for _ in range(2))
    user = User.objects.get()
    assert (user.is_superuser, user.has_usable_password()) == (True, False)
    assert works(client, first["token"])
    client.get(second["sign_in_path"])
    assert get_user(client) == user


def test_a_token_is_printed_alone_and_works_until_revoked(admin, client):
    [secret] = token("create", "admin").splitlines()
    assert works(client, secret)
    token("revoke", "admin", "--all")
    assert not works(client, secret)


def test_tokens_are_listed_and_revoked_one_at_a_time(admin, client):
    names = ["ci", "ci", "laptop"]
    secrets = [token("create", "admin", "--name", name, "--read-only").strip() for name in names]
    with pytest.raises(CommandError, match="2 tokens called 'ci'"):
        token("revoke", "admin", "ci")
    token("revoke", "admin", "laptop")
    _, newest, _ = token("list").splitlines()
    id, access, _, *rest = newest.split()
    assert (access, rest) == ("read-only", ["never", "admin", "ci"])
    token("revoke", "admin", id)
    assert [works(client, secret) for secret in secrets] == [True, False, False]


@pytest.mark.parametrize(("options", "days"), [([], 90), (["--days", "2"], 2)])
def test_a_token_expires(admin, options, days):
    token("create", "admin", *options)
    stored = admin.tokens.get()
    assert abs(stored.expires_at - stored.created_at - timedelta(days)) < timedelta(minutes=1)


def test_link_prints_a_path_that_signs_in(admin, client):
    client.get(token("link", "admin").strip())
    assert get_user(client) == admin


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["create", "nobody"], "no user 'nobody'.*createsuperuser"),
        (["create", "admin", "--days", "0"], "--days"),
        (["create", "admin", "--days", "366"], "--days.*365"),
        (["revoke", "admin"], "TOKEN --all is required"),
        (["bootstrap", "plain"], "not a superuser"),
        (["bootstrap", "two words"], "cannot be a username"),
        (["link", "former"], "disabled"),
    ],
)
def test_a_mistake_is_explained(admin, arguments, message):
    User.objects.create_user("plain")
    User.objects.create_superuser("former", is_active=False)
    with pytest.raises(CommandError, match=message):
        token(*arguments)


def test_missing_migrations_are_named(admin):
    MigrationRecorder.Migration.objects.filter(app="actions").delete()
    with pytest.raises(CommandError, match="xplane-admin migrate"):
        token("create", "admin")
