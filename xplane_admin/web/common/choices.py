"""The parts of a filter bar: its menus (parts/choices.html), links and errors."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.forms import BaseForm
from django.http import QueryDict
from django.utils.safestring import SafeString, mark_safe

from xplane_admin.web.common.markup import format_html
from xplane_admin.web.templatetags.console import words

MAX_OPTIONS = 500


class FilterChoice(NamedTuple):
    name: str
    title: str
    value: str
    options: dict[str, str]

    @property
    def is_typed(self) -> bool:
        """Whether there are too many options for a menu, so that a text field takes its place."""
        return len(self.options) > MAX_OPTIONS

    @property
    def options_html(self) -> SafeString:
        """The `<option>` elements. A fleet's menus have hundreds, which is slow in a template."""
        html = '<option value="{}"{}>{}</option>'
        return mark_safe(
            "".join(
                format_html(html, value, " selected" if value == self.value else "", text)
                for value, text in self.options.items()
            )
        )


def given(query: QueryDict, name: str) -> str:
    """All values of a query parameter, joined by commas."""
    return ",".join(filter(None, query.getlist(name)))


def without(query: QueryDict, *names: str) -> str:
    """The query string without the parameters `names`."""
    kept = query.copy()
    for name in names:
        kept.pop(name, None)
    return kept.urlencode()


def choice(
    query: QueryDict, name: str, values: Iterable[str], *, title: str = "", terms: bool = False
) -> FilterChoice:
    """A filter menu of `values`. With `terms`, an option such as `not_ready` reads "Not ready"."""
    # A link may carry a value that is not on offer, such as two joined by a comma.
    value = given(query, name)
    offered = [*values, value] if value else values
    return FilterChoice(
        name, title or name, value, {one: words(one) if terms else one for one in offered}
    )


def filter_errors(form: BaseForm) -> dict[str, str]:
    """One message for each filter whose value is bad."""
    return {name: " ".join(map(str, messages)) for name, messages in form.errors.items()}


def cluster_errors(query: QueryDict, names: Collection[str]) -> dict[str, str]:
    """An error for an unknown `cluster` parameter, so a typo does not look like an empty list."""
    cluster = query.get("cluster", "")
    unknown = cluster and cluster not in names
    return {"cluster": f"There is no cluster named {cluster!r}."} if unknown else {}
