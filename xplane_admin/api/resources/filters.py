"""Filters of the lists other than those of resources."""

from typing import Any

from django_filters.utils import translate_validation
from rest_framework import serializers
from rest_framework.request import Request

from xplane_admin.access import visibility
from xplane_admin.analysis.choices import Role
from xplane_admin.mirror.models import Resource, ResourceKind
from xplane_admin.mirror.models.scope import AccessScope
from xplane_admin.mirror.queries import problems
from xplane_admin.mirror.queries.filters import AnyOf, ByCluster, ClusterNames
from xplane_admin.mirror.queries.timeline import EntryType, Timeline


class KindFilter(ByCluster):
    cluster = ClusterNames()
    group = AnyOf()
    kind = AnyOf()
    role = AnyOf(allowed=Role)

    class Meta:
        model = ResourceKind
        fields: list[str] = []

    def reach(self) -> AccessScope:
        return visibility.scope_of(self.request.user)


class ProblemFilter(ByCluster):
    """Only `cluster` narrows the rows. A fault may be of another kind and namespace than what it
    hits, so the others choose among whole groups."""

    cluster = ClusterNames()
    kind = AnyOf(method="_later", help_text="Groups with any of these kinds at fault.")
    namespace = AnyOf(method="_later", help_text="Groups that hit any of these namespaces.")

    class Meta:
        model = Resource
        fields: list[str] = []

    def _later(self, rows: problems.Rows, *_: object) -> problems.Rows:
        return rows

    def groups(self) -> list[problems.Problem]:
        if not self.is_valid():
            raise translate_validation(self.errors)

        def any_of(name: str, has: list[str]) -> bool:
            asked = self.form.cleaned_data[name]
            return not asked or not set(asked).isdisjoint(has)

        return [
            group
            for group in problems.groups(self.qs)
            if any_of("kind", group.kinds) and any_of("namespace", group.namespaces)
        ]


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
