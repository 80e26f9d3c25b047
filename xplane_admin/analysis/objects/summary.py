"""`Summary`: all that can be read from one object without looking at any other."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC
from itertools import islice
from typing import NotRequired

import structlog

from reconcilers.operators import descendants
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.phases import Phase
from xplane_admin.analysis import fields
from xplane_admin.analysis.choices import EdgeType, Health, Role
from xplane_admin.analysis.diagnosis.causes import Cause, Code
from xplane_admin.analysis.diagnosis.object_rules import diagnose, since
from xplane_admin.analysis.ids import resource_id
from xplane_admin.analysis.kinds.kind_info import KindInfo
from xplane_admin.analysis.objects import (
    conditions,
    credentials,
    drifting,
    evidence,
    external,
    health,
    managers,
    pod_states,
    pods,
)
from xplane_admin.analysis.objects.conditions import ObservedCondition
from xplane_admin.analysis.objects.managers import Write
from xplane_admin.analysis.redaction import wrapped
from xplane_admin.analysis.redaction.redact import split
from xplane_admin.analysis.references import edges, neighbours
from xplane_admin.analysis.references.targets import EdgeTarget, ObjectReference

log = structlog.get_logger(__name__)

MAX_SEARCH_TEXT = 8000
MAX_IDENTIFIERS = 60
_RESOURCE_NAME = "crossplane.io/composition-resource-name"


class Facts(evidence.EvidenceFacts):
    """What a roll-up needs of an object, besides its health and references."""

    cause: NotRequired[tuple[str, str]]
    pattern: NotRequired[str]
    advice: NotRequired[str]
    """What to do, where the usual remedy for the cause's code does not fit."""
    failure: NotRequired[str]
    values: NotRequired[dict[str, str]]
    correction: NotRequired[tuple[str, object, str]]
    since: NotRequired[str]
    fate: NotRequired[str]
    creating: NotRequired[bool]
    """A managed resource's create has begun, and its result is not recorded."""
    part: NotRequired[str]
    """The object's name in its Composition."""
    composition: NotRequired[tuple[str, str]]
    """The name and id of a composite's Composition."""
    credentials: NotRequired[dict[str, str]]
    """How a provider configuration signs in."""
    remark: NotRequired[str]
    """What an object with no health of its own says is amiss."""
    claim: NotRequired[str]
    controller: NotRequired[str]
    labelled_owner: NotRequired[str]
    """The uid in an operator's label, on an object that has no controller."""
    owners: NotRequired[list[str]]
    """The uids of the object's owners other than its controller."""
    masked: NotRequired[bool]
    """The object holds secret values, which its events may quote."""
    classic: NotRequired[bool]
    phase: NotRequired[str]
    serving: NotRequired[bool]
    """A package's current revision runs, whatever keeps another from being installed."""
    key_names: NotRequired[list[str]]
    """The names of a connection Secret's keys."""
    revision: NotRequired[int]
    """A CompositionRevision's number."""
    pod: NotRequired[pod_states.PodState]
    """The state of a package's Deployment or pod."""
    runtime_fields: NotRequired[dict[str, str]]
    """The fields of a DeploymentRuntimeConfig that a correction may change."""
    drift: NotRequired[list[str]]
    """The first few fields under `forProvider` that have drifted."""


@dataclass(frozen=True)
class Summary:
    id: uuid.UUID
    info: KindInfo
    object: Object
    health: Health
    facts: Facts
    conditions: list[ObservedCondition] = field(default_factory=list)
    references: list[ObjectReference] = field(default_factory=list)
    secrets: frozenset[str] = field(default=frozenset(), repr=False)
    """The values that redaction removed. They must never be stored."""
    writes: list[Write] = field(default_factory=list, repr=False)
    """Who wrote which fields. They are not redacted, and must not be stored as they are."""

    @property
    def uid(self) -> str:
        return fields.text(self.object, "metadata.uid")

    def search_text(self) -> str:
        return search_text(self.info.kind.kind, self.object, self.conditions)


