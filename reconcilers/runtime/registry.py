"""The current controllers: the declared ones, and those that objects such as XRDs spawn."""

from collections.abc import Callable, Sequence

import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.watch import ListWatch
from reconcilers.resource.keys import Key, Object
from reconcilers.runtime.controller import Controller

log = structlog.get_logger(__name__)


class ControllerRegistry:
    """Lists the current controllers. The dispatcher and each worker keep their own registry from
    the same watches. A worker that lags takes no key of a controller that it does not know yet."""

    def __init__(self, client: Client, declared: Sequence[Controller]) -> None:
        self._declared = declared
        self._dynamic: list[_DynamicControllers] = []
        self._watches: list[ListWatch] = []
        for parent in declared:
            if parent.query and parent.spawns:
                for query in client.narrow(parent.query):
                    self._dynamic.append(sink := _DynamicControllers(parent.spawns))
                    self._watches.append(ListWatch(client, query, sink))

    def start(self) -> None:
        for watch in self._watches:
            watch.start()

    def stop(self) -> None:
        for watch in self._watches:
            watch.stop()

    def current(self) -> dict[str, Controller]:
        spawned = [c for sink in self._dynamic for each in sink.members.values() for c in each]
        return {controller.name: controller for controller in (*spawned, *self._declared)}


class _DynamicControllers:
    def __init__(self, spawns: Callable[[Object], Sequence[Controller]]) -> None:
        # Replaced whole, never changed, so that any thread may read it.
        self.members: dict[Key, Sequence[Controller]] = {}
        self._spawns = spawns

    def changed(self, obj: Object, *, listed: bool) -> None:
        try:
            self.members = {**self.members, Key.of(obj): self._spawns(obj)}
        except Exception:
            # One malformed object must not stop the rest. Its reconcile will report the error.
            log.exception("cannot make its controllers", key=str(Key.of(obj)))

    def deleted(self, obj: Object) -> None:
        self.members = {key: each for key, each in self.members.items() if key != Key.of(obj)}

    def synced(self) -> None:
        pass

    def failed(self, error: Exception) -> None:
        """Does nothing: the spawning controller watches the same kind, and reports the failure."""
