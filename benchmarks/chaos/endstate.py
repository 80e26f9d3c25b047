"""What claims have left in the cluster and on the PostgreSQL server, in words that hold no
generated name, so that a disturbed claim can be compared with an undisturbed one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import psycopg

from reconcilers.composition.xrd.reconciler import stored_kind
from reconcilers.kube.client import Client, Query
from reconcilers.managed import secrets
from reconcilers.resource import meta
from reconcilers.resource.keys import CONFIG_MAP, CRD, SECRET, Key, Kind, Object
from reconcilers.resource.paths import dig
from xplane_admin.sandbox.postgres import Postgres

_CLAIMS = ("PostgreSQLInstance", "Application")
_MAKES = {"DatabaseInstance": ("database", "role"), "Database": ("database",), "Role": ("role",)}
_CATALOG = """
    SELECT 'role', rolname, format('login=%s limit=%s', rolcanlogin, rolconnlimit) FROM pg_roles
    UNION ALL
    SELECT 'database', datname, format(
        'open=%s limit=%s owner=%s grants=%s', datallowconn, datconnlimit, pg_get_userbyid(datdba),
        ARRAY(SELECT grantee::regrole || ':' || privilege_type FROM aclexplode(datacl) ORDER BY 1))
    FROM pg_database
"""


@dataclass(frozen=True)
class EndState:
    objects: list[Object]
    """Every custom resource, Secret and ConfigMap."""
    facts: dict[Key, list[str]]
    """For each claim, a line for it and for each object, database and role that it leads to."""
    unclaimed: set[str]
    """All else, by name. What was not here before the first claim has leaked."""
    credentials: dict[Key, dict[str, str]]
    """What the claims' Secrets hold, and those of the objects below them."""

    @classmethod
    def read(cls, client: Client, server: Postgres, kinds: Iterable[Kind]) -> Self:
        objects = [obj for kind in kinds for obj in client.items(Query(kind))]
        with server.connect() as connection:
            catalog = {(what, name): text for what, name, text in connection.execute(_CATALOG)}
        trees = _trees(objects)
        facts = {key: _facts(tree, catalog) for key, tree in trees.items()}
        claimed = [obj for tree in trees.values() for obj in tree]
        taken = {_name(obj) for obj in claimed}
        made = {thing for obj in claimed for thing in _made_by(obj)}
        unclaimed = {" ".join(thing) for thing in catalog.keys() - made} | {
            f"{obj['kind']} {Key.of(obj)}" for obj in objects if _name(obj) not in taken
        }
        held = {Key.of(obj): secrets.decode(obj) for obj in claimed if SECRET.matches(obj)}
        return cls(objects, facts, unclaimed, held)

    def differences(self, claim: Key, expected: Iterable[str]) -> list[str]:
        """How a claim differs from the `facts` of an undisturbed one. A deleted one has none."""
        found, wanted = Counter(self.facts.get(claim, [])), Counter(expected)
        return [f"{claim} lacks: {fact}" for fact in (wanted - found).elements()] + [
            f"{claim} should not have: {fact}" for fact in (found - wanted).elements()
        ]

    def leaks(self, before: "EndState") -> list[str]:
        return [f"{name} is left over" for name in sorted(self.unclaimed - before.unclaimed)]

    def losses(self, before: "EndState") -> list[str]:
        return [f"{name} is gone" for name in sorted(before.unclaimed - self.unclaimed)]

    def stuck(self) -> list[str]:
        return [
            f"{obj['kind']} {Key.of(obj)} is held by {meta.finalizers(obj)}: {_messages(obj)}"
            for obj in self.objects
            if meta.is_deleting(obj)
        ]

    def unhealthy(self) -> list[str]:
        """Objects that a reconciler has yet to catch up with, or that it finds fault with."""
        return [
            f"{obj['kind']} {Key.of(obj)} is not {condition['type']}: {_messages(obj)}"
            for obj in self.objects
            for condition in dig(obj, "status", "conditions") or []
            if condition["type"] in ("Ready", "Synced", "UpToDate")
            and condition["status"] != "True"
        ]

    def sign_in_failures(self) -> list[str]:
        """Signs in with every Secret, and lists those that fail."""
        answers = {key: sign_in_failure(details) for key, details in self.credentials.items()}
        return [f"Secret {key} does not sign in: {why}" for key, why in answers.items() if why]


def kinds_of(client: Client) -> list[Kind]:
    return [SECRET, CONFIG_MAP] + [stored_kind(crd) for crd in client.items(Query(CRD))]


def _name(obj: Object) -> tuple[str, Key]:
    return obj["kind"], Key.of(obj)


def _trees(objects: list[Object]) -> dict[Key, list[Object]]:
    named = {_name(obj): obj for obj in objects}
    owned = defaultdict(list)
    for obj in objects:
        for owner in obj["metadata"].get("ownerReferences", []):
            owned[owner["uid"]].append(obj)

    def below(obj: Object) -> Iterator[Object]:
        yield obj
        dependents = list(owned[obj["metadata"]["uid"]])
        if obj["kind"] in _CLAIMS and (bound := dig(obj, "spec", "resourceRef")):
            dependents.append(named.get((bound["kind"], Key("", bound["name"])), {}))
        if manifest := dig(obj, "spec", "forProvider", "manifest"):
            dependents.append(named.get(_name(manifest), {}))
        for dependent in filter(None, dependents):
            yield from below(dependent)

    return {Key.of(obj): list(below(obj)) for obj in objects if obj["kind"] in _CLAIMS}


def _made_by(obj: Object) -> list[tuple[str, str]]:
    return [(what, meta.external_name(obj)) for what in _MAKES.get(obj["kind"], ())]


def _facts(tree: list[Object], catalog: dict[tuple[str, str], str]) -> list[str]:
    things = [thing for obj in tree for thing in _made_by(obj) if thing in catalog]
    facts = [_describe(obj) for obj in tree] + [f"{t[0]} {catalog[t]}" for t in things]
    for what, name in things:
        if what == "role":
            facts = [fact.replace(name, "ITS-ROLE") for fact in facts]
    return sorted(facts)


def _describe(obj: Object) -> str:
    status = obj.get("status") or {}
    about = {
        "conditions": sorted(
            f"{c['type']}={c['status']} {c.get('message', '')}".strip()
            for c in status.get("conditions", [])
            if c["type"] in ("Ready", "Synced")
        ),
        "phase": status.get("bindingPhase"),
        "finalizers": sorted(meta.finalizers(obj)),
        "deleting": meta.is_deleting(obj),
        "paused": meta.is_paused(obj),
        "data": sorted(obj.get("data", {})) if SECRET.matches(obj) else obj.get("data"),
    }
    return " ".join([obj["kind"], *(f"{name}={value}" for name, value in about.items() if value)])


def _messages(obj: Object) -> str:
    return "; ".join(c["message"] for c in dig(obj, "status", "conditions") or [] if "message" in c)


def sign_in_failure(details: dict[str, str]) -> str:
    """Why a connection Secret's details do not sign in, or ""."""
    names = {"endpoint": "host", "port": "port", "username": "user", "password": "password"}
    if missing := [key for key in names if not details.get(key)]:
        return f"it lacks {', '.join(missing)}"
    address: dict[str, Any] = {name: details[key] for key, name in names.items()}
    try:
        database = details.get("database", "postgres")
        psycopg.connect(**address, dbname=database, connect_timeout=20).close()
    except psycopg.OperationalError as error:
        return str(error).partition("\n")[0]
    return ""
