"""Filters for timeline entries."""

import zlib
from datetime import UTC, datetime

from django import template
from django.utils.safestring import SafeString

from xplane_admin.mirror.models.history import NO_FAULT
from xplane_admin.mirror.queries.timeline import TimelineEntry
from xplane_admin.web.templatetags.console import icon

register = template.Library()

_ICONS = {
    "created": "plus",
    "deletion_requested": "deleting",
    "deleted": "deleting",
    "spec": "edit",
    "secret": "edit",
    "revision": "package",
}


@register.filter
def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


@register.filter
def entry_id(entry: TimelineEntry) -> str:
    return f"entry-{zlib.crc32(repr(entry).encode()):x}"


@register.filter
def entry_icon(type: str) -> SafeString:
    return icon(_ICONS.get(type, "none"))


@register.filter
def false_tone(reason: str) -> str:
    return NO_FAULT.get(reason, "failing")


@register.filter
def lead_time(earlier: datetime, later: datetime) -> str:
    seconds = round((later - earlier).total_seconds())
    gap = f"{abs(seconds)}s" if abs(seconds) < 120 else f"{abs(seconds) // 60}m"
    return f"{gap} {'before' if seconds >= 0 else 'after'}"
