"""Actions over REST."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers as s
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin

from xplane_admin.actions import service
from xplane_admin.actions.models import MAX_REASON, Outcome, State, Verb
from xplane_admin.api import filters
from xplane_admin.api.base import StrictViewSet

STATES = State.values


class TargetSerializer(s.Serializer[Any]):
    resource = s.UUIDField(source="resource_id")
    cluster = s.CharField()
    group = s.CharField()
    kind = s.CharField()
    namespace = s.CharField()
    name = s.CharField()
    uid = s.CharField()
    outcome = s.ChoiceField(Outcome.values)
    detail = s.CharField()
    sent_at = s.DateTimeField(allow_null=True)
    finished_at = s.DateTimeField(allow_null=True)


class PlanSerializer(s.Serializer[Any]):
    verb = s.ChoiceField(Verb.values)
    tree = s.BooleanField()
    targets = TargetSerializer(many=True)


class ActionSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    verb = s.ChoiceField(Verb.values)
    user = s.CharField(source="username")
    reason = s.CharField()
    resource = s.UUIDField(source="resource_id", allow_null=True)
    tree = s.BooleanField()
    state = s.ChoiceField(STATES)
    created_at = s.DateTimeField()
    finished_at = s.DateTimeField(allow_null=True)
    targets = TargetSerializer(many=True)


class ActionOptionsSerializer(s.Serializer[Any]):
    tree = s.BooleanField(default=False, help_text="Also all that it binds or composes.")
    dry_run = s.BooleanField(default=False, help_text="Only list the targets.")
    reason = s.CharField(default="", allow_blank=True, max_length=MAX_REASON)

    def to_internal_value(self, data: Any) -> Any:
        # Ignoring a misspelt `dry_run` would turn a preview into the real thing.
        unknown = (
            [name for name in data if name not in self.fields] if isinstance(data, Mapping) else []
        )
        if unknown:
            message = f"Unknown field. These are known: {', '.join(self.fields)}."
            raise s.ValidationError({name[:100]: [message] for name in unknown[:10]})
        if isinstance(data, Mapping) and data.get("dry_run") == "":  # as from an unset variable
            raise s.ValidationError({"dry_run": ["Must be true or false."]})
        return super().to_internal_value(data)


class Actions(ListModelMixin, RetrieveModelMixin, StrictViewSet):
    """What users asked for and what came of it, newest first."""

    serializer_class = ActionSerializer
    filterset_class = filters.ActionFilter

    def get_queryset(self) -> QuerySet[Any]:
        return service.actions(self.request.user)
