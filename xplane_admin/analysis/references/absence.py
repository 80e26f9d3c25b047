"""What it means that a reference's target is not in the mirror."""

from typing import NamedTuple

from xplane_admin.analysis.choices import FETCHING_EDGES, TREE_EDGES, Absent, EdgeType

# These always lead to a Crossplane kind, which would be watched if the cluster served it.
_TO_WATCHED_KINDS = (
    EdgeType.BINDS,
    EdgeType.CLASS,
    EdgeType.PROVIDER_CONFIG,
    EdgeType.PROVIDER,
    EdgeType.DEFINITION,
    EdgeType.COMPOSITION,
    EdgeType.REVISION,
    EdgeType.REVISION_OF,
    EdgeType.FUNCTION,
    EdgeType.ENVIRONMENT,
    EdgeType.RUNTIME_CONFIG,
)


class KindCoverage(NamedTuple):
    """How well the mirror knows one kind."""

    complete: bool
    forbidden: bool = False
    namespaces: tuple[str, ...] = ()
    """The namespaces in which the kind is listed. Empty for all."""
    skipped: str = ""
    """The `Absent` that references to the kind show, if the kind is not mirrored at all."""
    foreign: bool = False
    """Only the targets of `FETCHING_EDGES` are mirrored."""

    def reaches(self, namespace: str) -> bool:
        return not self.namespaces or namespace in self.namespaces


def hint_for(kind: str, inferred: str, *, inactive: bool) -> str:
    """The `Absent` to store on an edge, for use if the target's kind is not watched. May be
    empty."""
    if inactive:
        return Absent.NOT_ACTIVATED
    if not kind:
        return Absent.UNMATCHED
    # Only managed kinds are inferred, and those are watched if they are served.
    return Absent.UNSERVED if inferred else ""


def why_absent(
    edge_type: str,
    coverage: KindCoverage | None,
    *,
    source_deleting: bool,
    hint: str = "",
    namespace: str = "",
) -> Absent:
    """Why a reference's target has no row.

    `coverage` and `namespace` are the target's, and `coverage` is None if the target's kind is not
    watched. `hint` comes from `hint_for`.
    """
    if edge_type == EdgeType.WRAPS:
        return Absent.WRAPPED
    if coverage is None:
        unwatched = Absent.UNSERVED if edge_type in _TO_WATCHED_KINDS else Absent.NOT_CHECKED
        return Absent(hint or unwatched)
    if coverage.skipped:
        return Absent.NOT_ACTIVATED if hint == Absent.NOT_ACTIVATED else Absent(coverage.skipped)
    if not coverage.reaches(namespace) or (coverage.foreign and edge_type not in FETCHING_EDGES):
        return Absent.NOT_CHECKED
    if not coverage.complete:
        return Absent.FORBIDDEN if coverage.forbidden else Absent.NOT_CHECKED
    if edge_type == EdgeType.SELECTS:
        return Absent.UNMATCHED
    return Absent.DELETED if source_deleting and edge_type in TREE_EDGES else Absent.MISSING
