"""The setting by which an admin states which kind a reference field points to."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

Overrides: TypeAlias = Mapping[tuple[str, str, str], tuple[str, str]]
"""From a group, kind and field path to the target's group and kind."""

_KIND = r"([A-Z][A-Za-z0-9]*)\.([a-z0-9.-]+)"
_ENTRY = re.compile(rf"{_KIND}:(spec(?:\.[\w-]+)+Refs?)={_KIND}")
_EXAMPLE = "Route.ec2.aws.upbound.io:spec.forProvider.gatewayIdRef=VPNGateway.ec2.aws.upbound.io"


def parse(entries: Iterable[str]) -> Overrides:
    """Reads `KIND.GROUP:PATH=KIND.GROUP` entries. Raises ValueError, naming a wrong entry."""
    found = {}
    for entry in filter(None, map(str.strip, entries)):
        # A path may be copied from an edge, which says which item of a list it came from.
        match = _ENTRY.fullmatch(re.sub(r"\[(\d*|\*)\]", "", entry))
        if not match:
            raise ValueError(
                f"{entry!r} is not KIND.GROUP:PATH=KIND.GROUP with a path that ends in Ref or "
                f"Refs, such as {_EXAMPLE}"
            )
        kind, group, path, target_kind, target_group = match.groups()
        found[group, kind, path] = target_group, target_kind
    return found
