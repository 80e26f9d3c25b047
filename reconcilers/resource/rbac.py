"""RBAC rules: what a controller may ask of the API server."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reconcilers.resource.keys import Kind, Object


class Rule(NamedTuple):
    """One RBAC rule. The core group is the empty string."""

    group: str
    resources: Sequence[str]
    verbs: Sequence[str]
    names: Sequence[str] = ()
    """If given, only the objects of these names."""
    urls: Sequence[str] = ()
    """Paths that are no resource, such as `/metrics`. Only a ClusterRole can grant them."""


def allow(kind: Kind, *verbs: str, subresource: str = "") -> Rule:
    """An RBAC rule that allows `verbs` on the kind, or on one of its subresources."""
    resource = f"{kind.plural}/{subresource}" if subresource else kind.plural
    return Rule(kind.group, [resource], verbs)


def parse(rule: Object) -> list[Rule]:
    """The rules that one entry of a role's `rules` stands for."""
    resources, verbs, names, urls = (
        rule.get(field) or ()
        for field in ("resources", "verbs", "resourceNames", "nonResourceURLs")
    )
    found = [Rule(group, resources, verbs, names) for group in rule.get("apiGroups") or ()]
    return [*found, Rule("", (), verbs, urls=urls)] if urls else found


def merge(rules: Iterable[Rule]) -> list[Object]:
    """The `rules` of a role: one for each group, resource and set of names, in a stable order."""
    verbs: defaultdict[tuple[str, str, tuple[str, ...]], set[str]] = defaultdict(set)
    urls: defaultdict[str, set[str]] = defaultdict(set)
    for rule in rules:
        if any(isinstance(part, str) for part in rule[1:]):
            raise ValueError(f"{rule}: resources, verbs and names must be lists, not strings")
        for resource in rule.resources:
            verbs[_group(rule), resource, tuple(sorted(set(rule.names)))].update(rule.verbs)
        for url in rule.urls:
            urls[url].update(rule.verbs)
    targets: list[tuple[Object, set[str]]] = []
    for (group, resource, names), allowed in sorted(verbs.items()):
        named = {"resourceNames": list(names)} if names else {}
        targets.append(({"apiGroups": [group], "resources": [resource], **named}, allowed))
    targets += [({"nonResourceURLs": [url]}, allowed) for url, allowed in sorted(urls.items())]
    return [
        target | {"verbs": ["*"] if "*" in allowed else sorted(allowed)}
        for target, allowed in targets
        if allowed
    ]


def _group(rule: Rule) -> str:
    """The rule's group without any version, which the server would accept but never match."""
    return "" if rule.group == "v1" else rule.group.partition("/")[0]
