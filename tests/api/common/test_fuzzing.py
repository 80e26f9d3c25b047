"""schemathesis against a live server. XPLANE_FUZZ_EXAMPLES makes the run longer and unseeded."""

import os
import subprocess
import sys

from tests.changes.conftest import installed, person, world  # noqa: F401
from tests.changes.kinds import shop
from tests.mirror import rows
from xplane_admin.access import credentials
from xplane_admin.access.models import User

# A schema cannot say that a name must exist, or what a selector's syntax is, so a request that
# fits it may still be refused.
CONFIG = """
[checks]
positive_data_acceptance.enabled = false
[generation]
database = "none"
{operations}
"""
OPERATION = """
[[operations]]
include-path-regex = "^/api/v1/{route}/[{{]id"
parameters = {{ "path.id" = {id!r} }}
"""
# Hypothesis makes so many objects that the collector's usual threshold has it run constantly.
SCHEMATHESIS = """
import gc
gc.set_threshold(100_000)
import schemathesis.cli
schemathesis.cli.schemathesis()
"""


def test_every_operation_keeps_to_the_schema(live_server, world, actions_on, tmp_path):  # noqa: F811
    claim = world.create(shop(world.namespace, size=1))
    world.mirror.put(
        rows.make("Disk", "broken", "", rows.failing("no"), group="changes.example.org")
    )
    pause = world.admin.generic("POST", world.url(claim, "pause")).json()
    ids = {
        "resources": str(world.mirror.id(claim)),
        "actions": pause["id"],
        "problems": world.admin.get("/api/v1/problems/").json()["results"][0]["id"],
        # Given no id, it would sooner or later sign itself out.
        "users": User.objects.create_user("spare").id,
        "tokens": world.admin.post("/api/v1/tokens/", {"name": "spare"}, "application/json").json()[
            "id"
        ],
    }
    operations = "".join(OPERATION.format(route=route, id=id) for route, id in ids.items())
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(operations=operations))
    token = credentials.create_token(User.objects.create_superuser("fuzzer"))
    examples = os.environ.get("XPLANE_FUZZ_EXAMPLES")
    depth = ["-n", examples] if examples else ["-n", "10", "--seed", "1", "--phases", "fuzzing"]

    run = subprocess.run(
        [
            *(sys.executable, "-c", SCHEMATHESIS, "run", "--no-color", "--no-shrink", *depth),
            *("-H", f"Authorization: Bearer {token}", "--suppress-health-check", "all"),
            f"{live_server.url}/api/v1/schema/?format=json",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stdout + run.stderr
