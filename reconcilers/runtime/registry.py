"""Which controllers there are right now: the declared ones, and those that objects spawn."""

from collections.abc import Callable, Sequence

import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.watch import ListWatch
from reconcilers.resource.keys import Key, Object
from reconcilers.runtime.controller import Controller

log = structlog.get_logger(__name__)


class ControllerRegistry:
    """Dispatch and each worker keep one, so they agree without telling each other. A worker that
    lags takes no key of a controller that it does not know yet."""

    def __init__(self, client: Client, declared: Sequence[Controller]) -> None:
        self._declared = declared
        self._broods: list[_DynamicControllers] = []
        self._watches: list[ListWatch] = []
        for parent in declared:
            if parent.query and parent.spawns:
                for query in client.narrow(parent.query):
                    self._broods.append(brood := _DynamicControllers(parent.spawns))
                    self._watches.append(ListWatch(client, query, brood))

    def start(self) -> None:
        for watch in self._watches:
            watch.start()

    def stop(self) -> None:
        for watch in self._watches:
            watch.stop()

    def current(self) -> dict[str, Controller]:
        spawned = [c for brood in self._broods for each in brood.members.values() for c in each]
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
            # One odd object must not stop the rest. Its own pass will say what is wrong.
            log.exception("cannot make its controllers", key=str(Key.of(obj)))

    def deleted(self, obj: Object) -> None:
        self.members = {key: each for key, each in self.members.items() if key != Key.of(obj)}

    def synced(self) -> None:
        pass

    def failed(self, error: Exception) -> None:
        """The parent watches the same kind, and reports this."""
