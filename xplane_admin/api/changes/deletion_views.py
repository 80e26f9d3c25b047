"""Deleting objects over REST."""

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.access import visibility
from xplane_admin.api.changes import deletion_serializers
from xplane_admin.api.changes.views import RECEIPTS, receipt_response, validated
from xplane_admin.api.common.base import StrictViewSet
from xplane_admin.changes.deletion import confirmation, services
from xplane_admin.mirror.models import Resource

_RESPONSES = RECEIPTS | {
    409: OpenApiResponse(deletion_serializers.DeletionConflictSerializer, "Nothing was written.")
}


class DeletionViewSet(StrictViewSet):
    def handle_exception(self, exc: Exception) -> Response:
        response = super().handle_exception(exc)
        if isinstance(exc, confirmation.ConsequencesChangedError):
            response.data["preview"] = deletion_serializers.DeletionSerializer(exc.preview).data
        return response

    def get_queryset(self) -> QuerySet[Resource]:
        return visibility.resources(self.request.user)

    @extend_schema(responses=deletion_serializers.DeletionSerializer)
    @action(detail=True)
    def deletion(self, request: Request, id: str) -> Response:
        """Previews what deleting the resource would remove, in the cluster and outside it."""
        preview = services.preview(request.user, self.get_object())
        confirmation.remember(request.user, preview)
        return Response(deletion_serializers.DeletionSerializer(preview).data)

    # Not named `delete`, which Django would take for the handler of that HTTP method.
    @extend_schema(request=deletion_serializers.DeleteSerializer, responses=_RESPONSES)
    @action(detail=True, methods=["post"], url_path="delete", url_name="delete")
    def remove(self, request: Request, id: str) -> Response:
        """Deletes the resource, unless a Usage holds it or the preview is out of date."""
        resource, body = (
            self.get_object(),
            validated(deletion_serializers.DeleteSerializer, request.data),
        )
        return receipt_response(services.delete(request.user, resource, **body))

    @extend_schema(request=deletion_serializers.RemoveFinalizerSerializer, responses=_RESPONSES)
    @action(detail=True, methods=["post"], url_path="remove-finalizer")
    def remove_finalizer(self, request: Request, id: str) -> Response:
        """Removes one finalizer from an object that is being deleted. For admins."""
        resource = self.get_object()
        body = validated(deletion_serializers.RemoveFinalizerSerializer, request.data)
        return receipt_response(services.remove_finalizer(request.user, resource, **body))
