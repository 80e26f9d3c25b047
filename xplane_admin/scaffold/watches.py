"""Renders a Helm or Ansible operator's project, in the layout of Operator SDK."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reconcilers.operators import builtin, helm
from reconcilers.operators.helm.charts import Chart
from reconcilers.operators.kinds import CustomKind
from reconcilers.operators.watches import project as layout
from reconcilers.operators.watches import reading
from reconcilers.operators.watches.entries import HelmEntry
from reconcilers.resource import dumping, parsing, rbac
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.plugins import PluginError
from xplane_admin.scaffold import charts
from xplane_admin.scaffold.project import Api, Project, ScaffoldError, write

WATCHES = "watches.yaml"
_VERBS = ("create", "delete", "get", "list", "patch", "update", "watch")
_STARTER_CHART = (
    "Chart.yaml",
    "values.yaml",
    "templates/deployment.yaml",
    "templates/service.yaml",
)

Files = dict[str, str | bytes]


@dataclass(frozen=True)
class WatchesScaffold:
    """The files for one kind of a project whose type is `helm` or `ansible`."""

    project: Project
    api: Api
    chart: Path | None
    folder: Path
    program: Callable[[], Path]
    """Gives the path of helm."""

    def first_files(self) -> Files:
        """Every file of a new project."""
        type = self.project.type
        templates = {
            ".dockerignore": "watches/dockerignore",
            ".gitignore": "gitignore",
            "Dockerfile": f"{type}/Dockerfile",
            "README.md": f"{type}/README.md",
            "pyproject.toml": "watches/pyproject.toml",
            "tests/conftest.py": "watches/conftest.py",
        }
        if type == "ansible":
            templates["requirements.yml"] = "ansible/requirements.yml"
        own, shared = self._kind_files()
        return {**self.project.render(templates, self.api), **own, **shared}

    def further_files(self) -> tuple[Files, Files]:
        """The files of another kind, and the project's shared files with that kind added."""
        entries = reading.read(self.folder / WATCHES)
        if (self.api.group, self.api.kind) in ((entry.group, entry.kind) for entry in entries):
            raise ScaffoldError(
                f"nothing was written: {self.folder / WATCHES} has {self.api.kind} already"
            )
        if (self.folder / self._crd_path).exists():
            raise ScaffoldError(
                f"{self.api.kind} has the same plural as the kind in"
                f" {self.folder / self._crd_path}: choose another kind"
            )
        own, shared = self._kind_files()
        return own, {
            WATCHES: self._appended(WATCHES, str(shared[WATCHES])),
            layout.ROLE: self._appended(layout.ROLE, f"---\n{shared[layout.ROLE]!s}"),
        }

    @property
    def _kind(self) -> CustomKind[dict[str, object]]:
        api = self.api
        return CustomKind(api.api_version, api.kind, dict, namespaced=not api.cluster_scoped)

    @property
    def _crd_path(self) -> str:
        return f"{layout.CRDS}/{self.api.group}_{self._kind.kind.plural}.yaml"

    def _kind_files(self) -> tuple[Files, Files]:
        api, kind = self.api, self._kind.kind
        entry = {"group": kind.group, "version": kind.version, "kind": kind.kind}
        if self.project.type == "helm":
            chart = charts.read(self.chart) if self.chart else self._starter_chart()
            entry["chart"] = f"helm-charts/{chart.name}"
            rules, spec = self._checked_rules(chart), charts.sample_spec(chart)
            content: Files = {
                f"{entry['chart']}/{name}": data
                for name, data in chart.files.items()
                if not _holds(self.folder / entry["chart"] / name, data)
            }
        else:
            entry["role"] = api.module
            rules, spec = [rbac.allow(builtin.CONFIG_MAP, *_VERBS)], "spec:\n  text: Hello\n"
            templates = {
                f"roles/{api.module}/{part}/main.yml": f"ansible/{part}.yml"
                for part in ("defaults", "tasks")
            }
            content = {**self.project.render(templates, api)}
        test = {f"tests/test_{api.module}.py": f"{self.project.type}/test.py"}
        name = f"{api.kind.lower()[:30]}-sample"  # a chart builds longer names from it
        sample = {"apiVersion": api.api_version, "kind": api.kind, "metadata": {"name": name}}
        own: Files = {
            **content,
            **self.project.render(test, api),
            self._crd_path: dumping.dump_all(self._kind.crds()),
            f"config/samples/{api.module}.yaml": dumping.dump(sample) + spec,
        }
        lines = [dumping.dump({key: value}) for key, value in entry.items()]  # in this order
        return own, {WATCHES: "- " + "  ".join(lines), layout.ROLE: self._role(rules)}

    def _role(self, rules: list[Rule]) -> str:
        kind = self._kind.kind
        own = [
            rbac.allow(kind, "get", "list", "patch", "update", "watch"),
            rbac.allow(kind, "get", "patch", "update", subresource="status"),
        ]
        role = {
            "apiVersion": builtin.CLUSTER_ROLE.api_version,
            "kind": builtin.CLUSTER_ROLE.kind,
            "metadata": {"name": kind.name},
            "rules": rbac.merge([*own, *rules]),
        }
        return f"# What the operator may do for each {kind.kind}.\n{dumping.dump(role)}"

    def _starter_chart(self) -> Chart:
        files = self.project.render(
            {name: f"helm/chart/{name}" for name in _STARTER_CHART}, self.api
        )
        return Chart(Path("starter"), {name: text.encode() for name, text in files.items()})

    def _checked_rules(self, chart: Chart) -> list[Rule]:
        """Has helm check the chart, and returns the rules that its templates need."""
        kind = self._kind.kind
        with tempfile.TemporaryDirectory() as scratch, reading.blaming(str(chart.path)):
            write(copy := Path(scratch, chart.name), chart.files, force=False)
            entry = HelmEntry(group=kind.group, version=kind.version, kind=kind.kind, chart=copy)
            try:
                helm.check(entry, program=self.program)
            except PluginError as error:  # the copy's path would mean nothing to the user
                raise PluginError(str(error).removeprefix(f"the chart {copy}: ")) from None
            return helm.rules(entry, program=self.program)

    def _appended(self, name: str, text: str) -> str:
        """A file's text with more at its end, so that its comments stay."""
        file = self.folder / name
        try:
            with parsing.reading(str(file)):
                before = parsing.decode(file.read_bytes())
        except parsing.ReadError as error:
            raise ScaffoldError(f"nothing was written: {error}") from None
        after = f"{before.rstrip()}\n{text}"
        try:
            list(parsing.documents(after))
        except parsing.ReadError:
            raise ScaffoldError(
                f"nothing was written: to be added to, {file} must be unindented block-style YAML"
            ) from None
        return after


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and file.read_bytes() == data
