"""What has lately happened to a user's resources, for the overview and its REST route."""

import uuid
from datetime import timedelta
from typing import TypeVar

from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from xplane_admin.access import rights, visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.core import coalescing
from xplane_admin.mirror.models import ConditionChange, Event, Resource
from xplane_admin.mirror.queries import platform_changes, rollouts

RECENT_SHOWN = 6
RECENT_READ = 200
ROLLOUTS_SHOWN = 3

_Entry = TypeVar("_Entry", Event, ConditionChange)


def latest_rollouts(user: AnyUser) -> list[rollouts.Rollout]:
    """The latest rollouts of the last 24 hours."""

    def read() -> list[rollouts.Rollout]:
        visible, since = visibility.resources(user), timezone.now() - timedelta(days=1)
        timeline = platform_changes.added_to(visibility.timeline(user), visible, since=since)
        return rollouts.latest(timeline.between(since), visible, ROLLOUTS_SHOWN)

    return list(coalescing.read(("rollouts", rights.of(user)), read))


def latest_warnings(user: AnyUser) -> list[tuple[Event, Resource]]:
    """The latest Warning events of the last hour."""
    recent = visibility.events(user).filter(last_seen__gt=Now() - timedelta(hours=1))
    return _latest(user, recent.filter(type="Warning").order_by("-last_seen", "id"))


def latest_changes(user: AnyUser) -> list[tuple[ConditionChange, Resource]]:
    return _latest(user, visibility.history(user).order_by("-at", "-id"))


def _latest(user: AnyUser, entries: QuerySet[_Entry]) -> list[tuple[_Entry, Resource]]:
    """The first few objects that still exist, each paired with its first entry. An error with a
    request id makes an entry at every retry, and would otherwise fill the list."""
    visible = visibility.resources(user).with_staleness().defer("object", "search_text", "facts")
    first: dict[uuid.UUID, _Entry] = {}
    for entry in entries.filter(resource_uid__in=visible.values("uid"))[:RECENT_READ]:
        first.setdefault(entry.resource_id, entry)
    items = list(first.values())[:RECENT_SHOWN]
    about = visible.in_bulk({item.resource_id for item in items})
    return [(item, about[item.resource_id]) for item in items if item.resource_id in about]
