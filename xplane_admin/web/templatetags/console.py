"""The small pieces that every page is made of. Each escapes what it is given."""

import contextlib
import re
from datetime import UTC, datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from xplane_admin.actions.models import ActionTarget
from xplane_admin.mirror.graph import Node
from xplane_admin.mirror.models import Resource
from xplane_admin.web.rows import Condition

register = template.Library()

_OUTCOME_TONES = {
    "pending": "progressing",
    "acknowledged": "healthy",
    "applied": "healthy",
    "activity_seen": "progressing",
    "skipped": "none",
    "failed": "failing",
}


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def status(tone: str, text: str = "") -> SafeString:
    return format_html('<span class="status {}">{}{}</span>', tone, icon(tone), text or words(tone))


@register.simple_tag
def badge(tone: str, text: str = "") -> SafeString:
    return format_html('<span class="badge {}">{}{}</span>', tone, icon(tone), text or words(tone))


@register.filter
def tone(outcome: str) -> str:
    return _OUTCOME_TONES.get(outcome, "unknown")


@register.filter
def words(term: str) -> str:
    return "No health" if term == "none" else term.replace("_", " ").capitalize()


@register.filter
def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text.endswith((".", "!", "?", "…")) else f"{text}."


@register.filter
def code_spans(text: str) -> SafeString:
    """Sets what stands between backticks as code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def page_url(resource: Resource) -> str:
    return reverse("web:resource", args=[resource.id])


@register.filter
def full_name(resource: Resource | Node | ActionTarget) -> str:
    return f"{resource.namespace}/{resource.name}" if resource.namespace else resource.name


@register.filter
def age(moment: object) -> str:
    return _time(moment, "")


@register.filter
def ago(moment: object) -> str:
    return _time(moment, " ago")


def _time(moment: object, suffix: str) -> str:
    """An instant, which live.js shows as an age. What a cluster wrote may not be a time at all."""
    with contextlib.suppress(ValueError, OverflowError):
        instant = moment if isinstance(moment, datetime) else datetime.fromisoformat(str(moment))
        utc = instant.astimezone(UTC)
        return format_html(
            '<time datetime="{0}T{1}Z" title="{0} {1} UTC" data-suffix="{2}">{0} {1}</time>',
            utc.date().isoformat(),
            utc.time().isoformat("seconds"),
            suffix,
        )
    return ""


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `labels.items` would find a label called "items"."""
    return sorted(mapping.items())


@register.filter
def link(resource: Resource | None, absence: str = "Not found") -> SafeString:
    if resource is None:
        return format_html('<span class="clip muted">{}</span>', absence)
    return format_html(
        '<a class="clip" href="{}" title="{}">{}</a>',
        page_url(resource),
        resource,
        full_name(resource),
    )


@register.filter
def verdict(condition: Condition | None) -> str:
    if not condition:
        return format_html('<span class="muted" title="{}">&ndash;</span>', "Not reported")
    return status(condition.tone, condition.status)
