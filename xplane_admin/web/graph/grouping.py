"""Thins out a graph's arrows, which are what makes a large picture unreadable.

Siblings go in a frame, and one arrow to or from the frame stands for all of theirs. Where many
arrows still meet at one shared target, one is drawn and the rest show only on demand.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from xplane_admin.analysis.choices import TREE_EDGES, EdgeType
from xplane_admin.web.graph.collapse import CollapsedEdge, CollapsedGraph, GraphItem, ItemPair

FRAME_FROM = 5
HUB_FROM = 7
# References are the shape of the infrastructure itself, so it takes more of them to be clutter.
REFERENCE_HUB_FROM = 12
MAX_ARROWS = 700
"""More arrows take Graphviz seconds, so past this most targets keep one arrow of each type."""

# A claim repeats these edges of its composite, and a Composition repeats those of its revision.
_REPEATED = (EdgeType.COMPOSITION, EdgeType.REVISION, EdgeType.DEFINITION, EdgeType.FUNCTION)


@dataclass(frozen=True)
class Frame:
    key: str
    tie: ItemPair
    items: list[GraphItem]
    secrets: list[GraphItem] = field(default_factory=list)  # each used by one of its items alone


@dataclass(frozen=True)
class GroupedEdge:
    """One arrow, between items or frames."""

    source: str
    target: str
    strands: list[CollapsedEdge]
    hidden: list[CollapsedEdge] = field(default_factory=list)  # to the same target, and not drawn

    @property
    def type(self) -> str:
        return self.strands[0].type

    @property
    def to_cause(self) -> bool:
        return any(strand.to_cause for strand in self.strands)

    @property
    def is_exact(self) -> bool:
        """Whether every source of the arrow needs every target of the arrow."""
        sources = {strand.source for strand in self.strands}
        targets = {strand.target for strand in self.strands}
        return len(sources) * len(targets) == len(self.strands)


@dataclass(frozen=True)
class GroupedGraph:
    frames: list[Frame]
    drawn: list[GroupedEdge]
    on_demand: list[CollapsedEdge]


def frame(folded: CollapsedGraph, here: str) -> GroupedGraph:
    """Puts siblings in frames and merges their arrows. `here` is the key of the graph's own item."""
    frames = _frames(folded)
    holder = {item.key: frame.key for frame in frames for item in (*frame.items, *frame.secrets)}
    strands, on_demand = _without_repeats(folded.strands)
    alike = defaultdict(list)
    for strand in strands:
        source, target = (holder.get(end, end) for end in (strand.source, strand.target))
        if source == target:
            source, target = strand.source, strand.target
        alike[source, target, strand.type].append(strand)
    bundles = [GroupedEdge(source, target, group) for (source, target, _), group in alike.items()]
    drawn, at_hubs = _thin_hubs(bundles, here)
    inexact = [strand for bundle in drawn if not bundle.is_exact for strand in bundle.strands]
    return GroupedGraph(frames, drawn, on_demand + at_hubs + inexact)


def _without_repeats(
    strands: list[CollapsedEdge],
) -> tuple[list[CollapsedEdge], list[CollapsedEdge]]:
    stated = {(strand.source, strand.target) for strand in strands}
    speakers = defaultdict(list)
    for strand in strands:
        if strand.type in (EdgeType.BINDS, EdgeType.REVISION):
            speakers[strand.source].append(strand.target)
        elif strand.type == EdgeType.REVISION_OF:
            speakers[strand.target].append(strand.source)
    kept: list[CollapsedEdge] = []
    repeats: list[CollapsedEdge] = []
    for strand in strands:
        repeated = strand.type in _REPEATED and any(
            (speaker, strand.target) in stated for speaker in speakers[strand.source]
        )
        (repeats if repeated and not strand.to_cause else kept).append(strand)
    return kept, repeats


def _thin_hubs(
    every: list[GroupedEdge], here: str
) -> tuple[list[GroupedEdge], list[CollapsedEdge]]:
    meeting = defaultdict(list)
    for bundle in every:
        meeting[bundle.target, bundle.type].append(bundle)
    drawn, on_demand = [], []
    for (target, type), bundles in meeting.items():
        most = REFERENCE_HUB_FROM if type == EdgeType.REFERENCE else HUB_FROM
        spared = len(bundles) < most and len(every) <= MAX_ARROWS
        if spared or type in TREE_EDGES or target == here:
            drawn += bundles
            continue
        first, *rest = sorted(bundles, key=lambda bundle: not bundle.to_cause)
        hidden = [strand for bundle in rest for strand in bundle.strands]
        drawn.append(GroupedEdge(first.source, target, first.strands, hidden))
        on_demand += hidden
    return drawn, on_demand


def _frames(folded: CollapsedGraph) -> list[Frame]:
    trees = [strand for strand in folded.strands if strand.type in TREE_EDGES]
    parents = {strand.source for strand in trees}
    anchors = {item.tie.anchor for item in folded.items if item.tie and item.tie.needed}
    into = defaultdict(list)
    for strand in trees:
        into[strand.target].append(strand)
    siblings = defaultdict(list)
    for item in folded.items:
        tie = _parent(item, into[item.key]) or (None if item.key in anchors else item.tie)
        if tie and item.key not in parents:
            siblings[tie].append(item)
    groups = [(tie, items) for tie, items in siblings.items() if len(items) >= FRAME_FROM]
    frames = [Frame(f"frame-{number}", *group) for number, group in enumerate(groups)]
    _take_in_secrets(frames, folded)
    return frames


def _parent(item: GraphItem, strands: list[CollapsedEdge]) -> ItemPair | None:
    """The attachment to the one item that composes or binds every node of `item`, if any.

    A fold of a ProviderConfig's users, for example, may have many parents.
    """
    for strand in strands:
        held = {link.target for link in strand.links if link.confirmed or item.nodes[0].absent}
        if all(node.id in held for node in item.nodes):
            return ItemPair(strand.source, strand.type, needed=True)
    return None


def _take_in_secrets(frames: list[Frame], folded: CollapsedGraph) -> None:
    """Moves a Secret with one user into that user's frame, to show whose Secret it is."""
    holder = {item.key: frame for frame in frames for item in frame.items}
    users = defaultdict(set)
    for strand in folded.strands:
        users[strand.target].add(strand.source)
    for item in folded.items:
        node = item.nodes[0]
        is_secret = (node.group, node.kind) == ("", "Secret")
        if is_secret and item.key not in holder and len(users[item.key]) == 1:
            [user] = users[item.key]
            if user in holder:
                holder[user].secrets.append(item)
