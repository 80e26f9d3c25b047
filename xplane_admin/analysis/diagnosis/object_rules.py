"""Why an object is not healthy, as far as the object alone can tell."""

import re
from datetime import datetime

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import Health, Role
from xplane_admin.analysis.diagnosis import causes, signature
from xplane_admin.analysis.diagnosis.causes import Cause, Code
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects import adoption, external, health
from xplane_admin.analysis.objects.conditions import Conditions, ObservedCondition
from xplane_admin.analysis.references.edges import has_class_or_resource

_BY_REASON = {
    "NoDefaultClass": Code.NO_CLASS,
    "NoMatchingClass": Code.NO_CLASS,
    "ExternalResourceMissing": Code.EXTERNAL_MISSING,
    "NothingToAdopt": Code.NOTHING_TO_ADOPT,
    "DestroyFailure": Code.DELETE_FAILED,
    "AsyncDeleteFailure": Code.DELETE_FAILED,
    health.RESUMED.reason: Code.NOT_OBSERVED,
}
_BY_TYPE = {
    "LastAsyncOperation": Code.EXTERNAL_ERROR,
    "Responsive": Code.CONTESTED,
    "Unknown": Code.EXTERNAL_ERROR,
    "UpToDate": Code.EXTERNAL_ERROR,
    "ValidPipeline": Code.COMPOSITION_INVALID,
    "Resolved": Code.PACKAGE_UNHEALTHY,
    "ReferencesResolved": Code.REFERENCE_UNRESOLVED,
}

# Crossplane gives nearly every error the same reason, which leaves only its text to go by.
# The first match decides, so what an error wraps comes before the step that it failed in.
_BY_MESSAGE = [
    (code, re.compile("|".join(phrases), re.I))
    for code, *phrases in (
        (Code.CREATE_UNFINISHED, "cannot determine creation result"),
        (Code.NAMESPACE_TERMINATING, "because it is being terminated"),
        (Code.IN_USE, "This resource is in-use by"),
        (Code.POLICY_REFUSED, "managementPolicies`? is set to"),
        (Code.BOUND_ELSEWHERE, "not bound to this claim"),
        (Code.REFERENCE_UNRESOLVED, "cannot resolve (resource )?references"),
        (
            Code.SECRET_CONFLICT,
            "secret is not controlled by",
            "refusing to modify uncontrolled secret",
            "cannot establish control of existing connection secret",
        ),
        (
            Code.NO_COMPOSITION,
            "no compatible Composition",
            "cannot (get|fetch|select a) Composition",
        ),
        (
            Code.COMPOSITION_FAILED,
            "pipeline step",
            "returned a fatal result",
            "valid function pipeline",
        ),
        (
            Code.CHILD_NOT_APPLIED,
            "cannot (apply( cluster scoped)?|generate a name for) composed resource",
            "Unsynced resources:",
        ),
        (
            Code.CREDENTIALS_REFUSED,
            "authentication failed",
            "AuthFailure|ExpiredToken|InvalidClientTokenId|SignatureDoesNotMatch",
            "RequestExpired|InvalidAccessKeyId|UnrecognizedClient|InvalidSignatureException",
            r"(security|provided) token\b.{0,40}(expired|invalid)|AADSTS(7000222|7000215|700016)",
            "(Expired|Invalid)AuthenticationToken|credentials? (has |have |is |are )?expired",
            "invalid_grant|invalid_client|invalid credentials|token (has|is) expired",
            r"code = Unauthenticated|(?-i:\bUNAUTHENTICATED\b)|googleapi: Error 401",
            r"\b401 unauthorized|\bAADSTS(70021[123]?|700024)\b",
            signature.REFUSED_TOKEN,
            signature.REFUSED_IDENTITY,
        ),
        (Code.CANNOT_CONNECT, "connect failed"),
        (Code.EXTERNAL_MISSING, "external resource does not exist"),
        (Code.DELETE_FAILED, "delete failed"),
        (Code.EXTERNAL_ERROR, "(observe|create|update) failed"),
    )
]

# These causes are grouped by a fixed pattern, whatever their messages say.
_PATTERNS = {
    Code.CREATE_UNFINISHED: "A create was started, and no result is recorded.",
    Code.DELETING: "It is being deleted.",
    Code.PAUSED: "Reconciling is paused.",
    Code.PROVIDER_CONFIG_IN_USE: "It is being deleted, but resources still use it.",
    Code.WAITING: "It is not ready yet.",
}
# PostgreSQL's words. What depends on the role may be a database that was kept on purpose.
_ROLE_IN_USE = "cannot be dropped because some objects depend on it"
_USUAL_FINALIZER = re.compile(r"(?:^|\.)crossplane\.io(?:/|$)|^foregroundDeletion$|^orphan$")


