"""Masks, in an object's events, the values that redaction removed from the object.

Events and objects come by separate watches, in any order, and the values must not be stored. So the
values are held in memory, and an event's text is withheld until its object has been read.
"""

import uuid
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from xplane_admin.analysis.objects.events import EventSummary
from xplane_admin.analysis.objects.summary import Summary, summarise
from xplane_admin.analysis.redaction import wrapped
from xplane_admin.analysis.redaction.redact import mask_conditions, mask_values
from xplane_admin.mirror.store import db, timeline
from xplane_admin.mirror.watch.messages import ObjectDeleted

MAX_WAITING = 50_000
MAX_DELETED = 10_000
MAX_EARLIER_VALUES = 20


@dataclass(frozen=True)
class _Subject:
    uid: str
    values: tuple[str, ...] = field(default=(), repr=False)
    """The object's secret values, those of its latest version first."""
    wraps_secret: bool = False


class EventMasking:
    """Masks one cluster's events. For each batch, call `learn` and then `mask`, before any row is
    deleted."""

    def __init__(self, cursor: db.Cursor, cluster: str) -> None:
        self._cursor = cursor
        self._cluster = cluster
        self._with_secrets: dict[uuid.UUID, _Subject] = {}
        # An object's last events often follow its deletion.
        self._deleted: OrderedDict[uuid.UUID, _Subject] = OrderedDict()
        self._waiting: OrderedDict[uuid.UUID, EventSummary] = OrderedDict()
        self._waiting_for: dict[uuid.UUID, set[uuid.UUID]] = {}

    def learn(self, version: Summary) -> Summary:
        """Remembers an object's secret values. Returns the summary with earlier values masked too,
        since a condition may quote them until the object's controller has caught up."""
        subject = self._with_secrets.get(version.id)
        if subject and subject.uid != version.uid:
            self._remember_deleted(version.id, subject)
            subject = None
        if not (subject or version.facts.get("masked")):
            return version
        known = subject.values if subject else ()
        earlier = [value for value in known if value not in version.secrets][:MAX_EARLIER_VALUES]
        self._with_secrets[version.id] = _Subject(
            version.uid, (*version.secrets, *earlier), wrapped.holds_secret(version.object)
        )
        if new := version.secrets.difference(known):
            timeline.mask_events(self._cursor, version.id, new)
        if all(mask_values(one.message, earlier) == one.message for one in version.conditions):
            return version
        mask_conditions(version.object, earlier)
        again = summarise(self._cluster, version.info, version.object)
        return replace(again, secrets=version.secrets)

    def mask(
        self, events: Sequence[EventSummary], steps: Sequence[Summary | ObjectDeleted]
    ) -> list[EventSummary]:
        """The masked events to store: `events`, and those that waited for an object of the
        batch."""
        seen = {step.id: _Subject(step.uid) for step in steps if isinstance(step, Summary)}
        gone = [step.id for step in steps if isinstance(step, ObjectDeleted)]
        events = [*self._waiting_on(seen), *events]
        stored = timeline.subjects(self._cursor, [*gone, *(one.resource_id for one in events)])
        plain = {id: _Subject(uid) for id, (uid, masked) in stored.items() if not masked} | seen
        latest = {step.id: step for step in steps}
        for id in gone:
            subject = self._with_secrets.get(id) or plain.get(id)
            if subject and isinstance(latest[id], ObjectDeleted):
                self._remember_deleted(id, subject)
        masked = []
        for event in events:
            if subject := self._subject_of(event, plain.get(event.resource_id)):
                self._stop_waiting(event.id)
                masked.append(event.masked(subject.values, wraps_secret=subject.wraps_secret))
                continue
            masked.append(event.withheld())
            if not event.on_demand or event.resource_id in stored:
                self._wait(event)
        return masked

    def _subject_of(self, event: EventSummary, plain: _Subject | None) -> _Subject | None:
        id = event.resource_id
        found = filter(None, (self._with_secrets.get(id), self._deleted.get(id), plain))
        return next((one for one in found if event.resource_uid in ("", one.uid)), None)

    def _remember_deleted(self, id: uuid.UUID, subject: _Subject) -> None:
        self._with_secrets.pop(id, None)
        self._deleted[id] = subject
        if len(self._deleted) > MAX_DELETED:
            self._deleted.popitem(last=False)

    def _wait(self, event: EventSummary) -> None:
        self._stop_waiting(event.id)
        self._waiting[event.id] = event
        self._waiting_for.setdefault(event.resource_id, set()).add(event.id)
        if len(self._waiting) > MAX_WAITING:
            self._stop_waiting(next(iter(self._waiting)))

    def _stop_waiting(self, id: uuid.UUID) -> None:
        if event := self._waiting.pop(id, None):
            self._waiting_for[event.resource_id].remove(id)
            if not self._waiting_for[event.resource_id]:
                del self._waiting_for[event.resource_id]

    def _waiting_on(self, subjects: Collection[uuid.UUID]) -> list[EventSummary]:
        return [self._waiting[id] for one in subjects for id in self._waiting_for.get(one, ())]
