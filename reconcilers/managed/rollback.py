"""Undoing a reconcile whose managed resource was deleted just as its finalizer was added.

No later reconcile can clean up, because only the deleted object said what to delete. The rollback
deletes only what this reconcile created, which is new and empty.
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
    """What a reconcile has started and may have to undo. The reconcile fills it in as it goes."""

    resource: Managed[Any]
    _: KW_ONLY
    deletes: bool = False
    """Create was called, and the policies allow deleting the external resource."""
    is_expected: bool = False
    """Create has not failed, so a resource that is not found may only be slow to appear."""

    def note(self, created: object) -> None:
        """Keeps what create returned, since observe may need it to find the resource."""
        if isinstance(created, Result):
            self.resource = replace(
                self.resource,
                external_name=created.external_name or self.resource.external_name,
                at_provider=created.at_provider,
            )

    def run(
        self, managed: ReconciledObject, external: Callable[[], External[Any]], timeout: float
    ) -> None:
        resource = replace(self.resource, deleting=True)
        name = resource.external_name or "(its name is unknown)"
        try:
            with closing(ProviderSession(managed.context, external, timeout)) as session:
                if self.deletes:
                    session.connect(resource)
                    end = min(time.monotonic() + timeout, managed.context.deadline())
                    self._delete(session, resource, end)
                    managed.normal("DeletedExternalResource", f"Deleted {name}: its owner has gone")
                session.hook("release", lambda: resource)
        except Exception as error:
            managed.warning(
                "LeakedExternalResource",
                f"The resource was deleted while it was being set up. Look for {name}, and remove"
                f" what was made for it by hand: {managed.explain(error)}",
            )

    def _delete(self, session: ProviderSession, resource: Managed[Any], end: float) -> None:
        """Deletes until observe finds nothing. Raises the last error once the time is up."""
        pause, is_awaited = _FIRST_PAUSE, self.is_expected
        while True:
            last_error: Exception = TimeoutError("it was not seen to go")
            try:
                if session.call("observe", resource).exists:
                    is_awaited = False
                    session.call("delete", resource)
                elif not is_awaited:
                    return
            except RefusedError:
                return
            except Exception as error:
                last_error = error
            if time.monotonic() + pause >= end:
                raise last_error
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
