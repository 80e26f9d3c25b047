"""Says which problems the evaluator must compare with the mirror, and in which clusters
and shards."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from django.db.models import Q

from xplane_admin.mirror.queries import problem_versions
from xplane_admin.mirror.queries.problems import SHARED_EXTERNAL
from xplane_admin.problems import members
from xplane_admin.problems.freshness import Freshness

Versions: TypeAlias = dict[str, dict[str, str]]
"""By problem and cluster."""
ShardVersions: TypeAlias = dict[str, dict[str, dict[str, str]]]
"""By problem, cluster and shard, for the clusters in which a problem has many rows."""

_AGAIN = "again"
"""Stands for a version where some members could not be compared, and equals no real one."""


class Due(NamedTuple):
    """What is to be compared."""

    clusters: dict[str, set[str]]
    """Of each problem."""
    places: Q
    """A filter for the members, and the resources, in the shards of those that have changed."""
    shards: ShardVersions
    """The versions that the members match afterwards."""


@dataclass(frozen=True)
class Comparison:
    versions: Versions
    """Of the mirror. They are read before its rows, so a later write is compared next time."""
    freshness: Freshness
    as_read: Versions
    gaps: dict[str, str]
    """The kinds of each cluster that cannot be listed."""

    @classmethod
    def read(cls, freshness: Freshness) -> Self:
        gaps: dict[str, str] = defaultdict(str)
        for id, cluster in freshness.failing_kinds.items():
            gaps[cluster] += f" {id}"
        as_read = problem_versions.memberships()
        versions = {
            problem: {cluster: words.split()[0] + gaps[cluster] for cluster, words in some.items()}
            for problem, some in as_read.items()
        }
        return cls(versions, freshness, as_read, gaps)

    def due(self, seen: Versions | None, shards: ShardVersions | None, also: str) -> Due:
        """`seen` and `shards` are what the members matched after the last comparison."""
        clusters = self._changed(seen, also)
        latest = problem_versions.of_shards(clusters)
        after = {id: dict(some) for id, some in shards.items()} if seen and shards else {}
        whole, split = defaultdict(list), Q(pk__in=[])
        for problem, names in clusters.items():
            for name in names:
                old = after.get(problem, {}).pop(name, None)
                new = {n: one + self.gaps[name] for n, one in latest[problem][name].items()}
                if new and name not in self.freshness.unsettled:
                    after.setdefault(problem, {})[name] = new
                if old and new and problem != also:
                    changed = [int(n) for n in old.keys() | new.keys() if old.get(n) != new.get(n)]
                    split |= Q(problem=problem, cluster=name, shard__in=changed)
                else:
                    whole[problem].append(name)
        return Due(clusters, problem_versions.rows_of(whole) | split, after)

    def _changed(self, seen: Versions | None, also: str) -> dict[str, set[str]]:
        """The clusters of each problem whose members may differ from the mirror's rows."""
        before = _held(Q()) if seen is None else seen
        due = {}
        for problem in before.keys() | self.versions.keys():
            old, new = before.get(problem, {}), self.versions.get(problem, {})
            changed = {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}
            if (
                clusters := set(new) | changed
                if problem == also
                else changed - self.freshness.unsettled
            ):
                due[problem] = clusters
        return due

    def seen(self, before: Versions | None, due: Due) -> tuple[Versions, ShardVersions]:
        """What the members match, once those that were `due` have been compared."""
        seen = _held(Q()) if before is None else {id: dict(some) for id, some in before.items()}
        latest = problem_versions.memberships() if due.clusters else {}
        for problem, clusters in due.clusters.items():
            old, new = seen.setdefault(problem, {}), self.versions.get(problem, {})
            for name in clusters:
                # Rows that changed meanwhile may change back, to the version that was read.
                first, last = (one.get(problem, {}).get(name) for one in (self.as_read, latest))
                if name in self.freshness.unsettled or first != last:
                    old[name] = _AGAIN
                elif name in new:
                    old[name] = new[name]
                else:
                    old.pop(name, None)
        # A member stays while the mirror cannot tell what has become of it. And one whose row has
        # moved in its grace period would be missed by a comparison of the row's new shard.
        held = _held(due.places & ~members.still_failing(in_its_shard=True))
        for problem, some in held.items():
            seen[problem] |= some
        shards = {
            problem: kept
            for problem, own in due.shards.items()
            if (kept := {name: one for name, one in own.items() if name not in held[problem]})
        }
        return {problem: some for problem, some in seen.items() if some}, shards


def _held(which: Q) -> Versions:
    found: Versions = defaultdict(dict)
    rows = members.present().filter(which).exclude(problem=SHARED_EXTERNAL)
    for problem, cluster in rows.values_list("problem", "cluster").distinct():
        found[problem][cluster] = _AGAIN
    return found
