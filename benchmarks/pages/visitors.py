"""The two people who ask: an admin, and a viewer of one team's namespace."""

import json
import time
from collections import Counter
from dataclasses import dataclass, field

import urllib3

from xplane_admin.client.rest import Rest
from xplane_admin.sandbox.console import Console
from xplane_admin.sandbox.supervisor import Supervisor

ADMIN, TEAM = "pages-admin", "pages-team"


@dataclass(frozen=True)
class Visitor:
    rest: Rest
    cookie: str = field(repr=False)
    namespace: str = ""
    """All that they may see. Empty for the admin."""
    pool: urllib3.PoolManager = field(default_factory=urllib3.PoolManager)

    @property
    def title(self) -> str:
        return "team" if self.namespace else "admin"

    def fetch(self, path: str) -> tuple[float, str]:
        """Seconds until the last byte, and the body. Scripts send a token, browsers a cookie."""
        bearer = {"Authorization": f"Bearer {self.rest.token}"}
        headers = bearer if path.startswith("/api/") else {"Cookie": self.cookie}
        began = time.perf_counter()
        response = self.pool.request(
            "GET", self.rest.url + path, headers=headers, retries=False, timeout=30
        )
        took = time.perf_counter() - began
        if response.status != 200:
            raise RuntimeError(f"{path} answered the {self.title} {response.status}")
        return took, response.data.decode()


def sign_in(supervisor: Supervisor, console: Console) -> list[Visitor]:
    """Once for each database. The team is the one with the most failing claims."""

    def run(*command: str) -> str:
        return supervisor.run(console.command(*command)).strip()

    supervisor.wait_until(lambda: console.rest.answers("/readyz"), "web")
    access = json.loads(run("token", "bootstrap", ADMIN))
    admin = Visitor(Rest(console.url, access["token"]), _session(console, access["sign_in_path"]))
    claims = admin.rest.rows("claims", tree_health="failing")
    [(namespace, _)] = Counter(claim["namespace"] for claim in claims).most_common(1)
    run("access", "add-user", TEAM)
    run("access", "grant", "viewer", "--user", TEAM, "--namespace", namespace)
    rest = Rest(console.url, run("token", "create", TEAM))
    return [admin, Visitor(rest, _session(console, run("token", "link", TEAM)), namespace)]


def _session(console: Console, link: str) -> str:
    response = urllib3.request("GET", console.url + link, retries=False, timeout=30)
    return "; ".join(one.partition(";")[0] for one in response.headers.getlist("Set-Cookie"))
