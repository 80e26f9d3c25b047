"""Reads an action request from a preview's URL, and defines the forms that confirm the request."""

import uuid
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from xplane_admin.actions.models import DEFAULT_RATE, MAX_RATE, ActionTarget, Outcome, Verb
from xplane_admin.actions.requests import MAX_TARGETS, ActionPlan, ActionRequest
from xplane_admin.audit import refusals
from xplane_admin.audit.models import MAX_REASON
from xplane_admin.web.common.choices import given

TRIAL = 5


class _PreviewQuery(forms.Form):
    verb = forms.ChoiceField(choices=Verb.choices)
    resource = forms.UUIDField(required=False)
    uid = forms.CharField(required=False)
    tree = forms.BooleanField(required=False)


def request_in(query: QueryDict) -> ActionRequest:
    """Parses an action request. Unknown parameters are list filters, and a bad one is refused."""
    address = _PreviewQuery(query)
    if not address.is_valid():
        name, problems = next(iter(address.errors.items()))
        raise refusals.invalid(f"This link has a bad {name}. {problems[0]}")
    asked = address.cleaned_data
    filters = {
        name: " ".join(query.getlist(name)) if name == "q" else given(query, name)
        for name in query
        if name not in (*address.fields, "limit")
    }
    resource, uid = asked["resource"], asked["uid"]
    return ActionRequest(
        Verb(asked["verb"]),
        resource,
        filter=filters if filters or not resource else None,
        tree=asked["tree"],
        uids={resource: uid} if resource and uid else {},
    )


def limited(action_request: ActionRequest, query: QueryDict) -> ActionRequest:
    """Applies the query's `limit` to the action request. An undo takes no limit."""
    try:
        limit = forms.IntegerField(required=False).clean(query.get("limit"))
    except forms.ValidationError:
        raise refusals.invalid(f"A limit is a number from 1 to {MAX_TARGETS}.") from None
    return action_request if action_request.undoes else replace(action_request, limit=limit)


def skipped(plan: ActionPlan) -> list[tuple[str, list[ActionTarget]]]:
    """The skipped targets, grouped by reason."""
    reasons: dict[str, list[ActionTarget]] = {}
    for target in plan.targets:
        if target.outcome == Outcome.SKIPPED:
            reasons.setdefault(target.detail, []).append(target)
    return list(reasons.items())


def allows_trial(plan: ActionPlan) -> bool:
    """Whether to offer running the action on only the first `TRIAL` targets.

    A pause or resume of a tree has no trial, because half of a tree is neither paused nor running.
    """
    divisible = plan.verb == Verb.RECONCILE or (plan.request.filter is not None and not plan.tree)
    return divisible and len(plan.pending) > TRIAL


def confirmation_token(plan: ActionPlan) -> dict[str, str]:
    """The hidden fields that tie a confirmation to the exact plan that the preview showed."""
    # A problem can lose members while its preview is read, so the targets are pinned. The filter
    # runs again only if the action must also count the targets beyond a limit.
    chosen = plan.targets if plan.request.filter is not None and not plan.remaining else ()
    return {
        "key": str(uuid.uuid4()),
        "digest": plan.digest,
        "trial_digest": replace(plan, targets=plan.pending[:TRIAL]).digest,
        "pinned": " ".join(target.resource_id.hex for target in chosen),
    }


class ConfirmationTokenForm(forms.Form):
    key = forms.UUIDField()
    digest = forms.CharField()
    trial_digest = forms.CharField()
    pinned = forms.CharField(required=False)
    trial = forms.BooleanField(required=False)

    def clean_pinned(self) -> list[uuid.UUID]:
        ids = self.cleaned_data["pinned"].split()
        if len(ids) > MAX_TARGETS:
            raise forms.ValidationError("Too many targets.")
        return list(map(forms.UUIDField().clean, ids))

    def narrow(self, action_request: ActionRequest) -> tuple[ActionRequest, str]:
        """Restricts the request to the previewed targets, and returns the digest to expect."""
        token = self.cleaned_data
        if action_request.filter is not None:
            action_request = replace(action_request, pinned=token["pinned"])
        if token["trial"]:
            return replace(action_request, limit=TRIAL), token["trial_digest"]
        return action_request, token["digest"]


class ConfirmationForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON,
        required=False,
        help_text="Kept in the audit trail.",
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )
    rate = forms.IntegerField(
        label="Rate",
        min_value=1,
        max_value=MAX_RATE,
        initial=DEFAULT_RATE,
        help_text="Targets a minute, at most. Each one may call a cloud API.",
    )

    def __init__(self, verb: Verb, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if verb == Verb.PAUSE:
            self.fields["reason"].required = True
            self.fields["reason"].help_text = "Shown to whoever finds it paused."
