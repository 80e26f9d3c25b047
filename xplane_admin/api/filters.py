"""Filters of the lists other than those of resources."""

from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request

from xplane_admin.access import visibility
from xplane_admin.actions.models import Action, State, Verb
from xplane_admin.analysis.terms import Role
from xplane_admin.mirror.filters import AnyOf, ClusterNames
from xplane_admin.mirror.models import Resource, ResourceKind
from xplane_admin.mirror.timeline import EntryType, Timeline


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


class ProblemFilter(django_filters.FilterSet):  # type: ignore[misc]
    """Narrows the resources before they are grouped."""

    cluster = ClusterNames()
    kind = AnyOf()
    namespace = AnyOf(field_name="owner_namespace", help_text="Any of these owning namespaces.")

    class Meta:
        model = Resource
        fields: list[str] = []


class TimelineQuery(serializers.Serializer[Any]):
    cluster = serializers.CharField(required=False)
    kind = serializers.CharField(required=False)
    namespace = serializers.CharField(required=False, help_text="The owning namespace.")
    type = serializers.ChoiceField([type.value for type in EntryType], required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False)

    @classmethod
    def apply(cls, request: Request, entries: Timeline) -> Timeline:
        query = cls(data=request.query_params)
        query.is_valid(raise_exception=True)
        given = query.validated_data
        if "cluster" in given and not visibility.clusters(request.user).filter(
            name=given["cluster"]
        ):
            raise serializers.ValidationError({"cluster": ["There is no cluster of that name."]})
        columns = {"cluster": "cluster", "kind": "kind", "namespace": "owner_namespace"}
        entries = entries.filter(**{columns[name]: given[name] for name in columns.keys() & given})
        entries = entries.between(given.get("since"), given.get("until"))
        return entries.only([given["type"]]) if "type" in given else entries
