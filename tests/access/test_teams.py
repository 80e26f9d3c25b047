"""A team sees all of its own, and cannot tell whether any other team exists."""

import copy
import re

import pytest

from reconcilers.resource import meta
from tests.access import teams
from tests.access.teams import CANARY, OURS, THEIRS, UNRESOLVED, app, bucket, link
from tests.mirror import rows
from tests.web.reading import Part, text, url
from xplane_admin.access import visibility
from xplane_admin.access.models import Grant, Level
from xplane_admin.mirror.models import Cluster, ResourceKind

REFUSED = "observe failed: the quota is used up"
_CLOCKS = re.compile(r"under -?\d+s|lag_seconds\W.*?[\d.]+[,\n]|heartbeat_at.{30}")


@pytest.fixture
def mirror(db):
    return teams.cluster()


@pytest.fixture
def viewer(db):
    return teams.member("viewer")


@pytest.fixture
def client(viewer):
    return teams.browser_of(viewer)


def names(client, route="resources/", **filters):
    return {row["name"] for row in client.get(f"/api/v1/{route}", filters).json()["results"]}


def past(user):
    return [f"{entry.type} {entry.message}".strip() for entry in visibility.timeline(user)]


def probes(claim, composite, store, vpc, server):
    """Every way for our team to point at these."""
    stack = rows.make("Stack", "by-refs", OURS, rows.READY)
    stack["spec"]["crossplane"] = {"resourceRefs": [rows.ref(store)]}
    forged = rows.make("Local", "forged", OURS, rows.READY, forProvider={})
    forged["spec"]["claimRef"] = rows.ref(claim)
    forged["metadata"]["labels"] = {"crossplane.io/composite": composite["metadata"]["name"]}
    meta.set_controller(forged, composite)
    by_name = link("by-name", UNRESOLVED, nextIdRef={"name": vpc["metadata"]["name"]})
    by_label = link("by-label", UNRESOLVED, nextIdSelector={"matchLabels": {"tier": "gold"}})
    return [
        rows.app_claim("by-ref", OURS, resourceRef=rows.ref(composite)),
        rows.claim("classic", OURS, resourceRef=rows.ref(server)),
        rows.claim("by-class", OURS, rows.CREATING, classRef=rows.ref(server)),
        stack,
        forged,
        *app("nosy", OURS, by_name, by_label, teams.usage("by-usage", store, by_name)),
    ]


@pytest.mark.slow
def test_nothing_that_a_team_is_shown_depends_on_whether_another_exists(mirror, client):
    store, vpc = bucket("store", REFUSED, "same"), link("vpc", rows.failing(CANARY))
    vpc["metadata"]["labels"] = {"tier": "gold"}
    mine = bucket("mine", REFUSED, "same")
    their_usage = teams.usage(f"{CANARY}-usage", vpc, by=mine)
    guest = link(f"{CANARY}-guest", nextIdRef={"name": "by-name"})
    their_app = app("theirs", THEIRS, store, vpc, their_usage, guest)
    theirs = [*their_app, *rows.bind(rows.claim(CANARY, THEIRS), rows.managed("server"))]
    ours = [*app("orders", OURS, mine), *probes(*their_app[:4], theirs[-1])]
    mirror.put(*ours)
    problems = [one["id"] for one in client.get("/api/v1/problems/").json()["results"]]
    lists = ("resources/", "managed/", "problems/", "timeline/", "clusters/", "resources/?q=store")
    lists += ("resources/?cluster=elsewhere", "problems/?cluster=elsewhere")
    paths = [
        *("/", "/metrics", "/api/v1/kinds/?cluster=elsewhere", "/provider-configs/"),
        *(f"{root}{route}" for root in ("/", "/api/v1/") for route in lists),
        *(f"{root}problems/{id}/" for root in ("/", "/api/v1/") for id in problems),
        *(f"/api/v1{url(mirror, obj)}{part}" for obj in ours for part in ("", "graph/")),
        *(
            f"{url(mirror, obj)}{part}"
            for obj in (mine, ours[3], store)
            for part in ("", "graph.dot")
        ),
        *(f"/api/v1{url(mirror, store)}{part}" for part in ("", "events/", "history/", "graph/")),
    ]

    def shown():
        # A refresh carries no CSRF token.
        answers = {path: client.get(path, headers={"X-Live": "1"}) for path in paths}
        return {path: (one.status_code, _CLOCKS.sub("", one.text)) for path, one in answers.items()}

    alone = shown()
    mirror.put(*theirs)
    mirror.event(store, "Failed", CANARY, type="Warning")
    teams.cluster("elsewhere").put(*app(CANARY, OURS))

    assert mirror.row(store).owner_namespace == THEIRS
    assert names(client) == {obj["metadata"]["name"] for obj in ours}
    for path, answer in shown().items():
        assert answer == alone[path], path


