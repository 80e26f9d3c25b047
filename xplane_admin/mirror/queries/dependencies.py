"""What resources depend on by the graph, which is where a change can reach them from.

Anybody can refer to any object, so a walk passes only through what the user may see and through the
platform. Its ids grant nothing: they only narrow the history that the user may read.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet

from reconcilers.resource.phases import Phase
from xplane_admin.analysis.choices import EdgeType
from xplane_admin.mirror.models import Resource
from xplane_admin.mirror.models.clusters import flag
from xplane_admin.mirror.models.expressions import among
from xplane_admin.mirror.models.scope import access_scope_of
from xplane_admin.mirror.queries import tree

# The targets of these are of the platform's kinds, and their own dependencies count too.
_ONWARD = (
    EdgeType.PROVIDER_CONFIG,
    EdgeType.PROVIDER,
    EdgeType.DEFINITION,
    EdgeType.COMPOSITION,
    EdgeType.REVISION,
    EdgeType.REVISION_OF,
    EdgeType.FUNCTION,
    EdgeType.ENVIRONMENT,
    EdgeType.RUNTIME_CONFIG,
    EdgeType.DEPENDS_ON,
)
_SECRETS = (EdgeType.CREDENTIALS, EdgeType.SECRET)
# A connection Secret is left out, because a resource writes it and does not read it.
_FOLLOWED = (
    *_ONWARD,
    *_SECRETS,
    EdgeType.CLASS,
    EdgeType.CONFIG_MAP,
    EdgeType.REFERENCE,
    EdgeType.REQUIRES,
    EdgeType.SELECTS,
)
_PLATFORM = Q(owner_namespace="") & ~Q(facts__has_key="claim")
_RELEASED = Q(facts__contains={"phase": Phase.RELEASED})

# A composite runs its revision. It is reached by a Composition's edits only while that revision is
# the latest, and not by the Composition that its definition gives to new composites.
_COUNTS = f"""type = ANY(%(followed)s) AND CASE type
    WHEN '{EdgeType.COMPOSITION}' THEN field ~ 'compositionRef$' AND NOT EXISTS (
        SELECT FROM mirror_edge other JOIN mirror_resource ON mirror_resource.id = other.target_id
        WHERE other.source_id = edge.source_id
            AND other.type IN ('{EdgeType.REVISION}', '{EdgeType.BINDS}')
    )
    WHEN '{EdgeType.REVISION_OF}' THEN NOT EXISTS (
        SELECT FROM mirror_edge other JOIN mirror_resource later ON later.id = other.source_id
        WHERE other.target_id = edge.target_id AND other.type = edge.type
            AND later.facts->'revision'
                > (SELECT facts->'revision' FROM mirror_resource WHERE id = edge.source_id)
    )
    ELSE true END"""
_DIRECT = f"""
    SELECT DISTINCT part, type, target_id
    FROM unnest(%(parts)s::int[], %(ids)s::uuid[]) given (part, id), LATERAL (
        SELECT * FROM mirror_edge edge WHERE source_id = given.id AND {_COUNTS} OFFSET 0
    ) edge
"""
# A package also leads to its other revisions, such as the one that it is failing to install.
_BEYOND = f"""
    WITH RECURSIVE found (source, type, target) AS (
        SELECT NULL::uuid, NULL::text, unnest(%(ids)s::uuid[])
        UNION SELECT found.target, step.* FROM found, LATERAL (
            SELECT type, target_id FROM mirror_edge edge
                WHERE source_id = found.target AND {_COUNTS}
            UNION ALL SELECT '{EdgeType.REVISION}', source_id FROM mirror_edge
                WHERE target_id = found.target AND type = '{EdgeType.REVISION_OF}'
                    AND target_group = 'pkg.crossplane.io' AND found.type IS DISTINCT FROM type
        ) step WHERE found.type IS NULL OR found.type = ANY(%(onward)s)
    )
    SELECT * FROM found WHERE source IS NOT NULL
"""


@dataclass
class Dependencies:
    """What some resources depend on. An id may be that of a deleted object."""

    trees: set[UUID]
    """The resources themselves, with the claims and composites above them."""
    others: set[UUID] = field(default_factory=set)
    platform: set[UUID] = field(default_factory=set)
    """Those of either set that belong to no team."""


def of(parts: Sequence[Collection[UUID]], visible: QuerySet[Resource]) -> list[Dependencies]:
    """The dependencies of each of several sets of resources, in a few queries."""
    lineage = Resource.objects.filter(id__in=tree.with_ancestors(set().union(*parts)))
    parents = dict(lineage.values_list("id", "parent_id"))
    trees = [_with_ancestors(part, parents) for part in parts]
    walk = _Walk(visible)
    walk.classify(parents)
    starts = [(n, id) for n, ids in enumerate(trees) for id in ids if walk.may_enter(id)]
    direct = _query(_DIRECT, parts=[n for n, _ in starts], ids=[id for _, id in starts])
    onward = {target for _, type, target in direct if type in _ONWARD}
    for source, type, target in _query(_BEYOND, ids=list(onward)):
        walk.edges[source].append((type, target))
    beyond = (target for edges in walk.edges.values() for _, target in edges)
    walk.classify({*(target for *_, target in direct), *beyond} - parents.keys())
    return [
        walk.follow(ids, [(type, target) for part, type, target in direct if part == n])
        for n, ids in enumerate(trees)
    ]


class _Walk:
    def __init__(self, visible: QuerySet[Resource]) -> None:
        self._visible = visible
        self._is_platform: dict[UUID, bool] = {}
        self._seen: set[UUID] = set()
        self.edges: dict[UUID, list[tuple[str, UUID]]] = defaultdict(list)

    def classify(self, ids: Collection[UUID]) -> None:
        """Reads which of these have a row, whose they are, and which the user may see."""
        these = among("id", ids)
        rows = Resource.objects.filter(these)
        found = dict(rows.values_list("id", flag(_PLATFORM & ~_RELEASED)))
        self._is_platform |= found
        if access_scope_of(self._visible).covers():
            self._seen.update(found)
        else:
            # As a column of the first query, this would read all that the user may see.
            self._seen.update(self._visible.filter(these).values_list("id", flat=True))

    def may_enter(self, id: UUID) -> bool:
        return id in self._seen or self._is_platform.get(id, False)

    def follow(self, trees: set[UUID], direct: Iterable[tuple[str, UUID]]) -> Dependencies:
        found = Dependencies(trees, platform={id for id in trees if self._is_platform.get(id)})
        steps, entered = [(False, *edge) for edge in direct], set()
        while steps:
            is_from_platform, type, target = steps.pop()
            found.others.add(target)
            # An object that is gone is the platform's if its kind is. A selector could be used to
            # search for objects, and a Secret's namespace does not say whose the Secret is.
            is_platform = self._is_platform.get(target, type in _ONWARD)
            if (is_platform and type != EdgeType.SELECTS) or (
                is_from_platform and type in _SECRETS
            ):
                found.platform.add(target)
            if type in _ONWARD and target not in entered and self.may_enter(target):
                entered.add(target)
                steps += [(is_platform, *edge) for edge in self.edges[target]]
        found.others -= trees
        return found


def _with_ancestors(ids: Iterable[UUID], parents: dict[UUID, UUID | None]) -> set[UUID]:
    found: set[UUID] = set()
    level = set(ids)
    while level:
        found |= level
        level = {parent for id in level if (parent := parents.get(id))} - found
    return found


def _query(sql: str, **values: list[Any]) -> list[tuple[Any, str, UUID]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, {"followed": list(_FOLLOWED), "onward": list(_ONWARD), **values})
        return list(cursor)
