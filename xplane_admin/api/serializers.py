"""The shapes of REST bodies. Fields may be added, but never renamed or removed."""

from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers as s

from xplane_admin.actions.models import MAX_REASON, Outcome, State, Verb
from xplane_admin.analysis.terms import Absent, EdgeType, Health, Role
from xplane_admin.mirror.graph import Node

ROLES = [role.value for role in Role]
HEALTHS = [health.value for health in Health]
EDGE_TYPES = [edge.value for edge in EdgeType]


class BindingSerializer(s.Serializer[Any]):
    phase = s.CharField()
    claim = s.UUIDField(allow_null=True)
    resource = s.UUIDField(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "class": s.UUIDField(allow_null=True)}


class CauseSerializer(s.Serializer[Any]):
    resource = s.UUIDField()
    code = s.CharField()
    message = s.CharField()
    remedy = s.CharField()


class ConditionSerializer(s.Serializer[Any]):
    type = s.CharField()
    status = s.CharField()
    reason = s.CharField(required=False)
    message = s.CharField(required=False)
    lastTransitionTime = s.CharField(required=False, allow_null=True)
    observedGeneration = s.IntegerField(required=False)


@extend_schema_field(ConditionSerializer(many=True))
class _Conditions(s.JSONField):
    """Passed on as stored."""


class _IdentitySerializer(s.Serializer[Any]):
    id = s.UUIDField(help_text="Follows from the cluster, group, kind, namespace and name.")
    group = s.CharField()
    kind = s.CharField()
    namespace = s.CharField(help_text="Empty if it has none.")
    name = s.CharField()


class ResourceSerializer(_IdentitySerializer):
    cluster = s.CharField(source="cluster_id")
    api_version = s.CharField()
    uid = s.CharField()
    role = s.ChoiceField(ROLES)
    external_name = s.CharField()
    labels = s.DictField(child=s.CharField())
    conditions = _Conditions()
    health = s.ChoiceField(HEALTHS)
    tree_health = s.ChoiceField(HEALTHS)
    binding = BindingSerializer(allow_null=True)
    cause = CauseSerializer(allow_null=True)
    stale = s.BooleanField(help_text="The mirror cannot vouch that this row is current.")
    created_at = s.DateTimeField(allow_null=True)


class ResourceDetailSerializer(ResourceSerializer):
    object = s.DictField(help_text="The Kubernetes object, redacted.")


class RowNodeSerializer(ResourceSerializer):
    absent = s.CharField(default=None, allow_null=True, read_only=True, help_text="Always null.")


class PlaceholderSerializer(_IdentitySerializer):
    absent = s.ChoiceField([why.value for why in Absent], help_text="Why there is no row.")


@extend_schema_field(
    PolymorphicProxySerializer(
        component_name="Node",
        serializers=[RowNodeSerializer, PlaceholderSerializer],
        resource_type_field_name=None,
        many=True,
    )
)
class _Nodes(s.Field[list[Node], Any, Any, Any]):
    def to_representation(self, nodes: list[Node]) -> list[Any]:
        row, placeholder = RowNodeSerializer(), PlaceholderSerializer()
        return [
            row.to_representation(node.resource)
            if node.resource
            else placeholder.to_representation(node)
            for node in nodes
        ]


class EdgeSerializer(s.Serializer[Any]):
    target = s.UUIDField()
    type = s.ChoiceField(EDGE_TYPES)
    confirmed = s.BooleanField(help_text="False if the target does not point back, and should.")
    stale = s.BooleanField(help_text="It refers to an earlier object of the target's name.")

    def get_fields(self) -> dict[str, Any]:
        return {"source": s.UUIDField(), **super().get_fields()}


class GraphSerializer(s.Serializer[Any]):
    nodes = _Nodes(help_text="The first is the resource that was asked about.")
    edges = EdgeSerializer(many=True)
    omitted = s.IntegerField(help_text="How many neighbours were left out for size.")


class EventSerializer(s.Serializer[Any]):
    id = s.UUIDField()
    resource_uid = s.CharField()
    type = s.CharField()
    reason = s.CharField()
    message = s.CharField()
    count = s.IntegerField()
    first_seen = s.DateTimeField()
    last_seen = s.DateTimeField()

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "source": s.CharField()}


class ConditionChangeSerializer(s.Serializer[Any]):
    resource_uid = s.CharField()
    type = s.CharField()
    status = s.CharField()
    reason = s.CharField()
    message = s.CharField()
    at = s.DateTimeField()


class KindSerializer(s.Serializer[Any]):
    cluster = s.CharField(source="cluster_id")
    group = s.CharField()
    version = s.CharField()
    kind = s.CharField()
    plural = s.CharField()
    namespaced = s.BooleanField()
    role = s.ChoiceField(ROLES)
    stale = s.BooleanField()
    error = s.CharField(help_text="Why it cannot be listed or watched, if it cannot.")
    synced_at = s.DateTimeField(allow_null=True)


class ClusterSerializer(s.Serializer[Any]):
    name = s.CharField()
    server = s.CharField()
    version = s.CharField()
    stale = s.BooleanField()
    error = s.CharField(help_text="Why it cannot be mirrored, if it cannot.")
    not_checked = s.DictField(
        child=s.CharField(), help_text="Why its `secrets` or `events` are not watched, if not."
    )
    heartbeat_at = s.DateTimeField(allow_null=True)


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
    state = s.ChoiceField(State.values)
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
