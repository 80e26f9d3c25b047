"""The label and annotations ("marks") on a used object. The admission policy sees only these."""

import hashlib

from reconcilers.composition.usages import kinds, references
from reconcilers.composition.usages.references import ObjectIdentity
from reconcilers.kube.client import Client, Query
from reconcilers.resource import meta
from reconcilers.resource.keys import Key, Kind, Object
from reconcilers.resource.paths import dig

IN_USE = "crossplane.io/in-use"
SEAL = "xplane-admin.dev/in-use-seal"
"""The annotation `<the object's uid>/<a digest of its Usages>`. Because of the uid, a copy of the
metadata on another object protects nothing."""
REFUSAL = meta.IN_USE_BY
ATTEMPT = "usage.crossplane.io/deletion-attempt-with-policy"
HOLDS = "xplane-admin.dev/holds"
"""A label and an annotation on a Usage. The label is a digest of the used object, for listing its
Usages. The annotation names that object, and stays until the object's marks are updated."""

PREFIX = "This resource is in-use by"
MAX_DETAIL = 500


def refresh(client: Client, kind: Kind, target: ObjectIdentity) -> Object | None:
    """Updates the object's marks from its Usages, and returns the object if it exists.

    The object is read before its Usages are listed, the write carries that read's version, and
    every change to the set of Usages changes the seal. So of two reconciles that race, one
    conflicts.
    """
    if not (used := client.find(kind, target.key)):
        return None
    labels: Object = {IN_USE: None}
    annotations: Object = {SEAL: None, REFUSAL: None}
    naming = _usages_of(client, target)
    allowance = _first_release_allowance(used, naming)
    allowing = used | {"metadata": used["metadata"] | {"annotations": allowance}}
    judged = allowing if allowance else used
    if usages := [usage for usage in naming if references.may_hold(usage, judged)]:
        labels = {IN_USE: "true"}
        annotations = {SEAL: _seal(judged, usages), REFUSAL: _refusal_message(usages), **allowance}
    elif SEAL not in meta.annotations(used):
        return used
    present = meta.labels(used) | meta.annotations(used)
    if all(present.get(name) == value for name, value in (labels | annotations).items()):
        return used
    version = {"resourceVersion": used["metadata"]["resourceVersion"]}
    patch = {"metadata": {"labels": labels, "annotations": annotations} | version}
    return client.patch(kind, target.key, patch)


def _seal(used: Object, usages: list[Object]) -> str:
    uids = " ".join(usage["metadata"]["uid"] for usage in usages)
    sealed = uids + meta.annotations(used).get(references.USABLE_FROM, "")
    return f"{used['metadata']['uid']}/{hashlib.sha256(sealed.encode()).hexdigest()[:16]}"


def _first_release_allowance(used: Object, usages: list[Object]) -> dict[str, str]:
    """The `usable-from` annotation that preserves the first release's cross-namespace Usages.

    Only that release put such a Usage in the seal of an object without the annotation.
    """
    others = {Key.of(usage).namespace for usage in usages} - {Key.of(used).namespace}
    annotations = meta.annotations(used)
    if not others or references.USABLE_FROM in annotations:
        return {}
    is_sealed_in = annotations.get(SEAL) == _seal(used, usages)
    return {references.USABLE_FROM: ",".join(sorted(others))} if is_sealed_in else {}


def _usages_of(client: Client, target: ObjectIdentity) -> list[Object]:
    labels = f"{HOLDS}={target.digest}"
    listed = (usage for kind in kinds.ALL for usage in client.items(Query(kind, labels=labels)))
    # Anyone who may write a Usage may label it, so only its spec is believed.
    return [usage for usage in listed if references.target(usage, "of") == target]


def _refusal_message(usages: list[Object]) -> str:
    first = usages[0]
    count = f"{len(usages)} Usages, including" if usages[1:] else "1 Usage,"
    words = f"{PREFIX} {count} {meta.describe(first)}"
    if by := references.target(first, "by"):
        words += f", for {by.kind} {by.name}"
    # The API server drops a message that is long or has a line break.
    if reason := " ".join((dig(first, "spec", "reason") or "").split())[:MAX_DETAIL]:
        words += f', with the reason "{reason}"'
    if all(dig(usage, "spec", "replayDeletion") for usage in usages):
        words += f". To have it deleted once it is free, annotate it with {ATTEMPT}=Background"
    return f"{words}."
