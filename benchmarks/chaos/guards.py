"""Guards that a run can take out of its own processes, to show that its checks can fail."""

import uuid
from collections.abc import Callable
from typing import Any
from unittest import mock

from reconcilers.claims import class_binding, reconciler
from reconcilers.resource.keys import Key, Object
from reconcilers.runtime import queue


def _exclusion() -> None:
    """A key that is added during its reconcile is handed out again at once."""
    check = "if call('ZSCORE', 'running', item) then"
    if queue._SCRIPT.count(check) != 1:
        raise LookupError("queue.lua no longer has the check that this removes")
    queue._SCRIPT = queue._SCRIPT.replace(check, "if false then")


def _refill() -> None:
    """The dispatcher does not notice that Redis has lost the queue."""
    tick = queue.Queue.tick

    def never_lost(*arguments: Any, **options: Any) -> queue.Tick:
        return tick(*arguments, **options)._replace(lost=False)

    mock.patch.object(queue.Queue, "tick", never_lost).start()


def _stable_names() -> None:
    """A classic claim's reconcile cannot find the resource that an interrupted one created."""
    stable = class_binding.provisioned_key

    def fresh(claim: Object) -> Key:
        return stable({**claim, "metadata": claim["metadata"] | {"uid": str(uuid.uuid4())}})

    for module in (reconciler, class_binding):
        mock.patch.object(module, "provisioned_key", fresh).start()


GUARDS: dict[str, Callable[[], None]] = {
    "exclusion": _exclusion,
    "refill": _refill,
    "stable-names": _stable_names,
}
