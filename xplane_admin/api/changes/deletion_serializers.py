"""The requests and replies of the routes that delete objects."""

from typing import Any

from rest_framework import serializers as s

from xplane_admin.api.changes.serializers import DELETION_EFFECTS, ObjectChangeSerializer
from xplane_admin.api.common.schema import ErrorSerializer
from xplane_admin.api.resources.serializers import ResourceSerializer
from xplane_admin.audit.models import MAX_REASON


class AffectedResourceSerializer(s.Serializer[Any]):
    resource = ResourceSerializer()
    depth = s.IntegerField()
    deleted = s.BooleanField(help_text="Whether the object itself is deleted.")
    external = s.ChoiceField(
        DELETION_EFFECTS,
        allow_null=True,
        help_text="What becomes of the resource outside the cluster, if it has one.",
    )
    external_name = s.CharField(help_text="Its name there. For an `Object`, what it wraps.")
    why = s.CharField()


class DeletionSerializer(s.Serializer[Any]):
    name = s.CharField(source="resource.name", help_text="Send it as `confirm`.")
    uid = s.CharField(source="resource.uid")
    base = s.CharField(help_text="Send it with the confirmation.")
    members = AffectedResourceSerializer(many=True)
    blockers = s.ListField(child=s.CharField())
    cautions = s.ListField(child=s.CharField())


class DeletionConflictSerializer(ErrorSerializer):
    preview = DeletionSerializer(
        required=False, help_text="With the code `consequences_changed`: what it would do now."
    )


class DeleteSerializer(ObjectChangeSerializer):
    confirm = s.CharField(max_length=300, help_text="The object's name.")
    base = s.CharField(
        default="",
        allow_blank=True,
        max_length=100,
        help_text="From the preview that this confirms. By default, the last one that you read.",
    )


class RemoveFinalizerSerializer(DeleteSerializer):
    finalizer = s.CharField(max_length=320)
    reason = s.CharField(max_length=MAX_REASON)
