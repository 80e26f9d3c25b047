"""Pages of resources, for the console and REST alike."""

from typing import Any

from django.core.paginator import Page, Paginator

from xplane_admin.mirror.models import ResourceQuerySet
from xplane_admin.mirror.models.expressions import among_results


class IdsFirst(Paginator[Any]):
    """A paginator that finds a page's ids first, often from an index alone, and then reads only
    those rows."""

    def page(self, number: int | str) -> Page[Any]:
        page = super().page(number)
        rows, cut = self.object_list, page.object_list
        if isinstance(rows, ResourceQuerySet) and isinstance(cut, ResourceQuerySet):
            page.object_list = rows.filter(among_results("id", cut.values("id")))
        return page
