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

SOURCE = "xplane-admin.dev/crd-source"
"""The annotation of a CRD whose schema does not come from a plug-in's types."""
PROJECT = "project"
"""From a project's files. It replaces only a CRD that has the annotation too."""
PERMISSIVE = "permissive"
"""Made up for a kind that had none. It replaces no CRD."""


class InstallError(KubeError):
    """CRDs could not be installed."""


def install(client: Client, crds: Sequence[Object]) -> list[str]:
    """Creates or updates the CRDs, and waits until they are served.

    If any of them belongs to somebody else, none is written. Returns the names of those that were
    left as they are, because of their `SOURCE`.
    """
    for crd in crds:
        if current := client.find(CRD, Key.of(crd)):
            _must_be_ours(current, crd)
    kept = []
    for crd in crds:
        if not apply.merge(client, CRD, crd, _must_be_ours, _may_replace).written:
            kept.append(Key.of(crd).name)
    deadline = time.monotonic() + INSTALL_TIMEOUT
    for crd in crds:
        while not conditions.is_true(current := client.get(CRD, Key.of(crd)), "Established"):
            names = conditions.find(current, "NamesAccepted")
            if names.get("status") == "False" or time.monotonic() > deadline:
                why = names.get("message") if names.get("status") == "False" else "timed out"
                raise InstallError(f"CRD {Key.of(crd)} is not being served: {why}")
            time.sleep(0.05)
    return kept


def is_guess(crd: Object) -> bool:
    """Whether only `install` may write the CRD. Applying it could replace a real schema."""
    return meta.annotations(crd).get(SOURCE) == PERMISSIVE


def _may_replace(current: Object, desired: Object) -> bool:
    source = meta.annotations(desired).get(SOURCE)
    return source is None or (source == PROJECT and SOURCE in meta.annotations(current))


def _must_be_ours(current: Object, desired: Object) -> bool:
    if not meta.is_ours(current):
        advice = "leave out the controller that needs it"
        if SOURCE in meta.annotations(desired):
            advice = (
                "stop the operator that runs it, and hand it over with"
                f" `kubectl label --overwrite crd {Key.of(current)} {OURS}`"
            )
        raise InstallError(
            f"CRD {Key.of(current)} was installed by somebody else (it lacks the label {OURS}),"
            f" and two controllers on one kind would fight: {advice}"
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
