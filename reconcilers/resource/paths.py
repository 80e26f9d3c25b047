"""Reading nested fields."""

from typing import Any


def dig(obj: Any, *fields: str) -> Any:
    """The value under `fields`, or None if any of them is missing."""
    for field in fields:
        if not isinstance(obj, dict):
            return None
        obj = obj.get(field)
    return obj
