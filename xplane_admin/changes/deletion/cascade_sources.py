"""Where a deletion's objects are read from: the mirror for a preview, the cluster to confirm it."""

import copy
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from http import HTTPStatus

from django.db.models import Q
from django.db.models.fields.json import KT

from reconcilers.kube import errors
from reconcilers.kube.client import Client, Query, path
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import EdgeType, Generation, Role
from xplane_admin.analysis.ids import resource_id
from xplane_admin.analysis.kinds.kind_info import GroupKind, KindInfo
from xplane_admin.analysis.objects.summary import summarise
from xplane_admin.analysis.references.targets import EdgeTarget
from xplane_admin.changes import live
from xplane_admin.mirror.models import Edge, Resource, ResourceKind

LIST_ABOVE = 20
"""For more objects of one kind than this, one list is cheaper than a request for each."""
_DECISIVE_ROLES = (Role.CLAIM, Role.COMPOSITE, Role.MANAGED)


def info_of(kind: ResourceKind) -> KindInfo:
    """A `KindInfo` with just enough to tell what an object binds, composes, wraps or uses."""
    generation = Generation(kind.facts.get("generation", Generation.ANY))
    return KindInfo(kind.api_kind, Role(kind.role), generation, core=kind.role == Role.USAGE)


def is_classic_claim(kind: ResourceKind) -> bool:
    return kind.role == Role.CLAIM and info_of(kind).classic


def owners_of(obj: Object) -> list[Object]:
    return fields.mappings(obj, "metadata.ownerReferences")


class MirrorSource:
    """Reads one cluster's objects from the mirror, whatever the user may see."""

    def __init__(self, cluster: str) -> None:
        self._cluster = cluster
        self._rows = (
            Resource.objects.filter(cluster=cluster)
            .with_staleness()
            .select_related("resource_kind")
        )
        served = ResourceKind.objects.filter(cluster=cluster, skipped="").exclude(version="")
        self._served = served.with_staleness()
        self._kinds: dict[GroupKind, ResourceKind | None] = {}
        self.unmirrored: set[uuid.UUID] = set()
        """The objects that were found although the mirror does not have them yet."""

    def kind(self, key: GroupKind) -> ResourceKind | None:
        self._read_kinds([key])
        return self._kinds[key]

    def _read_kinds(self, keys: Iterable[GroupKind]) -> None:
        if new := {key for key in keys if key not in self._kinds}:
            rows = self._served.filter(kind__in=[kind for _, kind in new])
            found = {(row.group, row.kind): row for row in rows}
            self._kinds |= {key: found.get(key) for key in new}

    def annotated(self, row: Resource) -> Resource:
        """The row with `stale` set, or the row as given if the mirror no longer has the object."""
        return self._rows.filter(id=row.id, uid=row.uid).first() or row

    def is_whole(self, key: GroupKind) -> bool:
        """Whether the mirror holds every object of the kind, and not just those referred to."""
        kind = self.kind(key)
        return kind is not None and (kind.ours or kind.role not in (Role.OTHER, Role.SECRET))

    def id_of(self, target: EdgeTarget) -> uuid.UUID:
        kind = self.kind(target[:2])
        namespace = target.namespace if kind is None or kind.namespaced else ""
        return resource_id(self._cluster, target.group, target.kind, namespace, target.name)

    def find(self, targets: Iterable[EdgeTarget]) -> dict[uuid.UUID, Resource]:
        targets = list(targets)
        self._read_kinds(target[:2] for target in targets)
        return self._rows.in_bulk({self.id_of(target) for target in targets})

    def get(self, target: EdgeTarget) -> Resource | None:
        return self.find([target]).get(self.id_of(target))

    def is_gone(self, target: EdgeTarget) -> bool:
        """Whether the object with the target's uid is known not to exist."""
        if row := self.get(target):
            return row.uid != target.uid
        return self._proves_absence(target)

    def owned_by(self, owners: Collection[Resource]) -> list[Resource]:
        uids = [owner.uid for owner in owners]
        rows = self._rows.alias(controller=KT("facts__controller"))
        return list(rows.filter(Q(controller__in=uids) | Q(facts__owners__has_any_keys=uids)))

    def of_kind(self, key: GroupKind) -> list[Resource]:
        return list(self._rows.filter(group=key[0], kind=key[1]))

    def usages_of(self, used: Collection[Resource]) -> list[Resource]:
        """The Usages of these objects, and perhaps others."""
        holds = Edge.objects.filter(type=EdgeType.HELD_BY, source_id__in=[row.id for row in used])
        return list(self._rows.filter(id__in=holds.values("target_id")))

    def _proves_absence(self, target: EdgeTarget) -> bool:
        kind = self.kind(target[:2])
        is_current = kind is not None and not kind.stale and _covers(kind, target.namespace)
        return is_current and self.is_whole(target[:2])


