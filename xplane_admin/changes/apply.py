"""Creating and editing objects."""

from reconcilers.resource.keys import Object
from xplane_admin.access.rights import Visitor
from xplane_admin.changes.results import Editable, Report
from xplane_admin.mirror.models import Resource


def editable(user: Visitor, resource: Resource) -> Editable:
    raise NotImplementedError


def submit(
    user: Visitor,
    cluster: str,
    manifest: str | bytes | Object,
    *,
    dry_run: bool,
    namespace: str = "",
    base: str = "",
    reason: str = "",
    create_only: bool = False,
) -> Report:
    raise NotImplementedError


def edit(
    user: Visitor,
    resource: Resource,
    manifest: str | bytes | Object,
    *,
    dry_run: bool,
    base: str = "",
    reason: str = "",
) -> Report:
    raise NotImplementedError
