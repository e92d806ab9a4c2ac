"""Detect a file's format and read its non-blank rows."""

import warnings
from collections.abc import Iterator

from armoury.spreadsheets.decoding import decode_text
from armoury.spreadsheets.formats import reject_unsupported_format
from armoury.spreadsheets.json_tables import is_json, read_json
from armoury.spreadsheets.rows import (
    LAST_SHEET_ROW,
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_ROWS,
    TOO_MANY_ROWS,
    Document,
    Row,
    SpreadsheetError,
)
from armoury.spreadsheets.text import read_text

MAX_LISTED_LINES = 20  # of the unread lines; the rest are counted
_MAX_HEADER_ROWS = 1000


def read_document(content: bytes, encoding: str = "") -> Document:
    """`encoding` is a key of `decoding.ENCODINGS`, or empty for the default. XLSX ignores it."""
    if len(content) > MAX_FILE_BYTES:
        raise SpreadsheetError(
            f"The file is larger than {MAX_FILE_BYTES >> 20} MB. Split it and import the parts."
        )
    reject_unsupported_format(content)
    with warnings.catch_warnings(action="ignore"):  # the libraries warn about content that is not read
        return (
            _read_workbook(content)
            if content.startswith(b"PK\x03\x04")
            else _read_text_file(content, encoding)
        )


def _read_workbook(content: bytes) -> Document:
    from armoury.spreadsheets.xlsx import read_xlsx  # deferred: openpyxl adds about 0.5 s to startup

    hidden_parts: list[str] = []
    return Document(_collect_rows(read_xlsx(content, hidden_parts), hidden_parts), hidden_parts)


def _read_text_file(content: bytes, encoding: str) -> Document:
    text, encoding = decode_text(content, encoding)
    unread_lines: list[str] = []
    rows = _collect_rows((read_json if is_json(text) else read_text)(text, unread_lines), [])
    if len(unread_lines) > MAX_LISTED_LINES:
        unread_lines[MAX_LISTED_LINES:] = [f"{len(unread_lines) - MAX_LISTED_LINES:,} more were not read."]
    return Document(rows, [], tuple(unread_lines), encoding, content if encoding else b"")


def _collect_rows(source_rows: Iterator[Row], hidden_parts: list[str]) -> list[Row]:
    rows = []
    for row in source_rows:
        if any(row.cells[MAX_COLUMNS:]):
            raise SpreadsheetError(f"{row.location_label} has more than {MAX_COLUMNS} columns.")
        if "".join(row.cells).strip():
            rows.append(row._replace(cells=row.cells[:MAX_COLUMNS]))
        if len(rows) > MAX_ROWS + _MAX_HEADER_ROWS or row.number > LAST_SHEET_ROW:
            raise SpreadsheetError(TOO_MANY_ROWS)
    if hidden_parts and not rows:
        raise SpreadsheetError(
            "Every cell with a value is in a hidden sheet, row or column. Unhide those to import."
        )
    if not rows:
        raise SpreadsheetError("The file is empty.")
    return rows
