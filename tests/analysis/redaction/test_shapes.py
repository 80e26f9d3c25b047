"""Secrets that are not a plain string under a plain name."""

import base64
import json

import pytest
import yaml

from tests.mirror import rows
from xplane_admin.analysis.redaction.redact import redact, redact_text

SECRET = "Zq7hunter2Xw9Lk4Pm8Rt3Vb"
LOGIN = base64.b64encode(f"bob:{SECRET}".encode()).decode()

VALUES = [
    {"headers": {"X-Api-Key": [SECRET, SECRET]}},
    {"headers": {"Authorization": [f"Token {SECRET}"]}},
    {"password": {"prod": SECRET, "more": {"test": SECRET}}},
    {"args": ["run", "--password", SECRET]},
    {"args": ["--db.client-secret", f"a {SECRET}"]},
    {"auths": {"registry.example.org": {"auth": LOGIN}}},
    *(
        {name: SECRET}
        for name in (
            *("primaryKey", "secondaryKey", "sharedKey", "preSharedKey", "privateKeyData"),
            *("DB_PASSWORD_B64", "client-key-data", "credentialsJson", "password2"),
        )
    ),
    *(
        {"url": text % SECRET}
        for text in (
            "https://%s@git.example.org/a.git",
            "https://%s:x-oauth-basic@git.example.org",
            "redis://%s@cache:6379",
            "bob:%s@tcp(db:3306)/shop",
            "bob:a@b:%s@unix(/run/db)/shop",
            "jdbc:oracle:thin:bob/%s@db:1521",
            "Server=db;Uid=bob;Pwd=%s",
            "https://a.blob.example.org/b?sv=1&sig=%s&se=2",
            "https://a.example.org/api/run?code=%s",
            "https://hooks.slack.com/services/T0/B0/%s",
            "https://discord.com/api/webhooks/1/%s",
            "https://a.webhook.office.com/webhookb2/1@2/IncomingWebhook/%s",
            "https://api.telegram.org/bot1:%s/sendMessage",
            "https://chat.example.org/hooks/%s",
            "login --password %s --verbose",
            "curl -H 'X-Api-Key: %s'",
            "map[Accept:[a] X-Api-Key:[%s]]",
            "ghp_%s",
        )
    ),
]


def leaks(value):
    return any(secret in str(value) for secret in (SECRET, LOGIN))


@pytest.mark.parametrize("values", VALUES, ids=str)
def test_a_secret_is_masked_in_an_object_and_in_any_text_that_quotes_it(values):
    safe = redact(rows.bucket("b", forProvider=values))
    assert not leaks(safe)
    assert redact(safe) == safe
    whole = {"before": "kept", **values, "zone": "kept"}
    for text in (json.dumps(whole), json.dumps(json.dumps(whole)), yaml.safe_dump(whole)):
        masked = redact_text(text)
        assert (leaks(masked), masked.count("kept")) == (False, 2), masked
        assert redact_text(masked) == masked


@pytest.mark.parametrize(
    "values",
    [
        {"apiKeys": [{"name": "ci", "key": SECRET}]},
        {"tokens": {"ci": SECRET}},
        {"credentials": {"account": SECRET}},
        {"env": [{"name": "DB_PASSWORD_B64", "value": SECRET}]},
        {"httpHeaders": [{"name": "Cookie", "value": f"id={SECRET}"}]},
    ],
    ids=str,
)
def test_a_secret_is_masked_by_what_is_around_it(values):
    assert not leaks(redact(rows.bucket("b", forProvider=values)))


def test_a_condition_does_not_quote_a_secret_that_is_part_of_a_field():
    said = rows.failing(f"create failed: {SECRET} is too weak")
    safe = redact(rows.bucket("b", said, forProvider={"dsn": f"bob:{SECRET}@tcp(db)/shop"}))
    assert safe["status"]["conditions"][1]["message"] == "create failed: [redacted] is too weak"


def test_an_early_classic_kinds_condition_does_not_quote_a_secret_either():
    obj = rows.bucket("b", rows.failing(f"{SECRET} is too weak"), password=SECRET)
    obj["status"] = {"conditionedStatus": obj["status"]}
    [_, synced] = redact(obj)["status"]["conditionedStatus"]["conditions"]
    assert synced["message"] == "[redacted] is too weak"


@pytest.mark.parametrize(
    "values",
    [
        {"credentials": {"source": "Secret", "secretRef": {"name": "aws", "key": "creds1"}}},
        {"credentials": [{"name": "a", "source": "Secret", "secretRef": {"name": "b"}}]},
        {"secret": {"secretName": "a", "defaultMode": 420, "items": [{"key": "a", "path": "b"}]}},
        {"password": {"name": "db", "key": "password"}},
        {"password": {"type": "string", "minLength": 8}},
        {"connectionSecretKeys": ["username", "password"]},
        {"privateKey": {"algorithm": "RSA", "size": 2048}},
        {"auth": {"username": "bob", "database": "shop"}},
        {"auth": "kubernetes", "authorization": "AWS_IAM", "httpTokens": "required"},
        {"args": ["--password-file", "/run/password", "--token", "--verbose"]},
        {"url": "ssh://git@example.org/a", "image": "example.org/a:v1@sha256:0123456789abcdef"},
        {"url": "postgres://bob@db/shop", "hook": "https://example.org/hooks/deploy"},
        {"text": "the flag --password is required; cannot get token: [401] auth: forbidden"},
        {"text": 'a: 1\nsecret:\n  secretName: db\nb: {"token":{"secretRef":{"name":"db"}}}'},
    ],
    ids=str,
)
def test_what_is_beside_a_secret_or_like_one_stays_readable(values):
    assert redact(rows.bucket("b", forProvider=values))["spec"]["forProvider"] == values
