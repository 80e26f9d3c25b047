"""The reasons why something is not healthy, and what to do about each."""

from enum import StrEnum
from typing import NamedTuple


class Code(StrEnum):
    BOUND_ELSEWHERE = "bound_elsewhere"
    CANNOT_CONNECT = "cannot_connect"
    CLAIM_LAGS = "claim_lags"
    CLASS_MISSING = "class_missing"
    COMPOSITION_FAILED = "composition_failed"
    CREATE_UNFINISHED = "create_unfinished"
    CREDENTIALS_MISSING = "credentials_missing"
    CREDENTIALS_REFUSED = "credentials_refused"
    DELETE_FAILED = "delete_failed"
    DELETING = "deleting"
    EXTERNAL_ERROR = "external_error"
    EXTERNAL_MISSING = "external_missing"
    NO_CLASS = "no_class"
    NO_COMPOSITION = "no_composition"
    NO_STATUS = "no_status"
    NOT_BOUND = "not_bound"
    NOT_CHECKED = "not_checked"
    NOT_CONTROLLED = "not_controlled"
    NOT_OBSERVED = "not_observed"
    PAUSED = "paused"
    PROVIDER_CONFIG_MISSING = "provider_config_missing"
    RECONCILE_ERROR = "reconcile_error"
    REFERENCE_UNRESOLVED = "reference_unresolved"
    RELEASED = "released"
    RESOURCE_MISSING = "resource_missing"
    SECRET_CONFLICT = "secret_conflict"
    UNAVAILABLE = "unavailable"
    UNREADABLE = "unreadable"
    WAITING = "waiting"


class Cause(NamedTuple):
    code: Code
    message: str


REMEDIES = {
    Code.BOUND_ELSEWHERE: (
        "Point spec.resourceRef at an unbound resource, or clear it to have one provisioned."
    ),
    Code.CANNOT_CONNECT: (
        "Check the provider's configuration and its Secret, and that the provider can reach the"
        " external system."
    ),
    Code.CLAIM_LAGS: "Nothing is wrong with the resource. Check that the claim's controller runs.",
    Code.CLASS_MISSING: "Create the class, or correct spec.classRef.",
    Code.COMPOSITION_FAILED: (
        "Read the composite's warning events, then repair the function or the Composition."
    ),
    Code.CREATE_UNFINISHED: (
        "If this lasts, an external resource may exist that nothing tracks. Look for it, set"
        " crossplane.io/external-name if it is there, and only then remove the annotation"
        " crossplane.io/external-create-pending."
    ),
    Code.CREDENTIALS_MISSING: "Create the Secret, or correct the provider's reference to it.",
    Code.CREDENTIALS_REFUSED: "Put working credentials in the provider's Secret, then reconcile.",
    Code.DELETE_FAILED: (
        "Remove what the message says is in the way. Stripping the finalizer would leave the"
        " external resource behind."
    ),
    Code.DELETING: "If this lasts, check the controllers that own its finalizers.",
    Code.EXTERNAL_ERROR: "Fix the setting, permission or quota that the message names.",
    Code.EXTERNAL_MISSING: "Correct the annotation crossplane.io/external-name.",
    Code.NO_CLASS: (
        "Create a class whose labels match spec.classSelector or, for a claim with no selector,"
        ' annotate one with resourceclass.crossplane.io/is-default-class: "true".'
    ),
    Code.NO_COMPOSITION: "Create a Composition for this kind, or correct the reference to one.",
    Code.NO_STATUS: "If this lasts, check that the controller for this kind is installed and runs.",
    Code.NOT_BOUND: "It binds once that resource is ready. If this lasts, look at the resource.",
    Code.NOT_CHECKED: "See the list of kinds for why the mirror cannot read this one.",
    Code.NOT_CONTROLLED: "Check the resource's owner references: another composite may hold it.",
    Code.NOT_OBSERVED: "If this lasts, check that the controller for this kind runs.",
    Code.PAUSED: (
        "Resume it: remove the annotation crossplane.io/paused, or restore spec.managementPolicies."
    ),
    Code.PROVIDER_CONFIG_MISSING: "Create the provider's configuration, or correct the reference.",
    Code.RECONCILE_ERROR: "Fix what the message names, then reconcile. Its events may say more.",
    Code.REFERENCE_UNRESOLVED: "Repair the resource that it refers to, or the name or selector.",
    Code.RELEASED: (
        "A released resource is never bound again. Point spec.resourceRef at an unbound one, or"
        " clear it to have one provisioned."
    ),
    Code.RESOURCE_MISSING: "If it is not about to be created, restore it or correct the reference.",
    Code.SECRET_CONFLICT: "Choose another name in spec.writeConnectionSecretToRef.",
    Code.UNAVAILABLE: "Look at the external resource, and at this object's events.",
    Code.UNREADABLE: "Look at it with kubectl, and report the traceback in the mirror's log.",
    Code.WAITING: "It is under way. If this lasts, read its events.",
}
