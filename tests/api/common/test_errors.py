import uuid

import pytest

from tests.api.factories import row
from xplane_admin.actions.models import Action

JSON = "application/json"


def error_of(response):
    body = response.json()
    assert set(body) == {"code", "detail", "fields"}
    assert isinstance(body["detail"], str)
    return response.status_code, body["code"]


@pytest.mark.parametrize(
    ("method", "path", "expected"),
    [
        ("GET", "/api/", (404, "not_found")),
        ("POST", "/api/v2/resources/", (404, "not_found")),
        ("GET", "/api/v1/resources/not-an-id/", (404, "not_found")),
        ("GET", "/api/v1/resources/%00/", (404, "not_found")),
        ("GET", f"/api/v1/resources/{uuid.UUID(int=1)}/graph/", (404, "not_found")),
        ("GET", f"/api/v1/actions/{uuid.UUID(int=1)}/", (404, "not_found")),
        ("GET", f"/api/v1/resources/?page={10**30}", (404, "not_found")),
        ("GET", "/api/v1/clusters/?health=failing", (400, "invalid")),
        ("GET", "/api/v1/actions/?resource=orders", (400, "invalid")),
        ("GET", "/api/v1/resources/?format=xml", (400, "invalid")),
        pytest.param("GET", "/api/v1/kinds/?" + "a=1&" * 2000, (400, "bad_request"), id="many"),
        ("DELETE", "/api/v1/resources/", (405, "method_not_allowed")),
        ("POST", "/api/v1/schema/", (405, "method_not_allowed")),
    ],
)
def test_errors_have_one_shape(api, method, path, expected):
    assert error_of(api.generic(method, path)) == expected


def test_an_unknown_host_is_told_which_setting_to_change(api):
    response = api.get("/api/v1/kinds/", headers={"Host": "console.example"})
    assert error_of(response) == (400, "bad_host")
    assert "XPLANE_ALLOWED_HOSTS" in response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "content_type", "expected"),
    [
        ('{"dryrun": true}', JSON, (400, "invalid")),
        ('{"dry_run": "perhaps"}', JSON, (400, "invalid")),
        ('{"dry_run": null}', JSON, (400, "invalid")),
        ("dry_run=", "application/x-www-form-urlencoded", (400, "invalid")),
        ('{"dry_run": true}', "application/x-www-form-urlencoded", (400, "invalid")),
        ('{"dry_run": true}', "text/plain", (415, "unsupported_media_type")),
        ('{"reason": "a\\u0000"}', JSON, (400, "invalid")),
        ('{"reason": "\\ud800"}', JSON, (400, "parse_error")),
        ('{"reason": ["a"]}', JSON, (400, "invalid")),
        ("[]", JSON, (400, "invalid")),
        ("null", JSON, (400, "invalid")),
        ("{", JSON, (400, "parse_error")),
        (b"\xff", JSON, (400, "parse_error")),
        pytest.param(f'{{"reason": "{"x" * 1001}"}}', JSON, (400, "invalid"), id="long"),
        pytest.param("[" * 100_000, JSON, (400, "parse_error"), id="deep"),
        pytest.param(" " * 2_000_000, JSON, (413, "too_large"), id="large"),
    ],
)
def test_a_bad_body_starts_nothing(api, actions_on, body, content_type, expected):
    response = api.generic(
        "POST", f"/api/v1/resources/{row('a').id}/reconcile/", body, content_type
    )
    assert error_of(response) == expected
    assert not Action.objects.exists()


def test_an_option_in_the_query_is_refused_and_not_ignored(api, actions_on):
    response = api.post(f"/api/v1/resources/{row('a').id}/reconcile/?dry_run=true")
    assert error_of(response) == (400, "invalid")
    assert not Action.objects.exists()


def test_a_post_without_the_last_slash_is_not_redirected_into_a_get(api, actions_on):
    response = api.post(f"/api/v1/resources/{row('a').id}/reconcile")
    assert error_of(response) == (404, "not_found")
    assert "slash" in response.json()["detail"]
