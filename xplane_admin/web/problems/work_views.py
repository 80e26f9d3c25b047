"""Acknowledging problems, and adding, listing and ending silences."""

from collections.abc import Callable
from http import HTTPStatus
from uuid import UUID

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from xplane_admin.access.middleware import has_confirmation_page
from xplane_admin.audit import trail
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.core.paging import Paginator
from xplane_admin.problems import queries, services
from xplane_admin.web.changes.views.fixing import share_of
from xplane_admin.web.common.pages import Page, live, require_form_methods
from xplane_admin.web.problems.forms import SilenceForm

PAGE_SIZE = 50

_NOT_AN_OPERATOR = "Silencing problems needs the operator role."


@require_POST
def acknowledge(request: HttpRequest, id: str) -> HttpResponse:
    note, share = request.POST.get("note", ""), share_of(request)
    back = reverse("web:problem", args=[id], query=request.GET)
    return _write(request, lambda: services.acknowledge(request.user, id, note, share), back)


@require_POST
def unacknowledge(request: HttpRequest, id: str) -> HttpResponse:
    share, back = share_of(request), reverse("web:problem", args=[id], query=request.GET)
    return _write(request, lambda: services.unacknowledge(request.user, id, share), back)


@live
def silences(request: HttpRequest) -> HttpResponse:
    expired = request.GET.get("expired") == "true"
    found = queries.visible_silences(request.user, expired=expired)
    context = {
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
        "expired": expired,
        "may_silence": services.is_operator(request.user),
    }
    return Page(request).render("web/problems/silences.html", context, section="problems")


@has_confirmation_page
@require_form_methods
def new_silence(request: HttpRequest) -> HttpResponse:
    if not services.is_operator(request.user):
        trail.explain_refusal(_NOT_AN_OPERATOR)
        raise PermissionDenied(_NOT_AN_OPERATOR)
    page, query, share = Page(request), request.GET.copy(), share_of(request)
    id, problem, back = query.pop("problem", [""])[-1], None, reverse("web:silences")
    if id:
        if not (id.isascii() and id.isalnum()):
            raise BadRequest("That is not the id of a problem.")
        if not (problem := queries.get(request.user, id, share)):
            raise Http404
        back = reverse("web:problem", args=[problem.id], query=query)
    # A matcher takes one name, so of a share with several the form starts with the first.
    names = {"cluster": share.clusters, "namespace": share.namespaces}
    form = SilenceForm(
        request.POST if request.method == "POST" else None,
        initial={matcher: some[0] for matcher, some in names.items() if some},
        problem=problem,
        clusters=page.cluster_names,
    )
    status: int = HTTPStatus.BAD_REQUEST if form.is_bound else HTTPStatus.OK
    if form.is_valid():
        try:
            services.create_silence(request.user, **form.arguments())
        except RequestRefusedError as error:
            form.add_error(None, str(error))
            status = error.status
        else:
            return redirect(back)
    context = {"form": form, "back": back}
    return page.render("web/problems/silence_new.html", context, section="problems", status=status)


@require_POST
def end_silence(request: HttpRequest, id: UUID) -> HttpResponse:
    return _write(request, lambda: services.end_silence(request.user, id), reverse("web:silences"))


def _write(request: HttpRequest, write: Callable[[], object], back: str) -> HttpResponse:
    """Goes back once the write is done. A refusal shows the note again, so that it is not lost."""
    try:
        write()
    except RequestRefusedError as error:
        context = {"error": error, "back": back, "note": request.POST.get("note", "")}
        return Page(request).render(
            "web/problems/refused.html", context, section="problems", status=error.status
        )
    return redirect(back)
