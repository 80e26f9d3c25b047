"""Copies of the cases' objects that watches keep current, so that waiting sends no requests."""

import threading

from conformance.composition.manifests import NAMESPACE
from reconcilers.kube.client import Query
from reconcilers.kube.watch import ListWatch
from reconcilers.resource.keys import Key


class Cache:
    """What it returns may be a moment old, and must not be changed."""

    def __init__(self, client):
        self._client = client
        self._stores = {}
        self._watches = []
        self._lock = threading.Lock()

    def objects(self, kind):
        """The kind's objects by key. For a namespaced kind, only those in the cases' namespace."""
        with self._lock:
            if kind not in self._stores:
                store = self._stores[kind] = _Store()
                query = Query(kind, NAMESPACE if kind.namespaced else "")
                self._watches.append(ListWatch(self._client, query, store))
                self._watches[-1].start()
        store = self._stores[kind]
        assert store.is_filled.wait(60), f"cannot list {kind.name}: {store.error}"
        return store.objects

    def close(self):
        for watch in self._watches:
            watch.stop()


class _Store:
    def __init__(self):
        self.objects = {}
        self.is_filled = threading.Event()
        self.error = None

    def changed(self, obj, *, listed):
        self.objects[Key.of(obj)] = obj

    def deleted(self, obj):
        self.objects.pop(Key.of(obj), None)

    def synced(self):
        self.is_filled.set()

    def failed(self, error):
        self.error = error
