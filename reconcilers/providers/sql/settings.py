"""A role's configuration parameters, as the catalog stores them and as `ALTER ROLE` takes them."""

import re
from collections.abc import Iterable, Mapping

from psycopg import sql

from reconcilers.providers.postgres.server import Server

# The server quotes each value of these. Sent as one value, "a, b" would name a single schema.
_NAME_LISTS = {"search_path", "temp_tablespaces"}
_FILE_LISTS = {"local_preload_libraries", "session_preload_libraries"}
_ITEM = re.compile(r'"((?:[^"]|"")*)"|([^,\s][^,]*)')


def parse(entries: Iterable[str]) -> dict[str, str]:
    """The parameters in a role's `rolconfig`, with their names in lower case."""
    pairs = (entry.partition("=") for entry in entries)
    return {name.lower(): value for name, _, value in pairs}


def changes(found: Mapping[str, str], wanted: Mapping[str, str]) -> dict[str, str | None]:
    """The parameters to set, and with None those to reset. All names are in lower case."""
    return {
        name: wanted.get(name)
        for name in sorted(found.keys() | wanted.keys())
        if name not in found
        or name not in wanted
        or _values(name, found[name]) != _values(name, wanted[name])
    }


def apply(server: Server, role: str, changed: Mapping[str, str | None]) -> None:
    for name, value in changed.items():
        if value is None:
            server.run("ALTER ROLE {0} RESET {1}", role, name)
        else:
            values = sql.SQL(", ").join(map(sql.Literal, _values(name, value)))
            server.run("ALTER ROLE {0} SET {1} = {values}", role, name, values=values)


def _values(name: str, value: str) -> list[str]:
    if name not in _NAME_LISTS | _FILE_LISTS:
        return [value]
    return [
        quoted.replace('""', '"') or (bare.lower() if name in _NAME_LISTS else bare).strip()
        for quoted, bare in _ITEM.findall(value)
    ] or [""]
