"""The requests and replies of actions."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers as s

from xplane_admin.actions import queries
from xplane_admin.actions.models import (
    DEFAULT_RATE,
    MAX_RATE,
    Action,
    ActionState,
    Outcome,
    Recovery,
    Verb,
)
from xplane_admin.actions.requests import MAX_TARGETS, ActionRequest
from xplane_admin.api.common.bodies import StrictSerializer
from xplane_admin.api.common.schema import ErrorSerializer
from xplane_admin.audit.models import MAX_REASON
from xplane_admin.mirror.queries.filters import MAX_LENGTH, ResourceFilter

STATES = ActionState.values


class TargetSerializer(s.Serializer[Any]):
    resource = s.UUIDField(source="resource_id")
    cluster = s.CharField()
    group = s.CharField()
    kind = s.CharField()
    namespace = s.CharField()
    name = s.CharField()
    uid = s.CharField()
    outcome = s.ChoiceField(Outcome.values)
    detail = s.CharField()
    recovery = s.ChoiceField(
        Recovery.values, help_text="It can stay `pending` after the action ends."
    )
    sent_at = s.DateTimeField(allow_null=True)
    finished_at = s.DateTimeField(allow_null=True)


class PlanSerializer(s.Serializer[Any]):
    verb = s.ChoiceField(Verb.values)
    tree = s.BooleanField()
    digest = s.CharField(help_text="Send it as `expect` to act on exactly these.")
    remaining = s.IntegerField(help_text="How many more there would be without `limit`.")
    taken = s.IntegerField(help_text="How many were left out for `after`.")
    not_permitted = s.IntegerField(help_text="How many you may see but not act on.")
    stale = s.BooleanField(help_text="Some were chosen from a stale copy.")
    deleting = s.ListField(
        child=s.UUIDField(), help_text="The targets whose deletion a resume lets go ahead."
    )
    targets = TargetSerializer(many=True)


class PlanConflictSerializer(ErrorSerializer):
    preview = PlanSerializer(
        required=False, help_text="With the code `targets_changed`: a new dry run."
    )


class ProgressSerializer(s.Serializer[Any]):
    total = s.IntegerField()
    finished = s.IntegerField()
    outcomes = s.DictField(child=s.IntegerField())
    recoveries = s.DictField(child=s.IntegerField())


class ActionSummarySerializer(s.Serializer[Any]):
    """An action. The counts and targets cover only the objects that you may see."""

    id = s.UUIDField()
    verb = s.ChoiceField(Verb.values)
    user = s.CharField(source="username")
    reason = s.CharField()
    resource = s.UUIDField(source="resource_id", allow_null=True)
    filter = s.SerializerMethodField()
    tree = s.BooleanField()
    after = s.UUIDField(source="after_id", allow_null=True)
    undoes = s.UUIDField(source="undoes_id", allow_null=True)
    rate = s.IntegerField()
    state = s.ChoiceField(STATES)
    created_at = s.DateTimeField()
    finished_at = s.DateTimeField(allow_null=True)
    cancelled_at = s.DateTimeField(allow_null=True)
    cancelled_by = s.CharField()
    progress = s.SerializerMethodField()

    @extend_schema_field(s.DictField(child=s.CharField(), allow_null=True))
    def get_filter(self, action: Action) -> dict[str, str] | None:
        return queries.filter_of(self.context["user"], action)

    @extend_schema_field(ProgressSerializer)
    def get_progress(self, action: Action) -> Any:
        return ProgressSerializer(self.context["progress"][action.id]).data


class ActionSerializer(ActionSummarySerializer):
    targets = s.SerializerMethodField()

    @extend_schema_field(TargetSerializer(many=True))
    def get_targets(self, action: Action) -> Any:
        seen = queries.targets(self.context["user"]).filter(action=action)
        return TargetSerializer(seen.defer("before", "waiting"), many=True).data


class EmptySerializer(StrictSerializer):
    def to_internal_value(self, data: Any) -> Any:
        given = data if isinstance(data, Mapping) else {}
        # An unset shell variable gives "". To treat that as absent would widen the action.
        if blank := [name for name in given if given[name] == "" and name != "reason"]:
            raise s.ValidationError({name: ["Must not be empty."] for name in blank})
        return super().to_internal_value(data)


# Without an example, the docs page fills in `expect` and `uid`, and the first try is a 409.
_PLAIN = OpenApiExample("Plain", {"reason": "", "dry_run": False}, request_only=True)


@extend_schema_serializer(examples=[_PLAIN])
class UndoSerializer(EmptySerializer):
    dry_run = s.BooleanField(default=False, help_text="Only list the targets.")
    reason = s.CharField(default="", allow_blank=True, max_length=MAX_REASON)
    rate = s.IntegerField(
        default=DEFAULT_RATE, min_value=1, max_value=MAX_RATE, help_text="Most targets a minute."
    )
    expect = s.CharField(
        required=False, max_length=64, help_text="A dry run's `digest`. Any change since is a 409."
    )


class _TargetOptionsSerializer(UndoSerializer):
    tree = s.BooleanField(default=False, help_text="Also all that it binds or composes.")
    limit = s.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_TARGETS,
        help_text="The most targets to act on. Skipped targets do not count.",
    )
    after = s.UUIDField(required=False, help_text="An action, whose targets are left out.")

    def _build_request(self, verb: Verb, **targets: Any) -> ActionRequest:
        given = self.validated_data
        return ActionRequest(
            verb, tree=given["tree"], limit=given.get("limit"), after=given.get("after"), **targets
        )


class ActionOptionsSerializer(_TargetOptionsSerializer):
    uid = s.CharField(required=False, max_length=100, help_text="Any other uid is a 409.")

    def action_request(self, verb: Verb, id: UUID) -> ActionRequest:
        uid = self.validated_data.get("uid")
        return self._build_request(verb, resource=id, uids={id: uid} if uid else {})


class ListFiltersSerializer(EmptySerializer):
    """The filters of `resources/`, each as it would be written in the query."""

    def get_fields(self) -> dict[str, Any]:
        names = ResourceFilter.base_filters
        return {name: s.CharField(required=False, max_length=MAX_LENGTH) for name in names}


_FAILING = {"verb": "reconcile", "filter": {"health": "failing"}, "dry_run": True}


@extend_schema_serializer(examples=[OpenApiExample("All that fail", _FAILING, request_only=True)])
class NewActionSerializer(_TargetOptionsSerializer):
    """Give `resources`, or `filter` or `problem` or both."""

    verb = s.ChoiceField(Verb.values)
    resources = s.ListField(
        child=s.UUIDField(), required=False, min_length=1, max_length=MAX_TARGETS
    )
    filter = ListFiltersSerializer(required=False)
    problem = s.RegexField("^[0-9a-f]{16}$", required=False, help_text="Its resources at fault.")
    uids = s.DictField(
        child=s.CharField(max_length=100),
        required=False,
        help_text="By id. An object that has another uid now is skipped.",
    )

    def to_internal_value(self, data: Any) -> Any:
        try:
            return super().to_internal_value(data)
        except s.ValidationError as error:
            raise s.ValidationError(_flattened(error.detail)) from None

    def validate_uids(self, uids: dict[str, str]) -> dict[UUID, str]:
        return {s.UUIDField().run_validation(id): uid for id, uid in uids.items()}

    def action_request(self) -> ActionRequest:
        given = self.validated_data
        asked = given.get("filter")
        if "problem" in given:
            asked = {**(asked or {}), "problem": given["problem"]}
        return self._build_request(
            Verb(given["verb"]),
            resources=given.get("resources", ()),
            filter=asked,
            uids=given.get("uids", {}),
        )


def _flattened(errors: Any) -> dict[str, Any]:
    """Turns nested errors into dotted names, because an error's `fields` has only one level."""
    flat: dict[str, Any] = {}
    for name, found in errors.items():
        if isinstance(found, Mapping):
            flat |= {f"{name}.{str(part)[:100]}": why for part, why in list(found.items())[:10]}
        else:
            flat[name] = found
    return flat
