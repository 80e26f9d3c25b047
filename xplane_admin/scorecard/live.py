"""The checks that run a bundle's samples on the sandbox."""

import secrets
import threading
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from reconcilers.resource import meta
from reconcilers.resource.keys import CRD, Key, Object
from reconcilers.resource.paths import dig
from reconcilers.runtime import lifecycle
from xplane_admin.scorecard.checks import Check, CheckError, Finding

if TYPE_CHECKING:  # the checks can be listed without the sandbox's packages
    from xplane_admin.scorecard.recorder import Child, Write
    from xplane_admin.scorecard.trial import Trial

SUITE = "live"


def writes_status(trial: "Trial") -> Iterator[Finding]:
    trial.start()
    for sample in trial.without_status:
        yield Finding(
            f"{meta.describe(sample)} had no status after {trial.timeout:g} s",
            "Check that the operator reconciles this kind, or raise --timeout",
        )
    if not trial.without_status:
        yield from map(Finding, trial.faults())


def writes_something(trial: "Trial") -> Iterator[Finding]:
    trial.start()
    if not trial.recorder.writes:
        yield Finding(
            "the operator wrote nothing for the samples",
            "Check that the operator reconciles their kinds, and that its selector matches them",
        )


def settles(trial: "Trial") -> Iterator[Finding]:
    trial.start_healthy()
    recorder = trial.recorder
    before = len(recorder.writes)
    recorder.reads.clear()
    statuses = _statuses(trial)
    request = {"annotations": {meta.RECONCILE_REQUESTED: secrets.token_hex(4)}}
    touched = [trial.patch(where, request) for where in trial.samples]
    names = {Key.of(sample).name for sample in trial.samples.values()}
    if not trial.wait(lambda: names <= {target.name for target in recorder.reads}):
        raise CheckError("the operator did not look at a sample again when it was asked to")
    if not trial.settle() and len(recorder.writes) == before:
        raise CheckError(f"the operator was still reconciling after {trial.wait_time:g} s")
    # The operator answers each request with one write, which changes nothing else in the status.
    unanswered = {where for where, status in _statuses(trial).items() if status == statuses[where]}
    for write in recorder.writes[before:]:
        if write.target.subresource == "status" and (where := trial.sample_of(write)) in unanswered:
            unanswered.remove(where)
            touched.append(write.version)
            continue
        # Ansible's k8s module patches on every run, and no playbook could pass if that failed.
        if write.version and (write.version < min(touched) or write.version in touched):
            yield Finding(suggestion=f"Save the call {write}, which changed nothing")
            continue
        yield Finding(
            f"a reconcile with nothing to do sent {write}",
            "Compare before writing, and keep times and random values out of what is written",
        )


def repairs_children(trial: "Trial") -> Iterator[Finding]:
    trial.start_healthy()
    # One at a time, since the reconcile that one deletion starts would repair them all.
    one_of_each = {child.object["kind"]: child for child in _lasting_children(trial)}
    if not one_of_each:
        yield Finding(suggestion="The samples have no children, so none was deleted")
    for child in one_of_each.values():
        had = _count(trial)[child.object["kind"]]
        uid = (trial.find(child.path) or child.object)["metadata"]["uid"]
        trial.delete(child.path)
        if not trial.wait(partial(_is_replaced, trial, child.object["kind"], uid, had)):
            yield Finding(
                f"{meta.describe(child.object)} was deleted, and was not back after"
                f" {trial.wait_time:g} s",
                "Watch the children's kinds, and make each child on every reconcile",
            )
            trial.remove()  # the next check starts from whole samples
            return
        trial.settle()


