"""The filters of the timeline, for its page and REST alike."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone

from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import ResourceQuerySet
from xplane_admin.mirror.queries import platform_changes
from xplane_admin.mirror.queries.timeline import Timeline

WINDOWS = {
    "1h": timedelta(hours=1),
    "6h": timedelta(hours=6),
    "24h": timedelta(days=1),
    "7d": timedelta(days=7),
    "all": None,
}
TYPES = ["notable", *(type.value for type in EntryType)]
ROLLOUTS_SHOWN = 10


def narrow(timeline: Timeline, visible: ResourceQuerySet, given: Mapping[str, Any]) -> Timeline:
    """Applies every filter but `type`, since the chart and rollouts choose their own types."""
    since, until = given.get("since"), given.get("until")
    if (window := WINDOWS[given.get("last") or "all"]) and not since:
        since = (until or timezone.now()) - window
    timeline = platform_changes.added_to(timeline, visible, given.get("namespace", ""), since=since)
    lookups = {"cluster": "cluster", "kind": "kind", "name": "name__icontains"}
    wanted = {lookup: given[name] for name, lookup in lookups.items() if given.get(name)}
    return timeline.between(since, until).filter(**wanted)


def of_type(timeline: Timeline, type: str | None) -> Timeline:
    if type == "notable":
        return timeline.notable()
    return timeline.only([type]) if type else timeline
