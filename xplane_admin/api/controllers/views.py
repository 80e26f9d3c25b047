"""The REST routes about our own control plane. They read Redis, and report when it is down."""

from typing import Any, get_args

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from reconcilers.runtime.inspection import Place
from reconcilers.runtime.stats import Result
from xplane_admin.access import controllers, visibility
from xplane_admin.access.controllers import DUE_SHOWN
from xplane_admin.api.common.base import StrictViewSet
from xplane_admin.control.overview import ControllerState, ControlPlaneState

PLANES = [plane.value for plane in ControlPlaneState]
ACTIVITIES = [activity.value for activity in ControllerState]
RESULTS = list(get_args(Result))


class DispatcherSerializer(s.Serializer[Any]):
    process = s.CharField(help_text="Its host and process id.")
    leading = s.BooleanField()
    errors = s.DictField(child=s.CharField(), help_text="By part: `lease`, `queue` or `crds`.")  # type: ignore[assignment]


class WorkerSerializer(s.Serializer[Any]):
    process = s.CharField(help_text="Its host and process id.")
    slots = s.IntegerField()
    running = s.IntegerField(help_text="Can exceed `slots`: a slow reconcile frees its slot.")
    controllers = s.ListField(child=s.CharField())


class DepthSerializer(s.Serializer[Any]):
    due = s.IntegerField()
    waiting = s.IntegerField(help_text="For their next poll.")
    backing_off = s.IntegerField(help_text="Waiting to be retried.")
    running = s.IntegerField()
    due_since = s.DateTimeField(allow_null=True, help_text="Of the key that has waited longest.")


class DueSerializer(s.Serializer[Any]):
    controller = s.CharField()
    kind = s.CharField(help_text="Empty for a periodic task.")
    namespace = s.CharField()
    name = s.CharField()
    due_at = s.DateTimeField()
    resource = s.UUIDField(allow_null=True, help_text="Null if it is not in the mirror.")


class ControllerSerializer(s.Serializer[Any]):
    name = s.CharField()
    group = s.CharField()
    kind = s.CharField(help_text="Empty for a periodic task.")
    state = s.ChoiceField(ACTIVITIES)
    error = s.CharField(help_text="Why it is refused, or its watch fails.")
    queue = DepthSerializer()


class _StateSerializer(s.Serializer[Any]):
    state = s.ChoiceField(PLANES, help_text="Of the control plane. `unknown`: Redis is down.")
    message = s.CharField(help_text="The state in words. Empty while it is `running`.")


class OutageSerializer(_StateSerializer):
    """Why the controllers of xplane-admin reconcile nothing."""


class ControlPlaneSerializer(_StateSerializer):
    cluster = s.CharField()
    withheld = s.BooleanField(help_text="All lists but `due` take access to the whole cluster.")
    dispatchers = DispatcherSerializer(many=True)
    workers = WorkerSerializer(many=True)
    controllers = ControllerSerializer(many=True)
    due = DueSerializer(
        many=True,
        help_text=f"Up to {DUE_SHOWN} of the objects that you may see and that wait"
        " for a free slot, the longest waiting first.",
    )


class TurnSerializer(s.Serializer[Any]):
    controller = s.CharField()
    place = s.ChoiceField(get_args(Place), help_text="`idle`: only a change starts a reconcile.")
    due_at = s.DateTimeField(allow_null=True)
    failures = s.IntegerField(help_text="Retries in a row.")


class PassSerializer(s.Serializer[Any]):
    controller = s.CharField()
    run = s.CharField(help_text="The `run` of its log lines and of its span.")
    started_at = s.DateTimeField()
    seconds = s.FloatField()
    result = s.ChoiceField(RESULTS)
    error = s.CharField()


class PassesSerializer(_StateSerializer):
    next = TurnSerializer(many=True, help_text="One for each of our controllers of its kind.")
    passes = PassSerializer(many=True, help_text="Each controller's last ten, newest first.")


class ControllerViewSet(StrictViewSet):
    filter_backends = ()
    pagination_class = None

    @extend_schema(operation_id="controllers_retrieve", responses=ControlPlaneSerializer)
    def plane(self, request: Request) -> Response:
        """The leader and its standbys, the workers, and each controller with its queue."""
        return Response(ControlPlaneSerializer(controllers.overview_for(request.user)).data)

    @extend_schema(responses=PassesSerializer)
    def passes(self, request: Request, id: str) -> Response:
        """The resource's recent reconciles by our own controllers, and when the next is due."""
        resource = get_object_or_404(visibility.resources(request.user), id=id)
        return Response(PassesSerializer(controllers.history(resource)).data)
