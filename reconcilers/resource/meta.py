"""Object metadata: well-known annotations and labels, finalizers, owners and times."""

from datetime import UTC, datetime

from reconcilers.resource.keys import Key, Object

EXTERNAL_NAME = "crossplane.io/external-name"
CREATE_PENDING = "crossplane.io/external-create-pending"
CREATE_SUCCEEDED = "crossplane.io/external-create-succeeded"
CREATE_FAILED = "crossplane.io/external-create-failed"
PAUSED = "crossplane.io/paused"
POLL_INTERVAL = "crossplane.io/poll-interval"
RECONCILE_REQUESTED = "crossplane.io/reconcile-requested-at"
DEFAULT_CLASS = "resourceclass.crossplane.io/is-default-class"
REFERENCES = "xplane-admin.dev/references"
"""On a CRD: the kind that each reference field points to, as JSON."""
ADOPT = "xplane-admin.dev/adopt"
"""With "true": the managed resource takes over an existing external resource, and creates none."""
RECREATE = "xplane-admin.dev/recreate"
"""With "true": a person confirms that a missing external resource may be created again, once."""
RECREATE_REMOVED = "xplane-admin.dev/recreate-removed"
"""Records that the managed reconciler has removed `RECREATE` from this object before."""
DATA_STATE = "xplane-admin.dev/data"
"""On a managed resource that holds data: whether the data is present, missing or recreating."""
CHOSEN_CLASS = "xplane-admin.dev/chosen-class"
"""On a classic claim: the name of the class that the controller, and not a user, put in it."""
CLAIMED_WITH = "xplane-admin.dev/claimed-with"
"""On a classic resource: a digest of each field that its claim had when it was made or bound."""
MADE_FOR = "xplane-admin.dev/made-for"
"""The label on a classic resource that stands for the kind, namespace and name of its claim."""
IN_USE_BY = "xplane-admin.dev/in-use-by"
"""On an object that a Usage protects: the message with which its deletion is refused."""

COMPOSITE = "crossplane.io/composite"
"""The label that names the outermost composite."""
SET_BY_THE_SERVER = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")

MANAGED_BY = "app.kubernetes.io/managed-by"
MANAGER = "xplane-admin"

NEVER = datetime.min.replace(tzinfo=UTC)


class AlreadyControlledError(Exception):
    """An object can have only one controlling owner."""


def annotations(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("annotations") or {}


def labels(obj: Object) -> dict[str, str]:
    return obj["metadata"].get("labels") or {}


def finalizers(obj: Object) -> list[str]:
    return obj["metadata"].get("finalizers") or []


def external_name(obj: Object) -> str:
    return annotations(obj).get(EXTERNAL_NAME, "")


def is_deleting(obj: Object) -> bool:
    return bool(obj["metadata"].get("deletionTimestamp"))


def is_paused(obj: Object) -> bool:
    return annotations(obj).get(PAUSED) == "true"


def is_ours(obj: Object) -> bool:
    return labels(obj).get(MANAGED_BY) == MANAGER


def has_labels(obj: Object, wanted: dict[str, str]) -> bool:
    return wanted.items() <= labels(obj).items()


def describe(obj: Object) -> str:
    return f"{obj['kind']} {Key.of(obj)}"


def reference_to(obj: Object) -> Object:
    """The `{apiVersion, kind, name, uid}` of an object, with its namespace if it has one."""
    fields = {k: v for k in ("namespace", "name", "uid") if (v := obj["metadata"].get(k))}
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], **fields}


def controller_of(obj: Object) -> Object | None:
    owners = obj["metadata"].get("ownerReferences") or []
    return next((owner for owner in owners if owner.get("controller")), None)


def is_controlled_by(obj: Object, owner: Object) -> bool:
    controller = controller_of(obj)
    return controller is not None and controller["uid"] == owner["metadata"]["uid"]


def set_controller(obj: Object, owner: Object) -> None:
    """Makes `owner` the controller of `obj`, keeping its other owners."""
    if is_controlled_by(obj, owner):
        return
    if other := controller_of(obj):
        raise AlreadyControlledError(
            f"{describe(obj)} is already controlled by {other['kind']} {other['name']}"
        )
    reference = {**reference_to(owner), "controller": True, "blockOwnerDeletion": True}
    reference.pop("namespace", None)
    owners = obj["metadata"].get("ownerReferences") or []
    others = [other for other in owners if other["uid"] != reference["uid"]]
    obj["metadata"]["ownerReferences"] = [*others, reference]


def timestamp() -> str:
    """Now, in the whole seconds that conditions and annotations use."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def micro_timestamp() -> str:
    """Now, in the microseconds that Leases and Events require."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def parse_time(text: object) -> datetime | None:
    """An RFC 3339 time, or None for anything else."""
    try:
        time = datetime.fromisoformat(text) if isinstance(text, str) else None
    except ValueError:
        return None
    return time if time and time.tzinfo else None


def is_create_unfinished(obj: Object) -> bool:
    """Whether an external create was started and its result never recorded."""
    pending, succeeded, failed = (
        parse_time(annotations(obj).get(stamp)) or NEVER
        for stamp in (CREATE_PENDING, CREATE_SUCCEEDED, CREATE_FAILED)
    )
    return pending > max(succeeded, failed)
