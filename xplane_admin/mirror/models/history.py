"""What happened. It exists nowhere else, so it has no foreign key to the mirror."""

from django.db import models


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