def search_text(kind: str, obj: Object, reported: Iterable[ObservedCondition]) -> str:
    namespace, name = Key.of(obj)
    observed = external.identifiers(fields.mapping(obj, "status.atProvider"))
    words = [
        f"{kind}/{name}",
        f"{namespace}/{name}" if namespace else "",
        meta.external_name(obj),
        *(f"{label}={value}" for label, value in meta.labels(obj).items()),
        *(fields.shorten(c.words, 2000) for c in reported if not c.true),
        *dict.fromkeys(islice(observed, MAX_IDENTIFIERS)),
    ]
    return "\n".join(filter(None, words)).lower()[:MAX_SEARCH_TEXT]


def identify(cluster: str, info: KindInfo, obj: Object) -> uuid.UUID:
    metadata = obj["metadata"]
    return resource_id(cluster, *info.key, metadata.get("namespace", ""), metadata["name"])


def summarise(cluster: str, info: KindInfo, obj: Object) -> Summary:
    """Redacts an object and then analyses it, so that nothing derived can hold a secret. An object
    that cannot be analysed gives an `unreadable` summary, not an error."""
    id = identify(cluster, info, obj)
    try:
        safe, secrets = split(_without_schemas(obj, info))
        writes = managers.read(obj, is_secret=info.role is Role.SECRET)
        if info.runtime:
            summary = _summarise_runtime(id, info, safe)
        else:
            summary = _summarise(id, cluster, info, safe, writes)
        if info.role is Role.SECRET and meta.controller_of(obj):
            summary.facts["key_names"] = managers.secret_keys(writes)
        if secrets or wrapped.holds_secret(safe):
            return replace(summary, facts=summary.facts | {"masked": True}, secrets=secrets)
        return summary
    except Exception:
        log.exception("cannot analyse an object", kind=info.kind.name, id=str(id))
        return unreadable(id, info, obj, "The mirror could not make sense of this object.")


def unreadable(id: uuid.UUID, info: KindInfo, obj: Object, why: str) -> Summary:
    """A summary with only the object's name and version, and `why` as its cause."""
    names = ("name", "namespace", "uid", "resourceVersion")
    metadata = {name: fields.text(obj["metadata"], name) for name in names}
    bare = {"apiVersion": info.kind.api_version, "kind": info.kind.kind, "metadata": metadata}
    facts: Facts = {"cause": (Code.UNREADABLE, why), "pattern": why}
    return Summary(id, info, bare, Health.UNKNOWN, facts)


def _without_schemas(obj: Object, info: KindInfo) -> Object:
    """Drops a ManagedResourceDefinition's schemas. A provider brings hundreds of these definitions,
    each with a schema of up to a megabyte."""
    if not info.core or info.kind.kind != "ManagedResourceDefinition":
        return obj
    versions = [
        {name: value for name, value in version.items() if name != "schema"}
        for version in fields.mappings(obj, "spec.versions")
    ]
    return {**obj, "spec": {**obj["spec"], "versions": versions}} if versions else obj


def _is_nested(obj: Object, info: KindInfo, claim: EdgeTarget) -> bool:
    """Whether a composite is composed by another. A Composition may copy `claimRef` into a nested
    composite, which still belongs to its parent and not to the claim."""
    controller = fields.text(meta.controller_of(obj), "kind")
    outermost = meta.labels(obj).get(meta.COMPOSITE) == Key.of(obj).name
    return info.role is Role.COMPOSITE and controller not in ("", claim.kind) and not outermost


