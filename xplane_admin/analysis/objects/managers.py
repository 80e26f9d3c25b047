"""Who wrote an object's fields and when, from `metadata.managedFields`.

Redaction removes that record, so it is read first. The record holds no value of a Secret.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import orjson

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.redaction.redact import redact_text

Path: TypeAlias = tuple[str | int, ...]

RESOLVER = "managed.crossplane.io/api-simple-reference-resolver"
COMPOSITE = "apiextensions.crossplane.io/composite"
CLAIM = "apiextensions.crossplane.io/claim"
COMPOSED = "apiextensions.crossplane.io/composed"

# A controller that names no manager gets the name of its program.
_CONTROLLERS = re.compile(rf"(?:crossplane|provider|upjet|upbound)[\w.-]*|{meta.MANAGER}")
# People write a status with these too, as when they repair or rehearse something.
_CLIENTS = re.compile(r"kubectl|python|openapi|curl|go-http|k9s|terraform|pulumi", re.I)
_RECENT = timedelta(seconds=30)
_MAX_SHARED_BYTES = 8192
_DATA = ("f:data", "f:stringData")


class Write(NamedTuple):
    """One entry of `managedFields`: what a manager owns, and when it last changed any of that."""

    name: str
    time: str
    owned: Object

    @property
    def manager(self) -> str:
        return redact_text(self.name[:200])

    @property
    def at(self) -> datetime | None:
        return fields.as_time(self.time)

    def depth_owned(self, path: Path) -> int:
        """How many steps of the path lead to what it owns, or 0 if it has no part in the field.

        An item of a list counts for all items. An empty set is either a value that is owned whole,
        or a map whose fields have passed to others, who then own more steps.
        """
        node: object = self.owned
        for depth, step in enumerate(path):
            if isinstance(step, int) or node == {}:
                return depth
            if not isinstance(node, dict) or (node := node.get(f"f:{step}")) is None:
                return 0
        return len(path)

    def only(self, *parts: str) -> "Write":
        return self._replace(owned={part: self.owned[part] for part in parts if part in self.owned})

    def is_recent(self, now: datetime) -> bool:
        """Times are whole seconds, so a recent time may also be that of a second write."""
        return self.at is not None and now - self.at < _RECENT


def read(obj: Object, *, is_secret: bool = False) -> list[Write]:
    """The object's writes. A Secret's stay in memory, so they keep only the names of its keys."""
    writes = [
        Write(fields.text(one, "manager"), fields.text(one, "time"), _owned(one))
        for one in fields.mappings(obj, "metadata.managedFields")
    ]
    return [write.only(*_DATA) for write in writes] if is_secret else writes


def _owned(entry: Object) -> Object:
    """The entry's fields, shared with the recent objects that have the same. Decoded, they are as
    large as the rest of the object, and a kind's objects mostly have the same."""
    owned = fields.mapping(entry, "fieldsV1")
    with suppress(orjson.JSONEncodeError):  # nested too deeply
        if len(text := orjson.dumps(owned)) <= _MAX_SHARED_BYTES:
            return _decoded(text)
    return owned


@lru_cache(64)
def _decoded(text: bytes) -> Object:
    decoded: Object = orjson.loads(text)
    return decoded


def newest(writes: Iterable[Write]) -> Write | None:
    return max(writes, key=lambda write: (write.time, write.name), default=None)


def last_to_write(writes: Iterable[Write], path: Path) -> Write | None:
    """Who gave a field its value. Nobody owns a default, or a field that was removed."""
    owners = [(depth, write) for write in writes if (depth := write.depth_owned(path))]
    deepest = max((depth for depth, _ in owners), default=0)
    return newest(write for depth, write in owners if depth == deepest)


def last_time(writes: Iterable[Write]) -> str:
    """When anything but the status was last written."""
    return max((write.time for write in writes if write.owned.keys() - {"f:status"}), default="")


def after(writes: Iterable[Write], time: str, now: datetime) -> list[Write]:
    """The writes that can have made a change since `time`. Removing a part of a list or map leaves
    its owner and time as they were. Older writes keep only the status, which marks a controller."""
    return [
        write if write.time > time or write.is_recent(now) else write.only("f:status")
        for write in writes
    ]


def is_controller(write: Write, writes: Sequence[Write]) -> bool:
    """Whether the manager is Crossplane, a provider, or else whatever reports the status."""
    if write.name in (RESOLVER, COMPOSITE) or _CONTROLLERS.fullmatch(write.name):
        return True
    reports = any(one.name == write.name and "f:status" in one.owned for one in writes)
    return reports and "/" not in write.name and not _CLIENTS.search(write.name)


def is_provider(write: Write, writes: Sequence[Write]) -> bool:
    """Whether the manager is a managed resource's own controller. Crossplane itself writes to a
    managed resource only what a Composition asks for."""
    return write.name != "crossplane" and is_controller(write, writes)


def secret_keys(writes: Iterable[Write]) -> list[str]:
    """The names of the keys that a Secret's managers own."""
    owned = (key for write in writes for part in _DATA for key in fields.mapping(write.owned, part))
    return sorted({redact_text(key[2:]) for key in owned if key.startswith("f:")})
