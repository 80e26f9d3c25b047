"""Query expressions that the lists' indexes can serve, and that Django compiles quickly."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db.models import BooleanField, F, Func, IntegerField, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.fields.json import KT
from django.db.models.functions import Left, Lower

from xplane_admin.analysis.choices import Health


class AnyOfArray(Func):
    template = "%(expressions)s)"
    arg_joiner = " = ANY("
    output_field = BooleanField()


class InMixedTrees(AnyOfArray):
    """Shows a team the rest of its trees. `queries.counting` counts those rows separately."""


def external_name_key(name: Any = "external_name") -> Func:
    """What external names are sorted and looked up by. A whole name may not fit in an index."""
    return Left(Lower(name), 200)


def cause_since() -> Func:
    return KT("cause__since")


def severity(field: str) -> Func:
    """Sorts a health column worst first."""
    template = f"array_position(ARRAY{[health.value for health in Health]}, %(expressions)s)"
    return Func(field, template=template, output_field=IntegerField())


def among(column: str, ids: Collection[UUID]) -> Q:
    """Like `__in`, but sends the ids as one parameter. Django would prepare each id separately."""
    # As text, since psycopg would check each id for characters to quote, in every query.
    array = f"{{{','.join(str(id) for id in ids if id)}}}"
    return Q(AnyOfArray(F(column), RawSQL("%s::uuid[]", [array]))) if ids else Q(pk__in=[])


def among_results(column: str, found: QuerySet[Any, Any], test: type[Func] = AnyOfArray) -> Q:
    """Like `__in`, for a subquery with few results and no `OuterRef`.

    PostgreSQL runs the subquery first, and so can use the column's index even under OR. The
    subquery is compiled once, however often the filter is used.
    """
    try:
        sql, parameters = found.query.sql_with_params()
    except EmptyResultSet:
        return Q(pk__in=[])
    return Q(test(F(column), RawSQL(f"ARRAY({sql})", parameters)))
