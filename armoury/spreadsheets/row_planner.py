"""Correct, convert and parse the rows of one section."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from armoury.spreadsheets.corrections import SURPLUS_COLUMN, CorrectionKey, find_correction
from armoury.spreadsheets.escaping import SCIENTIFIC_NUMBER, is_corrupt
from armoury.spreadsheets.headings import IGNORED, TO_NOTES, get_heading_unit
from armoury.spreadsheets.rows import Row
from armoury.spreadsheets.sections import Section
from armoury.statlines import CellError, Kind, Layout, Profile, StatlineError
from armoury.statlines.layout import MAX_CELL_LENGTH, NOTES
from armoury.statlines.row_conversion import RowConverter, RowNotice
from armoury.statlines.values import fold_text, is_empty, normalize_whitespace

type Status = Literal["new", "changed", "same", "bad"]
type ExistingProfiles = Mapping[tuple[str, str], Profile]  # keyed by (kind, folded name)

_MAX_KEPT_LENGTH = 200
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d.*|\d+[/.]\d+[/.]\d{{4}}.*|\d+[-. ]+{_MONTH}.*|{_MONTH}[-. ]+\d+")


class RowError(NamedTuple):
    column: str  # as the file labels it
    value: str
    hint: str
    column_key: str  # a `CorrectionKey.column`

    def __str__(self) -> str:
        return str(CellError(self.column, self.value, self.hint))


@dataclass
class PlannedRow:
    row: Row
    section: Section
    name: str
    source_cells: dict[str, str]  # by `CorrectionKey.column`, before any correction
    existing_profile: Profile | None = None
    profile: Profile | None = None
    notices: list[RowNotice] = field(default_factory=list)
    errors: list[RowError] = field(default_factory=list)
    is_retired: bool = False

    @property
    def kind(self) -> Kind:
        return self.section.kind

    @property
    def layout(self) -> Layout:
        return self.section.layout

    @property
    def status(self) -> Status:
        if self.errors or not self.profile:
            return "bad"
        return (
            "new"
            if self.existing_profile is None
            else "same"
            if self.existing_profile == self.profile
            else "changed"
        )

    @property
    def is_converted(self) -> bool:
        return any(notice.is_conversion for notice in self.notices)

    @property
    def summary(self) -> str:
        return self.layout.format_summary(self.profile) if self.profile else ""

    @property
    def changes(self) -> list[tuple[str, str, str]]:
        if not (self.existing_profile and self.profile):
            return []
        old, new = self.layout.format_cells(self.existing_profile), self.layout.format_cells(self.profile)
        return [(heading, old[heading], new[heading]) for heading in old if old[heading] != new[heading]]


class RowPlanner:
    def __init__(self, section: Section, existing_profiles: ExistingProfiles) -> None:
        self.section, self.existing_profiles, self.layout = section, existing_profiles, section.layout
        labels = section.labels
        self.width = len(labels)
        # Each of these three is keyed by `CorrectionKey.column`.
        self.indexes = {
            str(index) if target == TO_NOTES else target: index
            for index, target in enumerate(section.targets)
            if target != IGNORED
        }
        self.labels = {key: labels[index] for key, index in self.indexes.items()}
        self.units = {key: get_heading_unit(label) for key, label in self.labels.items()}
        self.corrected_columns = sorted({key.column for key in section.corrections})
        self.derived_columns: set[str] = set()  # those that the converter has filled from other columns

    def plan_row(self, row: Row, name: str = "") -> PlannedRow:
        """`name`, if given, replaces the row's own."""
        source_cells = self._read_cells(row)
        if self.section.is_kind_in_doubt:
            return PlannedRow(row, self.section, normalize_whitespace(row.filled_cells[0]), source_cells)
        replacements = {}
        for column in self.corrected_columns:
            value = find_correction(self.section.corrections, column, row, source_cells.get(column, ""))
            if value is not None:
                replacements[column] = value
        if name:
            replacements[self.layout.headings[0]] = name
        invalid_cells: dict[str, str] = {}
        while True:
            planned = self._parse_row(row, source_cells, replacements, invalid_cells)
            fallbacks = {
                error.column_key: fallback
                for error in planned.errors
                if error.column_key not in replacements
                and (fallback := self.section.corrections.get(CorrectionKey("invalid", error.column_key)))
            }
            if not fallbacks:
                return planned
            replacements |= fallbacks
            invalid_cells |= {column: source_cells.get(column, "") for column in fallbacks}

    def _read_cells(self, row: Row) -> dict[str, str]:
        cells = {}
        for key, index in self.indexes.items():
            cell = row.cells[index] if index < len(row.cells) else ""
            is_scientific = SCIENTIFIC_NUMBER.fullmatch(cell) and index not in row.escaped
            cells[key] = f"{float(cell):.12g}" if is_scientific else cell
        if surplus := " ".join(row.cells[self.width :]).strip():
            cells[SURPLUS_COLUMN] = surplus
        return cells

    def _parse_row(
        self,
        row: Row,
        source_cells: dict[str, str],
        replacements: dict[str, str],
        invalid_cells: dict[str, str],
    ) -> PlannedRow:
        """`invalid_cells` have been replaced, and are kept in the notes."""
        cells = source_cells | replacements
        name = normalize_whitespace(cells.get(self.layout.headings[0], ""))
        planned = PlannedRow(
            row, self.section, name, source_cells, errors=self._validate_raw_cells(row, cells)
        )
        if planned.errors:
            return planned
        converter = self._build_converter(row, cells)
        for column, value in replacements.items():
            old = source_cells.get(column, "")
            text = f"“{normalize_whitespace(old)[:60]}” is replaced with" if old.strip() else "set to"
            converter.notices.append(
                RowNotice(self._get_label(column), f"{text} {value} (your correction).", False)
            )
        for column, value in invalid_cells.items():
            if len(value) <= _MAX_KEPT_LENGTH and not is_corrupt(value):
                converter.extra_notes[f"{self._get_label(column)} in the source"] = value
        if existing_profile := self.existing_profiles.get((planned.kind, fold_text(name))):
            planned.existing_profile = existing_profile
            converter.existing_cells = self.layout.format_cells(existing_profile)
        self.layout.converter(converter)
        self.derived_columns |= (
            converter.cells.keys() - cells.keys() - {notice.column for notice in converter.notices}
        )
        errors = [CellError(column, converter[column], hint) for column, hint in converter.errors.items()]
        try:
            planned.profile = self.layout.parse_cells(
                {**converter.existing_cells, **converter.cells, NOTES.heading: self._build_notes(converter)}
            )
        except StatlineError as error:
            errors += [other for other in error.errors if other.column not in converter.suppressed_columns]
        planned.errors = [self._relabel_error(error, cells) for error in errors]
        planned.notices = [] if errors else converter.notices
        return planned

    def _get_label(self, column: str) -> str:
        return f"Column {self.width + 1}" if column == SURPLUS_COLUMN else self.labels.get(column, column)

    def _build_converter(self, row: Row, cells: dict[str, str]) -> RowConverter:
        converter = RowConverter({}, title=row.title)
        for key, cell in cells.items():
            if key.isdecimal():
                label = self._get_label(key)
                converter.extra_notes[
                    f"{label} ({int(key) + 1})" if label in converter.extra_notes else label
                ] = cell
            elif key != SURPLUS_COLUMN:
                unit = self.units.get(key)
                converter.cells[key] = f"{cell} {unit}" if unit and cell.strip()[-1:].isdigit() else cell
                if self.indexes.get(key) in row.underlined:
                    converter.underlined.add(key)
        return converter

    def _validate_raw_cells(self, row: Row, cells: dict[str, str]) -> list[RowError]:
        """Return errors for surplus, oversized and corrupt `cells`, and for a tab in the name."""
        hints = {}
        name_key = self.layout.headings[0]
        if "\t" in cells.get(name_key, "").strip():
            hints[name_key] = "It contains a tab, so it is probably two cells. Correct the row."
        if SURPLUS_COLUMN in cells and not is_empty(cells[SURPLUS_COLUMN]):
            hints[SURPLUS_COLUMN] = (
                f"The headings stop at column {self.width}. Quote a cell that holds the separator."
            )
        for key, cell in cells.items():
            if len(cell) > MAX_CELL_LENGTH or (is_corrupt(cell) and self.indexes.get(key) not in row.escaped):
                hints[key] = (
                    "Use a value. This is a spreadsheet error, has invalid characters or is too long."
                )
        return [RowError(self._get_label(key), cells[key], hint, key) for key, hint in hints.items()]

    def _build_notes(self, converter: RowConverter) -> str:
        """Return the notes plus a line per unmapped column, replacing such lines from earlier imports."""
        unused = {
            self._get_label(column): converter[column]
            for column in self.layout.foreign_headings
            if column in converter.cells
        }
        extra_notes = {f"{label}: ": text for label, text in (unused | converter.extra_notes).items()}
        stale_prefixes = () if NOTES.heading in converter.cells else tuple(extra_notes)
        lines = [
            line for line in converter[NOTES.heading].splitlines() if not line.startswith(stale_prefixes)
        ]
        added = [
            label + normalize_whitespace(text) for label, text in extra_notes.items() if not is_empty(text)
        ]
        return "\n".join(added if is_empty(" ".join(lines)) else lines + added)

    def _relabel_error(self, error: CellError, cells: dict[str, str]) -> RowError:
        column, value, hint = error
        if column not in cells and is_empty(value):
            hint = f"The table has no such column. {hint}"
        elif _DATE.fullmatch(fold_text(value)):
            hint = f"A spreadsheet may have turned it into a date: format the cell as text. {hint}"
        return RowError(self._get_label(column), value, hint, column)
