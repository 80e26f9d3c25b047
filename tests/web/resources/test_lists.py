import pytest

from tests.mirror import rows
from tests.web.reading import Part, text, url
from xplane_admin.mirror.models import Cluster


def names(response):
    return [attrs["title"] for attrs in Part(response, "results").having("name")]


def test_a_claim_row_links_its_class_and_resource_and_quotes_the_cause(client, mirror):
    standard = rows.resource_class("standard")
    claim, server = rows.bind(
        rows.claim("orders", classRef=rows.ref(standard)),
        rows.managed("orders-1", rows.failing("quota exceeded")),
    )
    mirror.put(standard, claim, server)

    row = Part(client.get("/claims/"), f"row-{mirror.id(claim)}")

    assert row.links == [url(mirror, obj) for obj in (claim, standard, server, server)]
    for words in ("team-a", "Failing", "Healthy itself", "Bound", "quota exceeded"):
        assert words in row.text


def test_each_list_holds_only_its_own_role(client, mirror):
    mirror.put(rows.claim("a"), rows.composite("b"), rows.managed("c"), rows.resource_class("d"))

    lists = ("claims", "composites", "managed", "classes")
    assert [names(client.get(f"/{slug}/")) for slug in lists] == [["a"], ["b"], ["c"], ["d"]]
    assert set("abcd") < set(names(client.get("/resources/")))


def test_the_worst_come_first_until_a_heading_says_otherwise(client, mirror):
    mirror.put(rows.managed("a"), rows.managed("b", rows.failing("no")), rows.managed("c"))

    assert names(client.get("/managed/")) == ["b", "a", "c"]
    by_name = client.get("/managed/?ordering=name&kind=Server")
    assert names(by_name) == ["a", "b", "c"]
    reverse = Part(by_name, "results").links[0]
    assert reverse == "?ordering=-name&kind=Server"
    assert names(client.get(f"/managed/{reverse}")) == ["c", "b", "a"]


@pytest.mark.parametrize("slug", ["claims", "composites", "managed", "classes", "resources"])
def test_every_heading_that_offers_to_sort_can(client, mirror, slug):
    mirror.put(rows.claim("a"), rows.composite("b"), rows.managed("c"), rows.resource_class("d"))
    rows.Mirror("second")

    links = [link for link in Part(client.get(f"/{slug}/")).links if link.startswith("?ordering")]

    assert {client.get(f"/{slug}/{link}").status_code for link in links} == {200}


def test_paging_keeps_the_filter_and_a_page_past_the_end_shows_the_last(client, mirror):
    mirror.put(*(rows.managed(f"web-{n:02}") for n in range(51)), rows.managed("other"))

    first = client.get("/managed/?q=web-")

    assert "1\u201350 of 51" in text(first)
    assert Part(first, "next").links == ["?q=web-&page=2"]
    assert names(client.get("/managed/?q=web-&page=9")) == ["web-50"]


def test_a_filter_that_has_no_field_is_shown_and_can_be_removed(client, mirror):
    mirror.put(rows.managed("a"), rows.managed("b"))

    response = client.get("/managed/?name=b&kind=Server")

    assert names(response) == ["b"]
    assert "?kind=Server" in Part(response, "filters").links


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("tree_health=purple", "'purple' is not one of: failing"),
        ("colour=red", "Cannot filter by colour. There is no such filter."),
        ("label=a+in+(", "Cannot filter by label."),
        ("ordering=object", "'object' is not one of"),
        ("q=%00", "Null characters"),
    ],
)
def test_a_bad_filter_says_why_and_lists_nothing(client, mirror, query, reason):
    mirror.put(rows.claim("orders"))

    response = client.get(f"/claims/?{query}")

    assert response.status_code == 400
    assert reason in text(response, "errors")
    assert "orders" not in text(response)


def test_an_empty_list_tells_nothing_yet_from_no_match_and_from_not_synced(client, mirror):
    assert "No claims yet" in text(client.get("/claims/"))
    assert "kubectl" in text(client.get("/claims/"))

    mirror.fail("Database", "the conversion webhook is down")
    assert "The mirror has not synced" in text(client.get("/claims/"))
    assert "No classes yet" in text(client.get("/classes/"))

    mirror.put(rows.claim("orders"))
    assert "No claims match" in text(client.get("/claims/?q=billing"))

    Cluster.objects.all().delete()
    assert "No cluster has been mirrored yet" in text(client.get("/claims/"))
