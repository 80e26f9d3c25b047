"""The reference provider's twin: the same Network, written on the public API of `reconcilers`."""

import json
import select
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

from reconcilers import ManagedResource, Model, Observation, Provider, Reference, Result

PROVIDER = Provider(cluster="twin.example.org/v1alpha1", namespaced="twin.m.example.org/v1alpha1")

has_timed_out = threading.Event()
"""While this is set, a call gives up on its answer."""


class Parameters(Model):
    size: int | None = None
    tier: str | None = None
    parent_id: str | None = None
    peer_ids: list[str] | None = None


class Seen(Model):
    id: str
    size: int
    tier: str
    state: str


class Networks:
    def __init__(self, url, assigns_ids):
        self._http = HTTPConnection(urlsplit(url).netloc)
        self._assigns_ids = assigns_ids

    def connect(self, network):
        self._network = network
        self._call("connect", network)

    def observe(self, network):
        answer = self._call("observe", network) if network.external_name else {}
        if not (found := answer.get("resource")):
            return Observation(exists=False)
        state = found["state"]
        return Observation(
            exists=True,
            up_to_date=all(found.get(name) == value for name, value in _settings(network).items()),
            ready=state == "available",
            message="" if state in ("creating", "deleting") else f"the network is {state}",
            at_provider=Seen(id=answer["id"], size=found["size"], tier=found["tier"], state=state),
            late_init=Parameters(tier=found["tier"]),
            connection=answer["connection"],
        )

    def create(self, network):
        answer = self._call("create", network, _settings(network))
        return Result(external_name=answer["id"], connection=answer["connection"])

    def update(self, network):
        return Result(connection=self._call("update", network, _settings(network))["connection"])

    def delete(self, network):
        self._call("delete", network)

    def disconnect(self):
        try:
            self._call("disconnect", self._network)
        finally:
            self._http.close()

    def _call(self, verb, network, parameters=None):
        request = {
            "verb": verb,
            "namespace": network.namespace,
            "name": network.name,
            "id": "" if verb == "create" and self._assigns_ids else network.external_name,
            "token": network.credentials.get("credentials", ""),
            "parameters": parameters,
        }
        self._http.request("POST", "/", json.dumps(request).encode())
        while not select.select([self._http.sock], [], [], 0.02)[0]:
            if has_timed_out.is_set() and verb != "disconnect":
                self._http.close()
                raise TimeoutError
        answer = json.load(self._http.getresponse())
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer


def _settings(network):
    given = network.parameters.model_dump(by_alias=True)
    return {name: value for name, value in given.items() if value not in (None, [])}


def declare(url="", *, naming="name", **options):
    """`naming` is as for `ReferenceProvider`."""
    return ManagedResource(
        PROVIDER,
        "Network",
        parameters=Parameters,
        at_provider=Seen,
        external=lambda: Networks(url, assigns_ids=naming == "assigned"),
        assigns_external_name=naming == "assigned",
        safe_to_recreate=naming == "deterministic",
        references={
            "parent_id": "Network",
            "peer_ids": Reference("Network", ref="peerIdRefs", selector="peerIdSelector"),
        },
        **options,
    )
