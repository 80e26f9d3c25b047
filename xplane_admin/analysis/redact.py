"""Makes an object safe to store: no secret values, and nothing that PostgreSQL would refuse.

The values of a Secret, wherever one is nested, are always removed. Masking by the names of fields
and by patterns in text is best effort.
"""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields

MASK = "[redacted]"
MAX_DEPTH = 64
MAX_TEXT = 100_000

# Each holds a copy of the whole object, which the rules below could not see into.
_COPIES = {"kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original"}
_SECRET_METADATA = (
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "deletionTimestamp",
    "finalizers",
    "labels",
    "ownerReferences",
)

_WORD = (
    r"(?:pass(?:word|wd|phrase)|token|(?:api|access|account|private|secret)[_-]?key"
    r"|client[_-]?secret|secret[_-]?string|connection[_-]?string|kubeconfig)"
)
_SENSITIVE_NAME = re.compile(rf"(?:{_WORD}|^secret|_secret|^credentials)$", re.I)
_HINT = re.compile(r"pass|token|key|secret|string|kubeconfig|bearer|basic|signature|@")
_QUOTED_KEY = rf"""(?:{_WORD}|secret)(?:\\*["']\s*[:=]\s*|[:=])"""
# The lines that YAML puts under the key whose indent is group 2, across blanks and template lines.
_BELOW = r"(?:(?:\n[ \t\r]*+(?=\n))*+\n(?:\2 |[ \t]*+(?:#|\{\{)).*)*+"

# In each, the first group is kept and the rest is masked.
_PATTERNS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?:[^-]|-(?!----))*",
        rf'({_QUOTED_KEY}(\\+)")(?:(?!(?<!\\)\2").)*',
        rf'((?:{_QUOTED_KEY}|{_WORD}\s*=\s*|password:\s+)")(?:[^"\\]|\\.)*',
        rf"((?:{_QUOTED_KEY}|{_WORD}\s*=\s*|password:\s+)')[^']*",
        rf"""((?:{_WORD}|secret|signature)=)[^\s"'\\&;][^\s"&;]*""",
        rf"(?m)^(( {{0,80}})[\t -]{{0,4}}[\w.]{{0,60}}{_WORD}:[ \t]+)[|>].*{_BELOW}",
        # Not alone on a single line, where it would be an error such as "token: expired".
        rf"((?:\n|\A(?=.*\n))[ \t-]{{0,80}}[\w.]{{0,60}}{_WORD}:[ \t]+)(?!\{{\{{)\S.*",
        r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
        r"(\bbearer\s+|authorization:\s*basic\s+)[\w.~+/=-]{16,}",
    )
]
_SECRET_IN_TEXT = re.compile(r"""kind\\*["']?:\s*\\*["']?Secret\b""")
_DATA_IN_TEXT = [
    # In JSON that is itself quoted, where a value ends cannot be told, so all the rest goes.
    re.compile(r"""(\b(?:data|stringData)\\+":\s*\{).*""", re.S),
    re.compile(
        r"""(\b(?:data|stringData)["']?:\s*\{)(?!\{)(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^}])*+"""
    ),
    re.compile(rf"^(( *)(?:data|stringData):)(?![ \t]*(?:\{{(?!\{{)|\[redacted)).*{_BELOW}", re.M),
]


def redact(obj: Object) -> Object:
    """A safe copy. Redacting it again changes nothing."""
    if _is_secret(obj) and obj.get("apiVersion") == "v1":
        # Tools copy a Secret's values into annotations of their own, so none is kept.
        kept = {name: obj["metadata"][name] for name in _SECRET_METADATA if name in obj["metadata"]}
        obj = {"apiVersion": "v1", "kind": "Secret", "metadata": kept}
    removed: set[str] = set()
    safe: Object = _copy(obj, 0, removed)
    # The API server quotes the values that it rejects, and providers pass that on.
    for condition in fields.mappings(safe, "status.conditions") if removed else []:
        for value in sorted(removed, key=lambda value: (-len(value), value)):
            if value in (message := fields.text(condition, "message")):
                condition["message"] = message.replace(value, MASK)
    return safe


def redact_text(words: str) -> str:
    if len(words) > MAX_TEXT:
        words = words[: MAX_TEXT - 1] + "…"
    words = _storable(words)
    if not _HINT.search(words.lower()):
        return words
    patterns = _DATA_IN_TEXT + _PATTERNS if _SECRET_IN_TEXT.search(words) else _PATTERNS
    for pattern in patterns:
        words = pattern.sub(rf"\1{MASK}", words)
    return words


def _copy(value: Any, depth: int, removed: set[str]) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if not isinstance(value, dict | list):
        return value
    if depth >= MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, list):
        return [_copy(item, depth + 1, removed) for item in value]
    hidden = _hidden_fields(value)
    copy = {}
    for name, item in value.items():
        if name in _COPIES or name == "managedFields":
            continue
        if name in hidden or (type(item) in (str, int) and _is_sensitive(name)):
            copy[_storable(name)] = _mask(item, removed)
        else:
            copy[_storable(name)] = _copy(item, depth + 1, removed)
    return copy


def _hidden_fields(value: Object) -> tuple[str, ...]:
    if _is_secret(value):
        return "data", "stringData"
    # An environment variable, or a Helm value.
    if "value" in value and _is_sensitive(fields.text(value, "name")[-100:]):
        return ("value",)
    return ()


def _is_secret(value: Object) -> bool:
    return value.get("kind") == "Secret"


@lru_cache(maxsize=8192)
def _is_sensitive(name: str) -> bool:
    return bool(_SENSITIVE_NAME.search(name))


def _mask(value: object, removed: set[str]) -> object:
    if value in ("", None):
        return value
    for secret in value.values() if isinstance(value, dict) else [value]:
        if isinstance(secret, str) and secret != MASK:
            # Shorter ones would match ordinary words.
            removed.update(form for form in (secret, _decoded(secret)) if len(form) >= 6)
    return {_storable(name): MASK for name in value} if isinstance(value, dict) else MASK


def _decoded(secret: str) -> str:
    with suppress(ValueError):
        return base64.b64decode(secret, validate=True).decode()
    return ""


def _storable(words: str) -> str:
    return words.replace("\0", "\N{REPLACEMENT CHARACTER}")
