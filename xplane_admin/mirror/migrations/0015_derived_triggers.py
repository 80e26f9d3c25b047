"""Keeps the tables in `models/derived.py` exact with triggers, and fills them."""

from django.db import migrations

from xplane_admin.core.large_migrations import InBatches, LargeMigration

# The transition tables of each event, and what a row of each adds.
_EVENTS = {"insert": {"new": 1}, "update": {"old": -1, "new": 1}, "delete": {"old": -1}}
# A session keeps these plans, also those that it made while the tables were empty.
_FUNCTION = """RETURNS trigger LANGUAGE plpgsql
    SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan"""
_COUNTED = "('class', 'composition', 'definition', 'provider', 'provider_config', 'revision')"
_SHARD = """CASE WHEN role = 'provider_config' THEN 64
    ELSE get_byte(uuid_send(coalesce(top_id, id)), 0) / 4 END"""
_MEMBER = """hashtextextended(
    concat(id, owner_namespace, analysis, fault IS NULL, is_transient, cause->>'resource'), 0
)"""
_TOKEN = "left(md5(gen_random_uuid()::text), 12)"
_TABLES = ("problemversion", "suspectkey", "dependentcount", "graphversion")


def _changes(event: str, columns: str, where: str = "true") -> str:
    return " UNION ALL ".join(
        f"SELECT {columns}, {sign} AS sign FROM {age}_rows WHERE {where}"
        for age, sign in _EVENTS[event].items()
    )


def _problems(changes: str) -> str:
    return f"""INSERT INTO mirror_problemversion AS stored
        (problem, cluster, number, membership, shards, epoch)
    SELECT problem, cluster_id, sum(number), bit_xor(member),
        jsonb_object_agg(shard, {_TOKEN}) || jsonb_build_object('64', {_TOKEN}), gen_random_uuid()
    FROM (
        SELECT problem, cluster_id, shard, sum(sign) number, bit_xor(member) member
        FROM ({changes}) changes (problem, cluster_id, shard, member, sign) GROUP BY 1, 2, 3
    ) shards GROUP BY 1, 2
    ON CONFLICT (problem, cluster) DO UPDATE SET number = stored.number + excluded.number,
        membership = stored.membership # excluded.membership,
        shards = stored.shards || excluded.shards"""


def _dependents(changes: str) -> str:
    return f"""
    WITH written AS (
        INSERT INTO mirror_dependentcount AS stored (target_id, tree_health, number)
        SELECT target_id, tree_health, sum(number) FROM ({changes}) changes
        GROUP BY 1, 2 HAVING sum(number) <> 0
        ON CONFLICT (target_id, tree_health) DO UPDATE SET number = stored.number + excluded.number
        RETURNING target_id, number
    ) SELECT ARRAY(SELECT target_id FROM written WHERE number = 0) INTO targets;
    IF targets <> '{{}}' THEN
        DELETE FROM mirror_dependentcount WHERE target_id = ANY(targets) AND number = 0;
    END IF;"""


def _targets(resources: str) -> str:
    return f"""SELECT target_id, tree_health, number FROM ({resources}) resource, LATERAL (
        SELECT DISTINCT target_id FROM (
            SELECT target_id, type FROM mirror_edge WHERE source_id = resource.id OFFSET 0
        ) edge WHERE type IN {_COUNTED} AND target_id <> resource.id
    ) targets"""


def _graphs(clusters: str) -> str:
    return f"""INSERT INTO mirror_graphversion (cluster, version)
    SELECT cluster_id, gen_random_uuid() FROM ({clusters}) changes GROUP BY 1
    ON CONFLICT (cluster) DO UPDATE SET version = excluded.version"""


def _trigger(table: str, event: str, body: str) -> str:
    return f"""
    CREATE FUNCTION mirror_derive_{table}_{event}() {_FUNCTION} AS $$
    DECLARE targets uuid[]; problems text[];
    BEGIN
        {body}
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive_{event} AFTER {event} ON mirror_{table}
    REFERENCING {" ".join(f"{age} TABLE AS {age}_rows" for age in _EVENTS[event])}
    FOR EACH STATEMENT EXECUTE FUNCTION mirror_derive_{table}_{event}()
    """