class LiveSource(MirrorSource):
    """Reads objects from the API server, as redacted rows that are never saved.

    Kubernetes cannot search by owner, so the mirror says which objects to read. The mirror's row
    also stands in for an object that the web role may not read, which is usual for Secrets.
    """

    def __init__(self, cluster: str, client: Client) -> None:
        super().__init__(cluster)
        self._client = client
        self._lists: dict[int, dict[Key, Object] | None] = {}
        self._forbidden: set[int] = set()

    def row_for(self, kind: ResourceKind, obj: Object, mirrored: Resource | None) -> Resource:
        summary = summarise(self._cluster, info_of(kind), obj)
        namespace, name = Key.of(obj)
        if mirrored and mirrored.uid == obj["metadata"]["uid"]:
            row = copy.copy(mirrored)
        else:
            self.unmirrored.add(summary.id)
            row = Resource(
                id=summary.id,
                cluster_id=self._cluster,
                resource_kind=kind,
                api_version=obj["apiVersion"],
                group=kind.group,
                kind=kind.kind,
                namespace=namespace,
                owner_namespace=namespace,
                name=name,
                uid=obj["metadata"]["uid"],
                role=kind.role,
                health=summary.health,
                tree_health=summary.health,
                external_key="",
            )
        row.object, row.facts, row.stale = summary.object, dict(summary.facts), False
        row.external_name = meta.external_name(summary.object)
        return row

    def find(self, targets: Iterable[EdgeTarget]) -> dict[uuid.UUID, Resource]:
        wanted = {self.id_of(target): target for target in targets}
        mirrored = super().find(wanted.values())
        by_kind: dict[ResourceKind, dict[uuid.UUID, Key]] = defaultdict(dict)
        for id, target in wanted.items():
            kind = self.kind(target[:2])
            if kind and _covers(kind, target.namespace):
                by_kind[kind][id] = Key(target.namespace if kind.namespaced else "", target.name)
        found = {}
        for kind, keys in by_kind.items():
            if len(keys) > LIST_ABOVE:
                self._list(kind)
            for id, key in keys.items():
                if row := self._read(kind, key, mirrored.get(id)):
                    found[id] = row
        return found

    def owned_by(self, owners: Collection[Resource]) -> list[Resource]:
        uids = {owner.uid for owner in owners}
        kinds = self._usage_kinds()
        for owner in owners:
            has_revisions = owner.role in (Role.COMPOSITION, Role.PACKAGE)
            if has_revisions and (kind := self.kind((owner.group, f"{owner.kind}Revision"))):
                kinds.append(kind)

        def is_owned(obj: Object) -> bool:
            return any(owner.get("uid") in uids for owner in owners_of(obj))

        return self._search(super().owned_by(owners), kinds, is_owned)

    def of_kind(self, key: GroupKind) -> list[Resource]:
        kind = self.kind(key)
        return self._search(super().of_kind(key), [kind], bool) if kind else []

    def usages_of(self, used: Collection[Resource]) -> list[Resource]:
        names = {row.name for row in used}

        def may_hold(usage: Object) -> bool:
            return fields.text(usage, "spec.of.resourceRef.name") in names

        return self._search(super().usages_of(used), self._usage_kinds(), may_hold)

    def sees_every_usage(self) -> bool:
        kinds = self._usage_kinds()
        return bool(kinds) and all(self._list(k) is not None and not k.namespaces for k in kinds)

    def _proves_absence(self, target: EdgeTarget) -> bool:
        kind = self.kind(target[:2])
        if kind and _covers(kind, target.namespace) and kind.pk not in self._forbidden:
            return True
        return super()._proves_absence(target)

    def _usage_kinds(self) -> list[ResourceKind]:
        return list(self._served.filter(role=Role.USAGE))

    def _search(
        self,
        mirrored: list[Resource],
        kinds: Iterable[ResourceKind],
        matches: Callable[[Object], bool],
    ) -> list[Resource]:
        targets = [EdgeTarget(row.group, row.kind, row.namespace, row.name) for row in mirrored]
        for kind in kinds:
            listed = (self._list(kind) or {}).items()
            targets += [
                EdgeTarget(kind.group, kind.kind, *key) for key, obj in listed if matches(obj)
            ]
        return list(self.find(targets).values())

    def _list(self, kind: ResourceKind) -> dict[Key, Object] | None:
        """Lists a kind once, and caches the result. None if the web role may not list the kind."""
        if kind.pk not in self._lists:
            places = kind.namespaces if kind.namespaced and kind.namespaces else [""]
            queries = [_query(kind, namespace) for namespace in places]
            try:
                objects = (obj for query in queries for obj in self._client.items(query))
                self._lists[kind.pk] = {Key.of(obj): obj for obj in objects}
            except errors.NotFoundError:
                self._lists[kind.pk] = {}
            except errors.ApiError as error:
                if error.status != HTTPStatus.FORBIDDEN:
                    raise
                self._lists[kind.pk] = None
        return self._lists[kind.pk]

    def _read(self, kind: ResourceKind, key: Key, mirrored: Resource | None) -> Resource | None:
        # No preview can list such an object, so finding it would fail every confirmation.
        if kind.forbidden and kind.role in (Role.SECRET, Role.OTHER):
            self._forbidden.add(kind.pk)
            return mirrored
        try:
            obj = self._get(kind, key)
        except errors.ApiError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            self._forbidden.add(kind.pk)
            if mirrored and mirrored.stale and kind.role in _DECISIVE_ROLES:
                raise live.ClusterError(
                    "cluster_unavailable",
                    f"What it would delete cannot be checked. The mirror is behind for {kind},"
                    " and the console's web role lacks the permission to get that kind.",
                    HTTPStatus.SERVICE_UNAVAILABLE,
                ) from None
            return mirrored
        return self.row_for(kind, obj, mirrored) if obj else None

    def _get(self, kind: ResourceKind, key: Key) -> Object | None:
        if (listed := self._lists.get(kind.pk)) is not None:
            return listed.get(key)
        query = _query(kind, key.namespace)
        try:
            accept = query.accept(as_list=False)
            return query.typed(self._client.request("GET", path(query.kind, key), accept=accept))
        except errors.NotFoundError:
            return None


def _query(kind: ResourceKind, namespace: str) -> Query:
    return Query(kind.api_kind, namespace, metadata_only=kind.role == Role.SECRET)


def _covers(kind: ResourceKind, namespace: str) -> bool:
    return not (kind.namespaced and kind.namespaces) or namespace in kind.namespaces
