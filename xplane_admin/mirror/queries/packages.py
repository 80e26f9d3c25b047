"""Which version of each package runs in which cluster, and what depends on it."""

import functools
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import orjson
from django.db import connection
from django.db.models import Q

from reconcilers.resource import versions
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.references.core_edges import EXTENSIONS, PACKAGES
from xplane_admin.mirror.models import Cluster, Resource, ResourceKind
from xplane_admin.mirror.models.scope import AccessScope
from xplane_admin.mirror.queries import package_objects
from xplane_admin.mirror.queries.package_objects import TYPES, Image, PackageObject

# The subquery looks up only the few kinds that are in use, where a join may read them all.
_USED_KINDS = """
    SELECT coalesce(json_agg(json_build_array(cluster_id, id, "group", kind, role, coalesce(
        (SELECT facts ->> 'owner' FROM mirror_resourcekind WHERE id = used.id), ''
    ), number)), '[]')::text FROM (
        SELECT cluster_id, resource_kind_id id, "group", kind, role, sum(number) number
        FROM mirror_kindcount WHERE cluster_id = ANY(%(clusters)s) AND role = ANY(%(roles)s)
        GROUP BY 2, 1, 3, 4, 5
        UNION ALL SELECT cluster_id, id, "group", kind, role, NULL FROM mirror_resourcekind
        WHERE NOT synced AND cluster_id = ANY(%(clusters)s) AND role = ANY(%(roles)s)
    ) used"""

_image = functools.lru_cache(maxsize=10_000)(Image.parse)


class VersionState(StrEnum):
    BEHIND = "behind"
    STALE = "stale"
    UNKNOWN = "unknown"
    PRERELEASE = "prerelease"
    NEWEST = "newest"


@dataclass(slots=True)
class Installation:
    """One Provider, Function or Configuration in one cluster."""

    id: str
    cluster: str
    type: str
    name: str
    package: str
    image: str
    version: str
    wanted: str
    health: str
    stale: bool
    kind_ids: list[int]
    dependents: int | None
    dependents_exact: bool
    newest: str = ""
    state: VersionState = VersionState.UNKNOWN


class VersionUse(NamedTuple):
    version: str
    is_behind: bool
    clusters: list[str]


@dataclass
class FleetPackage:
    """All installations of one package."""

    type: str
    package: str
    newest: str
    installations: list[Installation]

    @functools.cached_property
    def states(self) -> dict[str, int]:
        return dict(Counter(one.state.value for one in self.installations))

    @property
    def failing(self) -> int:
        return sum(one.health == Health.FAILING for one in self.installations)

    @property
    def changing(self) -> int:
        return sum(bool(one.wanted) for one in self.installations)

    @property
    def dependents(self) -> int | None:
        """None if there are none but for those that cannot be counted."""
        numbers = [one.dependents for one in self.installations]
        return sum(filter(None, numbers)) or (None if None in numbers else 0)

    @property
    def dependents_exact(self) -> bool:
        return all(one.dependents_exact for one in self.installations)

    @property
    def versions(self) -> list[VersionUse]:
        """Newest first."""
        found = defaultdict(list)
        for one in self.installations:
            found[one.version, one.state is VersionState.BEHIND].append(one.cluster)
        uses = [VersionUse(*key, clusters) for key, clusters in found.items()]
        return sorted(uses, key=lambda use: _rank(use.version) or (), reverse=True)


class _UsedKind(NamedTuple):
    id: int
    group: str
    kind: str
    role: str
    owner: str
    """The name of the package, revision or definition that its CRD comes from, if that is known."""
    number: int | None
    """None for a kind that the mirror has not listed in full, which may be in use."""


def installations(scope: AccessScope) -> list[Installation]:
    """The packages of the clusters that the scope covers whole, since the counts span every team.
    The newest version is the newest in those clusters."""
    names = filter(scope.covers, Cluster.objects.values_list("name", flat=True))
    found = _read(list(names))
    newest: dict[tuple[str, str], str] = {}
    ranked = {(one.type, one.package, one.version) for one in found if _rank(one.version)}
    # A release comes before any prerelease, so that one trial does not put the fleet behind.
    for type, package, version in sorted(ranked, key=lambda one: _preference(one[2])):
        newest[type, package] = version
    for one in found:
        one.newest = newest.get((one.type, one.package), "")
        one.state = _state(one)
    return sorted(found, key=lambda one: (one.package, one.type, one.cluster, one.name))


def by_package(found: Iterable[Installation]) -> list[FleetPackage]:
    groups = defaultdict(list)
    for one in found:
        groups[one.type, one.package, one.newest].append(one)
    return [FleetPackage(*key, members) for key, members in groups.items()]


def matching(found: Iterable[Installation], asked: dict[str, Any]) -> list[Installation]:
    """Filters by `q`, and by the exact value of each other attribute in `asked`."""
    kept = list(found)
    for name, value in asked.items():
        if value and name == "q":
            kept = [one for one in kept if value.lower() in f"{one.package} {one.name}".lower()]
        elif value:
            kept = [one for one in kept if getattr(one, name) == value]
    return kept


def dependent_kinds(scope: AccessScope, id: uuid.UUID) -> list[int]:
    """The ids of the kinds whose objects depend on one package."""
    cluster = Resource.objects.filter(id=id).values_list("cluster", flat=True).first()
    found = _read([cluster]) if cluster and scope.covers(cluster) else []
    return next((one.kind_ids for one in found if one.id == str(id)), [])


