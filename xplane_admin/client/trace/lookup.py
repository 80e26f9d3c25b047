"""Finds the console and the resource that the arguments of `trace` name."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xplane_admin.client.rest import Rest


class LookupFailedError(Exception):
    """No console or no single resource was found. The message is one line, for a user."""


def console(url: str, folders: Sequence[Path]) -> Rest:
    """The console at `url`, or else the first that is running in one of the state folders."""
    if url:
        token = os.environ.get("XPLANE_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise LookupFailedError("put an API token in XPLANE_TOKEN: `token create` makes one")
        return Rest(url.rstrip("/"), token)
    for path in (folder / "connection.json" for folder in folders):
        try:
            connection = json.loads(path.read_bytes())
            return Rest(connection["url"], connection["token"])
        except FileNotFoundError:
            continue
        except (OSError, KeyError, TypeError, ValueError):
            raise LookupFailedError(f"cannot read a url and a token from {path}") from None
    raise LookupFailedError(
        f"no console is running in {' or '.join(map(str, folders))}:"
        " give --dir, or set XPLANE_URL and XPLANE_TOKEN"
    )


def resource(rest: Rest, target: str, *, namespace: str, cluster: str) -> dict[str, Any]:
    """Finds the one resource that `target` names.

    `target` is KIND/NAME, where KIND is a kind or its plural, with or without its group.
    """
    typed, _, name = target.partition("/")
    if not typed or not name or "/" in name:
        raise LookupFailedError(f"{target!r} is not of the form KIND/NAME")
    kinds = [kind for kind in rest.rows("kinds", cluster=cluster) if _is_called(kind, typed)]
    if not kinds:
        raise LookupFailedError(f"no mirrored kind is called {typed}")
    wanted = {(kind["cluster"], kind["group"], kind["kind"]) for kind in kinds}
    found = [
        row
        for row in rest.rows("resources", name=name, cluster=cluster)
        if (row["cluster"], row["group"], row["kind"]) in wanted
        and row["name"] == name
        and (not namespace or row["namespace"] in (namespace, ""))
    ]
    if len(found) > 1:
        raise LookupFailedError(f"which one? {'; '.join(map(_arguments, found[:10]))}")
    if not found:
        where = f" in namespace {namespace}" if namespace else ""
        doubt = ", but its kind is stale" if any(kind["stale"] for kind in kinds) else ""
        raise LookupFailedError(f"the mirror has no {target}{where}{doubt}")
    return found[0]


def _is_called(kind: dict[str, Any], typed: str) -> bool:
    word, _, group = typed.lower().partition(".")
    groups = ("", kind["group"], f"{kind['version']}.{kind['group']}")
    return word in (kind["kind"].lower(), kind["plural"]) and group in groups


def _arguments(row: dict[str, Any]) -> str:
    kind = f"{row['kind']}.{row['group']}".rstrip(".")
    namespace = f" -n {row['namespace']}" if row["namespace"] else ""
    return f"{kind}/{row['name']}{namespace} --cluster {row['cluster']}"
