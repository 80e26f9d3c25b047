"""Makes an object safe to store: no secret values, and nothing that PostgreSQL would refuse.

The values of a Secret, wherever one is nested, are always removed. Masking by the names of fields
and by patterns in text is best effort.
"""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from reconcilers.resource import meta
from reconcilers.resource.keys import Object
from xplane_admin.analysis import fields, wrapped

MASK = "[redacted]"
TOO_DEEP = "[nested too deeply]"
MAX_DEPTH = 64
MAX_TEXT = 100_000

# Each holds a copy of the whole object, which the rules below could not see into.
COPIES = {
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    meta.IN_USE_BY,  # or of part of a Usage, which may belong to another team
}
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

# Before "secret", these make it the name of a Secret rather than a value.
_NAMING = (
    "existing",
    "external",
    "pull",
    "tls",
    "cert",
    "certificate",
    "credentials",
    "connection",
)
_SECRET = "secret" + "".join(f"(?<!{word}secret)(?<!{word}[_-]secret)" for word in _NAMING)
# Only as a word of its own, which "bypass" is not.
_PASS = r"(?:pass(?<![a-z]pass)(?<!proxy_pass)|(?-i:Pass)(?<!proxypass)|pwd(?<=[_.-]pwd))"
_WORD = (
    rf"(?:pass(?:word|wd|phrase)|{_PASS}|token|{_SECRET}|(?:secret|connection)[_-]?string|kubeconfig"
    r"|(?:api|access|account|private|secret|encryption|signing|master|license|session|hmac)"
    r"[_-]?key(?:[_-]?base)?)"
)
_SENSITIVE_NAME = re.compile(rf"(?:{_WORD}|^credentials)$", re.I)
_SECRETS_NAME = re.compile(rf"{_SECRET}(?:s|[_-]?(?:env|data|values))$", re.I)
_REFERENCE_NAME = re.compile(
    r"(?i:(?:^|[._])existing[^.]*secret[^.]*|^name|^namespace|secret_?name)$|(?:Refs?|Selector|From)$"
    r"|^fromConnectionSecretKey$"
)
_KEY_ADDRESS = re.compile(r"arn:aws[\w-]*:(?:kms|secretsmanager):\S+|projects/[\w-]+/[\w/-]+")
_HINT = re.compile(r"pass|pwd|token|key|secret|string|kubeconfig|bearer|basic|signature|@")
_QUOTED_KEY = rf"""{_WORD}(?:\\*["']\s*[:=]\s*|[:=])"""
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
        rf"""((?:{_WORD}|signature)=)[^\s"'\\&;][^\s"&;]*""",
        # As Go prints a struct or a map.
        rf"""((?<![^\s{{\[])\w{{0,60}}{_WORD}:)(?!map\[)[^\s"'\\{{\[][^\s}}\]]*""",
        rf"(?m)^(( {{0,80}})secrets:)(?=[ \t\r]*\n\2 +\w){_BELOW}",
        rf"(?m)^(( {{0,80}})[\t -]{{0,4}}[\w.]{{0,60}}{_WORD}:[ \t]+)[|>].*{_BELOW}",
        # Not alone on a single line, where it would be an error such as "token: expired".
        rf"((?:\n|\A(?=.*\n))[ \t-]{{0,80}}[\w.]{{0,60}}{_WORD}:[ \t]+)(?!\{{\{{)\S.*",
        r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
        r"(\bbearer\s+|authorization:\s*basic\s+)[\w.~+/=-]{16,}",
    )
]
_SECRET_IN_TEXT = re.compile(r"""kind\\*["']?:\s*\\*["']?Secret\b""")
_DATA_IN_TEXT = [
    # Go prints a map with no quotes, so where it ends cannot be told.
    re.compile(r"(\b(?:data|stringData):map\[).*", re.S),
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
    for condition in (
        fields.mappings(safe, "status.conditions") if wrapped.holds_secret(safe) else []
    ):
        if message := fields.text(condition, "message"):
            condition["message"] = wrapped.known_wording(message, MASK)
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


def _copy(value: Any, depth: int, removed: set[str], *, secret: bool = False) -> Any:
    """With `secret`, all that is below is a secret value, unless it is named as a reference."""
    if secret and type(value) in (str, int, float):
        return _mask(value, removed)
    if isinstance(value, str):
        return redact_text(value)
    if not isinstance(value, dict | list):
        return value
    if depth >= MAX_DEPTH:
        return TOO_DEEP
    if isinstance(value, list):
        return [_copy(item, depth + 1, removed, secret=secret) for item in value]
    hidden = _hidden_fields(value)
    copy = {}
    for name, item in value.items():
        if name in COPIES or name == "managedFields":
            continue
        if name in hidden:
            copy[_storable(name)] = _mask(item, removed)
        else:
            below = not _is_reference(name) if secret else _holds_secrets(name, item)
            copy[_storable(name)] = _copy(item, depth + 1, removed, secret=below)
    if _is_secret(value) and (annotations := fields.mapping(copy, "metadata.annotations")):
        annotations.update(dict.fromkeys(annotations, MASK))
    return copy


def _hidden_fields(value: Object) -> tuple[str, ...]:
    if _is_secret(value):
        return "data", "stringData"
    # An environment variable, a Terraform variable, or a Helm value, whose name is a path.
    for label in ("name", "key") if "value" in value else ():
        path = fields.text(value, label)[-100:]
        *parents, last = path.split(".")
        if _is_sensitive(path) or (any(map(_is_secrets, parents)) and not _is_reference(last)):
            return ("value",)
    return ()


def _holds_secrets(name: str, item: object) -> bool:
    if isinstance(item, dict):
        is_schema = item.get("type") in ("object", "array", "string")
        return (_is_secrets(name) and not is_schema) or ("value" in item and _is_sensitive(name))
    if isinstance(item, list):
        # Without values, it is a list of the names of Secrets.
        return _is_secrets(name) and any(isinstance(one, dict) and "value" in one for one in item)
    return _is_sensitive(name) and not (isinstance(item, str) and _KEY_ADDRESS.fullmatch(item))


def _is_secret(value: Object) -> bool:
    return value.get("kind") == "Secret"


@lru_cache(maxsize=8192)
def _is_sensitive(name: str) -> bool:
    return bool(_SENSITIVE_NAME.search(name)) and not _is_reference(name)


@lru_cache(maxsize=8192)
def _is_secrets(name: str) -> bool:
    return bool(_SECRETS_NAME.search(name)) and not _is_reference(name)


def _is_reference(name: str) -> bool:
    return bool(_REFERENCE_NAME.search(name[-100:]))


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
