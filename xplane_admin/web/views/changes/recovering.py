"""Recovering a create that was interrupted."""

from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from reconcilers.resource import meta
from xplane_admin.analysis import fields
from xplane_admin.audit.trail import RefusedError
from xplane_admin.changes import permissions, recovery
from xplane_admin.mirror.models import Resource
from xplane_admin.web import manifest
from xplane_admin.web.pages import live
from xplane_admin.web.views.changes import common
from xplane_admin.web.views.changes.outcome import Item, follow

PAGE_SIZE = 50
ADOPT, NONE = "adopt", "none"


class RecoverForm(forms.Form):
    uid = forms.CharField(widget=forms.HiddenInput)
    found = forms.ChoiceField(
        label="What did you find?",
        widget=forms.RadioSelect,
        choices=[(ADOPT, "It exists: adopt it"), (NONE, "There is none: create it again")],
    )
    external_name = forms.CharField(
        required=False, help_text="To adopt it: its id or name, as the provider knows it."
    )
    reason = common.reason_field()

    def __init__(self, request: HttpRequest, resource: Resource) -> None:
        initial = {"uid": resource.uid, "external_name": resource.external_name}
        super().__init__(common.posted(request), initial=initial)
        self.no_adopting = permissions.to_recover(request.user, resource, adopt=True)
        if self.no_adopting:
            widget = self.fields["found"].widget
            widget.choices = widget.choices[1:]
            self.fields["external_name"].widget = forms.HiddenInput()

    def clean(self) -> None:
        found, name = self.cleaned_data.get("found"), self.cleaned_data.get("external_name")
        if found == ADOPT and name == "":
            self.add_error("external_name", "Say which external resource to adopt.")
        elif found == NONE and name and name != self.initial["external_name"]:
            self.add_error("external_name", "You entered a name, but chose that there is none.")


@live
def interrupted(request: HttpRequest) -> HttpResponse:
    shown = Paginator(recovery.interrupted(request.user), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    rows = [(row, _began(row), not permissions.to_recover(request.user, row)) for row in shown]
    return common.show(request, "interrupted", {"page": shown, "rows": rows, "section": "problems"})


@common.takes_form
def recover(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = common.find_for(request, id, "recover", permissions.to_recover)
    form = RecoverForm(request, resource)
    status = common.status_of(form)
    if form.is_valid():
        said = form.cleaned_data
        name = said["external_name"] if said["found"] == ADOPT else None
        try:
            receipt = recovery.recover(
                request.user, resource, external_name=name, uid=said["uid"], reason=said["reason"]
            )
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
        else:
            return follow(request, "recover", *receipt, [Item.of(resource)])
    wanted = fields.mapping(resource.object, "spec.forProvider")
    context = {
        "resource": resource,
        "form": form,
        "stuck": form.is_bound or recovery.is_interrupted(resource),
        "began": _began(resource),
        "config": fields.text(resource.object, "spec.providerConfigRef.name")
        or fields.text(resource.object, "spec.providerRef.name"),
        "wanted": wanted and manifest.highlighted(wanted),
    }
    return common.show(request, "recover", context, status)


def _began(resource: Resource) -> object:
    return fields.mapping(resource.object, "metadata.annotations").get(meta.CREATE_PENDING)
