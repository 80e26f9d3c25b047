"""Reads a chart's files, without rendering them."""

import hashlib
import io
import os
import re
import tarfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from reconcilers.operators.errors import ProgramError
from reconcilers.resource import parsing
from reconcilers.resource.keys import Object


class ChartError(ProgramError):
    """The chart cannot be installed, whatever the values."""


@dataclass(frozen=True)
class Chart:
    path: Path
    files: dict[str, bytes]
    """By their path within the chart."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a chart's folder or archive."""
        try:
            return cls(
                path, _folder(path) if path.is_dir() else _unpacked(path.name, path.read_bytes())
            )
        except OSError as error:
            raise ChartError(str(error)) from None

    @cached_property
    def metadata(self) -> Object:
        if "Chart.yaml" not in self.files:
            raise ChartError("it has no Chart.yaml")
        return self._mapping("Chart.yaml")

    @property
    def name(self) -> str:
        return str(self.metadata.get("name"))

    @cached_property
    def values(self) -> Object:
        """The default values."""
        return self._mapping("values.yaml")

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, data in sorted(self.files.items()):
            digest.update(f"{name!r} {len(data)} ".encode() + data)
        return digest.hexdigest()

    def check(self) -> None:
        for field in ("name", "version"):
            if not self.metadata.get(field):
                raise ChartError(f"Chart.yaml has no {field}")
        if self.metadata.get("type") == "library":
            raise ChartError("it is a library chart, which cannot be installed")
        self._mapping("values.yaml")
        present = {subchart.name for subchart in self.subcharts()}
        for listing in (self.metadata, self._mapping("requirements.yaml")):
            for dependency in listing.get("dependencies") or []:
                name = dependency.get("name") if isinstance(dependency, dict) else dependency
                if str(name) not in present:
                    raise ChartError(
                        f"its dependency {name} is not in charts/: run `helm dependency build`"
                    )

    def subcharts(self) -> list["Chart"]:
        found = []
        for name, data in self.files.items():
            if re.fullmatch(r"charts/[^/]+\.tgz", name):
                found.append(Chart(self.path / name, _unpacked(name, data)))
            elif folder := re.fullmatch(r"(charts/[^/]+/)Chart\.yaml", name):
                inside = {
                    path.removeprefix(folder[1]): content
                    for path, content in self.files.items()
                    if path.startswith(folder[1])
                }
                found.append(Chart(self.path / folder[1], inside))
        return found

    def _mapping(self, name: str) -> Object:
        try:
            text = parsing.decode(self.files.get(name, b""))
            documents = [
                each for _, each in parsing.documents(text, repeats=[], top_level_repeats=True)
            ]
        except parsing.ReadError as error:
            raise ChartError(f"{name}: {error}") from None
        merged: Object = {}
        for document in documents:
            if not isinstance(document, dict | None):
                raise ChartError(f"{name} is not a mapping")
            merged |= document or {}
        return merged


def _folder(root: Path) -> dict[str, bytes]:
    files = {}
    for folder, subfolders, names in os.walk(root, followlinks=True):
        # Such as .git, or the ..data of a mounted ConfigMap, whose files have links beside it.
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names):
            if path.is_file():
                files[path.relative_to(root).as_posix()] = path.read_bytes()
    return files


def _unpacked(name: str, data: bytes) -> dict[str, bytes]:
    try:
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            return {
                member.name.partition("/")[2]: content.read()
                for member in archive
                if member.isfile() and (content := archive.extractfile(member))
            }
    except (tarfile.TarError, EOFError, OSError):
        raise ChartError(f"{name} is not a chart's archive") from None
