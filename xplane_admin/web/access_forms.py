"""The forms of the access pages. Their fields are the arguments of `access.directory`."""

from typing import Any

from django import forms

from xplane_admin.access.models import Level


class _Names(forms.CharField):
    """One to a line, since a provider's group can have commas and spaces in its name."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 4}), **options)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


def _password(about: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(required=False, strip=False, widget=widget, help_text=about)


def _suggested(name: str, about: str) -> forms.CharField:
    widget = forms.TextInput({"list": f"{name}-names", "autocomplete": "off"})
    return forms.CharField(required=False, widget=widget, help_text=about)


class NewGrant(forms.Form):
    group = _suggested("group", "")
    user = _suggested("user", "In place of a group.")
    role = forms.ChoiceField(choices=Level.choices)
    cluster = _suggested("cluster", "Its exact name, or empty for every cluster.")
    namespace = _suggested("namespace", "Empty for every namespace, and the platform too.")


class NewUser(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    password = _password("Without one, they need a sign-in link or a token.")
    groups = _Names(help_text="One to a line.")


class UserChange(forms.Form):
    active = forms.BooleanField(required=False, label="May sign in and use tokens")
    password = _password("Empty to leave it as it is.")
    groups = _Names(help_text="One to a line.")


class NewGroup(forms.Form):
    name = forms.CharField()
    members = _Names(help_text="Usernames, one to a line.")


class GroupChange(forms.Form):
    members = _Names(help_text="Usernames, one to a line.")
