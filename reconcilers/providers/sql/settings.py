"""A role's configuration parameters, as the catalog stores them and as `ALTER ROLE` takes them."""

import re
from collections.abc import Mapping

from psycopg import sql

from reconcilers.providers.postgres.server import Server

# The server quotes each value of these. Sent as one value, "a, b" would name a single schema.
_NAME_LISTS = {"search_path", "temp_tablespaces"}
_FILE_LISTS = {"local_preload_libraries", "session_preload_libraries"}
_ITEM = re.compile(r'"((?:[^"]|"")*)"|([^,\s][^,]*)')


def differing(found: Mapping[str, str], wanted: Mapping[str, str]) -> list[str]:
    """The names of the parameters that have to be set or reset. All names are in lower case."""
    return sorted(
        name
        for name in found.keys() | wanted.keys()
        if name not in found
        or name not in wanted
        or _values(name, found[name]) != _values(name, wanted[name])
    )


def apply(server: Server, role: str, found: Mapping[str, str], wanted: Mapping[str, str]) -> None:
    for name in differing(found, wanted):
        if name in wanted:
            values = sql.SQL(", ").join(map(sql.Literal, _values(name, wanted[name])))
            server.run("ALTER ROLE {0} SET {1} = {values}", role, name, values=values)
        else:
            server.run("ALTER ROLE {0} RESET {1}", role, name)


def _values(name: str, value: str) -> list[str]:
    if name not in _NAME_LISTS | _FILE_LISTS:
        return [value]
    return [
        quoted.replace('""', '"') or (bare.lower() if name in _NAME_LISTS else bare).strip()
        for quoted, bare in _ITEM.findall(value)
    ] or [""]
