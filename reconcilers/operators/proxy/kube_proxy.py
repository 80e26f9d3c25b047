"""The proxy for one run of a program."""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import orjson

from reconcilers.operators.context import Context
from reconcilers.operators.proxy.cluster_scoped import ClusterScopedPolicy
from reconcilers.operators.proxy.messages import Answer, RefusedError, Request
from reconcilers.operators.proxy.ownership import Ownership
from reconcilers.operators.proxy.scope import Scope
from reconcilers.operators.proxy.server import Server
from reconcilers.operators.proxy.upstream import Upstream
from reconcilers.operators.proxy.writes import Writes
from reconcilers.resource.keys import Object
from reconcilers.runtime.controller import ReconcileExpiredError

_STREAMS = ("exec", "attach", "portforward")


class KubeProxy:
    """Serves the Kubernetes API on loopback during a `with` block, to whoever has `kubeconfig`.

    Requests go on with the worker's credentials, which the program never sees. Reads are live, as
    everywhere in the framework: nothing is cached.

    What the program creates is tied to the reconciled object, unless `skip` says no. With `adopt`,
    so is an existing object that it applies. Without `adopt`, the program can untie an object by
    removing its owner. `skip` may be given only a type and metadata.

    Without `other_namespaces`, the program of a namespaced object is kept to that namespace. It may
    read cluster-scoped objects, and write those that are like the ones that `fixed` returns: what
    the program would make with an empty spec. `fixed` is called only for such a write.
    """

    kubeconfig: Path
    token: str

    def __init__(
        self,
        ctx: Context[Any],
        *,
        other_namespaces: bool = False,
        skip: Callable[[Object], bool] = lambda obj: False,
        adopt: bool = True,
        fixed: Callable[[], Iterable[Object]] = list,
    ) -> None:
        self.refusals: list[str] = []
        self.secrets: list[Any] = []
        """The requests and answers about Secrets that were JSON, so that they can be masked."""
        self._ctx = ctx
        kept_to = "" if other_namespaces else ctx.namespace
        self._scope = Scope(ctx.client, kept_to)
        self._upstream = Upstream(ctx.client)
        self._ownership = Ownership(ctx.object, ctx.operator, skip, adopt)
        self._writes = Writes(
            self._upstream,
            self._ownership,
            ClusterScopedPolicy(ctx.client, ctx.object, fixed) if kept_to else None,
        )

    @property
    def written(self) -> list[Object]:
        """What was created or changed and not then deleted, as the cluster last answered."""
        return list(self._writes.written.values())

    @property
    def owned(self) -> list[Object]:
        """Those of `written` that belong to the reconciled object."""
        return list(filter(self._ownership.owns, self.written))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            file = stack.enter_context(
                tempfile.NamedTemporaryFile(prefix="kubeconfig-", dir=self._ctx.workdir)
            )
            server = Server(self._answer, self.refusals.append)
            stack.callback(server.close)
            stack.callback(self._upstream.close)
            file.write(orjson.dumps(server.kubeconfig(self._ctx.namespace or "default")))
            file.flush()
            self.kubeconfig, self.token = Path(file.name), server.token
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def _answer(self, request: Request) -> Answer:
        try:
            self._ctx.check()
        except ReconcileExpiredError as error:
            raise RefusedError(str(error)) from None
        self._note_secrets(request, request.body)  # a refusal may quote them
        self._scope.check(request)
        target = request.target
        if request.handshake and target and target.subresource in _STREAMS:
            return self._upstream.upgrade(request)
        if request.method == "GET" or not target:
            answer = self._upstream.forward(request)
        else:
            answer = self._writes.send(request, target)
        self._note_secrets(request, answer.body)
        return answer

    def _note_secrets(self, request: Request, body: object) -> None:
        if request.target and request.target.resource == "secrets" and isinstance(body, bytes):
            with suppress(orjson.JSONDecodeError):
                self.secrets.append(orjson.loads(body))
