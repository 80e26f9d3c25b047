"""Runs the `helm` program for one release, through a proxy of its own."""

import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import orjson

from reconcilers.operators.context import Context
from reconcilers.operators.helm import history, redaction, values
from reconcilers.operators.helm.charts import ChartError
from reconcilers.operators.helm.history import History, ReleaseError
from reconcilers.operators.proxy import KubeProxy
from reconcilers.operators.watches.entries import HelmEntry
from reconcilers.resource.keys import Key, Object

MAX_HISTORY = 10
MAX_SET_OPTIONS = 300_000
"""In characters. The system limits the length of a command."""

# As Helm 3 did. A server-side apply would overwrite the CRDs that a chart has in crds/.
_CLIENT_SIDE = "--server-side=false"
# Helm would download the OpenAPI documents only to learn that the API server validates by itself.
_NO_OPENAPI = "--disable-openapi-validation"


def render_defaults(program: Path, entry: HelmEntry) -> list[Object]:
    """What the chart makes with no spec and no cluster, or nothing if it needs either.

    Raises for a chart that does not parse.
    """
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [program, "template", _CLIENT_SIDE, "--values=-", "--", "release", entry.chart],
            env={"HOME": home},
            input=values.encode(values.nested(entry.override_values)).decode(),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    cause = done.stderr.partition("Error: ")[2].partition("\n")[0]
    if "unknown flag" in cause:
        raise ChartError(f"it needs Helm 4, and {program} is older")
    if cause.startswith(("parse error", "validation: ", "cannot load")):
        raise ChartError(cause)
    return [] if done.returncode else list(history.objects(done.stdout))


@dataclass(frozen=True)
class Helm:
    ctx: Context[Object]
    program: Callable[[], Path]
    entry: HelmEntry
    release: Key
    values: Object
    secrets: frozenset[str]

    def install(self) -> None:
        """Installs, also over a failed install, whose objects it keeps and whose hooks it runs."""
        self._with_chart("install", "--replace")

    def upgrade(self, *, force: bool) -> None:
        self._upgrade(f"--force-replace={force}")

    def render(self) -> Object:
        """The release that an upgrade would make."""
        release: Object = orjson.loads(self._upgrade("--dry-run=server", "--output=json"))
        return release

    def roll_back(self, number: int, *, force: bool) -> None:
        # No limit on the history, which could cost it the revision that is being restored.
        options = _CLIENT_SIDE, f"--force-replace={force}", "--history-max=0"
        self._run("rollback", *options, "--", self.release.name, str(number))

    def uninstall(self) -> None:
        self._run("uninstall", "--", self.release.name)

    def fixed(self) -> list[Object]:
        """What the chart makes without the spec, which is all that may be cluster-scoped."""
        name, namespace = self.release.name, f"--namespace={self.release.namespace}"
        version = self.ctx.client.request("GET", "/version")["gitVersion"]
        options = namespace, f"--kube-version={version}", "--include-crds", "--values=-"
        done = self.ctx.run(
            [self.program(), "template", *options, "--", name, self.entry.chart],
            input=values.encode(values.nested(self.entry.override_values)),
            log_output=False,
        )
        return [] if done.returncode else list(history.objects(done.stdout))

    def _upgrade(self, *options: str) -> str:
        # Without --reset-values, an empty spec would keep the last revision's values.
        return self._with_chart(
            "upgrade", "--reset-values", f"--history-max={MAX_HISTORY}", *options
        )

    def _with_chart(self, *arguments: str) -> str:
        integers = list(values.integer_options(self.values))
        if sum(map(len, integers)) > MAX_SET_OPTIONS:
            raise ReleaseError("the spec has too many numbers: quote them")
        arguments += (*integers, _CLIENT_SIDE, _NO_OPENAPI, "--values=-", "--", self.release.name)
        return self._run(*arguments, str(self.entry.chart), input=values.encode(self.values))

    def _run(self, command: str, *arguments: str, input: bytes = b"") -> str:
        ctx = self.ctx
        argv = [str(self.program()), command, f"--namespace={self.release.namespace}", *arguments]
        away = self.entry.other_namespaces
        with KubeProxy(ctx, other_namespaces=away, skip=history.is_kept, fixed=self.fixed) as proxy:
            environment = {"KUBECONFIG": str(proxy.kubeconfig)}
            # Not logged: the output has the chart's notes, which often print passwords.
            done = ctx.run(argv, env=environment, input=input, log_output=False)
        if done.returncode == 0:
            return done.stdout
        for obj in proxy.owned:
            if obj.get("type") != history.SECRET_TYPE:
                ctx.track(obj, watch=self.entry.watch_dependent_resources)
        secrets = {*self.secrets, proxy.token, *redaction.in_secrets(proxy.written)}
        for revision in History.read(ctx.client, self.release).revisions[-2:]:
            secrets.update(redaction.in_secrets(history.everything(revision.release)))
        _, found, cause = f"\n{done.stderr}".partition("\nError: ")
        cause = cause if found else f"helm {command} ended with status {done.returncode}"
        cause = redaction.message(cause, secrets)
        refusals = [each for each in dict.fromkeys(proxy.refusals) if each not in cause]
        raise ReleaseError(" ".join("; ".join([cause, *refusals]).split()))
