"""Running a kubeconfig's credential plug-in, such as `aws eks get-token`."""

import os
import signal
import ssl
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Literal

import orjson
from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from reconcilers.kube import kubeconfig, pools
from reconcilers.kube.auth.credentials import Credential
from reconcilers.kube.config import KubeContext
from reconcilers.kube.errors import CredentialError
from reconcilers.kube.kubeconfig import ClusterEntry, ExecConfig, KubeconfigError
from reconcilers.resource.keys import Object

LIMIT = 30.0
LIMIT_AT_A_TERMINAL = 120.0  # a person may be typing a code
ADVICE = "Sign in again, until kubectl works with this context. No restart is needed."
_MOST_WORDS = 50


class _PluginFailedError(Exception):
    """A plug-in's failure, worded to follow the plug-in's name in a sentence."""


class _ExecStatus(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    token: str | None = None
    client_certificate_data: str | None = None
    client_key_data: str | None = None
    expiration_timestamp: AwareDatetime | None = None


class _ExecCredential(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    api_version: str
    kind: Literal["ExecCredential"]
    status: _ExecStatus


def run(context: KubeContext, plugin: ExecConfig) -> Credential:
    """Runs the plug-in once, within its limit. An error never quotes its arguments or answer."""
    try:
        return _credential(context, plugin, _output(context, plugin))
    except _PluginFailedError as error:
        raise CredentialError(
            f"the credential plug-in {plugin.command} of {context.user_title} {error}"
        ) from None


def is_interactive(plugin: ExecConfig) -> bool:
    return plugin.interactive_mode != "Never" and os.isatty(0) and os.isatty(2)


def _output(context: KubeContext, plugin: ExecConfig) -> bytes:
    interactive = is_interactive(plugin)
    limit = LIMIT_AT_A_TERMINAL if interactive else LIMIT
    # Not a pipe, which a browser or an agent that the plug-in starts would hold open.
    with tempfile.TemporaryFile() as errors:
        process = _start(context, plugin, None if interactive else errors)
        # At a terminal it shares our process group, so only the process itself can be ended.
        target = process.pid if interactive else -process.pid
        with process, _killed_on_exit(target):
            try:
                output, _ = process.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.kill(target, signal.SIGKILL)
                cause = f"did not answer in {limit:g} s, and was ended"
            else:
                if not process.returncode:
                    return output
                cause = f"failed with status {process.returncode}"
        raise _PluginFailedError(f"{cause}{_stderr_tail(errors)}. {ADVICE}")


def _start(
    context: KubeContext, plugin: ExecConfig, errors: IO[bytes] | None
) -> subprocess.Popen[bytes]:
    """Starts the plug-in. If `errors` is None, the plug-in gets this process's terminal."""
    interactive = errors is None
    spec: Object = {"interactive": interactive}
    if plugin.provide_cluster_info:
        spec["cluster"] = _cluster_info(context.cluster)
    info = {"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec}
    try:
        return subprocess.Popen(
            [plugin.command, *(plugin.args or [])],
            cwd=context.folder,
            env={
                **os.environ,
                **{variable.name: variable.value or "" for variable in plugin.env or []},
                "KUBERNETES_EXEC_INFO": orjson.dumps(info).decode(),
            },
            stdin=None if interactive else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=not interactive,  # so that what it starts can be ended with it
        )
    except (OSError, TypeError, ValueError) as error:
        hint = " ".join((plugin.install_hint or "Install it, or correct its command.").split())
        cause = getattr(error, "strerror", error)
        raise _PluginFailedError(f"cannot be run: {cause}. {hint}") from None


@contextmanager
def _killed_on_exit(target: int) -> Iterator[None]:
    """Kills a process, or with a negative number a group, if this process ends inside the block.
    Even after a SIGKILL, the kernel closes the pipe that the shell is reading."""
    command = ["/bin/sh", "-c", f"read _ || kill -KILL {target}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as shell:
        try:
            yield
        finally:
            shell.communicate(b"\n")


def _stderr_tail(errors: IO[bytes]) -> str:
    """The end of what the plug-in wrote to standard error, on one line."""
    errors.seek(0)
    # Whole words, as the tail of a secret would no longer be recognised and masked.
    words = errors.read().decode(errors="replace").split()[-_MOST_WORDS:]
    return f": {' '.join(words).rstrip('.')}" if words else ""


def _cluster_info(cluster: ClusterEntry) -> Object:
    named = {extension.get("name"): extension.get("extension") for extension in cluster.extensions}
    fields = cluster.model_dump(
        by_alias=True, exclude_defaults=True, exclude={"certificate_authority", "extensions"}
    )
    return fields | {"config": named.get("client.authentication.k8s.io/exec")}


def _credential(context: KubeContext, plugin: ExecConfig, output: bytes) -> Credential:
    try:
        answer = _ExecCredential.model_validate_json(output)
    except ValidationError:
        raise _PluginFailedError(
            "did not print an ExecCredential with a status, as JSON. Run it by hand to see why."
        ) from None
    if answer.api_version != plugin.api_version:
        raise _PluginFailedError(
            f"answered in {answer.api_version}, and the kubeconfig asks for {plugin.api_version}."
            " Correct its apiVersion."
        )
    status = answer.status
    token = (status.token or "").strip()
    pem = "\n".join(filter(None, [status.client_certificate_data, status.client_key_data])).encode()
    if not (token or pem):
        raise _PluginFailedError(f"gave neither a token nor a certificate. {ADVICE}")
    try:
        kubeconfig.check_token(token)
        if pem:
            pools.load_certificate(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), pem)
    except KubeconfigError as error:
        raise _PluginFailedError(f"gave an answer that cannot be used: {error}") from None
    authorization = f"Bearer {token}" if token else ""
    if status.expiration_timestamp:
        return Credential(context, authorization, pem, status.expiration_timestamp.timestamp())
    return Credential(context, authorization, pem)
