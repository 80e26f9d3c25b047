"""Pages of results."""

from contextlib import suppress
from typing import Any

from django.core import signing
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.utils.urls import remove_query_param, replace_query_param

from xplane_admin.mirror.queries.paging import IdsFirst

AFTER = "after"


class Pages(PageNumberPagination):
    """Numbered pages. In a list of resources, `next` also says where the page ended, so a client
    that follows it neither skips nor repeats a row while others come and go."""

    page_size = 100
    page_size_query_param = "page_size"
    page_size_query_description = "Results on a page: 100 unless given, and cut down to 1000."
    max_page_size = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        return self.paginate(IdsFirst(queryset, self.get_page_size(request)), request)

    def paginate(self, pages: IdsFirst, request: Request) -> list[Any]:
        self.request, self._pages = request, pages
        if after := request.query_params.get(AFTER):
            self.page = pages.page_after(self._position(after), _positive(request, "page", 1))
        else:
            pages.expect(_positive(request, "page", 1))
            self.page = pages.page(self.get_page_number(request, pages))
        return list(self.page)

    def get_next_link(self) -> str | None:
        if not self._pages.sorted:
            return super().get_next_link()
        if not (last := self._pages.last):
            return None
        values = [value if isinstance(value, int | None) else str(value) for value in last]
        link = replace_query_param(self._address(), AFTER, self._signer().sign_object(values))
        return replace_query_param(link, "page", self._number() + 1)

    def get_previous_link(self) -> str | None:
        number, link = min(self._number() - 1, self._pages.num_pages), self._address()
        if number > 1:
            return replace_query_param(link, "page", number)
        return remove_query_param(link, "page") if number else None

    def _number(self) -> int:
        assert self.page is not None
        return self.page.number

    def _address(self) -> str:
        assert self.request is not None
        return remove_query_param(self.request.build_absolute_uri(), AFTER)

    def _signer(self) -> signing.Signer:
        """Signs a position, which means something only in the order that it was taken from."""
        assert self.request is not None
        return signing.Signer(salt=f"after {self.request.query_params.getlist('ordering')}")

    def _position(self, text: str) -> tuple[Any, ...]:
        with suppress(signing.BadSignature):
            position = tuple(self._signer().unsign_object(text))
            if self._pages.sorted and len(position) == len(self._pages.sorted.keys) + 1:
                return position
        raise serializers.ValidationError({AFTER: ["Must come from a `next` link of this list."]})

    def get_page_size(self, request: Request) -> int:
        return min(_positive(request, "page_size", self.page_size), self.max_page_size)

    def get_page_number(self, request: Request, paginator: Any) -> int:
        number = _positive(request, "page", 1)
        if number > paginator.num_pages:
            raise NotFound(f"There is no page {number}: the last is {paginator.num_pages}.")
        return number

    def check_parameters(self, request: Request) -> None:
        for name in ("page", "page_size"):
            _positive(request, name, 1)

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        for link in ("next", "previous"):
            del page["properties"][link]["example"]
        return {**page, "required": list(page["properties"])}


def _positive(request: Request, name: str, default: int) -> int:
    try:
        text = request.query_params.get(name) or default
        return int(serializers.IntegerField(min_value=1).run_validation(text))
    except serializers.ValidationError:
        raise serializers.ValidationError({name: ["Must be a whole number, 1 or more."]}) from None
