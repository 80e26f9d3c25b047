"""The tags and filters that all pages use. Each escapes its input."""

import contextlib
import functools
import json
import re
import uuid
from datetime import UTC, datetime, timedelta
from typing import Any

from django import template
from django.urls import reverse
from django.utils import dateformat
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from xplane_admin.access import controllers
from xplane_admin.actions.models import ActionTarget
from xplane_admin.analysis import fields
from xplane_admin.analysis.diagnosis.blanks import QUOTATION
from xplane_admin.analysis.failures.parsing import innermost
from xplane_admin.changes.preview.results import Member
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries.graph import GraphNode
from xplane_admin.problems import wording
from xplane_admin.web.common.markup import format_html
from xplane_admin.web.common.rows import ConditionRow

register = template.Library()
register.filter(wording.headline)
register.filter(wording.duration)

SHORT_ERROR = 160
"""An error of up to this many characters reads well with the steps that wrap it."""

_OUTCOME_TONES = {
    "pending": "progressing",
    "acknowledged": "healthy",
    "applied": "healthy",
    "activity_seen": "progressing",
    "skipped": "none",
    "failed": "failing",
}


@register.simple_tag
@functools.lru_cache(typed=True)
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
@functools.lru_cache(typed=True)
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
    """Wraps text between backticks in `<code>`."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.filter
def page_url(resource: Resource) -> str:
    return _page_url().format(resource.id)


@functools.cache
def _page_url() -> str:
    """A format string for a resource's URL, since `reverse` is slow for hundreds of links."""
    blank = uuid.UUID(int=0)
    return reverse("web:resource", args=[blank]).replace(str(blank), "{}")


@register.filter
def full_name(resource: Resource | GraphNode | ActionTarget | Member) -> str:
    return f"{resource.namespace}/{resource.name}" if resource.namespace else resource.name


@register.filter
def age(moment: object) -> str:
    return _time(moment, "")


@register.filter
def ago(moment: object) -> str:
    return _time(moment, " ago")


@register.filter
def since(moment: object) -> str:
    """A time of day with its age. The time stays true in a screenshot or a pasted message."""
    if not (utc := _utc(moment)):
        return ""
    return format_html("since {} ({})", local(utc, "j M H:i T"), ago(utc))


@register.filter
def local(moment: object, letters: str) -> str:
    """A `<time>` element, which times.js shows in the reader's zone. `letters` is a Django date
    format that uses only D, j, M, Y, H, i, s and, for the zone's name, T."""
    return _local(utc, letters) if (utc := _utc(moment)) else ""


@functools.lru_cache(maxsize=1024)
def _local(utc: datetime, letters: str) -> SafeString:
    html = '<time datetime="{}" data-format="{}">{}</time>'
    instant = utc.isoformat(timespec="seconds")
    return format_html(html, instant, letters, dateformat.format(utc, letters))


@register.filter
def input_time(moment: object) -> str:
    """A time in UTC for a `datetime-local` input, which rejects a zone or microseconds."""
    if not (utc := _utc(moment)):
        return ""
    precision = "milliseconds" if utc.microsecond else "seconds"
    return utc.replace(tzinfo=None).isoformat(timespec=precision)


def _time(moment: object, suffix: str) -> str:
    """A `<time>` element, which times.js shows as an age."""
    if not (utc := _utc(moment)):
        return ""
    return format_html(
        '<time datetime="{0}T{1}Z" title="{0} {1} UTC" data-suffix="{2}">{0} {1}</time>',
        utc.date().isoformat(),
        utc.time().isoformat("seconds"),
        suffix,
    )


def _utc(moment: object) -> datetime | None:
    """Parses a time, or returns None, since a cluster may have written anything."""
    with contextlib.suppress(ValueError, OverflowError):
        instant = moment if isinstance(moment, datetime) else datetime.fromisoformat(str(moment))
        return instant.astimezone(UTC)
    return None


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """A mapping's sorted items. In a template, `labels.items` would find a label named "items"."""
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
def verdict(condition: ConditionRow | None) -> SafeString:
    if not condition:
        return format_html('<span class="muted" title="{}">&ndash;</span>', "Not reported")
    return status(condition.tone, condition.status)


@register.filter
def value_text(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


@register.simple_tag(takes_context=True)
def page_link(context: template.Context, name: str, number: int) -> str:
    """The current query string, with the pager `name` set to page `number`."""
    query = context["request"].GET.copy()
    query[name] = number
    return f"?{query.urlencode()}"


@register.simple_tag(takes_context=True)
def controller_outages(context: template.Context) -> list[controllers.Outage]:
    """The outages for parts/controllers_notice.html. During one, no page says that all is well."""
    return controllers.outages(context["request"].user)


@register.filter
def some(names: list[str], limit: int) -> str:
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest} more" if rest > 0 else "")


@register.filter
def abridged(text: str, limit: int) -> str:
    return fields.shorten(text, limit)


@register.filter
def gist(error: str, limit: int) -> str:
    """Shortens a long error by dropping its wrapping steps before cutting its innermost message."""
    if len(error) <= min(limit, SHORT_ERROR):
        return error
    finding, quotation, quoted = error.rpartition(QUOTATION)
    return fields.shorten(finding + quotation + innermost(quoted), 2 * limit)


@register.filter
def lines(texts: list[str]) -> str:
    return "\n".join(texts)


@register.filter
def lag(behind: timedelta | None) -> str:
    """Formats the mirror's lag coarsely, so that each heartbeat does not change the page."""
    if behind is None:
        return "never synced"
    seconds = int(behind.total_seconds())
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{seconds // length}{unit}"
    return f"under {(seconds // 10 + 1) * 10}s"
