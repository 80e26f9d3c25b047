"""Detects missing shared libraries that Graphviz needs on Linux, and says what to install."""

import re
from importlib import import_module

DEBIAN_PACKAGES = {
    "libexpat.so.1": "libexpat1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgobject-2.0.so.0": "libglib2.0-0",
    "libX11.so.6": "libx11-6",
    "libXext.so.6": "libxext6",
    "libXrender.so.1": "libxrender1",
}
_FEDORA_PACKAGES = "expat glib2 libX11 libXext libXrender"


def load() -> None:
    """Imports Graphviz. Raises `ImportError` if a shared library is missing."""
    import_module("pygraphviz")


def advice(error: ImportError) -> str | None:
    """What to install, if `error` is about a missing library that Graphviz needs."""
    missing = re.match(r"(\S+): cannot open shared object file", str(error))
    if not missing or missing[1] not in DEBIAN_PACKAGES:
        return None
    debian = " ".join(dict.fromkeys(DEBIAN_PACKAGES.values()))
    return (
        f"this system lacks {missing[1]}, which Graphviz needs. Install its libraries with"
        f" `apt-get install {debian}` on Debian or Ubuntu, or `dnf install {_FEDORA_PACKAGES}`"
    )
