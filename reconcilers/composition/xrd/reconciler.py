"""The reconciler of XRDs. It installs an XRD's CRDs, and deletes them with all their objects."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from reconcilers.composition.claim import reconciler as claims
from reconcilers.composition.composite import reconciler as composites
from reconcilers.composition.kinds import AGGREGATE, XRD
from reconcilers.composition.xrd.crds import generated
from reconcilers.composition.xrd.definition import Definition, DefinitionError
from reconcilers.kube.client import Query
from reconcilers.kube.errors import ApiError, NotFoundError
from reconcilers.resource import conditions, meta
from reconcilers.resource.conditions import Condition
from reconcilers.resource.keys import CRD, Key, Kind, Object
from reconcilers.resource.paths import dig
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.controller import (
    Backoff,
    Controller,
    Dependency,
    Done,
    Outcome,
    ReconcileContext,
    Retry,
)
from reconcilers.runtime.reconciled_object import ReconciledObject, StepError


@dataclass(frozen=True)
class GeneratedCRDRole:
    """What differs between an XRD's composite and its claim. The words are Crossplane's."""

    names: str
    generate: Callable[[Definition], Object]
    controller: Callable[[Definition], Controller]
    condition: str
    noun: str
    status_field: str
    finalizer: str
    establish_reason: str
    remove_reason: str

    def crd_key(self, xrd: Object) -> Key:
        return Key("", f"{xrd['spec'][self.names]['plural']}.{xrd['spec']['group']}")


COMPOSITE = GeneratedCRDRole(
    names="names",
    generate=generated.composite_crd,
    controller=composites.controller,
    condition="Established",
    noun="CompositeResource",
    status_field="compositeResourceType",
    finalizer="defined.apiextensions.crossplane.io",
    establish_reason="EstablishComposite",
    remove_reason="TerminateComposite",
)
CLAIM = GeneratedCRDRole(
    names="claimNames",
    generate=generated.claim_crd,
    controller=claims.controller,
    condition="Offered",
    noun="CompositeResourceClaim",
    status_field="compositeResourceClaimType",
    finalizer="offered.apiextensions.crossplane.io",
    establish_reason="OfferClaim",
    remove_reason="RedactClaim",
)


def roles_of(xrd: Object) -> list[GeneratedCRDRole]:
    """The composite's role and, if the XRD offers a claim, the claim's."""
    return [role for role in (COMPOSITE, CLAIM) if role.names in xrd["spec"]]


def _controllers_for(xrd: Object) -> list[Controller]:
    """The controllers to run for the XRD's composite and claim.

    Each gets the version that was last established, so that a bad edit stops nothing.
    """
    return [
        role.controller(_at_version(xrd, api_version.rpartition("/")[2]))
        for role in (COMPOSITE, CLAIM)
        if (api_version := dig(xrd, "status", "controllers", role.status_field, "apiVersion"))
    ]


def _at_version(xrd: Object, name: str) -> Definition:
    """The XRD as if this were its referenceable version."""
    listed = {version["name"]: version for version in xrd["spec"]["versions"]}
    listed.setdefault(name, {"name": name, "served": True})
    versions = [version | {"referenceable": each == name} for each, version in listed.items()]
    return Definition(xrd | {"spec": xrd["spec"] | {"versions": versions}})


def _reconcile(run: ReconcileContext) -> Outcome:
    if (xrd := run.client.find(XRD, run.key)) is None:
        return Done()
    reconciled = ReconciledObject(run, XRD, xrd)
    return reconciled.reconcile(
        lambda: (_remove if meta.is_deleting(xrd) else _establish)(reconciled)
    )


def _establish(reconciled: ReconciledObject) -> Outcome:
    roles = roles_of(reconciled.obj)
    if CLAIM not in roles:  # claimNames that were never offered can be taken back
        listed = reconciled.status.get("conditions") or []
        listed[:] = [each for each in listed if each["type"] != CLAIM.condition]
    for role in roles:
        reconciled.add_finalizer(role.finalizer)
        if not _GeneratedCRD(reconciled, role).establish():
            return Retry()
    return Done()


def _remove(reconciled: ReconciledObject) -> Outcome:
    if "orphan" in meta.finalizers(reconciled.obj):
        return Done()  # the garbage collector is about to disown the CRDs, which then stay
    # Claims first, or each claim would create its composite again.
    for role in reversed(roles_of(reconciled.obj)):
        with reconciled.step(role.remove_reason, f"cannot remove {role.crd_key(reconciled.obj)}"):
            if not _GeneratedCRD(reconciled, role).remove():
                return Retry()
    for role in (CLAIM, COMPOSITE):
        reconciled.remove_finalizer(role.finalizer)
    return Done()


class _GeneratedCRD:
    """One of an XRD's two CRDs, during one reconcile."""

    def __init__(self, reconciled: ReconciledObject, role: GeneratedCRDRole) -> None:
        self._xrd = reconciled
        self._role = role
        self._client = reconciled.context.client
        self._key = role.crd_key(reconciled.obj)

    def establish(self) -> bool:
        """Creates or updates the CRD. True once the kind is served and may be reconciled."""
        try:
            with self._xrd.step(self._role.establish_reason, f"cannot define {self._key}"):
                return self._establish()
        except StepError as error:
            # A kind in service stays in service when an edit fails. Synced reports the failure.
            if not self._is_in_service:
                self._report(False, f"CannotDefine{self._role.noun}", str(error))
            raise

    def remove(self) -> bool:
        """Deletes the kind's objects, then its CRD. True once this XRD controls no such CRD."""
        crd = self._client.find(CRD, self._key)
        if crd is None or not meta.is_controlled_by(crd, self._xrd.obj):
            self._set_controller_kind(None)
            self._report(False, f"Terminating{self._role.noun}")
            return True
        # If no controller ever ran, no object needs cleanup, and listing them may be forbidden.
        left = self._delete_objects(stored_kind(crd)) if self._is_in_service else []
        if not left and not meta.is_deleting(crd):
            self._client.delete(CRD, self._key, read=crd)
        waiting = f"{meta.describe(left[0])} ({len(left)} left)" if left else f"CRD {self._key}"
        self._report(
            False, f"Terminating{self._role.noun}", f"Waiting for the deletion of {waiting}"
        )
        return False

    def _establish(self) -> bool:
        crd = self._apply()
        names = conditions.find(crd, "NamesAccepted")
        if names.get("status") == "False":
            raise DefinitionError(f"another CRD has one of its names: {names.get('message')}")
        kind = stored_kind(crd)
        if meta.is_deleting(crd):
            self._report(False, "Creating", f"CRD {self._key} is being deleted, and will come back")
            return False
        if not (conditions.is_true(crd, "Established") and self._can_list(kind)):
            self._report(False, "Creating", f"Waiting for the API server to serve {self._key}")
            return False
        self._set_controller_kind(kind)
        self._report(True, f"Watching{self._role.noun}")
        return True

    def _apply(self) -> Object:
        xrd = self._xrd.obj
        current = self._client.find(CRD, self._key)
        if current is None or not meta.is_controlled_by(current, xrd):
            self._set_controller_kind(None)
            if current:
                raise DefinitionError(_foreign_crd_message(current))
        desired = self._role.generate(Definition(xrd))
        if current is None:
            meta.set_controller(desired, xrd)
            crd = self._client.create(CRD, desired)
            self._xrd.normal(self._role.establish_reason, f"Created CRD {self._key}")
            return crd
        desired["metadata"] = current["metadata"] | desired["metadata"]
        if meta.is_deleting(current) or has_same_content(current, desired):
            return current
        # The server tidies a schema, so only it can tell whether the difference is real.
        if has_same_content(current, self._client.update(CRD, desired, dry_run=True)):
            return current
        crd = self._client.update(CRD, desired)
        self._xrd.normal(self._role.establish_reason, f"Updated CRD {self._key}")
        return crd

    def _can_list(self, kind: Kind) -> bool:
        try:
            for query in self._client.narrow(Query(kind, metadata_only=True, page_size=1)):
                next(self._client.pages(query))
        except ApiError as error:
            if error.status == 403:
                raise DefinitionError(
                    f"the controllers may not list it: grant them {kind.group} in a ClusterRole"
                    f" labelled {AGGREGATE}=true"
                ) from error
            if error.status not in (404, 429):  # both mean that its storage is still starting
                raise
            return False
        return True

    def _delete_objects(self, kind: Kind) -> list[Object]:
        try:
            found = list(self._client.items(Query(kind, metadata_only=True)))
        except NotFoundError:  # the CRD has just gone
            return []
        refusals = []
        for obj in (obj for obj in found if not meta.is_deleting(obj)):
            try:
                self._client.delete(kind, Key.of(obj), uid=obj["metadata"]["uid"])
            except ApiError as error:  # it may be in use by one that comes later in the list
                refusals.append(error)
        if refusals:
            raise refusals[0]
        if self._role is CLAIM and not self._client.find(CRD, COMPOSITE.crd_key(self._xrd.obj)):
            self._remove_claim_finalizers(kind, found)
        return found

    def _remove_claim_finalizers(self, kind: Kind, stranded: list[Object]) -> None:
        """Removes the finalizer from claims whose composite's CRD is gone.

        A foreground deletion removes both CRDs at once. If the composite's goes first, the claims
        have nothing left to delete, and no controller to remove their finalizers.
        """
        for claim in (each for each in stranded if claims.FINALIZER in meta.finalizers(each)):
            rest = [name for name in meta.finalizers(claim) if name != claims.FINALIZER]
            metadata = {"finalizers": rest, "resourceVersion": claim["metadata"]["resourceVersion"]}
            with suppress(NotFoundError):
                self._client.patch(kind, Key.of(claim), {"metadata": metadata})

    @property
    def _is_in_service(self) -> bool:
        return bool(dig(self._xrd.status, "controllers", self._role.status_field))

    def _set_controller_kind(self, kind: Kind | None) -> None:
        """Writes `status.controllers`. The dispatcher and workers run controllers by that field."""
        status, status_field = self._xrd.status, self._role.status_field
        if kind:
            running = {"apiVersion": kind.api_version, "kind": kind.kind}
            status.setdefault("controllers", {})[status_field] = running
        else:
            status.get("controllers", {}).pop(status_field, None)

    def _report(self, status: bool, reason: str, message: str = "") -> None:
        self._xrd.set(Condition(self._role.condition, status, reason, message))


