"""Format-independent row and document types, and the import size limits."""

from typing import NamedTuple

MAX_FILE_BYTES = 10 * 1024 * 1024
MAX_UNPACKED_BYTES = 40 * 1024 * 1024
MAX_ROWS = 20_000
MAX_COLUMNS = 100
MAX_TABLES = 20
MAX_TITLE_LENGTH = 100
LAST_SHEET_ROW = 1_048_576

TOO_MANY_ROWS = f"The file has more than {MAX_ROWS:,} rows. Split it and import the parts one by one."


class SpreadsheetError(ValueError):
    """The file as a whole cannot be read."""


class Row(NamedTuple):
    number: int  # 1-based
    cells: list[str]
    sheet: str = ""
    underlined: frozenset[int] = frozenset()
    escaped: frozenset[int] = frozenset()  # indexes of the cells marked as literal text
    hidden: frozenset[int] = frozenset()  # indexes of the hidden columns, whose cells are blanked
    title: str = ""  # the nearest Markdown heading or title row above it

    @property
    def location_label(self) -> str:
        return f"Sheet “{self.sheet}”, row {self.number}" if self.sheet else f"Row {self.number}"

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]

    @property
    def has_escaped_name(self) -> bool:
        """Whether cell 0 is escaped and cell 1 is not. Some programs escape every text cell."""
        return 0 in self.escaped and 1 not in self.escaped


class Document(NamedTuple):
    rows: list[Row]
    hidden_parts: list[str]  # a description of each hidden sheet, column and row that was excluded
    unread_lines: tuple[str, ...] = ()  # a message for each line that looks like a row but was not read
    # Both are set only if the encoding is not certain, so that `source` can be read again in another.
    encoding: str = ""  # a key of `decoding.ENCODINGS`
    source: bytes = b""
