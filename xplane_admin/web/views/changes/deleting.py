"""Deleting, and getting a deletion that has hung to finish."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from reconcilers.resource import meta
from xplane_admin.access import visibility
from xplane_admin.analysis import diagnose, fields
from xplane_admin.audit.trail import RefusedError
from xplane_admin.changes import consequences, deletion, permissions
from xplane_admin.changes.results import Fate
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.timeline import EntryType
from xplane_admin.web.listings import WORKLOADS
from xplane_admin.web.pages import is_live, live
from xplane_admin.web.views.changes import common
from xplane_admin.web.views.changes.outcome import Item, follow

MEMBERS_SHOWN = 200


class DeleteForm(forms.Form):
    uid = forms.CharField(widget=forms.HiddenInput)
    reason = common.reason_field()
    confirm = forms.CharField(
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"})
    )

    def __init__(self, request: HttpRequest, resource: Resource) -> None:
        super().__init__(common.posted(request), initial={"uid": resource.uid})
        self.fields["confirm"].label = f"Type {resource.name} to confirm"

    def refused(self, refusal: RefusedError) -> int:
        self.add_error("confirm" if refusal.code == "not_confirmed" else None, str(refusal))
        return refusal.status


class FinalizerForm(DeleteForm):
    reason = common.reason_field(required=True)
    field_order = ["finalizer"]

    def __init__(self, request: HttpRequest, resource: Resource) -> None:
        super().__init__(request, resource)
        blocking = diagnose.foreign_finalizers(resource.object)
        held = [
            (name, f"{name} (holds it up)" if name in blocking else name)
            for name in _finalizers(resource)
        ]
        self.fields["finalizer"] = forms.ChoiceField(
            choices=held, widget=forms.RadioSelect, initial=held[0][0] if len(held) == 1 else None
        )
        self.order_fields(self.field_order)


@common.takes_form
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = common.find_for(request, id, "delete", permissions.to_change)
    if _deleted_at(resource):
        return redirect("web:deletion", id=id)
    preview = _preview(request, resource)
    form = DeleteForm(request, resource)
    status = common.status_of(form)
    if form.is_valid():
        try:
            receipt = deletion.delete(request.user, resource, **form.cleaned_data)
        except RefusedError as refusal:
            status = form.refused(refusal)
        else:
            # A Secret or a foreign object also leaves the mirror once nothing refers to it.
            below = [one.resource for one in preview["preview"].members[1:] if one.deleted]
            going = map(Item.of, [resource, *(row for row in below if row.role in WORKLOADS)])
            return follow(request, "delete", *receipt, going)
    return common.show(request, "delete", {"form": form, **preview}, status)


@live
def progress(request: HttpRequest, id: UUID) -> HttpResponse:
    gone = is_live(request) and not common.visible(request).filter(id=id).exists()
    if gone and visibility.timeline(request.user).of(id).only([EntryType.DELETED]).count():
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    resource = common.find(request, id)
    preview = _preview(request, resource)
    waiting = [one.resource for one in preview["preview"].members if _deleted_at(one.resource)]
    # Deepest first: a parent's finalizer goes by itself once its children have.
    holders = [
        (row, _finalizers(row), not permissions.to_remove_finalizer(request.user, row))
        for row in reversed(waiting[-MEMBERS_SHOWN:])
        if _finalizers(row)
    ]
    blamed = resource.cause and resource.cause["resource"]
    culprit = common.visible(request).filter(id=blamed).exclude(id=id).first() if blamed else None
    context = {"since": _deleted_at(resource), "holders": holders, "culprit": culprit}
    return common.show(request, "deletion", context | preview)


@common.takes_form
def remove_finalizer(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = common.find_for(request, id, "remove_finalizer", permissions.to_remove_finalizer)
    if not (_deleted_at(resource) and _finalizers(resource)):
        return redirect("web:deletion", id=id)
    form = FinalizerForm(request, resource)
    status = common.status_of(form)
    if form.is_valid():
        try:
            receipt = deletion.remove_finalizer(request.user, resource, **form.cleaned_data)
        except RefusedError as refusal:
            status = form.refused(refusal)
        else:
            return follow(request, "finalizer", *receipt, [Item.of(resource)])
    cautions = deletion.finalizer_cautions(resource)
    context = {"resource": resource, "form": form, "cautions": cautions}
    return common.show(request, "finalizer", context, status)


def _preview(request: HttpRequest, resource: Resource) -> dict[str, Any]:
    preview = consequences.of(resource, visibility.resources(request.user))
    fates = [member.external for member in preview.members]
    return {
        "resource": resource,
        "preview": preview,
        "members": preview.members[:MEMBERS_SHOWN],
        "going": sum(member.deleted for member in preview.members),
        "destroyed": fates.count(Fate.DELETED),
        "orphaned": fates.count(Fate.ORPHANED),
    }


def _deleted_at(resource: Resource) -> str:
    return fields.text(resource.object, "metadata.deletionTimestamp")


def _finalizers(resource: Resource) -> list[str]:
    return meta.finalizers(resource.object)
