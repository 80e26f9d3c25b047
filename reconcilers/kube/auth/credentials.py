"""What a request signs in with, and as whom it asks to act."""

import base64
import math
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from reconcilers.kube.config import KubeContext
from reconcilers.kube.errors import ConfigError

BAD_PAIR = "its client certificate and key are not a PEM pair"


@dataclass(frozen=True)
class Credential:
    context: KubeContext
    authorization: str = field(default="", repr=False)
    certificate: bytes = field(default=b"", repr=False)
    """A client certificate and its key, as PEM."""
    expires: float = field(default=math.inf, compare=False)
    """In seconds since the epoch."""

    @cached_property
    def headers(self) -> list[tuple[str, str]]:
        user = self.context.user
        headers = [
            ("Authorization", self.authorization),
            ("Impersonate-User", user.as_user),
            ("Impersonate-Uid", user.as_uid),
            *(("Impersonate-Group", group) for group in user.as_groups),
            *(
                (f"Impersonate-Extra-{quote(key, safe='')}", value)
                for key, values in user.as_user_extra.items()
                for value in values
            ),
        ]
        # The server reads headers as UTF-8, and Python sends them as Latin-1.
        return [(name, value.encode().decode("latin-1")) for name, value in headers if value]


def may_be_sent(context: KubeContext) -> bool:
    """Whether credentials may be sent. As in kubectl, they never cross a network in clear text."""
    return context.server.startswith("https:") or context.is_loopback


def written(context: KubeContext) -> Credential:
    """The credential that the kubeconfig holds itself. It is empty if there is none."""
    user = context.user
    if not may_be_sent(context):
        return Credential(context)
    authorization = ""
    if user.token:
        authorization = f"Bearer {user.token}"
    elif user.username:
        authorization = basic(user.username, user.password)
    pair = user.client_certificate_data, user.client_key_data
    try:
        certificate = b"\n".join(map(base64.b64decode, pair)) if any(pair) else b""
    except ValueError:
        raise ConfigError(f"cannot use {context.source}: {BAD_PAIR}") from None
    return Credential(context, authorization, certificate)


def basic(name: str, password: str) -> str:
    """The value of a header for HTTP basic authentication."""
    return f"Basic {base64.b64encode(f'{name}:{password}'.encode()).decode()}"
