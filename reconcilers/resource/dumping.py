"""Writes YAML that kubectl and `parsing` read back as the same value."""

from collections.abc import Iterable
from typing import Any

import yaml

from reconcilers.resource import scalars

_UNLIMITED_WIDTH = 1 << 30


def dump(value: Any) -> str:
    """One document, with sorted keys and no folded lines, as `kubectl get -o yaml` has them."""
    return yaml.dump(value, Dumper=_Dumper, allow_unicode=True, width=_UNLIMITED_WIDTH)


def dump_all(documents: Iterable[Any]) -> str:
    """A stream for a file: ASCII only, with keys in their given order and long lines folded."""
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Without quotes, kubectl would read text such as `y` or `1e3` as a boolean or a number.
        style = "|" if "\n" in data else None if scalars.resolve(data) == data else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)
