import os
import subprocess
import sys

import pytest

from tests.api.factories import row
from xplane_admin.access.middleware import POLICY


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/", 200),
        ("/claims", 301),
        ("/nowhere/", 404),
        ("/healthz", 200),
        ("/static/web/favicon.svg", 200),
        ("/api/v1/docs/", 200),
        ("/api/v1/claims/", 200),
        ("/resources/{id}/graph.svg", 200),
    ],
)
def test_every_kind_of_response_has_the_policy(admin, client, path, status):
    client.force_login(admin)
    response = client.get(path.format(id=row("a").id))
    assert (response.status_code, response["Content-Security-Policy"]) == (status, POLICY)


def test_the_documented_production_settings_pass_the_deployment_check():
    production = {
        "XPLANE_BEHIND_TLS_PROXY": "true",
        "XPLANE_ALLOWED_HOSTS": "console.example.com",
        "XPLANE_SECRET_KEY": "",
    }
    environment = os.environ | production
    del environment["DJANGO_ALLOW_ASYNC_UNSAFE"]  # only for Playwright
    done = subprocess.run(
        [sys.executable, "-m", "xplane_admin", "check", "--deploy"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.stdout + done.stderr == "System check identified no issues (0 silenced).\n"
