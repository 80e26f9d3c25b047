"""Reduces an error to a pattern with no names or ids, by which failures are grouped.

Providers wrap an error in a layer for each step that it passed through, and those layers name the
kind and the call. So only the innermost error is compared.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

BLANK = "…"
MAX_PATTERN = 400

REFUSED_TOKEN = (
    r"(?:^|: )Unauthorized(?:\W*$|: \S+ rejected )|asked for the client to provide credentials"
)
"""How Kubernetes' clients report a 401."""
REFUSED_IDENTITY = r"perform:? sts:AssumeRoleWithWebIdentity|InvalidIdentityToken|IDPRejectedClaim"
"""How AWS turns down a pod's service account."""
TIMED_OUT = r"context deadline exceeded|DeadlineExceeded|i/o timeout|Client\.Timeout|timed out"
"""How clients report a call that got no answer, and that may have taken effect."""
UNREACHABLE = r"connection refused|no such host|no route to host|network is unreachable"
"""How clients report a call that never arrived."""

# Where the words of the remote API begin: an error code, as the clouds' SDKs print one.
_REMOTE = re.compile(
    r"""(?<=api\ error\ )[A-Z][\w.]+:
    | (?<=googleapi:\ )Error\ \d{3}
    | (?<=rpc\ error:\ )code\ =
    | \bCode="[A-Z] | \bERROR\ CODE: | \bAADSTS\d+:
    | (?<=StatusCode:\ \d{3},\ )[A-Z]\w+:
    | (?<=with\ error:\ )[A-Z]\w+:
    | (?:^|(?<=:\ )|(?<=\d,\ ))(?!StatusCode)
        (?:[A-Z][a-z]+[A-Z]*){2,8}(?:\.\w+)*:\ (?!operation\ error)""",
    re.X,
)
_STEP = re.compile(
    r"[\[{\d\s]*(?:(?:async )?\w+ failed$|cannot |failed to |unable to |could not |operation error "
    r"|(?:error (?:when )?)?(?:read|creat|updat|delet|list|wait|retriev|describ|gett|check)ing "
    r'|(?:Get|Post|Put|Patch|Delete|Head) "|(?-i:[A-Z][a-z]+[A-Z]\w+), (?!https response))',
    re.I,
)
# Alone, these would lump unrelated errors together.
_SAYS_LITTLE = re.compile(r"\S*|not found|already exists|does not exist|invalid \w+", re.I)
_BOOKKEEPING = re.compile(
    r"""[,;]?\s*"?\b(?:x-[a-z-]{1,20})?
        (?:(?:request|host|trace|correlation|activity)[\s_-]?id|timestamp)
        "?\s*[:=]\ ?[^\s,;)}]*
    | (?<=Unsynced\ resources):.* | \ ?\(Subscription:\ [^()]*\)
    | [,;]?\s*status\ code:\ \d+(?=,\ request\ id) | -{4,} | \s*\[\]\}\]?""",
    re.X | re.I,
)
_TIME = re.compile(
    r"(?:\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\b\d\d? )?"
    r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d[\d :,]*(?:UTC|GMT)?"
)
_QUOTED = re.compile(r"""(\b\w+ (?:named )?)?(?<!\w)(\\?["'`])([^\s"'`\\]{1,300})\2(?!:\S)""")
_BRACKETED = re.compile(
    r"(?<=\()[^\s()]+(?=\))|\[[0-9a-f:]{3,}\](?::\d+)?"
    # A provider lists the management policies that it refuses in a new order each time.
    r"|\[(?:(?:\*|Observe|Create|Update|Delete|LateInitialize) ?)+\]"
)
_WORD = re.compile(
    r"(\b(?i:status|statuscode|code|error|http|response)[:= ]+\d{3}\b)|[\w/][\w.:/@%+=~*?&-]*"
)
_RUN = re.compile(rf"{BLANK}(?:(?:,? and |[\s,:/-]*){BLANK})+")

