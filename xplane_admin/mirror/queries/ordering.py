"""The orders of a list of resources, and how to read a stretch of a long list quickly.

A list is cut into runs that agree in the first sort key, such as all that is failing. The tables of
counts tell which run a page lies in, and within a run the names' index has the order.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Func, OrderBy, Q, TextField, Value, When, Window
from django.db.models.lookups import Exact, GreaterThan, In, IsNull, LessThan

from xplane_admin.analysis.choices import Health
from xplane_admin.mirror.models.expressions import cause_since, external_name_key, severity
from xplane_admin.mirror.models.resources import TIE_BREAKERS
from xplane_admin.mirror.queries import counting
from xplane_admin.mirror.queries.counting import Rows

FEW = 2000
"""So many rows are quicker to sort than to look for in an index that has their order."""

SEVERITIES = {health.value: rank for rank, health in enumerate(Health, 1)}

Position = tuple[Any, ...]
"""A row's id, and then its value of each sort key."""


class First(Case):
    """A sort key that puts the rows that match a condition before the others."""

    def __init__(self, condition: Q) -> None:
        super().__init__(When(condition, then=0), default=1)
        self.condition = condition


@dataclass(frozen=True)
class SortKey:
    expression: Any
    counted_as: str = ""
    """Its column in the tables of counts, if it has one."""
    is_nullable: bool = False
    is_descending: bool = False

    @property
    def order(self) -> OrderBy:
        # PostgreSQL reads an index backwards only if nothing is said about nulls.
        return OrderBy(self.expression, self.is_descending, nulls_last=self.is_nullable or None)

    def equals(self, value: Any) -> Q:
        if value is None:
            return Q(IsNull(self.expression, True))
        if isinstance(self.expression, First):
            return ~self.expression.condition if value else self.expression.condition
        return Q(Exact(self.expression, value))

    def follows(self, value: Any) -> Q:
        if isinstance(self.expression, First):
            return Q(pk__in=[]) if value else self.equals(1)
        return Q((LessThan if self.is_descending else GreaterThan)(self.expression, value))


KEYS = {
    "name": SortKey(F("name")),
    **{name: SortKey(F(name), name) for name in ("namespace", "kind", "group", "cluster", "role")},
    **{name: SortKey(severity(name), name) for name in ("health", "tree_health")},
    "external_name": SortKey(external_name_key()),
    "created_at": SortKey(F("created_at"), is_nullable=True),
    "since": SortKey(cause_since(), is_nullable=True),
}
_ID = SortKey(F("id"))
_ORDERS = {
    key.order: key
    for ascending in (*KEYS.values(), _ID)
    for key in (ascending, replace(ascending, is_descending=True))
}


def order_by(term: str) -> OrderBy:
    """The order that a term such as `-created_at` asks for."""
    return replace(KEYS[term.removeprefix("-")], is_descending=term.startswith("-")).order


class _Run(NamedTuple):
    rows: Rows
    keys: Sequence[SortKey]
    size: int | None = None


