"""An operator's status fields, merged so that setting the same values again causes no write."""

from pydantic_core import to_jsonable_python

from reconcilers.resource import schema
from reconcilers.resource.keys import Object
from reconcilers.resource.schema import Model

DESCENDANTS = "descendants"
OBSERVED = "observedGeneration"


def merge(status: Object, fields: Model | Object) -> None:
    if isinstance(fields, Model):
        fields = dict.fromkeys(fields.model_dump(by_alias=True)) | schema.dump(fields)
    # Convert to JSON types: a tuple would never equal the list that the cluster returns.
    for name, value in to_jsonable_python(fields, by_alias=True, exclude_none=True).items():
        if value is None:
            status.pop(name, None)
        else:
            status[name] = value
