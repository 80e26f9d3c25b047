"""The mirror. Everything here can be rebuilt from the clusters, except where a model says not."""

import uuid
from datetime import timedelta
from typing import ClassVar, Self

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import ExpressionWrapper, Q
from django.db.models.functions import Now

from xplane_admin.analysis.terms import EdgeType, Health, Role

STALE_AFTER = timedelta(seconds=20)

_ROLES = [(role.value, role.value) for role in Role]
_HEALTHS = [(health.value, health.value) for health in Health]
_EDGE_TYPES = [(edge.value, edge.value) for edge in EdgeType]


def _cluster_is_stale(path: str = "") -> Q:
    # On the database's clock, which is also the one that writes the heartbeat.
    return (
        Q(**{f"{path}heartbeat_at__isnull": True})
        | Q(**{f"{path}heartbeat_at__lt": Now() - STALE_AFTER})
        | ~Q(**{f"{path}error": ""})
    )


def _flag(condition: Q) -> ExpressionWrapper[Q]:
    return ExpressionWrapper(condition, output_field=models.BooleanField())


class ClusterQuerySet(models.QuerySet["Cluster"]):
    def with_staleness(self) -> Self:
        return self.annotate(stale=_flag(_cluster_is_stale()))


class Cluster(models.Model):
    name = models.TextField(primary_key=True)
    server = models.TextField()
    uid = models.TextField(blank=True, help_text="Of kube-system, if we may read it.")
    version = models.TextField(blank=True)
    error = models.TextField(blank=True)
    not_checked = models.JSONField(default=dict, help_text="Why not, by `secrets` and `events`.")
    heartbeat_at = models.DateTimeField(null=True)

    objects = ClusterQuerySet.as_manager()
    stale: bool  # set by with_staleness()

    def __str__(self) -> str:
        return self.name


class ResourceKindQuerySet(models.QuerySet["ResourceKind"]):
    def with_staleness(self) -> Self:
        return self.annotate(stale=_flag(Q(synced=False) | _cluster_is_stale("cluster__")))


