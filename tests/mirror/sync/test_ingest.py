import copy
import random
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind
from tests.mirror import rows
from tests.mirror.rows import CREATING, READY, bind, compose, failing, ref
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.mirror.models import Cluster, ConditionChange, Edge, Event, Resource
from xplane_admin.mirror.store import rollups, timeline
from xplane_admin.mirror.watch.messages import ObjectDeleted, SyncStatus

pytestmark = pytest.mark.django_db


def tangle(dice):
    """Objects under fixed names, linked at random: cycles, thefts and dangling ends included."""

    def some(build, *names):
        states = READY, READY, CREATING, None, failing("connect failed")
        return [build(name, conditions=dice.choice(states)) for name in names]

    composites = some(rows.composite, "x1", "x2", "x3")
    buckets, servers = some(rows.bucket, "b1", "b2"), some(rows.managed, "s1", "s2")
    claims = some(lambda name, **rest: rows.app_claim(name, name, **rest), "a1", "a2")
    claims += some(lambda name, **rest: rows.claim(name, name, **rest), "c1", "c2")
    others = [rows.provider(secret=dice.choice("pq")), rows.secret("p"), rows.secret("q")]
    objects = [*composites, *buckets, *servers, *claims, *others]
    for obj in objects:
        obj["metadata"]["uid"] = obj["metadata"]["name"] + dice.choice("aaab")
        if dice.random() < 0.1:
            obj["metadata"]["deletionTimestamp"] = meta.timestamp()
    for claim in claims:
        bind(claim, dice.choice(composites[:2] if claim["kind"] == "App" else servers))
    for child in composites + buckets:
        compose(dice.choice(composites), child)
    dice.choice(composites)["spec"].setdefault("resourceRefs", []).append(ref(buckets[0]))
    return objects


def snapshot():
    fields = "id", "health", "tree_health", "cause", "binding", "owner_namespace", "parent_id"
    edges = Edge.objects.values_list("source_id", "type", "target_id")
    stored = list(Resource.objects.order_by("id").values(*fields))
    for row in stored:  # a cause keeps the earliest time that it was seen
        (row["cause"] or {}).pop("since", None)
    return stored, sorted(edges)


@pytest.mark.parametrize("seed", range(8))
def test_the_result_does_not_depend_on_the_way_there(seed):
    dice = random.Random(seed)
    earlier, final = tangle(dice), tangle(dice)
    deleted = [final.pop(dice.randrange(len(final))) for _ in range(2)]
    rows.Mirror().put(*final)
    expected = snapshot()
    Cluster.objects.all().delete()

    mirror = rows.Mirror(crds=dice.sample(rows.CRDS, 5))
    mirror.put(*earlier)
    mirror.fail("Secret", "down")
    steps = [*final, *rows.CRDS, *deleted]
    for obj in dice.sample(steps, len(steps)):
        (mirror.delete if obj in deleted else mirror.put)(obj)
    mirror.fail("Secret", "")

    assert snapshot() == expected


@pytest.mark.parametrize("seed", range(6))
def test_rolling_up_in_portions_gives_the_same_rows(seed, monkeypatch):
    dice = random.Random(seed)
    earlier, final = tangle(dice), tangle(dice)
    rows.Mirror().put(*final)
    expected = snapshot()
    Cluster.objects.all().delete()

    monkeypatch.setattr(rollups, "PORTION", 1 + seed % 3)
    mirror = rows.Mirror()
    mirror.put(*earlier)
    mirror.put(*final)

    assert snapshot() == expected


def test_odd_objects_do_not_stop_their_batch():
    deep = {}
    for _ in range(900):
        deep = {"deeper": deep}
    long = random.Random(0).randbytes(5000).hex()
    odd = [
        rows.bucket("nul", failing("a\0b"), **{"k\0": "v\0"}),
        rows.bucket("typed", [None, 7, {"type": 1}, {"type": "Ready", "status": True}]),
        rows.bucket("scalar", "Ready"),
        rows.bucket("huge", failing("start " + "password=" * 10 + "x y" * 300_000)),
        rows.bucket("time", [rows.condition("Ready", "True", at="0001-01-01T00:00:00+14:00")]),
        rows.bucket("deep", forProvider=deep),
        rows.composite(
            "long", resourceRefs=[{"apiVersion": f"{long}/v1", "kind": long, "name": "a"}]
        ),
    ]
    mirror = rows.Mirror()
    mirror.put(*odd, rows.bucket("plain"))

    assert dict(Resource.objects.values_list("name", "health")) == {
        **dict.fromkeys(["typed", "time", "deep", "long", "plain"], "healthy"),
        "nul": "failing",
        "huge": "failing",
        "scalar": "unknown",
    }
    assert len(Resource.objects.get(name="huge").conditions[1]["message"]) <= 4000


