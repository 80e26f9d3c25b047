"""Loads an untrusted kubeconfig, such as one from a Secret.

A kubeconfig can run commands and read files with the rights of the process that loads it. So only
the fields listed here are accepted, and any other field is refused by name.
"""

import re

from reconcilers.kube import kubeconfig
from reconcilers.kube.config import KubeContext
from reconcilers.kube.errors import ConfigError
from reconcilers.kube.kubeconfig import ClusterEntry, KubeconfigError, UserEntry
from reconcilers.resource import parsing
from reconcilers.resource.keys import Object

MAX_SIZE = 256 * 1024
MAX_ANSWER_MIB = 16  # an API server takes no object over 3

_ALLOWED = {
    "cluster": {
        *("server", "certificate-authority-data", "insecure-skip-tls-verify", "tls-server-name"),
        *("proxy-url", "disable-compression", "extensions"),
    },
    "user": {"token", "client-certificate-data", "client-key-data", "extensions"},
    "context": {"cluster", "user", "namespace", "extensions"},
}
_WHY_NOT = {
    "exec": "would run a command on the worker",
    "auth-provider": "would run a plug-in on the worker",
    "tokenFile": "names a file of the worker: use token",
    **{
        field: f"names a file of the worker: use {field}-data"
        for field in ("certificate-authority", "client-certificate", "client-key")
    },
}
_ADDRESS = r"://[\w.:\[\]-]+(/[\w./:~-]*)?"
_SOURCE = "the kubeconfig"


def load(text: str) -> KubeContext:
    """Loads the kubeconfig's current context, or its only one. Contacts no cluster."""
    data = text.encode(errors="surrogateescape")  # as a Secret held it, which may be UTF-16
    try:
        if len(data) > MAX_SIZE:
            raise KubeconfigError(f"it is larger than {MAX_SIZE // 1024} KiB")
        return _context(kubeconfig.parse(data, parsing.Limits(aliases=False)))
    except KubeconfigError as error:
        raise ConfigError(f"cannot use {_SOURCE}: {error}") from None


def _entries(document: Object, section: str) -> dict[str, Object]:
    entries = kubeconfig.entries(document, section)
    for name, entry in entries.items():
        for field in entry:
            if field not in _ALLOWED[section]:
                why = _WHY_NOT.get(field, "is not supported")
                raise KubeconfigError(f"{field}, in {section} {name}, {why}")
    return entries


def _pick(entries: dict[str, Object], section: str, name: str) -> Object:
    if name not in entries:
        raise KubeconfigError(f"it has no {section} named {name}")
    return entries[name]


def _context(document: Object) -> KubeContext:
    if not document:
        raise KubeconfigError(f"{kubeconfig.NOT_A_KUBECONFIG}: it is empty")
    clusters, users, contexts = (_entries(document, section) for section in kubeconfig.SECTIONS)
    current = document.get("current-context") or (len(contexts) == 1 and next(iter(contexts)))
    if not current:
        raise KubeconfigError("it has no current context")
    context = _pick(contexts, "context", name := str(current))
    cluster_name, user_name = str(context.get("cluster", "")), str(context.get("user", ""))
    cluster = ClusterEntry.read(_pick(clusters, "cluster", cluster_name), f"cluster {cluster_name}")
    user = UserEntry.read(_pick(users, "user", user_name) if user_name else {}, f"user {user_name}")

    # With plain HTTP or a query, the author could aim the worker at services that are not clusters.
    if not re.fullmatch(f"https{_ADDRESS}", cluster.server):
        raise KubeconfigError("its server must be an https:// URL, with no user or query")
    if cluster.proxy_url and not re.fullmatch(f"https?{_ADDRESS}", cluster.proxy_url):
        raise KubeconfigError("its proxy-url must be an http:// or https:// URL, with no user")
    kubeconfig.check_token(user.token)
    return KubeContext(
        name,
        cluster,
        user,
        _SOURCE,
        user_name,
        uses_environment_proxy=False,
        max_answer_mib=MAX_ANSWER_MIB,
    )
