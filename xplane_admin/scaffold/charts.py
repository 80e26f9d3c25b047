"""Reads the chart that a new project is made from."""

import os
import re
import tarfile
import textwrap
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self

from reconcilers.resource import dumping, parsing
from reconcilers.resource.keys import Object
from xplane_admin.scaffold.project import ScaffoldError

_MOST_BYTES = 100 * 1024 * 1024  # as in helm
_MOST_FILES = 10_000


@dataclass(frozen=True)
class Chart:
    source: str
    files: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a chart's folder or archive."""
        if not path.exists():
            raise ScaffoldError(
                f"there is no chart at {path}: give a folder, or an archive from `helm pull`"
            )
        if path.is_dir() and not (path / "Chart.yaml").is_file():
            raise ScaffoldError(f"{path} is not a chart: it has no Chart.yaml")
        files: dict[str, bytes] = {}
        total = 0
        for count, (name, data) in enumerate(_in_folder(path) if path.is_dir() else _packed(path)):
            total += len(data)
            if total > _MOST_BYTES or count >= _MOST_FILES:
                raise ScaffoldError(f"{path} has more than 100 MiB or {_MOST_FILES:,} files")
            files[name] = data
        if "Chart.yaml" not in files:
            raise ScaffoldError(f"{path} is not a chart: it has no Chart.yaml")
        return cls(str(path), files)

    @property
    def name(self) -> str:
        name = self._mapping("Chart.yaml").get("name")
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9][\w.-]{0,99}", name, re.ASCII)):
            raise ScaffoldError(f"{self.source}/Chart.yaml needs a name of letters, digits and -")
        return name

    def sample_spec(self) -> str:
        """The default values as YAML under `spec`, with their comments where that can be done."""
        values = self._mapping("values.yaml")
        text = re.sub(r"(?m)^(---|\.\.\.) *$\n?", "", self._text("values.yaml"))
        commented = "spec:\n" + textwrap.indent(text.strip("\n"), "  ") + "\n"
        try:
            if _first(commented) == {"spec": values}:
                return commented
        except parsing.ReadError:
            pass
        return dumping.dump({"spec": values})

    def _text(self, name: str) -> str:
        return parsing.decode(self.files.get(name, b""))

    def _mapping(self, name: str) -> Object:
        try:
            with parsing.reading(f"{self.source}/{name}"):
                value = _first(self._text(name)) or {}
        except parsing.ReadError as error:
            raise ScaffoldError(str(error)) from None
        if not isinstance(value, dict):
            raise ScaffoldError(f"{self.source}/{name} must be a mapping")
        return value


def _first(text: str) -> Any:
    # Like helm, this lets a repeated key win.
    documents = parsing.documents(text, repeats=[], top_level_repeats=True)
    return next((value for _, value in documents if value is not None), None)


def _in_folder(root: Path) -> Iterator[tuple[str, bytes]]:
    for folder, below, names in os.walk(root, followlinks=True):  # helm follows links too
        below[:] = [name for name in below if not name.startswith(".")]
        for path in (Path(folder, name) for name in names):
            if path.is_file() and (path.name == ".helmignore" or not path.name.startswith(".")):
                with path.open("rb") as file:
                    yield path.relative_to(root).as_posix(), file.read(_MOST_BYTES + 1)


def _packed(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name)
                if name.is_absolute() or ".." in name.parts:
                    raise ScaffoldError(f"{path} has a file outside the chart: {member.name!r}")
                if member.isfile() and name.parts[1:] and (file := archive.extractfile(member)):
                    yield "/".join(name.parts[1:]), file.read(_MOST_BYTES + 1)
    except (tarfile.TarError, EOFError, zlib.error):
        raise ScaffoldError(f"{path} is neither a chart's folder nor a whole .tgz") from None
