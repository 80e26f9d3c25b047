"""Keeps the objects of a deployed release as its manifest has them, and tied to their owner."""

import base64
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import orjson
import structlog

from reconcilers.kube import discovery
from reconcilers.kube.errors import ApiError, ConflictError
from reconcilers.operators import builtin
from reconcilers.operators import descendants as links
from reconcilers.operators.context import Context
from reconcilers.operators.helm import drift, redaction
from reconcilers.operators.helm.commands import Helm
from reconcilers.operators.helm.history import ReleaseError, is_kept
from reconcilers.operators.kinds import DESCENDANTS
from reconcilers.operators.proxy.cluster_scoped import ClusterScopedPolicy
from reconcilers.resource import meta, names
from reconcilers.resource.keys import CRD, SECRET, Key, Kind, Object, group_of
from reconcilers.resource.paths import dig
from reconcilers.runtime import lifecycle

log = structlog.get_logger(__name__)

RELEASE_NAME, RELEASE_NAMESPACE = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"
MAX_REMEMBERED = 10_000


def outlives_owner(obj: Object) -> bool:
    """Whether the object gets no owner. A CRD would take every object of its kind with it."""
    return is_kept(obj) or CRD.matches(obj)


def is_namesake(reference: Object, owner: Object) -> bool:
    """Whether a reference names the owner, perhaps as it was before a restore from a backup."""
    kind = Kind(group_of(owner["apiVersion"]), "", owner["kind"], "")
    return kind.matches(reference) and reference["name"] == owner["metadata"]["name"]


@dataclass
class Resources:
    """One for each operator, shared by its reconciles."""

    _kinds: dict[tuple[str, str, str], Kind] = field(default_factory=dict)
    _without_effect: set[str] = field(default_factory=set)
    """Repairs that the API server took and undid, as it does for a field that it does not know."""

    def repair(self, helm: Helm, objects: Iterable[Object]) -> None:
        """Repairs and tracks every object that it can, and then raises for the others."""
        ctx, problems = helm.ctx, []
        # These writes pass no proxy, and whoever can write Secrets can write the manifest.
        is_confined = ctx.namespace and not helm.entry.other_namespaces
        policy = ClusterScopedPolicy(ctx.client, ctx.object, helm.fixed) if is_confined else None
        for rendered in objects:
            try:
                kind, wanted = self._wanted(ctx, helm.release, rendered)
                if is_confined and Key.of(wanted).namespace not in ("", ctx.namespace):
                    raise ReleaseError("it is in another namespace, without allowOtherNamespaces")
                if live := self._repair(ctx, kind, wanted, None if kind.namespaced else policy):
                    watch = helm.entry.watch_dependent_resources and not outlives_owner(live)
                    ctx.track(live, watch=watch)
            except ConflictError:
                raise
            except (ApiError, ReleaseError) as error:
                text = redaction.message(str(error), set(redaction.in_secrets([rendered])))
                name = rendered["metadata"]["name"]
                problems.append(f"cannot repair {rendered['kind']} {name}: {text}")
        if problems:
            raise ReleaseError("; ".join(problems))

    def release_kept(
        self, ctx: Context[Object], release: Key, objects: Iterable[Object]
    ) -> list[Object]:
        """Unties the objects to keep, which Kubernetes would otherwise delete with the owner.

        Returns the others, if they exist.
        """
        others = []
        for rendered, kind, live in self._existing(ctx, release, objects):
            if not (is_kept(rendered) or is_kept(live)):
                others.append(rendered)
            elif (untied := _untied(live, ctx.object)) != live:
                ctx.client.update(kind, untied)
        return others

    def prune(self, ctx: Context[Object], release: Key, objects: Iterable[Object]) -> None:
        """Deletes those of the objects that are the owner's, except claims."""
        for _, kind, live in self._existing(ctx, release, objects):
            may_stay = is_kept(live) or builtin.PERSISTENT_VOLUME_CLAIM.matches(live)
            if links.belongs_to(live, ctx.object) and not may_stay:
                ctx.client.delete(kind, Key.of(live), uid=live["metadata"]["uid"])

    def still_deleting(self, ctx: Context[Object]) -> Object | None:
        """A descendant that a finalizer still holds."""
        for reference in ctx.status.get(DESCENDANTS) or []:
            kind, key = self.kind(ctx, reference), Key.of({"metadata": reference})
            if kind and (live := ctx.client.find(kind, key)) and meta.is_deleting(live):
                return live
        return None

    def kind(self, ctx: Context[Object], obj: Object) -> Kind | None:
        key = ctx.client.server, obj["apiVersion"], obj["kind"]
        if key not in self._kinds and (found := discovery.kind_of(ctx.client, *key[1:])):
            self._kinds[key] = found
        return self._kinds.get(key)

    def _existing(
        self, ctx: Context[Object], release: Key, objects: Iterable[Object]
    ) -> Iterator[tuple[Object, Kind, Object]]:
        for rendered in objects:
            kind = self.kind(ctx, rendered)
            if kind and (live := ctx.client.find(kind, _key(kind, release, rendered))):
                yield rendered, kind, live

    def _wanted(self, ctx: Context[Object], release: Key, rendered: Object) -> tuple[Kind, Object]:
        """The object as Helm would send it."""
        if not (kind := self.kind(ctx, rendered)):
            raise ReleaseError(f"the cluster does not serve it at {rendered['apiVersion']}")
        key = _key(kind, release, rendered)
        wanted = {name: value for name, value in rendered.items() if name != "status"}
        marks = {RELEASE_NAME: release.name, RELEASE_NAMESPACE: release.namespace}
        wanted["metadata"] = rendered["metadata"] | {
            "namespace": key.namespace,
            "labels": meta.labels(rendered) | {meta.MANAGED_BY: "Helm"},
            "annotations": meta.annotations(rendered) | marks,
        }
        if SECRET.matches(wanted):
            texts = (wanted.pop("stringData", None) or {}).items()
            encoded = {
                name: base64.b64encode((text or "").encode()).decode() for name, text in texts
            }
            data = (wanted.get("data") or {}) | encoded
            wanted["data"] = {name: "".join((text or "").split()) for name, text in data.items()}
        return kind, wanted

    def _repair(
        self, ctx: Context[Object], kind: Kind, wanted: Object, policy: ClusterScopedPolicy | None
    ) -> Object | None:
        live = ctx.client.find(kind, Key.of(wanted))
        if live is None:
            return self._restore(ctx, kind, wanted, policy)
        if meta.is_deleting(live):
            return live
        for mark in (RELEASE_NAME, RELEASE_NAMESPACE):
            if meta.annotations(live).get(mark) not in (None, meta.annotations(wanted)[mark]):
                raise ReleaseError("it belongs to another release")
        fixed = _tied(drift.repaired(live, _enforced(wanted)), ctx)
        if fixed == live or _fingerprint(live, fixed) in self._without_effect:
            return live
        if policy:
            policy.check(fixed, live, is_merged=True)
        written = ctx.client.update(kind, fixed)
        if _content(written) == _content(live):
            if len(self._without_effect) >= MAX_REMEMBERED:
                self._without_effect.clear()
            self._without_effect.add(_fingerprint(live, fixed))
        else:
            log.info("repaired an object", descendant=meta.describe(live))
        return written

    def _restore(
        self, ctx: Context[Object], kind: Kind, wanted: Object, policy: ClusterScopedPolicy | None
    ) -> Object | None:
        if builtin.JOB.matches(wanted) and "ttlSecondsAfterFinished" in wanted["spec"]:
            return None  # it has run, and would run again for ever
        if policy:
            policy.check(wanted, None)
        lifecycle.must_be_live(ctx.client, ctx.kind, ctx.object)
        log.info("restoring a deleted object", descendant=meta.describe(wanted))
        return ctx.client.create(kind, _tied(wanted, ctx))


