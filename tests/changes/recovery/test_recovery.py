"""Interrupted creates and lost external resources, for a provider that is not ours."""

from datetime import UTC, datetime, timedelta

import pytest

from reconcilers.resource import meta
from reconcilers.resource.keys import Key
from tests.changes.kinds import KINDS, disk
from tests.mirror import rows
from tests.support.cluster import unique
from xplane_admin.actions import adoptions
from xplane_admin.mirror.models import Resource

JSON = "application/json"
LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture(autouse=True)
def no_disk_left_waiting(world):
    """The cluster is shared, and its other tests list interrupted creates too."""
    yield
    for row in Resource.objects.filter(kind="Disk"):
        world.client.delete(KINDS["Disk"], Key("", row.name))


def interrupted(world, began=LONG_AGO, **annotations):
    return world.create(
        disk(unique("disk"), annotations={meta.CREATE_PENDING: began} | annotations)
    )


def recover(world, obj, name, **more):
    body = {"uid": obj["metadata"]["uid"], "external_name": name, **more}
    return world.admin.post(world.url(obj, "recover"), body, JSON).json()


def listed(world):
    return {row["uid"] for row in world.admin.get("/api/v1/interrupted-creates/").json()["results"]}


def report(world, obj, status, reason, message="", at=None):
    synced = rows.condition("Synced", status, reason, message, at or meta.timestamp())
    world.set_status(obj, {"conditions": [synced]})
    return world.see(obj)


def crossplane_would_create(obj):
    """Whether crossplane-runtime goes on to create, when it observes that nothing exists."""
    created = meta.parse_time(meta.annotations(obj).get(meta.CREATE_SUCCEEDED)) or meta.NEVER
    in_grace = datetime.now(UTC) - created < timedelta(seconds=30)
    return not meta.is_create_unfinished(obj) and not in_grace


def what_crossplane_watches(obj):
    ignored = (meta.CREATE_PENDING, meta.CREATE_FAILED)
    return {name: value for name, value in meta.annotations(obj).items() if name not in ignored}


def test_an_interrupted_create_is_listed_and_adopted_or_released(world):
    made, unmade = interrupted(world), interrupted(world)
    running = interrupted(world, meta.timestamp())
    world.create(disk(unique("disk"), annotations={meta.EXTERNAL_NAME: "taken"}))
    assert listed(world) == {obj["metadata"]["uid"] for obj in (made, unmade)}

    assert "may still be creating" in recover(world, running, None)["detail"]
    assert recover(world, made, "")["code"] == "invalid"
    assert recover(world, made, "taken")["code"] == "already_managed"
    assert recover(world, made, "vol-1")["outcome"] == "applied"
    assert recover(world, unmade, None)["outcome"] == "applied"
    assert meta.external_name(world.live(made)) == "vol-1"
    assert meta.CREATE_PENDING not in meta.annotations(world.live(made))
    assert crossplane_would_create(world.live(unmade))
    # The mirror still shows it as stuck.
    assert recover(world, unmade, "vol-2")["code"] == "not_interrupted"

    report(world, running, "False", "ReconcileError", "cannot determine creation result")
    assert recover(world, running, None)["outcome"] == "applied"


def test_a_later_event_or_pause_shows_that_a_create_has_ended(world):
    began = datetime.now(UTC) - timedelta(minutes=1)
    again, paused = (interrupted(world, f"{began:%Y-%m-%dT%H:%M:%SZ}") for _ in "ab")
    gave_up = "cannot determine creation result"
    report(world, again, "False", "ReconcileError", gave_up, LONG_AGO)
    world.mirror.event(again, "CannotInitializeManagedResource", gave_up, lastTimestamp=LONG_AGO)
    report(world, paused, "False", "ReconcilePaused", at=LONG_AGO)
    assert listed(world) == set()

    world.mirror.event(again, "CannotInitializeManagedResource", gave_up)
    report(world, paused, "False", "ReconcilePaused")
    assert listed(world) == {obj["metadata"]["uid"] for obj in (again, paused)}


@pytest.mark.parametrize("name", [None, "vol-1"], ids=["create again", "adopt the same name"])
def test_a_recovery_wakes_the_provider(world, name):
    obj = interrupted(world, **{meta.EXTERNAL_NAME: "vol-1"})
    assert recover(world, obj, name)["outcome"] == "applied"
    assert what_crossplane_watches(world.live(obj)) != what_crossplane_watches(obj)


def test_an_adoption_creates_nothing_until_the_provider_has_found_the_resource(world):
    obj = interrupted(world)
    report(world, obj, "True", "ReconcileSuccess", at="2019-01-01T00:00:00Z")
    assert recover(world, obj, "vol-typo")["outcome"] == "applied"
    world.see(obj)
    adoptions.finish_confirmed()
    assert not crossplane_would_create(world.live(obj))
    assert listed(world) == {obj["metadata"]["uid"]}

    assert recover(world, obj, "vol-1")["outcome"] == "applied"
    assert not crossplane_would_create(report(world, obj, "True", "ReconcileSuccess"))
    assert listed(world) == set()
    for _ in "twice":
        adoptions.finish_confirmed()

    adopted = world.live(obj)
    assert meta.labels(adopted) == {}
    assert meta.annotations(adopted) | {meta.RECONCILE_REQUESTED: ""} == {
        meta.EXTERNAL_NAME: "vol-1",
        meta.CREATE_SUCCEEDED: LONG_AGO,
        meta.RECONCILE_REQUESTED: "",
    }
    assert [verb for verb, _ in world.audit()] == ["adopt", "adopt", "finish_adoption"]


@pytest.mark.parametrize("before", ["", "chosen-name"])
def test_an_adoption_that_found_nothing_can_be_taken_back(world, before):
    obj = interrupted(world, **({meta.EXTERNAL_NAME: before} if before else {}))
    for typo in ("typo-1", "typo-2"):
        recover(world, obj, typo)
        world.see(obj)
    assert recover(world, obj, None)["outcome"] == "applied"
    assert meta.external_name(world.live(obj)) == before
    assert crossplane_would_create(world.see(obj))
    assert listed(world) == set()


def test_an_answer_is_for_the_create_that_was_shown(world):
    obj = interrupted(world, "2021-01-01T00:00:00Z")
    assert recover(world, obj, None, began=LONG_AGO)["code"] == "conflict"
    assert recover(world, obj, None, began="2021-01-01T00:00:00Z")["outcome"] == "applied"


def test_a_missing_resource_is_created_again_only_on_a_persons_word(world):
    obj = world.create(disk(unique("disk")))

    def recreate(api, **changes):
        body = {"uid": obj["metadata"]["uid"], "confirm": obj["metadata"]["name"], **changes}
        return api.post(world.url(obj, "recreate"), body, JSON)

    report(world, obj, "False", "ExternalResourceMissing")
    assert recreate(world.team).status_code == 404
    assert recreate(world.admin, confirm="typo").status_code == 400
    # It has been restored, which the mirror has yet to see.
    world.set_status(obj, {"conditions": [rows.condition("Synced", "True")]})
    assert recreate(world.admin).json()["code"] == "not_missing"
    assert meta.annotations(world.live(obj)) == {}

    report(world, obj, "False", "ExternalResourceMissing")
    assert recreate(world.admin).json()["outcome"] == "applied"
    assert meta.annotations(world.live(obj)) == {meta.RECREATE: "true"}
    assert world.audit()[-1] == ("recreate", "applied")
