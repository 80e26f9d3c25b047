"""Runs a playbook or a role once for an object, with ansible-runner."""

import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import structlog

from reconcilers.operators.ansible import artifacts, inputs, secrets
from reconcilers.operators.ansible.inputs import Content
from reconcilers.operators.ansible.results import Result, error_in
from reconcilers.operators.context import Context
from reconcilers.operators.errors import ProgramError
from reconcilers.operators.programs import MAX_LOGGED_LINE, MAX_LOGGED_LINES
from reconcilers.operators.proxy import KubeProxy
from reconcilers.operators.watches.entries import AnsibleEntry
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object

log = structlog.get_logger(__name__)

PREFIX = "ansible.sdk.operatorframework.io/"
MAX_VERBOSITY = 7
MAX_ARTIFACTS = 100
"""The most that an object's annotation can ask for, unless its entry keeps more."""
_RUN = "run"


@dataclass(frozen=True)
class Runner:
    entry: AnsibleEntry
    timeout: float

    def run(self, ctx: Context[Object], content: Content) -> Result:
        """Raises `ProgramError` if a task failed, or if Ansible did not reach the end."""
        folder = Path(tempfile.mkdtemp(dir=ctx.workdir))
        given = inputs.write(folder, self.entry, content, ctx.object)
        command = [sys.executable, "-m", "ansible_runner", "run", str(folder), "--ident", _RUN]
        command += ["--playbook", str(given.playbook), f"--cmdline={shlex.join(given.options)}"]
        if verbosity := _number(ctx, "verbosity", 0, MAX_VERBOSITY):
            command.append("-" + "v" * verbosity)
        proxy = KubeProxy(ctx, other_namespaces=self.entry.other_namespaces, adopt=False)
        stopped, stderr = "", ""
        try:
            with proxy:
                kubeconfig = str(proxy.kubeconfig)
                stderr = ctx.run(
                    command,
                    env=given.env | {"KUBECONFIG": kubeconfig, "K8S_AUTH_KUBECONFIG": kubeconfig},
                    secrets=[proxy.token],
                    timeout=self.timeout,
                    log_output=False,  # which values are secret is known only afterwards
                ).stderr
        except ProgramError as error:
            stopped = str(error).replace(Path(sys.executable).name, "Ansible", 1)
        finally:
            for obj in proxy.owned:
                ctx.track(obj, watch=self._is_watched(obj))
        result = Result.read(folder / "artifacts" / _RUN)
        seen = [ctx.object, proxy.secrets, result.events]
        ctx.conceal(secrets.among(variables=[ctx.spec, content.vars], seen=seen))
        output = ctx.masked(f"{result.output}\n{stderr}".strip())
        self._record(ctx, output, result)
        if cause := _cause(result, stopped, output):
            # The folder's name is random, and would make each retry's message a new one.
            raise ProgramError(cause.replace(str(folder), "."))
        return result

    def _is_watched(self, obj: Object) -> bool:
        entry = self.entry
        blacklist = [(each.api_version, each.kind) for each in entry.blacklist]
        return (
            entry.watch_dependent_resources
            and (obj["apiVersion"], obj["kind"]) not in blacklist
            and bool(Key.of(obj).namespace or entry.watch_cluster_scoped_resources)
        )

    def _record(self, ctx: Context[Object], output: str, result: Result) -> None:
        # The end of the output, because a failure is there.
        for line in output.splitlines()[-MAX_LOGGED_LINES:]:
            log.info("program output", program="ansible", line=line[:MAX_LOGGED_LINE].rstrip("* "))
        for returned in result.returned_by("osdk_metric"):
            log.info("playbook metric", metric=ctx.masked(str(returned.get("metric"))))
        usual = self.entry.max_runner_artifacts
        count = _number(ctx, "max-runner-artifacts", usual, max(usual, MAX_ARTIFACTS))
        kind = f"{self.entry.kind}.{self.entry.group}".rstrip(".").lower()
        try:
            artifacts.keep(kind, Key.of(ctx.object), output + "\n", count)
        except OSError as error:
            log.warning("cannot keep the run's output", error=str(error))


def _cause(result: Result, stopped: str, output: str) -> str:
    """Why the run failed, or nothing if it succeeded."""
    if stopped:
        return f'task "{result.last_task}" failed: {stopped}' if result.last_task else stopped
    if failures := result.failures():
        return "; ".join(failures)
    if result.statistics is None or result.status != "successful":
        return f"Ansible stopped before the playbook's end: {error_in(output)}"
    return "no play matched a host: use `hosts: localhost`" if result.matched_no_host else ""


def _number(ctx: Context[Object], annotation: str, default: int, most: int) -> int:
    text = meta.annotations(ctx.object).get(PREFIX + annotation, str(default))
    if not (text.isdecimal() and len(text) < 10):
        log.warning("ignored an annotation that is not a number", annotation=PREFIX + annotation)
        return default
    return min(int(text), most)
