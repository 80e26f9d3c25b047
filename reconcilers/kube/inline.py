"""A kubeconfig that somebody else wrote, such as one from a Secret.

A kubeconfig can run commands and read files as whoever loads it. So the kubernetes library never
sees this one: only the fields listed here are read, and any other is refused by name.
"""

import base64
import re
import ssl
import tempfile
from pathlib import Path
from typing import Any

import yaml
from kubernetes import client

from reconcilers.kube.config import Context
from reconcilers.kube.errors import ConfigError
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


class _RefusedError(Exception):
    """Its text names fields, and never holds a value."""


class _Loader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        # Merged into each other, a few hundred bytes of aliases can fill the memory.
        if self.check_event(yaml.AliasEvent):
            raise _RefusedError("it uses YAML aliases")
        return super().compose_node(parent, index)


def load(text: str) -> Context:
    """Its current context, or its only one. Contacts nothing."""
    try:
        return _context(_parse(text))
    except _RefusedError as error:
        cause = str(error)
    except yaml.YAMLError as error:
        # The parser's own text quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML at line {mark.line + 1}" if mark else "not valid YAML"
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        cause = "it does not have the shape of a kubeconfig"
    raise ConfigError(f"cannot use the kubeconfig: {cause}")


def _parse(text: str) -> Object:
    if len(text) > MAX_SIZE:
        raise _RefusedError(f"it is larger than {MAX_SIZE // 1024} KiB")
    document: Object = yaml.load(text, _Loader)
    return document


def _entries(document: Object, section: str) -> dict[str, Object]:
    entries = {item["name"]: item.get(section) or {} for item in document.get(f"{section}s") or []}
    for name, entry in entries.items():
        for field, value in entry.items():
            if field not in _ALLOWED[section] and value not in (None, ""):
                why = _WHY_NOT.get(field, "is not supported")
                raise _RefusedError(f"{field}, in {section} {name}, {why}")
    return entries


def _pick(entries: dict[str, Object], section: str, name: str) -> Object:
    if name not in entries:
        raise _RefusedError(f"it has no {section} named {name}")
    return entries[name]


def _context(document: Object) -> Context:
    clusters, users, contexts = (_entries(document, section) for section in _ALLOWED)
    name = document.get("current-context") or (len(contexts) == 1 and next(iter(contexts)))
    if not name:
        raise _RefusedError("it has no current context")
    context = _pick(contexts, "context", name)
    cluster = _pick(clusters, "cluster", context["cluster"])
    user = _pick(users, "user", context["user"]) if context.get("user") else {}

    settings = client.Configuration()
    settings.host = cluster.get("server", "").rstrip("/")
    # Plain HTTP, or a query, would let it aim the worker at services that are not clusters.
    if not re.fullmatch(f"https{_ADDRESS}", settings.host):
        raise _RefusedError("its server must be an https:// URL, with no user or query")
    settings.proxy, settings.no_proxy = cluster.get("proxy-url"), ""
    if settings.proxy and not re.fullmatch(f"https?{_ADDRESS}", settings.proxy):
        raise _RefusedError("its proxy-url must be an http:// or https:// URL, with no user")
    settings.tls_server_name = cluster.get("tls-server-name") or None
    settings.verify_ssl = cluster.get("insecure-skip-tls-verify") is not True
    if token := (user.get("token") or "").strip():
        if not re.fullmatch(r"[!-~]+", token):
            raise _RefusedError("its token holds a space, or a character that is not ASCII")
        settings.api_key = {"BearerToken": f"Bearer {token}"}
    return Context(name, settings, _certificates(cluster, user), MAX_ANSWER_MIB)


def _certificates(cluster: Object, user: Object) -> ssl.SSLContext:
    try:
        authority = base64.b64decode(cluster.get("certificate-authority-data") or "").decode()
        tls = ssl.create_default_context(cadata=authority or None)
    except (OSError, ValueError):
        raise _RefusedError("certificate-authority-data is not a PEM certificate") from None
    pair = [user.get(f"client-{part}-data") or "" for part in ("certificate", "key")]
    if any(pair):
        # The ssl module takes a key only from a file.
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "client.pem")
            try:
                file.write_bytes(b"\n".join(map(base64.b64decode, pair)))
                tls.load_cert_chain(file, password="")  # with none, it would ask at the terminal
            except (ssl.SSLError, ValueError):
                raise _RefusedError(
                    "client-certificate-data and client-key-data are not a PEM pair"
                ) from None
    return tls
