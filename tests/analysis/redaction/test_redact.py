import base64
import json

import pytest

from tests.mirror import rows
from xplane_admin.analysis.redaction.redact import redact, redact_text

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@pytest.mark.parametrize(
    "text",
    [
        'refused: {"user":"a","token":"%s","ttl":3}',
        'refused: {"client_secret": "%s"}',
        r'body: "{\"access_token\":\"%s\",\"ttl\":3}"',
        "{'password': '%s'}",
        'Config{Password:"%s", Port:5432}',
        'master_password = "%s"',
        "host=db password=%s sslmode=require",
        "GET https://a.example.org/?X-Amz-Signature=%s&b=1",
        "cannot reach postgres://admin:%s@db:5432/x",
        "Authorization: Bearer %s",
        "-----BEGIN RSA PRIVATE KEY-----%s-----END RSA PRIVATE KEY-----",
        "db:\n  adminPassword: %s\n  port: 1",
        "kind: Secret\ndata:%s\ntype: Opaque",
        '{"kind":"Secret","data":{%s},"type":"Opaque"}',
    ],
)
def test_a_value_is_masked_and_the_rest_stays_readable(text):
    value = "\n  a: hunter2\n  b: hunter2" if "data:%s" in text else "hunter2hunter2hunter2"
    assert redact_text(text % value) == text % "[redacted]"
    assert redact_text(text % "[redacted]") == text % "[redacted]"


@pytest.mark.parametrize(
    "text",
    [
        "kind: Secret\ndata:\n  a: x\n\n  b: hunter2\nafter: kept",
        "kind: Secret\r\ndata:\r\n  a: hunter2\r\n\r\n  b: hunter2\r\nafter: kept",
        "kind: Secret\nstringData: # creds\n# one\n  a: hunter2\nafter: kept",
        "kind: Secret\ndata:\n{{- if .x }}\n  a: hunter2\n{{- end }}\nafter: kept",
        '{"kind":"Secret","stringData":{"a":"}","b":"hunter2"},"after": kept}',
        r"kept: {\"kind\":\"Secret\",\"data\":{\"a\":\"}\",\"b\":\"hunter2\"}}",
        "password: hunter2\nafter: kept",
        "db:\n  password: |\n    hunter2\n\n    hunter2\n  after: kept",
    ],
)
def test_a_value_is_masked_however_its_yaml_or_json_is_laid_out(text):
    safe = redact_text(text)
    assert ("hunter2" in safe, "kept" in safe) == (False, True)
    assert redact_text(safe) == safe