def diagnose(
    obj: Object, info: KindInfo, conditions: Conditions, state: health.HealthState
) -> Cause | None:
    cause = _diagnose(obj, info, conditions, state)
    if not cause or cause.pattern:
        return cause
    quoted = state.evidence and cause.message == state.evidence.words
    pattern = signature.pattern(cause.message, _names(obj)) if quoted else cause.message
    return cause._replace(pattern=_PATTERNS.get(cause.code, pattern))


def since(
    obj: Object, conditions: Conditions, state: health.HealthState, code: Code
) -> datetime | None:
    """The latest time at which the cause can have begun, or None if the object does not tell."""
    if state.health is Health.DELETING:
        return fields.time(obj, "metadata.deletionTimestamp")
    if code is Code.CREATE_UNFINISHED:
        return _create_pending_since(obj) or conditions["Synced"].since
    if state.evidence:
        return state.evidence.since
    if code in (Code.PAUSED, Code.NOT_OBSERVED):
        return None
    return fields.time(obj, "metadata.creationTimestamp")


def foreign_finalizers(obj: Object) -> list[str]:
    """The object's finalizers that belong to neither Crossplane nor Kubernetes."""
    return [name for name in meta.finalizers(obj) if not _USUAL_FINALIZER.search(name)]


def is_timed_out_create(message: str) -> bool:
    """Whether an error is from a create that got no answer, and so may have gone through."""
    return "create failed" in message and bool(re.search(signature.TIMED_OUT, message))


def _create_pending_since(obj: Object) -> datetime | None:
    return fields.as_time(meta.annotations(obj).get(meta.CREATE_PENDING))


def _created_since(obj: Object, evidence: ObservedCondition) -> bool:
    """Whether an unfinished create began after this error. The error is then from an earlier
    try."""
    if evidence.type == "Ready" or not meta.is_create_unfinished(obj):
        return False
    pending = _create_pending_since(obj)
    return bool(pending and evidence.since and pending > evidence.since)


def _names(obj: Object) -> list[str]:
    names = (fields.text(obj, f"metadata.{field}") for field in ("name", "namespace"))
    stated = fields.text(obj, "spec.forProvider.name")
    return [name for name in (*names, meta.external_name(obj), stated) if name]


def _diagnose(
    obj: Object, info: KindInfo, conditions: Conditions, state: health.HealthState
) -> Cause | None:
    if state.health in (Health.HEALTHY, Health.NONE):
        return None
    if health.is_paused(obj, info, conditions):
        held = ", which also holds up its deletion" if meta.is_deleting(obj) else ""
        return Cause(Code.PAUSED, f"Reconciling is paused{held}.")
    if info.role is Role.MANAGED and _only_waits_to_adopt(obj, info, state):
        words = "Its provider has not found the external resource that it is to adopt"
        message = f"{words}, {meta.external_name(obj)}."
        return Cause(Code.NOTHING_TO_ADOPT, message, f"{words}.", causes.CORRECT_THE_ADOPTION)
    if state.health is Health.DELETING and not state.evidence:
        return _why_undeleted(obj, info)
    if info.role is Role.PACKAGE and state.evidence and state.health is Health.FAILING:
        return Cause(Code.PACKAGE_UNHEALTHY, state.evidence.words)
    if state.evidence and _created_since(obj, state.evidence):
        words = _PATTERNS[Code.CREATE_UNFINISHED]
        return Cause(Code.CREATE_UNFINISHED, f"{words} Before that: {state.evidence.words}")
    if state.evidence and (code := _recognise(state.evidence, conditions["Ready"])):
        if code is Code.CREATE_UNFINISHED and not meta.is_create_unfinished(obj):
            words = "Its interrupted create has been resolved, and it waits for its provider."
            return Cause(Code.NOT_OBSERVED, words)
        return Cause(code, state.evidence.words, advice=_advice(info, code, state.evidence))
    if state.evidence and state.health in (Health.FAILING, Health.DELETING):
        code = Code.RECONCILE_ERROR if state.evidence.type == "Synced" else Code.UNAVAILABLE
        return Cause(code, state.evidence.words)
    return _why_waiting(obj, info, conditions, state)


