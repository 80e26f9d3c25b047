"""Recovering from a create that was interrupted, and from a lost external resource."""

from functools import partial
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse

from xplane_admin.analysis import fields
from xplane_admin.analysis.objects import adoption
from xplane_admin.changes import permissions
from xplane_admin.changes.recovery import interrupted_creates, lost_resources
from xplane_admin.changes.results import Receipt
from xplane_admin.core.paging import Paginator
from xplane_admin.mirror.models import Resource
from xplane_admin.web.changes.views import common
from xplane_admin.web.changes.views.outcome import ChangedObject, show_outcome
from xplane_admin.web.common import manifest
from xplane_admin.web.common.pages import often_live

PAGE_SIZE = 50
ADOPT, NONE = "adopt", "none"


class RecoverForm(common.WriteForm):
    began = forms.CharField(widget=forms.HiddenInput, required=False)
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
        began = _began(resource)
        super().__init__(request, resource, began=began, external_name=resource.external_name)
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


@often_live
def interrupted(request: HttpRequest) -> HttpResponse:
    stuck = interrupted_creates.interrupted(request.user)
    shown = Paginator(stuck, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(row, _began(row), not permissions.to_recover(request.user, row)) for row in shown]
    return common.show(request, "interrupted", {"page": shown, "rows": rows, "section": "problems"})


@common.takes_form
def recover(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = common.find_for(request, id, "recover", permissions.to_recover)

    def write(found: str, external_name: str, **rest: str) -> Receipt:
        name = external_name if found == ADOPT else None
        return interrupted_creates.recover(request.user, resource, external_name=name, **rest)

    form = RecoverForm(request, resource)
    if receipt := form.submit(write):
        return show_outcome(request, "recover", *receipt, [ChangedObject.of(resource)])
    wanted = fields.mapping(resource.object, "spec.forProvider")
    context = {
        "resource": resource,
        "form": form,
        "stuck": form.is_bound or interrupted_creates.is_interrupted(resource),
        "adopting": adoption.is_waiting(resource.object),
        "began": _began(resource),
        "config": _config(resource),
        "wanted": wanted and manifest.highlighted(wanted),
    }
    return common.show(request, "recover", context, form.status)


@common.takes_form
def recreate(request: HttpRequest, id: UUID) -> HttpResponse:
    resource = common.find_for(request, id, "recreate", permissions.to_recover)
    form = common.TypedNameForm(request, resource)
    if receipt := form.submit(partial(lost_resources.recreate, request.user, resource)):
        return show_outcome(request, "recreate", *receipt, [ChangedObject.of(resource)])
    context = {
        "resource": resource,
        "form": form,
        "missing": form.is_bound or lost_resources.is_missing(resource),
        "config": _config(resource),
    }
    return common.show(request, "recreate", context, form.status)


def _began(resource: Resource) -> str:
    return adoption.create_began(resource.object)


def _config(resource: Resource) -> str:
    named = (f"spec.{reference}.name" for reference in ("providerConfigRef", "providerRef"))
    return next(filter(None, (fields.text(resource.object, path) for path in named)), "")
