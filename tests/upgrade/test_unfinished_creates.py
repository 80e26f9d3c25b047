"""An upgrade finds the interrupted creates among the rows that are already stored."""

from importlib import import_module

from django.apps import apps
from django.db.models.expressions import RawSQL

from reconcilers.resource import meta
from tests.access import teams
from xplane_admin.access.models import User
from xplane_admin.changes.recovery import interrupted_creates
from xplane_admin.mirror.models import Resource


def test_the_migration_marks_what_ingest_marks(db):
    stuck, done = (teams.bucket(name, "cannot determine creation result") for name in "ab")
    began = {meta.CREATE_PENDING: "2026-01-01T02:00:00+02:00"}
    stuck["metadata"]["annotations"] = began
    done["metadata"]["annotations"] = began | {meta.CREATE_SUCCEEDED: "2026-01-01T00:00:01Z"}
    teams.cluster().put(stuck, done)
    ingested = dict(Resource.objects.values_list("id", "facts"))
    Resource.objects.update(facts=RawSQL("facts - 'creating'", []))

    import_module("xplane_admin.mirror.migrations.0019_unfinished_creates").mark(apps, "true")

    assert dict(Resource.objects.values_list("id", "facts")) == ingested
    listed = interrupted_creates.interrupted(User.objects.create_superuser("root"))
    assert [one.name for one in listed] == ["a"]
