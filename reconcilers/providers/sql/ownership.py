"""Which Role or Database resource manages the role or database of its name."""

from collections.abc import Callable
from typing import Any

from reconcilers import Key, Managed, Object, RefusedError
from reconcilers.composition.kinds import CLAIM_NAMESPACE
from reconcilers.providers.postgres import marks
from reconcilers.providers.postgres.marks import Mark
from reconcilers.providers.sql.scope import NamespaceScope
from reconcilers.providers.sql.session import Record, SqlSession
from reconcilers.resource import conditions, crds, meta
from reconcilers.resource.paths import dig


class Owned(Record):
    name: str | None = None
    """Its name on the server."""
    managed: bool = False
    """Whether the resource made or adopted it, as opposed to only observing it."""
    server_id: str | None = None
    """The server's system identifier."""


class Ownership(SqlSession):
    """The base of the Role and Database providers, which mark what they manage with a comment."""

    def mark(self, resource: Managed[Any]) -> Mark:
        """The resource's mark. It has the name and not the uid, so it survives a restore."""
        claims = dig(resource.object, "metadata", "labels", CLAIM_NAMESPACE) or ""
        return Mark(
            f"{marks.SQL}{resource.namespace}/{resource.name}", resource.namespace or claims
        )

    def identity(self, resource: Managed[Any], *, managed: bool) -> dict[str, Any]:
        """The fields of `Owned`."""
        return {
            "provider_config": self.scope.config,
            "name": resource.external_name,
            "managed": managed,
            "server_id": self.server.system_identifier(),
        }

    def has_managed(self, resource: Managed[Any], last: Owned | None) -> bool:
        """Whether the status says that the resource managed it. A manifest cannot set a status."""
        if last is None:
            return False
        if last.is_from_first_release:  # that release took over whatever it found
            return not _only_observes(resource)
        is_same = (last.provider_config, last.name) == (self.scope.config, resource.external_name)
        return is_same and last.managed

    def manages(
        self,
        resource: Managed[Any],
        what: str,
        mark: Mark | None,
        *,
        has_managed: bool,
        check: Callable[[NamespaceScope, str], None],
    ) -> bool:
        """Whether the resource manages the existing role or database.

        False if the resource only asks to observe. Raises `RefusedError` if it may not act.
        """
        ours, name = self.mark(resource), resource.external_name
        if mark is None and has_managed:
            check(self.scope.kept(), name)
            return True
        is_same_claim = mark and (has_managed or mark.namespace in (None, ours.namespace))
        if mark and mark.resource == ours.resource and is_same_claim:
            return True
        check(self.scope, name)
        if _only_observes(resource):
            return False
        if mark and not _is_abandoned(resource, mark):
            raise RefusedError(
                f'{what} "{name}" already exists, and was made for another resource'
                f" ({mark.resource}): choose another external name"
            )
        if not resource.adopting:
            raise RefusedError(
                f'{what} "{name}" already exists, and was not made for this resource: choose'
                f' another external name, or set the annotation {meta.ADOPT}: "true" to take it'
                " over, and to drop it when this resource is deleted"
            )
        return True


def observed_name(target: Object) -> str:
    """The name that a reference resolves to. Empty if the target was refused that name."""
    name, record = meta.external_name(target), dig(target, "status", "atProvider")
    is_refused = (
        conditions.find(target, conditions.READY).get("reason") == conditions.REFUSED.reason
    )
    return name if record and record.get("name", name) == name and not is_refused else ""


def _only_observes(resource: Managed[Any]) -> bool:
    return not (resource.may("Create") or resource.may("Update") or resource.may("Delete"))


def _is_abandoned(resource: Managed[Any], mark: Mark) -> bool:
    """Whether the mark's resource, in the same namespace, is gone or has another external name."""
    prefix = f"{marks.SQL}{resource.namespace}/"
    if not mark.resource.startswith(prefix):
        return False
    obj, key = resource.object, Key(resource.namespace, mark.resource.removeprefix(prefix))
    if key.name == resource.name or not _is_resource_name(key.name):
        return True
    kind = crds.kind_of(obj["apiVersion"], obj["kind"], namespaced=bool(resource.namespace))
    other = resource.cluster.find(kind, key)
    return other is None or meta.external_name(other) != resource.external_name


def _is_resource_name(name: str) -> bool:
    """Whether the name is safe in a URL. A database's owner can write anything in a mark."""
    return name[:1].isalnum() and name.replace("-", "").replace(".", "").isalnum()
