"""Deleting an object, and what goes with it."""

from xplane_admin.access.rights import Visitor
from xplane_admin.changes.results import Deletion, Receipt
from xplane_admin.mirror.models import Resource


def preview(user: Visitor, resource: Resource) -> Deletion:
    raise NotImplementedError


def delete(
    user: Visitor, resource: Resource, *, confirm: str, uid: str, reason: str = ""
) -> Receipt:
    raise NotImplementedError


def remove_finalizer(
    user: Visitor, resource: Resource, finalizer: str, *, confirm: str, uid: str, reason: str
) -> Receipt:
    raise NotImplementedError
