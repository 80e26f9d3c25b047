"""Finding clusters and credentials: a kubeconfig, or a pod's service account."""

import base64
import ipaddress
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from reconcilers.kube.cluster_settings import ClusterSettings, from_extensions
from reconcilers.kube.errors import ConfigError
from reconcilers.kube.kubeconfig import (
    SECTIONS,
    ClusterEntry,
    KubeconfigError,
    UserEntry,
    check_token,
    entries,
    parse,
)
from reconcilers.resource.keys import Object

IN_CLUSTER = "in-cluster"
POD = "the pod's service account"
POD_AUTHORITY_FILE = "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt"
POD_TOKEN_FILE = "/var/run/secrets/kubernetes.io/serviceaccount/token"


@dataclass(frozen=True)
class KubeContext:
    """A snapshot of a kubeconfig context. `cluster` and `user` hold the content of its files."""

    name: str
    cluster: ClusterEntry
    user: UserEntry
    source: str
    """Where the user is defined, for messages: `kubeconfig /home/me/.kube/config`."""
    user_name: str = ""
    folder: Path | None = None
    """The folder of the file that defines the user."""
    uses_environment_proxy: bool = True
    max_answer_mib: int | None = None
    """Limits the size of answers from an untrusted server, which could send data without end."""
    settings: ClusterSettings = field(default_factory=ClusterSettings)
    reread: Callable[[], "KubeContext"] | None = field(default=None, compare=False)
    """Reads the context from its files again, or raises `ConfigError`."""

    @property
    def server(self) -> str:
        return self.cluster.server.rstrip("/")

    @property
    def is_loopback(self) -> bool:
        host = urlsplit(self.server).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @property
    def user_title(self) -> str:
        return f"user {self.user_name} in {self.source}" if self.user_name else self.source


def load(kubeconfig: str | None = None, context: str | None = None) -> KubeContext:
    """Loads a context, by default the current one. Contacts no cluster.

    The file is `kubeconfig`, else $KUBECONFIG, else ~/.kube/config; with none of those, a pod's
    service account is used. The file is never written to.
    """
    paths = kubeconfig or os.environ.get("KUBECONFIG") or ""
    default = Path("~/.kube/config").expanduser()
    if not paths and "KUBERNETES_SERVICE_HOST" in os.environ and not default.exists():
        return _from_pod(context or IN_CLUSTER)
    return _Files(paths or str(default)).context(context)


def from_document(path: Path, document: Object) -> KubeContext:
    """The only context of a parsed kubeconfig, else its current one. Raises `KubeconfigError`."""
    names = list(entries(document, "context"))
    found = _context({path: document}, names[0] if len(names) == 1 else None)
    # kubectl writes the users last, so this is how most half-written files look.
    if found.user_name and found.user_name not in entries(document, "user"):
        raise KubeconfigError(f"it has no user named {found.user_name}, for context {found.name}")
    return found


def _from_pod(name: str) -> KubeContext:
    host, port = (os.environ.get(f"KUBERNETES_SERVICE_{part}") for part in ("HOST", "PORT"))
    if not (host and port):
        raise ConfigError(f"cannot use {POD}: KUBERNETES_SERVICE_HOST or its _PORT is empty")
    cluster = {
        "server": f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}",
        "certificate-authority": POD_AUTHORITY_FILE,
    }
    user = {"tokenFile": POD_TOKEN_FILE}
    try:
        return KubeContext(
            name,
            _with_authority(ClusterEntry.read(cluster, POD), Path()),
            _with_credentials(UserEntry.read(user, POD), Path()),
            POD,
            reread=lambda: _from_pod(name),
        )
    except KubeconfigError as error:
        raise ConfigError(f"cannot use {POD}: {error}") from None


