"""Read and write XLSX. Underlines and number formats affect the text that is read."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import cache, lru_cache
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from armoury.spreadsheets.escaping import needs_escape
from armoury.spreadsheets.formats import reject_unsupported_archive
from armoury.spreadsheets.rows import (
    LAST_SHEET_ROW,
    MAX_COLUMNS,
    MAX_UNPACKED_BYTES,
    TOO_MANY_ROWS,
    Row,
    SpreadsheetError,
)
from armoury.spreadsheets.sheet_structure import SheetStructure
from armoury.statlines.values import normalize_whitespace

MAX_LISTED_ROWS = 100  # of each sheet's hidden rows; the rest are counted


def read_xlsx(content: bytes, hidden_parts: list[str]) -> Iterator[Row]:
    """Yield the visible rows, and describe hidden sheets, rows and columns in `hidden_parts`."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise SpreadsheetError(
                f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV."
            )
        reject_unsupported_archive(archive.namelist())
        yield from _read_visible_rows(content, hidden_parts)
    except SpreadsheetError:
        raise
    except Exception as error:  # openpyxl propagates arbitrary ZIP and XML errors
        raise SpreadsheetError(
            "The file is damaged or is not an XLSX workbook. Save it as XLSX or CSV."
        ) from error


def _read_visible_rows(content: bytes, hidden_parts: list[str]) -> Iterator[Row]:
    workbook = _load_workbook(content, results=False)
    # openpyxl gives a formula or its result, never both. Results are loaded only if there is a formula.
    load_results = cache(lambda: _load_workbook(content, results=True))
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    hidden_parts += [f"Sheet “{sheet.title}”" for sheet in workbook.worksheets if sheet not in sheets]
    for sheet in sheets:
        with sheet._get_source() as worksheet_xml:
            structure = SheetStructure(worksheet_xml)
        rows = _read_sheet(sheet, sheet.title if len(sheets) > 1 else "", load_results)
        yield from _omit_hidden(_fill_merged_cells(rows, structure), structure, hidden_parts)


def _fill_merged_cells(rows: Iterator[Row], structure: SheetStructure) -> Iterator[Row]:
    """Copy a merged cell's value to each row that it spans, unless the row is otherwise blank."""
    sources: dict[int, tuple[int, Row]] = {}  # column index → the last row number, and the first row
    for row in rows:
        sources = {index: source for index, source in sources.items() if row.number <= source[0]}
        underlined = row.underlined
        if sources and row.filled_cells:
            row.cells.extend([""] * (max(sources) + 1 - len(row.cells)))
            for index, (_, first_row) in sources.items():
                row.cells[index] = first_row.cells[index]
                underlined |= first_row.underlined & {index}
        for index, last_number in structure.last_merged_rows.get(row.number, {}).items():
            if index < len(row.cells):
                sources[index] = (last_number, row._replace(cells=row.cells.copy()))
        yield row._replace(underlined=underlined)


def _omit_hidden(rows: Iterator[Row], structure: SheetStructure, hidden_parts: list[str]) -> Iterator[Row]:
    hidden = frozenset(structure.hidden_column_indexes)
    columns: dict[int, str] = {}
    listed_rows = []
    hidden_row_count = 0
    for row in rows:
        if row.number in structure.hidden_row_numbers:
            hidden_row_count += bool(row.filled_cells)
            if row.filled_cells and hidden_row_count <= MAX_LISTED_ROWS:
                listed_rows.append(_describe_part(row.location_label, row.filled_cells[0]))
            continue
        for index in hidden:
            if index < len(row.cells) and row.cells[index].strip():
                if index not in columns:
                    prefix = f"Sheet “{row.sheet}”, column" if row.sheet else "Column"
                    columns[index] = _describe_part(
                        f"{prefix} {get_column_letter(index + 1)}", row.cells[index]
                    )
                row.cells[index] = ""
        yield row._replace(hidden=hidden)
    hidden_parts += [columns[index] for index in sorted(columns)] + listed_rows
    if hidden_row_count > MAX_LISTED_ROWS:
        hidden_parts.append(f"{hidden_row_count - MAX_LISTED_ROWS:,} more rows")


def _describe_part(position: str, first_value: str) -> str:
    return f"{position} (“{normalize_whitespace(first_value)[:60]}”)"


def _load_workbook(content: bytes, *, results: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results, rich_text=True)


def _read_sheet(sheet: Any, label: str, load_results: Callable[[], Any]) -> Iterator[Row]:
    results = None
    for number, cells in _iter_cells(sheet):
        if any(cell.data_type == "f" for cell in cells):
            results = results or _iter_cells(load_results()[sheet.title])
            result_cells = next(row for result_number, row in results if result_number == number)
            cells = [
                result if _has_cached_result(result) else cell
                for cell, result in zip(cells, result_cells, strict=True)
            ]
        underlined = frozenset(index for index, cell in enumerate(cells) if _is_underlined(cell))
        escaped = frozenset(
            index
            for index, cell in enumerate(cells)
            if cell.value is not None and cell.style_array.quotePrefix
        )
        yield Row(number, [_format_cell(cell) for cell in cells], label, underlined, escaped)


def _iter_cells(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # many programs store incorrect dimensions
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > LAST_SHEET_ROW:
            raise SpreadsheetError(TOO_MANY_ROWS)
        if cells:
            yield number, cells[: MAX_COLUMNS + 1]


def _has_cached_result(result: Any) -> bool:
    return result.value is not None or result.data_type == "str"


def _is_underlined(cell: Any) -> bool:
    if isinstance(cell.value, CellRichText):
        return any(isinstance(run, TextBlock) and run.font.u for run in cell.value)
    return cell.value is not None and bool(cell.font.u)


def _format_cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return f"{value * 100:.12g}"  # 95% is stored as 0.95
        number = f"{value:.12g}"
        return _build_number_template(cell.number_format).replace("{}", number) if value >= 0 else number
    return "" if value is None else str(value)


@lru_cache(maxsize=256)
def _build_number_template(number_format: str) -> str:
    r"""Return a template for positive numbers: `\(0\)` gives `({})` and `0" m"` gives `{} m`."""
    visible = re.sub(r'[_*].|\[.*?\]|["\\]', "", number_format.split(";")[0])
    template, digits = re.subn(r"General|@|[#0?][#0?,.]*", "{}", visible, count=1)
    return template if digits else "{}"


def write_xlsx(tables: Mapping[str, list[list[str]]]) -> bytes:
    """Return a workbook with a sheet per table. All cells are text, so none is evaluated."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.worksheets[0])
    for title, table in tables.items():
        sheet = workbook.create_sheet(title)
        for number, row in enumerate(table, 1):
            for index, text in enumerate(row, 1):
                cell = sheet.cell(number, index, text)
                cell.data_type = "s"
                cell.number_format = "@"
                if number > 1 and needs_escape(text, index - 1):
                    cell.quotePrefix = True
        for index, texts in enumerate(zip(*table, strict=True), 1):
            sheet.cell(1, index).font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(index)].width = min(max(map(len, texts)), 50) + 2
        sheet.freeze_panes = "B2"
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()
