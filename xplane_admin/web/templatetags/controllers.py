"""What other pages say about our own control plane."""

from django import template

from xplane_admin.access import controllers

register = template.Library()


@register.simple_tag(takes_context=True)
def controller_outages(context: template.Context) -> list[controllers.Outage]:
    """For parts/controllers_notice.html. While there are any, a page gives no all-clear."""
    return controllers.outages(context["request"].user)
