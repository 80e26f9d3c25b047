"""Clusters and their kinds, and how fresh each is."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import ExpressionWrapper, Q
from django.db.models.functions import Now

from xplane_admin.analysis.terms import Role

STALE_AFTER = timedelta(seconds=20)

ROLES = [(role.value, role.value) for role in Role]


def cluster_is_stale(path: str = "") -> Q:
    # On the database's clock, which is also the one that writes the heartbeat.
    return (
        Q(**{f"{path}heartbeat_at__isnull": True})
        | Q(**{f"{path}heartbeat_at__lt": Now() - STALE_AFTER})
        | ~Q(**{f"{path}error": ""})
    )


def flag(condition: Q) -> ExpressionWrapper[Q]:
    return ExpressionWrapper(condition, output_field=models.BooleanField())


class ClusterQuerySet(models.QuerySet["Cluster"]):
    def with_staleness(self) -> Self:
        return self.annotate(stale=flag(cluster_is_stale()))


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
        return self.annotate(stale=flag(Q(synced=False) | cluster_is_stale("cluster__")))


class ResourceKind(models.Model):
    """A kind that one cluster serves, and how fresh our copy of it is."""

    cluster = models.ForeignKey(Cluster, models.CASCADE, related_name="kinds")
    group = models.TextField(blank=True)
    kind = models.TextField()
    version = models.TextField()
    plural = models.TextField()
    namespaced = models.BooleanField()
    role = models.TextField(choices=ROLES)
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