class _Files:
    """The files of one KUBECONFIG. As in kubectl, the first file to define a name wins."""

    def __init__(self, paths: str) -> None:
        self._title = paths
        self._paths = [Path(p).expanduser().absolute() for p in paths.split(os.pathsep) if p]
        self._parsed: dict[Path, tuple[bytes, Object]] = {}

    def context(self, name: str | None) -> KubeContext:
        try:
            documents = {path: self._document(path) for path in self._paths if path.exists()}
            if not any(documents.values()):
                raise KubeconfigError("it is empty" if documents else "no such file")
            found = _context(documents, name)
        except OSError as error:
            raise ConfigError(f"cannot use kubeconfig {self._title}: {error.strerror}") from None
        except KubeconfigError as error:
            raise ConfigError(f"cannot use kubeconfig {self._title}: {error}") from None
        # By name, so that `kubectl config use-context` cannot redirect a running process.
        return replace(found, reread=lambda: self.context(found.name))

    def _document(self, path: Path) -> Object:
        known = self._parsed.get(path)
        if known and not path.is_file():  # a pipe can be read only once
            return known[1]
        data = path.read_bytes()
        if not known or known[0] != data:
            try:
                known = self._parsed[path] = data, parse(data)
            except KubeconfigError as error:
                which = f"{path}: " if len(self._paths) > 1 else ""
                raise KubeconfigError(f"{which}{error}") from None
        return known[1]


def _context(documents: dict[Path, Object], name: str | None) -> KubeContext:
    clusters, users, contexts = (_merged(documents, section) for section in SECTIONS)
    current = (document.get("current-context") for document in documents.values())
    name = name or str(next(filter(None, current), ""))
    if name not in contexts:
        wanted = f"no context named {name}" if name else "no current context"
        raise KubeconfigError(f"{wanted} (it has: {', '.join(contexts) or 'none'})")
    context_file, fields = contexts[name]
    extensions = documents[context_file].get("extensions"), fields.get("extensions")
    cluster_name, user_name = str(fields.get("cluster", "")), str(fields.get("user", ""))

    if cluster_name not in clusters:
        raise KubeconfigError(f"it has no cluster named {cluster_name}, for context {name}")
    cluster_file, fields = clusters[cluster_name]
    cluster = ClusterEntry.read(fields, f"cluster {cluster_name}")
    if not _is_url(cluster.server):
        raise KubeconfigError(f"context {name} has no server URL of the form https://HOST:PORT")

    user_file, fields = users.get(user_name, (context_file, {}))
    user = UserEntry.read(fields, f"user {user_name}")
    if (user.as_uid or user.as_groups or user.as_user_extra) and not user.as_user:
        raise KubeconfigError(
            f"user {user_name} has as-groups, as-uid or as-user-extra, and so needs `as` too"
        )
    return KubeContext(
        name,
        _with_authority(cluster, cluster_file.parent),
        _with_credentials(user, user_file.parent),
        f"kubeconfig {user_file}",
        user_name,
        user_file.parent,
        settings=from_extensions([extensions[0], cluster.extensions, extensions[1]]),
    )


def _merged(documents: dict[Path, Object], section: str) -> dict[str, tuple[Path, Object]]:
    merged: dict[str, tuple[Path, Object]] = {}
    for path, document in documents.items():
        for name, fields in entries(document, section).items():
            merged.setdefault(name, (path, fields))
    return merged


def _is_url(server: str) -> bool:
    try:
        url = urlsplit(server)
        is_addressed = bool(url.hostname) and url.port != 0  # reading the port checks it
    except ValueError:
        return False
    return url.scheme in ("http", "https") and is_addressed and server.isprintable()


def _with_authority(cluster: ClusterEntry, folder: Path) -> ClusterEntry:
    named = cluster.certificate_authority and cluster.server.startswith("https:")
    if cluster.certificate_authority_data or not named:
        return cluster
    data = _read("certificate-authority", folder / cluster.certificate_authority)
    return cluster.model_copy(
        update={"certificate_authority_data": base64.b64encode(data).decode()}
    )


def _with_credentials(user: UserEntry, folder: Path) -> UserEntry:
    read: Object = {"token": user.token}
    if user.token_file:
        try:
            data = _read("tokenFile", folder / user.token_file)
            read["token"] = data.decode("utf-8-sig", "replace").strip()
            read["token_file"] = str(folder / user.token_file)
        except KubeconfigError:
            if not user.token:  # as in kubectl, `token` stands in for a file that cannot be read
                raise
            read["token_file"] = ""
    check_token(read["token"])
    for name in ("client_certificate", "client_key"):
        if (file := getattr(user, name)) and not getattr(user, f"{name}_data"):
            data = _read(name.replace("_", "-"), folder / file)
            read[f"{name}_data"] = base64.b64encode(data).decode()
    return user.model_copy(update=read)


def _read(field_name: str, path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise KubeconfigError(f"cannot read its {field_name}, {path}: {cause}") from None
    if not data.strip():
        raise KubeconfigError(f"its {field_name}, {path}, is empty")
    return data