class SortedRows:
    """Finds the positions of some of a queryset's rows, without reading the rows."""

    def __init__(self, rows: Rows, keys: Sequence[SortKey]) -> None:
        self._rows, self.keys = rows, keys
        self.sorts_up_to = FEW

    @classmethod
    def of(cls, rows: Rows) -> "SortedRows | None":
        """None unless the rows are ordered by known keys, down to their ids."""
        keys: list[SortKey] = []
        terms: Sequence[Any] = rows.query.order_by
        for term in terms:
            key: SortKey | None
            if isinstance(term, First):
                key = SortKey(term)
            elif isinstance(term, str):
                key = _ORDERS[F(term).asc()] if term in TIE_BREAKERS else None
            else:
                key = _ORDERS.get(term if isinstance(term, OrderBy) else OrderBy(term))
            if key is None:
                return None
            if all(key.expression != known.expression for known in keys):
                keys.append(key)
        return cls(rows, keys) if keys[-1:] == [_ID] else None

    def at(self, start: int, limit: int, size: int | None) -> list[Position]:
        """The rows from number `start` on. `size` is the number of all rows, if that is known."""
        return self._read(_Run(self._rows, self.keys, size), start, limit)

    def counted(self, start: int, limit: int) -> tuple[list[Position], int | None]:
        """Like `at`, but reads every row once, and so also gives their number. The number is None
        if `start` is past the end."""
        columns, order = self._columns(self.keys, sorts=True)
        rows = self._rows.annotate(**columns, total=Window(Count("*")))
        found = list(rows.values_list("id", *columns, "total").order_by(*order)[start:][:limit])
        if not found:
            return [], None if start else 0
        return [row[:-1] for row in found], found[0][-1]

    def after(self, position: Position, limit: int, size: int | None) -> list[Position]:
        """The rows that follow a position, whether or not a row is still there."""
        runs = _following(self._rows, self.keys, position[1:])
        if size is not None and size <= self.sorts_up_to:
            found: list[Position] = []
            for run in runs:
                if len(found) < limit:
                    found += self._select(run, 0, limit - len(found), sorts=True)
            return found
        return self._read_runs(runs, 0, limit)

    def _read(self, run: _Run, start: int, limit: int) -> list[Position]:
        rows, (key, *rest), size = run
        if size is not None and size <= self.sorts_up_to:
            return self._select(run, start, limit, sorts=True) if size else []
        if isinstance(key.expression, First):
            runs = [_Run(rows.filter(key.equals(value)), rest) for value in (0, 1)]
            runs[0] = runs[0]._replace(size=runs[0].rows.count())
            return self._read_runs(runs, start, limit)
        if key.is_nullable:
            known = rows.filter(IsNull(key.expression, False))
            keys = [replace(key, is_nullable=False), *rest]
            runs = [_Run(known, keys), _Run(rows.filter(key.equals(None)), rest)]
            return self._read_runs(runs, start, limit)
        if key.counted_as and (sizes := counting.tallied(rows, key.counted_as)) is not None:
            counted = [(SEVERITIES[v] if _is_health(key) else v, n) for (v,), n in sizes.items()]
            return self._read_runs(*_counted_runs(run, counted, start), limit)
        if size is not None and size / 2 < start:  # the end is nearer
            skipped = max(size - start - limit, 0)
            backwards = self._select(run, skipped, size - start - skipped, backwards=True)
            return backwards[::-1]
        return self._select(run, start, limit)

    def _read_runs(self, runs: Iterable[_Run], start: int, limit: int) -> list[Position]:
        found: list[Position] = []
        for run in runs:
            here = self._read(run, start, limit - len(found))
            start = max(start - counting.count(run.rows), 0) if start and not here else 0
            found += here
            if len(found) == limit:
                break
        return found

    def _select(
        self, run: _Run, start: int, limit: int, *, sorts: bool = False, backwards: bool = False
    ) -> list[Position]:
        if limit <= 0:
            return []
        columns, order = self._columns(run.keys, sorts=sorts)
        order = [term.reverse_ordering() for term in order] if backwards else order
        found, *others = (
            part.annotate(**columns).values_list("id", *columns).order_by(*order)
            for part in counting.parts(run.rows)
        )
        stop = start + limit
        if others:
            found = found[:stop].union(*(other[:stop] for other in others), all=True)
        return list(found.order_by(*order)[start:stop])

    def _columns(self, by: Sequence[SortKey], *, sorts: bool) -> tuple[dict[str, Any], list[Any]]:
        """An annotation for each key, and the order of those in `by`."""
        names = {key.expression: f"key_{number}" for number, key in enumerate(self.keys)}
        columns = {name: expression for expression, name in names.items()}
        if sorts:
            # GREATEST of one value is that value, but no index has its order.
            first = by[0].expression
            columns[names[first]] = Func(first, function="GREATEST")
        return columns, [replace(k, expression=F(names[k.expression])).order for k in by]


def _is_health(key: SortKey) -> bool:
    return key.counted_as.endswith("health")


def _counted_runs(
    run: _Run, sizes: list[tuple[Any, int]], start: int
) -> tuple[Iterator[_Run], int]:
    """The runs from the one that holds row number `start` on, and that row's number within it.
    Short runs are joined, to save queries."""
    key, *rest = run.keys
    sizes = sorted(sizes) if _is_health(key) else sizes
    groups: list[tuple[list[Any], int]] = []
    for value, size in sizes[:: -1 if key.is_descending else 1]:
        if not groups and start >= size:
            start -= size
        elif groups and groups[-1][1] + size <= FEW // 4:
            groups[-1] = [*groups[-1][0], value], groups[-1][1] + size
        else:
            groups.append(([value], size))

    def within(values: list[Any]) -> Any:
        # Most rows are healthy, so any index finds them, and the column is quicker to compare.
        if _is_health(key) and values == [SEVERITIES[Health.HEALTHY]]:
            return Q(**{key.counted_as: Health.HEALTHY.value})
        return In(key.expression, values)

    runs = (
        _Run(run.rows.filter(within(values)), run.keys if values[1:] else rest, size)
        for values, size in groups
    )
    return runs, start


def _following(rows: Rows, keys: Sequence[SortKey], values: Sequence[Any]) -> Iterator[_Run]:
    """The runs that follow these values of the keys. Each is one range of an index."""
    key, value = keys[0], values[0]
    is_simple = not any(k.is_descending or k.is_nullable for k in keys)
    if is_simple and key in (KEYS["name"], _ID):
        sides = [k.expression for k in keys], map(Value, values)
        here, there = (Func(*side, function="ROW", output_field=TextField()) for side in sides)
        yield _Run(rows.filter(GreaterThan(here, there)), keys)
        return
    yield from _following(rows.filter(key.equals(value)), keys[1:], values[1:])
    if value is not None:
        yield _Run(rows.filter(key.follows(value)), [replace(key, is_nullable=False), *keys[1:]])
        if key.is_nullable:
            yield _Run(rows.filter(key.equals(None)), keys[1:])
