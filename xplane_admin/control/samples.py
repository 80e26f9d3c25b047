"""The sample objects that the demo puts in its cluster. Workers reconcile them like any others."""

from collections.abc import Collection
from contextlib import suppress
from importlib import resources

import yaml

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.kube import apply
from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError, NotFoundError
from reconcilers.managed import reconciler, secrets
from reconcilers.providers.postgres import DATABASE_INSTANCE
from reconcilers.resource import crds, meta
from reconcilers.resource.keys import NAMESPACE, SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.resource.phases import Phase

_ADMIN = Key("xplane-system", "postgres-admin")
_LEGACY = Key("xplane-system", "postgres-legacy")

DEFAULTS = {"postgres": "provider.yaml", "sql": "sql.yaml"}
"""For each controller that manages PostgreSQL, the manifest that points it at the server."""

APPLICATION_NEEDS = frozenset({"composition", "kubernetes", "sql"})
"""The controllers behind the composed sample."""
APPLICATION = Key("shop", "storefront")


def set_up(
    client: Client,
    controllers: Collection[str] = ("postgres",),
    *,
    host: str,
    port: int,
    username: str,
    password: str,
) -> None:
    """Stores the PostgreSQL server's credentials, and creates the missing default objects."""
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": _ADMIN.namespace}}
    _create(client, namespace)
    credentials = {"endpoint": host, "port": str(port), "username": username, "password": password}
    secret = {"metadata": _ADMIN._asdict(), "data": secrets.encode(credentials)}
    apply.merge(client, SECRET, secret, apply.unless_unchanged)
    with suppress(NotFoundError):
        client.patch(SECRET, _LEGACY, {"data": secrets.encode({"port": str(port)})})
    for controller in DEFAULTS.keys() & controllers:
        for obj in _read(DEFAULTS[controller]):
            _create(client, obj)
    if APPLICATION_NEEDS.issubset(controllers):
        update_application(client)


def add_samples(client: Client) -> None:
    """Creates the sample claims, and a Secret with a wrong password. Call `set_up` first."""
    admin = client.get(SECRET, _ADMIN)
    expired = admin["data"] | secrets.encode({"password": "expired-last-month"})
    _create(
        client,
        {"apiVersion": "v1", "kind": "Secret", "metadata": _LEGACY._asdict(), "data": expired},
    )
    for obj in _read("claims.yaml"):
        _create(client, obj)


def define_application(client: Client) -> None:
    for obj in _read("application.yaml"):
        _create(client, obj)


def update_application(client: Client) -> None:
    """Brings the sample definition and Composition up to date, unless somebody has edited them."""
    for obj in _read("application.yaml"):
        if obj["kind"] in ("CompositeResourceDefinition", "Composition"):
            current = client.find(_kind(obj), Key.of(obj))
            if current is None or current["metadata"]["generation"] > 1:
                return  # the Composition needs the definition that comes before it
            client.patch(_kind(obj), Key.of(obj), {"spec": obj["spec"]})


def claim_application(client: Client) -> bool:
    """Creates the sample application's claim. Returns False while its kind is not yet served."""
    try:
        for obj in _read("storefront.yaml"):
            _create(client, obj)
    except NotFoundError:
        return False
    return True


def break_samples(client: Client) -> None:
    """Breaks some bound samples, to show failures that occur only after a resource has worked."""
    moved = {"spec": {"providerRef": {"name": "legacy"}}}
    frozen = {
        "metadata": {"annotations": {meta.PAUSED: "true"}},
        "spec": {"forProvider": {"connectionLimit": 100}},
    }
    held = {"metadata": {"finalizers": [reconciler.FINALIZER, "example.org/final-backup"]}}
    scratch = Key("analytics", "scratch")
    changes: dict[Key, Object] = {
        Key("payments", "refunds"): moved,
        Key("shop", "sessions"): frozen,
        scratch: held,
    }
    for key, change in changes.items():
        claim = client.find(POSTGRESQL_INSTANCE.kind, key)
        if claim and dig(claim, "status", "bindingPhase") == Phase.BOUND:
            name = claim["spec"]["resourceRef"]["name"]
            client.patch(DATABASE_INSTANCE.kind, Key("", name), change)
    client.delete(POSTGRESQL_INSTANCE.kind, scratch)
    twin = {
        "apiVersion": DATABASE_INSTANCE.api_version,
        "kind": DATABASE_INSTANCE.name,
        "metadata": {
            "name": "reporting-imported",
            "annotations": {meta.EXTERNAL_NAME: "reporting"},
        },
        "spec": {"providerRef": {"name": "default"}},
    }
    _create(client, twin)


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
