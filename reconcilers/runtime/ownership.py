"""Installs CRDs, and lets controllers run only on kinds whose CRD is labelled as ours."""

import threading
import time
from collections.abc import Callable, Sequence

from reconcilers.kube import apply
from reconcilers.kube.client import Client, Query
from reconcilers.kube.errors import KubeError
from reconcilers.kube.watch import ListWatch
from reconcilers.resource import conditions, meta
from reconcilers.resource.keys import CRD, Key, Object
from reconcilers.runtime.controller import Controller

OURS = f"{meta.MANAGED_BY}={meta.MANAGER}"
INSTALL_TIMEOUT = 60.0


class InstallError(KubeError):
    """CRDs could not be installed."""


def install(client: Client, crds: Sequence[Object]) -> None:
    """Creates or updates the CRDs, and waits until they are served.

    If any of them belongs to somebody else, none is written.
    """
    for crd in crds:
        if current := client.find(CRD, Key.of(crd)):
            _must_be_ours(current, crd)
    for crd in crds:
        apply.merge(client, CRD, crd, _must_be_ours)
    deadline = time.monotonic() + INSTALL_TIMEOUT
    for crd in crds:
        while not conditions.is_true(current := client.get(CRD, Key.of(crd)), "Established"):
            names = conditions.find(current, "NamesAccepted")
            if names.get("status") == "False" or time.monotonic() > deadline:
                why = names.get("message") if names.get("status") == "False" else "timed out"
                raise InstallError(f"CRD {Key.of(crd)} is not being served: {why}")
            time.sleep(0.05)


def _must_be_ours(current: Object, desired: Object) -> bool:
    if not meta.is_ours(current):
        raise InstallError(
            f"CRD {Key.of(current)} was installed by somebody else (it lacks the label {OURS}),"
            " and two controllers on one kind would fight: leave out the controller that needs it"
        )
    return True


class OwnedKinds:
    """Follows which of our CRDs are being served."""

    def __init__(self, client: Client, notify: Callable[[], None]) -> None:
        self.listed = threading.Event()
        self.error = ""
        self.watch = ListWatch(client, Query(CRD, labels=OURS), self)
        self._served: set[str] = set()
        self._notify = notify

    def refusal(self, controller: Controller) -> str:
        """Why the controller may not run, or an empty string."""
        missing = [kind.name for kind in controller.owns if kind.name not in self._served]
        if not missing:
            return ""
        return (
            f"no CRD labelled {OURS} for {', '.join(missing)}: run `xplane-admin install`,"
            " unless the kind belongs to another control plane"
        )

    def changed(self, obj: Object, *, listed: bool) -> None:
        if conditions.is_true(obj, "Established"):
            self._served.add(obj["metadata"]["name"])
            self._notify()

    def deleted(self, obj: Object) -> None:
        self._served.discard(obj["metadata"]["name"])
        self._notify()

    def synced(self) -> None:
        self.error = ""
        self.listed.set()
        self._notify()

    def failed(self, error: Exception) -> None:
        self.error = str(error)
