"""A toy provider, and a way to run its loops one pass at a time on the real API server."""

import math
import re
from dataclasses import dataclass, field, replace

from reconcilers import Binding, ClaimKind, ManagedKind, Model, Observation, Result
from reconcilers.kube.client import Query
from reconcilers.kube.events import Recorder
from reconcilers.managed import secrets
from reconcilers.resource import conditions
from reconcilers.resource.keys import EVENT, SECRET, Key
from reconcilers.runtime import plugins
from reconcilers.runtime.controller import ReconcileContext
from tests.support.cluster import unique

API = "toys.example.org/v1"

_PATH = re.compile(r"/(?:api|apis/([^/]+))/\w+(?:/namespaces/[^/]+)?/(\w+)(/[^/]+)?(/\w+)?")
_VERBS = {"GET": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}


class Size(Model):
    size: int = 1


class Parameters(Size):
    colour: str | None = None
    shelf: str | None = None


class Seen(Model):
    size: int


class Wish(Model):
    colour: str | None = None


@dataclass
class Shop:
    """The external system. `failing` maps an operation to the exception that it raises."""

    toys: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)
    failing: dict = field(default_factory=dict)
    during: dict = field(default_factory=dict)
    observed: dict = field(default_factory=dict)
    assigns_names: bool = False

    def call(self, operation):
        self.calls.append(operation)
        self.during.get(operation, lambda: None)()
        if operation in self.failing:
            raise self.failing[operation]


@dataclass
class Toys:
    shop: Shop

    def connect(self, resource):
        self.shop.call("connect")

    def disconnect(self):
        self.shop.call("disconnect")

    def observe(self, resource):
        self.shop.call("observe")
        size = self.shop.toys.get(resource.external_name)
        if size is None:
            return Observation(exists=False)
        found = Observation(
            exists=True,
            up_to_date=size == resource.parameters.size,
            diff=f"its size is {size}",
            at_provider=Seen(size=size),
            connection={"endpoint": resource.external_name},
        )
        return replace(found, **self.shop.observed)

    def create(self, resource):
        self.shop.call("create")
        name = unique("toy") if self.shop.assigns_names else resource.external_name
        self.shop.toys[name] = resource.parameters.size
        return Result(connection={"password": "only-said-once"}, external_name=name)

    def update(self, resource):
        self.shop.call("update")
        self.shop.toys[resource.external_name] = resource.parameters.size

    def delete(self, resource):
        self.shop.call("delete")
        del self.shop.toys[resource.external_name]


def configure(wish, size):
    if wish.colour == "plaid":
        raise ValueError("no toy is plaid")
    return Parameters(size=size.size, colour=wish.colour)


WISH = ClaimKind(API, "Wish", fields=Wish)


def declare(shop, **options):
    shelf = ManagedKind(API, "Shelf", parameters=Size, external=lambda: Toys(shop))
    settings = {"creation_grace": 0, "references": {"shelf": shelf}, **options}
    toy = ManagedKind(
        API, "Toy", parameters=Parameters, at_provider=Seen, external=lambda: Toys(shop), **settings
    )
    return [
        Binding(claim=WISH, resource=toy, class_parameters=Size, configure=configure),
        Binding(claim=WISH, resource=shelf, class_parameters=Size, configure=lambda _, size: size),
    ]


_TOYS, _SHELVES = declare(Shop())
CLAIM, TOY, CLASS = WISH.kind, _TOYS.resource.kind, _TOYS.class_kind
SHELF, SHELF_CLASS = _SHELVES.resource.kind, _SHELVES.class_kind
PROVIDER = replace(TOY, kind="Provider", plural="providers")
CRDS = plugins.assemble([_TOYS, _SHELVES]).crds


class Crash(BaseException):
    """The process dies: nothing catches this, and nothing more is sent."""


class Tap:
    """A transport that records writes, and can run something before or after the nth."""

    def __init__(self, transport):
        self._transport = transport
        self.writes = []
        self.requests = []
        self.before = {}
        self.after = {}

    def __getattr__(self, name):
        return getattr(self._transport, name)

    def send(self, method, path, **options):
        self.requests.append((method, path))
        if method == "GET" or "/events" in path:
            return self._transport.send(method, path, **options)
        number = len(self.writes)
        self.writes.append((method, path))
        self.before.pop(number, lambda: None)()
        response = self._transport.send(method, path, **options)
        self.after.pop(number, lambda: None)()
        return response