def test_a_team_sees_what_it_composes_in_another_namespace_but_cannot_change_it(mirror):
    inside = rows.make("Local", "inside", "infra", rows.failing(REFUSED), forProvider={})
    mirror.put(*app("orders", OURS, inside), rows.make("Local", "beside", "infra", forProvider={}))
    operator = teams.member("operator", "operator")
    client = teams.browser_of(operator)

    assert names(client) == {"orders", "orders-x", "inside"}
    assert names(client, "timeline/") == names(client)
    operated = visibility.resources(operator).filter(visibility.owned(operator, Level.OPERATOR))
    assert mirror.row(inside) not in operated


def test_a_team_sees_into_another_namespace_only_while_its_tree_reaches_there(mirror, viewer):
    Grant.objects.create(user=viewer, role="viewer", cluster="elsewhere")
    teams.cluster("elsewhere")
    client = teams.browser_of(viewer)
    inside = rows.make("Local", "inside", "infra", rows.READY, forProvider={})
    claim, composite, _ = app("orders", OURS, inside)
    mirror.put(inside)
    assert names(client, cluster="test") == set()

    mirror.put(claim, composite)
    assert names(client, cluster="test") == {"orders", "orders-x", "inside"}
    assert "default" in names(client, cluster="elsewhere")

    composite["spec"]["resourceRefs"] = []
    mirror.put(composite)
    assert names(client, cluster="test") == {"orders", "orders-x"}


def test_a_grant_on_a_cluster_shows_its_platform_and_no_other_cluster(mirror):
    teams.cluster("elsewhere").put(*app(CANARY, OURS))
    mirror.put(*app("orders", OURS))
    client = teams.browser_of(teams.member("on-call", namespace=""))

    assert names(client) == {"orders", "orders-x", "default", "credentials"}
    assert names(client, "clusters/") == {"test"}


def test_a_failure_of_the_platform_is_the_teams_problem_too_and_no_link_is_dead(mirror, client):
    shared = link("shared", rows.failing("the shared network is down"))
    waiting = link("waiting", UNRESOLVED, nextIdRef={"name": "shared"})
    claim, *rest = app("orders", OURS, waiting)
    classic = rows.bind(rows.claim("db", OURS), rows.managed("db-1"))
    classic[0]["spec"]["classRef"] = rows.ref(standard := rows.resource_class("standard"))
    mirror.put(shared, standard, claim, *rest, *classic)

    verdict = text(client.get(url(mirror, claim)), "verdict")
    assert "because of the shared platform" in verdict
    assert "the shared network is down" in verdict
    [problem] = client.get("/api/v1/problems/").json()["results"]
    assert (problem["count"], problem["example_resource"]) == (1, str(mirror.id(waiting)))
    assert names(client, problem=problem["id"]) == {"waiting"}
    assert "standard Outside your access" in text(client.get(url(mirror, classic[0])), "binding")
    pages = ["/", f"/problems/{problem['id']}/", url(mirror, claim), url(mirror, classic[0])]
    links = {to for path in pages for to in Part(client.get(path)).links if to.startswith("/")}
    assert {to for to in links if client.get(to).status_code >= 400} == set()


def test_a_team_is_told_that_its_own_child_or_configuration_is_missing(mirror, client):
    orphan = rows.bucket("orphan", providerConfigRef={"name": "absent"})
    claim, composite, *_ = app("orders", OURS, orphan, bucket("lost"))
    mirror.put(claim, composite, orphan)

    nodes = client.get(f"/api/v1{url(mirror, claim)}graph/").json()["nodes"]

    absent = {node["name"]: node["absent"] for node in nodes if node["absent"]}
    assert absent == {"lost": "missing", "absent": "missing"}


