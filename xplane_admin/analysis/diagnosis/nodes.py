"""A piece of one cluster's graph, reduced to what roll-ups read."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import Absent, EdgeType, Health, Role
from xplane_admin.analysis.diagnosis.causes import Cause, Code, Correction
from xplane_admin.analysis.kinds.kind_info import GroupKind
from xplane_admin.analysis.objects.summary import Facts
from xplane_admin.analysis.references.absence import KindCoverage, why_absent
from xplane_admin.analysis.references.core_edges import EXTENSIONS, PACKAGES
from xplane_admin.analysis.references.targets import EdgeTarget

_CODES = {code.value: code for code in Code}
_LACKING = (Absent.MISSING, Absent.UNSERVED, Absent.NOT_ACTIVATED, Absent.UNMATCHED)
# The cluster-scoped objects of these roles are the platform's, and any team may learn of them.
_PLATFORM = (Role.CLASS, Role.PROVIDER_CONFIG, Role.COMPOSITION, Role.DEFINITION, Role.PACKAGE)
_CORE_GROUPS = (EXTENSIONS, PACKAGES)


class NodeEvent(NamedTuple):
    """A Warning event, or one that reports success. Its times are in UTC, and sort as text."""

    is_warning: bool
    reason: str
    message: str
    owner: str
    last_seen: str
    first_seen: str


class NodeEdge(NamedTuple):
    """An edge from a node to something that it depends on."""

    type: str
    target_id: str
    target: EdgeTarget
    field: str = ""
    hint: str = ""


@dataclass(eq=False, slots=True)
class Node:
    id: str
    uid: str
    ref: EdgeTarget
    role: str
    health: Health
    """The object's health by its status, or by its warnings."""
    stored_health: str
    facts: Facts
    since: str | None = None
    """When the object's own cause last changed."""
    owner: str = ""
    """The stored owner namespace, used when the node's ancestors are not loaded."""
    edges: list[NodeEdge] = field(default_factory=list)
    superseded: bool = False
    """The node is an unhealthy CompositionRevision, and there is a later revision."""
    events: tuple[NodeEvent, ...] = ()
    warning: Cause | None = None
    """The cause that a Warning event gives, in place of the status's."""
    labels: Mapping[str, str] = field(default_factory=dict)
    external_name: str = ""
    """Like `labels`, loaded only for the target of a `near` edge."""

    @property
    def namespace(self) -> str:
        return self.ref.namespace

    @property
    def code(self) -> Code | None:
        if self.warning:
            return self.warning.code
        cause = self.facts.get("cause")
        # A row may have been written by another release, and its kind not yet listed again.
        return _CODES.get(cause[0], Code.RECONCILE_ERROR) if cause else None

    @property
    def message(self) -> str:
        return self.warning.message if self.warning else self.facts.get("cause", ("", ""))[1]

    @property
    def cause(self) -> Cause | None:
        if self.warning or not (code := self.code):
            return self.warning
        facts = self.facts
        return Cause(
            code,
            self.message,
            facts.get("pattern", ""),
            facts.get("advice", ""),
            facts.get("failure", ""),
            facts.get("values", {}),
            Correction(*facts["correction"]) if "correction" in facts else None,
        )

    def edges_of(self, *types: EdgeType) -> Iterator[NodeEdge]:
        return (edge for edge in self.edges if edge.type in types)

    def edge(self, type: EdgeType) -> NodeEdge | None:
        for edge in self.edges:
            if edge.type == type:
                return edge
        return None


