"""Keeps the privileges that a Grant or a DefaultPrivileges lists.

Several resources may give one role privileges on one object, so none can revoke all that it does
not list. Each records in its status what it granted, and revokes only what is in that record and
not in its spec.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from reconcilers import Managed, Model, Observation, RefusedError
from reconcilers.providers.sql.acl import PrivilegeTarget, TargetAcl
from reconcilers.providers.sql.scope import AbsentError, NamespaceScope, UndecidedError
from reconcilers.providers.sql.session import Record, SqlSession

P = TypeVar("P", bound=Model)


class Granted(Model):
    on: PrivilegeTarget
    privileges: list[str]
    with_option: bool = False
    kept: bool = False
    """Its namespace does not own what this names, but it was granted before that was checked."""

    def covers(self, other: "Granted") -> bool:
        is_wider = other.with_option and not self.with_option
        return not is_wider and {*other.privileges} <= {*self.privileges}


class Observed(Record):
    granted: list[Granted] = []
    """What this resource has granted, and revokes when it is narrowed or deleted."""


@dataclass(frozen=True)
class _Step:
    """`privileges` are to be granted or revoked. With `option`, a revocation takes only that."""

    target: PrivilegeTarget
    privileges: list[str]
    revoke: bool
    option: bool

    def __str__(self) -> str:
        what = ", ".join(self.privileges)
        if self.revoke:
            what = f"the option on {what}" if self.option else what
            return f'revoke {what} on {self.target} from "{self.target.role}"'
        return f'grant {what} on {self.target} to "{self.target.role}"'


class Privileges(SqlSession, ABC, Generic[P]):
    """The base of the Grant and DefaultPrivileges providers."""

    @abstractmethod
    def wanted(self, parameters: P) -> list[Granted]:
        """The privileges that the parameters ask for. Raises ValueError if they conflict."""

    def other_drift(self, parameters: P) -> str:
        return ""

    def repair_other_drift(self, parameters: P) -> None:
        return

    def observe(self, resource: Managed[P]) -> Observation:
        self._seen: dict[PrivilegeTarget, TargetAcl | None] = {}
        self._recorded = (resource.at_provider or Observed()).granted
        with self.keeping_status(resource):
            self._kept = self._kept_before(resource.at_provider)
            if resource.deleting:
                return self._observe_deletion(resource.parameters)
            self._wanted = [self._scoped(new) for new in self.wanted(resource.parameters)]
        steps = list(self._steps())
        stale = [
            old.model_copy(update={"kept": self._kept.get(old.on) == old})
            for old in self._recorded
            if any(self._revocations(old))
        ]
        record = Observed(provider_config=self.scope.config, granted=[*stale, *self._wanted])
        missing = any(not step.revoke for step in steps)
        held = any(set(g.privileges) & self._held(g.on).keys() for g in self._wanted)
        if not (held or stale):
            return Observation(exists=False, at_provider=record)
        diff = f"must {steps[0]}" if steps else self.other_drift(resource.parameters)
        return Observation(
            exists=True,
            ready=not missing,
            message=diff if missing else "",
            up_to_date=not diff,
            diff=diff,
            at_provider=record,
        )

    def create(self, resource: Managed[P]) -> None:
        self.update(resource)

    def update(self, resource: Managed[P]) -> None:
        self._converge()
        self.repair_other_drift(resource.parameters)

    def delete(self, resource: Managed[P]) -> None:
        self._converge()

    def access(self, target: PrivilegeTarget) -> TargetAcl:
        """The target's ACL. Always get it here: this refuses a target that is out of scope."""
        return self._access(self.scope.kept(when=target in self._kept), target)

    def prepare_to_change(self, access: TargetAcl) -> None:
        """Takes a lock and joins the owner's role. Concurrent changes to one ACL would fail."""
        access.server.lock("privileges")
        if access.owner:
            self.act_for(access.server, access.owner)

    def _access(self, scope: NamespaceScope, target: PrivilegeTarget) -> TargetAcl:
        if target.role != "public":
            scope.check_role(target.role)
        if target.created_by:
            scope.check_role(target.created_by)
        elif target.object_type == "role":
            scope.check_role(target.name)
        elif target.object_type == "database":
            scope.check_database(target.name)
        if not target.database:
            return TargetAcl(self.server, target)
        server = self.session_on(target.database, was_kept=scope.is_kept)
        scope.check_database(target.database)
        access = TargetAcl(server, target)
        if target.created_by:  # these reach only what that role makes
            return access
        if target.object_type == "schema":
            scope.check_schema(server, target.name)
        elif access.owner == server.user and target.object_type in ("table", "column", "sequence"):
            scope.check_schema(server, target.in_schema)
        else:
            scope.check_owner_of(str(target), access.owner)
        return access

    def _kept_before(self, last: Observed | None) -> dict[PrivilegeTarget, Granted]:
        if last is None or not self.scope.namespace:
            return {}
        if not last.is_from_first_release:
            is_valid = last.provider_config == self.scope.config
            return {old.on: old for old in last.granted if old.kept and is_valid}
        kept = {}
        for old in last.granted:  # that release also listed grants that had failed
            try:
                held = self._access(self.scope.kept(), old.on).held
            except UndecidedError:
                raise
            except (AbsentError, RefusedError):
                continue
            if held.keys() & old.privileges:
                kept[old.on] = old
        return kept

    def _scoped(self, new: Granted) -> Granted:
        """Checks the grant's scope, or raises RefusedError. A kept grant can only be narrowed."""
        was_kept = new.on in self._kept and self._kept[new.on].covers(new)

        def check(scope: NamespaceScope) -> None:
            self._seen[new.on] = self._access(scope, new.on)

        try:
            is_kept = self.narrowest_scope(check, was_kept=was_kept).is_kept
        except AbsentError:
            is_kept = was_kept
        if not is_kept:
            self._kept.pop(new.on, None)
        return new.model_copy(update={"kept": is_kept})

    def _observe_deletion(self, parameters: P) -> Observation:
        self._wanted = []
        with suppress(ValueError):  # an edit that was refused has granted nothing
            unrecorded = [new for new in self.wanted(parameters) if new.on not in self._kept]
            self._recorded = [*self._recorded, *unrecorded]
        return Observation(exists=any(self._steps()))

    def _converge(self) -> None:
        """Revokes first: a grant that fails must not keep a narrowing from taking effect."""
        for old in self._recorded:
            for step in self._revocations(old):
                self._execute(step)
        self._seen.clear()  # a revocation on a table reaches its columns too
        for step in list(self._grants()):
            self._execute(step)
        self._seen.clear()
        if left := next(self._steps(), None):  # for some refusals the server only warns
            raise self.lacks_privileges(str(left))

    def _execute(self, step: _Step) -> None:
        access = self.access(step.target)
        self.prepare_to_change(access)
        if step.revoke:
            access.revoke(step.privileges, only_option=step.option)
        else:
            access.grant(step.privileges, option=step.option)

    def _steps(self) -> Iterator[_Step]:
        for old in self._recorded:
            yield from self._revocations(old)
        yield from self._grants()

    def _grants(self) -> Iterator[_Step]:
        for new in self._wanted:
            held = self._held(new.on)
            if lacking := [
                name
                for name in new.privileges
                if name not in held or (new.with_option and not held[name])
            ]:
                yield _Step(new.on, lacking, revoke=False, option=new.with_option)

    def _revocations(self, old: Granted) -> Iterator[_Step]:
        held = self._held(old.on)
        kept = {n: g.with_option for g in self._wanted if g.on == old.on for n in g.privileges}
        if dropped := [name for name in old.privileges if name in held and name not in kept]:
            yield _Step(old.on, dropped, revoke=True, option=False)
        narrowed = [name for name in old.privileges if held.get(name) and kept.get(name) is False]
        if old.with_option and narrowed:
            yield _Step(old.on, narrowed, revoke=True, option=True)

    def _held(self, target: PrivilegeTarget) -> dict[str, bool]:
        if target not in self._seen:
            self._seen[target] = None
            with suppress(AbsentError, RefusedError):  # neither has anything of ours to revoke
                self._seen[target] = self.access(target)
        access = self._seen[target]
        return access.held if access else {}