def _summarise(
    id: uuid.UUID, cluster: str, info: KindInfo, obj: Object, writes: list[Write]
) -> Summary:
    written = conditions.read(obj)
    reported = health.current(obj, info, written)
    edit = managers.last_to_write(writes, ("spec",))
    edited = edit.at if edit else None
    state = health.assess(obj, info, reported, edited)
    facts: Facts = {}
    if cause := diagnose(obj, info, reported, state):
        facts.update(_cause_facts(cause))
        if began := since(obj, reported, state, cause.code):
            facts["since"] = began.astimezone(UTC).isoformat()
    if info.role is Role.MANAGED:
        facts["fate"] = external.fate(obj)
        if meta.is_create_unfinished(obj):
            facts["creating"] = True
        if drifted := drifting.paths(obj, info, reported, state.health, writes):
            facts["drift"] = drifted
    if part := meta.annotations(obj).get(_RESOURCE_NAME):
        facts["part"] = part
    if state.health is Health.NONE and (
        bad := next((c for c in reported.values() if c.false), None)
    ):
        facts["remark"] = f": {fields.shorten(bad.words, 500)}"
    if info.core:
        facts.update(_core_facts(info, obj, reported))
    facts.update(_ownership_facts(cluster, info, obj))
    facts = {**facts, **evidence.facts(obj, info, reported, state, cause, edited)}
    references = edges.references(obj, info)
    if cause:
        references += neighbours.references(obj, info, cause, references)
    facts.update(_remedy_facts(cluster, info, obj, references))
    return Summary(
        id, info, obj, state.health, facts, list(written.values()), references, writes=writes
    )


def _summarise_runtime(id: uuid.UUID, info: KindInfo, obj: Object) -> Summary:
    """A package's Deployment or pod has no cause of its own, since an old pod's fault is none."""
    state = pod_states.read(obj)
    written, references = list(conditions.read(obj).values()), list(pods.references(obj))
    facts: Facts = {"pod": state}
    if pod_states.needs_warnings(state):
        facts["warnings_since"] = ""
    return Summary(id, info, obj, pod_states.health(obj, state), facts, written, references)


def _core_facts(info: KindInfo, obj: Object, reported: conditions.Conditions) -> Facts:
    if info.role is Role.PACKAGE and reported["Healthy"].true:
        return {"serving": True}
    if info.kind.kind == "CompositionRevision":
        return {"revision": fields.number(obj, "spec.revision")}
    if info.kind.kind == "DeploymentRuntimeConfig":
        return {"runtime_fields": pod_states.correctable_fields(obj)}
    return {}


def _cause_facts(cause: Cause) -> Facts:
    facts: Facts = {"cause": (cause.code, cause.message), "pattern": cause.pattern}
    if cause.advice:
        facts["advice"] = cause.advice
    if cause.failure:
        facts["failure"] = cause.failure
    if cause.values:
        facts["values"] = dict(cause.values)
    if cause.correction:
        facts["correction"] = (*cause.correction,)
    return facts


def _remedy_facts(
    cluster: str, info: KindInfo, obj: Object, references: list[ObjectReference]
) -> Facts:
    """What the remedies of other resources say about the object."""
    if info.role is Role.PROVIDER_CONFIG:
        return {"credentials": credentials.describe(obj)}
    for type, target, *_ in references if info.role is Role.COMPOSITE else ():
        if type is EdgeType.COMPOSITION:
            return {"composition": (str(target), str(resource_id(cluster, *target[:4])))}
    return {}


def _ownership_facts(cluster: str, info: KindInfo, obj: Object) -> Facts:
    """The claim, controller and other owners that the object names, and its classic binding
    phase."""
    facts: Facts = {}
    if (claim := edges.claim_of(obj, info)) and not _is_nested(obj, info, claim):
        facts["claim"] = str(resource_id(cluster, *claim[:4]))
    if controller := fields.text(meta.controller_of(obj), "uid"):
        facts["controller"] = controller
    elif labelled := meta.labels(obj).get(descendants.OWNER_UID):
        facts["labelled_owner"] = labelled
    owners = fields.mappings(obj, "metadata.ownerReferences")
    if others := [fields.text(owner, "uid") for owner in owners if not owner.get("controller")]:
        facts["owners"] = others
    if info.classic and info.role in (Role.CLAIM, Role.MANAGED):
        facts["classic"] = True
        if (phase := fields.text(obj, "status.bindingPhase")) in tuple(Phase):
            facts["phase"] = phase
    return facts
