"""An object as highlighted YAML, and the kubectl command that describes the object."""

import functools
import shlex
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson
import pygments
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from pygments.formatters import HtmlFormatter
from pygments.lexers import YamlLexer

from reconcilers.resource import dumping
from xplane_admin.mirror.models import Resource

# Highlighting makes several elements a line, which a browser is slow to compare on each refresh.
HIGHLIGHT_LIMIT = 100_000


def highlighted(body: dict[str, Any]) -> SafeString:
    """HTML whose text is the object's YAML, with keys sorted as kubectl sorts them."""
    return _highlighted(orjson.dumps(body))


@functools.lru_cache(maxsize=64)
def _highlighted(body: bytes) -> SafeString:
    text = dumping.dump(orjson.loads(body))
    if len(text) > HIGHLIGHT_LIMIT:
        return escape(text)
    html = pygments.highlight(text, YamlLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return mark_safe("".join(_with_line_ids(html.removesuffix("\n").split("\n"))))


def _with_line_ids(lines: list[str]) -> Iterator[str]:
    """Gives each line an id made from its text, so that a selection survives a refresh."""
    seen: Counter[int] = Counter()
    for line in lines:
        digest = zlib.crc32(line.encode())
        seen[digest] += 1
        yield f'<span id="y{digest:x}-{seen[digest]}">{line}\n</span>'


def kubectl(resource: Resource, verb: str = "describe", *arguments: str) -> str:
    kind = resource.resource_kind
    plural = f"{kind.plural}.{kind.group}" if kind.group else kind.plural
    place = ["-n", resource.namespace] if resource.namespace else []
    context = ["--context", resource.cluster_id]
    return shlex.join(["kubectl", verb, f"{plural}/{resource.name}", *arguments, *place, *context])
