"""Installing a package: `plan` checks all of it and writes nothing, then `apply` writes."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from reconcilers.composition.kinds import COMPOSITION, FUNCTION, XRD
from reconcilers.composition.xrd import reconciler as xrds
from reconcilers.composition.xrd.definition import Definition, DefinitionError
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import ApiError
from reconcilers.packages import contents, dependencies, records
from reconcilers.packages.xpkg import Package
from reconcilers.resource import conditions, meta, parsing
from reconcilers.resource.keys import CRD, Key, Kind, Object
from reconcilers.resource.manifests import Document
from reconcilers.resource.paths import dig
from reconcilers.runtime import ownership
from reconcilers.runtime.ownership import InstallError

MANAGER = "xplane-admin-package"
"""The field manager. It differs from the controllers', so an apply never removes their fields."""

_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.-]{0,61}[a-z0-9])?")
_FIELD = re.compile(r"\b(?:spec|metadata)(?:\.\w+|\[\d+\])+")


class Write(NamedTuple):
    kind: Kind
    object: Object
    change: Literal["create", "update", "keep"]


@dataclass
class InstallPlan:
    record: Object
    writes: list[Write] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan(client: Client, package: Package, name: str, version: str) -> InstallPlan:
    """Works out the writes. Raises `ReadError` for an unusable object, and else `KubeError`."""
    _check_identity(client, package, name, version)
    _check_control_plane(client)
    held = contents.of(package, name)
    _check_distinct([document for _, document in held.objects])
    result = InstallPlan(records.record(name, package.kind, version), notes=held.notes)
    result.writes += _functions(client, package, name, version)
    for kind, document in held.objects:
        with _errors_located_in(document):
            result.writes.append(_plan_write(client, kind, document, name))
    result.notes += _missing_functions(client, result.writes)
    result.notes += _left_over(client, package, name, result.writes)
    return result


def apply(client: Client, plan: InstallPlan) -> Iterator[Write]:
    """Yields each write once it is made. The record comes last, so that it implies the rest."""
    ownership.install(client, [records.crd()])
    for write in plan.writes:
        if write.change != "keep":
            client.apply(write.kind, write.object, manager=MANAGER)
        yield write
    client.apply(records.RECORD, plan.record, manager=MANAGER)


def unserved(client: Client, plan: InstallPlan, timeout: float) -> list[str]:
    """Waits for the package's kinds to be served, and returns a reason for each that is not."""
    deadline = time.monotonic() + timeout
    waiting = [write for write in plan.writes if XRD.matches(write.object) or write.kind == CRD]
    while True:
        whys = [(write, _why_unserved(client, write)) for write in waiting]
        waiting = [write for write, why in whys if why]
        if not waiting or time.monotonic() > deadline:
            return [why for _, why in whys if why]
        time.sleep(0.2)


def _why_unserved(client: Client, write: Write) -> str:
    obj = client.get(write.kind, Key.of(write.object))
    for type in (role.condition for role in xrds.roles_of(obj)):
        if not conditions.is_true(obj, type):
            silent = "Is the composition controller running?" if XRD.matches(obj) else ""
            why = conditions.find(obj, type).get("message") or silent
            return f"{meta.describe(obj)} is not {type}. {why}".strip()
    return ""


def _check_identity(client: Client, package: Package, name: str, version: str) -> None:
    if not _NAME.fullmatch(name):
        raise InstallError(
            f"{name[:100]!r} cannot name a package: give --name, with at most 63 lower-case"
            " letters, digits, dots and dashes"
        )
    if version and not dependencies.is_tag(version):
        raise InstallError(f"{version[:100]!r} is neither a version, such as v1.2.0, nor a digest")
    if (other := records.installed(client).get(name)) and other.type != package.kind:
        raise InstallError(f"a {other.type} is already installed as {name}: give another --name")


def _check_control_plane(client: Client) -> None:
    found = {kind: client.find(CRD, Key("", kind.name)) for kind in (XRD, COMPOSITION, FUNCTION)}
    for kind, crd in found.items():
        if crd and not meta.is_ours(crd):
            raise InstallError(
                f"CRD {kind.name} belongs to another control plane (it lacks the label"
                f" {ownership.OURS}): install the package with that Crossplane instead"
            )
    if not all(found.values()):
        raise InstallError(
            "the cluster lacks the kinds of composition: first run"
            " `xplane-admin install --controllers composition`"
        )


def _check_distinct(documents: list[Document]) -> None:
    seen: dict[str, Document] = {}
    for document in documents:
        what = meta.describe(document.object)
        for claimed in (what, *(f"CRD {key}" for key in _generated_names(document.object))):
            if (first := seen.setdefault(claimed, document)) is not document:
                where = parsing.place(first.source, first.line)
                raise document.error(f"{claimed} is already defined at {where}.")


