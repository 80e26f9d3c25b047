"""A record of the operator's calls, kept by a proxy between the operator and the cluster."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ApiError
from reconcilers.operators.proxy import bodies
from reconcilers.operators.proxy.messages import Answer, Request, Target
from reconcilers.operators.proxy.server import Server
from reconcilers.operators.proxy.upstream import Upstream
from reconcilers.resource.keys import Key, Object

# Every operator writes these as it runs, and they are none of a sample's doing.
_ROUTINE = ("events", "leases", "selfsubjectaccessreviews", "selfsubjectreviews")


@dataclass(frozen=True)
class Write:
    method: str
    target: Target
    at: float
    version: int
    """The object's resourceVersion afterwards, which counts up on the sandbox. 0 for a deletion."""

    def __str__(self) -> str:
        return f"{self.method} {self.target}/{self.target.subresource}".rstrip("/")


@dataclass(frozen=True)
class Child:
    """An object that the operator has created."""

    path: str
    object: Object


class Recorder:
    """Passes calls on as `client`. The lists only grow, until a check clears them."""

    def __init__(self, client: Client) -> None:
        self.reads: list[Target] = []
        self.writes: list[Write] = []
        self.children: dict[str, Child] = {}
        self.forbidden: list[str] = []
        self.after_write: Callable[[Write], None] = lambda write: None
        """Is called once the cluster has stored a write, and before the operator learns that."""
        self._upstream = Upstream(client)
        self.server = Server(self._answer)

    def close(self) -> None:
        self._upstream.close()
        self.server.close()
        self._upstream.client.close()

    def _answer(self, request: Request) -> Answer:
        try:
            return self._record(request)
        except ApiError as error:
            if error.status == 403:
                self.forbidden.append(" ".join(str(error).split()))
            raise

    def _record(self, request: Request) -> Answer:
        target = request.target
        if not target or target.plural in _ROUTINE:
            return self._upstream.forward(request)
        if request.method == "GET" or bodies.is_dry_run(request):
            self.reads.append(target)
            return self._upstream.forward(request)
        answer, stored = self._upstream.write(request)
        if answer.status == 201 and not target.subresource and stored["metadata"].get("uid"):
            path = request.path if target.name else f"{request.path}/{Key.of(stored).name}"
            self.children[path] = Child(path, stored)
        version = 0 if request.method == "DELETE" else version_of(stored)
        self.writes.append(write := Write(request.method, target, time.monotonic(), version))
        self.after_write(write)
        return answer


def version_of(obj: Object) -> int:
    return int(obj.get("metadata", {}).get("resourceVersion") or 0)
