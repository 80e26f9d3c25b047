"""Renders a page in the console's frame, and answers the refreshes that live.js sends.

A refresh is answered 304 at one of two stages: before any work, if nothing at all has been written
to the database since the last one, or after rendering, if the page came out the same.
"""

import functools
import hashlib
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, cast

from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import render
from django.utils.cache import get_conditional_response, patch_cache_control, set_response_etag
from django.views.decorators.http import require_http_methods, require_safe

from xplane_admin.access import visibility
from xplane_admin.access.counts import HealthCounts, ResourceCounts
from xplane_admin.access.models import User
from xplane_admin.web.common import listings

LIVE_HEADER = "X-Live"
RENDER_EVERY = 5
"""Seconds. Rows turn stale by the clock alone, with no write to show for it."""

_View = Callable[..., HttpResponse]

require_form_methods = require_http_methods(["GET", "HEAD", "POST"])


def is_live(request: HttpRequest) -> bool:
    """Whether the request comes from live.js on an open page, and not from navigation."""
    return LIVE_HEADER in request.headers


def signed_in_user(request: HttpRequest) -> User:
    """The request's user. The middleware lets no anonymous request reach a page."""
    return cast(User, request.user)


def live(view: _View) -> _View:
    """Lets live.js refresh a view that depends only on its URL, its user and the database.

    Data that the view reads from elsewhere may be up to `RENDER_EVERY` seconds old.
    """
    return _refreshable(view, skips_unchanged=True)


def always_live(view: _View) -> _View:
    """Like `live`, but renders on every refresh, for data that is not in the database."""
    return _refreshable(view, skips_unchanged=False)


def _refreshable(view: _View, *, skips_unchanged: bool) -> _View:
    @functools.wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not is_live(request):
            return view(request, **arguments)
        # Taken first, so that a write during the render is caught by the next refresh.
        digest = _state_digest(request) if skips_unchanged else "1"
        unchanged = skips_unchanged and request.headers[LIVE_HEADER] == digest
        try:
            response = HttpResponseNotModified() if unchanged else view(request, **arguments)
        except Http404:
            # Returned, so that it carries the header by which live.js tells our 404 from a proxy's.
            response = HttpResponse(status=HTTPStatus.NOT_FOUND)
        response[LIVE_HEADER] = digest
        return response

    return require_safe(wrapper)


def _state_digest(request: HttpRequest) -> str:
    """A digest of the database's state, the time slot, the URL and the user."""
    with connection.cursor() as cursor:
        # It names the transactions whose writes can be seen, so any commit changes it.
        cursor.execute("SELECT pg_current_snapshot()::text")
        snapshot = cursor.fetchone()
    inputs = (snapshot, time.time() // RENDER_EVERY, request.get_full_path(), request.user.pk)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


class Page:
    """One request's visible resources and counts, and the frame to render a page in."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.visible = visibility.resources(request.user).with_staleness()
        self.counts = ResourceCounts(request.user)
        self.cluster_names = [cluster.name for cluster in self.counts.coverage.clusters]

    def shows_in_menu(self, listing: listings.Listing) -> bool:
        """Whether the menu links to a list. A team gets a platform list only if it is not empty."""
        usual = listing.role in (None, *listings.WORKLOADS) or not self.counts.coverage.for_a_team
        return usual or bool(self.counts.of_role(listing.role).total)

    def _menu(self) -> list[tuple[str, list[tuple[listings.Listing, HealthCounts]]]]:
        return [
            (heading, [(listing, self.counts.of_role(listing.role)) for listing in offered])
            for heading, entries in listings.MENU.items()
            if (offered := list(filter(self.shows_in_menu, entries)))
        ]

    def render(
        self, template: str, context: dict[str, Any], *, section: str, status: int = HTTPStatus.OK
    ) -> HttpResponse:
        refreshing = is_live(self._request)
        frame = {
            "section": section,
            "refreshing": refreshing,
            "coverage": self.counts.coverage,
            "several_clusters": len(self.cluster_names) > 1,
            "menu": self._menu(),
        }
        response = render(self._request, template, frame | context)
        patch_cache_control(response, no_store=True)
        if not refreshing:
            response.status_code = status
            return response
        # A refresh has succeeded even if the page that it carries reports a bad filter.
        set_response_etag(response)
        unchanged = get_conditional_response(self._request, response["ETag"], response=response)
        return unchanged or response

    def render_filtered(
        self, template: str, context: dict[str, Any], errors: dict[str, str], *, section: str
    ) -> HttpResponse:
        """Renders a page that has filters. If any filter has an error, the status is 400."""
        status = HTTPStatus.BAD_REQUEST if errors else HTTPStatus.OK
        return self.render(template, context | {"errors": errors}, section=section, status=status)
