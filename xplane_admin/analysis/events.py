"""Kubernetes events, in one shape whichever API recorded them."""

import re
import uuid
from datetime import UTC, datetime
from typing import NamedTuple

from reconcilers.resource.keys import Object, group_of
from xplane_admin.analysis import fields, ids, wrapped
from xplane_admin.analysis.conditions import MAX_MESSAGE
from xplane_admin.analysis.kinds import GroupKind, KindInfo
from xplane_admin.analysis.redact import MASK, redact_text

# The API server quotes the values that it rejects. Those of a wrapped object may be a Secret's.
_REJECTED = re.compile(r'((?:Invalid|Unsupported|Duplicate) value: )"(?:[^"\\]|\\.)*+"?')


class Report(NamedTuple):
    id: uuid.UUID
    resource_id: uuid.UUID
    resource_uid: str
    namespace: str
    type: str
    reason: str
    message: str
    source: str
    repeats: int
    first_seen: datetime
    last_seen: datetime
    kind: str
    name: str
    on_demand: bool
    """It is kept only if its subject is mirrored."""
    guarded_message: str | None = None
    """Stored in place of `message`, unless its subject is known to wrap no Secret."""


def subject_kind(event: Object) -> GroupKind:
    subject = fields.mapping(event, "involvedObject")
    return group_of(fields.text(subject, "apiVersion")), fields.text(subject, "kind")


def read(cluster: str, info: KindInfo, event: Object) -> Report:
    """Reads a core `v1` event about an object of the given kind."""

    def text(path: str) -> str:
        return fields.shorten(redact_text(fields.text(event, path)), MAX_MESSAGE)

    def time(*paths: str) -> datetime | None:
        return next(filter(None, (fields.time(event, path) for path in paths)), None)

    namespace = text("involvedObject.namespace")[:63] if info.kind.namespaced else ""
    first = time("firstTimestamp", "eventTime", "metadata.creationTimestamp") or datetime.now(UTC)
    return Report(
        ids.event_id(cluster, text("metadata.uid")),
        ids.resource_id(cluster, *info.key, namespace, text("involvedObject.name")),
        text("involvedObject.uid"),
        namespace,
        text("type") or "Normal",
        text("reason"),
        _REJECTED.sub(rf'\1"{MASK}"', text("message")) if info.wraps else text("message"),
        text("reportingComponent") or text("source.component"),
        max(fields.number(event, "series.count"), fields.number(event, "count"), 1),
        first,
        time("series.lastObservedTime", "lastTimestamp") or first,
        info.kind.kind,
        text("involvedObject.name"),
        info.on_demand,
        wrapped.known_wording(text("message"), MASK) if info.wraps else None,
    )
