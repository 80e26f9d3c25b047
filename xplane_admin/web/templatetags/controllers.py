"""The tag that warns on other pages when our own controllers are not running."""

from django import template

from xplane_admin.access import controllers

register = template.Library()


@register.simple_tag(takes_context=True)
def controller_outages(context: template.Context) -> list[controllers.Outage]:
    """The outages for parts/controllers_notice.html. During one, no page says that all is well."""
    return controllers.outages(context["request"].user)
