import re
from collections import Counter
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse

from xplane_admin.access import visibility
from xplane_admin.analysis.choices import EdgeType, Health
from xplane_admin.mirror.models import Edge, Resource
from xplane_admin.mirror.queries import problems, rollouts, tree
from xplane_admin.mirror.queries.problems import Problem, Rows
from xplane_admin.web.common import listings, rows, tables
from xplane_admin.web.common.choices import choice
from xplane_admin.web.common.pages import Page, live

PAGE_SIZE = 30
MEMBERS_SHOWN = 20
CLAIMS_SHOWN = 10
SHARED_SHOWN = 6
ROLLOUTS_SHOWN = 4
BEFORE = timedelta(hours=1)
AFTER = timedelta(minutes=1)
"""A change is timed when the mirror sees it, which may be just after its first effect."""

_HEALTHS = [health for health in Health if health not in (Health.HEALTHY, Health.NONE)]
_SUSPECTS = (EdgeType.PROVIDER_CONFIG, EdgeType.PROVIDER, EdgeType.REVISION)


@live
def index(request: HttpRequest) -> HttpResponse:
    page = Page(request)
    names = [cluster.name for cluster in page.census.coverage.clusters]
    cluster = request.GET.get("cluster", "")
    if cluster and cluster not in names:
        errors = {"cluster": f"There is no cluster named {cluster!r}."}
        return page.render(
            "web/problems.html",
            {"errors": errors},
            section="problems",
            status=HTTPStatus.BAD_REQUEST,
        )
    everything = problems.groups(page.visible.filter(cluster=cluster) if cluster else page.visible)
    namespaces = sorted({name for problem in everything for name in problem.namespaces})
    choices = [
        choice(request.GET, "health", _HEALTHS, terms=True),
        choice(request.GET, "namespace", namespaces),
        *([choice(request.GET, "cluster", names)] if len(names) > 1 else []),
    ]
    found = [problem for problem in everything if _wanted(problem, request)]
    if request.GET.get("ordering") == "since":
        found.sort(key=lambda problem: (problem.since is None, problem.since))
    shown = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": shown,
        "problems": with_examples(page, list(shown)),
        "choices": choices,
        "filtered": bool(cluster) or len(found) < len(everything),
    }
    return page.render("web/problems.html", context, section="problems")


def _wanted(problem: Problem, request: HttpRequest) -> bool:
    said = " ".join([problem.code.replace("_", " "), problem.example, *problem.kinds]).lower()
    return (
        request.GET.get("health", "") in ("", problem.health)
        and request.GET.get("namespace", "") in ("", *problem.namespaces)
        and all(word in said for word in request.GET.get("q", "").lower().split())
    )


def with_examples(page: Page, found: list[Problem]) -> list[tuple[Problem, Resource | None]]:
    examples = page.visible.defer(*rows.BULKY).in_bulk([one.example_resource for one in found])
    return [(problem, examples.get(problem.example_resource)) for problem in found]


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
    context = {
        "problem": problem,
        "example": with_examples(page, [problem])[0][1],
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
        "shared": [] if shared_external else _shared(page, members),
        **_lead_up(request, page, problem, members),
    }
    return page.render("web/problem.html", context, section="problems")


def _lead_up(request: HttpRequest, page: Page, problem: Problem, members: Rows) -> dict[str, Any]:
    """What changed, in the platform or in these resources' trees, just before the first failed."""
    if problem.since is None:
        return {}
    since = problem.since - BEFORE
    timeline = visibility.timeline(request.user).filter(cluster__in=problem.clusters)
    theirs = Q(resource_id__in=tree.with_ancestors(members.values_list("id", flat=True)))
    window = timeline.between(since, problem.since + AFTER)
    begins = timeline.begins()
    return {
        "unseen_before": begins if begins and begins > since else None,
        "rollouts": rollouts.latest(window, page.visible, ROLLOUTS_SHOWN, theirs),
        "around": (since, problem.since + BEFORE),
    }


def _teams(claims: Counter[str], problem: Problem) -> list[tuple[str, int]]:
    teams = [(name, claims[name]) for name in problem.namespaces]
    return sorted(teams, key=lambda team: -team[1])


def _shared(page: Page, members: Rows) -> list[dict[str, Any]]:
    """The provider configs, providers and revisions that most of them use."""
    edges = Edge.objects.filter(source__in=members.values("id"), type__in=_SUSPECTS)
    counted = edges.values("target_id").annotate(users=Count("source", distinct=True))
    most = list(counted.order_by("-users", "target_id")[:SHARED_SHOWN])
    targets = page.visible.defer(*rows.BULKY).in_bulk([one["target_id"] for one in most])
    return [
        {**one, "resource": targets[one["target_id"]]}
        for one in most
        if one["target_id"] in targets
    ]
