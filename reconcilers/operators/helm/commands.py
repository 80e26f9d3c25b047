"""Runs the `helm` program for one release, through a proxy of its own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from reconcilers.operators.context import Context
from reconcilers.operators.helm import history, redaction, values
from reconcilers.operators.helm.history import History, ReleaseError
from reconcilers.operators.helm.resources import outlives_owner
from reconcilers.operators.proxy import KubeProxy
from reconcilers.operators.watches.entries import HelmEntry
from reconcilers.resource.keys import Key, Object

AT_ONCE = 4
"""How many helm processes a worker runs together. Each takes tens of megabytes."""
MAX_WAIT = 20.0
"""Seconds after which a process starts anyway, since the others may be waiting for slow hooks."""
MAX_HISTORY = 10

_running = threading.BoundedSemaphore(AT_ONCE)

# As Helm 3 did. A server-side apply would overwrite the CRDs that a chart has in crds/.
_CLIENT_SIDE = "--server-side=false"
# Helm would download the OpenAPI documents only to learn that the API server validates by itself.
_NO_OPENAPI = "--disable-openapi-validation"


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

    def _upgrade(self, *options: str) -> str:
        # Without --reset-values, an empty spec would keep the last revision's values.
        return self._with_chart("upgrade", "--reset-values", f"--history-max={MAX_HISTORY}", *options)

    def _with_chart(self, *arguments: str) -> str:
        arguments += (_CLIENT_SIDE, _NO_OPENAPI, "--values=-", "--", self.release.name)
        return self._run(*arguments, str(self.entry.chart), input=values.encode(self.values))

    def _run(self, command: str, *arguments: str, input: bytes = b"") -> str:
        ctx = self.ctx
        argv = [str(self.program()), command, f"--namespace={self.release.namespace}", *arguments]
        with (
            _turn(),
            KubeProxy(ctx, other_namespaces=self.entry.other_namespaces, skip=outlives_owner) as proxy,
        ):
            environment = {"KUBECONFIG": str(proxy.kubeconfig)}
            # Not logged: the output has the chart's notes, which often print passwords.
            done = ctx.run(argv, env=environment, input=input, log_output=False)
        if done.returncode == 0:
            return done.stdout
        for obj in proxy.written:
            if obj.get("type") != history.SECRET_TYPE and not outlives_owner(obj):
                ctx.track(obj, watch=self.entry.watch_dependent_resources)
        secrets = {*self.secrets, proxy.token, *redaction.in_secrets(proxy.written)}
        for revision in History.read(ctx.client, self.release).revisions[-2:]:
            secrets.update(redaction.in_secrets(history.everything(revision.release)))
        _, found, cause = f"\n{done.stderr}".partition("\nError: ")
        cause = cause if found else f"helm {command} ended with status {done.returncode}"
        cause = redaction.message(cause, secrets)
        refusals = [each for each in dict.fromkeys(proxy.refusals) if each not in cause]
        raise ReleaseError(" ".join("; ".join([cause, *refusals]).split()))


@contextmanager
def _turn() -> Iterator[None]:
    has_turn = _running.acquire(timeout=MAX_WAIT)
    try:
        yield
    finally:
        if has_turn:
            _running.release()
