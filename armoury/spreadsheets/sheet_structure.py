"""A worksheet's hidden rows and columns and merged cells, which openpyxl omits in read-only mode."""

from collections.abc import Mapping
from typing import IO
from xml.parsers import expat

from openpyxl.utils import range_boundaries

from armoury.spreadsheets.rows import MAX_COLUMNS


class SheetStructure:
    """Filtering and collapsing a group set `hidden`; some programs hide by setting the size to 0."""

    def __init__(self, worksheet_xml: IO[bytes]) -> None:
        self.hidden_row_numbers: set[int] = set()
        self.hidden_column_indexes: set[int] = set()
        self.last_merged_rows: dict[int, dict[int, int]] = {}  # first row → column index → last row
        self._row_number = 0
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = self._read_element
        parser.ParseFile(worksheet_xml)

    def _read_element(self, name: str, attributes: Mapping[str, str]) -> None:
        if name.endswith("/main row"):
            self._row_number = int(float(attributes.get("r", self._row_number + 1)))
            if _is_hidden(attributes, "ht"):
                self.hidden_row_numbers.add(self._row_number)
        elif name.endswith("/main col") and _is_hidden(attributes, "width"):
            last = min(int(attributes["max"]), MAX_COLUMNS + 1)
            self.hidden_column_indexes.update(range(max(int(attributes["min"]) - 1, 0), last))
        elif name.endswith("/main mergeCell"):
            column, first_row, _, last_row = range_boundaries(attributes["ref"])
            if column and first_row and last_row and last_row > first_row:
                self.last_merged_rows.setdefault(first_row, {})[column - 1] = last_row


def _is_hidden(attributes: Mapping[str, str], size_attribute: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size_attribute, 1)) == 0
