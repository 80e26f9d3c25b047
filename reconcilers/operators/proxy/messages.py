"""A program's request to the Kubernetes API, and the answer that it gets."""

import socket
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, quote, unquote

import orjson

from reconcilers.kube.client import JSON
from reconcilers.kube.errors import ApiError
from reconcilers.resource.keys import Object

# All others are dropped, and with them the program's token and any impersonation.
_FORWARDED = ("Accept", "Content-Type", "User-Agent")
_HANDSHAKE = ("Upgrade", "Sec-WebSocket-Key", "Sec-WebSocket-Protocol", "Sec-WebSocket-Version")


class RefusedError(ApiError):
    """The proxy itself refuses the request, so the cluster is not changed."""

    def __init__(self, message: str, status: int = 403, reason: str = "Forbidden") -> None:
        super().__init__(status, reason, message)


def bad_request(message: str) -> RefusedError:
    return RefusedError(message, 400, "BadRequest")


class Target(NamedTuple):
    """The objects that a path addresses. The namespace is empty for a Namespace itself."""

    group: str
    version: str
    namespace: str
    plural: str
    name: str
    subresource: str

    @classmethod
    def of(cls, segments: list[str]) -> Self | None:
        """Reads a path as the API server does. Returns None for one such as `/version`."""
        match segments:
            case ["api", version, *rest] if rest:
                group = ""
            case ["apis", group, version, *rest] if rest:
                pass
            case _:
                return None
        if rest[0] == "watch" and rest[1:]:
            rest = rest[1:]
        namespace = ""
        if rest[0] == "namespaces" and rest[2:] and rest[2] not in ("status", "finalize"):
            namespace, rest = rest[1], rest[2:]
        plural, name, subresource = [*rest, "", ""][:3]
        return cls(group, version, namespace, plural, name, subresource)

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def resource(self) -> str:
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def __str__(self) -> str:
        return f"{self.resource} {self.name}".rstrip()


@dataclass(frozen=True)
class Request:
    """The path and query are rebuilt from their parts, so the cluster gets what was checked."""

    method: str
    path: str
    target: Target | None
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    handshake: dict[str, str]
    """The headers that ask for a WebSocket, if any."""
    arguments: list[tuple[str, str]]
    """The query with its repeated and empty values, as the command of an exec needs."""

    @classmethod
    def parse(cls, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Self:
        path, _, query = url.partition("?")
        segments = [unquote(each) for each in path.removeprefix("/").removesuffix("/").split("/")]
        if any(each in ("", ".", "..") or "/" in each or "%" in each for each in segments):
            raise bad_request(f"{path!r} is not a path of the Kubernetes API")
        return cls(
            method,
            "".join(f"/{quote(each, safe=':')}" for each in segments),
            Target.of(segments),
            dict(parse_qsl(query)),
            {name: headers[name] for name in _FORWARDED if name in headers},
            body,
            {name: headers[name] for name in _HANDSHAKE if name in headers},
            parse_qsl(query, keep_blank_values=True),
        )

    @property
    def media_type(self) -> str:
        return self.headers.get("Content-Type", JSON).partition(";")[0].strip().lower()

    @property
    def is_apply(self) -> bool:
        return self.method == "PATCH" and self.media_type.startswith("application/apply-patch")


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes | Iterator[bytes] | Callable[[socket.socket], None]
    """A function takes the connection over, after a 101."""

    @classmethod
    def of(cls, status: int, obj: Object) -> Self:
        return cls(status, {"Content-Type": JSON}, orjson.dumps(obj))

    @classmethod
    def failure(cls, error: ApiError) -> Self:
        status = {"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure"}
        cause = {"code": error.status, "reason": error.reason, "message": str(error)}
        return cls.of(error.status, status | cause | {"details": error.details})
