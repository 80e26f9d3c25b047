"""An adoption made from the console, which waits for its provider to find the external resource.

A Crossplane provider reports nothing while it waits, so the conditions are those from before.
"""

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields
from xplane_admin.analysis.objects import conditions

LABEL = "xplane-admin.dev/adopting"
"""Marks a managed resource whose adoption is not finished."""
BEGAN = "xplane-admin.dev/interrupted-create"
"""When the interrupted create began, by the provider's clock."""


def is_waiting(obj: Object) -> bool:
    """Whether the object has an adoption whose external resource is yet to be found."""
    return LABEL in meta.labels(obj) and not is_found(obj)


def is_found(obj: Object) -> bool:
    """Whether the provider has reported success since the interrupted create began."""
    began, reported = meta.parse_time(create_began(obj)), conditions.read(obj)
    return began is not None and any(
        one.true and (one.since or meta.NEVER) >= began
        for one in (reported["Ready"], reported["Synced"])
    )


def create_began(obj: Object) -> str:
    """When the interrupted create began, also once an adoption has removed the provider's stamp."""
    annotations = fields.mapping(obj, "metadata.annotations")
    return str(annotations.get(meta.CREATE_PENDING) or annotations.get(BEGAN, ""))
