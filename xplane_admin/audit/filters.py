"""One set of filters for the audit page, its REST list and their exports."""

from datetime import datetime
from typing import Any

import django_filters
from django.core.exceptions import ValidationError
from django.db.models import Case, F, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Concat

from xplane_admin.audit.models import OUTCOMES, Record
from xplane_admin.mirror.queries.filters import BLANK, MAX_LENGTH, AnyOf


def _storable(moment: datetime) -> None:
    if not 1970 <= moment.year < 9999:
        raise ValidationError("Enter a time since 1970.")


class RecordFilter(django_filters.FilterSet):  # type: ignore[misc]
    """Filters records that `subjects.named` has annotated.

    Check `is_valid()` first: `qs` leaves out a filter whose value is bad.
    """

    user = AnyOf(field_name="username")
    verb = AnyOf()
    outcome = AnyOf(allowed=OUTCOMES)
    # Not checked against the mirror, which the trail outlives.
    cluster = AnyOf(field_name="subject_cluster")
    kind = AnyOf(field_name="subject_kind")
    namespace = AnyOf(method="_in_namespaces", help_text="The object's own, or its owner's.")
    name = AnyOf(field_name="subject_name")
    resource = django_filters.UUIDFilter(field_name="resource_id")
    action = django_filters.UUIDFilter(field_name="action_id")
    since = django_filters.IsoDateTimeFilter("at", "gte", validators=[_storable])
    until = django_filters.IsoDateTimeFilter("at", "lte", validators=[_storable])
    q = django_filters.CharFilter(
        method="_search",
        max_length=MAX_LENGTH,
        help_text="Text in `Kind namespace/name`, the reason or the detail.",
    )

    class Meta:
        model = Record
        fields: list[str] = []

    def _in_namespaces(self, rows: QuerySet[Record], _: str, names: list[str]) -> QuerySet[Any]:
        found = Q(subject_owner_namespace__in=names) | Q(subject_namespace__in=names)
        if BLANK in names:
            found |= Q(subject_owner_namespace="", subject_namespace="")
        return rows.filter(found)

    def _search(self, rows: QuerySet[Record], _: str, text: str) -> QuerySet[Any]:
        slash = Case(When(subject_namespace="", then=Value("")), default=Value("/"))
        parts = F("subject_kind"), Value(" "), F("subject_namespace"), slash, F("subject_name")
        return rows.alias(title=Concat(*parts, output_field=TextField())).filter(
            Q(title__icontains=text) | Q(reason__icontains=text) | Q(detail__icontains=text)
        )
