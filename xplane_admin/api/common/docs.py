"""The OpenAPI document, and a browser for it."""

import functools
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView
from rest_framework.exceptions import NotAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from xplane_admin.api.common.base import OneFormatView


@functools.cache
def _document(renderer: Any) -> bytes:
    """The document follows from the code alone, and takes half a second to work out."""
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return bytes(renderer().render(schema, renderer.media_type, {}))


class SchemaView(SpectacularAPIView):
    def _get_schema_response(self, request: Request) -> HttpResponse:
        renderer = request.accepted_renderer
        renderer_class: Any = type(renderer)
        charset = f"; charset={renderer.charset}" if renderer.charset else ""
        return HttpResponse(
            _document(renderer_class),
            content_type=f"{renderer.media_type}{charset}",
            headers={"Content-Disposition": f'inline; filename="xplane-admin.{renderer.format}"'},
        )

    def handle_exception(self, exc: Exception) -> Response:
        # Errors are JSON everywhere, also where the answer would have been YAML.
        self.request.accepted_renderer = JSONRenderer()
        self.request.accepted_media_type = JSONRenderer.media_type
        return super().handle_exception(exc)


class DocsView(OneFormatView):
    """The API browser. The library's page has inline styles, which our security policy forbids."""

    schema = None

    def get(self, request: Request) -> HttpResponse:
        return render(request._request, "api/docs.html")

    def handle_exception(self, exc: Exception) -> Any:
        in_browser = "text/html" in self.request.headers.get("Accept", "")
        if isinstance(exc, NotAuthenticated) and in_browser:
            return redirect_to_login(self.request.path)
        return super().handle_exception(exc)
