"""The operations on one Object."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reconcilers import (
    ApiError,
    Client,
    FieldPathError,
    Key,
    Managed,
    Observation,
    RefusedError,
    Result,
)
from reconcilers.kube import apply
from reconcilers.providers.kubernetes import (
    details,
    manifests,
    privacy,
    readiness,
    references,
    watching,
)
from reconcilers.providers.kubernetes.config import KUBECONFIG
from reconcilers.providers.kubernetes.confinement import Confinement
from reconcilers.providers.kubernetes.manifests import (
    Manifest,
    NotOursError,
    ObjectError,
    UnservedKindError,
)
from reconcilers.providers.kubernetes.references import References
from reconcilers.providers.kubernetes.types import Observed, Parameters, Spec, Target
from reconcilers.resource import meta

_NAMED_IN_DIFF = 5


class Objects:
    """The operations on one Object. `observe` resolves the address and manifest for the others."""

    _live: Manifest | None

    def connect(self, resource: Managed[Parameters]) -> None:
        self._kubeconfig = resource.credentials.get(KUBECONFIG)
        self._client = resource.cluster
        if self._kubeconfig:
            # A slow cluster must not keep the reconcile going, and writing, after its time is up.
            other = Client.from_kubeconfig(self._kubeconfig)
            self._client = replace(other, deadline=resource.cluster.deadline)
        self._manager = _manager(Key(resource.namespace, resource.name))
        self._confinement = Confinement.of(resource)

    def disconnect(self) -> None:
        if self._kubeconfig:
            self._client.close()

    def observe(self, resource: Managed[Parameters]) -> Observation:
        observe = self._observe_deletion if resource.deleting else self._observe
        try:
            return observe(resource)
        except NotOursError as error:
            # Keep the status: it names the held references and the object last managed.
            raise RefusedError(str(error), at_provider=resource.at_provider) from None

    def _observe(self, resource: Managed[Parameters]) -> Observation:
        spec: Spec = resource.spec
        readiness.check(spec.readiness)
        self._resolve(resource, spec)
        self._desired = manifests.desired(self._patched, self._address)
        live = self._live = self._find(resource)
        held = self._held = _wanted(resource) + _references(resource).held(_dropped(resource))
        poll = watching.INTERVAL if spec.watch else None
        if live is None:
            return Observation(exists=False, at_provider=Observed(held=held or None), poll=poll)

        changed = self._drift(resource, live)
        asked = spec.connection_details if resource.connection is not None else []
        connection, awaited = details.collect(
            self._client, asked, resource.namespace, self._confinement
        )
        message = self._why_not_ready(spec, live) or awaited
        return Observation(
            exists=True,
            up_to_date=not changed,
            diff=_summary(changed),
            ready=not message,
            message=message,
            at_provider=Observed(manifest=self._shown(resource, live), held=held or None),
            connection=connection,
            poll=poll,
        )

    def create(self, resource: Managed[Parameters]) -> Result:
        shown = self._shown(resource, self._apply())
        return Result(at_provider=Observed(manifest=shown, held=self._held or None))

    def update(self, resource: Managed[Parameters]) -> None:
        self._apply()

    def delete(self, resource: Managed[Parameters]) -> None:
        assert self._live
        # Release references to the object or its contents first, or they would block its deletion.
        needed = _references(resource)
        needed.release(needed.within(_wanted(resource) + _dropped(resource), self._live))
        # Asking again would put back a finalizer that the garbage collector has dealt with.
        if not meta.is_deleting(self._live):
            with self._reporting("cannot delete object"):
                self._client.delete(
                    *self._address,
                    uid=self._live["metadata"]["uid"],
                    propagation=resource.parameters.deletion_propagation_policy,
                )

    def retain(self, resource: Managed[Parameters]) -> None:
        _references(resource).hold(_wanted(resource))
        _references(resource).release(_dropped(resource))

    def release(self, resource: Managed[Parameters]) -> None:
        _references(resource).release(_wanted(resource) + _dropped(resource))

    def _observe_deletion(self, resource: Managed[Parameters]) -> Observation:
        """Resolves only the references that name the object, so others cannot block deletion."""
        try:
            patches = references.identity_patches(resource.spec.references)
            self._resolve(resource, Spec(references=patches))
        except UnservedKindError:  # its objects went with it
            self._live = None
        else:
            self._live = self._find(resource)
        # `release` still needs the list of held references.
        return Observation(exists=self._live is not None, at_provider=resource.at_provider)

    def _resolve(self, resource: Managed[Parameters], spec: Spec) -> None:
        try:
            self._patched, self._private = _references(resource).resolve(
                spec.references, resource.parameters.manifest
            )
        except (ObjectError, FieldPathError, ApiError) as error:
            raise ObjectError(f"cannot resolve resource references: {error}") from None
        self._has_secrets = bool(self._private) or privacy.holds_secret(self._patched)
        default = Key(resource.namespace, resource.name)
        self._address = manifests.address_of(self._client, self._patched, default)
        self._confinement.must_allow_reading(self._address)
        if resource.policies - {"Observe", "LateInitialize"}:
            self._confinement.must_allow_writing(self._address, self._patched)

    def _find(self, resource: Managed[Parameters]) -> Manifest | None:
        with self._reporting("cannot get object"):
            live = self._client.find(*self._address)
        if live and live["metadata"].get("uid") == resource.uid:
            raise ObjectError("the manifest names this very Object")
        if live and _would_take_over(resource) and not self._is_ours(resource, live):
            raise NotOursError(
                f"{self._address} already exists and was not made by this Object. Choose another"
                f' name, or set the annotation {meta.ADOPT}: "true" to take it over'
            )
        return live

    def _is_ours(self, resource: Managed[Parameters], live: Manifest) -> bool:
        owners = manifests.managers(live)
        if self._manager in owners:
            return True
        # Others can take over every field, and a manifest that has only a name never had one.
        if last := (resource.at_provider or Observed()).manifest:
            return bool(last["metadata"].get("uid") == live["metadata"].get("uid"))
        return not owners and meta.CREATE_PENDING in meta.annotations(resource.object)

    def _drift(self, resource: Managed[Parameters], live: Manifest) -> list[str]:
        if meta.is_deleting(live):
            return []
        if not resource.may("Update"):
            # The credentials may be read-only, and even a dry run needs the right to patch.
            return manifests.unmet(live, self._desired)
        # Only the server knows its defaults, its spelling of values, and how its lists merge.
        applied = self._apply(dry_run=True)
        if applied["metadata"].get("resourceVersion") != live["metadata"].get("resourceVersion"):
            live = self._find(resource) or live  # what others wrote in between is not drift
        return manifests.drift(live, applied, self._manager)

    def _shown(self, resource: Managed[Parameters], live: Manifest) -> Manifest:
        last = (resource.at_provider or Observed()).manifest
        written = set(privacy.strings(self._desired))
        shown: Manifest = privacy.still_masked(
            privacy.publishable(live, self._private), last, written
        )
        return shown

    def _why_not_ready(self, spec: Spec, live: Manifest) -> str:
        if meta.is_deleting(live):
            return f"{self._address} is being deleted"
        return readiness.why_not_ready(spec.readiness, live, redact=self._has_secrets)

    def _apply(self, *, dry_run: bool = False) -> Manifest:
        # With the uid, an update cannot turn into a create that the policies may not allow.
        with self._reporting("cannot apply object"):
            return apply.always(
                self._client,
                self._address.kind,
                self._desired,
                self._live,
                self._manager,
                must_match=("uid",),
                strict=True,
                dry_run=dry_run,
            )

    @contextmanager
    def _reporting(self, what: str) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            why = privacy.redact_error(error) if self._has_secrets else error
            raise ObjectError(f"{what}: {why}") from None


def _would_take_over(resource: Managed[Parameters]) -> bool:
    """Whether the Object would change an existing object without consent. The adopt annotation is
    consent, and so are policies without Create."""
    changes = resource.may("Update") or resource.may("Delete")
    return changes and resource.may("Create") and not resource.adopting


def _references(resource: Managed[Parameters]) -> References:
    return References(resource.cluster, resource.namespace, resource.uid)


def _wanted(resource: Managed[Parameters]) -> list[Target]:
    return references.targets(resource.spec.references, resource.namespace)


def _dropped(resource: Managed[Parameters]) -> list[Target]:
    """The references that an earlier reconcile held, and that the spec no longer names."""
    last = resource.at_provider or Observed()
    wanted = _wanted(resource)
    return [target for target in last.held or [] if target not in wanted]


def _manager(key: Key) -> str:
    """A field manager for each Object, so that several can each manage a part of one object."""
    name = f"provider-kubernetes/{key}"
    digest = hashlib.sha256(name.encode()).hexdigest()
    return name if len(name) <= 128 else f"{name[:111]}-{digest[:16]}"


def _summary(changed: list[str]) -> str:
    named = ", ".join(changed[:_NAMED_IN_DIFF])
    more = f" and {len(changed) - _NAMED_IN_DIFF} more" if changed[_NAMED_IN_DIFF:] else ""
    return f"it differs in {named}{more}" if changed else ""
