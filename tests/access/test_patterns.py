"""Grants with patterns. test_routes.py also walks every route with them."""

import itertools
import zlib
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from tests.access import teams
from tests.access.teams import app, browser_of, bucket, member
from xplane_admin.access import queries, rights, services, visibility
from xplane_admin.access.models import Grant, Level
from xplane_admin.access.services import COMMAND
from xplane_admin.audit.trail import RequestRefusedError
from xplane_admin.changes import permissions
from xplane_admin.mirror.models import Cluster, KindSchema, patterns
from xplane_admin.problems import services as problems
from xplane_admin.problems import silences

ARN = "arn:aws:eks:eu-west-1:1:cluster/"
NAMES = ["a", "ab", "a_", "a_c", "abc", "a%", "a%c", "a*", "a*c", "a\\", "a\\*", "A", "b", ARN]
PATTERNS = ["", "*", "a*", "a_*", "a%*", "ab*", "arn:aws:*", *map(patterns.exact, NAMES)]


def test_sql_and_python_agree_on_what_each_pattern_matches(db):
    Cluster.objects.bulk_create(Cluster(name=name) for name in NAMES)

    def matched(pattern):
        found = {name for name in NAMES if patterns.matches(pattern, name)}
        for rows in (patterns.rows("name", pattern), patterns.any_rows("name", [pattern])):
            assert {one.name for one in Cluster.objects.filter(rows)} == found
        return found

    found = {pattern: matched(pattern) for pattern in PATTERNS}
    assert (found["a_*"], found["a%*"]) == ({"a_", "a_c"}, {"a%", "a%c"})
    assert all(found[patterns.exact(name)] == {name} for name in NAMES)
    for outer, inner in itertools.product(PATTERNS, repeat=2):
        later = [*NAMES, "", f"{inner[:-1]}z"]
        within = all(patterns.matches(outer, n) for n in later if patterns.matches(inner, n))
        assert patterns.contains(outer, inner) == within, (outer, inner)


def test_namespaces_and_clusters_that_appear_later_match_and_the_platform_never_does(db):
    team = member("team", "operator", "team-a-*", "prod-*")
    tenants = member("tenants", "admin", "*", "")
    whole = member("whole", "admin", "", "prod-*")
    assert not visibility.resources(team).exists()
    for name in ("prod-eu", "production"):
        mirror = teams.cluster(name)
        for namespace in ("team-a-web", "team-a", "team-ab"):
            mirror.put(*app(namespace, namespace, bucket(f"{namespace}-store")))

    def places(user):
        return set(visibility.resources(user).values_list("cluster", "owner_namespace"))

    assert places(team) == {("prod-eu", "team-a-web")}
    assert {"team-a-web", "team-a", "team-ab"} <= {namespace for _, namespace in places(tenants)}
    assert all(namespace for _, namespace in places(tenants))
    assert {cluster for cluster, _ in places(whole)} == {"prod-eu"}
    assert ("prod-eu", "") in places(whole)
    assert [one.name for one in visibility.clusters(team)] == ["prod-eu"]
    assert {one.cluster_id for one in visibility.kinds(team)} == {"prod-eu"}
    assert not rights.of(tenants).allows(Level.VIEWER, "prod-eu")
    assert not queries.manages_people(tenants)
    assert not queries.manages_people(whole)


def test_an_admin_grants_sees_and_revokes_only_within_their_pattern(db):
    boss = member("boss", "admin", "team-a-*", "prod-*")
    within = [("prod-*", "team-a-*"), ("prod-eu*", "team-a-web-*"), ("prod-eu", "team-a-web")]
    beyond = [("prod-*", n) for n in ("team-*", "team-a*", "team-a", "*", "")]
    beyond += [(cluster, "team-a-*") for cluster in ("prod*", "*", "production")]
    for cluster, namespace in within:
        services.grant(boss, "viewer", user="boss", cluster=cluster, namespace=namespace)
    for cluster, namespace in beyond:
        place = {"user": "boss", "cluster": cluster, "namespace": namespace}
        with pytest.raises(RequestRefusedError, match="not an admin"):
            services.grant(boss, "viewer", **place)
        held = services.grant(COMMAND, "viewer", **place)
        with pytest.raises(RequestRefusedError, match="not an admin"):
            services.revoke(boss, held)
    assert {(one.cluster, one.namespace) for one in queries.grants(boss)} == set(within)


def test_an_admin_of_a_cluster_whose_name_ends_in_a_star_cannot_grant_the_pattern(db):
    boss = member("boss", "admin", "", "prod-\\*")
    wide = Grant.objects.create(user=member("other"), role="viewer", cluster="prod-*")
    with pytest.raises(RequestRefusedError):
        services.grant(boss, "viewer", user="boss", cluster="prod-*")
    assert wide not in queries.grants(boss)


def test_a_silence_reaches_what_its_authors_pattern_does(db):
    def silence(user, **matchers):
        until = timezone.now() + timedelta(days=1)
        return problems.create_silence(user, reason="known", until=until, **matchers)

    team = member("team", "operator", "team-a-*", "prod-*")
    one = member("one", "operator", "team-a-web", "prod-eu")
    wide, narrow = silence(team, kind="Bucket"), silence(team, namespace="team-a-web")
    assert silences.reach(wide).covers("prod-us", "team-a-new")
    assert not silences.reach(wide).covers("prod-us", "team-b")
    assert not silences.reach(narrow).covers("prod-us", "team-a-new")
    assert (problems.may_end(team, wide), problems.may_end(one, wide)) == (True, False)
    assert [silences.is_about(s, visibility.scope_of(one)) for s in (wide, narrow)] == [False, True]
    with pytest.raises(RequestRefusedError, match="only where you are an operator"):
        silence(team, namespace="team-b")


def test_the_holder_of_a_pattern_types_the_namespace_of_a_new_claim(db, actions_on):
    teams.cluster()
    team = member("team", "operator", "team-a-*", "te*")
    kind = visibility.kinds(team).get(kind="App")
    packed = zlib.compress(b'{"type": "object"}')
    KindSchema.objects.create(cluster_id="test", group=kind.group, kind="App", packed=packed)
    query = {"cluster": "test", "kind": str(kind)}
    page = browser_of(team).get(reverse("web:create"), query)
    assert "One that matches team-a-*." in page.text
    assert not permissions.to_write(team, kind, "team-a-new")
    assert permissions.to_write(team, kind, "team-ab")
