"""Where an admin says that function servers listen."""

import os
import re
from typing import NamedTuple

from reconcilers.composition.rendering.messages import FunctionError

ADDRESSES = "XPLANE_FUNCTIONS"
TLS_DIR = "XPLANE_FUNCTION_TLS_DIR"

_ENTRY = re.compile(
    r"(?P<name>[-.\w]+)\s*=\s*(?P<plaintext>plaintext://)?"
    r"(?P<target>(?:[-.\w]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5}))"
)


class FunctionAddress(NamedTuple):
    target: str
    plaintext: bool = False


def configured() -> dict[str, FunctionAddress]:
    """The addresses in `XPLANE_FUNCTIONS`, keyed by the name of a Function or of its package."""
    found = {}
    for entry in filter(None, map(str.strip, os.environ.get(ADDRESSES, "").split(","))):
        parts = _ENTRY.fullmatch(entry)
        if not parts or not 0 < int(parts["port"]) < 65536:
            raise FunctionError(
                f"{ADDRESSES} takes NAME=HOST:PORT or NAME=plaintext://HOST:PORT, not {entry!r}"
            )
        found[parts["name"]] = FunctionAddress(parts["target"], bool(parts["plaintext"]))
    return found
