"""The list of actions, and one action's progress."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

import django_filters
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from xplane_admin.access.rights import AnyUser
from xplane_admin.actions import queries, services
from xplane_admin.actions.filters import ActionFilter, TargetFilter
from xplane_admin.actions.models import Action, ActionState, ActionTarget, Outcome, Recovery, Verb
from xplane_admin.actions.queries import ActionProgress
from xplane_admin.core.paging import Paginator
from xplane_admin.web.actions import origins
from xplane_admin.web.common import rows
from xplane_admin.web.common.choices import FilterChoice, choice
from xplane_admin.web.common.pages import Page, often_live
from xplane_admin.web.templatetags.actions import recovery_words

PAGE_SIZE = 50


@often_live
def index(request: HttpRequest) -> HttpResponse:
    user, query = request.user, request.GET
    everything = queries.actions(user)
    names = everything.order_by("username").values_list("username", flat=True).distinct()
    context = _paged(request, ActionFilter(query, everything, request=request))
    shown = list(context["page"])
    progress, asked = queries.progress(user, shown), origins.of_actions(user, shown)
    context |= {
        "rows": [(action, asked[action.id], progress[action.id]) for action in shown],
        "choices": [
            choice(query, "verb", Verb.values, terms=True),
            choice(query, "state", ActionState.values, terms=True),
            choice(query, "user", names),
        ],
        "refusal": services.refusal(user),
    }
    return _render(Page(request), "web/actions/list.html", context)


@often_live
def action(request: HttpRequest, id: UUID) -> HttpResponse:
    user, query = request.user, request.GET
    found = get_object_or_404(queries.actions(user), id=id)
    progress = queries.progress(user, [found])[id]
    recovery = choice(query, "recovery", Recovery.values)
    page = Page(request)
    paged = _paged(request, TargetFilter(query, queries.targets(user).filter(action=found)))
    context = {
        "action": found,
        "origin": origins.of_actions(user, [found])[id],
        "progress": progress,
        "choices": [
            choice(query, "outcome", Outcome.values, terms=True),
            FilterChoice(*recovery[:3], {one: recovery_words(one) for one in recovery.options}),
        ],
        "targets": _with_rows(page, list(paged["page"])),
        **paged,
        **_next_steps(user, found, progress),
    }
    return _render(page, "web/actions/action.html", context)


def _with_rows(
    page: Page, targets: list[ActionTarget]
) -> list[tuple[ActionTarget, rows.Row | None]]:
    """Each target with its resource as it is now, if the user may still see it."""
    found = page.visible.filter(id__in=[one.resource_id for one in targets]).defer(*rows.BULKY)
    by_uid = {row.resource.uid: row for row in rows.with_related(found, page.visible)}
    return [(target, by_uid.get(target.uid)) for target in targets]


def _next_steps(user: AnyUser, action: Action, progress: ActionProgress) -> dict[str, Any]:
    """The context for the cancel, continue and undo buttons, and for actions that followed."""
    sequel = queries.actions(user).filter(after=action).first()
    undone = queries.actions(user).filter(undoes=action).first()
    running = action.state != ActionState.DONE and not action.cancelled_at
    unfinished = (action.remaining or action.cancelled_at) and not (sequel or undone)
    paused = progress.outcomes[Outcome.APPLIED] + progress.outcomes[Outcome.UNCONFIRMED]
    refusals = {}
    if running:
        refusals["cancel"] = services.cancel_refusal(user, action)
    if unfinished and services.rest_of(user, action):
        refusals["rest"] = services.refusal(user)
    if action.verb == Verb.PAUSE and action.state == ActionState.DONE and paused:
        refusals["undo"] = services.undo_refusal(user, action)
    return {
        "sequel": sequel,
        "undone": undone,
        "next_steps": [step for step, refusal in refusals.items() if not refusal],
        "refusal": next(filter(None, refusals.values()), None),
    }


def _paged(request: HttpRequest, filters: django_filters.FilterSet) -> dict[str, Any]:
    errors = {name: " ".join(problems) for name, problems in filters.errors.items()}
    found = filters.qs.none() if errors else filters.qs
    return {
        "errors": errors,
        "filtered": any(request.GET.get(name) for name in filters.filters),
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
    }


def _render(page: Page, template: str, context: dict[str, Any]) -> HttpResponse:
    status = HTTPStatus.BAD_REQUEST if context["errors"] else HTTPStatus.OK
    return page.render(template, context, section="actions", status=status)
