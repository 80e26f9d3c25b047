import pytest

from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError
from reconcilers.resource.keys import CONFIG_MAP
from tests.api.factories import row
from xplane_admin.analysis.choices import Health
from xplane_admin.mirror.models import Resource


def names(api, path="resources", **parameters):
    response = api.get(f"/api/v1/{path}/", parameters)
    assert response.status_code == 200, response.json()
    return [result["name"] for result in response.json()["results"]]


@pytest.fixture
def rows(db):
    row("a", "claim", namespace="shop", tree_health="failing")
    row("b", "class", health="none")
    row("c", "managed", kind="Bucket", health="failing", search_text="bucket c 100% access denied")
    row("d", "composite", cluster="prod", health="paused")
    row("e", "secret", group="", namespace="ops", health="none")


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, "abcde"),
        ({"cluster": "prod"}, "d"),
        ({"role": "claim,class"}, "ab"),
        ({"role": ["claim", "class"]}, "ab"),
        ({"group": "example.org"}, "abcd"),
        ({"group": "-"}, "e"),
        ({"kind": "Bucket"}, "c"),
        ({"namespace": "shop"}, "a"),
        ({"namespace": "-"}, "bcd"),
        ({"namespace": "", "health": "", "ordering": ""}, "abcde"),
        ({"name": "b"}, "b"),
        ({"health": "failing"}, "c"),
        ({"tree_health": "failing"}, "ac"),
        ({"tree_health": "failing", "role": "claim"}, "a"),
        ({"q": "DENIED bucket"}, "c"),
        ({"q": "%"}, "c"),
        ({"q": "denied claim"}, ""),
        ({"ordering": "-name"}, "edcba"),
        ({"ordering": "tree_health,-name"}, "cadeb"),
    ],
)
def test_filters_choose_and_order_rows(api, rows, parameters, expected):
    assert names(api, **parameters) == list(expected)


def test_each_role_list_holds_only_its_role(api, rows):
    lists = ["claims", "classes", "managed", "composites"]
    assert [names(api, path) for path in lists] == [["a"], ["b"], ["c"], ["d"]]


def test_health_sorts_by_severity(api):
    for health in sorted(Health):
        row(health, health=health)
    assert names(api, ordering="health") == list(Health)
    assert names(api, ordering="-health") == list(Health)[::-1]


def test_pages_of_equal_rows_neither_repeat_nor_skip(api):
    made = {str(row("twin", cluster=f"c{n}").id) for n in range(7)}
    seen, url = [], "/api/v1/resources/?ordering=health&page_size=2"
    while url:
        page = api.get(url).json()
        seen += [result["id"] for result in page["results"]]
        Resource.objects.filter(id=seen[0]).update(uid="moved to the end of the table")
        url = page["next"]
    assert sorted(seen) == sorted(made)


def test_page_size_is_bounded(api):
    first = row("first")
    Resource.objects.bulk_create(
        Resource(id=n, cluster=first.cluster, resource_kind=first.resource_kind, object={})
        for n in range(1, 1001)
    )
    page = api.get("/api/v1/resources/?page_size=999999").json()
    assert (page["count"], len(page["results"])) == (1001, 1000)


@pytest.mark.parametrize(
    ("query", "field", "named"),
    [
        ("helth=failing", "helth", "tree_health"),
        ("health=broken", "health", "broken"),
        ("health=broken&health=failing", "health", "broken"),
        ("health=100%25s", "health", "100%s"),
        ("role=Claim", "role", "Claim"),
        ("cluster=prodd", "cluster", "prodd"),
        ("ordering=object", "ordering", "object"),
        ("label=a%3D%3D%3Db", "label", "=b"),
        ("name=a%00", "name", "Null"),
        ("q=%00", "q", "Null"),
        ("label=%00", "label", "Null"),
        pytest.param("q=" + "x" * 50_000, "q", "1000", id="long"),
        ("page=0", "page", "whole number"),
        ("page=last", "page", "whole number"),
        ("page_size=-1", "page_size", "whole number"),
        pytest.param("page_size=" + "9" * 5000, "page_size", "whole number", id="huge"),
    ],
)
def test_a_bad_parameter_is_named(api, rows, query, field, named):
    response = api.get(f"/api/v1/resources/?{query}")
    body = response.json()
    assert (response.status_code, body["code"], list(body["fields"])) == (400, "invalid", [field])
    assert body["detail"].startswith(f"{field}: ")
    assert named in body["detail"]


LABELS = {
    "bare": {},
    "prod": {"env": "prod", "example.org/tier": "db", "size": "10"},
    "dev": {"env": "dev", "size": "9", "0": "7"},
    "odd": {"env": "", "size": "big"},
}
SELECTORS = [
    *("env", "!env", "! env", "env=prod", "env==prod", " env = prod ", "env!=prod"),
    *("env=", "env!=", "A.b/c"),
    *("env in (prod, dev)", "env in(prod)", "env notin (prod,dev)", "env in ()", "env in (dev,)"),
    *("example.org/tier=db,env", "env in (prod,dev),size notin (9),!x", "0", "0=7", "0>6"),
    *("size>9", "size<10", "size>9,env=dev", " "),
    *("env in prod", "env in (a", "env=a b", "=a", "!env=a", "env,", ",env", "a/b/c", "/a"),
    *("size>big", "size>", "env=-a", "env=" + "x" * 64, "env notin", "env=(a)", "é", "env='a'"),
]  # fmt: skip


def test_label_selectors_agree_with_the_api_server(api, cluster):
    namespace = cluster.namespace()
    for name, labels in LABELS.items():
        row(name, labels=labels)
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        cluster.client.create(CONFIG_MAP, {"metadata": metadata})

    def theirs(selector):
        try:
            found = cluster.client.items(Query(CONFIG_MAP, namespace, labels=selector))
            return sorted({item["metadata"]["name"] for item in found} & set(LABELS))
        except ApiError as error:
            return error.status

    def ours(selector):
        response = api.get("/api/v1/resources/", {"label": selector})
        return names(api, label=selector) if response.status_code == 200 else response.status_code

    assert {s: ours(s) for s in SELECTORS} == {s: theirs(s) for s in SELECTORS}