class Neighbourhood:
    """Some nodes, together with every node that they depend on."""

    def __init__(
        self,
        nodes: Mapping[str, Node],
        coverage: Mapping[GroupKind, KindCoverage],
        terminating: Collection[str],
    ) -> None:
        self.nodes = nodes
        self.terminating = terminating
        self._coverage = coverage
        self._owners: dict[Node, str] = {}
        self.parents: dict[str, Node] = {}
        self.children: dict[str, list[Node]] = {id: [] for id in nodes}
        for node in nodes.values():
            node.edges.sort(key=self._place)
            for edge in node.edges:
                if (child := nodes.get(edge.target_id)) and _confirms(child, edge.type, node):
                    self.parents[child.id] = node
                    self.children[node.id].append(child)

    def _place(self, edge: NodeEdge) -> tuple[str, str, str, EdgeTarget]:
        """Orders a node's edges, and so decides ties. Crossplane lists composed resources by their
        generated names, so they go by their names in the Composition."""
        target = self.nodes.get(edge.target_id)
        return edge.type, target.facts.get("part", "") if target else "", edge.field, edge.target

    def target(self, edge: NodeEdge | None) -> Node | None:
        return self.nodes.get(edge.target_id) if edge else None

    def provider_of(self, node: Node) -> EdgeTarget | None:
        """The package that installed a node's kind. In Crossplane v2 the edge leads only to that
        package's revision."""
        edge = node.edge(EdgeType.PROVIDER)
        if (revision := self.target(edge)) and (package := revision.edge(EdgeType.REVISION_OF)):
            return package.target
        return edge.target if edge else None

    def absent(self, source: Node, edge: NodeEdge) -> Absent | None:
        if edge.target_id in self.nodes:
            return None
        coverage = self._coverage.get((edge.target.group, edge.target.kind))
        return why_absent(
            edge.type,
            coverage,
            source_deleting=source.health is Health.DELETING,
            hint=edge.hint,
            namespace=edge.target.namespace,
        )

    def cannot_list(self, edge: NodeEdge) -> bool:
        """Whether the target's kind is watched and yet not known in full where the target is."""
        coverage = self._coverage.get((edge.target.group, edge.target.kind))
        return coverage is not None and not (
            coverage.complete and coverage.reaches(edge.target.namespace)
        )

    def lacks(self, source: Node, edge: NodeEdge) -> bool:
        """Whether the target is known not to exist."""
        return self.absent(source, edge) in _LACKING

    def find_owners(self, nodes: Iterable[Node]) -> None:
        """Works out the owners of these nodes, whose ancestors must all be at hand."""
        for node in nodes:
            owner = next((up.namespace for up in self.lineage(node) if up.namespace), "")
            self._owners[node] = owner

    def owner(self, node: Node) -> str:
        return self._owners.get(node, node.owner)

    def is_foreign(self, node: Node, other: Node) -> bool:
        """Whether `node` is one team's, and `other` is or was another team's. Anybody can refer to
        any object, so a reference must reveal nothing about another team's object."""
        if not (mine := self.owner(node)):
            return False
        if theirs := self.owner(other):
            return theirs != mine
        return "claim" in other.facts or other.facts.get("phase") == Phase.RELEASED

    def may_name(self, node: Node, other: Node) -> bool:
        """Whether the node's cause may name an object that the node does not refer to. Everybody
        who can read that cause must be allowed to know of the object."""
        theirs = self.owner(other)
        if not theirs and (other.role in _PLATFORM or other.ref.group in _CORE_GROUPS):
            return True
        if not theirs and ("claim" in other.facts or other.facts.get("phase") == Phase.RELEASED):
            return False
        is_one_teams = all(up.namespace in ("", theirs) for up in self.lineage(node))
        return is_one_teams and self.owner(node) == theirs

    def could_be_foreign(self, node: Node, edge: NodeEdge) -> bool:
        """Whether the target might be another team's. Judges by the reference alone, so that the
        answer does not reveal what exists."""
        return self.owner(node) not in ("", edge.target.namespace)

    def tree(self, root: Node) -> Iterator[tuple[int, Node]]:
        """The node and all that it binds or composes, each with its depth."""
        level, depth = [root], 0
        while level:
            yield from ((depth, node) for node in level)
            # No node has two parents, so a cycle can only lead back to the root.
            level = [c for node in level for c in self.children[node.id] if c is not root]
            depth += 1

    def relatives(self, node: Node) -> list[Node]:
        """The other members of the whole tree that the node is in."""
        *_, top = self.lineage(node)
        return [member for _, member in self.tree(top) if member is not node]

    def lineage(self, node: Node) -> Iterator[Node]:
        """The node, its parent, and so on up."""
        seen = set()
        above: Node | None = node
        while above and above not in seen:
            seen.add(above)
            yield above
            above = self.parents.get(above.id)


def _confirms(child: Node, edge_type: str, parent: Node) -> bool:
    """Whether the child names this parent as its claim or controller. Anybody can refer to any
    object, so only the child's own reference proves ownership."""
    if "claim" in child.facts:
        return edge_type == EdgeType.BINDS and child.facts["claim"] == parent.id
    owner = child.facts.get("controller")
    if parent.role == Role.OTHER:
        # An operator's cluster-scoped descendant can have only a label, which no team can write.
        # In another namespace, that namespace's team could write a label or a reference.
        if parent.namespace and child.namespace not in ("", parent.namespace):
            return False
        owner = owner or child.facts.get("labelled_owner")
    return edge_type == EdgeType.COMPOSES and owner == parent.uid
