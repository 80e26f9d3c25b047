"""Reads the chart that a new project is made from."""

import re
import textwrap
from contextlib import suppress
from pathlib import Path, PurePosixPath

from reconcilers.operators.helm.charts import Chart, ChartError
from reconcilers.resource import dumping, parsing
from xplane_admin.scaffold.project import ScaffoldError


def read(path: Path) -> Chart:
    """A chart's folder or archive, if its files can be copied into a folder of the chart's name."""
    if not path.exists():
        raise ScaffoldError(
            f"there is no chart at {path}: give a folder, or an archive from `helm pull`"
        )
    if path.is_dir() and not (path / "Chart.yaml").exists():
        raise ScaffoldError(f"{path}: it has no Chart.yaml")  # before a whole tree is read
    try:
        (chart := Chart.read(path)).check()
    except ChartError as error:
        raise ScaffoldError(f"{path}: {error}") from None
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,99}", chart.name, re.ASCII):
        raise ScaffoldError(f"{path}: Chart.yaml needs a name of letters, digits and hyphens")
    for name in map(PurePosixPath, chart.files):
        if name.is_absolute() or ".." in name.parts or not name.parts:
            raise ScaffoldError(f"{path} has a file outside the chart: {str(name)!r}")
    return chart


def sample_spec(chart: Chart) -> str:
    """The default values as YAML under `spec`, with their comments where that can be done."""
    text = parsing.decode(chart.files.get("values.yaml", b""))
    text = re.sub(r"(?m)^(---|\.\.\.) *$\n?", "", text).strip("\n")
    commented = f"spec:\n{textwrap.indent(text, '  ')}\n"
    with suppress(parsing.ReadError):
        if [value for _, value in parsing.documents(commented)] == [{"spec": chart.values}]:
            return commented
    return dumping.dump({"spec": chart.values})