def _generated_names(obj: Object) -> list[Key]:
    if not (XRD.matches(obj) and obj["spec"].get("group")):
        return []
    named = (role for role in xrds.roles_of(obj) if dig(obj, "spec", role.names, "plural"))
    return [role.crd_key(obj) for role in named]


def _plan_write(client: Client, kind: Kind, document: Document, package: str) -> Write:
    obj = document.object
    if kind == CRD and obj["apiVersion"] != CRD.api_version:
        cause = f"Kubernetes no longer serves CRDs of {obj['apiVersion']}."
        raise document.error(cause, "apiVersion")
    kind = replace(kind, version=obj["apiVersion"].rpartition("/")[2])
    if current := client.find(kind, Key.of(obj)):
        _check_owner(document, current, package)
    after = client.apply(kind, obj, manager=MANAGER, dry_run=True)
    if XRD.matches(obj):
        _check_generated(client, after)
    if not current:
        return Write(kind, obj, "create")
    return Write(kind, obj, "keep" if xrds.has_same_content(current, after) else "update")


def _check_owner(document: Document, current: Object, package: str) -> None:
    what, owner = meta.describe(current), meta.labels(current).get(records.PACKAGE)
    if meta.is_deleting(current):
        raise document.error(f"{what} is being deleted. Install again once it is gone.")
    if CRD.matches(current) and not (owner and meta.is_ours(current)):
        raise document.error(f"{what} exists and came from no package, so it is left alone.")
    if owner != package:
        whose = f"belongs to the package {owner}" if owner else "came from no package"
        handing = f"To hand it over, label it {records.PACKAGE}={package}."
        raise document.error(f"{what} exists and {whose}. {handing}")


def _check_generated(client: Client, xrd: Object) -> None:
    """Dry-runs the XRD's CRDs, since the API server validates a schema only inside a CRD."""
    for role in xrds.roles_of(xrd):
        crd = role.generate(Definition(xrd))
        if not (current := client.find(CRD, Key.of(crd))):
            client.create(CRD, crd, dry_run=True)
        elif meta.is_controlled_by(current, xrd):
            client.update(CRD, current | {"spec": crd["spec"]}, dry_run=True)
        else:
            raise DefinitionError(f"CRD {Key.of(crd)} exists, and this XRD does not control it")


@contextmanager
def _errors_located_in(document: Document) -> Iterator[None]:
    try:
        yield
    except (ApiError, DefinitionError) as error:
        named = _FIELD.search(str(error))
        path = re.sub(r"\[(\d+)\]", r".\1", named[0]) if named else ""
        cause = f"{meta.describe(document.object)} is refused: {str(error)[:2000]}"
        raise document.error(cause, path) from None


def _functions(client: Client, package: Package, name: str, version: str) -> list[Write]:
    """The writes for the package's Functions. Packages share them, so none is ever updated."""
    needs = (need for need in dependencies.requirements_of(package) if need.type == "Function")
    wanted = [dependencies.function_for(need) for need in needs]
    if package.kind == "Function":
        wanted.append(dependencies.function(name, package.name, version))
    writes = []
    for key, function in {Key.of(function): function for function in wanted}.items():
        if current := client.find(FUNCTION, key):
            writes.append(Write(FUNCTION, current, "keep"))
            continue
        with _errors_located_in(package.meta):
            client.create(FUNCTION, function, dry_run=True)
        writes.append(Write(FUNCTION, function, "create"))
    return writes


def _missing_functions(client: Client, writes: list[Write]) -> Iterator[str]:
    known = {Key.of(function).name for function in client.items(Query(FUNCTION))}
    known |= {Key.of(write.object).name for write in writes if write.kind == FUNCTION}
    for write in writes:
        steps = write.object["spec"].get("pipeline") if write.kind == COMPOSITION else None
        for name in sorted({dig(step, "functionRef", "name") for step in steps or ()} - known):
            what = meta.describe(write.object)
            yield f"{what} calls the Function {name}, which does not exist: create it."


def _left_over(client: Client, package: Package, name: str, writes: list[Write]) -> Iterator[str]:
    """A note for each object that has left the package.

    None is deleted: deleting an XRD would delete its composites and their resources.
    """
    kept = {meta.describe(write.object) for write in writes}
    for kind in contents.KINDS[package.kind]:
        labelled = Query(kind, labels=f"{records.PACKAGE}={name}", metadata_only=True)
        for obj in client.items(labelled):
            if meta.describe(obj) not in kept:
                yield f"{meta.describe(obj)} is no longer in the package. It is left in place."
