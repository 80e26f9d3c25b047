"""Which changes a page should offer."""

from typing import Any

from django import template

from xplane_admin.access import rights
from xplane_admin.access.rights import Visitor
from xplane_admin.analysis import fields
from xplane_admin.changes import permissions, recovery
from xplane_admin.mirror.models import Resource

register = template.Library()


@register.filter
def may_create(user: Visitor) -> bool:
    return any(not permissions.to_submit(user, scope.cluster) for scope in rights.of(user).scopes)


@register.simple_tag
def offers(user: Visitor, resource: Resource) -> dict[str, Any]:
    return {
        "change": not permissions.to_change(user, resource),
        "deleting": bool(fields.text(resource.object, "metadata.deletionTimestamp")),
        "interrupted": recovery.is_interrupted(resource),
        "recover": not permissions.to_recover(user, resource),
    }
