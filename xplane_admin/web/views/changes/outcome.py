"""Where every change ends: what was sent, and what has become of each object since."""

import uuid
from collections.abc import Iterable
from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from xplane_admin.access import visibility
from xplane_admin.changes import recovery
from xplane_admin.changes.results import Outcome
from xplane_admin.mirror.models import Resource
from xplane_admin.web.pages import live
from xplane_admin.web.views.changes.common import show

KEPT = 10
"""How many changes a session remembers. The audit trail has them all."""
MAX_ITEMS = 100


class Item(NamedTuple):
    id: str
    label: str
    note: str = ""
    uid: str = ""
    version: str = ""
    """The resourceVersion from before the change. While the mirror has that, it is behind."""

    @classmethod
    def of(cls, row: Resource, note: str = "") -> "Item":
        return cls(str(row.id), str(row), note, row.uid, row.resource_version)


def follow(
    request: HttpRequest, verb: str, sent: Outcome, detail: str, items: Iterable[Item]
) -> HttpResponse:
    id = str(uuid.uuid4())
    change = {"id": id, "verb": verb, "sent": sent, "detail": detail}
    earlier = request.session.get("changes", [])[1 - KEPT :]
    request.session["changes"] = [*earlier, {**change, "items": [*items][:MAX_ITEMS]}]
    return redirect("web:change", id=id)


@live
def outcome(request: HttpRequest, id: uuid.UUID) -> HttpResponse:
    change = next((one for one in request.session.get("changes", []) if one["id"] == str(id)), None)
    if change is None:
        raise Http404
    items = [Item(*item) for item in change["items"]]
    ids = [item.id for item in items]
    visible = visibility.resources(request.user).with_staleness().filter(id__in=ids)
    rows = {str(row.id): row for row in visible.defer("object")}
    # What outlives its claim leaves the team's view, and must not then be called gone.
    existing = set(Resource.objects.filter(id__in=ids).values_list("uid", flat=True))
    states = [(item, rows.get(item.id), _state(item, rows, existing)) for item in items]
    context = {"change": change, "states": states, "section": ""}
    if change["verb"] == "recover":
        context["others"] = recovery.interrupted(request.user).exclude(id__in=ids)
    return show(request, "outcome", context)


def _state(item: Item, rows: dict[str, Resource], existing: set[str]) -> str:
    if item.uid and item.uid not in existing:
        return "gone"
    if item.id not in rows:
        return "hidden" if item.uid else "unseen"
    return "unseen" if rows[item.id].resource_version == item.version else "seen"
