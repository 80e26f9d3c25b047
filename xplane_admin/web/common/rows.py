"""Wraps resources for templates, together with their owners, bindings and causes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import QuerySet

from reconcilers.resource import meta
from reconcilers.resource.paths import dig
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries import search_matches, tree

BULKY = ("object", "search_text", "facts")
"""The columns that a list leaves in the database."""

LINKED = ("kind", "namespace", "name", "parent_id")
"""The columns that are enough to link to a related resource, and to find its owners."""

_BINDING_ENDS = {"claim": Role.CLAIM, "class": Role.CLASS, "resource": Role.MANAGED}


class ConditionRow(NamedTuple):
    type: str
    status: str
    reason: str
    message: str
    since: str
    tone: str


class BindingEnd(NamedTuple):
    """The claim, class or resource of a binding. A named end may be missing from the mirror."""

    title: str
    icon: str
    named: bool
    resource: Resource | None
    name: str
    """The name in the reference."""


@dataclass(frozen=True)
class Row:
    resource: Resource
    related: Mapping[str, Resource]
    query: str = ""

    @property
    def matches(self) -> list[search_matches.SearchMatch]:
        return search_matches.explain(self.resource, self.query) if self.query else []

    @cached_property
    def owners(self) -> list[Resource]:
        """The chain of resources that bind or compose this resource, topmost first."""
        return tree.owners(self.resource, self.related.values())

    @property
    def owner(self) -> Resource | None:
        """The first of `owners`."""
        chain = [self.resource]
        while (parent := self.related.get(str(chain[-1].parent_id))) and parent not in chain:
            chain.append(parent)
        return chain[-1] if chain[1:] else None

    @cached_property
    def culprit(self) -> Resource | None:
        """The resource in which the cause lies, if that is another resource."""
        culprit = self.related.get(fields.text(self.resource.cause, "resource"))
        return None if culprit == self.resource else culprit

    @property
    def blames_platform(self) -> bool:
        """Whether the cause lies in a shared object that the user may not open."""
        blamed = fields.text(self.resource.cause, "resource")
        return blamed not in ("", str(self.resource.id), *self.related)

    @property
    def bound(self) -> dict[str, Resource | None]:
        """The ends that the binding names. An end that is hidden or not mirrored is None."""
        ids = {end: fields.text(self.resource.binding, end) for end in _BINDING_ENDS}
        return {end: self.related.get(id) for end, id in ids.items() if id}

    @property
    def taken(self) -> "Row | None":
        """The resource that this claim names, if the user can see that another claim holds it.

        The stored cause does not say so, because users with different access share the cause.
        """
        target = self.bound.get("resource")
        own_claim = fields.text(self.resource.binding, "claim")
        if target and fields.text(target.binding, "claim") not in ("", own_claim):
            return Row(target, self.related)
        return None

    @property
    def chain(self) -> list[BindingEnd]:
        bound, spec = self.bound, self.resource.object.get("spec")
        return [
            BindingEnd(
                end.capitalize(),
                icon,
                end in bound,
                bound.get(end),
                fields.text(spec, f"{end}Ref.name"),
            )
            for end, icon in _BINDING_ENDS.items()
            if end in bound or end != "class"  # only classic claims have one
        ]

    @cached_property
    def conditions(self) -> dict[str, ConditionRow]:
        return {one["type"]: self._condition(one) for one in self.resource.conditions}

    @property
    def is_default_class(self) -> bool:
        marked = dig(self.resource.object, "metadata", "annotations", meta.DEFAULT_CLASS)
        return bool(marked == "true")

    def _condition(self, condition: dict[str, Any]) -> ConditionRow:
        status = condition.get("status") or "Unknown"
        return ConditionRow(
            condition["type"],
            status,
            condition.get("reason") or "",
            condition.get("message") or "",
            condition.get("lastTransitionTime") or "",
            self._tone(condition["type"], status),
        )

    def _tone(self, type: str, status: str) -> Health:
        # Whether True is good news is known only for the two conditions that all kinds share.
        if self.resource.stale or type not in ("Ready", "Synced"):
            return Health.NONE
        if status == "True":
            return Health.HEALTHY
        if status == "False" and self.resource.health != Health.HEALTHY:
            return Health(self.resource.health)
        return Health.UNKNOWN


def with_related(
    resources: Iterable[Resource], visible: QuerySet[Resource], query: str = ""
) -> list[Row]:
    """Wraps resources as rows, and fetches all their related resources in one query."""
    resources = list(resources)
    ids = {fields.text(resource.cause, "resource") for resource in resources}
    ids |= {fields.text(resource.binding, end) for resource in resources for end in _BINDING_ENDS}
    ids |= {str(resource.parent_id or "") for resource in resources}
    ids -= {""}
    related = visible.filter(id__in=tree.with_ancestors(ids)).defer(*BULKY) if ids else ()
    by_id = {str(resource.id): resource for resource in related}
    return [Row(resource, by_id, query) for resource in resources]
