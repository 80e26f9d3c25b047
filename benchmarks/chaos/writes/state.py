"""All that a run has left in the cluster and in PostgreSQL, in a form that two runs can share."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
import psycopg

from benchmarks.chaos.endstate import sign_in_failure
from benchmarks.chaos.writes.scenarios import TAG
from reconcilers.managed import secrets
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET, Object
from xplane_admin.sandbox.postgres import SUPERUSER, Postgres

REFUSED = "does not sign in"

_GENERATED = re.compile(
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"  # a uid
    r"|\b[0-9a-f]{10,}\b"  # a digest
    r"|(?<=-connect-)[0-9a-f]{8}\b"  # the random end of a database's connect role
    r"|\d{4}-\d\d-\d\dT[\d:.]+Z"
    r"|SCRAM-SHA-256[^']*"
)
_HISTORY = {
    *("resourceVersion", "generation", "observedGeneration", "managedFields", "lastPasswordChange"),
    *(meta.CREATE_PENDING, meta.CREATE_SUCCEEDED, meta.CREATE_FAILED),
    "oid",
}
"""These tell how a state was reached, and so differ by rights."""

_SERVER = """
    SELECT format('role %%s', (rolname, rolinherit, rolcreatedb, rolcreaterole, rolcanlogin,
        rolconnlimit, rolpassword IS NULL, rolvaliduntil, shobj_description(oid, 'pg_authid'),
        (SELECT setconfig FROM pg_db_role_setting WHERE setrole = pg_authid.oid)))
    FROM pg_authid WHERE strpos(rolname, %(tag)s) > 0
    UNION ALL
    SELECT format('database %%s', (datname, datdba::regrole, datallowconn, datconnlimit,
        ARRAY(SELECT unnest(coalesce(datacl, acldefault('d', datdba)))::text ORDER BY 1),
        datistemplate, shobj_description(oid, 'pg_database')))
    FROM pg_database WHERE strpos(datname, %(tag)s) > 0
"""
_INSIDE = """
    SELECT format('schema %s', (nspname, nspowner::regrole, nspacl))
    FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema)'
    UNION ALL
    SELECT format('extension %s', (extname, extversion, extnamespace::regnamespace))
    FROM pg_extension
    UNION ALL
    SELECT format('defaults %s', (defaclrole::regrole, defaclobjtype, defaclacl))
    FROM pg_default_acl
"""


def normalized(text: str, tag: str) -> str:
    """The text without the names, times and hashes that differ from run to run."""
    return _GENERATED.sub("*", text.replace(tag, TAG))


def of_objects(objects: Iterable[Object]) -> Iterator[str]:
    for obj in objects:
        name = f"{obj['kind']} {obj['metadata']['name']}"
        if meta.is_create_unfinished(obj):  # the console would show it as progressing for ever
            yield f"{name} has a create with no result"
        if SECRET.matches(obj):
            data = secrets.decode(obj)
            if "password" in data:
                why = sign_in_failure(data)
                data["password"] = f"{REFUSED}: {why}" if why else "signs in"
            obj = obj | {"data": data}
        yield from _leaves(name, obj)


def of_server(server: Postgres, root: psycopg.Connection, tag: str, inside: list[str]) -> list[str]:
    """The roles and databases that bear the tag, and what the databases in `inside` hold."""
    lines = [line for (line,) in root.execute(_SERVER, {"tag": tag})]
    for database in inside:
        with psycopg.connect(server.url(SUPERUSER, database)) as session:
            lines += [line for (line,) in session.execute(_INSIDE)]
    return lines


def _leaves(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name in value.keys() - _HISTORY:
            yield from _leaves(f"{path}.{name}", value[name])
    elif isinstance(value, list):
        for index, item in enumerate(value):
            place = item.get("type", index) if isinstance(item, dict) else index
            yield from _leaves(f"{path}[{place}]", item)
    else:
        yield f"{path} = {orjson.dumps(value).decode()}"