def _on_resources(event: str) -> str:
    failing = _changes(event, f"problem, cluster_id, {_SHARD}, {_MEMBER}", "problem <> ''")
    healths = f"""SELECT id, tree_health, sum(sign) number
        FROM ({_changes(event, "id, tree_health")}) changes GROUP BY 1, 2 HAVING sum(sign) <> 0"""
    # All that `queries/dependencies.py` reads of a row.
    shape = """hashtextextended(concat(id, parent_id, top_id, created_at, owner_namespace,
        facts ? 'claim', facts->'phase', facts->'revision'), 0) shape"""
    reshaped = f"""SELECT cluster_id FROM ({_changes(event, f"cluster_id, {shape}")}) changes
        GROUP BY 1 HAVING bit_xor(shape) <> 0"""
    suspects = """INSERT INTO mirror_suspectkey (key)
        SELECT external_key FROM new_rows WHERE external_key <> '';"""
    body = f"""
        WITH written AS ({_problems(failing)} RETURNING problem, number)
        SELECT ARRAY(SELECT problem FROM written WHERE number = 0) INTO problems;
        IF problems <> '{{}}' THEN
            DELETE FROM mirror_problemversion WHERE problem = ANY(problems) AND number = 0;
        END IF;
        {_dependents(_targets(healths))}
        {_graphs(reshaped)};
        {suspects if event == "insert" else ""}"""
    return _trigger("resource", event, body)


def _on_edges(event: str) -> str:
    """A pair counts once, however many edges join it. So no single statement may both delete and
    insert edges, or write both edges and resources."""
    counted = f"type IN {_COUNTED} AND source_id <> target_id"
    pairs = f"""SELECT target_id, tree_health, (now > 0)::int - (now > added)::int number FROM (
        SELECT source_id, target_id, sum(sign) added
        FROM ({_changes(event, "source_id, target_id", counted)}) changes
        GROUP BY 1, 2 HAVING sum(sign) <> 0
    ) pair, LATERAL (
        SELECT tree_health, (
            SELECT count(*) FILTER (WHERE target_id = pair.target_id AND type IN {_COUNTED})
            FROM mirror_edge WHERE source_id = resource.id
        ) now FROM mirror_resource resource WHERE id = pair.source_id OFFSET 0
    ) source"""
    sources = f"""SELECT cluster_id FROM (
        SELECT DISTINCT source_id FROM ({_changes(event, "source_id", "type <> 'near'")}) changes
    ) edge, LATERAL (SELECT cluster_id FROM mirror_resource WHERE id = source_id OFFSET 0) source"""
    return _trigger("edge", event, f"{_dependents(pairs)} {_graphs(sources)};")


