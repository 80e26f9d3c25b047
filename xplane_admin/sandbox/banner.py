"""What `demo` and `up` print once they are ready, and the files that those lines refer to."""

import shlex
import sys
from pathlib import Path

from xplane_admin import watches
from xplane_admin.sandbox.console import COMMAND, Console
from xplane_admin.sandbox.demo import Servers
from xplane_admin.sandbox.state import StateFolder, write_private
from xplane_admin.sandbox.up import UpOptions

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
    state: StateFolder, servers: Servers, console: Console, link: str, *, has_provider: bool
) -> str:
    # Links to just these, since their folders also hold an openssl, a clear and a tput.
    tools = state.subfolder("tools")
    for program in (servers.cluster.kubectl, servers.managed.psql, *watches.fetched_programs()):
        (tools / program.name).unlink(missing_ok=True)
        (tools / program.name).symlink_to(program)
    script = _script(state, console, f"export KUBECONFIG={_quoted(servers.cluster.kubeconfig)}\n")
    steps = [f". {_quoted(script)}"]
    if has_provider:
        claim = write_private(state.subfolder("cluster") / "claim.yaml", CLAIM)
        steps += [f"kubectl apply -f - < {_quoted(claim)}", "kubectl get postgresqlinstances -A"]
    text = _text("demo", state, link, "The demo is ready.", steps)
    return f"{text}\nThe cluster has no nodes: a Deployment's availability is simulated."


def for_up(state: StateFolder, target: UpOptions, console: Console, link: str) -> str:
    writers = ["actions"] * target.allow_actions + ["controllers"] * bool(target.controllers)
    mode = f"with {' and '.join(writers)} on" if writers else "read-only"
    clusters = console.environment["XPLANE_CONTEXTS"].replace(",", ", ")
    if target.clusters_dir:
        clusters = " and ".join(filter(None, [clusters, f"the clusters in {target.clusters_dir}"]))
    if not target.allow_actions:
        own = [row["name"] for row in console.rest.rows("clusters") if row["actions_enabled"]]
        mode += f", but `actions: true` is set for {', '.join(own)}" if own else ""
    headline = f"The console for {clusters} is ready, {mode}."
    return _text("up", state, link, headline, [f". {_quoted(_script(state, console))}"])


def _script(state: StateFolder, console: Console, more: str = "") -> Path:
    tools = state.subfolder("tools")
    write_private(tools / "xplane-admin", _wrapper(console)).chmod(0o700)
    exports = f"export XPLANE_URL={console.url} XPLANE_TOKEN={console.rest.token}\n"
    path = f'export PATH={_quoted(tools)}:"$PATH"\n'
    return write_private(state.folder / "connection.sh", exports + path + more)


def _wrapper(console: Console) -> str:
    """A shell script that runs `xplane-admin` with this console's settings.

    The settings stay out of the user's shell, where other programs read DATABASE_URL too.
    """
    settings = shlex.join(f"{name}={value}" for name, value in console.settings.items())
    return (
        "#!/bin/sh\n"
        f'case "$1" in demo | up) ;; *) export {settings} ;; esac\n'
        f'PYTHONSAFEPATH=1 exec {shlex.join(COMMAND)} "$@"\n'
    )


def _text(command: str, state: StateFolder, link: str, headline: str, steps: list[str]) -> str:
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
