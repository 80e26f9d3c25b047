"""Undoing a pass whose managed resource was deleted in spite of its new finalizer.

No later pass can do it, since only the object said what to delete. Only what this pass created is
deleted, and that is new and empty.
"""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from reconcilers.managed.provider import External, Managed, RefusedError, Result
from reconcilers.managed.session import ProviderSession
from reconcilers.runtime.reconciled_object import ReconciledObject

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 5.0


@dataclass
class Rollback:
    """What a pass has begun. The pass fills it in as it goes."""

    resource: Managed[Any]
    _: KW_ONLY
    deletes: bool = False
    """Create was called, and the policies let the external resource go."""
    is_expected: bool = False
    """Create has not failed, so a resource that is not found may only be slow to appear."""

    def note(self, created: object) -> None:
        """Keeps what create returned, by which observe may have to find the resource."""
        if isinstance(created, Result):
            self.resource = replace(
                self.resource,
                external_name=created.external_name or self.resource.external_name,
                at_provider=created.at_provider,
            )

    def run(
        self, subject: ReconciledObject, external: Callable[[], External[Any]], timeout: float
    ) -> None:
        resource = replace(self.resource, deleting=True)
        name = resource.external_name or "(its name is unknown)"
        try:
            with closing(ProviderSession(subject.run, timeout)) as calls:
                if self.deletes:
                    calls.connect(external, resource)
                    end = min(time.monotonic() + timeout, subject.run.deadline())
                    self._delete(calls, resource, end)
                    subject.normal("DeletedExternalResource", f"Deleted {name}: its owner has gone")
                calls.hook("release", external, lambda: resource)
        except Exception as error:
            subject.warning(
                "LeakedExternalResource",
                f"The resource was deleted while it was being set up. Look for {name}, and remove"
                f" what was made for it by hand: {subject.explain(error)}",
            )

    def _delete(self, calls: ProviderSession, resource: Managed[Any], end: float) -> None:
        """Deletes until observe finds nothing. Raises the last obstacle once the time is up."""
        pause, is_awaited = _FIRST_PAUSE, self.is_expected
        while True:
            obstacle: Exception = TimeoutError("it was not seen to go")
            try:
                if calls.call(lambda: calls.external.observe(resource)).exists:
                    is_awaited = False
                    calls.call(lambda: calls.external.delete(resource))
                elif not is_awaited:
                    return
            except RefusedError:
                return
            except Exception as error:
                obstacle = error
            if time.monotonic() + pause >= end:
                raise obstacle
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
