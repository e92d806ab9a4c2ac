"""A table of a document: its header, item kind and column mapping, and the curator's choices for them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from armoury.spreadsheets.corrections import Corrections
from armoury.spreadsheets.header_detection import DICE_PATTERN, HeaderClassifier, KindInference
from armoury.spreadsheets.headings import IGNORED, TO_NOTES, HeadingMatcher
from armoury.spreadsheets.rows import Row, SpreadsheetError
from armoury.statlines import Kind, Layout, StatlineSystem
from armoury.statlines.layout import DAMAGE
from armoury.statlines.values import is_empty, normalize_whitespace

NO_HEADER = 0  # a header row number
_SAMPLE_ROW_COUNT = 50


@dataclass
class Section:
    """The rows that share a header, however often it is repeated."""

    system: StatlineSystem
    inference: KindInference
    header: Row | None
    rows: list[Row] = field(default_factory=list)
    skipped_rows: list[Row] = field(default_factory=list)  # titles, totals, and rows above the header
    is_in_default_order: bool = False  # it has no header, and its rows parse in the layout's order

    # The curator's choices.
    selected_kind: Kind | None = None
    is_excluded: bool = False
    column_overrides: dict[int, str] = field(default_factory=dict)  # column index → target
    corrections: Corrections = field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        return self.selected_kind or self.inference.kind

    @property
    def is_kind_in_doubt(self) -> bool:
        return not (self.selected_kind or self.inference.evidence or self.is_excluded)

    @property
    def layout(self) -> Layout:
        return self.system.layouts[self.kind]

    @property
    def labels(self) -> list[str]:
        headings = self.header.cells if self.header else [""] * max(len(row.cells) for row in self.rows)
        return [
            normalize_whitespace(heading)[:100] or f"Column {number}"
            for number, heading in enumerate(headings, 1)
        ]

    @property
    def targets(self) -> list[str]:
        """The target of each source column: a layout heading, `TO_NOTES` or `IGNORED`."""
        return [self.column_overrides.get(index, target) for index, target in enumerate(self.default_targets)]

    @property
    def default_targets(self) -> list[str]:
        """The target of each column without its own override. Another column's override displaces it."""
        matched = self._match_columns() | self.infer_columns()
        matched |= dict.fromkeys((self.header or self.rows[0]).hidden, IGNORED)
        for overridden_index, target in self.column_overrides.items():
            if target not in (TO_NOTES, IGNORED):
                matched = {i: old for i, old in matched.items() if old != target or i == overridden_index}
        # Columns before the first heading hold row numbers.
        start = self.header.cells.index(self.header.filled_cells[0]) if self.header else 0
        return [
            matched.get(index, TO_NOTES if index >= start else IGNORED) for index in range(len(self.labels))
        ]

    @property
    def duplicate_targets(self) -> list[str]:
        targets = self.targets
        return sorted({target for target in targets if targets.count(target) > 1} - {TO_NOTES, IGNORED})

    def _match_columns(self) -> dict[int, str]:
        if self.header:
            return HeadingMatcher(self.layout).match_headings(self.header.cells)
        is_positional = self.is_in_default_order and self.kind == self.inference.kind
        return dict(enumerate(self.layout.headings)) if is_positional else {}

    def infer_columns(self) -> dict[int, str]:
        """Find the name and Damage columns by their values, if no heading matches them."""
        predicates: dict[str, Callable[[str], object]] = {
            DAMAGE.heading: DICE_PATTERN.match,
            self.layout.headings[0]: lambda cell: sum(map(str.isalpha, cell)) > 2,
        }
        matched, inferred = self._match_columns(), dict[int, str]()
        for heading, predicate in predicates.items():
            if heading in matched.values() or heading not in self.layout.headings:
                continue
            for index in range(len(self.labels)):
                samples = self.list_sample_cells(index)
                is_majority = 2 * sum(bool(predicate(cell)) for cell in samples) > len(samples)
                if is_majority and index not in matched | inferred:
                    inferred[index] = heading
                    break
        return inferred

    def list_sample_cells(self, index: int) -> list[str]:
        """Return the non-empty cells of the first rows in the column at `index`."""
        cells = (cell for row in self.rows[:_SAMPLE_ROW_COUNT] for cell in row.cells[index : index + 1])
        return [cell for cell in cells if not is_empty(cell)]

    def list_first_sheet_rows(self) -> list[Row]:
        """Return the skipped rows, header and data of the sheet on which the section starts, in order."""
        sheet = (self.header or self.rows[0]).sheet
        rows = [*self.skipped_rows, *filter(None, [self.header]), *self.rows]
        return sorted((row for row in rows if row.sheet == sheet), key=lambda row: row.number)

    def select_header(self, row_number: int) -> None:
        """Make the row with `row_number`, or none for `NO_HEADER`, the header, and infer the kind again."""
        if row_number == (self.header.number if self.header else NO_HEADER):
            return
        candidates = self.list_first_sheet_rows()
        header = next((row for row in candidates if row.number == row_number), None)
        if row_number != NO_HEADER and not header:
            raise SpreadsheetError(f"Row {row_number} is not in this table, so it cannot be its header.")
        sheet = candidates[0].sheet
        skipped = [row for row in self.skipped_rows if row.sheet != sheet]
        rows = []
        for row in candidates:
            if row.number < row_number or (len(row.filled_cells) == 1 and row in self.skipped_rows):
                skipped += [row] if row is not header else []
            elif row is not header:
                rows.append(row)
        rows += [row for row in self.rows if row.sheet != sheet]
        if not rows:
            raise SpreadsheetError(f"Row {row_number} has no rows under it, so it cannot be the header.")
        self.header, self.rows, self.skipped_rows, self.is_in_default_order = header, rows, skipped, False
        self.inference = (
            HeaderClassifier(self.system).infer_kind(header)
            if header
            else self.inference._replace(evidence="")
        )


@dataclass
class SpreadsheetContents:
    sections: list[Section]
    other_skipped_rows: list[Row]  # those that belong to no section
    hidden_parts: list[str] = field(default_factory=list)
    unread_lines: tuple[str, ...] = ()
    encoding: str = ""  # set only if it is not certain
    should_number_duplicates: bool = False

    @property
    def skipped_rows(self) -> list[Row]:
        return [*self.other_skipped_rows, *(row for section in self.sections for row in section.skipped_rows)]
