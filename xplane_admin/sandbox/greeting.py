"""What `demo` and `up` print once they are ready, and the files that those lines refer to."""

import shlex
import sys
from pathlib import Path

from xplane_admin.sandbox.console import Console
from xplane_admin.sandbox.demo import Servers
from xplane_admin.sandbox.state import State, write_private
from xplane_admin.sandbox.up import Target

CLAIM = """\
apiVersion: database.crossplane.io/v1alpha1
kind: PostgreSQLInstance
metadata:
  name: my-database
  namespace: default
spec:
  writeConnectionSecretToRef:
    name: my-database
"""


def for_demo(
    state: State, servers: Servers, console: Console, link: str, *, has_provider: bool
) -> str:
    # Links to just these two, since their folders also hold an openssl, a clear and a tput.
    tools = state.subfolder("tools")
    for program in (servers.cluster.kubectl, servers.managed.psql):
        (tools / program.name).unlink(missing_ok=True)
        (tools / program.name).symlink_to(program)
    exports = f'KUBECONFIG={_quoted(servers.cluster.kubeconfig)} PATH={_quoted(tools)}:"$PATH"'
    script = _script(state, console, f"export {exports}\n")
    steps = [f". {_quoted(script)}"]
    if has_provider:
        claim = write_private(state.subfolder("cluster") / "claim.yaml", CLAIM)
        steps += [f"kubectl apply -f - < {_quoted(claim)}", "kubectl get postgresqlinstances -A"]
    return _text("demo", state, link, "The demo is ready.", steps)


def for_up(state: State, target: Target, console: Console, link: str) -> str:
    writers = ["actions"] * target.allow_actions + ["controllers"] * bool(target.controllers)
    mode = f"with {' and '.join(writers)} on" if writers else "read-only"
    clusters = console.environment["XPLANE_CONTEXTS"].replace(",", ", ")
    headline = f"The console for {clusters} is ready, {mode}."
    return _text("up", state, link, headline, [f". {_quoted(_script(state, console))}"])


def _script(state: State, console: Console, more: str = "") -> Path:
    exports = f"export XPLANE_URL={console.url} XPLANE_TOKEN={console.rest.token}\n"
    return write_private(state.folder / "connection.sh", exports + more)


def _text(command: str, state: State, link: str, headline: str, steps: list[str]) -> str:
    curl = 'curl -H "Authorization: Bearer $XPLANE_TOKEN" $XPLANE_URL/api/v1/claims/'
    program = f"{shlex.quote(sys.executable)} -m xplane_admin"
    return "\n".join(
        [
            f"\n{headline} Sign in (the link works once):\n",
            f"    {link}\n",
            "Then, in another terminal (the first line sets up that shell):\n",
            *(f"    {step}" for step in [*steps, curl]),
            f"\nAnother link: {program} {command} --link --dir {_quoted(state.folder)}",
            f"Logs are in {state.folder / 'logs'}. Ctrl-C stops everything.",
        ]
    )


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
