"""One set of filters for the audit page, its REST list and their exports."""

from datetime import datetime
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from xplane_admin.audit.models import OUTCOMES, Record
from xplane_admin.mirror.filters import MAX_LENGTH, AnyOf


def _storable(moment: datetime) -> None:
    if not 1970 <= moment.year < 9999:
        raise ValidationError("Enter a time since 1970.")


class RecordFilter(django_filters.FilterSet):  # type: ignore[misc]
    """Check `is_valid()` first: `qs` leaves out a filter whose value is bad."""

    user = AnyOf(field_name="username")
    verb = AnyOf()
    outcome = AnyOf(allowed=OUTCOMES)
    # Not checked against the mirror, which the trail outlives.
    cluster = AnyOf()
    kind = AnyOf()
    namespace = AnyOf(field_name="owner_namespace", help_text="Any of these owning namespaces.")
    name = AnyOf()
    resource = django_filters.UUIDFilter(field_name="resource_id")
    action = django_filters.UUIDFilter(field_name="action_id")
    since = django_filters.IsoDateTimeFilter("at", "gte", validators=[_storable])
    until = django_filters.IsoDateTimeFilter("at", "lte", validators=[_storable])
    q = django_filters.CharFilter(
        method="_search", max_length=MAX_LENGTH, help_text="Text in the name, reason or detail."
    )

    class Meta:
        model = Record
        fields: list[str] = []

    def _search(self, rows: QuerySet[Record], _: str, text: str) -> QuerySet[Any]:
        return rows.filter(
            Q(name__icontains=text) | Q(reason__icontains=text) | Q(detail__icontains=text)
        )
