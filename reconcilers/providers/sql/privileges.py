"""Keeps the privileges that a Grant or a DefaultPrivileges lists.

Several resources may give one role privileges on one object, so none can revoke all that it does
not list. Each records in its status what it stands for, and revokes what drops out of that record.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from reconcilers import Managed, Model, Observation
from reconcilers.providers.sql.acl import Access, Target
from reconcilers.providers.sql.session import AbsentError, Session

P = TypeVar("P", bound=Model)


class Granted(Model):
    on: Target
    privileges: list[str]
    with_option: bool = False


class Observed(Model):
    granted: list[Granted] = []
    """What this resource has granted, and revokes when it is narrowed or deleted."""


@dataclass(frozen=True)
class _Step:
    """`privileges` are to be granted or revoked. With `option`, a revocation takes only that."""

    target: Target
    privileges: list[str]
    revoke: bool
    option: bool

    def __str__(self) -> str:
        what = ", ".join(self.privileges)
        if self.revoke:
            what = f"the option on {what}" if self.option else what
            return f'revoke {what} on {self.target} from "{self.target.role}"'
        return f'grant {what} on {self.target} to "{self.target.role}"'


class Privileges(Session, ABC, Generic[P]):
    @abstractmethod
    def wanted(self, parameters: P) -> list[Granted]:
        """Raises ValueError for parameters that make no sense together."""

    def other_drift(self, parameters: P) -> str:
        return ""

    def repair_other_drift(self, parameters: P) -> None:
        return

    def observe(self, resource: Managed[P]) -> Observation:
        self._seen: dict[Target, Access | None] = {}
        self._recorded = (resource.at_provider or Observed()).granted
        if resource.deleting:
            with suppress(ValueError):  # an edit that was refused has granted nothing
                self._recorded = [*self._recorded, *self.wanted(resource.parameters)]
            self._wanted = []
            return Observation(exists=any(self._steps()))
        self._wanted = self.wanted(resource.parameters)
        steps = list(self._steps())
        stale = [old for old in self._recorded if any(self._revocations(old))]
        record = Observed(granted=[*stale, *self._wanted])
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

    def access(self, target: Target) -> Access:
        return Access(self.enter(target.database or self.server.database), target)

    def prepare(self, access: Access) -> None:
        """Two sessions that change one access list at once would fail each other."""
        access.server.lock("privileges")
        if access.owner:
            self.act_for(access.server, access.owner)

    def _converge(self) -> None:
        """Revokes first: a grant that fails must not keep a narrowing from taking effect."""
        for old in self._recorded:
            for step in self._revocations(old):
                self._take(step)
        self._seen.clear()  # a revocation on a table reaches its columns too
        for step in list(self._grants()):
            self._take(step)
        self._seen.clear()
        if left := next(self._steps(), None):  # for some refusals the server only warns
            raise self.powerless(str(left))

    def _take(self, step: _Step) -> None:
        access = self.access(step.target)
        self.prepare(access)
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

    def _held(self, target: Target) -> dict[str, bool]:
        if target not in self._seen:
            self._seen[target] = None
            with suppress(AbsentError):
                self._seen[target] = self.access(target)
        access = self._seen[target]
        return access.held if access else {}
