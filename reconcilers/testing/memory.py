"""The in-memory store of a `Trial`. Unlike an API server, it defaults and validates nothing."""

import copy
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from reconcilers.managed import secrets as encoding
from reconcilers.resource.keys import SECRET, Key, Kind, Object


@dataclass(frozen=True)
class MemoryClient:
    """The part of `Client` that `ManagedReconciler` uses. `secrets` are found in any namespace."""

    secrets: Mapping[str, Mapping[str, str]]
    objects: dict[tuple[Kind, Key], Object] = field(default_factory=dict)
    deadline: None = None
    """`ReconcileContext` copies a client to clear this field, so the field must exist."""

    def find(self, kind: Kind, key: Key) -> Object | None:
        if kind == SECRET and key.name in self.secrets:
            return {"metadata": key._asdict(), "data": encoding.encode(self.secrets[key.name])}
        return copy.deepcopy(self.objects.get((kind, key)))

    def create(self, kind: Kind, obj: Object) -> Object:
        assigned = {"uid": str(uuid.uuid4()), "resourceVersion": "1", "generation": 1}
        return self._save(kind, _merged({"metadata": assigned}, obj))

    def patch(self, kind: Kind, key: Key, patch: Object) -> Object:
        return self._save(kind, _merged(self.objects[kind, key], patch))

    def update_status(self, kind: Kind, obj: Object) -> Object:
        return self._save(kind, obj)

    def _save(self, kind: Kind, obj: Object) -> Object:
        self.objects[kind, Key.of(obj)] = copy.deepcopy(obj)
        return copy.deepcopy(obj)


def _merged(old: Any, patch: Any) -> Any:
    """The result of a JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    old = old if isinstance(old, dict) else {}
    new = {name: _merged(old.get(name), value) for name, value in patch.items()}
    return {name: value for name, value in (old | new).items() if value is not None}