# These are rare, and a WHEN costs next to nothing for the other rows.
_FOR_ROWS = f"""
    CREATE FUNCTION mirror_derive_suspect() {_FUNCTION} AS $$
    BEGIN
        INSERT INTO mirror_suspectkey (key) VALUES (new.external_key);
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive_suspect AFTER UPDATE OF external_key, external_place ON mirror_resource
    FOR EACH ROW WHEN (new.external_key <> '' AND (old.external_key, old.external_place)
        IS DISTINCT FROM (new.external_key, new.external_place))
    EXECUTE FUNCTION mirror_derive_suspect();

    CREATE FUNCTION mirror_derive_epoch() {_FUNCTION} AS $$
    BEGIN
        UPDATE mirror_problemversion SET epoch = gen_random_uuid()
        WHERE cluster = old.cluster_id AND problem = ANY(
            old.problem || ARRAY(SELECT problem FROM mirror_resource WHERE top_id = old.id)
        );
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive_owner AFTER UPDATE OF owner_namespace ON mirror_resource FOR EACH ROW
    WHEN (old.owner_namespace <> new.owner_namespace AND (old.problem <> '' OR old.top_id = old.id))
    EXECUTE FUNCTION mirror_derive_epoch();
    CREATE TRIGGER derive_top AFTER DELETE ON mirror_resource FOR EACH ROW
    WHEN (old.top_id = old.id) EXECUTE FUNCTION mirror_derive_epoch()
"""
# DELETE, because the statement that fires this may be truncating these tables too.
_ON_TRUNCATE = f"""
    CREATE FUNCTION mirror_derive_truncate() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        {"".join(f"DELETE FROM mirror_{table};" for table in _TABLES)}
        RETURN NULL;
    END $$;
    CREATE TRIGGER derive_truncate AFTER TRUNCATE ON mirror_resource
    EXECUTE FUNCTION mirror_derive_truncate()
"""
_STORAGE = [
    f"ALTER TABLE mirror_{table} SET (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.05)"
    for table in ("problemversion", "dependentcount", "graphversion")
]
_FAILING = f"""SELECT problem, cluster_id, {_SHARD}, {_MEMBER}, 1
    FROM mirror_resource WHERE problem <> '' AND {{batch}}"""
# A mirror may write between two batches, and the triggers then add to counts that are incomplete.
# So each batch locks the triggers out of its table and counts anew, also for a key whose rows are
# all gone. A writer that has to wait adds its change afterwards.
_BACKFILL = [
    InBatches(
        "Counting each problem's resources",
        """(SELECT cluster_id FROM mirror_resource
            UNION ALL SELECT cluster FROM mirror_problemversion) clusters""",
        f"""LOCK mirror_problemversion IN EXCLUSIVE MODE;
        DELETE FROM mirror_problemversion
        WHERE (SELECT {{batch}} FROM (SELECT cluster AS cluster_id) renamed);
        {_problems(_FAILING)}""",
        key="cluster_id",
        size=50_000,
    ),
    InBatches(
        "Finding shared external names",
        "(SELECT external_key FROM mirror_resource WHERE external_key <> '') keys",
        """INSERT INTO mirror_suspectkey (key) SELECT external_key FROM mirror_resource
        WHERE external_key <> '' AND {batch} GROUP BY 1 HAVING count(*) > 1""",
        key="external_key",
        size=50_000,
    ),
    InBatches(
        "Counting dependents",
        """(SELECT target_id FROM mirror_edge
            UNION ALL SELECT target_id FROM mirror_dependentcount) targets""",
        f"""LOCK mirror_dependentcount IN EXCLUSIVE MODE;
        DELETE FROM mirror_dependentcount WHERE {{batch}};
        INSERT INTO mirror_dependentcount (target_id, tree_health, number)
        SELECT target_id, tree_health, count(*) FROM mirror_resource JOIN (
            SELECT DISTINCT source_id, target_id FROM mirror_edge
            WHERE type IN {_COUNTED} AND source_id <> target_id AND {{batch}}
        ) pair ON id = source_id GROUP BY 1, 2""",
        key="target_id",
        size=200_000,
    ),
]
_FUNCTIONS = [
    *(f"{table}_{event}" for table in ("resource", "edge") for event in _EVENTS),
    *("suspect", "epoch", "truncate"),
]


class Migration(LargeMigration):
    dependencies = [("mirror", "0014_derived")]

    operations = [
        migrations.RunSQL(
            [
                *_STORAGE,
                *map(_on_resources, _EVENTS),
                *map(_on_edges, _EVENTS),
                _FOR_ROWS,
                _ON_TRUNCATE,
                _graphs("SELECT name AS cluster_id FROM mirror_cluster"),
            ],
            [f"DROP FUNCTION mirror_derive_{name} CASCADE" for name in _FUNCTIONS],
        ),
        *_BACKFILL,
        migrations.RunSQL(
            f"ANALYZE {', '.join(f'mirror_{table}' for table in _TABLES)}", migrations.RunSQL.noop
        ),
    ]
