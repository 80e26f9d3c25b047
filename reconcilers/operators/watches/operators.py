"""Makes an operator for each entry of a watches file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reconcilers.kube.client import Client
from reconcilers.operators import ansible, helm
from reconcilers.operators.operator import Operator, rules_to_follow
from reconcilers.operators.watches import kinds, project, reading, setting
from reconcilers.operators.watches.entries import AnsibleEntry, HelmEntry
from reconcilers.resource.keys import CRD, Object
from reconcilers.resource.parsing import ReadError
from reconcilers.resource.rbac import Rule
from reconcilers.runtime.controller import Controller
from reconcilers.runtime.plugins import Declaration, PluginError


@dataclass(frozen=True)
class ProjectOperator:
    """An operator with its project's CRD and permissions."""

    operator: Operator[Any]
    crd: Object | None
    rules: Sequence[Rule]
    source: reading.PlacedEntry

    def check(self) -> None:
        """Has Ansible read the entry's playbooks and roles, which takes seconds."""
        place, entry = self.source
        if isinstance(entry, AnsibleEntry) and not setting.is_checked():
            with reading.blaming(place):
                ansible.check(entry)

    def crds(self) -> Iterable[Object]:
        return [self.crd] if self.crd else []

    def controllers(self, peers: Sequence[Declaration]) -> Iterable[Controller]:
        bare = [peer.operator if isinstance(peer, ProjectOperator) else peer for peer in peers]
        reads_crd = Rule(CRD.group, [CRD.plural], ["get"], [self.operator.kind.name])
        for controller in self.operator.controllers(bare):
            yield replace(
                controller,
                rules=[*controller.rules, *self.rules, reads_crd],
                may_follow=[*controller.may_follow, *rules_to_follow(self.rules)],
            )


def load(
    file: Path, *, program: Callable[[], Path], client: Client | None = None
) -> list[ProjectOperator]:
    """The operators of a watches file. Its playbooks and roles are read only by `check`.

    `program` gives the path of helm. `client` is asked about the kinds that the project has no CRD
    for. Raises `PluginError` for bad input.
    """
    entries = reading.read_placed(file)
    try:
        crds, rules = project.crds(file.parent), project.rules(file.parent)
    except ReadError as error:
        raise PluginError(str(error)) from None
    operators = []
    for source in entries:
        place, entry = source
        with reading.blaming(place):
            own = crds.get((entry.group, entry.kind))
            kind, crd = kinds.resolve(entry, own, client and client.within(10))
            if isinstance(entry, HelmEntry):
                operator = helm.helm_operator(entry, kind, program=program)
            else:
                operator = ansible.ansible_operator(entry, kind)
            operators.append(ProjectOperator(operator, crd, rules, source))
    return operators
