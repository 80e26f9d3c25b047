"""Validates the names of a scaffolded project, and renders its files."""

import keyword
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from string import Template
from typing import Self

import inflection

TYPES = ("provider", "operator")
WATCHES_TYPES = ("helm", "ansible")
"""Operators that have a watches file and no Python."""

_LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_EVERY_PROVIDER_HAS = ("ProviderConfig", "ClusterProviderConfig", "ProviderConfigUsage")
# Unquoted, kubectl would not read these as text.
_YAML_WORDS = ("null", "true", "false", "yes", "no", "on", "off", "y", "n")


class ScaffoldError(Exception):
    """The project cannot be scaffolded. The message is one line, for a user."""


@dataclass(frozen=True)
class Api:
    api_version: str
    kind: str
    cluster_scoped: bool

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"{_LABEL}(\.{_LABEL})+/v\d+((alpha|beta)\d+)?", self.api_version):
            raise ScaffoldError(
                f"{self.api_version!r} is not a group and version such as shop.example.org/v1alpha1"
            )
        if f".{self.group}".endswith((".k8s.io", ".kubernetes.io")):
            raise ScaffoldError(f"{self.group} is Kubernetes' own: use a domain of yours")
        if len(self.group) > 150:  # a CRD's name, of at most 253, also holds the plural
            raise ScaffoldError("the API group is longer than 150 characters")
        if not re.fullmatch("[A-Z][A-Za-z0-9]{0,58}", self.kind):
            raise ScaffoldError(
                f"{self.kind!r} is not a kind such as MessageQueue: a capital, then up to 58"
                " letters and digits"
            )

    @property
    def group(self) -> str:
        return self.api_version.partition("/")[0]

    @property
    def module(self) -> str:
        name = inflection.underscore(self.kind)
        return f"{name}_" if keyword.iskeyword(name) else name


