"""Shares the clusters among the running mirrors.

The oldest mirror works out the shares, and stores them for all. Shares only spread the work: a
cluster's advisory lock is what keeps it to one writer.
"""

import os
import socket
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from xplane_admin.mirror.models.clusters import STALE_AFTER
from xplane_admin.mirror.store import db

REJOIN_WAIT = 3.0
"""After an outage of PostgreSQL, how long the first mirror back leaves the others their shares."""
UNCONFIGURED = (
    "no running mirror has its kubeconfig: put that back, or run `xplane-admin mirror --forget {}`"
)

_LOCK = "hashtextextended('xplane-admin member ' || id, 0)"


class Member(NamedTuple):
    id: int
    usable: Collection[str]
    broken: Collection[str]
    assigned: Sequence[str]


def shares(members: Sequence[Member]) -> dict[int, list[str]]:
    """Each member's clusters. A cluster moves only if it must, or to make two shares more even."""
    able: dict[str, list[int]] = {}
    for member in members:
        for name in member.usable:
            able.setdefault(name, []).append(member.id)
    # A cluster that nobody can use still goes to somebody, who reports why.
    for name in {name for member in members for name in member.broken} - able.keys():
        able[name] = [member.id for member in members if name in member.broken]

    found: dict[int, list[str]] = {member.id: [] for member in members}
    free = set(able)
    for member in members:
        found[member.id] = [n for n in member.assigned if n in free and member.id in able[n]]
        free -= set(found[member.id])
    for name in sorted(free, key=lambda name: (len(able[name]), name)):
        found[min(able[name], key=lambda id: len(found[id]))].append(name)
    while _move_one(found, able):
        pass
    return found


def _move_one(found: dict[int, list[str]], able: dict[str, list[int]]) -> bool:
    for share in sorted(found.values(), key=len, reverse=True):
        for name in reversed(share):  # the latest has had the least work done for it
            smallest = min((found[id] for id in able[name]), key=len)
            if len(smallest) + 1 < len(share):
                share.remove(name)
                smallest.append(name)
                return True
    return False


class Membership:
    """This process's row among the mirrors. The row lasts as long as the connection's session,
    which PostgreSQL ends when the process dies or freezes."""

    def __init__(self, connection: db.Connection, assigned: Collection[str]) -> None:
        self._connection = connection
        self._share_at = time.monotonic() + (REJOIN_WAIT if assigned else 0)
        self._assigned = list(assigned)
        self._id: int | None = None

    def renew(self, usable: list[str], broken: list[str], held: list[str]) -> list[str]:
        """Tells the others what this mirror can do, and returns its share."""
        execute = self._connection.execute
        renewed = execute(
            """UPDATE mirror_mirror SET usable = %s, broken = %s, held = %s, seen_at = now()
            WHERE id = %s""",
            [usable, broken, held, self._id],
        )
        if not renewed.rowcount:
            [(self._id, _)] = execute(
                f"""INSERT INTO mirror_mirror (name, usable, broken, assigned, held, seen_at)
                VALUES (%s, %s, %s, %s, %s, now()) RETURNING id, pg_advisory_lock({_LOCK})""",
                [f"{socket.gethostname()}:{os.getpid()}", usable, broken, self._assigned, held],
            )
        execute(
            f"DELETE FROM mirror_mirror WHERE id <> %s AND pg_try_advisory_xact_lock({_LOCK})",
            [self._id],
        )
        rows = execute("SELECT id, usable, broken, assigned FROM mirror_mirror ORDER BY id")
        members = [Member(*row) for row in rows]
        found = stored = {member.id: list(member.assigned) for member in members}
        is_oldest = members[0].id == self._id
        if is_oldest and time.monotonic() >= self._share_at:
            found = shares(members)
            self._report_unconfigured(members)
        if found != stored:
            execute(
                """UPDATE mirror_mirror
                SET assigned = ARRAY(SELECT jsonb_array_elements_text(share.value))
                FROM jsonb_each(%s::jsonb) share WHERE id = share.key::bigint""",
                [db.as_json({str(id): names for id, names in found.items()})],
            )
        self._assigned = found.get(self._id or 0, [])
        return self._assigned

    def report(self, cluster: str, error: str) -> None:
        """Stores an error on a cluster that has no writer."""
        self._connection.execute(
            f"""INSERT INTO mirror_cluster (name, server, uid, version, error, not_checked)
            SELECT %s, '', '', '', %s, '{{}}' WHERE pg_try_advisory_xact_lock({db.CLUSTER_LOCK})
            ON CONFLICT (name) DO UPDATE SET error = excluded.error
            WHERE mirror_cluster.error <> excluded.error""",
            [cluster, error, cluster],
        )

    def _report_unconfigured(self, members: Sequence[Member]) -> None:
        """Explains each stale cluster that no mirror has a file for, whenever that file went. A
        name that only ever had a broken file leaves nothing behind."""
        execute = self._connection.execute
        stale = execute(
            """SELECT name, error FROM mirror_cluster WHERE name <> ALL(%s)
            AND (error <> '' OR heartbeat_at IS NULL OR heartbeat_at < now() - %s)""",
            [[name for one in members for name in (*one.usable, *one.broken)], STALE_AFTER],
        )
        free = f"name = %s AND pg_try_advisory_xact_lock({db.CLUSTER_LOCK})"
        for name, stored in stale.fetchall():
            if stored != (error := UNCONFIGURED.format(name)):
                execute(f"DELETE FROM mirror_cluster WHERE server = '' AND {free}", [name, name])
                execute(f"UPDATE mirror_cluster SET error = %s WHERE {free}", [error, name, name])

    def leave(self) -> None:
        self._connection.execute("DELETE FROM mirror_mirror WHERE id = %s", [self._id])
