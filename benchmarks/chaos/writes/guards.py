"""One guard of each loop, taken out to show that the check can fail."""

import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from unittest import mock

from benchmarks.chaos import guards
from benchmarks.chaos.writes import trials
from benchmarks.chaos.writes.faults import Fault
from benchmarks.chaos.writes.scenarios import SCENARIOS
from benchmarks.chaos.writes.stage import Plane
from reconcilers.composition.composite import children
from reconcilers.composition.composite.applier import ComposedResourceApplier
from reconcilers.composition.rendering.render import Rendering
from reconcilers.providers.postgres.server import Server


@dataclass(frozen=True)
class Guard:
    remove: Callable[[], None]
    scenario: str
    write: str
    """Part of the write after which a crash needs this guard."""

    def missed(self, plane: Plane) -> list[str]:
        """What goes wrong without it. A run with no fault must still be right."""
        self.remove()
        try:
            baseline = trials.undisturbed(plane, SCENARIOS[self.scenario])
            write = next(write for write in baseline.writes if self.write in write.what)
            return trials.disturb(
                plane, [baseline], [Fault.AFTER], lambda writes: [w for w in writes if w == write]
            ).failures
        finally:
            mock.patch.stopall()


def _transaction() -> None:
    mock.patch.object(Server, "transaction", return_value=nullcontext()).start()


def _known_children() -> None:
    """Two guards, as either is enough: a child's name is derived, and is saved before its use."""
    sync = ComposedResourceApplier.sync

    def saving_last(applier: ComposedResourceApplier, rendering: Rendering) -> None:
        with mock.patch.object(applier, "save_references") as save:
            sync(applier, rendering)
        applier.save_references(*save.call_args.args)

    def random_name(prefix: str, *_: object) -> str:
        return prefix + uuid.uuid4().hex[:12]

    mock.patch.object(ComposedResourceApplier, "sync", saving_last).start()
    mock.patch.object(children, "generated_name", random_name).start()


GUARDS = {
    "a resource's derived name": Guard(
        guards.GUARDS["stable-names"], "classic", "/databaseinstances"
    ),
    "the transaction that marks a role": Guard(_transaction, "classic", "CREATE ROLE"),
    "children's names known in advance": Guard(_known_children, "composed", "/roles/"),
}
