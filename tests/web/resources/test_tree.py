"""The plain tree on a resource's page."""

from reconcilers import CustomKind
from tests.access import teams
from tests.mirror import rows
from tests.web.reading import Part, text, url
from xplane_admin.mirror.models import Resource


def part(name, obj):
    obj["metadata"].setdefault("annotations", {})["crossplane.io/composition-resource-name"] = name
    return obj


def lines(response):
    return [(line.depth, line.label) for line in response.context["tree"]]


def test_a_tree_gives_each_resource_its_name_in_the_composition_and_a_reason(client, mirror):
    broken = part("archive", rows.bucket("b-1", rows.failing("create failed: quota exceeded")))
    inner, _ = rows.compose(part("storage", rows.composite("inner")), broken)
    claim, top, *_, gone = teams.app("orders", "shop", inner, rows.bucket("gone"))
    mirror.put(claim, top, inner, broken)

    response = client.get(url(mirror, claim))

    assert lines(response) == [
        (0, "App shop/orders"),
        (1, "XApp orders-x"),
        (2, "Bucket gone"),
        (2, "XApp inner"),
        (3, "Bucket b-1"),
    ]
    assert "Does not exist" in text(response, f"tree-{mirror.id(gone)}")
    row = Part(response, f"tree-{mirror.id(broken)}")
    assert all(words in row.text for words in ("archive", "Failing", "quota exceeded"))
    assert row.links == [url(mirror, broken)]
    assert [depth for depth, _ in lines(client.get(url(mirror, broken)))] == [0, 1, 2, 3]

    graph = client.get(f"/api/v1{url(mirror, claim)}graph/").json()
    named = {node["name"]: node.get("composition_resource_name") for node in graph["nodes"]}
    assert (named["orders"], named["inner"], named["b-1"]) == ("", "storage", "archive")


def test_no_node_costs_a_query_for_a_column_that_the_walk_left_out(client, mirror, monkeypatch):
    broken = rows.bucket("broken", rows.failing("no"))
    objects = teams.app("orders", "shop", broken, rows.bucket("fine"))
    mirror.put(*objects)
    page, late = url(mirror, objects[0]), []
    read = Resource.refresh_from_db

    def record(row, **options):
        late.append(options)
        read(row, **options)

    monkeypatch.setattr(Resource, "refresh_from_db", record)
    for path in (page, f"{page}graph/", f"{page}graph.dot", f"/api/v1{page}graph/"):
        assert b"broken" in client.get(path).content
    assert late == []


def test_a_huge_tree_keeps_what_is_unhealthy_and_counts_the_rest(client, mirror):
    broken = rows.bucket("zz-broken", rows.failing("no"))
    inner, _ = rows.compose(rows.composite("zz-inner"), broken)
    objects = teams.app("big", "shop", *(rows.bucket(f"b{n:03}") for n in range(100)), inner)
    mirror.put(*objects, broken)

    response = client.get(url(mirror, objects[0]))

    *shown, rest = lines(response)
    assert (3, "Bucket zz-broken") in shown
    assert len(shown) < 30
    assert rest == (2, f"{104 - len(shown)} more, all healthy")


def test_a_tree_does_not_go_below_a_composite_that_is_bound_elsewhere(client, mirror):
    theirs = teams.app("logs", "ops", rows.bucket("private"))
    thief = rows.app_claim("thief", "shop", resourceRef=rows.ref(theirs[1]))
    mirror.put(*theirs, thief)

    for reader, why in (
        (client, "It does not point back"),
        (teams.browser_of(teams.member("dev")), "Outside your access"),
    ):
        response = reader.get(url(mirror, thief))
        assert lines(response) == [(0, "App shop/thief"), (1, "XApp logs-x")]
        assert why in text(response, f"tree-{mirror.id(theirs[1])}")


def test_a_claim_has_its_namespace_and_the_colour_that_its_list_gives_it(client, mirror):
    claim, *below = teams.app("orders", "shop", rows.bucket("b", rows.failing("no")))
    claim["status"]["conditions"] = rows.CREATING
    mirror.put(claim, *below)
    id, response = mirror.id(claim), client.get(url(mirror, claim))

    assert Part(client.get("/claims/"), f"row-{id}").having("failing")
    assert Part(response, f"node-{id}").having("failing")
    assert "App orders in shop Failing below" in text(response, f"node-{id}")
    assert Part(response, f"tree-{id}").having("failing")


def test_what_an_operator_lists_and_does_not_own_is_no_fault_and_stays_private(client, mirror):
    site, kept, theirs = (
        rows.make("Site", *place) for place in (("a", "shop"), ("kept", "shop"), ("theirs", "ops"))
    )
    site["status"] = {"descendants": [rows.ref(kept), rows.ref(theirs)]}
    mirror.put(*CustomKind(site["apiVersion"], "Site", dict).crds(), site, kept, theirs)

    response = teams.browser_of(teams.member("dev")).get(url(mirror, site))

    assert "Not owned" in text(response, f"tree-{mirror.id(kept)}")
    assert "Outside your access" in text(response, f"tree-{mirror.id(theirs)}")
    assert "Composition" not in text(response, "tree")
    seen_by_all = client.get(url(mirror, site))
    assert "In another namespace" in text(seen_by_all, f"tree-{mirror.id(theirs)}")
