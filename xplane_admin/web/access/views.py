"""The pages that show a user's own access, and that let admins manage users, groups and grants."""

from collections.abc import Callable, Iterable
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import auth, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from xplane_admin.access import filters, queries, rights, services, sessions
from xplane_admin.access.middleware import has_confirmation_page
from xplane_admin.access.models import Level, User
from xplane_admin.audit import trail
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.core import clusters
from xplane_admin.core.paging import Paginator
from xplane_admin.web.access import forms
from xplane_admin.web.access.forms import AccessForm
from xplane_admin.web.common.pages import Page, often_live, require_form_methods, signed_in_user

PAGE_SIZE = 50
SUGGESTED = 500

_Result = TypeVar("_Result")


@often_live
def mine(request: HttpRequest) -> HttpResponse:
    account = signed_in_user(request)
    context = {
        "grants": queries.grants_of(account),
        "groups": account.groups.order_by("name"),
        "actions_enabled": not clusters.why_all_read_only(),
    }
    return _render(request, "mine", context)


@require_form_methods
def grants(request: HttpRequest) -> HttpResponse:
    admin = _admin(request, of_people=False)
    # The form starts with the admin's own scope, so that its defaults are never refused.
    first = rights.of(admin).at_least(Level.ADMIN)[0]
    initial = {"cluster": first.cluster, "namespace": first.namespace}
    initial |= {name: request.GET.get(name, "") for name in ("user", "group")}
    form = _form(request, forms.NewGrant, initial)
    new, status = _submit(form, partial(services.grant, admin))
    if new:
        messages.success(request, f"The {new.holder} is now {new}.")
        if new.warning:
            messages.warning(request, new.warning)
        return redirect("web:grants")
    context = {
        "form": form,
        "page": search_page(request, queries.grants(admin)),
        "suggestions": _suggestions(request),
    }
    return _render(request, "grants", context, status)


@has_confirmation_page
@require_form_methods
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request, of_people=False)
    if (grant := queries.grants(admin).filter(id=id).first()) is None:
        return _gone(request, "revoke", "Grant", id)
    if request.method != "POST":
        own = queries.grants_of(admin).filter(id=id).exists()
        members = grant.group and grant.group.user_set.count()
        return _render(request, "revoke", {"grant": grant, "own": own, "members": members})
    done = f"The {grant.holder} is no longer {grant}."
    return _remove(request, partial(services.revoke, admin, grant), done, "revoke", "Grant", id)


@sensitive_post_parameters()
@require_form_methods
def users(request: HttpRequest) -> HttpResponse:
    admin, form = _admin(request), _form(request, forms.NewUser)
    new, status = _submit(form, partial(services.add_user, admin))
    if new:
        messages.success(request, f"The user {new} is added.")
        return redirect("web:user", new.pk)
    context = {"form": form, "page": search_page(request, queries.users())}
    return _render(request, "users", context, status)


