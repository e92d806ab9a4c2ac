"""The lines that `import_armoury` writes to standard error."""

from collections.abc import Iterator

from armoury.models import KINDS
from armoury.spreadsheets.decoding import ENCODINGS
from armoury.spreadsheets.headings import TO_NOTES
from armoury.spreadsheets.import_plan import ImportPlan
from armoury.spreadsheets.plan_report import (
    RowGroup,
    count_source_values,
    describe_doubt,
    describe_inferences,
    format_row_count,
    group_errors,
    group_notices,
)
from armoury.spreadsheets.row_planner import PlannedRow, RowError
from armoury.statlines.row_conversion import RowNotice
from armoury.statlines.values import normalize_whitespace

MAX_LISTED_COUNT = 10  # unless the verbosity is 2


def iter_note_lines(plan: ImportPlan, *, is_verbose: bool, accepts_conversions: bool) -> Iterator[str]:
    contents = plan.contents
    if plan.encoding_samples:
        samples = ", ".join(f"“{_truncate_text(text)}”" for text in plan.encoding_samples)
        encoding = ENCODINGS.get(contents.encoding, contents.encoding)
        yield f"The text is read as {encoding}: {samples}. If that is wrong, use --encoding."
    for description in contents.hidden_parts:
        yield f"Hidden, so left out: {description}."
    for section in contents.sections:
        if section.is_kind_in_doubt:
            continue
        yield from describe_inferences(section)
        if not section.header:
            columns = ", ".join(target.replace("+", "to ") for target in section.targets)
            yield f"No headings, so the columns are read as: {columns}."
        columns_to_notes = [
            label for label, target in zip(section.labels, section.targets, strict=True) if target == TO_NOTES
        ]
        if columns_to_notes:
            yield f"Columns that go into the notes: {_join_first(columns_to_notes, is_verbose)}."
    titles = [
        (row.location_label, _truncate_text(", ".join(row.filled_cells))) for row in contents.skipped_rows
    ]
    lines = [f"{location} is skipped as a title or a total: “{text}”." for location, text in titles]
    yield from _limit_lines(lines, is_verbose)
    if retired_names := [row.name for row in plan.rows if row.is_retired]:
        yield f"Retired, and still retired after the import: {_join_first(retired_names, is_verbose)}."
    for group in group_notices(plan):
        if accepts_conversions or not group.example.is_conversion:
            yield from _format_group(group, is_verbose)


def iter_error_lines(plan: ImportPlan, *, is_verbose: bool, accepts_conversions: bool) -> Iterator[str]:
    for group in group_notices(plan):
        if group.example.is_conversion and not accepts_conversions:
            yield from (
                f"{line} This needs --accept-conversions." for line in _format_group(group, is_verbose)
            )
    yield from _limit_lines(list(plan.contents.unread_lines), is_verbose)
    for section in plan.contents.sections:
        if section.is_kind_in_doubt:
            flags = "" if section.header else ", and its columns with --columns or --header-row"
            yield f"{describe_doubt(section)} Give its kind with --kind ({', '.join(KINDS)}){flags}."
            if len(plan.contents.sections) > 1:
                yield "  To leave that table out, use --skip-bad-rows."
    groups = group_errors(plan)
    for error_group in groups:
        yield from _format_group(error_group, is_verbose)
        if error_group.row_count > 1 and not is_verbose:
            locations = [str(row.row.number) for row, _ in error_group.entries]
            values = [
                f"“{_truncate_text(value)}” ×{count}" for value, count in count_source_values(error_group)
            ]
            yield f"  Rows: {_join_first(locations, is_verbose)}. Values: {_join_first(values, is_verbose)}."
    if plan.has_duplicate_names:
        yield "To keep every row with a repeated name, use --number-duplicates."
    if any(group.row_count > 1 for group in groups):
        yield "To correct values, use --replace, --replace-invalid or --set. To list every row, use -v 2."


def _format_group(group: RowGroup[RowError] | RowGroup[RowNotice], is_verbose: bool) -> list[str]:
    if is_verbose or group.row_count == 1:
        return [f"{_format_location(row)}, {message}" for row, message in group.entries]
    location = _format_location(group.example_row)
    return [f"{format_row_count(group.row_count)}, such as {location}, {group.example}"]


def _format_location(row: PlannedRow) -> str:
    return f"{row.row.location_label} ({row.name[:60]})" if row.name else row.row.location_label


def _truncate_text(text: str) -> str:
    return normalize_whitespace(text)[:60]


def _limit_lines(lines: list[str], is_verbose: bool) -> list[str]:
    if is_verbose or len(lines) <= MAX_LISTED_COUNT:
        return lines
    return [*lines[:MAX_LISTED_COUNT], f"{len(lines) - MAX_LISTED_COUNT:,} more like those; -v 2 lists them."]


def _join_first(texts: list[str], is_verbose: bool) -> str:
    if is_verbose or len(texts) <= MAX_LISTED_COUNT:
        return ", ".join(texts)
    return f"{', '.join(texts[:MAX_LISTED_COUNT])} and {len(texts) - MAX_LISTED_COUNT:,} more"
