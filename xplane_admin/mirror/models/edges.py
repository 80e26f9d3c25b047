"""What refers to what."""

import uuid

from django.db import models

from xplane_admin.analysis.terms import EdgeType
from xplane_admin.mirror.models.resources import Resource

_EDGE_TYPES = [(edge.value, edge.value) for edge in EdgeType]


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
