"""PostgreSQL's rules for a deletion: dropping a database destroys its contents, and a role cannot
be dropped while something depends on it."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from xplane_admin.analysis import fields
from xplane_admin.mirror.models import Resource, ResourceQuerySet

_SQL = ("postgresql.sql.crossplane.io", "postgresql.sql.m.crossplane.io")
_INSTANCE = ("postgres.xplane-admin.dev", "DatabaseInstance")
_ROLE_FIELDS = {"Database": "owner", "Schema": "role", "Grant": "role"}


class DroppedObjects:
    """The PostgreSQL databases and roles that a deletion drops."""

    def __init__(self, destroyed: Iterable[Resource]) -> None:
        self._databases: dict[str, list[Resource]] = defaultdict(list)
        self._roles: dict[str, list[Resource]] = defaultdict(list)
        for row in destroyed:
            if _is(row, "Database") or (row.group, row.kind) == _INSTANCE:
                self._databases[row.external_name].append(row)
            elif _is(row, "Role"):
                self._roles[row.external_name].append(row)

    def database_of(self, row: Resource) -> Resource | None:
        """The dropped database that a schema, an extension or a grant is in."""
        if row.group not in _SQL:
            return None
        return _on_server_of(row, self._databases.get(_parameter(row, "database"), []))

    def role_of(self, row: Resource) -> Resource | None:
        """The dropped role that owns a database or a schema, or that has a grant's privileges."""
        field = _ROLE_FIELDS.get(row.kind)
        if row.group not in _SQL or not field or _parameter(row, "memberOf"):
            return None
        return _on_server_of(row, self._roles.get(_parameter(row, field), []))

    def candidates(self, rows: ResourceQuerySet) -> list[Resource]:
        """The rows that name a dropped database or role, on any server."""
        named = Q(pk__in=[])
        by_field = {"database": self._databases, "owner": self._roles, "role": self._roles}
        for field, dropped in by_field.items():
            for place in ("spec__forProvider", "status__atProvider"):
                named |= Q(**{f"object__{place}__{field}__in": list(dropped)})
        return list(rows.filter(named, group__in=_SQL).order_by("kind", "name"))


def hanging_role(role: Resource, dependent: Resource) -> str:
    """A message that says why the role's deletion would hang, and how to avoid that."""
    dependency = f"owns the {dependent.kind.lower()} {dependent.external_name}"
    if dependent.kind == "Grant":
        dependency = f"has the privileges of {dependent}"
    how = "set its `deletionPolicy` to `Orphan`"
    policies = fields.value_at(role.object, "spec.managementPolicies")
    if role.namespace or policies not in (None, ["*"]):
        how = "leave `Delete` out of its `managementPolicies`"
    return (
        f"{role} {dependency}, which is kept. PostgreSQL does not drop such a role, so the Role's"
        f" deletion would hang. Orphan the Role too: {how}."
    )


def _is(row: Resource, kind: str) -> bool:
    return row.group in _SQL and row.kind == kind


def _parameter(row: Resource, name: str) -> str:
    observed = fields.text(row.object, f"status.atProvider.{name}")
    return observed or fields.text(row.object, f"spec.forProvider.{name}")


def _on_server_of(row: Resource, others: list[Resource]) -> Resource | None:
    return next((other for other in others if _may_share_a_server(row, other)), None)


def _may_share_a_server(one: Resource, other: Resource) -> bool:
    ids = [fields.text(row.object, "status.atProvider.serverId") for row in (one, other)]
    if all(ids):
        return ids[0] == ids[1]
    # Each API group has its own kind of config, so across groups their names prove nothing.
    return one.group != other.group or _config(one) == _config(other)


def _config(row: Resource) -> tuple[str, str]:
    reference = fields.mapping(row.object, "spec.providerConfigRef")
    namespace = row.namespace if reference.get("kind") == "ProviderConfig" else ""
    return namespace, fields.text(reference, "name") or "default"
