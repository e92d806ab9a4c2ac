"""Group a plan's errors and notices by cause, and describe what was inferred about each table."""

import re
from collections import Counter
from dataclasses import dataclass, field

from armoury.spreadsheets.corrections import CorrectionKey
from armoury.spreadsheets.import_plan import DUPLICATE_HINT, ImportPlan
from armoury.spreadsheets.row_planner import PlannedRow, RowError
from armoury.spreadsheets.sections import Section
from armoury.statlines.row_conversion import RowNotice

_VARIABLE_TEXT = re.compile(r"“[^”]*”|[0-9]+")
_REASON = re.compile(r"\([^()]*\)\.$")


@dataclass
class RowGroup[T: (RowError, RowNotice)]:
    """The rows that have a message with the same cause, each with that message."""

    entries: list[tuple[PlannedRow, T]] = field(default_factory=list)

    @property
    def row_count(self) -> int:
        return len(self.entries)

    @property
    def example_row(self) -> PlannedRow:
        return self.entries[0][0]

    @property
    def example(self) -> T:
        return self.entries[0][1]


def group_errors(plan: ImportPlan) -> list[RowGroup[RowError]]:
    """Return a group per table, column and hint, largest first."""
    groups: dict[tuple[int, str, str], RowGroup[RowError]] = {}
    for row in plan.rows:
        for error in row.errors:
            cause = (
                DUPLICATE_HINT if error.hint.endswith(DUPLICATE_HINT) else _VARIABLE_TEXT.sub("", error.hint)
            )
            groups.setdefault((id(row.section), error.column_key, cause), RowGroup()).entries.append(
                (row, error)
            )
    return sorted(groups.values(), key=lambda group: -group.row_count)


def group_notices(plan: ImportPlan) -> list[RowGroup[RowNotice]]:
    """Return a group per column and reason, conversions first."""
    groups: dict[tuple[str, bool, str], RowGroup[RowNotice]] = {}
    for row in plan.rows:
        for notice in () if row.errors else row.notices:
            reason = (
                match[0] if (match := _REASON.search(notice.text)) else _VARIABLE_TEXT.sub("", notice.text)
            )
            key = (notice.column, notice.is_conversion, reason)
            groups.setdefault(key, RowGroup()).entries.append((row, notice))
    return sorted(groups.values(), key=lambda group: (not group.example.is_conversion, -group.row_count))


def count_source_values(group: RowGroup[RowError]) -> list[tuple[str, int]]:
    """Return each distinct source value of the group's column with its row count, most common first."""
    counts, spellings = Counter[CorrectionKey](), dict[CorrectionKey, str]()
    for row, error in group.entries:
        value = row.source_cells.get(error.column_key, "")
        key = CorrectionKey.for_value(error.column_key, value)
        counts[key] += 1
        spellings.setdefault(key, value.strip() if key.selector else "")
    return [(spellings[key], count) for key, count in counts.most_common()]


def describe_doubt(section: Section) -> str:
    if section.header:
        return (
            f"The headings in {section.header.location_label} do not say what kind of item the table holds."
        )
    return f"The table that starts at {section.rows[0].location_label} has no header row."


def describe_inferences(section: Section) -> list[str]:
    """Return a sentence for the kind and for each column that neither a heading nor the curator gave."""
    sentences = []
    if not (section.selected_kind or section.inference.is_explicit):
        sentences.append(f"Each row is read as {section.kind}, going by {section.inference.evidence}.")
    labels, targets = section.labels, section.targets
    sentences += [
        f"“{labels[index]}” is read as {heading}, going by its values."
        for index, heading in section.infer_columns().items()
        if index not in section.column_overrides and targets[index] == heading
    ]
    return sentences


def format_row_count(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
