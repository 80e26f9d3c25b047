"""What is known of one cluster's kinds, from whichever source the credentials allow."""

from reconcilers.kube.client import Client
from xplane_admin.mirror.watch.definitions import Definitions, Discovery
from xplane_admin.mirror.watch.feeds import Feed, Inbox
from xplane_admin.mirror.watch.messages import ClusterStatus, Defined, DefinitionChanged, Discovered


class Catalog:
    def __init__(self, client: Client, inbox: Inbox) -> None:
        self._client = client
        self._inbox = inbox
        self._watch = Definitions(inbox)
        self._discovery: Discovery | None = None
        self._crds: dict[str, Defined] = {}
        self._discovered: Discovered | None = None
        self._is_complete = False
        self._has_changed = False
        self.error = ""

    def start(self) -> None:
        self._watch.start(self._client)

    def stop(self) -> None:
        self._watch.stop()
        self._stop_discovery()

    @property
    def unread(self) -> dict[str, str]:
        """The API groups whose kinds are not known, and why."""
        return self._discovered.unread if self._discovered else {}

    @property
    def reads_crds(self) -> bool:
        return not self._discovery

    def take_change(self) -> list[Defined] | None:
        """All kinds if they have changed since the last call, or else None. Waits for a complete
        list, because only that proves that a kind is gone."""
        if not (self._is_complete and self._has_changed):
            return None
        self._has_changed = False
        return self._discovered.kinds if self._discovered else list(self._crds.values())

    def handle(self, feed: Feed, message: DefinitionChanged | Discovered | ClusterStatus) -> None:
        if feed.stopped.is_set():
            return
        if isinstance(message, DefinitionChanged):
            self._define(message)
        elif isinstance(message, Discovered):
            self._has_changed |= message != self._discovered
            self._discovered = message
        elif feed is self._watch and message.forbidden:
            self._start_discovery()
        elif feed is self._discovery or not (self._discovery and message.error):
            self._has_changed |= not self._is_complete
            self.error, self._is_complete = message.error, not message.error
            if feed is self._watch:
                self._stop_discovery()

    def _define(self, change: DefinitionChanged) -> None:
        self._has_changed |= self._crds.get(change.name) != change.defined
        if change.defined:
            self._crds[change.name] = change.defined
        else:
            self._crds.pop(change.name, None)

    def _start_discovery(self) -> None:
        if not self._discovery:
            self._is_complete = False
            self._discovery = Discovery(self._inbox)
            self._discovery.start(self._client)

    def _stop_discovery(self) -> None:
        if self._discovery:
            self._discovery.stop()
            self._discovery, self._discovered, self._has_changed = None, None, True
