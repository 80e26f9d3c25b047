from http import HTTPStatus
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from xplane_admin.access import visibility
from xplane_admin.actions import service
from xplane_admin.actions.models import Verb
from xplane_admin.audit.trail import RefusedError
from xplane_admin.web import pages


@require_POST
def reconcile(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = get_object_or_404(visibility.resources(request.user), id=id)
    tree = request.POST.get("tree") == "true"
    try:
        service.start(service.plan(request.user, Verb.RECONCILE, resource, tree=tree))
    except RefusedError as refusal:
        if not pages.is_live(request):
            raise PermissionDenied(str(refusal)) from None
        plain = "text/plain; charset=utf-8"
        return HttpResponse(str(refusal), status=HTTPStatus.FORBIDDEN, content_type=plain)
    if pages.is_live(request):
        return HttpResponse(status=HTTPStatus.ACCEPTED)
    return redirect("web:resource", id=id)
