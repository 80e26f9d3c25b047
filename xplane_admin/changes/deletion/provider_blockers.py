"""What stops a provider before it gets to delete a managed resource."""

from xplane_admin.analysis.diagnosis.causes import Code
from xplane_admin.analysis.objects import adoption, external
from xplane_admin.changes.recovery import interrupted_creates
from xplane_admin.mirror.models import Resource

_NO_CONNECTION = (Code.CANNOT_CONNECT, Code.CREDENTIALS_REFUSED)


def of(row: Resource) -> str:
    """The words that follow the resource's name in a blocker, or "" if nothing is in the way."""
    code, message = row.facts.get("cause", ("", ""))
    if code == Code.POLICY_REFUSED:
        return (
            "has managementPolicies that its provider refuses. Its deletion waits for new ones,"
            " which decide what becomes of its external resource."
        )
    # A provider that is to keep the external resource lets go before it connects.
    if external.fate(row.object) == "orphaned":
        return ""
    # Our own reconciler gives up an adoption when the resource is deleted.
    gives_up = row.resource_kind.ours and adoption.is_waiting(row.object)
    if not gives_up and interrupted_creates.is_interrupted(row):
        return "has an interrupted create. Its deletion waits until that is recovered."
    if code in _NO_CONNECTION or (code == Code.EXTERNAL_ERROR and "observe failed" in message):
        return "cannot be observed by its provider. Its deletion waits until that error is fixed."
    return ""
