"""SQL that the lists' indexes can serve, and that costs Django little to write."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db.models import BooleanField, F, Func, IntegerField, Q, QuerySet
from django.db.models.expressions import RawSQL

from xplane_admin.analysis.choices import Health


def severity(field: str) -> Func:
    """Sorts a health column worst first."""
    template = f"array_position(ARRAY{[health.value for health in Health]}, %(expressions)s)"
    return Func(field, template=template, output_field=IntegerField())


def among(column: str, ids: Collection[UUID]) -> Q:
    """`__in` with one parameter, since Django prepares each of a list's on its own."""
    return _any(column, RawSQL("%s::uuid[]", [list(ids)])) if ids else Q(pk__in=[])


def among_results(column: str, found: QuerySet[Any, Any]) -> Q:
    """`__in` for a subquery with few results and no `OuterRef`. PostgreSQL runs it first, and so
    can use the column's index even under OR. Its SQL is written once, however often it is used."""
    try:
        sql, parameters = found.query.sql_with_params()
    except EmptyResultSet:
        return Q(pk__in=[])
    return _any(column, RawSQL(f"ARRAY({sql})", parameters))


def _any(column: str, array: RawSQL) -> Q:
    shape: dict[str, Any] = {"template": "%(expressions)s)", "arg_joiner": " = ANY("}
    return Q(Func(F(column), array, output_field=BooleanField(), **shape))
