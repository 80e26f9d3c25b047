import copy
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from django.db import connection
from django.utils import timezone

from tests.mirror import rows
from tests.mirror.rows import READY, condition
from xplane_admin.access import visibility
from xplane_admin.access.models import User
from xplane_admin.mirror.models import Change, Cluster, ConditionChange, Resource, ResourceKind
from xplane_admin.mirror.queries.paging import IdsFirst
from xplane_admin.mirror.store import history
from xplane_admin.mirror.watch.messages import SyncStatus

pytestmark = pytest.mark.django_db


def timeline():
    return visibility.timeline(User(is_superuser=True))


def changes():
    return list(Change.objects.order_by("id").values_list("type", "message"))


def edited(obj, **spec):
    obj["metadata"]["generation"] = obj["metadata"].get("generation", 0) + 1
    obj["spec"].update(spec)
    return copy.deepcopy(obj)


def test_a_life_is_recorded_from_creation_to_deletion_and_still_names_its_object():
    mirror = rows.Mirror()
    bucket = rows.bucket("logs")
    mirror.put(edited(bucket, forProvider={"size": 1, "password": "hunter2"}))
    mirror.put(
        edited(bucket, forProvider={"size": 2, "password": "hunter3", "tags": {"a": "b"}}),
        edited(bucket, forProvider={"size": 2, "password": "hunter4", "tags": {"a": "b"}}),
    )
    mirror.event(bucket, "Updated")
    mirror.delete(bucket)

    assert changes() == [
        ("created", ""),
        (
            "spec",
            'Generation 2: spec.forProvider.size: 1 → 2; spec.forProvider.tags.a: unset → "b"',
        ),
        ("spec", "Generation 3: a redacted value changed"),
        ("deleted", ""),
    ]
    entries = list(timeline().of(mirror.id(bucket)))
    assert [entry.type for entry in entries] == [
        *("deleted", "event", "spec", "spec", "created", "condition", "condition")
    ]
    assert {(entry.kind, entry.name) for entry in entries} == {("Bucket", "logs")}


def test_a_generation_raised_by_status_alone_is_no_change_of_spec():
    mirror = rows.Mirror()
    bucket = rows.bucket("b", rows.CREATING)
    mirror.put(edited(bucket))
    mirror.put({**edited(bucket), "status": {"conditions": READY}})
    assert changes() == [("created", "")]


def test_the_first_failures_line_up_with_the_revision_before_them():
    group, packages = "apiextensions.crossplane.io", "pkg.crossplane.io"
    core = [rows.crd("CompositionRevision", group=group), rows.crd("Provider", group=packages)]
    mirror = rows.Mirror(crds=[*rows.CRDS, *core])
    xr = rows.composite("x", compositionRevisionRef={"name": "app-1"})
    provider = rows.make("Provider", "aws", group=packages)
    mirror.put(xr, {**provider, "status": {"currentRevision": "aws-1"}})
    since = timezone.now() - timedelta(seconds=2)

    revision = rows.make("CompositionRevision", "app-2", group=group, revision=2)
    revision["metadata"]["labels"] = {"crossplane.io/composition-name": "app"}
    xr["spec"]["compositionRevisionRef"]["name"] = "app-2"
    mirror.put(revision, xr, {**provider, "status": {"currentRevision": "aws-2"}})
    later = "2999-01-01T00:00:00Z"
    mirror.put(rows.bucket("b", [condition("Synced", "False", "ReconcileError", "no", later)]))

    assert [(e.name, e.message) for e in timeline().between(since).notable()] == [
        ("b", "no"),
        ("aws", "Moved from revision aws-1 to aws-2"),
        ("x", "Moved from revision app-1 to app-2"),
        ("app-2", "New revision 2 of app"),
    ]


def test_neither_pruning_nor_a_rebuild_makes_anything_be_recorded_again():
    mirror = rows.Mirror()
    bucket = edited(rows.bucket("b"))
    mirror.put(bucket)
    history.prune(connection.cursor(), timedelta(days=1))
    assert timeline().count() == 3

    for model in (Change, ConditionChange):
        model.objects.update(recorded_at=timezone.now() - timedelta(days=2))
    history.prune(connection.cursor(), timedelta(days=1))
    mirror.put(bucket)
    ResourceKind.objects.all().delete()
    mirror = rows.Mirror()
    mirror.put(bucket)
    assert timeline().count() == 0

    ResourceKind.objects.all().delete()
    rows.Mirror().put(edited(bucket, size=1))
    assert changes() == [("spec", "Generation 2")]


def test_an_object_that_was_replaced_or_went_with_its_kind_is_recorded_as_deleted():
    mirror = rows.Mirror()
    mirror.put(rows.bucket("b"))
    mirror.put(rows.bucket("b"))
    ResourceKind.objects.all().delete()
    rows.Mirror(crds=[])
    assert [type for type, _ in changes()] == ["created", "deleted", "created", "deleted"]


