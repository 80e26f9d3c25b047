"""The list of problems, and the page of one problem."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis.choices import Health
from xplane_admin.audit.models import MAX_REASON
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.queries import problem_groups, problem_reach, problems, waves
from xplane_admin.mirror.queries.known_size import PagedIds, sliced
from xplane_admin.problems import occurrence_history, queries, sections, services
from xplane_admin.problems.filters import OccurrenceFilter, ProblemFilter
from xplane_admin.problems.models import State
from xplane_admin.problems.queries import TrackedProblem
from xplane_admin.web.common import listings, rows, tables
from xplane_admin.web.common.choices import choice, filter_errors
from xplane_admin.web.common.pages import Page, live
from xplane_admin.web.problems import grouping

PAGE_SIZE = 30
MEMBERS_SHOWN = 20
CLAIMS_SHOWN = 10
SHARED_SHOWN = 6
EARLIER_SHOWN = 3

_HEALTHS = [health for health in Health if health not in (Health.HEALTHY, Health.NONE)]
_STATES = [state for state in State if state is not State.RESOLVED]


@live
def index(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    filters = ProblemFilter(request.GET, page.visible)
    if errors := filter_errors(filters.form):
        return page.render_filtered("web/problems.html", {}, errors, section="problems")
    asked, found = filters.form.cleaned_data, filters.found(request.user)
    browses_resolved = asked["state"] == [State.RESOLVED]
    if not browses_resolved:
        found = [one for some in sections.split(found).values() for one in some]
    shown = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    counted = [*shown] if browses_resolved else found
    names = page.cluster_names
    namespaces = problem_groups.namespaces_hit(visibility.resources(request.user))
    namespaces.update(*(one.namespaces for one in counted))
    choices = [
        *([] if browses_resolved else [choice(request.GET, "state", _STATES, terms=True)]),
        choice(request.GET, "health", _HEALTHS, terms=True),
        choice(request.GET, "namespace", sorted(namespaces)),
        *([choice(request.GET, "cluster", names)] if len(names) > 1 else []),
    ]
    filtered = any(asked[name] for name in filters.filters.keys() - {"ordering", "state"})
    filtered |= bool(asked["state"]) and not browses_resolved
    lean = page.visible.defer(*rows.BULKY)
    context = {
        "page": shown,
        "groups": grouping.groups(counted, [*shown], lean, folds=not filtered),
        "browses_resolved": browses_resolved,
        "choices": choices,
        "filtered": filtered,
        "share_query": urlencode(filters.parameters),
    }
    return page.render("web/problems.html", context, section="problems")


@live
def group(request: HttpRequest, id: str) -> HttpResponse:
    # A link that was cut short must not read as a problem that has been solved.
    if not re.fullmatch("[0-9a-f]{16}", id):
        raise Http404
    page = Page(request)
    filters = OccurrenceFilter(request.GET, page.visible)
    if errors := filter_errors(filters.form):
        return page.render_filtered("web/problems.html", {}, errors, section="problems")
    share = filters.share
    context: dict[str, Any] = {
        "id": id,
        "share": filters.parameters,
        "share_query": urlencode(filters.parameters),
    }
    problem = filters.find(request.user, id)
    if problem is None:
        return page.render("web/problem_gone.html", context, section="problems")
    context |= {"id": problem.id, "problem": problem, **_work(request.user, problem, share)}
    members = problems.members(page.visible, problem.id, share)
    if problem.is_outage or problem.recovered_at or problem.resolved_at or not members.exists():
        hit = Paginator(queries.members_of(request.user, problem, share), MEMBERS_SHOWN)
        context["members"] = hit.get_page(request.GET.get("resources"))
        return page.render("web/problems/stored.html", context, section="problems")
    context |= _in_the_mirror(request, page, problem, share, members)
    return page.render("web/problem.html", context, section="problems")


def _work(user: AnyUser, problem: TrackedProblem, share: problems.Share) -> dict[str, Any]:
    """The context for what people have done about a problem, and for what the user may do."""
    operated = services.operated_shares(user, problem)
    # A problem that is not stored yet has no shares.
    may_work = bool(operated) if problem.shares else services.is_operator(user)
    return {
        "history": occurrence_history.read(user, problem, share, EARLIER_SHOWN),
        "may_acknowledge": may_work and not problem.recovered_at,
        "max_note": MAX_REASON,
        "may_undo": any(part.acknowledgement for part in operated),
    }


def _in_the_mirror(
    request: HttpRequest,
    page: Page,
    problem: TrackedProblem,
    share: problems.Share,
    members: problems.Rows,
) -> dict[str, Any]:
    """The context for the resources that have a problem now."""
    id = problem.id
    shared_external = id == problems.SHARED_EXTERNAL
    lean = page.visible.defer(*rows.BULKY)
    shared = (
        [] if shared_external else problem_reach.shared_dependencies(lean, id, share, SHARED_SHOWN)
    )
    order = "external_key" if shared_external else "problem_since", "name", "id"
    claims = problem_reach.Claims(lean, id, share)
    return {
        "example": problem_groups.with_examples(lean, [problem])[0][1],
        "table": tables.table(
            page,
            listings.NAMESAKES if shared_external else listings.AT_FAULT,
            page.visible.order_by(*order),
            ids=PagedIds(problem.count, partial(sliced, members.order_by(*order), problem.count)),
            number=request.GET.get("resources"),
            size=MEMBERS_SHOWN,
        ),
        "claims": Paginator(claims, CLAIMS_SHOWN).get_page(request.GET.get("claims")),  # type: ignore[arg-type]
        "teams": problem_reach.by_namespace(page.visible, id, share),
        "shared": shared,
        "changed": waves.of_problem(id, share, visibility.timeline(request.user), page.visible),
    }