def undeclared(controller, requests):
    """What a pass asked for that its controller's rules do not state."""
    asked = set()
    for method, path in requests:
        group, resource, name, sub = _PATH.fullmatch(path).groups("")
        verb = "list" if method == "GET" and not name else _VERBS[method]
        asked.add((group, resource + sub, verb))
    stated = {
        (r.group, it, verb) for r in controller.rules for it in r.resources for verb in r.verbs
    }
    return {request for request in asked - stated if request[1] != "events"}


def crash():
    raise Crash


class World:
    """One test's namespace, Provider and shop."""

    def __init__(self, cluster):
        self.client = cluster.client
        self.namespace = cluster.namespace()
        self.shop = Shop()
        self.tap = Tap(cluster.client.transport)
        self.made = []
        self.options()
        self.credentials = self.add(SECRET, "credentials", stringData={"token": "s3cret-token"})
        reference = self.credentials._asdict()
        self.provider = self.add(PROVIDER, spec={"credentialsSecretRef": reference})

    def options(self, **options):
        self.controllers = plugins.assemble(declare(self.shop, **options)).controllers

    def add(self, kind, name=None, *, metadata=None, **fields):
        key = Key(self.namespace if kind.namespaced else "", name or unique(kind.kind.lower()))
        head = {"apiVersion": kind.api_version, "kind": kind.kind}
        self.client.create(kind, head | {"metadata": key._asdict() | (metadata or {})} | fields)
        self.made.append((kind, key))
        return key

    def toy(self, *, kind=TOY, metadata=None, **spec):
        name = unique("toy")
        defaults = {
            "providerRef": {"name": self.provider.name},
            "reclaimPolicy": "Delete",
            "writeConnectionSecretToRef": {"namespace": self.namespace, "name": name},
        }
        spec = {key: value for key, value in (defaults | spec).items() if value is not None}
        return self.add(kind, name, metadata=metadata, spec=spec)

    def class_(self, *, kind=CLASS, metadata=None, **template):
        defaults = {
            "providerRef": {"name": self.provider.name},
            "writeConnectionSecretsToNamespace": self.namespace,
        }
        return self.add(kind, metadata=metadata, specTemplate=defaults | template)

    def claim(self, *, metadata=None, **spec):
        name = unique("wish")
        spec = {"writeConnectionSecretToRef": {"name": name}, **spec}
        return self.add(CLAIM, name, metadata=metadata, spec=spec)

    def run(self, kind, key, deadline=math.inf):
        """One pass."""
        controller = next(c for c in self.controllers if c.query.kind == kind)
        client = replace(self.client, transport=self.tap)
        events = Recorder(client, controller.name)
        self.tap.requests.clear()
        outcome = controller.reconcile(ReconcileContext(key, client, events, lambda: deadline))
        if kind.group.endswith(".example.org"):
            assert not undeclared(controller, self.tap.requests)
        return outcome

    def settle(self, kind, key):
        """Passes, until one changes nothing. Returns that one's outcome."""
        for _ in range(10):
            before = len(self.tap.writes)
            outcome = self.run(kind, key)
            if len(self.tap.writes) == before:
                return outcome
        raise AssertionError(f"{key} never stops writing: {self.tap.writes[-4:]}")

    def get(self, kind, key):
        return self.client.find(kind, key)

    def condition(self, kind, key, type):
        found = conditions.find(self.get(kind, key), type)
        return found.get("status"), found.get("reason"), found.get("message", "")

    def annotate(self, kind, key, annotations):
        self.client.patch(kind, key, {"metadata": {"annotations": annotations}})

    def secret(self, name):
        found = self.get(SECRET, Key(self.namespace, name))
        return found and secrets.decode(found)

    def reasons(self, key):
        query = Query(EVENT, key.namespace or "default", fields=f"regarding.name={key.name}")
        return {event["reason"] for event in self.client.items(query)}

    def clean_up(self):
        """Classes are cluster-wide, so one test's must not be chosen in the next."""
        for kind, key in self.made:
            if kind in (CLASS, SHELF_CLASS):
                self.client.delete(kind, key)


def ref(kind, key):
    return {"apiVersion": kind.api_version, "kind": kind.kind, "name": key.name}
