"""The requests and replies of the routes that delete objects."""

from typing import Any

from rest_framework import serializers as s

from xplane_admin.api.change_serializers import FATES, ObjectChangeSerializer
from xplane_admin.api.serializers import ResourceSerializer
from xplane_admin.audit.models import MAX_REASON


class CasualtySerializer(s.Serializer[Any]):
    resource = ResourceSerializer()
    depth = s.IntegerField()
    deleted = s.BooleanField(help_text="Whether the object itself goes.")
    external = s.ChoiceField(
        FATES,
        allow_null=True,
        help_text="What becomes of the resource outside the cluster, if it has one.",
    )
    why = s.CharField()


class DeletionSerializer(s.Serializer[Any]):
    name = s.CharField(source="resource.name", help_text="Send it as `confirm`.")
    uid = s.CharField(source="resource.uid")
    members = CasualtySerializer(many=True)
    blockers = s.ListField(child=s.CharField())
    cautions = s.ListField(child=s.CharField())


class DeleteSerializer(ObjectChangeSerializer):
    confirm = s.CharField(max_length=300, help_text="Its name.")


class RemoveFinalizerSerializer(DeleteSerializer):
    finalizer = s.CharField(max_length=320)
    reason = s.CharField(max_length=MAX_REASON)
