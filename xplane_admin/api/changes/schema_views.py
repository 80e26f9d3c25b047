"""The schemas that the console's forms are made from."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.access import visibility
from xplane_admin.api.common.base import StrictViewSet


class KindQuerySerializer(s.Serializer[Any]):
    cluster = s.CharField()
    group = s.CharField()
    kind = s.CharField()


class SpecSchemaSerializer(KindQuerySerializer):
    version = s.CharField()
    namespaced = s.BooleanField()
    spec = s.DictField(help_text="The OpenAPI v3 schema of `spec`, as its CRD has it.")


class SpecSchemaViewSet(StrictViewSet):
    """What the spec of a claim, composite or managed resource may hold."""

    pagination_class = None

    def get_queryset(self) -> QuerySet[Any]:
        return visibility.kinds(self.request.user)

    @extend_schema(parameters=[KindQuerySerializer], responses=SpecSchemaSerializer)
    def read(self, request: Request) -> Response:
        query = KindQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        kind = self.get_queryset().filter(**query.validated_data).first()
        if kind is None or (spec := kind.spec_schema()) is None:
            raise NotFound("That cluster has no such kind of claim, composite or managed resource.")
        facts = {"version": kind.version, "namespaced": kind.namespaced, "spec": spec}
        return Response(SpecSchemaSerializer({**query.validated_data, **facts}).data)

    def _parameters(self) -> list[str]:
        return list(KindQuerySerializer().fields)
