import pytest

from tests.api.factories import row
from xplane_admin.mirror.models import Resource


def names(page):
    return [found["name"] for found in page["results"]]


@pytest.mark.parametrize("ordering", ["", "tree_health", "-created_at", "since", "relevance"])
def test_next_neither_skips_nor_repeats_while_rows_come_and_go(api, ordering):
    for name in "bcdefg":
        row(name)
    Resource.objects.update(created_at="2026-01-01T00:00:00.000001Z")
    first = api.get("/api/v1/managed/", {"page_size": 2, "ordering": ordering}).json()
    Resource.objects.filter(name__in=["b", "c"]).delete()
    second = api.get(first["next"]).json()
    Resource.objects.filter(name="d").update(name="a")
    third = api.get(second["next"]).json()
    assert [names(page) for page in (first, second, third)] == [["b", "c"], ["d", "e"], ["f", "g"]]
    assert (third["count"], third["next"]) == (4, None)
    assert third["previous"].startswith("http://testserver/api/v1/managed/?")
    assert "after" not in third["previous"]


def test_a_position_from_elsewhere_is_refused(api):
    row("a"), row("b")
    link = api.get("/api/v1/managed/?page_size=1").json()["next"]
    for url in (f"{link}&ordering=kind", "/api/v1/managed/?after=x", "/api/v1/kinds/?after=%00"):
        response = api.get(url)
        assert response.status_code == 400
        assert "`next` link" in response.text
