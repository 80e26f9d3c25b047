"""What the next person on call needs to know about the last few hours."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.urls import reverse
from django.utils import timezone

from xplane_admin.access.counts import ResourceCounts
from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import queries as action_queries
from xplane_admin.actions.models import Action
from xplane_admin.actions.queries import ActionProgress
from xplane_admin.problems import queries, sections, wording
from xplane_admin.problems.models import Silence
from xplane_admin.problems.queries import TrackedProblem
from xplane_admin.problems.sections import Section

DEFAULT_HOURS = 12
MAX_HOURS = 30 * 24
MAX_LISTED = 100
"""Of the resolved problems, and of the actions."""

_NAMES_SHOWN = 8
_NOTES_SHOWN = 5


class StartedAction(NamedTuple):
    action: Action
    progress: ActionProgress

    @property
    def result(self) -> str:
        """Such as "2 applied, 1 failed, 2 recovered"."""
        counts = self.progress.outcomes | {
            name: self.progress.recoveries[name] for name in ("recovered", "not_recovered")
        }
        return ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in counts.items() if n)


@dataclass(frozen=True)
class Handover:
    hours: int
    since: datetime
    until: datetime
    complete: bool
    """Every cluster and kind is fresh."""
    problems: dict[Section, list[TrackedProblem]]
    resolved_count: int
    silences: list[Silence]
    actions: list[StartedAction]
    action_count: int


def read(user: AnyUser, hours: int) -> Handover:
    """All that is unresolved or silenced now, and what resolved or was started in the period."""
    until = timezone.now()
    since = until - timedelta(hours=hours)
    resolved = queries.resolved(user, since=since)
    resolved_count = len(resolved)
    listed = resolved[:MAX_LISTED] if resolved_count else []
    started = action_queries.actions(user).filter(created_at__gte=since)
    latest = list(started[:MAX_LISTED])
    progress = action_queries.progress(user, latest)
    return Handover(
        hours=hours,
        since=since,
        until=until,
        complete=ResourceCounts(user).coverage.complete,
        problems=sections.split([*queries.unresolved(user), *listed]),
        resolved_count=resolved_count,
        silences=queries.visible_silences(user),
        actions=[StartedAction(action, progress[action.id]) for action in latest],
        action_count=started.count(),
    )


def markdown(handover: Handover, root: str) -> str:
    """The handover as Markdown, with links below the URL `root`.

    The text holds neither the present time nor an age, so a live page of it can answer 304.
    """
    root, hours = root.rstrip("/"), handover.hours
    blocks = [f"# Handover: the last {'hour' if hours == 1 else f'{hours} hours'}"]
    if not handover.complete:
        blocks.append("**The mirror is not in sync, so there may be more problems than these.**")
    for section, found in handover.problems.items():
        total = handover.resolved_count if section is Section.RESOLVED else len(found)
        if found or section is Section.OPEN:
            blocks += _section(section.label, ["\n".join(_problem(p, root)) for p in found], total)
    if silences := [_silence(one) for one in handover.silences]:
        blocks += _section("Silences in force", silences, len(silences))
    if actions := [_action(one, root) for one in handover.actions]:
        blocks += _section("Actions", actions, handover.action_count)
    return "\n\n".join(blocks) + "\n"


def _section(title: str, items: list[str], total: int) -> list[str]:
    rest = [f"- And {total - len(items)} more."] if total > len(items) else []
    return [f"## {title} ({total})", "\n".join(items + rest) or "None."]


def _problem(problem: TrackedProblem, root: str) -> Iterator[str]:
    query = {"occurrence": str(problem.uid)} if problem.resolved_at else {}
    url = root + reverse("web:problem", args=[problem.id], query=query)
    facts = [] if problem.is_outage else [_resources(problem.count)]
    if problem.resolved_at and problem.duration is not None:
        facts.append(f"resolved {_time(problem.resolved_at)}")
        facts.append(f"took {wording.duration(problem.duration)}")
    elif problem.opened_at:
        facts.append(f"since {_time(problem.opened_at)}")
    if problem.stale:
        facts.append("stale")
    yield f"- [{problem.title or wording.headline(problem.code)}]({url}): {', '.join(facts)}"
    yield f"  - {_quoted(problem.message)}"
    for label, names in (("Clusters", problem.clusters), ("Namespaces", problem.namespaces)):
        if names:
            rest = f" and {len(names) - _NAMES_SHOWN} more" if names[_NAMES_SHOWN:] else ""
            yield f"  - {label}: {', '.join(map(_quoted, names[:_NAMES_SHOWN]))}{rest}"
    for note in problem.notes[-_NOTES_SHOWN:]:
        yield f"  - {_quoted(note.username)} wrote, {_time(note.at)}: {_quoted(note.text)}"
    if (last := problem.acknowledgement) and not last.text:
        yield f"  - {_quoted(last.username)} acknowledged it, {_time(last.at)}"


def _silence(silence: Silence) -> str:
    return (
        f"- {_quoted(str(silence))} until {_time(silence.until)},"
        f" by {_quoted(silence.username)}: {_quoted(silence.reason)}"
    )


def _action(started: StartedAction, root: str) -> str:
    action = started.action
    title = f"{action.verb.capitalize()} {_resources(started.progress.total)}"
    return (
        f"- [{title}]({root}{reverse('web:action', args=[action.id])})"
        f" by {_quoted(action.username)}, {_time(action.created_at)}: {started.result}"
        + (f"\n  - {_quoted(action.reason)}" if action.reason.strip() else "")
    )


def _quoted(text: str) -> str:
    """Text from a cluster or a user as a code span, in which Markdown makes no markup or link."""
    inert = wording.inert(text, 1000).replace("`", "'")
    return f"`{inert or ' '}`"


def _resources(count: int) -> str:
    return f"{count} resource{'' if count == 1 else 's'}"


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
