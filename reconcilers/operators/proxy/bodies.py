"""Reads and rewrites a request's body, which is JSON, YAML or protobuf.

client-go sends built-in kinds as protobuf. Of those only the type and some metadata are declared
here, and protobuf carries the other fields along unread.
"""

import functools
from typing import Any

import orjson
from google.protobuf import descriptor_pb2, json_format, message_factory
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from reconcilers.operators.proxy.messages import Request, bad_request
from reconcilers.resource import parsing
from reconcilers.resource.keys import Object

PROTOBUF = "application/vnd.kubernetes.protobuf"
_MAGIC = b"k8s\0"
_MAPS = ("labels", "annotations")
_MESSAGES = {
    "Envelope": {1: "Type type", 2: "Object object"},
    "Type": {1: "string apiVersion", 2: "string kind"},
    "Object": {1: "Metadata metadata"},
    "Metadata": {
        1: "string name",
        11: "repeated Entry labels",
        12: "repeated Entry annotations",
        13: "repeated Owner ownerReferences",
    },
    "Entry": {1: "string key", 2: "string value"},
    "Owner": {
        1: "string kind",
        3: "string name",
        4: "string uid",
        5: "string apiVersion",
        6: "bool controller",
        7: "bool blockOwnerDeletion",
    },
    "Deletion": {2: "DeleteOptions options"},
    "DeleteOptions": {5: "repeated string dryRun"},
}


def read(request: Request) -> Object:
    """The object in a create, an update or an apply."""
    if request.media_type == PROTOBUF:
        envelope = json_format.MessageToDict(_parse("Envelope", request.body))
        metadata = envelope.get("object", {}).get("metadata", {})
        for name in _MAPS:
            metadata[name] = {e.get("key", ""): e.get("value", "") for e in metadata.get(name, [])}
        obj = envelope.get("type", {}) | {"metadata": metadata}
    else:
        obj = _mapping(request.body)
    metadata = obj["metadata"] = obj.get("metadata") or {}
    shapes = {"labels": dict, "annotations": dict, "ownerReferences": list}
    if not isinstance(metadata, dict) or not all(
        isinstance(metadata.get(name) or shape(), shape) for name, shape in shapes.items()
    ):
        raise bad_request("the object's metadata is not valid")
    return dict(obj)


def rewritten(request: Request, obj: Object) -> bytes:
    """The request's body, with the changes that were made to what `read` returned."""
    if request.media_type != PROTOBUF:
        return orjson.dumps(obj)  # which is YAML too
    envelope, metadata = _parse("Envelope", request.body), obj["metadata"]
    fields = {n: [{"key": k, "value": v} for k, v in metadata[n].items()] for n in _MAPS}
    fields["ownerReferences"] = metadata.get("ownerReferences") or []
    json_format.ParseDict(fields, envelope.object.metadata)
    return _MAGIC + bytes(envelope.SerializeToString())


def is_dry_run(request: Request) -> bool:
    if request.method != "DELETE" or not request.body:
        return "dryRun" in request.query
    # The API server ignores the query of a deletion that has a body.
    if request.media_type == PROTOBUF:
        return bool(_parse("Deletion", request.body).options.dryRun)
    return bool(_mapping(request.body).get("dryRun"))


def _mapping(body: bytes) -> Object:
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        try:
            value = next((v for _, v in parsing.documents(parsing.decode(body))), None)
        except parsing.ReadError as error:
            raise bad_request(f"the body is neither JSON nor YAML: {error}") from None
    if not isinstance(value, dict):
        raise bad_request("the body is not an object")
    return value


def _parse(name: str, body: bytes) -> Any:
    message = message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))()
    try:
        message.ParseFromString(body.removeprefix(_MAGIC))
    except DecodeError:
        raise bad_request("the body is not a Kubernetes object in protobuf") from None
    return message


@functools.cache
def _pool() -> DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto(name="kubernetes.proto")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in fields.items():
            *repeated, type_name, name = declaration.split()
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if repeated else field.LABEL_OPTIONAL
            if type_name in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{type_name}"
            else:
                field.type = getattr(field, f"TYPE_{type_name.upper()}")
    pool = DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return pool