@functools.lru_cache(maxsize=10_000)
def _rank(version: str) -> tuple[Any, ...] | None:
    """None unless the tag names one version. `v1` moves, and `4711` can be a commit."""
    if versions.is_version(version) and len((parsed := versions.parse(version)).stated) == 3:
        return parsed.rank
    return None


def _preference(version: str) -> tuple[Any, ...]:
    return not versions.parse(version).prerelease, _rank(version), version


def _state(one: Installation) -> VersionState:
    rank, newest = _rank(one.version), _rank(one.newest)
    if rank and newest and rank < newest:
        return VersionState.BEHIND
    if one.stale:
        return VersionState.STALE
    if not rank:
        return VersionState.UNKNOWN
    return VersionState.NEWEST if rank == newest else VersionState.PRERELEASE


def _read(clusters: Collection[str]) -> list[Installation]:
    wanted = Q(group=PACKAGES) | Q(group=EXTENSIONS, kind="Composition")
    kinds = ResourceKind.objects.filter(
        wanted, cluster__in=clusters, kind__in=package_objects.KINDS
    )
    listed = list(kinds.with_staleness().values_list("id", "cluster", "kind", "stale", "synced"))  # type: ignore[misc]
    stale = {(cluster, kind.removesuffix("Revision")) for _, cluster, kind, old, _ in listed if old}
    unlisted = {(cluster, kind) for _, cluster, kind, _, synced in listed if not synced}
    objects = package_objects.read([id for id, *_ in listed])
    revisions, compositions = defaultdict(list), defaultdict(list)
    tags = {}
    for obj in objects:
        if obj.kind == "Composition":
            compositions[obj.cluster].append(obj)
        elif obj.kind not in TYPES:
            revisions[obj.cluster, obj.kind, obj.fields.package].append(obj)
            if _rank((image := _image(obj.fields.image)).tag):
                # A revision's name ends in the start of its image's digest.
                digest = image.digest.partition(":")[2][:12] or obj.name[-12:]
                tags[image.repository, f"sha256:{digest}"] = image.tag

    used = _used_kinds(clusters)
    users = {name: _Dependents(used[name], compositions[name]) for name in clusters}
    found = []
    for obj in (one for one in objects if one.kind in TYPES):
        own = revisions[obj.cluster, f"{obj.kind}Revision", obj.name]
        active = next((one for one in own if one.fields.is_active), None)
        source = active or (obj if obj.fields.runs_without_revision else None)
        asked = _image(obj.fields.image)
        running = _image(source.fields.image) if source else None
        version = (
            tags.get((running.repository, running.version), running.version) if running else ""
        )
        asked_for = tags.get((asked.repository, asked.version), asked.version) or "latest"
        is_settled = running and (running == asked or version == asked_for)
        depending, is_exact = users[obj.cluster].of(obj, own)
        numbers = [kind.number for kind in depending or ()]
        lacks_calls = obj.kind == "Function" and (obj.cluster, "Composition") in unlisted
        is_counted = not (depending is None or None in numbers or lacks_calls)
        found.append(
            Installation(
                id=obj.id,
                cluster=obj.cluster,
                type=obj.kind,
                name=obj.name,
                package=(running or asked).repository or obj.name,
                image=(source or obj).fields.image,
                version=version,
                wanted="" if is_settled else asked_for,
                health=obj.health,
                stale=(obj.cluster, obj.kind) in stale,
                kind_ids=[kind.id for kind in depending or ()],
                dependents=sum(filter(None, numbers)) if is_counted else None,
                dependents_exact=is_exact and is_counted,
            )
        )
    return found


def _used_kinds(clusters: Collection[str]) -> dict[str, list[_UsedKind]]:
    roles = [Role.CLAIM.value, Role.COMPOSITE.value, Role.MANAGED.value]
    found = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(_USED_KINDS, {"clusters": list(clusters), "roles": roles})
        for cluster, *columns in orjson.loads(cursor.fetchall()[0][0]):
            found[cluster].append(_UsedKind._make(columns))
    return found


class _Dependents:
    """Finds the kinds that depend on the packages of one cluster."""

    def __init__(self, kinds: list[_UsedKind], compositions: list[PackageObject]) -> None:
        self._owned = defaultdict(list)
        for kind in kinds:
            self._owned[kind.role == Role.MANAGED, kind.owner].append(kind)
        # Credentials that may not read CRDs cannot tell where any kind comes from.
        self._knows_owners = not kinds or any(kind.owner for kind in kinds)
        pipelines = defaultdict(list)
        for one in compositions:
            group = one.fields.composite_api_version.partition("/")[0]
            pipelines[group, one.fields.composite_kind].append(one.fields.functions)
        self._composed = [
            (kind, pipelines[kind.group, kind.kind])
            for kind in kinds
            if kind.role == Role.COMPOSITE
        ]

    def of(
        self, package: PackageObject, revisions: list[PackageObject]
    ) -> tuple[list[_UsedKind] | None, bool]:
        """The kinds, or None if unknown, and whether all objects of those kinds depend on it."""
        if package.kind == "Function":
            calls = [(k, [package.name in steps for steps in each]) for k, each in self._composed]
            using = [(kind, all(called)) for kind, called in calls if any(called)]
            return [kind for kind, _ in using], all(always for _, always in using)
        if not self._knows_owners:
            return None, False
        is_provider = package.kind == "Provider"
        if is_provider:
            owners = {package.name, *(one.name for one in revisions)}
        else:
            owners = {name for one in revisions for name in one.fields.definitions}
        return [kind for name in owners for kind in self._owned.get((is_provider, name), ())], True