@pytest.mark.parametrize(
    "text",
    [
        'password authentication failed for user "admin"',
        'cannot get credentials secret: Secret "aws" not found',
        "failed to get token: connection refused",
        "xpkg.example.org/provider@sha256:0123456789abcdef",
        "https://example.org:443/users/a@example.org",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact_text(text) == text


def test_a_wrapped_secret_leaves_no_trace():
    encoded = base64.b64encode(b"hunter2").decode()
    manifest = {**rows.secret(), "data": {"a": encoded}, "stringData": {"b": "swordfish"}}
    manifest["metadata"]["annotations"] = {LAST_APPLIED: "hunter2"}
    obj = rows.bucket(
        "b", rows.failing("invalid: hunter2, swordfish"), forProvider={"manifest": manifest}
    )
    obj["status"]["atProvider"] = {"manifest": manifest}

    safe = redact(obj)

    assert not any(value in json.dumps(safe) for value in ("hunter2", encoded, "swordfish"))
    assert safe["spec"]["forProvider"]["manifest"]["data"] == {"a": "[redacted]"}
    assert manifest["data"] == {"a": encoded}
    assert redact(safe) == safe


def test_fields_are_masked_by_name_but_references_to_secrets_are_kept():
    kept = {"passwordSecretRef": {"name": "db", "key": "password"}, "kmsKeyId": "k", "token": True}
    env = [{"name": "DB_PASSWORD", "value": "hunter2"}, {"name": "PORT", "value": "1"}]
    spec = redact(rows.bucket("b", masterPassword="hunter2", env=env, **kept))["spec"]
    assert "hunter2" not in str(spec)
    assert spec.items() >= kept.items()
    assert spec["env"][1] == env[1]


def test_copies_of_the_object_are_stripped():
    obj = rows.bucket("b")
    obj["metadata"] |= {"managedFields": [{}], "annotations": {LAST_APPLIED: "{}", "a": "b"}}
    metadata = redact(obj)["metadata"]
    assert (metadata["annotations"], "managedFields" in metadata) == ({"a": "b"}, False)


def test_a_secret_keeps_neither_data_nor_annotations():
    secret = {**rows.secret(), "data": {"a": "b"}}
    metadata = dict(secret["metadata"])
    secret["metadata"]["annotations"] = {"openshift.io/token-secret.value": "hunter2"}
    assert redact(secret) == {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}


@pytest.mark.parametrize(
    "values",
    [
        *({name: "hunter2"} for name in ("jwtSecret", "webhookSecret", "encryptionKey", "dbPass")),
        {"env": {"DB_PASS": "hunter2"}},
        {"secrets": {"stripe": "hunter2", "mail": {"login": "hunter2"}}},
        {"secrets": [{"name": "stripe", "value": "hunter2"}]},
        {"password": {"value": "hunter2"}},
        {"set": [{"name": name, "value": "hunter2"} for name in ("auth.secret", "secrets.stripe")]},
        {"vars": [{"key": "db_password", "value": "hunter2"}]},
        {"text": "a: 1\njwtSecret: hunter2\nsecrets:\n  stripe: hunter2\nb: DB_PASS=hunter2"},
        {"text": "refused {User:bob Token:hunter2}"},
        {"text": "map[kind:Secret stringData:map[a:b] c dsn:hunter2]]"},
    ],
    ids=str,
)
def test_the_usual_names_in_chart_values_are_masked(values):
    safe = redact(rows.bucket("b", forProvider=values))
    assert "hunter2" not in str(safe)
    assert redact(safe) == safe


@pytest.mark.parametrize(
    "values",
    [
        dict.fromkeys(("existingSecret", "existingAdminSecret", "tlsSecret", "bypass"), "db"),
        {"imagePullSecrets": [{"name": "a"}], "secrets": ["a"], "secretName": "a"},
        {"secrets": {"create": True, "existingSecret": "db", "keyRef": {"key": "a"}}},
        {"secrets": {"type": "object", "description": "A schema."}},
        {"set": [{"name": "auth.existingSecret", "value": "db"}, {"key": "size", "value": "1"}]},
        {"encryptionKey": "arn:aws:kms:eu-west-1:1:key/a"},
        {"text": 'a: 1\nexistingSecret: db\nb: {"existing_secret": "db"}'},
        {"text": "denied on arn:aws:secretsmanager:eu-west-1:1:secret:db"},
    ],
    ids=str,
)
def test_what_only_names_a_secret_stays_readable(values):
    assert redact(rows.bucket("b", forProvider=values))["spec"]["forProvider"] == values


@pytest.mark.parametrize(
    "message",
    [
        "update failed: %s",
        'create failed: cannot create object: admission webhook "a.io" denied the request: %s',
        'cannot apply object: Secret "s" is invalid: data[dsn]: Invalid value: %s',
        'cannot create object: namespaces "web" not found',
        'connect failed: cannot get ProviderConfig: "default" is nowhere',
    ],
)
def test_of_an_error_about_a_wrapped_secret_only_known_wording_is_kept(message):
    said = rows.failing(message.replace("%s", "an older hunter2 is weak"))
    safe = redact(rows.bucket("b", said, forProvider={"manifest": rows.secret()}))
    assert safe["status"]["conditions"][1]["message"] == message.replace("%s", "[redacted]")
    assert redact(safe) == safe


def test_the_annotations_of_a_nested_secret_are_masked():
    secret = rows.secret()
    secret["metadata"]["annotations"] = {"openshift.io/token-secret.value": "hunter2"}
    assert "hunter2" not in str(redact(rows.bucket("b", items=[secret])))


def test_the_key_that_a_composition_reads_is_a_name_and_stays():
    detail = {"name": "password", "fromConnectionSecretKey": "attribute.password"}
    assert redact({"connectionDetails": [detail]}) == {"connectionDetails": [detail]}