class ResourceKind(models.Model):
    """A kind that one cluster serves, and how fresh our copy of it is."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="kinds")
    group = models.TextField(blank=True)
    kind = models.TextField()
    version = models.TextField()
    plural = models.TextField()
    namespaced = models.BooleanField()
    role = models.TextField(choices=_ROLES)
    ours = models.BooleanField(default=False, help_text="We installed its CRD.")
    facts = models.JSONField(default=dict, help_text="What the analysis learned from the CRD.")
    synced = models.BooleanField(default=False, help_text="Listed in full, and being watched.")
    synced_at = models.DateTimeField(null=True, help_text="When it was last known to be whole.")
    error = models.TextField(blank=True)
    forbidden = models.BooleanField(default=False, help_text="The error is a lack of permission.")

    objects = ResourceKindQuerySet.as_manager()
    stale: bool  # set by with_staleness()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cluster", "group", "kind"], name="kind_identity")
        ]

    def __str__(self) -> str:
        return f"{self.kind}.{self.group}" if self.group else self.kind


class ResourceQuerySet(models.QuerySet["Resource"]):
    def with_staleness(self) -> Self:
        behind = Q(resource_kind__synced=False) | _cluster_is_stale("cluster__")
        return self.annotate(stale=_flag(behind))


class Resource(models.Model):
    """One object of any kind, redacted, with all that pages filter or sort by worked out."""

    id = models.UUIDField(primary_key=True)
    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="resources")
    resource_kind = models.ForeignKey(ResourceKind, models.CASCADE, related_name="resources")
    api_version = models.TextField()
    group = models.TextField(blank=True)
    kind = models.TextField()
    namespace = models.TextField(blank=True)
    name = models.TextField()
    uid = models.TextField()
    resource_version = models.TextField()
    role = models.TextField(choices=_ROLES)
    external_name = models.TextField(blank=True)
    labels = models.JSONField(default=dict)
    conditions = models.JSONField(default=list)
    health = models.TextField(choices=_HEALTHS)
    tree_health = models.TextField(choices=_HEALTHS)
    binding = models.JSONField(null=True, help_text="{phase, claim, resource, class}")
    cause = models.JSONField(null=True, help_text="{resource, code, message, remedy}")
    owner_namespace = models.TextField(blank=True)
    parent_id = models.UUIDField(null=True, help_text="What binds or composes it, as both confirm.")
    facts = models.JSONField(default=dict, help_text="What roll-ups need to know of the object.")
    analysis = models.TextField(
        blank=True, help_text="A digest of the code and CRD it was read by."
    )
    search_text = models.TextField(blank=True, help_text="Lower case, for `contains`.")
    object = models.JSONField()
    created_at = models.DateTimeField(null=True)
    mirrored_at = models.DateTimeField(db_default=Now())

    objects = ResourceQuerySet.as_manager()
    stale: bool  # set by with_staleness()

    class Meta:
        indexes = [
            models.Index(fields=["name"]),
            models.Index(fields=["uid"]),
            models.Index(fields=["role", "tree_health"]),
            models.Index(fields=["kind"]),
            models.Index(fields=["namespace"]),
            models.Index(fields=["owner_namespace"]),
            models.Index(fields=["parent_id"]),
            GinIndex(fields=["labels"], name="resource_labels"),
            GinIndex(fields=["search_text"], opclasses=["gin_trgm_ops"], name="resource_search"),
        ]

    def __str__(self) -> str:
        place = f"{self.namespace}/" if self.namespace else ""
        return f"{self.kind} {place}{self.name}"


class _OfRole(models.Manager[Resource]):
    def __init__(self, role: Role) -> None:
        super().__init__()
        self._role = role

    def get_queryset(self) -> ResourceQuerySet:
        return ResourceQuerySet(self.model, using=self._db).filter(role=self._role)


class Claim(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.CLAIM)

    class Meta:
        proxy = True


class ResourceClass(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.CLASS)

    class Meta:
        proxy = True


class ManagedResource(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.MANAGED)

    class Meta:
        proxy = True


class Composite(Resource):
    objects: ClassVar[_OfRole] = _OfRole(Role.COMPOSITE)

    class Meta:
        proxy = True


class Edge(models.Model):
    """From a dependent to what it needs. The target may be absent, so it is named in full."""

    source = models.ForeignKey(Resource, models.CASCADE, related_name="edges")
    type = models.TextField(choices=_EDGE_TYPES)
    target_id = models.UUIDField(db_index=True)
    target_group = models.TextField(blank=True)
    target_kind = models.TextField()
    target_namespace = models.TextField(blank=True)
    target_name = models.TextField()
    target_uid = models.TextField(blank=True, help_text="If the reference states one.")

    source_id: uuid.UUID

    class Meta:
        indexes = [models.Index(fields=["target_kind", "target_group"])]

    def __str__(self) -> str:
        return f"{self.source_id} {self.type} {self.target_kind} {self.target_name}"


class Event(models.Model):
    """A Kubernetes event. Clusters forget these, so a rebuild of the mirror must keep them."""

    id = models.UUIDField(primary_key=True, help_text="Derived from the cluster and its uid.")
    cluster = models.TextField()
    resource_id = models.UUIDField()
    resource_uid = models.TextField(blank=True)
    owner_namespace = models.TextField(blank=True)
    type = models.TextField()
    reason = models.TextField(blank=True)
    message = models.TextField(blank=True)
    source = models.TextField(blank=True)
    count = models.PositiveIntegerField(default=1)
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField(db_index=True)

    class Meta:
        indexes = [models.Index(fields=["resource_id", "-last_seen"])]

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class ConditionChange(models.Model):
    """History, which exists nowhere else: it outlives its object and any rebuild."""

    cluster = models.TextField()
    resource_id = models.UUIDField()
    resource_uid = models.TextField()
    owner_namespace = models.TextField(blank=True)
    type = models.TextField()
    status = models.TextField()
    reason = models.TextField(blank=True)
    message = models.TextField(blank=True)
    at = models.DateTimeField(db_index=True)

    class Meta:
        indexes = [models.Index(fields=["resource_id", "-at"])]

    def __str__(self) -> str:
        return f"{self.type}={self.status} ({self.reason})"
