"""CSV, TSV, pasted cells and Markdown tables."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from armoury.spreadsheets.escaping import needs_escape
from armoury.spreadsheets.formats import reject_unsupported_text
from armoury.spreadsheets.rows import (
    LAST_SHEET_ROW,
    MAX_COLUMNS,
    MAX_TITLE_LENGTH,
    TOO_MANY_ROWS,
    Row,
    SpreadsheetError,
)
from armoury.statlines import SYSTEMS
from armoury.statlines.layout import MAX_CELL_LENGTH
from armoury.statlines.values import normalize_whitespace

MAX_ROW_LENGTH = MAX_COLUMNS * MAX_CELL_LENGTH

_DELIMITERS = ",;\t|"
_DIGIT = re.compile(r"[0-9]")
_DICE = re.compile(r"\b[0-9]*d[0-9]+", re.IGNORECASE)
_END_SENTINEL = "\ue000"
_MARKDOWN_DELIMITER_ROW = re.compile(r"^(?=[^\n]*\|)(?=[^\n]*-)[ \t|:-]+$", re.MULTILINE)
_MARKUP = [
    (re.compile(r"<br ?/?>"), "\n"),
    (re.compile(r"</?(?:u|ins)>"), "_"),
    (re.compile(r"\[([^][]*)\]\([^()]*\)"), r"\1"),
    (re.compile(r"^(\*{1,3}|`|__)(.*)\1$"), r"\2"),
    (re.compile(r"\\([^\w\s])|\\(_)"), r"\1\2"),
]
_EXPORT_HEADERS = tuple(
    ",".join(column.heading for column in layout.columns if column.is_exported_if_empty)
    for system in SYSTEMS.values()
    for layout in system.layouts.values()
)
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t])"(?:[^"]++|"")*+"')


def read_text(text: str, unread_lines: list[str]) -> Iterator[Row]:
    """Yield the rows, and describe in `unread_lines` each line that resembles a row but has no cells."""
    if text.startswith(_EXPORT_HEADERS):  # skip format detection, which long notes can break
        delimiter = ","
    elif "|" in text and _MARKDOWN_DELIMITER_ROW.search(_QUOTED_CELL.sub('""', text)):
        return _iter_markdown_rows(text, unread_lines)
    else:
        reject_unsupported_text(text)
        delimiter = _detect_delimiter(text)
    return _split_other_delimiters(_iter_delimited_rows(text, delimiter), delimiter, unread_lines)


def _iter_lines(text: str) -> Iterator[str]:
    return (
        match[0] for match in re.finditer(r"[^\n]+\n?|\n", text)
    )  # `io.StringIO` takes 4 bytes a character


def _report_if_row(number: int, line: str, unread_lines: list[str]) -> bool:
    """Describe `line` in `unread_lines` and return true if it resembles a statline more than prose."""
    words = re.split(r"[\s,;|]+", line.strip()[:1000])
    number_count = sum(bool(_DIGIT.search(word)) for word in words)
    has_dice = bool(_DICE.search(line[:1000]))
    is_dense = number_count >= (3 if has_dice else max(4, len(words) / 2))
    has_cells = number_count and (line.strip().count("\t") > 1 or "<td" in line)
    if not has_cells and (not is_dense or line.rstrip("*_ \n").endswith((".", ":"))):
        return False
    excerpt = normalize_whitespace(line[:120])
    unread_lines.append(
        f"Line {number} looks like a row but was not read: “{excerpt}”. "
        "Separate its cells as in the other rows."
    )
    return True


def _iter_markdown_rows(text: str, unread_lines: list[str]) -> Iterator[Row]:
    title = ""
    for number, line in enumerate(_iter_lines(text), 1):
        if number > LAST_SHEET_ROW:
            raise SpreadsheetError(TOO_MANY_ROWS)
        if "|" not in line:
            if line.startswith("#"):
                title = line.strip("# \r\n")[:MAX_TITLE_LENGTH]
            _report_if_row(number, line, unread_lines)
        elif not _MARKDOWN_DELIMITER_ROW.match(line):
            cells = re.split(
                r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"), maxsplit=MAX_COLUMNS
            )
            yield Row(number, [_strip_markup(cell.strip()) for cell in cells], title=title)


def _split_other_delimiters(rows: Iterator[Row], delimiter: str, unread_lines: list[str]) -> Iterator[Row]:
    """Split each one-cell row that another delimiter divides into the table's number of columns."""
    first_rows = list(islice((row for row in rows if any(row.cells) or row.number > LAST_SHEET_ROW), 20))
    widths = Counter(len(row.cells) for row in first_rows if len(row.cells) > 1)
    width = max(widths, key=lambda count: (widths[count], count), default=0)
    for row in chain(first_rows, rows):
        if len(row.cells) != 1 or width < 3:
            yield row
            continue
        line = row.cells[0].replace("\n", " ")
        splits = (
            next(csv.reader([line], delimiter=other))
            for other in _DELIMITERS
            if other != delimiter and other in line
        )
        if cells := next((cells for cells in splits if len(cells) == width), None):
            yield Row(row.number, cells)
        elif not _report_if_row(row.number, line, unread_lines):
            yield row


def _strip_markup(cell: str) -> str:
    for pattern, replacement in _MARKUP:
        cell = pattern.sub(replacement, cell)
    return html.unescape(cell)


def _detect_delimiter(text: str) -> str:
    import clevercsv

    dialect = clevercsv.Detector().detect(text[:4000], delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or ","


def _iter_delimited_rows(text: str, delimiter: str) -> Iterator[Row]:
    number = row_length = 0

    def iter_bounded_lines() -> Iterator[str]:
        """`csv.reader` builds a whole row, at 8 bytes or more a cell, before its width can be checked."""
        nonlocal row_length
        for line in _iter_lines(text):
            row_length += len(line)
            if row_length > MAX_ROW_LENGTH:
                raise SpreadsheetError(
                    f"Row {number + 1} has more than {MAX_COLUMNS} columns or {MAX_ROW_LENGTH:,} characters."
                )
            yield line

    # `csv.reader` accepts an unclosed quote silently. It then consumes `_END_SENTINEL` too.
    reader = csv.reader(
        chain(iter_bounded_lines(), [_END_SENTINEL]), delimiter=delimiter, skipinitialspace=True
    )
    try:
        for number, cells in enumerate(reader, 1):
            if cells == [_END_SENTINEL]:
                return
            row_length = 0
            if not any(cells[MAX_COLUMNS:]):
                del cells[MAX_COLUMNS:]
            escaped = frozenset(
                index for index, cell in enumerate(cells) if cell[:1] == "'" and needs_escape(cell, index)
            )
            for index in escaped:
                cells[index] = cells[index][1:]
            yield Row(number, cells, escaped=escaped)
    except csv.Error as error:
        raise SpreadsheetError(
            f"Row {number + 1} has an unclosed quote or a cell over {csv.field_size_limit():,} characters."
        ) from error
    raise SpreadsheetError(f'Row {number} opens a quote (") that is never closed.')


def write_csv(tables: Iterable[list[list[str]]]) -> str:
    """Return `tables` as one CSV text, separated by blank lines."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for header, *rows in tables:
        if output.tell():
            writer.writerow([])
        writer.writerow(header)
        writer.writerows(
            [f"'{cell}" if needs_escape(cell, index) else cell for index, cell in enumerate(row)]
            for row in rows
        )
    return output.getvalue()
