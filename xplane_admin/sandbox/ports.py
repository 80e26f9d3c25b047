"""Ports on the loopback interface, the only one that the sandbox listens on."""

import random
import socket
from collections.abc import Collection

from xplane_admin.sandbox.errors import SandboxError

HOST = "127.0.0.1"

# Below the range that systems give to outgoing connections, one of which could otherwise take
# a port before its server binds it, or between two runs.
_RANGE = range(20000, 32768)


def refusal(port: int) -> str | None:
    """Why a server cannot listen on the port, or None if the port is free."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            return str(error.strerror).lower()
    return None


def pick(avoid: Collection[int] = ()) -> int:
    for port in random.SystemRandom().sample(_RANGE, 200):
        if port not in avoid and refusal(port) is None:
            return port
    raise SandboxError(f"cannot find a free port on {HOST}")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((HOST, port)) == 0
