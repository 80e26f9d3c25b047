"""Creates that were interrupted, and whose result only a person can find out."""

from xplane_admin.access.rights import Visitor
from xplane_admin.changes.results import Receipt
from xplane_admin.mirror.models import Resource, ResourceQuerySet


def interrupted(user: Visitor) -> ResourceQuerySet:
    raise NotImplementedError


def is_interrupted(resource: Resource) -> bool:
    return False


def recover(
    user: Visitor, resource: Resource, *, external_name: str | None, uid: str, reason: str = ""
) -> Receipt:
    raise NotImplementedError
