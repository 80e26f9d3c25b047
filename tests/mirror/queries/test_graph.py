import pytest

from reconcilers.resource import meta
from tests.mirror import rows
from tests.mirror.rows import bind, compose, ref
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.models.scope import EVERYWHERE
from xplane_admin.mirror.queries import graph, tree


@pytest.fixture
def mirror(db):
    return rows.Mirror()


def around(mirror, obj, **visible):
    return graph.around(mirror.row(obj), Resource.objects.within(EVERYWHERE).filter(**visible))


def names(found):
    return {node.name: node.absent for node in found.nodes}


def bound(name, **options):
    standard = ref(rows.resource_class("standard"))
    return bind(rows.claim(name, classRef=standard), rows.managed(f"{name}-server", **options))


def test_a_claims_graph_holds_what_it_needs_and_no_other_user_of_that(mirror):
    mine = bound("mine")
    mirror.put(rows.resource_class("standard"), rows.provider(), rows.secret(), *mine, *bound("x"))
    found = around(mirror, mine[0])
    name = {node.id: node.name for node in found.nodes}
    assert {(name[edge.source], edge.type, name[edge.target]) for edge in found.edges} == {
        ("mine", "binds", "mine-server"),
        ("mine", "class", "standard"),
        ("mine-server", "provider_config", "default"),
        ("standard", "provider_config", "default"),
        ("default", "credentials", "credentials"),
    }
    assert len(found.nodes) == 5
    assert names(around(mirror, mine[1])).keys() == {
        "mine",
        "mine-server",
        "default",
        "credentials",
    }


def test_a_providers_graph_shows_the_worst_of_its_users_and_counts_the_rest(
    mirror, django_assert_max_num_queries
):
    servers = [rows.managed(f"s{number}") for number in range(graph.MAX_DEPENDENTS + 9)]
    mirror.put(rows.provider(), *servers, rows.managed("z", rows.failing("no")))
    with django_assert_max_num_queries(16):
        found = around(mirror, rows.provider())
    assert "z" in names(found)
    assert found.omitted == 10


def test_a_resource_always_shows_the_claim_above_it(mirror, monkeypatch):
    monkeypatch.setattr(graph, "MAX_DEPENDENTS", 2)
    monkeypatch.setattr(graph, "SPARE", 1)
    claim, server = bound("owner")
    thieves = [rows.claim(name, resourceRef=ref(server)) for name in "abc"]
    mirror.put(claim, server, *thieves)
    assert "owner" in names(around(mirror, server))


def test_placeholders_say_why(mirror):
    foreign = rows.make("Deployment", "foreign", "a", group="apps")
    parent, *_ = compose(rows.composite("x"), rows.bucket("gone"), rows.managed("denied"), foreign)
    claim = rows.claim("c", resourceRef=ref(rows.make("Nothing", "unserved")))
    mirror.put(parent, claim)
    mirror.fail("Server", "no", forbidden=True)

    assert names(around(mirror, claim))["unserved"] == "unserved"
    expected = {"x": None, "gone": "missing", "denied": "forbidden", "foreign": "not_checked"}
    assert names(around(mirror, parent)) == expected

    parent["metadata"]["deletionTimestamp"] = meta.timestamp()
    mirror.put(parent)
    assert names(around(mirror, parent))["gone"] == "deleted"


def test_walks_stop_at_what_is_hidden_or_somebody_elses(mirror):
    owner, server = bound("owner")
    thief = rows.claim("thief", "team-b", resourceRef=ref(server))
    mirror.put(owner, server, thief, rows.provider(), rows.secret())

    found = around(mirror, thief)
    assert names(found) == {"thief": None, "owner-server": None}
    assert [edge.confirmed for edge in found.edges] == [False]
    assert tree.members(mirror.row(thief), Resource.objects.all()) == [mirror.row(thief)]

    assert names(around(mirror, thief, owner_namespace="team-b"))["owner-server"] == "hidden"
    assert names(around(mirror, server, owner_namespace="team-a")) == {
        "owner": None,
        "owner-server": None,
        "default": "hidden",
    }


def test_a_tree_lists_parents_first_and_a_cycle_ends(mirror):
    top, middle, leaf = rows.composite("z"), rows.composite("m"), rows.bucket("a")
    compose(top, middle)
    compose(middle, leaf, top)
    mirror.put(top, middle, leaf)
    assert [row.name for row in tree.members(mirror.row(top), Resource.objects.all())] == list(
        "zma"
    )
    assert names(around(mirror, leaf)).keys() == {"z", "m", "a", "default"}
