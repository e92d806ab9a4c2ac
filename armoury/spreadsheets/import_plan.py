"""Compute the per-row result of an import without writing to the database."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from armoury.spreadsheets.row_planner import ExistingProfiles, PlannedRow, RowError, RowPlanner
from armoury.spreadsheets.sections import SpreadsheetContents
from armoury.statlines import Column, Kind
from armoury.statlines.row_conversion import RowNotice
from armoury.statlines.values import MAX_NAME_LENGTH, fold_text

DUPLICATE_HINT = "has that name with different values. Rename one of them, or number the repeated names."

# What other encodings look like in Windows-1252: a run of accented letters, a UTF-8 sequence, or a
# symbol inside a word.
_GARBLED_TEXT = re.compile("[À-ÿ]{3}|\ufffd|Ã[¡-¿]|â€|[A-Za-z][¡-ª¬¯³¸¹¼-¿ŽŸ‚ƒ„ˆ‰][A-Za-z]")


@dataclass
class ImportPlan:
    contents: SpreadsheetContents
    rows: list[PlannedRow]
    # By section index, the columns that the table neither has nor determines.
    missing_columns: dict[int, list[Column]] = field(default_factory=dict)

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = Counter[str](row.status for row in self.rows)
        return {status: counts[status] for status in ("new", "changed", "same", "bad")}

    @property
    def problem_count(self) -> int:
        """The number of bad rows and unread lines."""
        return self.counts["bad"] + len(self.contents.unread_lines)

    @cached_property
    def conversion_count(self) -> int:
        """The number of valid rows that contain a conversion."""
        return sum(row.is_converted and not row.errors for row in self.rows)

    @cached_property
    def has_duplicate_names(self) -> bool:
        return any(error.hint.endswith(DUPLICATE_HINT) for row in self.rows for error in row.errors)

    def list_importable_rows(self, *, with_conversions: bool) -> list[PlannedRow]:
        return [
            row for row in self.rows if row.status != "bad" and (with_conversions or not row.is_converted)
        ]

    @cached_property
    def encoding_samples(self) -> list[str]:
        """Up to five texts that depend on an uncertain encoding: garbled ones, then names, then others."""
        if not self.contents.encoding:
            return []
        texts = [*(row.name for row in self.rows), *(cell for row in self.rows for cell in row.row.cells)]
        unique_texts = dict.fromkeys(text for text in texts if not text.isascii())
        return sorted(unique_texts, key=lambda text: not _GARBLED_TEXT.search(text))[:5]

    @property
    def is_text_garbled(self) -> bool:
        return any(map(_GARBLED_TEXT.search, self.encoding_samples))


def build_import_plan(
    contents: SpreadsheetContents,
    existing_profiles: ExistingProfiles,
    retired_keys: Collection[tuple[str, str]] = (),
) -> ImportPlan:
    plan = ImportPlan(contents, [])
    duplicates = _DuplicateResolver(should_number=contents.should_number_duplicates)
    for index, section in enumerate(contents.sections):
        if section.is_excluded:
            continue
        planner = RowPlanner(section, existing_profiles)
        for row in section.rows:
            planned = planner.plan_row(row)
            if planned.status != "bad":
                planned = duplicates.resolve_row(planned, planner)
                planned.is_retired = (
                    bool(retired_keys) and (planned.kind, fold_text(planned.name)) in retired_keys
                )
            plan.rows.append(planned)
        present = planner.labels.keys() | planner.derived_columns
        plan.missing_columns[index] = [
            column for column in section.layout.statistics if column.heading not in present
        ]
    return plan


class _DuplicateResolver:
    def __init__(self, *, should_number: bool) -> None:
        self.should_number = should_number
        self.first_rows: dict[tuple[Kind, str], PlannedRow] = {}
        self.numbers: dict[tuple[Kind, str], Iterator[int]] = {}

    def resolve_row(self, planned: PlannedRow, planner: RowPlanner) -> PlannedRow:
        """Return `planned`, marked as a repeat or an error or renamed if an earlier row has its name."""
        key = (planned.kind, fold_text(planned.name))
        first = self.first_rows.setdefault(key, planned)
        if first is planned:
            return planned
        heading, location = planned.layout.headings[0], first.row.location_label
        if first.profile == planned.profile:
            planned.existing_profile = first.profile
            planned.notices = [RowNotice(heading, f"repeats {location}.", False)]
        elif self.should_number:
            renamed = planner.plan_row(planned.row, self._generate_name(planned))
            return renamed if renamed.errors else self.resolve_row(renamed, planner)
        else:
            planned.errors.append(RowError(heading, planned.name, f"{location} {DUPLICATE_HINT}", heading))
        return planned

    def _generate_name(self, planned: PlannedRow) -> str:
        numbers = self.numbers.setdefault((planned.kind, fold_text(planned.name)), count(2))
        suffixes = (f" ({number})" for number in numbers)
        names = (planned.name[: MAX_NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
        return next(name for name in names if (planned.kind, fold_text(name)) not in self.first_rows)