def test_a_secret_is_stored_only_while_something_refers_to_it():
    mirror = rows.Mirror()
    stored = Resource.objects.filter(role="secret").values_list("name", flat=True)
    mirror.put(rows.secret("a"), rows.secret("b"))
    assert list(stored.all()) == []
    mirror.put(rows.provider("one", "a"), rows.provider("two", "a"))
    mirror.put(rows.provider("one", "b"))
    assert sorted(stored.all()) == ["a", "b"]
    mirror.delete(rows.provider("two"))
    assert list(stored.all()) == ["b"]


def test_history_keeps_every_change_in_a_batch_and_outlives_the_object():
    mirror = rows.Mirror()
    bucket = rows.bucket("b", CREATING)
    states = [
        {**bucket, "status": {"conditions": c}} for c in (failing("no"), failing("no"), READY)
    ]
    mirror.put(bucket, *states)
    mirror.delete(bucket)

    history = ConditionChange.objects.order_by("id").values_list("type", "status")
    assert list(history) == [
        *[("Ready", "False"), ("Synced", "True"), ("Synced", "False")],
        *[("Ready", "True"), ("Synced", "True")],
    ]


def test_an_object_replaced_within_a_batch_ends_as_the_new_one():
    mirror = rows.Mirror()
    old, new = rows.bucket("b"), rows.bucket("b", CREATING)
    mirror.put(old)
    [summary] = mirror.summaries([copy.deepcopy(new)])
    mirror.apply(ObjectDeleted(summary.id, summary.info), summary)
    assert mirror.row(new).uid == new["metadata"]["uid"]


def test_events_and_history_get_their_owner_whenever_it_arrives_and_keep_it():
    mirror = rows.Mirror()
    claim, server = bind(rows.claim("c"), rows.managed("s"))
    mirror.event(server, "Early")
    mirror.put(server)
    mirror.put(claim)
    mirror.event(server, "Late")
    mirror.event(rows.managed("s"), "OfAnEarlierObject")
    mirror.delete(claim)

    assert dict(Event.objects.values_list("reason", "owner_namespace")) == {
        "Early": "team-a",
        "Late": "team-a",
        "OfAnEarlierObject": "",
    }
    assert set(ConditionChange.objects.values_list("owner_namespace", flat=True)) == {"team-a"}


def test_a_repeated_event_is_counted_and_an_old_one_is_dropped():
    mirror = rows.Mirror()
    bucket = rows.bucket("b")
    mirror.event(bucket, "Old", lastTimestamp="2020-01-01T00:00:00Z")
    for count in (1, 5):
        mirror.event(bucket, "Again", metadata={"uid": "same"}, series={"count": count})
    timeline.prune_events(connection.cursor(), timedelta(days=1))
    assert list(Event.objects.values_list("reason", "count")) == [("Again", 5)]


def test_a_cluster_that_nothing_writes_to_goes_stale():
    bucket = rows.bucket("b")
    forgotten, kept = rows.Mirror("forgotten"), rows.Mirror("kept")
    forgotten.put(bucket)
    kept.put(bucket)
    long_ago = timezone.now() - timedelta(seconds=30)
    Cluster.objects.filter(name="forgotten").update(heartbeat_at=long_ago)
    assert (forgotten.row(bucket).stale, kept.row(bucket).stale) == (True, False)


def test_an_event_about_a_wrapper_is_kept_whole_only_if_it_is_known_to_wrap_no_secret():
    group = "kubernetes.crossplane.io"
    mirror = rows.Mirror(crds=[rows.crd("Object", group=group, categories=["managed"])])
    secret, plain, unseen = (
        rows.make("Object", name, group=group, forProvider={"manifest": {"kind": kind}})
        for name, kind in (("secret", "Secret"), ("plain", "ConfigMap"), ("unseen", "Secret"))
    )
    mirror.put(secret, plain)
    for obj in (secret, plain, unseen):
        mirror.event(obj, "CannotUpdate", "cannot apply object: hunter2 is weak", "Warning")
    assert dict(Event.objects.values_list("name", "message")) == {
        "secret": "cannot apply object: [redacted]",
        "unseen": "cannot apply object: [redacted]",
        "plain": "cannot apply object: hunter2 is weak",
    }


def test_a_foreign_child_is_wanted_without_its_namespace_once_it_proves_cluster_scoped():
    mirror = rows.Mirror()
    child = {"apiVersion": "v1", "kind": "Namespace", "name": "web", "namespace": "team-a"}
    mirror.put(rows.composite("x", resourceRefs=[child]))
    kind = Kind("", "v1", "Namespace", "namespaces", namespaced=False)
    mirror.apply(SyncStatus(KindInfo(kind, Role.OTHER, on_demand=True)))
    assert mirror.ingest.wanted == {("", "Namespace"): {Key("", "web")}}

    restarted = rows.Mirror()
    restarted.put(rows.composite("x", resourceRefs=[child]))
    assert restarted.ingest.wanted == mirror.ingest.wanted