@dataclass(frozen=True)
class Project:
    type: str
    name: str
    api_version: str
    """The first API's version. A provider's other kinds share that API's group and scope."""
    cluster_scoped: bool

    def __post_init__(self) -> None:
        if not (re.fullmatch("[a-z][a-z0-9]*(-[a-z0-9]+)*", self.name) and len(self.name) <= 40):
            raise ScaffoldError(
                f"{self.name!r} is not a name such as message-queues: a letter, then up to 39 of"
                " a-z, 0-9 and inner hyphens"
            )
        if self.name == "none":
            raise ScaffoldError("`none` means no controllers at all: choose another name")

    @classmethod
    def read(cls, folder: Path) -> Self:
        file = folder / "pyproject.toml"
        try:
            facts = tomllib.loads(file.read_text(encoding="utf-8-sig"))["tool"]["xplane-admin"]
            if facts["type"] not in (*TYPES, *WATCHES_TYPES):
                raise ValueError
            return cls(facts["type"], facts["name"], facts["api"], facts["cluster-scoped"])
        except tomllib.TOMLDecodeError as error:
            raise ScaffoldError(f"{file} is not valid TOML: {error}") from None
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            raise ScaffoldError(
                f"{file} does not have the [tool.xplane-admin] that `xplane-admin new` writes:"
                " run this in the project's folder, or give --dir"
            ) from None

    @property
    def package(self) -> str:
        # Never the bare name: a provider for Redis must not hide the library `redis`.
        return f"{self.type}_{self.name.replace('-', '_')}"

    def files(self, api: Api) -> dict[str, str]:
        """Every file of a new project, as text by path."""
        templates = {
            ".dockerignore": "dockerignore",
            ".gitignore": "gitignore",
            "Dockerfile": "Dockerfile",
            "README.md": "README.md",
            "pyproject.toml": "pyproject.toml",
            f"{self.package}/__init__.py": "package.py",
            f"{self.package}/apis/__init__.py": "apis.py",
        }
        if self.type == "provider":
            templates[f"{self.package}/provider.py"] = "provider/provider.py"
            templates["samples/provider-config.yaml"] = "provider/config.yaml"
        return self.render(templates, api) | self.api_files(api)

    def api_files(self, api: Api) -> dict[str, str]:
        """The files of one API. The package discovers its APIs, so no existing file changes."""
        if self.type == "provider":
            self._check_fits_provider(api)
        templates = {
            f"{self.package}/apis/{api.module}.py": f"{self.type}/api.py",
            f"samples/{api.module}.yaml": f"{self.type}/sample.yaml",
            f"tests/test_{api.module}.py": f"{self.type}/test.py",
        }
        return self.render(templates, api)

    def check_plural_is_free(self, folder: Path, api: Api) -> None:
        """Rejects a kind whose plural is taken, since two CRDs of one name stop all loading."""
        for file in (folder / self.package / "apis").glob("*.py"):
            if file.stem != api.module and _plural(file.stem) == _plural(api.kind):
                raise ScaffoldError(
                    f"{api.kind} has the same plural as the kind in {file}: choose another kind"
                )

    def _check_fits_provider(self, api: Api) -> None:
        group = self.api_version.partition("/")[0]
        if _plural(api.kind) in map(_plural, _EVERY_PROVIDER_HAS):
            raise ScaffoldError(f"every provider has a {api.kind} already: choose another kind")
        if (api.group, api.cluster_scoped) != (group, self.cluster_scoped):
            scope = "cluster-scoped" if self.cluster_scoped else "namespaced"
            raise ScaffoldError(
                f"this provider's kinds share its ProviderConfigs, so are {scope} and in {group}"
            )

    def render(self, templates: Mapping[str, str], api: Api) -> dict[str, str]:
        """The text of each path, given the name of its template."""
        scope = "cluster" if api.cluster_scoped else "namespaced"
        version = api.api_version.partition("/")[2]
        is_first_version = api.api_version == self.api_version
        values = {
            "type": self.type,
            "name": self.name,
            "package": self.package,
            "api_version": api.api_version,
            "kind": api.kind,
            "yaml_kind": f'"{api.kind}"' if api.kind.lower() in _YAML_WORDS else api.kind,
            "module": api.module,
            "lower": api.kind.lower(),
            "scope": scope,
            "cluster_scoped": str(api.cluster_scoped).lower(),
            "namespaced": not api.cluster_scoped,
            "config_kind": "ProviderConfig" if api.cluster_scoped else "ClusterProviderConfig",
            "own_version": "" if is_first_version else f'    {scope}_version="{version}",\n',
            # A cluster-scoped object has no namespace for its descendants to default to.
            "home": '"default"' if api.cluster_scoped else "ctx.namespace",
            "role_home": "default"
            if api.cluster_scoped
            else '"{{ ansible_operator_meta.namespace }}"',
            "tested_home": '"default"' if api.cluster_scoped else "xplane.namespace",
        }
        folder = resources.files(__package__) / "files"
        return {
            path: Template(folder.joinpath(f"{name}.in").read_text()).substitute(values)
            for path, name in templates.items()
        }


def _plural(name: str) -> str:
    return inflection.pluralize(name.lower().replace("_", ""))


def write(folder: Path, files: Mapping[str, str | bytes], *, force: bool) -> None:
    """Writes the files. If any of them exists, nothing is written without `force`."""
    paths = {folder / name: text for name, text in files.items()}
    if not force and (taken := [str(p) for p in paths if p.exists() or p.is_symlink()]):
        raise ScaffoldError(f"nothing was written: --force would overwrite {', '.join(taken)}")
    for path in paths:
        if path.is_dir():
            raise ScaffoldError(f"nothing was written: {path} is a folder")
        if file := next(filter(Path.is_file, path.parents), None):
            raise ScaffoldError(f"nothing was written: {file} is a file, not a folder")
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, text in paths.items():
        path.write_bytes(text.encode() if isinstance(text, str) else text)
