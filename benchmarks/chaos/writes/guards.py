"""One guard of each reconciler, taken out to show that the check can fail."""

import uuid
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from unittest import mock

from benchmarks.chaos import guards
from benchmarks.chaos.writes import trials
from benchmarks.chaos.writes.faults import Fault
from benchmarks.chaos.writes.harness import ControlPlane
from benchmarks.chaos.writes.scenarios import SCENARIOS
from reconcilers.composition.composite import composed_metadata
from reconcilers.composition.composite.applier import ComposedResourceApplier
from reconcilers.composition.rendering.render import Rendering
from reconcilers.providers.postgres.server import Server


@dataclass(frozen=True)
class Guard:
    remove: Callable[[], None]
    scenario: str
    write: str
    """Part of the write after which a crash needs this guard."""

    def failures_without(self, plane: ControlPlane) -> list[str]:
        """What goes wrong without the guard. A run with no fault must still be right."""
        self.remove()
        try:
            baseline = trials.run_baseline(plane, SCENARIOS[self.scenario])
            write = next(write for write in baseline.writes if self.write in write.what)
            return trials.run_with_faults(
                plane, [baseline], [Fault.AFTER], lambda writes: [w for w in writes if w == write]
            ).failures
        finally:
            mock.patch.stopall()


def _transaction() -> None:
    mock.patch.object(Server, "transaction", return_value=nullcontext()).start()


def _names_known_in_advance() -> None:
    """Removes both guards, as either is enough: a name is derived, and is saved before its use."""
    sync = ComposedResourceApplier.sync

    def saving_last(applier: ComposedResourceApplier, rendering: Rendering) -> None:
        with mock.patch.object(applier, "save_references") as save:
            sync(applier, rendering)
        applier.save_references(*save.call_args.args)

    def random_name(prefix: str, *_: object) -> str:
        return prefix + uuid.uuid4().hex[:12]

    mock.patch.object(ComposedResourceApplier, "sync", saving_last).start()
    mock.patch.object(composed_metadata, "generated_name", random_name).start()


GUARDS = {
    "a resource's derived name": Guard(
        guards.GUARDS["stable-names"], "classic", "/databaseinstances"
    ),
    "the transaction that marks a role": Guard(_transaction, "classic", "CREATE ROLE"),
    "composed resources' names known in advance": Guard(
        _names_known_in_advance, "composed", "/roles/"
    ),
}