def test_a_secret_that_nothing_refers_to_any_more_was_not_deleted():
    mirror = rows.Mirror()
    mirror.put(rows.secret("a"), rows.secret("unused"))
    for name in ("a", "b", "a"):
        mirror.put(rows.provider(secret=name))
    assert [(e.name, e.type) for e in timeline().filter(kind="Secret")] == [("a", "created")]


def test_a_reworded_condition_is_dated_when_it_was_seen():
    mirror = rows.Mirror()
    bucket = rows.bucket("b", rows.failing("first"))
    mirror.put(bucket, {**bucket, "status": {"conditions": rows.failing("second")}})
    at = dict(ConditionChange.objects.values_list("message", "at"))
    assert at["first"] == datetime(2026, 1, 1, tzinfo=UTC) < at["second"]


@pytest.mark.parametrize(("size", "has_next"), [(10, False), (4, True)])
def test_entries_that_come_after_the_count_push_none_off_the_last_page(size, has_next):
    mirror = rows.Mirror()
    mirror.put(rows.bucket("early"))
    pages = IdsFirst(timeline(), size)
    assert pages.count == 3
    mirror.put(rows.bucket("late"))
    page = pages.page(1)
    assert (list(page), page.has_next()) == (list(timeline())[:size], has_next)


def test_pages_of_the_timeline_neither_overlap_nor_leak(django_assert_num_queries):
    mirror = rows.Mirror()
    mirror.put(*(rows.bucket(f"b{n}") for n in range(7)))
    everything = list(timeline())
    with django_assert_num_queries(1 + 5):
        assert [entry for page in Paginator(timeline(), 5) for entry in page] == everything
    assert len(set(everything)) == 21
    created = timeline().only(["created"])
    assert (created.count(), len(created[2:4]), len(created[5:9])) == (7, 2, 2)
    assert timeline().only(["event"])[:5] == []
    assert timeline().between(until=datetime(2026, 1, 1, tzinfo=UTC)).count() == 14
    hidden = visibility.timeline(AnonymousUser())
    assert (hidden.count(), hidden[:5]) == (0, [])


def test_lag_counts_from_when_a_kind_was_last_known_to_be_whole():
    mirror = rows.Mirror()
    mirror.fail("Bucket", "down")
    ResourceKind.objects.update(synced_at=timezone.now() - timedelta(hours=1))
    ResourceKind.objects.filter(kind="App").update(synced=False, synced_at=None)
    lag = {kind.kind: kind.lag for kind in ResourceKind.objects.with_staleness()}
    assert lag["App"] is None
    assert lag["Server"] < timedelta(minutes=30) < lag["Bucket"]
    assert Cluster.objects.with_staleness().get().lag < timedelta(minutes=30)


def test_a_refusal_is_an_error_only_where_rows_would_go_out_of_date():
    mirror = rows.Mirror()
    [claim] = mirror.summaries([rows.claim("c", "team-a")])
    refusal = SyncStatus(claim.info, "forbidden", True, skipped="not_checked")
    shown = visibility.kinds(User(is_superuser=True)).filter(kind="Database")
    mirror.apply(refusal)
    assert not shown.exists()
    mirror.apply(claim, refusal)
    assert shown.get().error == "forbidden"
    mirror.apply(SyncStatus(claim.info, namespaces=("team-b",)))
    assert "team-a" in shown.get().error
    mirror.apply(SyncStatus(claim.info, namespaces=("team-a",)))
    assert not mirror.row(claim.object).stale


def test_an_object_that_postgresql_refuses_is_kept_by_name_and_spoils_no_other():
    mirror = rows.Mirror()
    summaries = mirror.summaries([rows.bucket(name) for name in "abc"])
    summaries[1].object["spec"]["slipped past redaction"] = "\0"
    mirror.apply(*summaries)
    health = dict(Resource.objects.values_list("name", "health"))
    assert health == {"a": "healthy", "b": "unknown", "c": "healthy"}
    assert Resource.objects.get(name="b").cause["code"] == "unreadable"


@pytest.mark.slow
def test_of_6000_managed_resources_the_count_is_exact_and_the_broken_last_one_is_found():
    mirror = rows.Mirror()
    buckets = [rows.bucket(f"b{n:04}") for n in range(5999)]
    buckets.append(rows.bucket("last", rows.failing("create failed: quota")))
    for start in range(0, 6000, 500):
        mirror.put(*buckets[start : start + 500])
    assert Resource.objects.count() == 6000
    assert [row.name for row in Resource.objects.filter(health="failing")] == ["last"]
