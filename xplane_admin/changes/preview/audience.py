"""What a preview may show to its user: only what the console would show them afterwards."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from reconcilers.resource.keys import Key, Object, group_of
from xplane_admin.access import visibility
from xplane_admin.access.rights import AnyUser
from xplane_admin.analysis.choices import Role
from xplane_admin.analysis.ids import resource_id
from xplane_admin.mirror.models import Cluster, ResourceKind, ResourceQuerySet


@dataclass
class Audience:
    user: AnyUser
    cluster: Cluster

    @property
    def rows(self) -> ResourceQuerySet:
        return visibility.resources(self.user).filter(cluster=self.cluster)

    def kind(self, reference: Object) -> ResourceKind | None:
        return self._kinds.get((group_of(reference["apiVersion"]), reference["kind"]))

    def is_managed(self, obj: Object) -> bool:
        kind = self.kind(obj)
        return kind.role == Role.MANAGED if kind else "forProvider" in (obj.get("spec") or {})

    def row_id(self, obj: Object) -> UUID | None:
        """The id of the object's row, matched by uid, if the user may see it."""
        if not (uid := obj["metadata"].get("uid")):
            return None
        id = resource_id(self.cluster.name, group_of(obj["apiVersion"]), obj["kind"], *Key.of(obj))
        return id if self.rows.filter(id=id, uid=uid).exists() else None

    def may_see(self, obj: Object, *, exists: bool) -> bool:
        if visibility.scope_of(self.user).covers(self.cluster.name):
            return True
        if exists:
            return self.row_id(obj) is not None
        kind, namespace = self.kind(obj), Key.of(obj).namespace
        if kind is None or kind.forbidden:
            return False
        limits = filter(None, (self.cluster.namespaces, kind.namespaces))
        return not namespace or all(namespace in names for names in limits)

    @cached_property
    def _kinds(self) -> dict[tuple[str, str], ResourceKind]:
        kinds = visibility.kinds(self.user).filter(cluster=self.cluster).with_staleness()
        return {(kind.group, kind.kind): kind for kind in kinds}
