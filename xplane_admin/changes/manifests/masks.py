"""Carries an edit of a redacted object over to the live one.

Nothing here compares what the user wrote with a hidden value, so no answer can confirm a guess.
"""

from dataclasses import dataclass, field
from typing import Any

import orjson

from xplane_admin.analysis import fields
from xplane_admin.analysis.redaction.redact import MASK, MAX_TEXT, TOO_DEEP
from xplane_admin.audit import refusals


def has_mask(value: Any) -> bool:
    """Whether redaction has replaced or cut short any part of the value."""
    if isinstance(value, str):
        is_cut = len(value) > MAX_TEXT // 2 and value.rstrip().endswith("…")
        return MASK in value or value == TOO_DEEP or is_cut
    if isinstance(value, dict):
        return any(map(has_mask, value.values()))
    return isinstance(value, list) and any(map(has_mask, value))


def same(one: Any, other: Any) -> bool:
    """Whether two values are equal. Unlike `==`, this tells true from 1."""
    return bool(one == other) and canonical(one) == canonical(other)


def patched(target: Any, patch: Any) -> Any:
    """Applies a merge patch: mappings merge, null removes a key, and any other value replaces."""
    if not isinstance(target, dict) or not isinstance(patch, dict):
        return patch
    merged = target | {name: patched(target.get(name), value) for name, value in patch.items()}
    return {name: value for name, value in merged.items() if patch.get(name, True) is not None}


@dataclass
class Restorer:
    """Puts the live values back where an edit left their masks unchanged."""

    withhold: bool = False
    """Whether to keep hidden values even where the edit gives new ones. Otherwise a rule of the API
    server, such as that a field is immutable, would tell a dry run whether the two are equal."""
    replaced: list[str] = field(default_factory=list)
    """The paths of the hidden values that the edit replaces."""

    def restore(self, wanted: Any, shown: Any, live: Any, path: str = "") -> Any:
        """Puts real values into `wanted`, which is an edit of `shown`, the redacted `live`."""
        if same(wanted, shown):
            return live
        if all(isinstance(one, dict) for one in (wanted, shown, live)):
            return self._mapping(wanted, shown, live, path)
        if all(isinstance(one, list) for one in (wanted, shown, live)) and has_mask(shown):
            return self._list(wanted, shown, live, path)
        check_unmasked(wanted, path)
        return self._replace(wanted, live, path) if has_mask(shown) else wanted

    def _mapping(self, wanted: Any, shown: Any, live: Any, path: str) -> Any:
        result = {name: value for name, value in live.items() if name not in shown}
        for name, value in wanted.items():
            at = join(path, name)
            if name in result:
                check_unmasked(value, at)
                result[name] = self._replace(patched(live[name], value), live[name], at)
            else:
                result[name] = self.restore(value, shown.get(name), live.get(name), at)
        return result

    def _list(self, wanted: list[Any], shown: list[Any], live: list[Any], path: str) -> Any:
        origins = _origins(wanted, shown)
        result = []
        for index, (item, at) in enumerate(zip(wanted, origins, strict=True)):
            seen, real = (None, None) if at is None else (shown[at], live[at])
            result.append(self.restore(item, seen, real, f"{path}[{index}]"))
        dropped = set(range(len(shown))) - set(origins)
        if None in origins and any(has_mask(shown[at]) for at in dropped):
            return self._replace(result, live, path)
        return result

    def _replace(self, new: Any, live: Any, path: str) -> Any:
        self.replaced.append(path)
        return live if self.withhold else new


def check_unmasked(value: Any, path: str = "") -> None:
    """Raises if the value contains a mask. Use it where there is no live value to restore."""
    if found := _masked_paths(value, path):
        raise refusals.invalid(
            f"{found[0][0]} holds {MASK} in place of a value, and it cannot be told which. Leave"
            " the whole field exactly as it was shown, or write it out in full.",
            "redacted_value",
        )


def check_still_hidden(wanted: Any, shown_after: Any) -> None:
    """Raises if the edit would reveal a hidden value. Redaction depends on the fields around a
    value, so a user could otherwise edit those fields in order to read it."""
    after = dict(_masked_paths(shown_after, ""))
    for at, text in _masked_paths(wanted, ""):
        if after.get(at) != text:
            message = f"This edit would reveal the hidden value of {at}. Write a new one."
            raise refusals.invalid(message, "redacted_value")


def join(path: str, name: str) -> str:
    return f"{path}.{name[:100]}" if path else name[:100]


def _masked_paths(value: Any, path: str) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        parts = [(f"{path}.{name}" if path else name, item) for name, item in value.items()]
    elif isinstance(value, list):
        parts = [(f"{path}[{index}]", item) for index, item in enumerate(value)]
    else:
        return [(path, value)] if has_mask(value) else []
    return [found for at, item in parts if has_mask(item) for found in _masked_paths(item, at)]


def _origins(wanted: list[Any], shown: list[Any]) -> list[int | None]:
    """For each item of `wanted`, the index in `shown` that it came from, or None if uncertain."""
    old, new = ([_identity(item) for item in items] for items in (shown, wanted))
    if len(old) == len(new):
        moved = [at for at in range(len(old)) if old[at] != new[at]]
        unnamed = all(not _item_name(wanted[at]) and not _item_name(shown[at]) for at in moved)
        if not moved or (len(moved) == 1 and unnamed and new[moved[0]] not in old):
            return list(range(len(old)))
    if new[: len(old)] == old:
        return [at if at < len(old) else None for at in range(len(new))]
    positions: dict[bytes, int | None] = {}
    for at, identity in enumerate(old):
        positions[identity] = None if identity in positions else at
    return [positions.pop(identity, None) for identity in new]


def _identity(item: Any) -> bytes:
    return canonical([_item_name(item)] if _item_name(item) else {"is": item})


def _item_name(item: Any) -> str:
    return fields.text(item, "name") or fields.text(item, "key")


def canonical(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
