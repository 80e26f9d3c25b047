"""The REST routes. Reads come from PostgreSQL alone."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.access import visibility
from xplane_admin.analysis.objects import drift
from xplane_admin.api.actions import views
from xplane_admin.api.common.base import StrictViewSet
from xplane_admin.api.resources import detail, filters, serializers
from xplane_admin.api.resources.change_serializers import (
    EntrySerializer,
    TimelineSummarySerializer,
    WhatChangedSerializer,
)
from xplane_admin.mirror.models import Claim, Composite, ManagedResource, Resource, ResourceClass
from xplane_admin.mirror.queries import (
    counting,
    graph,
    kinds,
    rollouts,
    search_matches,
    tree,
    waves,
)
from xplane_admin.mirror.queries.dependents import Dependents
from xplane_admin.mirror.queries.filters import ResourceFilter
from xplane_admin.mirror.queries.timeline_filters import ROLLOUTS_SHOWN, of_type

UNLISTED_COLUMNS = (
    *("object", "search_text", "analysis", "cause_text", "external_place", "mirrored_at"),
    *("resource_version", "top_id"),
)


class _ResourceList(ListModelMixin, StrictViewSet):
    serializer_class: Any = serializers.ResourceSerializer
    filterset_class = ResourceFilter
    model: type[Resource] = Resource

    def get_queryset(self) -> QuerySet[Resource]:
        rows = visibility.resources(self.request.user, model=self.model).with_staleness()
        if self.action in ("retrieve", "drift"):
            return rows
        needed = {"search_text"} if self._search_text() else set()
        return rows.defer(*(set(UNLISTED_COLUMNS) - needed))

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        shown = super().paginate_queryset(queryset) or []
        if text := self._search_text():
            for row in shown:
                row.matches = search_matches.explain(row, text)
        return shown

    def _search_text(self) -> str:
        return " ".join(self.request.GET.getlist("q")).strip()


class ClaimViewSet(_ResourceList):
    """Resources whose role is `claim`."""

    model = Claim


class ClassViewSet(_ResourceList):
    """Resources whose role is `class`."""

    model = ResourceClass


class ManagedViewSet(_ResourceList):
    """Resources whose role is `managed`."""

    model = ManagedResource


class CompositeViewSet(_ResourceList):
    """Resources whose role is `composite`."""

    model = Composite


class ResourceViewSet(views.ResourceActions, _ResourceList):
    """Mirrored objects of every role."""

    paged_actions = {"list", "events", "history", "timeline", "dependents", "drift", "tree"}

    def query_parameters(self) -> list[str]:
        own = list(filters.TreeQuery().fields) if self.action == "timeline" else []
        return super().query_parameters() + own

    @extend_schema(responses=detail.ResourceDetailSerializer)
    def retrieve(self, request: Request, id: str) -> Response:
        """One row, with its redacted object."""
        row = self.get_object()
        detail.annotate(row, request.user)
        return Response(detail.ResourceDetailSerializer(row, context={"request": request}).data)

    @extend_schema(responses=serializers.GraphSerializer)
    @action(detail=True)
    def graph(self, request: Request, id: str) -> Response:
        """What the resource needs and what needs it. An edge points from the dependent to what it
        needs."""
        around = graph.around(self.get_object(), self.get_queryset())
        return Response(serializers.GraphSerializer(around, context={"request": request}).data)

    @extend_schema(responses=serializers.ResourceSerializer(many=True), filters=False)
    @action(detail=True)
    def dependents(self, request: Request, id: str) -> Response:
        """The resources that refer to this resource directly, the least healthy first."""
        rows = Dependents(self.get_object(), self.get_queryset())
        return self.page(serializers.ResourceSerializer, rows)

    @extend_schema(responses=serializers.ResourceSerializer(many=True), filters=False)
    @action(detail=True)
    def tree(self, request: Request, id: str) -> Response:
        """The resource, and all that it binds or composes, parents first."""
        rows = tree.members(self.get_object(), self.get_queryset())
        return self.page(serializers.ResourceSerializer, rows)

    @extend_schema(responses=serializers.DriftSerializer(many=True), filters=False)
    @action(detail=True)
    def drift(self, request: Request, id: str) -> Response:
        """Each field of `forProvider` against `atProvider`, with real differences first."""
        return self.page(serializers.DriftSerializer, drift.compare(self.get_object().object))

    @extend_schema(responses=WhatChangedSerializer)
    @action(detail=True)
    def changes(self, request: Request, id: str) -> Response:
        """For each wave of failures in the resource's tree, what had changed in what the failing
        resources depend on."""
        timeline = visibility.timeline(request.user)
        found = waves.of_resource(self.get_object(), timeline, self.get_queryset())
        return Response(WhatChangedSerializer(found).data)

    @extend_schema(
        parameters=[filters.TreeQuery], responses=EntrySerializer(many=True), filters=False
    )
    @action(detail=True)
    def timeline(self, request: Request, id: UUID) -> Response:
        """The resource's events and its changes of condition, spec and revision, newest first."""
        query = filters.TreeQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        timeline, given = visibility.timeline(request.user), query.validated_data
        entries = self._entries_about(id, timeline)
        if given.get("tree") == "true":
            entries = timeline.filter(resource_id__in=tree.with_descendants(id))
        entries = entries.between(given.get("since"), None)
        return self.page(EntrySerializer, of_type(entries, given.get("type")))

    @extend_schema(responses=serializers.EventSerializer(many=True), filters=False)
    @action(detail=True)
    def events(self, request: Request, id: str) -> Response:
        """Kubernetes events about the resource, newest first."""
        events = self._entries_about(id, visibility.events(request.user))
        return self.page(serializers.EventSerializer, events.order_by("-last_seen", "id"))

    @extend_schema(responses=serializers.ConditionChangeSerializer(many=True), filters=False)
    @action(detail=True)
    def history(self, request: Request, id: str) -> Response:
        """Changes of the resource's conditions, newest first."""
        changes = self._entries_about(id, visibility.history(request.user))
        return self.page(serializers.ConditionChangeSerializer, changes.order_by("-at", "-id"))

    def _entries_about(self, id: UUID | str, entries: Any) -> Any:
        """The entries about one resource. Entries outlive their object, so the answer is a 404 only
        if there is neither an entry nor a row."""
        entries = entries.filter(resource_id=id)
        if not entries.count():
            self.get_object()
        return entries


