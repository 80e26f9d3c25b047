"""Deleting objects over REST."""

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.api.changes import serializers
from xplane_admin.api.changes.views import RECEIPTS, ResourceWriteViewSet
from xplane_admin.changes.deletion import confirmation, services

_RESPONSES = RECEIPTS | {
    409: OpenApiResponse(serializers.DeletionConflictSerializer, "Nothing was written.")
}


class DeletionViewSet(ResourceWriteViewSet):
    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if isinstance(exc, confirmation.ConsequencesChangedError):
            response.data["preview"] = serializers.DeletionSerializer(exc.preview).data
        return response

    @extend_schema(responses=serializers.DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, id: str) -> Response:
        """Previews what deleting the resource would remove, in the cluster and outside it."""
        preview = services.preview(request.user, self.get_object())
        confirmation.remember(request.user, preview)
        return Response(serializers.DeletionSerializer(preview).data)

    # Not named `delete`, which Django would take for the handler of that HTTP method.
    @extend_schema(request=serializers.DeleteSerializer, responses=_RESPONSES)
    @action(detail=True, methods=["post"], url_path="delete", url_name="delete")
    def remove(self, request: Request, id: str) -> Response:
        """Deletes the resource, unless a Usage holds it or the preview is out of date."""
        return self.write(services.delete, serializers.DeleteSerializer)

    @extend_schema(request=serializers.RemoveFinalizerSerializer, responses=_RESPONSES)
    @action(detail=True, methods=["post"], url_path="remove-finalizer")
    def remove_finalizer(self, request: Request, id: str) -> Response:
        """Removes one finalizer from an object that is being deleted. For admins."""
        return self.write(services.remove_finalizer, serializers.RemoveFinalizerSerializer)
