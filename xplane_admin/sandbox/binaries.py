"""The servers' programs, fetched once from conda-forge into a cache that all runs share."""

import asyncio
import fcntl
import hashlib
import os
import platform
import shutil
import stat
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from xplane_admin.sandbox.errors import SandboxError

Report = Callable[[str], None]

_STALL_SECONDS = 180
_REQUEST_SECONDS = 3600  # the largest package over a very slow line
_UNUSED = {"kubernetes-node"}  # the kubelet, which the API server's package depends on


@dataclass(frozen=True)
class PackageBundle:
    """Packages that are installed together."""

    name: str
    title: str
    specs: tuple[str, ...]

    @property
    def folder_name(self) -> str:
        return f"{self.name}-{hashlib.sha256(repr(self.specs).encode()).hexdigest()[:8]}"


# State folders hold data of this PostgreSQL major version, which no other can open.
STORAGE = PackageBundle("storage", "PostgreSQL and Redis", ("postgresql 18.*", "redis-server 8.*"))
KUBERNETES = PackageBundle(
    "kubernetes",
    "Kubernetes and etcd",
    ("kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "etcd 3.4.*", "openssl 3.*"),
)
HELM = PackageBundle("helm", "Helm", ("kubernetes-helm 4.*",))


def cache_folder() -> Path:
    if chosen := os.environ.get("XPLANE_CACHE_DIR"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        # PostgreSQL then runs as nobody, who cannot enter root's home.
        return Path("/var/cache/xplane-admin")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "xplane-admin"


def fetch(bundle: PackageBundle, report: Report) -> Path:
    """The folder that holds the bundle's programs. Uses the network only the first time."""
    prefix = cache_folder() / bundle.folder_name
    complete = prefix / ".complete"
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        _check_trusted(prefix)
        if not complete.exists():
            with (prefix.parent / f"{prefix.name}.lock").open("w") as lock:
                _acquire(lock.fileno(), report)
                if not complete.exists():
                    _download(bundle, prefix, report)
                    complete.touch()
    except OSError as error:
        raise SandboxError(
            f"cannot keep downloads in {prefix.parent}: {error.strerror}"
            " (XPLANE_CACHE_DIR chooses another folder)"
        ) from None
    finally:
        os.umask(umask)
    return prefix / "bin"


def _check_trusted(prefix: Path) -> None:
    for folder in (prefix, prefix.parent):
        found = folder.stat()
        if found.st_uid not in (0, os.geteuid()) or found.st_mode & stat.S_IWOTH:
            raise SandboxError(
                f"will not run programs from {folder}, which another user can change"
                " (XPLANE_CACHE_DIR chooses another folder)"
            )


def _acquire(lock: int, report: Report) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        report("Waiting for another run's download")
        fcntl.flock(lock, fcntl.LOCK_EX)


def _download(bundle: PackageBundle, prefix: Path, report: Report) -> None:
    # Whatever an interrupted run had linked is suspect; the packages it had fetched are kept.
    shutil.rmtree(prefix)
    downloads = prefix.parent / f"{prefix.name}.downloads"
    channel = os.environ.get("XPLANE_CONDA_CHANNEL") or "conda-forge"
    report(f"Downloading {bundle.title} into {prefix.parent} (first run only)")
    asyncio.run(_install(bundle, channel, prefix, downloads, report))
    shutil.rmtree(downloads)


async def _install(
    bundle: PackageBundle, channel: str, prefix: Path, downloads: Path, report: Report
) -> None:
    import rattler  # a large library that a start from the cache does without
    from rattler.exceptions import SolverError

    try:
        client = rattler.Client.default_client(timeout=_REQUEST_SECONDS)
        records = await asyncio.wait_for(
            rattler.solve(
                [channel],
                bundle.specs,
                gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
                virtual_packages=rattler.VirtualPackage.detect(),
            ),
            _STALL_SECONDS,
        )
        records = [record for record in records if record.name.normalized not in _UNUSED]
        progress = _Progress(sum(record.size or 0 for record in records), report)
        installing = rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            client=client,
            reporter=progress,  # type: ignore[arg-type]  # callbacks that it lacks are skipped
        )
        await progress.follow(asyncio.ensure_future(installing))
    except SolverError:
        raise SandboxError(
            f"{bundle.title} are not available for this platform ({sys.platform},"
            f" {platform.machine()}): docker-compose.yml runs without them"
        ) from None
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split()) or "the download stalled"
        raise SandboxError(
            f"cannot download {bundle.title}: {cause} (check the network, or name a mirror of"
            " conda-forge in XPLANE_CONDA_CHANNEL)"
        ) from None


class _Progress:
    """Reports download progress. rattler calls the `on_` methods from its own threads."""

    def __init__(self, total: int, report: Report) -> None:
        self._total = total
        self._report = report
        self._received: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress

    async def follow(self, installing: asyncio.Future[None]) -> None:
        shown, moved = 0, time.monotonic()
        while not installing.done():
            await asyncio.wait([installing], timeout=2)
            received = sum(self._received.copy().values())
            if received != shown:
                shown, moved = received, time.monotonic()
                self._report(f"  {received / 1e6:.0f} of {self._total / 1e6:.0f} MB")
            elif time.monotonic() - moved > _STALL_SECONDS:
                raise TimeoutError
        installing.result()
