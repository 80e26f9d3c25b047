"""How each arrow of a picture looks, and what it says."""

from collections import Counter
from dataclasses import dataclass, replace
from uuid import UUID

from xplane_admin.analysis.terms import TREE_EDGES
from xplane_admin.mirror.graph import Link, Node
from xplane_admin.web import captions, layout
from xplane_admin.web.folding import Strand
from xplane_admin.web.framing import Bundle, Framed

# More arrows alike than this show their captions only on demand.
MAX_CAPTIONED = 2


@dataclass(frozen=True)
class Line:
    route: layout.Route
    caption: str
    caption_at: layout.Point
    field: str  # the last step of its path, for a single reference
    description: str
    classes: str
    to_cause: bool
    # The keys of the boxes that it joins.
    sources: str
    targets: str


def lines(
    framed: Framed, routes: list[layout.Route], at: dict[str, layout.Rect], nodes: dict[UUID, Node]
) -> list[Line]:
    alike = Counter(_word(bundle) for bundle in framed.drawn)
    drawn = [
        _line(bundle, route, nodes, {"terse": alike[_word(bundle)] > MAX_CAPTIONED})
        for bundle, route in zip(framed.drawn, routes, strict=True)
    ]
    shown = {index: line for index, line in enumerate(drawn) if "terse" not in line.classes}
    places = layout.apart((line.caption_at, line.caption) for line in shown.values())
    for index, place in zip(shown, places, strict=True):
        drawn[index] = replace(drawn[index], caption_at=place)
    for strand in framed.on_demand:
        route = layout.direct(at[strand.source], at[strand.target])
        bundle = Bundle(strand.source, strand.target, [strand])
        drawn.append(_line(bundle, route, nodes, {"on-demand": True}))
    return sorted(drawn, key=lambda line: line.to_cause)  # drawn last, so on top


def _line(
    bundle: Bundle, route: layout.Route, nodes: dict[UUID, Node], flags: dict[str, bool]
) -> Line:
    links = _links(bundle.strands)
    to_cause = bundle.to_cause and "on-demand" not in flags
    flags = flags | {
        "to-cause": to_cause,
        "many": len(links) > 1 or bundle.also > 0,
        "broken": all(nodes[k.target].absent or k.stale or not k.confirmed for k in links),
        "inferred": any(link.inferred for link in links),
        "ambiguous": any(link.ambiguous for link in links),
    }
    strands = bundle.strands if bundle.is_exact else []
    return Line(
        route,
        caption=_caption(bundle),
        caption_at=route.label,
        field=captions.field(links[0]) if len(links) == 1 else "",
        description=captions.some([_describe(link, nodes) for link in links]),
        classes=" ".join(name for name, is_set in flags.items() if is_set),
        to_cause=to_cause,
        sources=" ".join(dict.fromkeys(strand.source for strand in strands)),
        targets=" ".join(dict.fromkeys(strand.target for strand in strands)),
    )


def _word(bundle: Bundle) -> str:
    links = _links(bundle.strands)
    doubts = sorted({captions.doubt(link) for link in links} - {""})
    verbs = {captions.verb(link) for link in links}
    return (
        doubts[0] if doubts else verbs.pop() if len(verbs) == 1 else bundle.type.replace("_", " ")
    )


def _caption(bundle: Bundle) -> str:
    count = len(_links(bundle.strands)) + bundle.also
    # A frame or a fold says itself how many are composed.
    if count == 1 or bundle.type in TREE_EDGES:
        return _word(bundle)
    return f"{_word(bundle)} \N{MULTIPLICATION SIGN}{count}"


def _describe(link: Link, nodes: dict[UUID, Node]) -> str:
    source, target = (captions.title(nodes[end]) for end in (link.source, link.target))
    notes = filter(None, [captions.verb(link), captions.printable(link.field), captions.how(link)])
    return f"{source} → {target} ({'; '.join(notes)})"


def _links(strands: list[Strand]) -> list[Link]:
    return [link for strand in strands for link in strand.links]
