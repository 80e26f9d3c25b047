"""The RBAC rules that a chart needs.

They come from the text of its templates, since a rendering shows only the kinds that the default
values turn on.
"""

import re
from collections.abc import Iterable, Iterator

import inflection

from reconcilers.operators import builtin
from reconcilers.operators.helm.charts import Chart
from reconcilers.resource.keys import CRD, SECRET, Kind, Object, group_of
from reconcilers.resource.paths import dig
from reconcilers.resource.rbac import Rule, allow, parse

VERBS = ("get", "list", "watch", "create", "update", "patch", "delete")

# For templates that compute their apiVersion.
_GROUPS = {each.kind: each.group for each in vars(builtin).values() if isinstance(each, Kind)} | {
    "HorizontalPodAutoscaler": "autoscaling",
    "PodDisruptionBudget": "policy",
}
_FIELD = re.compile(r"""^(apiVersion|kind): *["']?([\w./-]*)""", re.MULTILINE)


def of(chart: Chart) -> Iterator[Rule]:
    yield allow(SECRET, *VERBS)  # Helm stores releases in them
    for name, data in chart.files.items():
        if name.startswith("crds/"):
            yield allow(CRD, "get", "list", "watch", "create")
        elif name.startswith("templates/"):
            for document in data.decode("utf-8-sig", errors="replace").split("\n---"):
                yield from _of_document(document)
    for subchart in chart.subcharts():
        yield from of(subchart)


def granted_by(objects: Iterable[Object]) -> Iterator[Rule]:
    """What the roles among `objects` grant. Kubernetes lets nobody grant more than they hold.

    The names in a rule are left out, since they often follow the release's name. A role that is
    bound and is not among `objects`, such as `view`, needs the verb `bind`.
    """
    roles, bound = set(), set()
    for obj in objects:
        if builtin.ROLE.matches(obj) or builtin.CLUSTER_ROLE.matches(obj):
            roles.add((obj["kind"], dig(obj, "metadata", "name")))
            for rule in obj.get("rules") or []:
                yield from (each._replace(names=()) for each in parse(rule))
        elif builtin.ROLE_BINDING.matches(obj) or builtin.CLUSTER_ROLE_BINDING.matches(obj):
            bound.add((str(dig(obj, "roleRef", "kind")), str(dig(obj, "roleRef", "name"))))
    for kind, name in sorted(bound - roles):
        yield Rule(builtin.ROLE.group, [_plural(kind)], ["bind"], [name])


def _of_document(text: str) -> Iterator[Rule]:
    fields = _FIELD.findall(text)
    groups = {group_of(value) for field, value in fields if field == "apiVersion" and value}
    for kind in (value for field, value in fields if field == "kind"):
        if kind in _GROUPS and (_GROUPS[kind] in groups or not groups):
            yield Rule(_GROUPS[kind], [_plural(kind)], VERBS)
        elif kind:
            yield from (Rule(group, [_plural(kind)], VERBS) for group in sorted(groups))
        elif groups <= {"apps"}:  # the values choose the kind of workload
            yield Rule("apps", ["daemonsets", "deployments", "statefulsets"], VERBS)


def _plural(kind: str) -> str:
    return inflection.pluralize(kind.lower())
