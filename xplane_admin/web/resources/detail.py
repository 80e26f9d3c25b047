"""One resource's page, and the page for a resource that has left the mirror."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse

from xplane_admin.access import controllers, visibility
from xplane_admin.actions import pause_status
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.objects import drift, external
from xplane_admin.analysis.objects.history import EntryType
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.queries import conflicts, drifting, graph, problem_groups, tree, waves
from xplane_admin.mirror.queries.dependents import WORST_FIRST, Dependents
from xplane_admin.mirror.queries.known_size import PagedIds
from xplane_admin.mirror.queries.timeline import Timeline
from xplane_admin.web.actions import available
from xplane_admin.web.common import listings, manifest, rows, tables
from xplane_admin.web.common.pages import Page, is_live, live
from xplane_admin.web.graph import render, tree_lines
from xplane_admin.web.resources import comparison
from xplane_admin.web.timeline.views import entries

ENTRIES_SHOWN = 20
DEPENDENTS_SHOWN = 15


@live
def resource(request: HttpRequest, id: UUID) -> HttpResponse:
    page = Page(request)
    found = page.visible.select_related("resource_kind").filter(id=id).first()
    if found is None:
        return _gone(request, page, id)
    page.follow(found, often=found.resource_kind.ours)  # its reconciles are in Redis
    listing = listings.home_of(found.role)
    around = graph.around(found, page.visible)
    whole_tree = request.GET.get("tree") == "true"
    [row] = rows.with_related([found], page.visible)
    dependents = Dependents(found, page.visible)
    timeline = visibility.timeline(request.user)
    context = {
        "resource": found,
        "row": row,
        "listing": listing,
        "tree": tree_lines.of(around),
        "picture": render.draw(around, found, request.GET.getlist("open")),
        "reports": found.health != Health.NONE or found.conditions,
        "whole_tree": whole_tree,
        "entries": _entries(request, timeline, id, whole_tree=whole_tree),
        # Only for our own kinds, so that no other page depends on Redis.
        "history": controllers.history(found) if found.resource_kind.ours else None,
        "yaml": manifest.highlighted(found.object),
        "command": manifest.kubectl(found),
        "progress": drift.progress(found.object),
        "comparison": comparison.of(found),
        "drifted": drifting.in_tree(found, page.visible),
        "changed": waves.of_resource(found, timeline, page.visible),
        "fate": found.role == Role.MANAGED and external.fate(found.object),
        "sharing": conflicts.sharing(found, page.visible),
        "still_running": _pause_commands(found, page),
        "dependents": tables.table(
            page,
            listings.RELATED,
            page.visible.order_by(*WORST_FIRST),
            ids=PagedIds(len(dependents), dependents.ids),
            number=request.GET.get("dependents"),
            size=DEPENDENTS_SHOWN,
        ),
        "failing_dependents": dependents.healths[Health.FAILING],
        **_alike(row.culprit or found, page),
        **available.available_actions(request.user, found),
    }
    return page.render("web/resource.html", context, section=listing.slug)


def _alike(culprit: Resource, page: Page) -> dict[str, Any]:
    if not culprit.problem:
        return {}
    alike = problem_groups.count(page.visible, culprit.problem)
    return {"problem_id": culprit.problem, "alike": alike}


def _pause_commands(resource: Resource, page: Page) -> list[str]:
    """kubectl commands to pause the rest of a paused resource's tree, which keeps running."""
    return [
        manifest.kubectl(child, "annotate", "--overwrite", "crossplane.io/paused=true")
        for child in pause_status.still_reconciling(resource, page.visible)
    ]


def _entries(
    request: HttpRequest, timeline: Timeline, id: UUID, *, whole_tree: bool = False
) -> object:
    ids = tree.with_descendants(id) if whole_tree else [id]
    return entries(timeline.filter(resource_id__in=ids), request.GET.get("timeline"), ENTRIES_SHOWN)


def _gone(request: HttpRequest, page: Page, id: UUID) -> HttpResponse:
    # A row also goes when nothing refers to it any more, or its namespace is no longer mirrored.
    # An earlier deletion says nothing of a later object with the same name.
    timeline = visibility.timeline(request.user)
    newest = timeline.of(id).changes.order_by("-id").first()
    deleted = newest is not None and newest.type == EntryType.DELETED
    if is_live(request) and deleted and not page.counts.coverage.filling:
        # The open page keeps what it last showed, and says that the object has gone.
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    context = {"entries": _entries(request, timeline, id), "deleted": deleted}
    return page.render("web/gone.html", context, section="", status=HTTPStatus.NOT_FOUND)
