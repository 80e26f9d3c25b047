"""Finding clusters and credentials: a kubeconfig, or a pod's service account."""

import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from kubernetes import client, config
from kubernetes.config import kube_config

from reconcilers.kube.errors import ConfigError

IN_CLUSTER = "in-cluster"

# The library lets through whatever a malformed file happens to provoke.
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


@dataclass(frozen=True)
class Context:
    """A loaded context. `configuration` is the kubernetes library's, and refreshes its token."""

    name: str
    configuration: Any
    certificates: ssl.SSLContext | None = None
    """Already loaded, for a context whose certificates are in no file."""
    max_answer_mib: int | None = None
    """For a server that somebody else chose, which could answer without end."""


def load(kubeconfig: str | None = None, context: str | None = None) -> Context:
    """Loads a context, by default the current one, without contacting its cluster.

    The file is `kubeconfig`, else $KUBECONFIG, else ~/.kube/config; with none of those, a pod's
    service account is used. The file is never written to.
    """
    paths = kubeconfig or os.environ.get("KUBECONFIG") or ""
    default = Path("~/.kube/config").expanduser()
    in_pod = not paths and "KUBERNETES_SERVICE_HOST" in os.environ and not default.exists()
    paths = paths or str(default)
    source = "the pod's service account" if in_pod else f"kubeconfig {paths}"
    try:
        return _from_pod(context) if in_pod else _from_files(paths, context)
    except yaml.YAMLError as error:
        # The parser's own text quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML at line {mark.line + 1}" if mark else "not valid YAML"
    except config.ConfigException as error:
        # The library names a node by printing it, credentials included.
        cause = str(error).partition(" in ")[0]
    except OSError as error:
        cause = error.strerror or str(error)
    except _MALFORMED:
        cause = "it does not have the shape of a kubeconfig"
    raise ConfigError(f"cannot use {source}: {cause}")


def _from_pod(context: str | None) -> Context:
    configuration = client.Configuration()
    config.load_incluster_config(configuration)
    return Context(context or IN_CLUSTER, configuration)


def _from_files(paths: str, context: str | None) -> Context:
    merged = kube_config.KubeConfigMerger(paths).config
    if merged is None:
        raise ConfigError(f"cannot use kubeconfig {paths}: no such file")
    known = [entry["name"] for entry in merged.value["contexts"]]
    name = context or merged.safe_get("current-context")
    if name not in known:
        wanted = f"no context named {name}" if name else "no current context"
        raise ConfigError(
            f"cannot use kubeconfig {paths}: {wanted} (it has: {', '.join(known) or 'none'})"
        )
    configuration = client.Configuration()
    configuration.host = ""
    kube_config.KubeConfigLoader(merged, name, config_base_path=None).load_and_set(configuration)
    if not configuration.host.startswith(("https://", "http://")):
        raise ConfigError(f"cannot use kubeconfig {paths}: context {name} has no server URL")
    return Context(name, configuration)
