"""The derived tables end up exact although rows change between the batches that fill them."""

import copy
import random
from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.state import ProjectState

from tests.mirror import failing
from xplane_admin.core.large_migrations import InBatches, LargeMigration
from xplane_admin.mirror.models import Cluster, Resource
from xplane_admin.mirror.models.counts import TALLIES, MixedTree
from xplane_admin.mirror.models.derived import DependentCount, ProblemVersion, SuspectKey

_EXACT = (*TALLIES, MixedTree, ProblemVersion, DependentCount)
_ARBITRARY = ("id", "resource_kind", "shards", "epoch")


def contents():
    def rows(table):
        columns = [f.name for f in table._meta.concrete_fields if f.name not in _ARBITRARY]
        return set(table.objects.values_list(*columns))

    return {table.__name__: rows(table) for table in _EXACT}


def write(seed, forgets):
    chance = random.Random(seed)
    for _ in range(6):
        failing.change(chance)
    if forgets:
        Cluster.objects.order_by("name").last().delete()


def backfill(after_first_batch):
    waiting = [after_first_batch]

    def in_small_batches(step):
        def work(apps, batch):
            connection.cursor().execute(step.work.replace("{batch}", batch))
            while waiting:
                waiting.pop()()

        small = copy.copy(step)
        small.work, small.size = work, 5
        return small

    migration = LargeMigration("backfill", "t")
    migration.operations = [
        in_small_batches(step)
        for name in ("0010_count_triggers", "0015_derived_triggers")
        for step in import_module(f"xplane_admin.mirror.migrations.{name}").Migration.operations
        if isinstance(step, InBatches)
    ]
    with connection.schema_editor(atomic=False) as editor:
        migration.apply(ProjectState(), editor)


@pytest.mark.parametrize("forgets", [False, True])
def test_a_backfill_gives_what_the_triggers_would_have(db, forgets):
    def fill():
        Cluster.objects.all().delete()
        failing.create(random.Random(1), 60)
        pair = Resource.objects.filter(cluster="east").order_by("id")[:2]
        Resource.objects.filter(id__in=pair).update(external_key="shared")

    fill()
    write(2, forgets)
    expected = contents()
    assert all(expected.values())

    fill()
    for table in (*_EXACT, SuspectKey):
        table.objects.all().delete()
    backfill(lambda: write(2, forgets))

    assert contents() == expected
    assert list(SuspectKey.objects.values_list("key", flat=True)) == ["shared"]
