"""The `mirror` process: a writer for each cluster of its share, and a sign of life for checks."""

import gc
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import structlog

from reconcilers.kube.errors import ConfigError
from xplane_admin.core import clusters
from xplane_admin.core.cluster_folder import ClusterConfig
from xplane_admin.mirror.store import db
from xplane_admin.mirror.sync.sharing import UNCONFIGURED, Membership
from xplane_admin.mirror.sync.writer import Writer

log = structlog.get_logger(__name__)

GRACE = 3.0
"""How long a kubeconfig may be missing or broken, as while it is replaced, before that counts."""

# Longer than any one wait of a writer that is riding out an outage, which a restart would not help.
_STUCK_AFTER = 120.0
_DEAD_AFTER = 15.0
_TIME_TO_STOP = 3.0
_STEP = 0.5
_NO_CONNECTION = (
    "the mirror cannot open a PostgreSQL connection for it. Each cluster needs one: check"
    " max_connections, and see the mirror's log"
)


class Service:
    def __init__(self, writer_for: Callable[[ClusterConfig], Writer]) -> None:
        self._writer_for = writer_for
        self._configs: dict[str, ClusterConfig] = {}
        self._unusable_since: dict[str, float] = {}
        self._writers: dict[str, tuple[Writer, object]] = {}
        self._stopping: list[Writer] = []
        self._reported: dict[str, str] = {}
        self._share: list[str] | None = None
        self._outage = ""

    def run(self) -> None:
        """Until a `KeyboardInterrupt`."""
        gc.freeze()  # what is loaded by now lasts, so the collector need not search it
        try:
            while True:
                try:
                    with closing(db.connect()) as connection:
                        self._take_part(Membership(connection, self._writers))
                except (psycopg.OperationalError, psycopg.errors.UndefinedTable) as error:
                    if (outage := str(error).partition("\n")[0]) != self._outage:
                        log.warning("cannot use PostgreSQL", error=outage)
                    self._outage = outage
                    self._pause()
        finally:
            self._stop_all()
            with suppress(OSError):
                _sign_of_life().unlink()

    def _take_part(self, membership: Membership) -> None:
        try:
            while True:
                self._step(membership)
                self._outage = ""
                self._pause()
        except KeyboardInterrupt:
            self._stop_all()
            with suppress(psycopg.Error):
                membership.leave()
            raise

    def _step(self, membership: Membership) -> None:
        self._read_configs()
        usable = [name for name, one in self._configs.items() if one.context]
        broken = [name for name, one in self._configs.items() if not one.context]
        held = [name for name, (writer, _) in self._writers.items() if writer.has_lock]
        share = membership.renew(usable, broken, [*held, *self._reported])
        share = [name for name in share if name in self._configs]
        if share != self._share:
            event = "has a share" if share else "standing by: this mirror has no cluster"
            log.info(event, clusters=len(share))
            self._share = share

        self._check_writers(membership, share)
        earlier, self._reported = self._reported, {}
        for name in share:
            if name not in self._writers and (error := self._start(self._configs[name])):
                membership.report(name, error)
                self._reported[name] = error
                if error != earlier.get(name):
                    log.warning("cannot mirror the cluster", cluster=name, error=error)

    def _check_writers(self, membership: Membership, share: list[str]) -> None:
        for name, (writer, address) in list(self._writers.items()):
            if name not in self._configs:
                self._stop(name, UNCONFIGURED.format(name))
            elif name not in share:
                self._stop(name, self._configs[name].error or "it is moving to another mirror")
            elif address != _address(self._configs[name]):
                self._stop(name, self._configs[name].error or "its address has changed")
            elif writer.cannot_connect:
                membership.report(name, _NO_CONNECTION)

    def _read_configs(self) -> None:
        found, now = clusters.configured(), time.monotonic()
        self._unusable_since = {
            name: self._unusable_since.get(name, now)
            for name, known in self._configs.items()
            if known.context and not (name in found and found[name].context)
        }
        spared = (name for name, since in self._unusable_since.items() if now - since < GRACE)
        self._configs = found | {name: self._configs[name] for name in spared}

    def _start(self, config: ClusterConfig) -> str:
        """Starts a writer, or returns why it cannot."""
        try:
            writer = self._writer_for(config)
        except ConfigError as error:
            return config.error or f"cannot use {config.source}: {error}"
        self._writers[config.name] = writer, _address(config)
        writer.start()
        return ""

    def _stop(self, name: str, why: str) -> None:
        log.info("stopping", cluster=name, why=why)
        writer, _ = self._writers.pop(name)
        writer.stop(why)
        self._stopping.append(writer)

    def _stop_all(self) -> None:
        for name in list(self._writers):
            self._stop(name, "the mirror has stopped")
        deadline = time.monotonic() + _TIME_TO_STOP
        while self._stopping:
            self._stopping.pop().join(max(deadline - time.monotonic(), 0))

    def _pause(self) -> None:
        self._stopping = [writer for writer in self._stopping if writer.is_alive()]
        writers = [*self._stopping, *(writer for writer, _ in self._writers.values())]
        if all(time.monotonic() - writer.active_at < _STUCK_AFTER for writer in writers):
            with suppress(OSError):  # a read-only disk fails the check, and not the mirror
                _sign_of_life().touch()
        time.sleep(_STEP)


def _address(config: ClusterConfig) -> object:
    """What a writer must start over for. Its client renews credentials by itself."""
    return config.context and (config.context.server, config.context.settings.confirm_server)


def is_alive() -> bool:
    """Whether a mirror runs on this host, with clusters or as a standby."""
    try:
        return time.time() - _sign_of_life().stat().st_mtime < _DEAD_AFTER
    except OSError:
        return False


def _sign_of_life() -> Path:
    return Path(tempfile.gettempdir(), f"xplane-admin-mirror-{os.getuid()}")
