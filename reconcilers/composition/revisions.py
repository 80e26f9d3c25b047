"""Keeps a CompositionRevision for each content that a Composition has had."""

import copy
import hashlib

import orjson

from reconcilers.composition.kinds import COMPOSITION, COMPOSITION_HASH, COMPOSITION_NAME, REVISION
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Object
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.controller import Backoff, Controller, Done, Outcome, ReconcileContext

# A reconcile request, or an apply of the same text by another tool, makes no new revision.
_NOT_CONTENT = (meta.RECONCILE_REQUESTED, "kubectl.kubernetes.io/last-applied-configuration")


def mode_of(spec: Object) -> str:
    """The mode of a Composition's spec. If it states none, only a lone pipeline means Pipeline."""
    is_pipeline = spec.get("pipeline") and not spec.get("resources")
    return spec.get("mode") or ("Pipeline" if is_pipeline else "Resources")


def revision_of(composition: Object) -> Object:
    """The revision for a Composition's present content, with no owner. It always states `mode`."""
    name, labels = composition["metadata"]["name"], meta.labels(composition)
    annotations = {k: v for k, v in meta.annotations(composition).items() if k not in _NOT_CONTENT}
    spec = copy.deepcopy(composition["spec"])
    spec["mode"] = mode_of(spec)
    content = orjson.dumps([labels, annotations, spec], option=orjson.OPT_SORT_KEYS)
    digest = hashlib.sha256(content).hexdigest()
    return {
        "apiVersion": REVISION.api_version,
        "kind": REVISION.kind,
        "metadata": {
            "name": f"{name}-{digest[:7]}",
            "labels": labels | {COMPOSITION_NAME: name, COMPOSITION_HASH: digest[:63]},
            **({"annotations": annotations} if annotations else {}),
        },
        "spec": spec | {"revision": 1},
    }


def _reconcile(run: ReconcileContext) -> Outcome:
    composition = run.client.find(COMPOSITION, run.key)
    if composition is None or meta.is_deleting(composition):
        return Done()
    try:
        _revise(run, composition)
    except ApiError as error:  # a Composition has no status to say it in
        run.events.warning(composition, "CreateRevision", f"cannot keep its revisions: {error}")
        raise
    return Done()


def _revise(run: ReconcileContext, composition: Object) -> None:
    kept = _revisions(run, composition)
    wanted = revision_of(composition)
    current = kept.pop(Key.of(wanted), None)
    number = 1 + max((other["spec"]["revision"] for other in kept.values()), default=0)
    if current is None:
        wanted["spec"]["revision"] = number
        meta.set_controller(wanted, composition)
        run.client.create(REVISION, wanted)
        run.events.normal(composition, "CreateRevision", f"Created revision {number}")
    elif current["spec"]["revision"] < number:
        was, current["spec"]["revision"] = current["spec"]["revision"], number
        run.client.update(REVISION, current)
        run.events.normal(composition, "UpdateRevision", f"Revision {was} is now {number}")


def _revisions(run: ReconcileContext, composition: Object) -> dict[Key, Object]:
    """The Composition's revisions. Any without an owner, as after a restore, are adopted.

    Revisions of an earlier Composition with this name are deleted, ahead of the garbage collector.
    """
    kept = {}
    for each in run.client.items(Query(REVISION, labels=f"{COMPOSITION_NAME}={run.key.name}")):
        owner = meta.controller_of(each)
        if owner is None:
            meta.set_controller(each, composition)
            kept[Key.of(each)] = run.client.update(REVISION, each)
        elif meta.is_controlled_by(each, composition):
            kept[Key.of(each)] = each
        elif COMPOSITION.matches(owner) and owner["name"] == run.key.name:
            run.client.delete(REVISION, Key.of(each), read=each)
    return kept


def _owners(revision: Object) -> list[Key]:
    name = meta.labels(revision).get(COMPOSITION_NAME)
    return [Key("", name)] if name else []


CONTROLLER = Controller(
    name=COMPOSITION.name,
    query=Query(COMPOSITION, metadata_only=True),
    reconcile=_reconcile,
    owns=[COMPOSITION, REVISION],
    rules=[
        Rule(COMPOSITION.group, [COMPOSITION.plural], ["get"]),
        Rule(COMPOSITION.group, [f"{COMPOSITION.plural}/finalizers"], ["update"]),
        Rule(REVISION.group, [REVISION.plural], ["list", "create", "update", "delete"]),
    ],
    watches=[Query(REVISION, metadata_only=True)],
    owners=_owners,
    backoff=Backoff(0.1, 30),
)
