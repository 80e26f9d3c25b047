"""Exports the audit trail as JSON or CSV. The export is streamed, so its size has no limit."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from xplane_admin.audit.models import Record

BATCH = 500
COLUMNS = {
    "id": "id",
    "at": "at",
    "user": "username",
    "via": "via",
    "token": "token_id",
    "token_name": "token_name",
    "address": "address",
    "verb": "verb",
    "cluster": "subject_cluster",
    "group": "subject_group",
    "kind": "subject_kind",
    "namespace": "subject_namespace",
    "name": "subject_name",
    "reason": "reason",
    "outcome": "outcome",
    "detail": "detail",
    "recovery": "recovery",
    "finished_at": "finished_at",
    "owner_namespace": "owner_namespace",
    "resource": "resource_id",
    "uid": "uid",
    "action": "action_id",
    "diff": "diff",
}

Batch = list[dict[str, Any]]


def as_json(records: QuerySet[Record]) -> StreamingHttpResponse:
    def chunks() -> Iterator[bytes]:
        yield b"["
        for number, batch in enumerate(_batches(records)):
            yield b"," * bool(number) + orjson.dumps(batch, option=orjson.OPT_UTC_Z)[1:-1]
        yield b"]\n"

    return _download(chunks(), "audit.json", "application/json")


def as_csv(records: QuerySet[Record]) -> StreamingHttpResponse:
    def chunks() -> Iterator[bytes]:
        # Without the byte order mark, Excel reads UTF-8 in the machine's own code page.
        yield _lines([COLUMNS]).encode("utf-8-sig")
        for batch in _batches(records):
            yield _lines(map(_cell, record.values()) for record in batch).encode()

    return _download(chunks(), "audit.csv", "text/csv; charset=utf-8")


def _batches(records: QuerySet[Record]) -> Iterator[Batch]:
    """Reads in batches by id, so that no cursor stays open while a slow client reads."""
    newest_first = records.order_by("-id").values_list(*COLUMNS.values())
    rest = newest_first
    while batch := [dict(zip(COLUMNS, row, strict=True)) for row in rest[:BATCH]]:
        yield batch
        rest = newest_first.filter(id__lt=batch[-1]["id"])


def _lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    # Quoting everything keeps a semicolon from starting a cell where that is the separator.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _cell(value: object) -> str:
    """Escapes a value, so that no spreadsheet runs it as a formula and no terminal as a command."""
    text = "".join(
        "\ufffd" if unicodedata.category(one) == "Cc" and one not in "\t\r\n" else one
        for one in str("" if value is None else value)
    )
    first = unicodedata.normalize("NFKC", text.lstrip()[:1])
    return f"'{text}" if first.startswith(("=", "+", "-", "@")) else text


def _download(chunks: Iterator[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(chunks, content_type, headers=headers)
