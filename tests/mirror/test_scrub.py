"""The migration that masks what weaker rules let through."""

import copy
import difflib
import importlib

import pytest
from django.apps import apps

from reconcilers.resource import dumping
from tests.mirror import rows
from xplane_admin.actions.models import Action, ActionTarget
from xplane_admin.analysis.objects import summary
from xplane_admin.analysis.redaction import scrubbing
from xplane_admin.audit.models import Record
from xplane_admin.mirror.models import Baseline, Change, ConditionChange, Event, Resource

pytestmark = pytest.mark.django_db

TABLES = (Resource, Event, ConditionChange, Change, Baseline, Record, ActionTarget)


def migrate():
    module = importlib.import_module("xplane_admin.mirror.migrations.0004_scrub_secrets")
    module.Migration.operations[0].code(apps, None)


def stored():
    return [row for model in TABLES for row in model.objects.order_by("id").values()]


def parameters(secret, size):
    return {
        "args": ["--password", f"{secret}a"],
        "env": [{"name": "DB_PASSWORD_B64", "value": f"{secret}b"}, {"name": "A", "value": size}],
        "headers": {"X-Api-Key": [f"{secret}c"]},
        "hook": f"https://hooks.slack.com/services/T0000000000/B0000000000/0000000{secret}d",
        "primaryKey": f"{secret}e",
        "privateKeyData": f"{secret}f\n{secret}g\n",
        "size": size,
    }


def diff(*versions):
    old, new = (dumping.dump(one).splitlines() for one in versions)
    return "\n".join(difflib.unified_diff(old, new, "live", "new", lineterm=""))


@pytest.fixture
def unredacted(monkeypatch):
    """A mirror that stores objects as they are, until `monkeypatch.undo()`."""
    monkeypatch.setattr(summary, "split", lambda obj: (copy.deepcopy(obj), frozenset()))
    return rows.Mirror()


@pytest.mark.parametrize("is_deleted", [False, True])
def test_no_table_keeps_a_secret_and_all_else_stays(unredacted, monkeypatch, is_deleted):
    mirror, wanted = unredacted, parameters("hunter1", "small")
    said = rows.failing("update failed: https://hunter0@example.org refused")
    claim, composite = rows.bind(rows.app_claim("shop"), rows.composite("shop-1"))
    _, bucket = rows.compose(composite, rows.bucket("b", said, forProvider=wanted))
    bucket["metadata"]["generation"] = 1
    mirror.put(claim, composite, bucket)
    for name, value in parameters("hunter2", "large").items():
        before = copy.deepcopy(bucket["spec"])
        wanted[name] = value
        bucket["metadata"]["generation"] += 1
        mirror.put(bucket)
        Record.objects.create(resource_id=mirror.id(bucket), diff=diff(before, bucket["spec"]))
    quoted = "https://hunter3@example.org refused" if is_deleted else "hunter2e is refused"
    bucket["status"]["conditions"] = rows.failing(f"update failed: {quoted}")
    mirror.put(bucket)
    mirror.event(bucket, "CannotUpdate")
    Event.objects.update(message=quoted)
    Record.objects.create(resource_id=mirror.id(bucket), detail=quoted)
    action = Action.objects.create(verb="pause")
    action.targets.create(position=0, resource_id=mirror.id(bucket), ours=False, detail=quoted)
    if is_deleted:
        mirror.delete(bucket)
    monkeypatch.undo()
    count = len(stored())

    migrate()

    assert [text for row in stored() for text in row.values() if "hunter" in str(text)] == []
    assert len(stored()) == count
    assert Change.objects.filter(message__endswith='size: "small" → "large"').exists()
    assert Record.objects.filter(diff__contains="-  size: small\n+  size: large").exists()
    assert Event.objects.get().message.endswith(" refused")
    scrubbed = stored()
    migrate()
    assert stored() == scrubbed


def test_a_newly_masked_condition_is_not_recorded_as_a_change(unredacted, monkeypatch):
    bucket = rows.bucket("b", rows.failing("https://hunter2@example.org refused"))
    unredacted.put(bucket)
    monkeypatch.undo()
    migrate()
    rows.Mirror().put(bucket)
    assert ConditionChange.objects.filter(type="Synced").count() == 1


def test_an_event_loses_the_value_that_its_deleted_objects_condition_masked():
    mirror = rows.Mirror()
    said = 'the password "swordfish" is too weak'
    bucket = rows.bucket("b", rows.failing(f"create failed: {said}"), password="swordfish")
    mirror.put(bucket)
    mirror.event(bucket, "CannotCreate")
    mirror.delete(bucket)
    Event.objects.update(message=said)
    migrate()
    assert Event.objects.get().message == 'the password "[redacted]" is too weak'


@pytest.mark.parametrize(("item", "stays"), [("sg-0123456789ab", True), ("Zq7hunter2Xw9L", False)])
def test_an_audit_diff_that_begins_below_a_fields_name_loses_what_looks_random(item, stays):
    record = Record.objects.create(diff=f"@@ -9,2 +9,2 @@\n   - {item}\n-  size: 1\n+  size: 2")
    migrate()
    record.refresh_from_db()
    assert (item in record.diff, record.diff.endswith("-  size: 1\n+  size: 2")) == (stays, True)


def test_a_reference_that_was_cut_short_stays_and_another_map_does_not():
    value = '{"apiVersion": "database.cr … "namespace": "shop"}'
    reference, other = (f"Generation 3: spec.{name}: {value} → unset" for name in ("claimRef", "x"))

    assert scrubbing.spec_change(reference, {}) == reference
    assert scrubbing.spec_change(other, {}) == 'Generation 3: spec.x: "[redacted]" → unset'