# After these, a quoted word says what is wrong, not with which resource.
_SUBJECTS = {"argument", "attribute", "field", "parameter", "permission", "property", "action"}
_CONSTANT = re.compile(r"[A-Z][A-Z_]{2,}")
_MEANINGFUL = re.compile(
    r"""(?:[A-Z][a-z]+)+(?:\.[A-Z]\w*)* | AADSTS\d+ | [A-Z]{1,3}\d
    | [A-Z][a-z]\w+(?:\.[a-z]\w*){2,} | x509 | i/o | (?i:ipv[46]|oauth2)
    | [a-z\d-]+:[A-Z][A-Za-z]+ | [A-Z_]+ | (?:non|re|read|in|not|un)-[a-z]+
    | (?:mg\.)?(?i:spec|status|metadata)\.[\w.]+ | Microsoft\.[A-Za-z/]+/(?:read|write|delete)""",
    re.X,
)
_PARTICULAR = re.compile(r"[\d/@-]|^arn:|\.(?:com|net|org|io|dev|cloud|local|internal|svc)\b")

# Each service has its own words for the same dead credential.
_SAME_CREDENTIAL = [
    (name, re.compile(pattern, re.I))
    for name, pattern in (
        (
            "expired token",
            r"ExpiredToken|RequestExpired|(?:security|provided) token\b.{0,40}expired",
        ),
        ("unknown key", r"InvalidClientTokenId|InvalidAccessKeyId|UnrecognizedClient|AuthFailure"),
        ("revoked grant", r"invalid_grant"),
        ("expired secret", r"AADSTS7000222"),
        ("untrusted identity", REFUSED_IDENTITY),
        ("refused token", REFUSED_TOKEN),
        ("wrong signature", r"SignatureDoesNotMatch|InvalidSignatureException"),
    )
]


def pattern(message: str, names: Iterable[str] = ()) -> str:
    """The innermost error, with names, ids and times blanked. `names` are the resource's own names,
    which may look like ordinary words."""
    text = innermost(message)
    known = {name for name in names if len(name) > 2 or not name.isalpha()}
    text = _BRACKETED.sub(BLANK, _QUOTED.sub(_unquote, _TIME.sub(BLANK, text)))
    text = _WORD.sub(lambda word: word[1] or _blank(word[0], known), text)
    return _RUN.sub(BLANK, text).strip(" ,;:")[:MAX_PATTERN]


@lru_cache(maxsize=4096)
def problem_id(code: str, words: str) -> str:
    """The id of the problem with this code and pattern. Failures with one cause get the same id."""
    same = next((name for name, found in _SAME_CREDENTIAL if found.search(words)), words)
    return hashlib.sha256(f"{code}\0{same.rstrip('.').lower()}".encode()).hexdigest()[:16]


def innermost(message: str) -> str:
    """The error on one line, without the steps that wrap it or the ids of the request."""
    message = _BOOKKEEPING.sub("", " ".join(message.split()))
    if remote := _REMOTE.search(message):
        return message[remote.start() :]
    layers = message.split(": ")
    first = 0
    while first < len(layers) - 1 and _STEP.match(layers[first]):
        first += 1
    named = first and not layers[first - 1].endswith(" failed")
    if named and _SAYS_LITTLE.fullmatch(": ".join(layers[first:])):
        first -= 1
    return ": ".join(layers[first:])


def _unquote(quoted: re.Match[str]) -> str:
    before = quoted[1] or ""
    is_code = quoted.string[: quoted.start()].lower().endswith(("code=", 'code": ', 'code":'))
    if before.partition(" ")[0].lower() in _SUBJECTS or is_code or _CONSTANT.fullmatch(quoted[3]):
        return quoted[0]
    return f"{before}{BLANK}"


def _blank(token: str, known: set[str]) -> str:
    word = token.rstrip(".:?")
    particular = word in known or (_PARTICULAR.search(word) and not _MEANINGFUL.fullmatch(word))
    return BLANK + token[len(word) :] if particular else token