def survives_kill(trial: "Trial") -> Iterator[Finding]:
    trial.start_healthy()
    expected, killed_at = _count(trial), list["Write"]()
    trial.remove()
    trial.settle()
    is_killed = threading.Event()

    def kill(write: "Write") -> None:
        if not killed_at and not (expected and trial.sample_of(write)):
            killed_at.append(write)
            trial.operator.kill()
            is_killed.set()

    trial.recorder.after_write = kill
    try:
        trial.create()
        if not is_killed.wait(trial.wait_time):
            raise CheckError("the operator wrote nothing for the samples when they were made again")
    finally:
        trial.recorder.after_write = lambda write: None
    trial.operator.stop()
    trial.operator.start()
    trial.wait(lambda: not trial.faults() and _count(trial) >= expected)
    trial.settle()
    faults, found = trial.faults(), _count(trial)
    faults += [
        f"there are {found[kind]} of {kind}, and {expected[kind]} without a kill"
        for kind in sorted(expected | found)
        if found[kind] != expected[kind]
    ]
    for fault in faults:
        yield Finding(
            f"after a kill right after {killed_at[0]}, {fault}",
            "Give children fixed names and apply them, so that a reconcile can be repeated",
        )
    if faults:
        trial.remove()


def cleans_up(trial: "Trial") -> Iterator[Finding]:
    trial.start_healthy()
    for where in trial.samples:
        trial.delete(where)

    def left() -> list[Object]:
        found = map(trial.find, [*trial.samples, *trial.recorder.children])
        return [obj for obj in found if obj]

    trial.wait(lambda: all(map(_is_meant_to_stay, left())))
    for obj in left():
        if _is_meant_to_stay(obj):
            yield Finding(suggestion=f"Tell users that {meta.describe(obj)} stays after deletion")
        elif meta.is_deleting(obj):
            held = ", ".join(meta.finalizers(obj))
            yield Finding(f"{meta.describe(obj)} is still held by {held}", "Let its cleanup end")
        else:
            yield Finding(
                f"{meta.describe(obj)} was left behind",
                "Give each child an owner, or delete it in a finalizer",
            )
    trial.remove(wait=False)


def has_permissions(trial: "Trial") -> Iterator[Finding]:
    if not trial.has_begun:  # or the checks before this one have caused the calls
        trial.start()
    trial.remove()
    for message in trial.recorder.forbidden:
        yield Finding(message, "Add the rule to the operator, and write the bundle again")


def _statuses(trial: "Trial") -> dict[str, Object]:
    found = {where: dig(trial.find(where), "status") or {} for where in trial.samples}
    return {where: status | {lifecycle.HANDLED: None} for where, status in found.items()}


def _lasting_children(trial: "Trial") -> list["Child"]:
    """Leaves out what no operator is expected to restore: CRDs, and Helm's hooks and history."""
    return [
        child
        for child in trial.children()
        if not CRD.matches(child.object)
        and "helm.sh/hook" not in meta.annotations(child.object)
        and child.object.get("type") != "helm.sh/release.v1"
    ]


def _count(trial: "Trial") -> Counter[str]:
    return Counter(child.object["kind"] for child in _lasting_children(trial))


def _is_replaced(trial: "Trial", kind: str, uid: str, count: int) -> bool:
    """Counts, since a child with a generated name comes back under another."""
    same = (child for child in _lasting_children(trial) if child.object["kind"] == kind)
    return sum(child.object["metadata"]["uid"] != uid for child in same) >= count


def _is_meant_to_stay(obj: Object) -> bool:
    annotations = meta.annotations(obj)
    is_kept = annotations.get("helm.sh/resource-policy") == "keep"
    return is_kept or "helm.sh/hook" in annotations or CRD.matches(obj)


CHECKS: list[Check["Trial"]] = [
    Check("live-writes-status", SUITE, "Each sample gets a status, with no error", writes_status),
    Check("live-writes-something", SUITE, "The operator writes to the cluster", writes_something),
    Check("live-settles", SUITE, "A reconcile with nothing to do changes nothing", settles),
    Check("live-repairs-children", SUITE, "A deleted child comes back", repairs_children),
    Check("live-survives-kill", SUITE, "A kill during a reconcile does no harm", survives_kill),
    Check("live-cleans-up", SUITE, "Deleting the samples leaves nothing behind", cleans_up),
    Check("live-has-permissions", SUITE, "The bundle's RBAC allows every call", has_permissions),
]