def stored_kind(crd: Object) -> Kind:
    """The kind that a CRD defines, at its storage version."""
    spec = crd["spec"]
    [version] = (version["name"] for version in spec["versions"] if version["storage"])
    names, namespaced = spec["names"], spec["scope"] == "Namespaced"
    return Kind(spec["group"], version, names["kind"], names["plural"], namespaced)


def has_same_content(one: Object, other: Object) -> bool:
    """Whether two objects have the same labels, annotations and spec."""
    same_metadata = all(part(one) == part(other) for part in (meta.labels, meta.annotations))
    return same_metadata and one.get("spec") == other.get("spec")


def _foreign_crd_message(crd: Object) -> str:
    owner = meta.controller_of(crd)
    whose = f"{owner['kind']} {owner['name']}" if owner else "no XRD"
    return f"a CRD of that name exists and is controlled by {whose}, so it is left alone"


CONTROLLER = Controller(
    name=XRD.name,
    query=Query(XRD),
    reconcile=_reconcile,
    owns=[XRD],
    rules=[
        # Each worker watches XRDs, to know which controllers there are.
        Rule(XRD.group, [XRD.plural], ["get", "list", "watch", "patch"]),
        Rule(XRD.group, [f"{XRD.plural}/status", f"{XRD.plural}/finalizers"], ["update"]),
        Rule(CRD.group, [CRD.plural], ["get", "create", "update", "delete"]),
    ],
    watches=[Query(CRD, metadata_only=True)],
    depends_on=lambda xrd: [Dependency(CRD, role.crd_key(xrd)) for role in roles_of(xrd)],
    spawns=_controllers_for,
    backoff=Backoff(0.1, 10),
)
