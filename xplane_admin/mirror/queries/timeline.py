"""Events, condition changes and the other history as one list, newest first."""

import uuid
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from django.db.models import F, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, LPad

from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import Change, ConditionChange, Event


class TimelineEntry(NamedTuple):
    at: datetime
    type: str
    """An `EntryType`."""
    cluster: str
    resource_id: uuid.UUID
    resource_uid: str
    kind: str
    namespace: str
    name: str
    condition: str
    """Which condition changed."""
    status: str
    """A condition's new status, or an event's `Normal` or `Warning`."""
    reason: str
    message: str
    repeats: int


@dataclass(frozen=True)
class Timeline:
    """The three history tables as one lazy list for a paginator. A count or a slice is one
    query."""

    events: QuerySet[Event]
    conditions: QuerySet[ConditionChange]
    changes: QuerySet[Change]

    def of(self, *ids: uuid.UUID) -> Self:
        """The entries about these resources, which may have been deleted."""
        return self.filter(resource_id__in=ids)

    def filter(self, **lookups: object) -> Self:
        """Filters by `cluster`, `kind`, `namespace`, `name`, `owner_namespace` or `resource_id`."""
        return self._where(Q(**lookups), Q(**lookups), Q(**lookups))

    def between(self, since: datetime | None = None, until: datetime | None = None) -> Self:
        """The entries in a period, both ends included. A repeated event counts at its latest
        time."""

        def window(field: str) -> Q:
            ends = {f"{field}__gte": since, f"{field}__lte": until}
            return Q(**{lookup: end for lookup, end in ends.items() if end})

        return self._where(window("last_seen"), window("at"), window("at"))

    def only(self, types: Collection[str]) -> Self:
        nothing = Q(pk__in=[])
        return self._where(
            Q() if EntryType.EVENT in types else nothing,
            Q() if EntryType.CONDITION in types else nothing,
            Q(type__in=types),
        )

    def notable(self) -> Self:
        """What broke and what may have broken it: warnings, conditions that turned False, and every
        change but a creation."""
        causes = ~Q(type=EntryType.CREATED)
        return self._where(Q(type="Warning"), Q(status="False"), causes)

    def begins(self) -> datetime | None:
        """When the oldest change was recorded. Edits before that time are not known."""
        return self.changes.order_by("recorded_at").values_list("recorded_at", flat=True).first()

    def count(self) -> int:
        parts = (self.events, self.conditions, self.changes)
        first, *others = (rows.values("resource_id") for rows in parts)
        return first.union(*others, all=True).count()

    def __len__(self) -> int:
        return self.count()

    def __getitem__(self, page: slice) -> list[TimelineEntry]:
        order = "-at_", "-order_"
        columns = [*(f"{name}_" for name in TimelineEntry._fields), "order_"]
        # Each part is cut by its own index first, so a page never sorts the whole history.
        first, *others = (
            rows.values_list(*columns).order_by(*order)[: page.stop] for rows in self._parts()
        )
        merged = first.union(*others, all=True)
        if merged.query.combinator:
            merged = merged.order_by(*order)
        return [TimelineEntry(*row[:-1]) for row in merged[page]]

    def __iter__(self) -> Iterator[TimelineEntry]:
        return iter(self[:])

    def _where(self, events: Q, conditions: Q, changes: Q) -> Self:
        return replace(
            self,
            events=self.events.filter(events),
            conditions=self.conditions.filter(conditions),
            changes=self.changes.filter(changes),
        )

    def _parts(self) -> list[QuerySet[Any]]:
        blank = _text("")
        event = {"at": F("last_seen"), "type": _text(EntryType.EVENT), "status": F("type")}
        condition = {"type": _text(EntryType.CONDITION), "condition": F("type")}
        change = {"condition": blank, "status": blank, "reason": blank}
        return [
            _shaped(self.events, "2", {**event, "condition": blank, "repeats": F("count")}),
            _shaped(self.conditions, "1", {**condition, "repeats": Value(1)}),
            _shaped(self.changes, "0", {**change, "repeats": Value(1)}),
        ]


def _shaped(rows: QuerySet[Any], rank: str, given: Mapping[str, Any]) -> QuerySet[Any]:
    """Gives a table the columns of `TimelineEntry`. The cluster's times are whole seconds, so
    `rank` orders the entries of one second, and makes a change older than its effects."""
    columns = {f"{name}_": given.get(name, F(name)) for name in TimelineEntry._fields}
    order = LPad(LPad(Cast("id", TextField()), 36, _text("0")), 37, _text(rank))
    shaped: QuerySet[Any] = rows.annotate(**columns, order_=Cast(order, TextField()))
    return shaped


def _text(words: str) -> Value:
    return Value(str(words), TextField())
