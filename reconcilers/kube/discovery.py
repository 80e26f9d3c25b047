"""Which kinds a cluster serves, by the endpoints that every signed-in user may read."""

import re
from typing import NamedTuple
from urllib.parse import quote

from reconcilers.kube import errors
from reconcilers.kube.client import Client
from reconcilers.resource.keys import Kind, Object

_API_VERSION = re.compile(r"(?:([a-z0-9][a-z0-9.-]*)/)?([a-z0-9][a-z0-9-]*)")


class Served(NamedTuple):
    kind: Kind
    categories: list[str]


def groups(client: Client) -> dict[str, list[str]]:
    """The versions of each API group but the core one, the preferred first."""
    listed = client.request("GET", "/apis").get("groups") or []
    return {group["name"]: _versions(group) for group in listed}


def kinds(client: Client, group: str, version: str) -> list[Served]:
    """The kinds of a group and version that can be listed and watched."""
    path = f"/apis/{quote(group, safe='')}/{version}" if group else f"/api/{version}"
    return [
        Served(
            Kind(group, version, resource["kind"], resource["name"], resource["namespaced"]),
            resource.get("categories") or [],
        )
        for resource in client.request("GET", path).get("resources") or []
        if "/" not in resource["name"] and {"list", "watch"} <= set(resource.get("verbs") or [])
    ]


def find(client: Client, group: str, name: str) -> Kind | None:
    """Finds a kind by group and name, at the most preferred version that serves it."""
    for version in groups(client).get(group, []) if group else ["v1"]:
        try:
            served = kinds(client, group, version)
        except errors.NotFoundError:  # it has just been removed
            continue
        if found := [kind for kind, _ in served if kind.kind == name]:
            return found[0]
    return None


def kind_of(client: Client, api_version: str, kind: str) -> Kind | None:
    """What a manifest's `apiVersion` and `kind` stand for, if the cluster serves it."""
    return kinds_by_name(client, api_version).get(kind)


def kinds_by_name(client: Client, api_version: str) -> dict[str, Kind]:
    """The kinds that the cluster serves under a manifest's `apiVersion`."""
    if not (named := _API_VERSION.fullmatch(api_version)):
        return {}
    try:
        served = kinds(client, named[1] or "", named[2])
    except errors.NotFoundError:
        return {}
    return {found.kind: found for found, _ in reversed(served)}


def _versions(group: Object) -> list[str]:
    listed = [group.get("preferredVersion"), *(group.get("versions") or [])]
    return list(dict.fromkeys(version["version"] for version in listed if version))
