"""What a user asks for, and what that comes to."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

import orjson

from xplane_admin.actions.models import ActionTarget, Outcome, SkipCode, Verb

MAX_TARGETS = 5000


@dataclass(frozen=True)
class ActionRequest:
    """Give exactly one of `resource`, `resources`, `filter` and `undoes`."""

    verb: Verb
    resource: UUID | None = None
    resources: Sequence[UUID] = ()
    filter: Mapping[str, str] | None = None
    """Those of the resource lists. A problem group is `{"problem": id}`."""
    pinned: Sequence[UUID] = ()
    """What a preview of `filter` found. It stands in for what the filter would find by now."""
    undoes: UUID | None = None
    """A pause, for the verb `resume`."""
    tree: bool = False
    """Also all that they bind or compose."""
    uids: Mapping[UUID, str] = field(default_factory=dict)
    """By id. Another uid is a conflict for `resource`, and is skipped among others."""
    limit: int | None = None
    """Only so many, of those that would not be skipped."""
    after: UUID | None = None
    """Leaves out what that action took, and the actions that it came after."""

    @property
    def choice(self) -> str:
        """The same for two orders that ask for the same objects in the same way."""
        return digest_of([self.resource, sorted(set(self.resources)), self.filter, self.tree])


@dataclass(frozen=True)
class ActionPlan:
    """What an order would do. Its targets are unsaved, in order, and either pending or skipped."""

    order: ActionRequest
    targets: Sequence[ActionTarget]
    remaining: int = 0
    """How many more there would be to act on without the limit."""
    taken: int = 0
    """How many were left out for `after`."""
    not_permitted: int = 0
    """How many were left out because the user may see them but not act on them."""
    stale: bool = False
    """Some were chosen from a stale copy."""

    @property
    def verb(self) -> Verb:
        return self.order.verb

    @property
    def tree(self) -> bool:
        return self.order.tree

    @property
    def pending(self) -> int:
        return sum(target.outcome == Outcome.PENDING for target in self.targets)

    @property
    def deleting(self) -> list[UUID]:
        """The resources whose deletion this resume lets go ahead."""
        return [target.resource_id for target in self.targets if target.deleting]

    @property
    def withdraws(self) -> bool:
        """Whether this undo lifts its pause's hold on objects that were paused before it."""
        return any(target.skip_code == SkipCode.PAUSED_BEFORE for target in self.targets)

    @property
    def digest(self) -> str:
        """Changes with the objects, where and whose they are, which of them are skipped, and what
        a resume would let go ahead."""
        targets = {
            t.resource_id: (t.uid, t.server, t.owner_namespace, t.outcome, t.waiting)
            for t in self.targets
        }
        return digest_of([self.verb, self.order.undoes, targets])


def digest_of(value: object) -> str:
    options = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS
    return hashlib.sha256(orjson.dumps(value, option=options)).hexdigest()[:32]
