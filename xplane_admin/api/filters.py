"""Filters of the lists other than those of resources."""

import django_filters

from xplane_admin.actions.models import Action, State, Verb
from xplane_admin.analysis.terms import Role
from xplane_admin.mirror.filters import AnyOf, ClusterNames
from xplane_admin.mirror.models import ResourceKind


class KindFilter(django_filters.FilterSet):  # type: ignore[misc]
    cluster = ClusterNames()
    group = AnyOf()
    kind = AnyOf()
    role = AnyOf(allowed=Role)

    class Meta:
        model = ResourceKind
        fields: list[str] = []


class ActionFilter(django_filters.FilterSet):  # type: ignore[misc]
    verb = AnyOf(allowed=Verb)
    state = AnyOf(allowed=State)
    user = AnyOf(field_name="username")
    resource = django_filters.UUIDFilter(
        field_name="targets__resource_id", help_text="The id of one of its targets."
    )

    class Meta:
        model = Action
        fields: list[str] = []
