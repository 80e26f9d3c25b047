"""Renders a page in the console's frame, and answers the refreshes that live.js sends."""

from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import get_conditional_response, patch_cache_control, set_response_etag

from xplane_admin.access import visibility
from xplane_admin.web import listings
from xplane_admin.web.census import Census

LIVE_HEADER = "X-Live"


def is_live(request: HttpRequest) -> bool:
    """Whether a script on an open page is asking, rather than the browser's address bar."""
    return LIVE_HEADER in request.headers


class Page:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self.visible = visibility.resources(request.user).with_staleness()
        self.census = Census(request.user)

    def render(
        self, template: str, context: dict[str, Any], *, section: str, status: int = HTTPStatus.OK
    ) -> HttpResponse:
        refreshing = is_live(self._request)
        frame = {
            "section": section,
            "refreshing": refreshing,
            "coverage": self.census.coverage,
            "listings": [(listing, self.census.tally(listing.role)) for listing in listings.ALL],
        }
        response = render(self._request, template, frame | context)
        patch_cache_control(response, no_store=True)
        if not refreshing:
            response.status_code = status
            return response
        # A refresh has succeeded even if the page that it carries reports a bad filter.
        response[LIVE_HEADER] = "1"
        set_response_etag(response)
        unchanged = get_conditional_response(self._request, response["ETag"], response=response)
        return unchanged or response
