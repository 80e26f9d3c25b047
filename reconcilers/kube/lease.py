"""Leader election on a Lease.

Times written in the Lease are never compared with a clock: a follower takes over only after it has
itself seen the record stay unchanged for a whole lease. A leader can be frozen at any instruction
and resume after it was replaced, so its writes must check its term or be harmless.
"""

import math
import socket
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import structlog

from reconcilers.kube.client import Client
from reconcilers.kube.errors import ConflictError, KubeError, NotFoundError
from reconcilers.resource import meta
from reconcilers.resource.keys import LEASE, Key, Object

log = structlog.get_logger(__name__)


@dataclass
class Term:
    """One period of leadership. `number` starts at 0 and rises with each change of holder."""

    number: int
    until: float

    @property
    def active(self) -> bool:
        return time.monotonic() < self.until


class Elector:
    def __init__(
        self,
        client: Client,
        key: Key,
        *,
        lease: float = 15,
        deadline: float = 10,
        retry: float = 2,
    ) -> None:
        if not lease > deadline > 1.2 * retry:
            raise ValueError("leader election needs lease > deadline > 1.2 * retry")
        self.identity = f"{socket.gethostname()}_{uuid.uuid4()}"
        self.error = ""
        self._client = client
        self._key = key
        self._lease = lease
        self._deadline = deadline
        self._retry = retry
        self._seen: tuple[Object | None, float] = (None, 0.0)
        self._held: Object | None = None

    def run(self, lead: Callable[[Term], None], stop: threading.Event) -> None:
        """Calls `lead` each time the Lease is won, until `stop` is set.

        `lead` must return promptly once `stop` is set or its term is no longer active. The Lease
        is released only after it has.
        """
        while not stop.is_set():
            if term := self._acquire_or_renew():
                self._serve(term, lead)
            stop.wait(self._retry)

    def _serve(self, term: Term, lead: Callable[[Term], None]) -> None:
        log.info("leading", lease=str(self._key), term=term.number)
        over = threading.Event()
        renewer = threading.Thread(target=self._renew, args=(term, over), daemon=True)
        renewer.start()
        try:
            lead(term)
        finally:
            over.set()
            renewer.join()
            log.info("no longer leading", lease=str(self._key), term=term.number)
            self._release()

    def _renew(self, term: Term, over: threading.Event) -> None:
        while not over.wait(self._retry) and term.active:
            renewed = self._acquire_or_renew()
            if renewed and renewed.number == term.number and term.active:
                term.until = renewed.until
            elif renewed or not self.error:
                term.until = 0.0

    def _acquire_or_renew(self) -> Term | None:
        """Takes or renews the Lease. Sets `error` if the attempt did not show who holds it."""
        started = time.monotonic()
        last, self._held = self._held, None
        try:
            held = self._held = self._write_if_free(self._bounded(), last)
        except ConflictError:
            # A renewal that timed out can still land, so the other writer may have been us.
            self.error = "the Lease changed while it was being written"
            return None
        except KubeError as error:
            if not self.error:
                log.warning("cannot use the Lease", lease=str(self._key), error=str(error))
            self.error = str(error)
            return None
        self.error = ""
        if held is None:
            return None
        return Term(held["spec"].get("leaseTransitions", 0), started + self._deadline)

    def _write_if_free(self, client: Client, last: Object | None) -> Object | None:
        now = meta.micro_timestamp()
        ours = {
            "holderIdentity": self.identity,
            "leaseDurationSeconds": math.ceil(self._lease),
            "renewTime": now,
        }
        if last:
            # Renew without reading first. On a slow server a second request can cost the
            # leadership, and the next leader's lists slow the server further.
            with suppress(ConflictError, NotFoundError):
                return client.update(LEASE, last | {"spec": last["spec"] | ours})
        current = client.find(LEASE, self._key)
        if current is None:
            metadata = self._key._asdict()
            spec = ours | {"acquireTime": now, "leaseTransitions": 0}
            return client.create(LEASE, {"metadata": metadata, "spec": spec})
        spec = current.get("spec", {})
        if spec.get("holderIdentity") != self.identity:
            if spec.get("holderIdentity") and not self._has_expired(spec):
                return None
            ours |= {"acquireTime": now, "leaseTransitions": spec.get("leaseTransitions", 0) + 1}
        return client.update(LEASE, current | {"spec": spec | ours})

    def _has_expired(self, spec: Object) -> bool:
        if self._seen[0] != spec:
            self._seen = (spec, time.monotonic())
        duration: float = spec.get("leaseDurationSeconds") or self._lease
        return time.monotonic() - self._seen[1] >= duration

    def _release(self) -> None:
        self._held = None
        client = self._bounded()
        try:
            current = client.get(LEASE, self._key)
            if current["spec"].get("holderIdentity") == self.identity:
                current["spec"]["holderIdentity"] = ""
                client.update(LEASE, current)
        except KubeError as error:
            log.warning("cannot release the Lease, so it will expire", error=str(error))

    def _bounded(self) -> Client:
        # Half the deadline, so that one hung request cannot cost the lead.
        return self._client.within(max(self._deadline / 2, 1))