def _why_undeleted(obj: Object, info: KindInfo) -> Cause:
    if info.role is Role.MANAGED and meta.is_create_unfinished(obj):
        words = "A create was started and no result is recorded, which holds up its deletion."
        return Cause(Code.CREATE_UNFINISHED, words)
    if info.role is Role.PROVIDER_CONFIG and (users := fields.number(obj, "status.users")):
        using = "1 resource still uses" if users == 1 else f"{users} resources still use"
        return Cause(Code.PROVIDER_CONFIG_IN_USE, f"It is being deleted, but {using} it.")
    foreign = foreign_finalizers(obj)
    holders = ", ".join(foreign or meta.finalizers(obj))
    waits = f", and waits for the finalizer {holders}" if holders else ""
    return Cause(
        Code.HELD_BY_FINALIZER if foreign else Code.DELETING, f"It is being deleted{waits}."
    )


def _recognise(evidence: ObservedCondition, ready: ObservedCondition | None = None) -> Code | None:
    # Ready keeps this reason after a later reconcile has failed in some other way.
    if ready and ready.reason == "Refused" and ready.message and ready.message in evidence.message:
        return Code.REFUSED
    if evidence.reason in _BY_REASON:
        return _BY_REASON[evidence.reason]
    # Ready's message may quote another object's error, which that object reports for itself.
    if evidence.type == "Ready":
        return None
    matches = (code for code, pattern in _BY_MESSAGE if pattern.search(evidence.message))
    return next(matches, _BY_TYPE.get(evidence.type))


def _only_waits_to_adopt(obj: Object, info: KindInfo, state: health.HealthState) -> bool:
    """Whether an adoption is waiting, with no other error that keeps the provider from looking.
    A Crossplane provider goes on waiting during a deletion, and our own reconciler does not."""
    if (state.health is Health.DELETING and info.ours) or not adoption.is_waiting(obj):
        return False
    about_adoption = (Code.CREATE_UNFINISHED, Code.NOTHING_TO_ADOPT)
    return not state.evidence or _recognise(state.evidence) in about_adoption


def _advice(info: KindInfo, code: Code, evidence: ObservedCondition) -> str:
    if evidence.reason == "ExternalResourceMissing":
        return causes.RESTORE_OR_RECREATE
    if code is Code.DELETE_FAILED and info.kind.kind == "Role" and _ROLE_IN_USE in evidence.message:
        return causes.ORPHAN_THE_ROLE
    if code in (Code.EXTERNAL_ERROR, Code.DELETE_FAILED):
        if is_timed_out_create(evidence.message):
            return causes.CHECK_FOR_DUPLICATES
        if re.search(f"{signature.TIMED_OUT}|{signature.UNREACHABLE}", evidence.message):
            return causes.CHECK_THE_CONNECTION
    return ""


def _why_waiting(
    obj: Object, info: KindInfo, conditions: Conditions, state: health.HealthState
) -> Cause:
    if meta.is_create_unfinished(obj):
        return Cause(Code.CREATE_UNFINISHED, _PATTERNS[Code.CREATE_UNFINISHED])
    if info.role is Role.CLAIM and info.classic and not has_class_or_resource(obj):
        selects = fields.mapping(obj, "spec.classSelector")
        wanted = "No class that matches its selector" if selects else "No default class"
        return Cause(Code.NO_CLASS, f"{wanted} has been chosen for it.")
    if state.evidence:
        return Cause(Code.WAITING, state.evidence.words)
    if health.is_behind(obj, conditions):
        return Cause(Code.NOT_OBSERVED, "Its controller has not yet seen its latest spec.")
    if state.health is Health.UNKNOWN:
        return Cause(Code.NO_STATUS, "No controller has reported on it.")
    if info.role is Role.MANAGED and _may_be_missing(obj):
        words = "Its provider has reported no external resource, and its policies forbid a create."
        return Cause(Code.WAITING, words, words, causes.RECONCILE_OR_CORRECT_THE_NAME)
    return Cause(Code.WAITING, _PATTERNS[Code.WAITING])


def _may_be_missing(obj: Object) -> bool:
    """Whether a resource that is `Synced` and has no `Ready` may have no external resource.

    A provider calls a missing one an error only under the policy `Observe` alone. The first
    reconcile of a successful import leaves the same status, so this is never certain.
    """
    policies = external.limited_policies(obj)
    is_silent = bool(policies) and policies != ["Observe"] and "Create" not in policies
    return is_silent and not fields.mapping(obj, "status.atProvider")
