"""What a user may do, and the pages on which admins decide that."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from xplane_admin.access import directory, rights, visibility
from xplane_admin.access.models import Level, User
from xplane_admin.audit.trail import RefusedError
from xplane_admin.web import access_forms
from xplane_admin.web.pages import Page, live

PAGE_SIZE = 50
SUGGESTED = 500

_with_form = require_http_methods(["GET", "HEAD", "POST"])


@live
def mine(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    context = {
        "grants": directory.grants_of(request.user),
        "groups": request.user.groups.order_by("name"),
        "actions_enabled": settings.XPLANE_ALLOW_ACTIONS,
    }
    return _render(request, "mine", context)


@_with_form
def grants(request: HttpRequest) -> HttpResponse:
    admin = _admin(request, of_people=False)
    # It opens on their own scope, and so on nothing that would be refused.
    first = rights.of(admin).at_least(Level.ADMIN)[0]
    initial = {"cluster": first.cluster, "namespace": first.namespace}
    initial |= {name: request.GET.get(name, "") for name in ("user", "group")}
    form = _form(request, access_forms.NewGrant, initial)
    status = _submit(form, partial(directory.grant, admin))
    if status is None:
        return redirect("web:grants")
    columns = "user__username", "group__name", "cluster", "namespace"
    context = {
        "form": form,
        "page": _listed(request, directory.grants(admin), *columns),
        "suggestions": _suggestions(request),
    }
    return _render(request, "grants", context, status)


@require_POST
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request, of_people=False)
    held = get_object_or_404(directory.grants(admin), id=id)
    return _remove(request, partial(directory.revoke, admin, held), "web:grants")


@_with_form
def users(request: HttpRequest) -> HttpResponse:
    admin, form = _admin(request), _form(request, access_forms.NewUser)
    status = _submit(form, partial(directory.add_user, admin))
    if status is None:
        return redirect("web:user", directory.user_named(form.cleaned_data["username"]).pk)
    context = {"form": form, "page": _listed(request, directory.users(), "username")}
    return _render(request, "users", context, status)


@_with_form
def user(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    account = get_object_or_404(directory.users(), id=id)
    initial = {"active": account.is_active, "groups": "\n".join(map(str, account.groups.all()))}
    form = _form(request, access_forms.UserChange, initial)
    if not account.is_local:
        del form.fields["password"]
    status = _submit(form, partial(directory.change_user, admin, account))
    if status is None:
        return redirect("web:users")
    context = {"form": form, "account": account, "grants": directory.grants_of(account)}
    return _render(request, "user", context, status)


@require_POST
def delete_user(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    account = get_object_or_404(directory.users(), id=id)
    return _remove(request, partial(directory.remove_user, admin, account), "web:users")


@_with_form
def groups(request: HttpRequest) -> HttpResponse:
    admin, form = _admin(request), _form(request, access_forms.NewGroup)
    status = _submit(form, partial(directory.add_group, admin))
    if status is None:
        return redirect("web:group", directory.group_named(form.cleaned_data["name"]).pk)
    context = {"form": form, "page": _listed(request, directory.groups(), "name")}
    return _render(request, "groups", context, status)


@_with_form
def group(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    team = get_object_or_404(directory.groups(), id=id)
    initial = {"members": "\n".join(map(str, team.user_set.all()))}
    form = _form(request, access_forms.GroupChange, initial)
    status = _submit(form, partial(directory.change_group, admin, team))
    if status is None:
        return redirect("web:groups")
    context = {"form": form, "group": team, "grants": directory.grants(admin).filter(group=team)}
    return _render(request, "group", context, status)


@require_POST
def delete_group(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    team = get_object_or_404(directory.groups(), id=id)
    return _remove(request, partial(directory.remove_group, admin, team), "web:groups")


def _admin(request: HttpRequest, *, of_people: bool = True) -> User:
    if of_people and not directory.manages_people(request.user):
        raise PermissionDenied(directory.ONLY_GLOBAL_ADMINS)
    if not directory.manages_grants(request.user):
        raise PermissionDenied(directory.ONLY_ADMINS)
    assert isinstance(request.user, User)
    return request.user


def _form(
    request: HttpRequest, shape: type[forms.Form], initial: dict[str, Any] | None = None
) -> forms.Form:
    return shape(request.POST) if request.method == "POST" else shape(initial=initial)


def _submit(form: forms.Form, change: Callable[..., object]) -> int | None:
    """The status to show the form with, or None once the change is made."""
    if not form.is_valid():
        return HTTPStatus.BAD_REQUEST if form.is_bound else HTTPStatus.OK
    try:
        change(**form.cleaned_data)
    except ValidationError as error:
        form.add_error(None, error)
        return HTTPStatus.BAD_REQUEST
    except RefusedError as error:
        form.add_error(None, str(error))
        return error.status
    return None


def _remove(request: HttpRequest, remove: Callable[[], None], back: str) -> HttpResponse:
    try:
        remove()
    except RefusedError as error:
        return _render(request, "refused", {"error": error, "back": back}, error.status)
    # They may have removed their own right to that page.
    still = User.objects.filter(pk=request.user.pk or 0).first()
    return redirect(back if still and directory.manages_grants(still) else "web:access")


def _listed(request: HttpRequest, rows: QuerySet[Any], *columns: str) -> object:
    text = request.GET.get("q", "").replace("\0", "").strip()
    matches = Q(*((f"{column}__icontains", text) for column in columns), _connector=Q.OR)
    found = rows.filter(matches) if text else rows
    return Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))


def _suggestions(request: HttpRequest) -> dict[str, Any]:
    page = Page(request)
    owners = page.visible.exclude(owner_namespace="").order_by("owner_namespace")
    names: dict[str, Any] = {
        "cluster": page.census.coverage.clusters,
        "namespace": owners.values_list("owner_namespace", flat=True).distinct()[:SUGGESTED],
    }
    if directory.manages_people(request.user):
        names["user"] = directory.users().values_list("username", flat=True)[:SUGGESTED]
        names["group"] = directory.groups().values_list("name", flat=True)[:SUGGESTED]
    return names


def _render(
    request: HttpRequest, name: str, context: dict[str, Any], status: int = HTTPStatus.OK
) -> HttpResponse:
    frame = {
        "tab": name,
        "known_clusters": visibility.clusters(request.user).values_list("name", flat=True),
        "manages_grants": directory.manages_grants(request.user),
        "manages_people": directory.manages_people(request.user),
    }
    template = f"web/access/{name}.html"
    return Page(request).render(template, frame | context, section="access", status=status)
