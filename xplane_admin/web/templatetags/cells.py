"""Renders the rows of a list. Templates are slow for hundreds of cells."""

from collections.abc import Callable
from typing import NamedTuple

from django import template
from django.template.defaultfilters import floatformat, truncatechars
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from reconcilers.resource.phases import Phase
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.web.common.listings import ListColumn, Listing
from xplane_admin.web.common.markup import format_html
from xplane_admin.web.common.rows import Row
from xplane_admin.web.common.tables import Table
from xplane_admin.web.templatetags.console import age, badge, icon, link, page_url, status, verdict

register = template.Library()

_NAME = (
    '<th class="col-name" scope="row"><div class="line">'
    '<a class="name clip" href="{0}" title="{1}">{1}</a>{2}</div></th>'
)
_DRIFTING = (
    '<span class="badge paused" title="An external resource differs from its spec">Drifting</span>'
)
_SHARED = (
    '<span class="badge paused" title="Another resource manages the same external object">'
    "{}Shared</span>"
)
_MATCH = "{}: {}<mark>{}</mark>{}"
_NOTE = '<tr class="why"><td colspan="{}"><div class="clamp">{}</div></td></tr>'


class _CellData(NamedTuple):
    row: Row
    listing: Listing
    absence: str
    """What to say of a resource that is named and has no row."""


@register.simple_tag
def list_rows(table: Table, absence: str, pager: str, brief: bool) -> SafeString:
    """A `<tbody>` for each resource. `pager` sets the ids apart from another table's, and `brief`
    leaves out the causes."""
    width = len(table.headers)
    html: list[str] = []
    for row in table.rows:
        data = _CellData(row, table.listing, absence)
        html.append(format_html('<tbody id="{}row-{}"><tr>', pager, row.resource.id))
        html.append(_name(row, table))
        html += (
            f'<td class="col-{header.column.key}">{_cell(data, header.column)}</td>'
            for header in table.headers[1:]
        )
        html.append("</tr>")
        html += (_NOTE.format(width, format_html(_MATCH, *match)) for match in row.matches)
        if row.resource.cause and not brief:
            html.append(_NOTE.format(width, _cause(row)))
        html.append("</tbody>")
    return mark_safe("".join(html))


@register.simple_tag
def why(row: Row, limit: int) -> SafeString:
    """A row's cause, after the resource in which it lies."""
    message = fields.shorten(fields.text(row.resource.cause, "message"), limit)
    if row.culprit:
        html = '<a class="link" href="{}">{}</a>: {}'
        return format_html(html, page_url(row.culprit), row.culprit, message)
    return format_html("In the shared platform: {}" if row.blames_platform else "{}", message)


def _cause(row: Row) -> str:
    cause = row.resource.cause or {}
    html = "Healthy itself. " if row.resource.health == Health.HEALTHY else ""
    if title := cause.get("title"):
        passes = ", which passes by itself" if cause.get("passes") else ""
        html += format_html("<strong>{}{}. </strong>", title, passes)
    return html + why(row, 280)


def _name(row: Row, table: Table) -> SafeString:
    resource = row.resource
    marks = [_DRIFTING] if resource.drifting else []
    if table.listing.role == Role.CLASS:
        marks += ['<span class="tag">Default</span>'] if row.is_default_class else []
        marks += [badge("stale")] if resource.stale else []
    elif resource.id in table.contested:
        marks.append(format_html(_SHARED, icon("warning")))
    elif resource.namespace and not table.has_namespaces:
        marks.append(format_html('<span class="clip muted">{}</span>', resource.namespace))
    return format_html(_NAME, page_url(resource), resource.name, mark_safe("".join(marks)))


def _cell(data: _CellData, column: ListColumn) -> SafeString:
    if column.value:
        return _text(truncatechars(getattr(data.row.resource, f"cell_{column.key}"), 300))
    return _CELLS[column.key](data)


def _text(text: str) -> SafeString:
    return format_html('<span class="clip" title="{0}">{0}</span>', text)


def _muted(text: object) -> SafeString:
    return format_html('<span class="muted">{}</span>', text)


def _health(data: _CellData) -> SafeString:
    resource = data.row.resource
    if resource.tree_health == Health.NONE:
        nothing = mark_safe('<span class="muted" title="It has no health to report">&ndash;</span>')
        return status("stale") if resource.stale else nothing
    if resource.stale:
        was = '{}<span class="clip muted small">was {}</span>'
        return format_html(was, status("stale"), resource.tree_health)
    return status(resource.tree_health)


def _kind(data: _CellData) -> SafeString:
    resource = data.row.resource
    html = '<span class="clip muted" title="{0}, {1}">{0}</span>'
    return format_html(html, resource.kind, resource.api_version)


def _owner(data: _CellData) -> SafeString:
    row = data.row
    if owner := row.owner:
        return link(owner)
    if row.resource.role == Role.CLAIM:
        return SafeString()
    if fields.text(row.resource.binding, "phase") == Phase.RELEASED:
        return link(None, "None (released)")
    return _end(data, "claim")


def _end(data: _CellData, end: str) -> SafeString:
    bound = data.row.bound
    return link(bound[end], data.absence) if end in bound else SafeString()


def _external_name(data: _CellData) -> SafeString:
    return format_html('<code class="clip" title="{0}">{0}</code>', data.row.resource.external_name)


def _users(data: _CellData) -> SafeString:
    resource = data.row.resource
    if not (users := vars(resource)["cell_users"]):
        return _muted(0)
    html = '<a class="link" href="{}#dependents">{}</a>'
    return format_html(html, page_url(resource), floatformat(users, "g"))


def _labels(data: _CellData) -> SafeString:
    context = {"resource": data.row.resource, "listing": data.listing}
    return render_to_string("web/parts/labels.html", context)


def _of_class(data: _CellData, path: str) -> SafeString:
    return _text(fields.text(data.row.resource.object, f"specTemplate.{path}"))


_CELLS: dict[str, Callable[[_CellData], SafeString]] = {
    "health": _health,
    "kind": _kind,
    "cluster": lambda data: _text(data.row.resource.cluster_id),
    "namespace": lambda data: _text(data.row.resource.namespace),
    "group": lambda data: _text(data.row.resource.group),
    "users": _users,
    "phase": lambda data: _text(fields.text(data.row.resource.binding, "phase")),
    "class": lambda data: _end(data, "class"),
    "resource": lambda data: _end(data, "resource"),
    "owner": _owner,
    "external_name": _external_name,
    "ready": lambda data: verdict(data.row.conditions.get("Ready")),
    "synced": lambda data: verdict(data.row.conditions.get("Synced")),
    "provider": lambda data: _of_class(data, "providerRef.name"),
    "reclaim": lambda data: _of_class(data, "reclaimPolicy"),
    "labels": _labels,
    "since": lambda data: _muted(age(data.row.resource.problem_since)),
    "age": lambda data: _muted(age(data.row.resource.created_at)),
}
