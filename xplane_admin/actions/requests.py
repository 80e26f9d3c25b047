"""An action request, and the plan that is made from it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

import orjson

from xplane_admin.actions.models import ActionTarget, Outcome, SkipCode, Verb

MAX_TARGETS = 5000


@dataclass(frozen=True)
class ActionRequest:
    """What a user asks for. Give exactly one of `resource`, `resources`, `filter` and `undoes`."""

    verb: Verb
    resource: UUID | None = None
    resources: Sequence[UUID] = ()
    filter: Mapping[str, str] | None = None
    """The filters of the resource lists. A problem group is `{"problem": id}`."""
    pinned: Sequence[UUID] = ()
    """The ids that a preview of `filter` found. If given, they replace the filter's matches."""
    undoes: UUID | None = None
    """The id of the pause to undo. The verb must be `resume`."""
    tree: bool = False
    """Whether to include everything that the chosen resources bind or compose."""
    uids: Mapping[UUID, str] = field(default_factory=dict)
    """The expected uids, by id. A mismatch is a conflict for `resource`, and otherwise a skip."""
    limit: int | None = None
    """The most targets to act on. Skipped targets do not count."""
    after: UUID | None = None
    """An action's id. Objects that it, or an earlier action in its chain, handled are left out."""

    @property
    def choice(self) -> str:
        """A digest that is equal for two requests that choose their objects in the same way."""
        return digest_of([self.resource, sorted(set(self.resources)), self.filter, self.tree])


@dataclass(frozen=True)
class ActionPlan:
    """What a request would do. The targets are unsaved, in order, and either pending or skipped."""

    request: ActionRequest
    targets: Sequence[ActionTarget]
    remaining: int = 0
    """How many more targets there would be without the limit."""
    taken: int = 0
    """How many objects were left out because of `after`."""
    not_permitted: int = 0
    """How many were left out because the user may see them but not act on them."""
    stale: bool = False
    """Whether any target was chosen from a stale row of the mirror."""

    @property
    def verb(self) -> Verb:
        return self.request.verb

    @property
    def tree(self) -> bool:
        return self.request.tree

    @property
    def pending(self) -> list[ActionTarget]:
        return [target for target in self.targets if target.outcome == Outcome.PENDING]

    @property
    def deleting(self) -> list[UUID]:
        """The resources whose deletion this resume lets go ahead."""
        return [target.resource_id for target in self.targets if target.deleting]

    @property
    def withdraws(self) -> bool:
        """Whether this undo covers objects that were paused before the undone action. They stay
        paused, but no longer on that action's account: see `overlapping_pauses`."""
        return any(target.skip_code == SkipCode.PAUSED_BEFORE for target in self.targets)

    @property
    def digest(self) -> str:
        """Identifies the plan for its confirmation. Covers each target's uid, server, owner and
        outcome, and the changes that a resume would let go ahead."""
        targets = {
            t.resource_id: (t.uid, t.server, t.owner_namespace, t.outcome, t.waiting)
            for t in self.targets
        }
        return digest_of([self.verb, self.request.undoes, targets])


def digest_of(value: object) -> str:
    options = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS
    return hashlib.sha256(orjson.dumps(value, option=options)).hexdigest()[:32]
