"""Keeps the tables of counts exact with triggers, and fills them."""

from django.db import migrations

from xplane_admin.core.large_migrations import InBatches, LargeMigration

_COLUMNS = "cluster_id, role, health, tree_health, drifting"
_KIND = 'resource_kind_id, "group", kind'
_NAMESPACE = "owner_namespace, namespace"
_ALL = f"{_COLUMNS}, {_KIND}, {_NAMESPACE}"
_TABLES = {
    "rolecount": _COLUMNS,
    "kindcount": f"{_COLUMNS}, {_KIND}",
    "namespacecount": f"{_COLUMNS}, {_NAMESPACE}",
    "namespacekindcount": _ALL,
}
# The transition tables of each event, and what a row of each adds.
_EVENTS = {"insert": {"new": 1}, "update": {"old": -1, "new": 1}, "delete": {"old": -1}}
_IS_MIXED = """top.top_id = top.id AND top.parent_id IS NULL AND top.owner_namespace <> '' AND (
    SELECT min(owner_namespace) <> max(owner_namespace) FROM mirror_resource WHERE top_id = top.id
)"""


def _add(changes: str) -> str:
    """Common table expressions that add `changes`, each of which has a `sign`, to every table."""
    upserts = (
        f"""{table} AS (
            INSERT INTO mirror_{table} AS stored ({columns}, number)
            SELECT {columns}, sum(number) FROM net GROUP BY {columns} HAVING sum(number) <> 0
            ON CONFLICT ({columns}) DO UPDATE SET number = stored.number + excluded.number
            RETURNING id, number
        )"""
        for table, columns in _TABLES.items()
    )
    return f"""WITH net AS (
        SELECT {_ALL}, sum(sign) AS number FROM ({changes}) changes
        GROUP BY {_ALL} HAVING sum(sign) <> 0
    ), {", ".join(upserts)}"""


def _trigger(event: str) -> str:
    changes = " UNION ALL ".join(
        f"SELECT {_ALL}, id, top_id, parent_id, {sign} AS sign FROM {age}_rows"
        for age, sign in _EVENTS[event].items()
    )
    zeros = ", ".join(
        f"ARRAY(SELECT id FROM {table} WHERE number = 0) {table}" for table in _TABLES
    )
    deletions = "".join(
        f"""IF zeros.{table} <> '{{}}' THEN
            DELETE FROM mirror_{table} WHERE id = ANY(zeros.{table});
        END IF;"""
        for table in _TABLES
    )
    # A session keeps these plans, also those that it made while the tables were empty.
    return f"""
    CREATE FUNCTION mirror_count_{event}() RETURNS trigger LANGUAGE plpgsql
    SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
    DECLARE zeros record; trees uuid[];
    BEGIN
        {_add(changes)} SELECT {zeros} INTO zeros;
        {deletions}
        trees := ARRAY(
            SELECT DISTINCT top_id FROM ({changes}) changes WHERE top_id IS NOT NULL
            GROUP BY top_id, id, cluster_id, owner_namespace, parent_id HAVING sum(sign) <> 0
        );
        IF trees <> '{{}}' THEN
            DELETE FROM mirror_mixedtree WHERE top_id = ANY(trees);
            INSERT INTO mirror_mixedtree (top_id, cluster_id, owner_namespace)
            SELECT top.id, top.cluster_id, top.owner_namespace FROM unnest(trees) tree, LATERAL (
                SELECT id, cluster_id, owner_namespace, top_id, parent_id
                FROM mirror_resource WHERE id = tree OFFSET 0
            ) top WHERE {_IS_MIXED};
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER count_{event} AFTER {event} ON mirror_resource
    REFERENCING {" ".join(f"{age} TABLE AS {age}_rows" for age in _EVENTS[event])}
    FOR EACH STATEMENT EXECUTE FUNCTION mirror_count_{event}()
    """


# DELETE, because the statement that fires this may be truncating these tables too.
_ON_TRUNCATE = f"""
    CREATE FUNCTION mirror_count_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        {"".join(f"DELETE FROM mirror_{table};" for table in (*_TABLES, "mixedtree"))}
        RETURN NULL;
    END $$;
    CREATE TRIGGER count_truncate AFTER TRUNCATE ON mirror_resource
    EXECUTE FUNCTION mirror_count_truncate()
"""
# Room in each page for the next versions of its rows.
_STORAGE = [
    f"ALTER TABLE mirror_{table} SET (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.05)"
    for table in _TABLES
]
_DERIVED = [f"mirror_{table}" for table in (*_TABLES, "mixedtree")]
# A mirror may write between two batches, and the triggers then add to counts that are incomplete.
# So each batch locks writers out and counts its clusters anew, also those whose rows are all gone.
_CLUSTERS = """(
    SELECT cluster_id FROM mirror_resource UNION ALL SELECT cluster_id FROM mirror_rolecount
) clusters"""
_RECOUNT = [
    "LOCK mirror_resource IN SHARE MODE",
    *(f"DELETE FROM {table} WHERE {{batch}}" for table in _DERIVED),
    _add(f"SELECT {_ALL}, 1 AS sign FROM mirror_resource WHERE {{batch}}") + " SELECT",
    """INSERT INTO mirror_mixedtree (top_id, cluster_id, owner_namespace)
    SELECT id, cluster_id, owner_namespace FROM mirror_resource
    WHERE top_id = id AND parent_id IS NULL AND owner_namespace <> '' AND {batch} AND id IN (
        SELECT top_id FROM mirror_resource WHERE {batch}
        GROUP BY top_id HAVING min(owner_namespace) <> max(owner_namespace)
    )""",
]


class Migration(LargeMigration):
    dependencies = [("mirror", "0009_counts")]

    operations = [
        migrations.RunSQL(
            [*_STORAGE, *map(_trigger, _EVENTS), _ON_TRUNCATE],
            [f"DROP FUNCTION mirror_count_{event} CASCADE" for event in (*_EVENTS, "truncate")],
        ),
        InBatches(
            "Counting resources", _CLUSTERS, ";".join(_RECOUNT), key="cluster_id", size=50_000
        ),
        migrations.RunSQL(f"ANALYZE {', '.join(_DERIVED)}", migrations.RunSQL.noop),
    ]
