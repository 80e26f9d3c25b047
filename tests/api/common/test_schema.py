import csv
import io
import json
from datetime import timedelta

import jsonschema
import pytest
import yaml
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from tests.api.openapi import strict
from tests.mirror import rows
from tests.support import packages

# Streamed, or empty without a scene of their own.
ELSEWHERE = {"audit/csv/", "audit/json/", "fixes/{id}/", "interrupted-creates/", "kinds/schema/"}
NOT_JSON = {"handover/markdown/"}


def test_the_schema_is_valid_and_generates_without_warnings():
    out = io.StringIO()
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=out)
    assert "/api/v1/resources/{id}/reconcile/" in out.getvalue()


def test_the_served_schema_is_the_generated_one_in_both_formats(api):
    call_command("spectacular", "--format", "openapi-json", stdout=(out := io.StringIO()))
    as_yaml, as_json = api.get("/api/v1/schema/"), api.get("/api/v1/schema/?format=json")
    assert as_yaml["Content-Type"] == "application/vnd.oai.openapi; charset=utf-8"
    assert yaml.load(as_yaml.content, yaml.CSafeLoader) == as_json.json()
    assert as_json.json() == json.loads(out.getvalue())
    assert Client().get("/api/v1/schema/").status_code == 401


def test_no_reply_has_a_field_that_the_schema_leaves_out(api, actions_on, settings, tmp_path):
    """schemathesis covers the writes, but lets undocumented fields pass."""
    document = api.get("/api/v1/schema/?format=json").json()
    mirror = rows.Mirror()
    failing = rows.bucket("b", rows.failing("create failed: no"), forProvider={"size": 1})
    failing["spec"]["providerConfigRef"] = {"name": "default"}
    claim, composite = rows.bind(rows.app_claim("c"), rows.composite("x"))
    rows.compose(composite, failing)
    mirror.put(
        claim, composite, failing, rows.resource_class("k"), rows.make("ProviderConfig", "default")
    )
    packages.mirror("other").put(*packages.installed("aws", "acme/provider-aws:v1.0.0"))
    mirror.event(failing, "Broke")
    subject = mirror.id(failing)
    ids = {
        "problems": api.get("/api/v1/problems/").json()["results"][0]["id"],
        "resources": subject,
    }
    api.post(f"/api/v1/problems/{ids['problems']}/acknowledge/", {"note": "a"}, "application/json")
    tomorrow = timezone.now() + timedelta(days=1)
    made = {
        "silences": {"kind": "Bucket", "reason": "repairs", "until": tomorrow},
        "groups": {"name": "shop"},
        "grants": {"group": "shop", "role": "viewer", "cluster": "", "namespace": "shop"},
    }
    for route, body in made.items():
        api.post(f"/api/v1/{route}/", body, "application/json")
    for route in ("audit", "groups", "grants", "silences", "tokens", "users"):
        ids[route] = api.get(f"/api/v1/{route}/").json()["results"][0]["id"]
    channels = tmp_path / "channels.yaml"
    channels.write_text("channels: [{name: pager, webhook: 'http://unused.invalid'}]")
    settings.XPLANE_NOTIFICATIONS = str(channels)
    ids["deliveries"] = api.generic("POST", "/api/v1/channels/pager/test/").json()["id"]
    ids["actions"] = api.generic("POST", f"/api/v1/resources/{subject}/reconcile/").json()["id"]

    def check(operation, response, status):
        assert str(response.status_code)[0] == status[0]
        schema = operation["responses"][status]["content"]["application/json"]["schema"]
        jsonschema.validate(
            response.json(), strict(schema | {"components": document["components"]})
        )

    reads = {path: one["get"] for path, one in document["paths"].items() if "get" in one}
    for template, operation in reads.items():
        path = template.format(id=ids.get(template.split("/")[3]))
        check(operation, api.get(f"{path}?nonsense=1"), "4XX")
        if template.removeprefix("/api/v1/") in ELSEWHERE | NOT_JSON:
            continue
        queries = [p["name"] for p in operation.get("parameters", []) if p["in"] == "query"]
        response = api.get(path, dict.fromkeys(queries, ""))
        check(operation, response, "200")
        assert response.json().get("results") != [], f"{path} proves nothing while empty"
        if "page" in queries:
            assert "text/csv" in operation["responses"]["200"]["content"], path
            exported = api.get(path, {"format": "csv"}).getvalue().decode("utf-8-sig")
            assert len([*csv.DictReader(io.StringIO(exported))]) == response.json()["count"], path


@pytest.mark.parametrize("accept", ["*/*", "text/html"])
def test_the_docs_page_takes_a_token_too(api, accept):
    assert "swagger-ui" in api.get("/api/v1/docs/", headers={"Accept": accept}).text
