"""What a provider implements, and what it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from reconcilers.kube.client import Client
from reconcilers.managed.credentials import CLUSTER_CONFIG, Sources
from reconcilers.managed.policy import Action
from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from reconcilers.resource.paths import dig
from reconcilers.resource.schema import Model

P = TypeVar("P", bound=Model)
P_co = TypeVar("P_co", bound=Model, covariant=True)
P_contra = TypeVar("P_contra", bound=Model, contravariant=True)


@dataclass(frozen=True, kw_only=True)
class Managed(Generic[P_co]):
    """A managed resource, as a provider sees it."""

    name: str
    namespace: str = ""
    """Empty for a cluster-scoped resource."""
    uid: str
    external_name: str
    """Identifies the external resource. Empty until create, if create is what assigns it."""
    parameters: P_co
    """`spec.forProvider`. In create, its gaps are filled from `spec.initProvider`."""
    spec: Any = None
    """An instance of the declaration's `spec`."""
    config: Any = None
    """Its ProviderConfig's spec, as an instance of the provider's `config`."""
    object: Object = field(default_factory=dict, repr=False)
    """A copy of the whole object, with the status that the last reconcile left."""
    at_provider: Any = None
    """`status.atProvider` as the last reconcile left it: an instance of its type, or None."""
    policies: frozenset[str] = frozenset({"*"})
    deleting: bool = False
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What `config.read_credentials` returned. For a classic kind, the data of the Secret that
    its Provider names; just one entry if that names a key."""
    connection: Mapping[str, str] | None = field(default=None, repr=False)
    """The current data of the connection Secret, or None if the resource asks for no Secret."""
    _sources: Sources | None = field(default=None, repr=False)
    _cluster: Client | None = field(default=None, repr=False)

    def may(self, action: Action) -> bool:
        """Whether the resource's management policies allow the action."""
        return bool(self.policies & {"*", action})

    @property
    def adopting(self) -> bool:
        """Whether a person asked to take over an existing resource. Create is then never called."""
        return bool(dig(self.object, "metadata", "annotations", meta.ADOPT) == "true")

    @property
    def uses_cluster_config(self) -> bool:
        """Whether its config is a ClusterProviderConfig, which other namespaces can use too."""
        return bool(dig(self.object, "spec", "providerConfigRef", "kind") == CLUSTER_CONFIG)

    @property
    def is_half_created(self) -> bool:
        """Whether create has been called, and is not known to have finished."""
        annotations = dig(self.object, "metadata", "annotations") or {}
        pending, succeeded = (
            meta.parse_time(annotations.get(stamp)) or meta.NEVER
            for stamp in (meta.CREATE_PENDING, meta.CREATE_SUCCEEDED)
        )
        return pending > succeeded

    @property
    def sources(self) -> Sources:
        """Reads the Secrets that the parameters name. A namespaced resource gets only its own."""
        if self._sources is None:
            raise RuntimeError("this Managed was made outside a pass, so it cannot read Secrets")
        return self._sources

    @property
    def cluster(self) -> Client:
        """A client for the resource's cluster. It has the worker's access, in every namespace."""
        if self._cluster is None:
            raise RuntimeError("this Managed has no cluster: in a Trial, pass cluster=")
        return self._cluster


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What `observe` found out about the external resource."""

    exists: bool
    up_to_date: bool = True
    ready: bool = True
    message: str = ""
    """Why the external resource is not ready."""
    diff: str = ""
    """What is out of date. The text goes into conditions and events, so keep secrets out."""
    at_provider: Model | None = None
    """Becomes `status.atProvider`."""
    poll: float | None = None
    """Look again within this many seconds, if that is sooner than the poll interval."""
    late_init: Model | None = None
    """Values for those parameters that the user left unset."""
    connection: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Connection details. They are saved before create or update is called, even if the resource
    does not exist, so a password that observe generates is never set externally and then lost."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """What `create` or `update` may return."""

    connection: Mapping[str, str] = field(default_factory=dict, repr=False)
    external_name: str = ""
    """From create only: the identifier that the external system assigned."""
    at_provider: Model | None = None
    """Replaces what observe reported."""


class RefusedError(Exception):
    """Raised by observe: the resource names something that it may not act on.

    The resource stops being Ready, and deleting it leaves the external resource alone.
    """

    def __init__(self, message: str, *, at_provider: Model | None = None) -> None:
        super().__init__(message)
        self.at_provider = at_provider
        """Replaces `status.atProvider`."""


class External(Protocol[P_contra]):
    """A provider's four operations. One instance serves one reconcile, on one thread.

    Each must be safe to repeat, and must start slow work without waiting for it. To fail, raise:
    the text becomes the `Synced` condition's message, and the reconcile is retried with backoff.

    A provider that keeps a session may also have `connect(resource)`, which is called first, and
    `disconnect()`, which is called on every way out of a reconcile in which connect worked.

    A provider that holds something in the cluster may have `retain(resource)`, called in every
    reconcile once the finalizer is on, and `release(resource)`, called before it comes off. Release
    is also called when the external resource is orphaned, and then without connect or credentials.
    """

    def observe(self, resource: Managed[P_contra], /) -> Observation:
        """Reports the state of the external resource. It must change nothing."""

    def create(self, resource: Managed[P_contra], /) -> Result | None:
        """Called when observe found nothing."""

    def update(self, resource: Managed[P_contra], /) -> Result | None:
        """Called when observe found it out of date."""

    def delete(self, resource: Managed[P_contra], /) -> None:
        """Called, while the resource is being deleted, until observe finds nothing."""
