"""What other pages say about our own control plane."""

from typing import Any

from django import template

from xplane_admin.access import controllers

register = template.Library()


@register.inclusion_tag("web/parts/controllers_notice.html", takes_context=True)
def controllers_notice(context: template.Context) -> dict[str, Any]:
    """A notice while our controllers reconcile nothing."""
    return {"outages": controllers.outages(context["request"].user)}