def test_errors_and_limits_of_kinds_and_clusters_name_no_other_team(mirror, client):
    mirror.fail("Bucket", f"cannot convert {CANARY}")
    ResourceKind.objects.filter(kind="Bucket").update(namespaces=[THEIRS])
    Cluster.objects.update(error=CANARY, namespaces=[THEIRS, OURS], not_checked={"events": CANARY})
    on_call = teams.browser_of(teams.member("on-call", namespace=""))

    for path in ("/", "/clusters/", "/api/v1/clusters/", "/api/v1/kinds/"):
        assert CANARY in on_call.get(path).text
        assert CANARY not in client.get(path).text
    [cluster] = client.get("/api/v1/clusters/").json()["results"]
    assert (cluster["stale"], cluster["namespaces"]) == (True, [OURS])


@pytest.mark.parametrize("in_one_step", [True, False])
def test_history_stays_with_the_team_that_owned_the_resource_then(mirror, client, in_one_step):
    def change(server, error, **spec):
        server["spec"] |= spec
        server["metadata"]["generation"] = server["metadata"].get("generation", 0) + 1
        server["status"]["conditions"] = rows.failing(error)
        return server

    first, server = rows.bind(rows.claim("orders", OURS), rows.managed("server"))
    mirror.put(first, change(server, "slow for orders"))
    second = rows.claim(CANARY, THEIRS, resourceRef=rows.ref(server))
    if not in_one_step:
        mirror.delete(first)
        mirror.put(change(server, "cannot find orders"))
        mirror.put(change(server, "released by orders", claimRef=None))
    mirror.put(second, change(server, f"from orders to {CANARY}", claimRef=rows.ref(second)))
    mirror.put(change(server, f"slow for {CANARY}"))

    ours, theirs = (past(teams.member(name, namespace=name)) for name in (OURS, THEIRS))
    assert ("condition slow for orders" in ours, CANARY in str(ours)) == (True, False)
    assert (f"condition slow for {CANARY}" in theirs, "orders" in str(theirs)) == (True, False)
    assert "Server server is no longer within your access" in text(client.get(url(mirror, server)))


@pytest.mark.parametrize("heir", [OURS, THEIRS])
def test_an_object_recreated_under_its_id_has_the_history_of_its_own_team(mirror, heir):
    old = app("orders", OURS, bucket("store", "the old error"))
    mirror.put(*old)
    new = app("orders", heir, bucket("store", "the new error"))
    mirror.put(*copy.deepcopy(new))

    ours, theirs = (set(past(teams.member(name, namespace=name))) for name in (OURS, THEIRS))
    assert {"condition the old error", "deleted"} <= ours - theirs
    assert "condition the new error" in (ours - theirs if heir == OURS else theirs - ours)


def test_a_usage_of_another_team_blocks_a_deletion_without_being_named(mirror, client):
    mine, theirs = bucket("mine"), bucket("theirs")
    mine["metadata"]["deletionTimestamp"] = meta.timestamp()
    mirror.put(*app("orders", OURS, mine))
    mirror.put(*app(CANARY, THEIRS, theirs, teams.usage(CANARY, of=mine, by=theirs)))

    page = client.get(url(mirror, mine))

    assert "while a Usage of another team's holds it" in text(page, "verdict")
    assert CANARY not in page.text


def test_an_open_page_empties_when_its_grant_is_revoked(mirror, viewer, client):
    mirror.put(*app("orders", OURS))
    first = client.get("/claims/", headers={"X-Live": "1"})
    viewer.grants.update(namespace="another")

    second = client.get("/claims/", headers={"X-Live": "1", "If-None-Match": first["ETag"]})

    assert ("orders" in first.text, second.status_code, "orders" in second.text) == (
        True,
        200,
        False,
    )


def test_only_a_reader_of_both_claims_is_told_whose_a_resource_is(mirror, client):
    claim, composite = rows.bind(rows.app_claim(CANARY, THEIRS), rows.composite("taken"))
    copied = rows.app_claim("copied", OURS, resourceRef=rows.ref(composite))
    mirror.put(claim, composite, copied)
    on_call = teams.browser_of(teams.member("on-call", namespace=""))

    told = f"XApp taken exists, and is bound to another claim, App {THEIRS}/{CANARY}"
    assert told in text(on_call.get(url(mirror, copied)), "verdict")
    assert "another claim" not in text(on_call.get(url(mirror, claim)), "verdict")
    page = client.get(url(mirror, copied)).text
    assert ("another claim" in page, CANARY in page) == (False, False)
