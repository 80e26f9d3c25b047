"""Reads `package.yaml` from an `.xpkg` file (a Docker or OCI image tar), all in memory."""

import gzip
import io
import posixpath
import tarfile
import zlib
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import orjson

from reconcilers.packages.backends import Backend, Source
from reconcilers.resource.parsing import LIMITS, ReadError, reading

MAX_SIZE = 4 * 1024**3
MAX_UNPACKED = 512 * 1024**2
"""The limit on the unpacked bytes of all the searched layers together."""
MAX_ENTRIES = 20_000
MAX_LAYERS = 128
MAX_JSON = 1024**2

STREAM = "package.yaml"
_ANNOTATION = "io.crossplane.xpkg"
_GZIP = b"\x1f\x8b"


def archive(path: Path) -> Backend:
    with reading(str(path)), path.open("rb") as file:
        try:
            data = _Image(file).stream()
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, RecursionError):
            raise ReadError(0, "it is not a tar of an image, or it is damaged.") from None
        except (LookupError, TypeError, AttributeError, orjson.JSONDecodeError):
            raise ReadError(0, "the image's manifest is malformed.") from None
    yield Source(f"{path}!{STREAM}", data)


class _Bounded:
    """A file that refuses to go past `end`. `tarfile` alone would trust the sizes in headers."""

    def __init__(self, file: io.BufferedIOBase | IO[bytes], end: int, excess: str) -> None:
        self._file, self._end, self._excess = file, end, excess

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> int:
        self._check(position)
        return self._file.seek(position)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= LIMITS.size:
            raise tarfile.ReadError
        self._check(self.tell() + size)
        return self._file.read(size)

    def _check(self, position: int) -> None:
        if position > self._end:
            raise ReadError(0, self._excess)


class _Image:
    def __init__(self, file: IO[bytes]) -> None:
        self._unpacked = self._entries = 0
        bounded = _Bounded(file, MAX_SIZE, f"it has more than {MAX_SIZE:,} bytes.")
        self._tar, self._files = self._index(bounded)

    def stream(self) -> bytes:
        layers = self._docker_layers() if "manifest.json" in self._files else self._oci_layers()
        if len(layers) > MAX_LAYERS:
            raise ReadError(0, f"the image has more than {MAX_LAYERS} layers.")
        marked = [name for name, role in layers if role == "base"]
        if len(marked) > 1:
            raise ReadError(0, f"more than one layer is annotated {_ANNOTATION}: base.")
        # With none marked, the image's file system counts: the uppermost layer wins.
        for name in marked or [name for name, _ in reversed(layers)]:
            tar, files = self._layer(name)
            if STREAM in files:
                return _read(tar, files[STREAM], LIMITS.size)
            if f".wh.{STREAM}" in files:
                break
        raise ReadError(0, f"the image has no {STREAM}, so it is not a package.")

    def _docker_layers(self) -> list[tuple[str, str | None]]:
        """Each layer's name and role. A Docker tar has no annotations, so roles are in labels."""
        images = self._json("manifest.json")
        if len(images) != 1:
            raise ReadError(0, f"it must hold one image, not {len(images)}.")
        labels = (self._json(images[0]["Config"]).get("config") or {}).get("Labels") or {}
        return [
            (name, labels.get(f"{_ANNOTATION}:sha256:{posixpath.basename(name).split('.')[0]}"))
            for name in images[0]["Layers"]
        ]

    def _oci_layers(self) -> list[tuple[str, str | None]]:
        if "index.json" not in self._files:
            raise ReadError(0, "it has neither manifest.json nor index.json, so it is no image.")
        manifest = self._json(_blob(self._json("index.json")["manifests"][0]))
        if "manifests" in manifest:  # one for each platform, all with the same stream
            manifest = self._json(_blob(manifest["manifests"][0]))
        return [
            (_blob(layer), (layer.get("annotations") or {}).get(_ANNOTATION))
            for layer in manifest["layers"]
        ]

    def _layer(self, name: str) -> tuple[tarfile.TarFile, dict[str, tarfile.TarInfo]]:
        packed = cast("IO[bytes]", self._tar.extractfile(self._member(name)))
        is_gzip = packed.read(len(_GZIP)) == _GZIP
        packed.seek(0)
        excess = f"its layers unpack to more than {MAX_UNPACKED:,} bytes."
        unpacked = gzip.GzipFile(fileobj=packed) if is_gzip else packed
        bounded = _Bounded(unpacked, MAX_UNPACKED - self._unpacked, excess)
        indexed = self._index(bounded)
        while bounded.read(io.DEFAULT_BUFFER_SIZE):  # gzip checks its sum only at the end
            pass
        self._unpacked += bounded.tell()
        return indexed

    def _index(self, file: _Bounded) -> tuple[tarfile.TarFile, dict[str, tarfile.TarInfo]]:
        """Opens a tar and indexes its regular files by name. No link is followed."""
        tar = tarfile.TarFile(fileobj=cast("IO[bytes]", file))
        members = list(islice(tar, MAX_ENTRIES + 1))
        self._entries += len(members)
        if self._entries > MAX_ENTRIES:
            raise ReadError(0, f"it holds more than {MAX_ENTRIES:,} files.")
        return tar, {_plain(member.name): member for member in members if member.isfile()}

    def _member(self, name: str) -> tarfile.TarInfo:
        if not (member := self._files.get(_plain(name))):
            raise ReadError(0, f"the image names {name[:100]!r}, which is not in the archive.")
        return member

    def _json(self, name: str) -> Any:
        return orjson.loads(_read(self._tar, self._member(name), MAX_JSON))


def _read(tar: tarfile.TarFile, member: tarfile.TarInfo, most: int) -> bytes:
    if member.size > most:
        raise ReadError(0, f"its {member.name[:100]!r} has more than {most:,} bytes.")
    return cast("IO[bytes]", tar.extractfile(member)).read()


def _plain(name: str) -> str:
    return posixpath.normpath(name).lstrip("/")


def _blob(descriptor: Any) -> str:
    return f"blobs/{descriptor['digest'].replace(':', '/')}"
