"""A first load reads no more for an object when the tables are fuller, with no statistics."""

import psycopg

from benchmarks import fleet, fleet_crds, loading
from xplane_admin.mirror.store import db

# Index entries and scanned rows, which a session counts at once for its own transaction.
_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int FROM pg_class
    WHERE relnamespace = 'public'::regnamespace"""


def test_a_late_batch_reads_no_more_than_an_early_one(database_url):
    trees = list(fleet.trees(100 * fleet.TREE_SIZE))
    # What is listed first has no owner yet, and makes up most of the tables.
    parts = [part for tree in trees[20:] for part in tree[2:]]
    with psycopg.connect(database_url, autocommit=True) as connection:
        # This also resets what the planner knows of the tables' sizes.
        connection.execute("TRUNCATE mirror_cluster, mirror_change, mirror_conditionchange CASCADE")
        db.prepare(connection)
        with connection.transaction(force_rollback=True):
            crds = fleet_crds.crds(len(fleet.IN_USE))
            feed = loading.into_database(connection, "test", crds, fleet.shared())

            def read_for(some):
                [(before,)] = connection.execute(_READ)
                feed(obj for tree in some for obj in tree)
                [(after,)] = connection.execute(_READ)
                return after - before

            early = read_for(trees[:10])
            feed(parts)
            late = read_for(trees[10:20])

    assert 0 < late < 1.2 * early