def _tied(obj: Object, ctx: Context[Object]) -> Object:
    """The object with the labels, and the reference or annotations, that name its owner."""
    owner, controller = ctx.object, meta.controller_of(obj)
    if outlives_owner(obj):
        return _untied(obj, owner)
    if controller and not meta.is_controlled_by(obj, owner):
        return obj
    bare = {"metadata": {"namespace": Key.of(obj).namespace, "name": Key.of(obj).name}}
    link = links.Descendant(SECRET, bare).linked(owner, ctx.operator)["metadata"]
    metadata = obj["metadata"] | {
        "labels": link["labels"] | meta.labels(obj) | {links.OWNER_UID: owner["metadata"]["uid"]},
        "annotations": meta.annotations(obj) | link.get("annotations", {}),
    }
    if "ownerReferences" in link and not controller:
        others = metadata.get("ownerReferences") or []
        metadata["ownerReferences"] = [*others, *link["ownerReferences"]]
    return obj | {"metadata": metadata}


def _key(kind: Kind, release: Key, obj: Object) -> Key:
    namespace = obj["metadata"].get("namespace") or release.namespace
    return Key(namespace if kind.namespaced else "", obj["metadata"]["name"])


def _enforced(wanted: Object) -> Object:
    """The part of a manifest that nobody else may change."""
    enforced = wanted | {"metadata": {k: wanted["metadata"][k] for k in ("labels", "annotations")}}
    if "aggregationRule" in wanted:
        enforced.pop("rules", None)
    if SECRET.matches(wanted):  # an empty value is a place for a certificate or a token
        enforced["data"] = {name: value for name, value in wanted["data"].items() if value}
    return enforced


def _untied(obj: Object, owner: Object) -> Object:
    obj = copy.deepcopy(obj)
    metadata = obj["metadata"]
    if dig(metadata, "labels", links.OWNER_UID) == owner["metadata"]["uid"]:
        for label in (links.OWNER_UID, links.OPERATOR):
            metadata["labels"].pop(label, None)
    if references := metadata.get("ownerReferences"):
        metadata["ownerReferences"] = [each for each in references if not is_namesake(each, owner)]
    return obj


def _content(obj: Object) -> Object:
    changing = ("resourceVersion", "generation", "managedFields")
    metadata = {name: value for name, value in obj["metadata"].items() if name not in changing}
    return obj | {"metadata": metadata, "status": None}


def _fingerprint(live: Object, fixed: Object) -> str:
    both = orjson.dumps([_content(live), _content(fixed)], option=orjson.OPT_SORT_KEYS)
    return names.digest(both.decode(), length=32)
