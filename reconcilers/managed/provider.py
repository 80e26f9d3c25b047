"""What a provider implements, and what it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from reconcilers.resource.schema import Model

P = TypeVar("P", bound=Model)
P_co = TypeVar("P_co", bound=Model, covariant=True)
P_contra = TypeVar("P_contra", bound=Model, contravariant=True)


@dataclass(frozen=True, kw_only=True)
class Managed(Generic[P_co]):
    """A managed resource, as a provider sees it."""

    name: str
    uid: str
    external_name: str
    """Identifies the external resource. Empty until create, if create is what assigns it."""
    parameters: P_co
    deleting: bool = False
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The data of the Secret that its Provider names; just one entry if that names a key."""
    connection: Mapping[str, str] | None = field(default=None, repr=False)
    """What its connection Secret holds by now, or None if it asks for no Secret."""


@dataclass(frozen=True, kw_only=True)
class Observation:
    exists: bool
    up_to_date: bool = True
    ready: bool = True
    message: str = ""
    """Why it is not ready."""
    diff: str = ""
    """How it is out of date. It goes into conditions and events, so keep secrets out of it."""
    at_provider: Model | None = None
    """Becomes `status.atProvider`."""
    late_init: Model | None = None
    """Values for those parameters that the user left unset."""
    connection: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Saved before create or update is called, even if the resource does not exist. So a
    password that is made up here can never be set outside the cluster and then lost."""


@dataclass(frozen=True, kw_only=True)
class Result:
    connection: Mapping[str, str] = field(default_factory=dict, repr=False)
    external_name: str = ""
    """From create only: the identifier that the external system assigned."""


class External(Protocol[P_contra]):
    """A provider's four operations. One instance serves one pass, on one thread.

    Each must be safe to repeat, and must start slow work without waiting for it. To fail, raise:
    the text becomes the `Synced` condition's message, and the pass is retried with backoff.

    A provider that keeps a session may also have `connect(resource)`, which is called first, and
    `disconnect()`, which is called on every way out of a pass in which connect worked.
    """

    def observe(self, resource: Managed[P_contra], /) -> Observation:
        """Looks, and changes nothing."""

    def create(self, resource: Managed[P_contra], /) -> Result | None:
        """Called when observe found nothing."""

    def update(self, resource: Managed[P_contra], /) -> Result | None:
        """Called when observe found it out of date."""

    def delete(self, resource: Managed[P_contra], /) -> None:
        """Called, while the resource is being deleted, until observe finds nothing."""