class TimelineViewSet(StrictViewSet):
    """What happened to all resources, deleted resources included, newest first."""

    serializer_class = EntrySerializer
    filter_backends = ()
    filtered_actions = {"list", "summary"}

    @property
    def query_serializer(self) -> Any:
        return filters.TimelineQuery if self.action == "list" else filters.TimelineScopeQuery

    @extend_schema(parameters=[filters.TimelineQuery])
    def list(self, request: Request) -> Response:
        return self.page(EntrySerializer, filters.TimelineQuery.timeline(request))

    @extend_schema(parameters=[filters.TimelineScopeQuery], responses=TimelineSummarySerializer)
    @action(detail=False)
    def summary(self, request: Request) -> Response:
        """The latest rollouts, and how many conditions failed when."""
        scope = filters.TimelineScopeQuery.timeline(request)
        latest = rollouts.latest(scope, visibility.resources(request.user), ROLLOUTS_SHOWN)
        chart = rollouts.chart(scope, latest)
        summary = {"rollouts": latest, "failures": chart.bars if chart else []}
        return Response(TimelineSummarySerializer(summary).data)


class _RedactedStatusList(ListModelMixin, StrictViewSet):
    def paginate_queryset(self, queryset: Any) -> list[Any]:
        shown = super().paginate_queryset(queryset) or []
        return [visibility.redact_status(self.request.user, status) for status in shown]


class KindViewSet(_RedactedStatusList):
    """The mirrored kinds, and how fresh each is."""

    serializer_class = serializers.KindSerializer
    filterset_class = filters.KindFilter

    def get_queryset(self) -> QuerySet[Any]:
        known = visibility.kinds(self.request.user).with_staleness()
        return known.defer("facts").order_by("cluster", "group", "kind")

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        shown = super().paginate_queryset(queryset)
        rows = visibility.resources(self.request.user)
        numbers = kinds.numbers(rows.filter(resource_kind__in=[kind.pk for kind in shown]))
        for kind in shown:
            kind.number = numbers[kind.pk]
        return shown


class ClusterViewSet(_RedactedStatusList):
    """The mirrored clusters, and how fresh each is."""

    serializer_class = serializers.ClusterSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return visibility.clusters(self.request.user).with_staleness().order_by("name")

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        shown = super().paginate_queryset(queryset)
        managed = visibility.resources(self.request.user, model=ManagedResource)
        numbers = counting.grouped(managed.filter(drifting=True), "cluster")
        for cluster in shown:
            cluster.drifting = numbers[cluster.name,]
        return shown
