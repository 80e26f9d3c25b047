"""Decides whether an external resource that was not found may be created.

The state is kept in annotations, because a restore from backup drops the status.
"""

from enum import StrEnum
from typing import Any, NoReturn

from reconcilers.managed import status
from reconcilers.managed.declaration import ManagedDeclaration
from reconcilers.managed.provider import Managed, Observation
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError


class DataState(StrEnum):
    """The values of the annotation `meta.DATA_STATE`."""

    PRESENT = "present"
    MISSING = "missing"
    """The loss was reported while unconfirmed, so a later confirmation applies to this loss."""
    RECREATING = "recreating"
    """A person confirmed. Create may be tried until the resource is Ready again."""


def guard(
    declared: ManagedDeclaration[Any],
    managed: ReconciledObject,
    resource: Managed[Any],
    seen: Observation,
) -> None:
    """Fails the reconcile if a create would replace lost data or a failed adoption."""
    holds = declared.holds_data
    holds_data = holds(resource.parameters) if callable(holds) else holds
    data = _DataGuard(managed, resource)
    if seen.exists:
        if holds_data:
            data.found(ready=seen.ready)
        return
    if holds_data:
        data.not_found()
    if resource.may("Create") or resource.adopting:
        _refuse_adoption(managed, resource, assigns_external_name=declared.assigns_external_name)


def _fail(managed: ReconciledObject, synced: Condition, message: str) -> NoReturn:
    """Ends the reconcile, with Ready and Synced both saying why nothing may be created."""
    status.set_not_ready(managed, Condition(conditions.READY, False, synced.reason, message))
    raise StepError(synced.reason, message, synced=synced)


def _refuse_adoption(
    managed: ReconciledObject, resource: Managed[Any], *, assigns_external_name: bool
) -> None:
    """Raises if the managed resource was meant to adopt an existing external resource."""
    name, annotations = resource.external_name, meta.annotations(managed.obj)
    if annotations.get(meta.ADOPT, "false") not in ("true", "false"):
        _fail(
            managed,
            conditions.NOTHING_TO_ADOPT,
            f'nothing was created: the annotation {meta.ADOPT} must be "true" or "false"',
        )
    # If the external system assigns names and no create has succeeded, a person set this name.
    is_user_supplied = (
        assigns_external_name
        and name
        and meta.CREATE_SUCCEEDED not in annotations
        and annotations.get(meta.DATA_STATE) != DataState.RECREATING
    )
    to_remove = [meta.ADOPT] * resource.adopting + [meta.EXTERNAL_NAME] * bool(is_user_supplied)
    if to_remove:
        _fail(
            managed,
            conditions.NOTHING_TO_ADOPT,
            f'nothing to adopt: no external resource "{name}" was found, and none was created.'
            f" Correct the annotation {meta.EXTERNAL_NAME}. To create a new one instead, remove"
            f" {' and '.join(to_remove)}",
        )


class _DataGuard:
    """Keeps a resource that holds data from being replaced by an empty one without consent."""

    def __init__(self, managed: ReconciledObject, resource: Managed[Any]) -> None:
        self._managed = managed
        self._resource = resource

    def found(self, *, ready: bool) -> None:
        """Records that the resource exists. Call it before Ready is saved, in case of a crash."""
        if self._state == DataState.MISSING and self._is_confirmed:  # a restore came first
            self._save(DataState.PRESENT, remove_confirmation=True)
        elif ready or self._has_been_ready():
            self._save(DataState.PRESENT)
            self._remove_early_confirmation()

    def not_found(self) -> None:
        """Raises, unless there was no data to lose or a person has confirmed this loss."""
        if not self._has_been_ready():
            return
        if self._state != DataState.MISSING:
            self._remove_early_confirmation()
            self._save(DataState.PRESENT if self._is_confirmed else DataState.MISSING)
        elif self._is_confirmed and self._resource.may("Create") and not self._resource.adopting:
            self._save(DataState.RECREATING, remove_confirmation=True)
            self._managed.warning(
                "RecreatingExternalResource", "Creating a new, empty resource, as was confirmed"
            )
            return
        _fail(
            self._managed,
            conditions.EXTERNAL_MISSING,
            "the external resource does not exist, but it has been Ready and may have held data."
            " Restore it, or check that the provider's config and the external name still point"
            f" to it. {self._how_to_confirm()}",
        )

    @property
    def _state(self) -> str | None:
        return meta.annotations(self._managed.obj).get(meta.DATA_STATE)

    @property
    def _is_confirmed(self) -> bool:
        return meta.annotations(self._managed.obj).get(meta.RECREATE) == "true"

    def _has_been_ready(self) -> bool:
        ready = conditions.find(self._managed.obj, conditions.READY)
        if ready.get("status") == "True":
            return True
        if self._state:
            return self._state != DataState.RECREATING
        # The annotation was removed, or the kind did not declare its data at the time. Only a
        # resource that exists is Unavailable with a message, and a new one is Creating instead.
        was_there = ready.get("reason") == conditions.UNAVAILABLE.reason and ready.get("message")
        return ready.get("reason") == conditions.EXTERNAL_MISSING.reason or bool(
            was_there and not self._resource.is_half_created
        )

    def _remove_early_confirmation(self) -> None:
        """Removes a confirmation that was set before any loss, but only the first time.

        A confirmation that comes back is in a manifest that some tool keeps applying. If it were
        removed again at the next loss, the tool's next apply would seem to confirm that loss.
        """
        was_removed = meta.RECREATE_REMOVED in meta.annotations(self._managed.obj)
        if self._is_confirmed and not was_removed:
            self._save(DataState.PRESENT, remove_confirmation=True)
            self._managed.warning(
                "IgnoredRecreate", f"Removed {meta.RECREATE}: it counts only after a loss is shown"
            )

    def _save(self, state: DataState, *, remove_confirmation: bool = False) -> None:
        changes: dict[str, str | None] = {} if state == self._state else {meta.DATA_STATE: state}
        if remove_confirmation:
            changes |= {meta.RECREATE: None, meta.RECREATE_REMOVED: "true"}
        if changes:
            with self._managed.step("CannotUpdateManagedResource", "cannot save its annotations"):
                self._managed.patch(metadata={"annotations": changes})

    def _how_to_confirm(self) -> str:
        steps = []
        if not self._resource.may("Create"):
            steps.append("add Create to spec.managementPolicies")
        if self._resource.adopting:
            steps.append(f"remove the annotation {meta.ADOPT}")
        if self._state != DataState.MISSING:
            steps.append(f"remove {meta.RECREATE}, which was set before the loss")
        steps.append(f'set the annotation {meta.RECREATE}: "true" on the managed resource')
        return f"To create a new, empty one instead, {', then '.join(steps)}"
