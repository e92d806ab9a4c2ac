"""The curator's choices in the import preview.

They are kept in the query string, so a reload or a second tab shows, and imports, exactly what its URL says.
An empty parameter means the detected value.
"""

from django.http import QueryDict

from armoury.models import KIND_PLURALS
from armoury.spreadsheets.corrections import SCOPES, SURPLUS_COLUMN, CorrectionKey
from armoury.spreadsheets.headings import IGNORED, TO_NOTES
from armoury.spreadsheets.reading import read_document
from armoury.spreadsheets.rows import Document, SpreadsheetError
from armoury.spreadsheets.sections import NO_HEADER, Section
from armoury.spreadsheets.table_detection import find_sections
from armoury.statlines import StatlineSystem
from armoury.statlines.values import normalize_whitespace

MAX_HEADER_CHOICES = 30


class ImportOptions:
    """Finds the tables of `document` and applies the choices in `query` to them."""

    def __init__(self, document: Document, system: StatlineSystem, query: QueryDict) -> None:
        self.query, self.encoding_error = query, ""
        self.contents = find_sections(document, system)
        if document.source and (encoding := query.get("encoding")):
            try:
                self.contents = find_sections(read_document(document.source, encoding), system)
            except SpreadsheetError as error:
                self.encoding_error = f"The file cannot be read in that encoding. {error}"
        self.contents.should_number_duplicates = bool(query.get("number_duplicates"))
        self.tables = [
            TableOptions(section, index, query) for index, section in enumerate(self.contents.sections)
        ]


class TableOptions:
    """The choices for one table. The constructor applies them to `section`."""

    def __init__(self, section: Section, index: int, query: QueryDict) -> None:
        self.section, self.index, self.query = section, index, query
        self.kind_parameter, self.header_parameter = f"t{index}", f"t{index}-header"
        self.detected_header_number = section.header.number if section.header else NO_HEADER
        rows = section.list_first_sheet_rows()[:-1]
        above_count = sum(row.number < self.detected_header_number for row in rows)
        self.header_candidates = rows[max(0, above_count - MAX_HEADER_CHOICES // 2) :][:MAX_HEADER_CHOICES]
        self._apply_header()
        section.selected_kind = next(
            (kind for kind in KIND_PLURALS if kind == query.get(self.kind_parameter)), None
        )
        section.is_excluded = query.get(self.kind_parameter) == IGNORED
        headings = [*section.layout.headings, *section.layout.foreign_headings]
        self.target_labels = {heading: heading for heading in headings} | {
            TO_NOTES: "To notes",
            IGNORED: "Leave out",
        }
        # These parameters include the kind, so that changing the kind resets them.
        self._prefix = f"t{index}-{section.kind}"
        section.column_overrides = {
            column_index: target
            for column_index in range(len(section.labels))
            if (target := query.get(self.format_column_parameter(column_index))) in self.target_labels
        }
        note_columns = [str(index) for index, target in enumerate(section.targets) if target == TO_NOTES]
        self._apply_corrections({*headings, *note_columns, SURPLUS_COLUMN})

    def format_column_parameter(self, column_index: int) -> str:
        return f"{self._prefix}-{column_index}"

    def format_correction_parameter(self, key: CorrectionKey) -> str:
        return "~".join([self._prefix, *key])

    def _apply_header(self) -> None:
        numbers = {
            str(number): number for number in [NO_HEADER, *(row.number for row in self.header_candidates)]
        }
        if (number := numbers.get(self.query.get(self.header_parameter, ""))) is not None:
            self.section.select_header(number)

    def _apply_corrections(self, columns: set[str]) -> None:
        for parameter in self.query:
            match parameter.split("~", 3):
                case [self._prefix, scope_name, column, selector] if column in columns:
                    scope = next((scope for scope in SCOPES if scope == scope_name), None)
                    if scope and (value := normalize_whitespace(self.query.get(parameter, ""))):
                        self.section.corrections[CorrectionKey(scope, column, selector)] = value
