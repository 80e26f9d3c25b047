"""The namespaces that a mirror can be limited to."""

import re


def namespace(name: str) -> str:
    """Returns the name, or raises `ValueError` if no namespace can have it."""
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise ValueError(
            f"{name!r} is not the name of a namespace (up to 63 of a-z, 0-9 and inner hyphens)"
        )
    return name