@sensitive_post_parameters()
@require_form_methods
def user(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    account = get_object_or_404(queries.users(), id=id)
    initial = {"active": account.is_active, "groups": _lines(account.groups.all())}
    form = _form(request, forms.UserChange, initial)
    if not account.is_local:
        del form.fields["password"]
    done, status = _submit(form, partial(services.change_user, admin, account))
    if done is not None:
        if form.cleaned_data.get("password"):
            sessions.keep_signed_in(request, account)
        return _saved(request, account, done, form, "web:users")
    context = {"form": form, "account": account, "grants": queries.grants_of(account)}
    return _render(request, "user", context, status)


@require_POST
def delete_user(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    if (account := queries.users().filter(id=id).first()) is None:
        return _gone(request, "delete", "User", id)
    remove, done = partial(services.remove_user, admin, account), f"The user {account} is deleted."
    return _remove(request, remove, done, "delete", "User", id)


@require_form_methods
def groups(request: HttpRequest) -> HttpResponse:
    admin, form = _admin(request), _form(request, forms.NewGroup)
    if not _joins_by_name():
        del form.fields["from_provider"]
    new, status = _submit(form, partial(services.add_group, admin))
    if new:
        messages.success(request, f"The group {new} is added.")
        return redirect("web:group", new.pk)
    context = {"form": form, "page": search_page(request, queries.groups())}
    return _render(request, "groups", context, status)


@require_form_methods
def group(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    row = get_object_or_404(queries.groups(), id=id)
    members = _lines(row.user_set.all())
    initial = {"members": members, "from_provider": queries.is_from_provider(row)}
    form = _form(request, forms.GroupChange, initial)
    if not _joins_by_name():
        del form.fields["from_provider"]
    done, status = _submit(form, partial(services.change_group, admin, row))
    if done is not None:
        return _saved(request, row, done, form, "web:groups")
    context = {"form": form, "group": row, "grants": queries.grants(admin).filter(group=row)}
    return _render(request, "group", context, status)


@require_POST
def delete_group(request: HttpRequest, id: int) -> HttpResponse:
    admin = _admin(request)
    if (row := queries.groups().filter(id=id).first()) is None:
        return _gone(request, "delete", "Group", id)
    remove, done = partial(services.remove_group, admin, row), f"The group {row} is deleted."
    return _remove(request, remove, done, "delete", "Group", id)


def _admin(request: HttpRequest, *, of_people: bool = True) -> User:
    if of_people and not queries.manages_people(request.user):
        raise PermissionDenied(services.ONLY_GLOBAL_ADMINS)
    if not queries.manages_grants(request.user):
        raise PermissionDenied(services.ONLY_ADMINS)
    return signed_in_user(request)


def _joins_by_name() -> bool:
    return bool(settings.XPLANE_OIDC_ISSUER) and not settings.XPLANE_OIDC_GROUP_MAP


def _lines(rows: Iterable[object]) -> str:
    return "\n".join(sorted(map(str, rows)))


def _form(
    request: HttpRequest, form_class: type[AccessForm], initial: dict[str, Any] | None = None
) -> AccessForm:
    return form_class(request.POST if request.method == "POST" else None, initial=initial)


def _submit(form: AccessForm, change: Callable[..., _Result]) -> tuple[_Result | None, int]:
    """Calls `change` if the form is valid. Returns the result or None, and an HTTP status."""
    status: int = HTTPStatus.BAD_REQUEST if form.is_bound else HTTPStatus.OK
    try:
        if form.is_valid():
            return change(**form.arguments()), HTTPStatus.OK
    except ValidationError as error:
        form.add_error(None, error)
    except RequestRefusedError as error:
        form.add_error(None, str(error))
        status = error.status
    form.prepare_to_show()
    return None, status


def _saved(
    request: HttpRequest, row: object, done: list[str], form: AccessForm, back: str
) -> HttpResponse:
    response = _back_to(request, back)
    messages.success(request, f"{row}: {' '.join(done) or 'You changed nothing.'}")
    if form.was_outdated():
        kept = f"{row} was changed by somebody else while your page was open. That change is kept."
        messages.warning(request, kept)
    return response


def _remove(
    request: HttpRequest, remove: Callable[[], None], done: str, verb: str, kind: str, id: int
) -> HttpResponse:
    try:
        remove()
    except RequestRefusedError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            return _gone(request, verb, kind, id)
        return _render(request, "refused", {"error": error, "back": _list_of(kind)}, error.status)
    response = _back_to(request, _list_of(kind))
    messages.success(request, done)
    return response


def _gone(request: HttpRequest, verb: str, kind: str, id: int) -> HttpResponse:
    """Answers a request to remove a missing row. The second click of a double click succeeds."""
    if trail.has_done(signed_in_user(request), verb, kind, id):
        if not messages.get_messages(request):
            messages.success(request, f"You have already {verb}d that {kind.lower()}.")
        return _back_to(request, _list_of(kind))
    error = f"That {kind.lower()} no longer exists, or is not yours to manage."
    context = {"error": error, "back": _list_of(kind)}
    return _render(request, "refused", context, HTTPStatus.NOT_FOUND)


def _list_of(kind: str) -> str:
    return f"web:{kind.lower()}s"


def _back_to(request: HttpRequest, page: str) -> HttpResponse:
    """Redirects to `page`, unless the user has just removed their own access or account."""
    current = User.objects.filter(pk=request.user.pk or 0, is_active=True).first()
    if current is None:
        auth.logout(request)
        messages.warning(request, "That was your own account, so you are signed out.")
        return redirect("login")
    may = queries.manages_grants if page == "web:grants" else queries.manages_people
    return redirect(page if may(current) else "web:account")


def search_page(request: HttpRequest, rows: QuerySet[Any], *, size: int = PAGE_SIZE) -> object:
    """The requested page of the rows that match the search text `q`."""
    text = request.GET.get("q", "").replace("\0", "").strip()
    return Paginator(filters.search(rows, text), size).get_page(request.GET.get("page"))


def _suggestions(request: HttpRequest) -> dict[str, Any]:
    page = Page(request)
    names: dict[str, Any] = {
        "cluster": page.counts.coverage.clusters,
        "namespace": page.counts.values("owner_namespace", limit=SUGGESTED),
    }
    if queries.manages_people(request.user):
        names["user"] = queries.users().values_list("username", flat=True)[:SUGGESTED]
        names["group"] = queries.groups().values_list("name", flat=True)[:SUGGESTED]
    return names


def _render(
    request: HttpRequest, name: str, context: dict[str, Any], status: int = HTTPStatus.OK
) -> HttpResponse:
    frame = {
        "tab": name,
        "joins_by_name": _joins_by_name(),
        "manages_grants": queries.manages_grants(request.user),
        "manages_people": queries.manages_people(request.user),
    }
    template = f"web/access/{name}.html"
    return Page(request).render(template, frame | context, section="access", status=status)
