"""What the demo puts in its cluster. The workers reconcile these like anything else."""

from contextlib import suppress
from importlib import resources

import yaml

from reconcilers.kube import applicators
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError, NotFoundError
from reconcilers.managed import secrets
from reconcilers.resource import crds
from reconcilers.resource.keys import NAMESPACE, SECRET, Key, Kind, Object

_ADMIN = Key("xplane-system", "postgres-admin")
_LEGACY = Key("xplane-system", "postgres-legacy")


def set_up(client: Client, *, host: str, port: int, username: str, password: str) -> None:
    """A Provider for the server and a default class, unless they exist, and fresh credentials."""
    for obj in _read("provider.yaml"):
        _create(client, obj)
    credentials = {"endpoint": host, "port": str(port), "username": username, "password": password}
    secret = {"metadata": _ADMIN._asdict(), "data": secrets.encode(credentials)}
    applicators.patching(client, SECRET, secret, applicators.unless_unchanged)
    with suppress(NotFoundError):
        client.patch(SECRET, _LEGACY, {"data": secrets.encode({"port": str(port)})})


def add_samples(client: Client) -> None:
    """Call it after `set_up`."""
    admin = client.get(SECRET, _ADMIN)
    expired = admin["data"] | secrets.encode({"password": "expired-last-month"})
    _create(
        client,
        {"apiVersion": "v1", "kind": "Secret", "metadata": _LEGACY._asdict(), "data": expired},
    )
    for obj in _read("claims.yaml"):
        _create(client, obj)


def _read(name: str) -> list[Object]:
    text = resources.files(__package__).joinpath("manifests", name).read_text()
    return list(yaml.safe_load_all(text))


def _create(client: Client, obj: Object) -> None:
    with suppress(ConflictError):
        client.create(_kind(obj), obj)


def _kind(obj: Object) -> Kind:
    for core in (NAMESPACE, SECRET):
        if core.matches(obj):
            return core
    return crds.kind_of(obj["apiVersion"], obj["kind"], namespaced="namespace" in obj["metadata"])
