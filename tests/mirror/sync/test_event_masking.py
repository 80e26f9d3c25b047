"""An event keeps no value that is masked in its object, whichever arrives first."""

import itertools

import pytest

from tests.mirror import rows
from xplane_admin.mirror.models import ConditionChange, Event

pytestmark = pytest.mark.django_db

SAID, KEPT = "swordfish is too weak", "[redacted] is too weak"


def messages(model=Event):
    return set(model.objects.exclude(message="").values_list("message", flat=True))


def with_password(obj, password="swordfish"):
    return obj | {"spec": {"forProvider": {"password": password}}}


def test_the_order_of_an_event_and_its_objects_versions_does_not_matter():
    mirror = rows.Mirror()
    for at, last in itertools.product(range(4), ("deleted", "changed")):
        bucket = rows.bucket(f"{last}-{at}")
        steps = [
            (mirror.put, bucket),
            (mirror.put, with_password(bucket)),
            (mirror.delete if last == "deleted" else mirror.put, with_password(bucket, "another")),
        ]
        steps.insert(at, (mirror.event, bucket, "CannotUpdate", SAID))
        for step, *arguments in steps:
            step(*arguments)
        assert Event.objects.get(resource_id=mirror.id(bucket)).message == KEPT, (at, last)


def test_an_event_is_withheld_until_its_object_is_read():
    mirror, bucket = rows.Mirror(), rows.bucket("b")
    mirror.event(bucket, "CannotCreate", "create failed: no such region")
    assert messages() == {"create failed: [redacted]"}
    mirror.put(bucket)
    assert messages() == {"create failed: no such region"}


def test_an_event_that_follows_the_deletion_of_an_object_without_secrets_is_whole():
    mirror, bucket = rows.Mirror(), rows.bucket("b")
    mirror.put(bucket)
    mirror.delete(bucket)
    mirror.event(bucket, "Deleted", "it is gone")
    assert messages() == {"it is gone"}


def test_a_restart_does_not_unmask_a_value_that_has_since_been_replaced():
    mirror, bucket = rows.Mirror(), with_password(rows.bucket("b"))
    mirror.put(bucket)
    mirror.event(bucket, "CannotUpdate", SAID, metadata={"uid": "same"})

    mirror = rows.Mirror()
    mirror.event(bucket, "CannotUpdate", SAID, metadata={"uid": "same"}, count=2)
    assert messages() == {KEPT}
    mirror.put(with_password(bucket, "another"))
    assert (messages(), Event.objects.get().count) == ({KEPT}, 2)


def test_a_condition_that_outlasts_the_value_that_it_quotes_stays_masked():
    mirror, bucket = rows.Mirror(), rows.bucket("b", rows.failing(SAID))
    mirror.put(with_password(bucket))
    mirror.put(with_password(bucket, "another"))
    assert mirror.row(bucket).cause["message"] == KEPT
    assert messages(ConditionChange) == {KEPT}
