"""Mutable state of an imported row during conversion, with its notices and errors."""

import re
from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from armoury.statlines.values import MAX_NOTES_LENGTH, fold_text, is_empty, normalize_whitespace


class RowNotice(NamedTuple):
    """A message about a cell. If `is_conversion` is true, the user must accept it."""

    column: str
    text: str
    is_conversion: bool

    def __str__(self) -> str:
        return f"{self.column}: {self.text}"


@dataclass
class RowConverter:
    cells: dict[str, str]  # a column that the file lacks has no entry
    title: str = ""  # the nearest title above the row, such as "Melee weapons"
    underlined: set[str] = field(default_factory=set)
    extra_notes: dict[str, str] = field(default_factory=dict)  # label → text, appended to the notes
    existing_cells: Mapping[str, str] = field(default_factory=dict)  # the stored item of the same name
    notices: list[RowNotice] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)  # column → hint
    suppressed_columns: set[str] = field(default_factory=set)  # their parse errors are omitted

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, self.existing_cells.get(column, ""))

    def has_value(self, *columns: str) -> bool:
        """Whether any of `columns` is non-empty in `cells`, ignoring `existing_cells`."""
        return not all(is_empty(self.cells.get(column, "")) for column in columns)

    def match_cell(self, column: str, pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, fold_text(self[column]))

    def infer_from_name(self, patterns: Mapping[str, str], column: str = "Weapon") -> str | None:
        """Return the first key of `patterns` whose regular expression matches the cell in `column`."""
        return next(
            (value for value, pattern in patterns.items() if re.search(pattern, fold_text(self[column]))),
            None,
        )

    def convert_cell(self, column: str, value: str, reason: str) -> None:
        self.notices.append(
            RowNotice(column, f"“{normalize_whitespace(self[column])}” becomes {value} ({reason}).", True)
        )
        self.cells[column] = value

    def convert_with_note(self, column: str, value: str, reason: str) -> None:
        """Convert a cell in a way that loses information, and keep the original in the notes."""
        self.add_note(f"Original {column.rstrip('.').lower()}", self[column])
        self.convert_cell(column, value, reason)

    def clear_cell(self, column: str, reason: str) -> None:
        self.convert_with_note(column, "a note", reason)
        self.cells[column] = ""

    def add_note(self, label: str, text: str) -> None:
        existing_text = self.extra_notes.get(label, "")
        self.extra_notes[label] = text if is_empty(existing_text) else f"{existing_text}, {text}"

    def find_notes(self, label_pattern: str) -> list[str]:
        """Return the cells of the unmapped columns whose heading matches `label_pattern`."""
        return [
            text for label, text in self.extra_notes.items() if re.fullmatch(label_pattern, fold_text(label))
        ]

    def shorten_notes(self) -> None:
        """Truncate the longest texts until the notes and the unmapped columns fit in `MAX_NOTES_LENGTH`."""
        notes = self.cells.get("Notes", "")
        texts = {label: text for label, text in self.extra_notes.items() if text}
        overhead = sum(len(f"\n{label}: ") for label in texts)
        lengths = [len(notes), *map(len, texts.values())]
        if overhead + sum(lengths) <= MAX_NOTES_LENGTH:
            return
        budget = MAX_NOTES_LENGTH * 9 // 10 - overhead  # the rest is for unused `foreign_headings`
        limit = (
            bisect(
                range(MAX_NOTES_LENGTH),
                budget,
                key=lambda limit: sum(min(limit, length) for length in lengths),
            )
            - 1
        )
        if limit < 2:
            return  # reported when the row is parsed
        self.extra_notes |= {
            label: f"{text[: limit - 1]}…" for label, text in texts.items() if len(text) > limit
        }
        if len(notes) > limit:
            self.cells["Notes"] = f"{notes[: limit - 1]}…"
        self.notices.append(RowNotice("Notes", f"shortened to fit in {MAX_NOTES_LENGTH:,} characters.", True))

    def set_default(self, column: str, value: str, reason: str, *, is_conversion: bool = False) -> None:
        if is_empty(self[column]):
            self.notices.append(
                RowNotice(column, f"none given, so {value} is assumed ({reason}).", is_conversion)
            )
            self.cells[column] = value

    def add_error(self, column: str, hint: str, *suppressed_columns: str) -> None:
        self.errors[column] = hint
        self.suppressed_columns.update([column, *suppressed_columns])
