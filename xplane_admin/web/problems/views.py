"""The list of problems, and the page of one problem."""

import re
from collections import Counter

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.analysis.choices import Health
from xplane_admin.mirror.queries import problems, rollouts
from xplane_admin.mirror.queries.filters import ProblemFilter
from xplane_admin.mirror.queries.problems import Problem
from xplane_admin.web.common import listings, rows, tables
from xplane_admin.web.common.choices import choice, filter_errors
from xplane_admin.web.common.pages import Page, live

PAGE_SIZE = 30
MEMBERS_SHOWN = 20
CLAIMS_SHOWN = 10
SHARED_SHOWN = 6
ROLLOUTS_SHOWN = 4

_HEALTHS = [health for health in Health if health not in (Health.HEALTHY, Health.NONE)]


@live
def index(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    filters = ProblemFilter(request.GET, page.visible)
    if errors := filter_errors(filters.form):
        return page.render_filtered("web/problems.html", {}, errors, section="problems")
    everything = problems.groups(filters.qs)
    names = page.cluster_names
    namespaces = sorted({name for problem in everything for name in problem.namespaces})
    choices = [
        choice(request.GET, "health", _HEALTHS, terms=True),
        choice(request.GET, "namespace", namespaces),
        *([choice(request.GET, "cluster", names)] if len(names) > 1 else []),
    ]
    found = filters.choose(everything)
    shown = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": shown,
        "problems": problems.with_examples(page.visible.defer(*rows.BULKY), list(shown)),
        "choices": choices,
        "filtered": bool(filters.form.cleaned_data["cluster"]) or len(found) < len(everything),
    }
    return page.render("web/problems.html", context, section="problems")


@live
def group(request: HttpRequest, id: str) -> HttpResponse:
    # A link that was cut short must not read as a problem that has been solved.
    if not re.fullmatch("[0-9a-f]{16}", id):
        raise Http404
    page = Page(request)
    problem = problems.group(page.visible, id)
    if problem is None:
        return page.render("web/problem_gone.html", {}, section="problems")
    members = problems.members(page.visible, id)
    hit = problems.claims_hit(page.visible, id).order_by("namespace", "name", "id")
    claims = hit.values_list("id", "cluster_id", "role", "kind", "namespace", "name", named=True)
    shared_external = id == problems.SHARED_EXTERNAL
    lean = page.visible.defer(*rows.BULKY)
    shared = [] if shared_external else problems.shared_dependencies(lean, members, SHARED_SHOWN)
    timeline = visibility.timeline(request.user)
    lead_up = rollouts.lead_up(problem, members, timeline, page.visible, ROLLOUTS_SHOWN)
    context = {
        "problem": problem,
        "example": problems.with_examples(lean, [problem])[0][1],
        "table": tables.table(
            page,
            listings.NAMESAKES if shared_external else listings.AT_FAULT,
            members.order_by("external_key" if shared_external else "problem_since", "name", "id"),
            number=request.GET.get("resources"),
            size=MEMBERS_SHOWN,
        ),
        # As a list: given a LIMIT, PostgreSQL walks all resources by name and tests each.
        "claims": Paginator([*claims], CLAIMS_SHOWN).get_page(request.GET.get("claims")),
        "teams": _teams(Counter(claim.namespace for claim in claims), problem),
        "shared": shared,
        **(lead_up._asdict() if lead_up else {}),
    }
    return page.render("web/problem.html", context, section="problems")


def _teams(claims: Counter[str], problem: Problem) -> list[tuple[str, int]]:
    teams = [(name, claims[name]) for name in problem.namespaces]
    return sorted(teams, key=lambda team: -team[1])
