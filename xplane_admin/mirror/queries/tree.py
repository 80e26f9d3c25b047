"""Walks up and down the confirmed parent of each resource, as a subquery. Cycles end."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models.expressions import RawSQL

_ABOVE = """
    WITH RECURSIVE up(id) AS (
        SELECT unnest(%s::uuid[])
        UNION SELECT r.parent_id FROM mirror_resource r JOIN up USING (id)
    ) SELECT id FROM up WHERE id IS NOT NULL
"""
_BELOW = """
    WITH RECURSIVE down(id) AS (
        SELECT %s::uuid
        UNION SELECT r.id FROM mirror_resource r JOIN down ON r.parent_id = down.id
    ) SELECT id FROM down
"""


def with_ancestors(ids: Iterable[UUID | str]) -> RawSQL:
    return RawSQL(_ABOVE, [[str(id) for id in ids]])


def with_descendants(id: UUID) -> RawSQL:
    return RawSQL(_BELOW, [id])
