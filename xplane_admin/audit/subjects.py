"""Fills in the resource's name for records that hold only its id.

Users read their own records, so a refusal's record cannot store the name of a resource that its
user may not see. The name is looked up for each reader who may see the resource.
"""

from django.db.models import Case, F, OuterRef, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce

from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Resource

_COLUMNS = ("cluster", "group", "kind", "namespace", "name", "owner_namespace")


def named(records: QuerySet[Record], visible: QuerySet[Resource]) -> QuerySet[Record]:
    """Adds `subject_kind`, `subject_name` and so on, to be shown in place of the stored columns."""
    resource = visible.filter(id=OuterRef("resource_id")).order_by()

    def column(name: str) -> Case:
        found = Coalesce(Subquery(resource.values(name)), Value(""), output_field=TextField())
        return Case(When(name="", resource_id__isnull=False, then=found), default=F(name))

    return records.annotate(**{f"subject_{name}": column(name) for name in _COLUMNS})
