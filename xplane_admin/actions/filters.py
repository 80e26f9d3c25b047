"""The filters of the list of actions, for pages and REST."""

from uuid import UUID

import django_filters
from django.db.models import QuerySet

from xplane_admin.actions import queries
from xplane_admin.actions.models import Action, ActionState, Verb
from xplane_admin.mirror.queries.filters import MAX_LENGTH, AnyOf


class ActionFilter(django_filters.FilterSet):  # type: ignore[misc]
    verb = AnyOf(allowed=Verb)
    state = AnyOf(allowed=ActionState)
    user = AnyOf(field_name="username")
    resource = django_filters.UUIDFilter(
        method="_with_target", help_text="The id of one of its targets."
    )
    q = django_filters.CharFilter(
        "reason", "icontains", max_length=MAX_LENGTH, help_text="Part of its reason."
    )

    class Meta:
        model = Action
        fields: list[str] = []

    def _with_target(self, actions: QuerySet[Action], _: str, id: UUID) -> QuerySet[Action]:
        targets = queries.targets(self.request.user).filter(resource_id=id)
        return actions.filter(id__in=targets.values("action"))
