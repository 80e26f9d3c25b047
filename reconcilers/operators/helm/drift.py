"""Puts a manifest's fields back into a live object, and leaves what others have added.

A server-side apply cannot do this: the objects were written by Helm's three-way patches, and charts
hold things that an apply refuses, such as a repeated variable.
"""

import re
from fractions import Fraction
from typing import Any

# Lists to which admission and other controllers add items, and the field that identifies an item.
_SHARED = {
    "containers": "name",
    "initContainers": "name",
    "webhooks": "name",
    "env": "name",
    "volumes": "name",
    "volumeMounts": "mountPath",
    "imagePullSecrets": "name",
    "secrets": "name",
}
# These hold one of several alternatives, so a mix of two versions would be invalid.
_REPLACED_WHOLE = {
    *("env", "volumes", "volumeMounts", "strategy", "updateStrategy", "lifecycle"),
    *("livenessProbe", "readinessProbe", "startupProbe"),
}
# A chart leaves these empty for the cluster to fill.
_FILLED_IN = {"caBundle", "clusterIP", "nodePort", "volumeName"}
# Elsewhere a false or a 0 is stored, and differs from none, as for allowPrivilegeEscalation.
_DROPPED_IF_ZERO = {
    *("hostNetwork", "hostPID", "hostIPC", "hostPort", "readOnly", "stdin", "tty", "paused"),
    *("initialDelaySeconds", "minReadySeconds", "publishNotReadyAddresses"),
}
_QUANTITY_MAPS = {
    "limits",
    "requests",
    "hard",
    "min",
    "max",
    "default",
    "defaultRequest",
    "capacity",
}
_QUANTITY_FIELDS = {"sizeLimit", "averageValue", "divisor"}
_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?)([numkMGTPE]|[KMGTPE]i)?")
_UNITS = {unit: Fraction(1000) ** power for power, unit in enumerate("num kMGTPE", -3)} | {
    f"{unit}i": Fraction(1024) ** power for power, unit in enumerate("KMGTPE", 1)
}


def repaired(live: Any, wanted: Any, name: str = "", parent: str = "") -> Any:
    """`live` with the values of `wanted`. The result equals `live` if nothing has drifted."""
    if wanted is None or (not wanted and name in _FILLED_IN):
        return live
    if live is None:
        return None if _is_dropped(wanted, name, parent) else wanted
    if isinstance(wanted, dict) and isinstance(live, dict):
        fields = {key: repaired(live.get(key), value, key, name) for key, value in wanted.items()}
        result = live | {key: value for key, value in fields.items() if value is not None}
        return wanted if name in _REPLACED_WHOLE and result != live else result
    if isinstance(wanted, list) and isinstance(live, list):
        key = _SHARED.get(name)
        if key and all(isinstance(each, dict) and key in each for each in wanted + live):
            return _with_items(live, wanted, name, key)
        is_same = len(live) == len(wanted) and all(
            repaired(old, new, name) == old for old, new in zip(live, wanted, strict=True)
        )
        return live if is_same else wanted
    if parent in _QUANTITY_MAPS or name in _QUANTITY_FIELDS:
        return live if _quantity(live) == _quantity(wanted) else wanted
    return wanted


def _is_dropped(value: Any, name: str, parent: str) -> bool:
    """Whether the API server stores nothing for the value."""
    if isinstance(value, dict):
        return name != "emptyDir" and all(_is_dropped(v, k, name) for k, v in value.items())
    if value == "":
        return parent not in ("data", "labels", "annotations")
    return value in (None, []) or (not value and name in _DROPPED_IF_ZERO)


def _with_items(live: list[Any], wanted: list[Any], name: str, key: str) -> list[Any]:
    result = list(live)
    # Of two items with one key, the later one counts.
    for position, item in enumerate({each[key]: each for each in wanted}.values()):
        if places := [place for place, each in enumerate(result) if each[key] == item[key]]:
            result[places[-1]] = repaired(result[places[-1]], item, name)
        else:
            result.insert(position, item)
    return result


def _quantity(value: Any) -> Any:
    found = _QUANTITY.fullmatch(str(value))
    return Fraction(found[1]) * _UNITS[found[2] or " "] if found else value
