"""The entries of a watches file. `reading.py` makes them from a file."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reconcilers.gotemplate import GoError
from reconcilers.gotemplate.sprig.times import parse_duration
from reconcilers.resource.schema import Model

_SUBDOMAIN = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_LABEL = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"


def seconds(duration: str) -> float:
    """Reads a Go duration that is not negative. Raises ValueError for anything else."""
    try:
        length = parse_duration(duration) / 1e9
    except GoError:
        length = -1
    if length < 0:
        raise ValueError(f"{duration[:50]!r} is not a duration such as 90s or 1h30m")
    return float(length)


def _matching(pattern: str, meaning: str) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > 253 or not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"{text[:50]!r} is not {meaning}")
        return text

    return AfterValidator(check)


_QualifiedName = Annotated[
    str, _matching(f"({_SUBDOMAIN}/)?{_LABEL}", "a name such as example.org/name")
]
_LabelValue = Annotated[str, _matching(f"({_LABEL})?", "a label's value")]


class Expression(Model):
    key: _QualifiedName
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    values: Annotated[list[_LabelValue], BeforeValidator(lambda given: given or [])] = Field(
        default_factory=list
    )

    @model_validator(mode="after")
    def _has_fitting_values(self) -> Self:
        if (self.operator in ("In", "NotIn")) != bool(self.values):
            raise ValueError(f"{self.operator} {'takes no' if self.values else 'needs'} values")
        return self

    def __str__(self) -> str:
        if self.values:
            return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"
        return self.key if self.operator == "Exists" else f"!{self.key}"


class Selector(Model):
    match_labels: dict[_QualifiedName, _LabelValue] = Field(default_factory=dict)
    match_expressions: list[Expression] = Field(default_factory=list)

    def __str__(self) -> str:
        pairs = [f"{key}={value}" for key, value in self.match_labels.items()]
        return ",".join([*pairs, *map(str, self.match_expressions)])


class GroupVersionKind(Model):
    group: str = ""
    version: str
    kind: str

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


class Entry(GroupVersionKind):
    """What Helm and Ansible entries share. Paths are absolute."""

    group: Annotated[str, _matching(f"({_SUBDOMAIN})?", "an API group such as example.org")] = ""
    version: Annotated[str, _matching("[a-z]([-a-z0-9]*[a-z0-9])?", "a version such as v1")]
    kind: Annotated[str, _matching("[A-Za-z][A-Za-z0-9]{0,62}", "a kind such as Website")]
    folder: Path = Field(default_factory=Path.cwd)
    """The folder of the watches file."""
    selector: Selector = Selector()
    reconcile_period: Annotated[float | None, BeforeValidator(lambda text: _period(text))] = None
    """In seconds. None stands for the default, and so does `0s` in the file."""
    watch_dependent_resources: bool = True
    other_namespaces: bool = Field(default=False, alias="allowOtherNamespaces")

    @property
    def labels(self) -> str:
        """The selector as `Operator(labels=...)` takes it. Empty selects every object."""
        return str(self.selector)


def _period(value: Any) -> float | None:
    return None if value is None else seconds(str(value)) or None


class HelmEntry(Entry):
    chart: Path
    """A folder or an archive."""
    override_values: dict[str, str] = Field(default_factory=dict, repr=False)
    """Values by dotted path. The reader has expanded their variables and templates."""
    dry_run_option: Literal["", "none", "false", "true", "client", "server"] = ""


class AnsibleFinalizer(Model):
    name: _QualifiedName
    playbook: Path | None = None
    role: Path | None = None
    vars: dict[str, Any] = Field(default_factory=dict, repr=False)

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not (self.playbook or self.role or self.vars):
            raise ValueError("it needs a role, a playbook or vars")
        return self


class AnsibleEntry(Entry):
    playbook: Path | None = None
    role: Path | None = None
    """The role's folder. An entry has a role or a playbook, and never both."""
    vars: dict[str, Any] = Field(default_factory=dict, repr=False)
    finalizer: AnsibleFinalizer | None = None
    blacklist: list[GroupVersionKind] = Field(default_factory=list)
    manage_status: bool = True
    max_runner_artifacts: Annotated[int, AfterValidator(lambda count: count or 20)] = Field(
        default=20, ge=0
    )
    snake_case_parameters: bool = True
    watch_cluster_scoped_resources: bool = False
    watch_annotations_changes: bool = False
    mark_unsafe: bool = False

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if (self.playbook is None) == (self.role is None):
            raise ValueError("it needs a role or a playbook, and not both")
        return self
