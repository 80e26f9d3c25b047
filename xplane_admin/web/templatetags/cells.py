"""Renders the cells after the name in a list's row. Templates are slow for hundreds of cells."""

from collections.abc import Callable
from typing import NamedTuple

from django import template
from django.template.defaultfilters import floatformat, truncatechars
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from reconcilers.resource.phases import Phase
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.web.common.listings import ListColumn, Listing
from xplane_admin.web.common.rows import Row
from xplane_admin.web.common.tables import Table
from xplane_admin.web.templatetags.console import age, link, page_url, status, verdict

register = template.Library()


class _Line(NamedTuple):
    row: Row
    listing: Listing
    absence: str
    """What to say of a resource that is named and has no row."""


@register.simple_tag
def cells(row: Row, table: Table, absence: str) -> SafeString:
    line = _Line(row, table.listing, absence)
    return mark_safe(
        "".join(
            f'<td class="col-{header.column.key}">{_cell(line, header.column)}</td>'
            for header in table.headers[1:]
        )
    )


def _cell(line: _Line, column: ListColumn) -> SafeString:
    if column.value:
        return _text(truncatechars(getattr(line.row.resource, f"cell_{column.key}"), 300))
    return _CELLS[column.key](line)


def _text(text: str) -> SafeString:
    return format_html('<span class="clip" title="{0}">{0}</span>', text)


def _muted(text: object) -> SafeString:
    return format_html('<span class="muted">{}</span>', text)


def _health(line: _Line) -> SafeString:
    resource = line.row.resource
    if resource.tree_health == Health.NONE:
        nothing = mark_safe('<span class="muted" title="It has no health to report">&ndash;</span>')
        return status("stale") if resource.stale else nothing
    if resource.stale:
        was = '{}<span class="clip muted small">was {}</span>'
        return format_html(was, status("stale"), resource.tree_health)
    return status(resource.tree_health)


def _kind(line: _Line) -> SafeString:
    resource = line.row.resource
    shape = '<span class="clip muted" title="{0}, {1}">{0}</span>'
    return format_html(shape, resource.kind, resource.api_version)


def _owner(line: _Line) -> SafeString:
    row = line.row
    if row.owner:
        return link(row.owner)
    if row.resource.role == Role.CLAIM:
        return SafeString()
    if fields.text(row.resource.binding, "phase") == Phase.RELEASED:
        return link(None, "None (released)")
    return _end(line, "claim")


def _end(line: _Line, end: str) -> SafeString:
    bound = line.row.bound
    return link(bound[end], line.absence) if end in bound else SafeString()


def _external_name(line: _Line) -> SafeString:
    return format_html('<code class="clip" title="{0}">{0}</code>', line.row.resource.external_name)


def _users(line: _Line) -> SafeString:
    resource = line.row.resource
    if not (users := vars(resource)["cell_users"]):
        return _muted(0)
    shape = '<a class="link" href="{}#dependents">{}</a>'
    return format_html(shape, page_url(resource), floatformat(users, "g"))


def _labels(line: _Line) -> SafeString:
    context = {"resource": line.row.resource, "listing": line.listing}
    return render_to_string("web/parts/labels.html", context)


def _of_class(line: _Line, path: str) -> SafeString:
    return _text(fields.text(line.row.resource.object, f"specTemplate.{path}"))


_CELLS: dict[str, Callable[[_Line], SafeString]] = {
    "health": _health,
    "kind": _kind,
    "cluster": lambda line: _text(line.row.resource.cluster_id),
    "namespace": lambda line: _text(line.row.resource.namespace),
    "group": lambda line: _text(line.row.resource.group),
    "users": _users,
    "phase": lambda line: _text(fields.text(line.row.resource.binding, "phase")),
    "class": lambda line: _end(line, "class"),
    "resource": lambda line: _end(line, "resource"),
    "owner": _owner,
    "external_name": _external_name,
    "ready": lambda line: verdict(line.row.conditions.get("Ready")),
    "synced": lambda line: verdict(line.row.conditions.get("Synced")),
    "provider": lambda line: _of_class(line, "providerRef.name"),
    "reclaim": lambda line: _of_class(line, "reclaimPolicy"),
    "labels": _labels,
    "since": lambda line: _muted(age(line.row.resource.problem_since)),
    "age": lambda line: _muted(age(line.row.resource.created_at)),
}
