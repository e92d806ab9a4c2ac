"""Group a document's rows into sections by header."""

from itertools import groupby, zip_longest

from armoury.spreadsheets.escaping import TOTAL_LABELS
from armoury.spreadsheets.header_detection import (
    DICE_PATTERN,
    HeaderClassifier,
    KindInference,
    accepts_any_name,
    could_be_header,
    count_numeric_cells,
    count_typed_values,
)
from armoury.spreadsheets.headings import get_heading_unit
from armoury.spreadsheets.rows import (
    MAX_ROWS,
    MAX_TABLES,
    MAX_TITLE_LENGTH,
    TOO_MANY_ROWS,
    Document,
    Row,
    SpreadsheetError,
)
from armoury.spreadsheets.sections import Section, SpreadsheetContents
from armoury.statlines import Layout, StatlineError, StatlineSystem
from armoury.statlines.values import strip_to_alphanumeric

_SEARCHED_ROW_COUNT = 20


def find_sections(document: Document, system: StatlineSystem) -> SpreadsheetContents:
    finder = _SectionFinder(system)
    for _, sheet in groupby(document.rows, lambda row: row.sheet):
        finder.read_sheet(list(sheet))
    if not finder.sections:
        headings = ", ".join(next(iter(system.layouts.values())).headings)
        raise SpreadsheetError(f"No table was found. Start it with headings such as: {headings}.")
    sections = [section for section in finder.sections.values() if section.rows]
    if not sections:
        raise SpreadsheetError(
            " ".join(["The table has headings but no rows under them.", *document.unread_lines[:3]])
        )
    if len(sections) > MAX_TABLES:
        raise SpreadsheetError(f"The file has more than {MAX_TABLES} tables with different headings.")
    if sum(len(section.rows) for section in sections) > MAX_ROWS:
        raise SpreadsheetError(TOO_MANY_ROWS)
    skipped_rows = finder.skipped_rows
    for section in finder.sections.values():
        if not section.rows:
            skipped_rows += [*section.skipped_rows, *filter(None, [section.header])]
    return SpreadsheetContents(
        sections, skipped_rows, document.hidden_parts, document.unread_lines, document.encoding
    )


def _is_valid_statline(layout: Layout, row: Row) -> bool:
    try:
        layout.parse_cells(dict(zip(layout.headings, row.cells, strict=False)))
    except StatlineError:
        return False
    return len(row.filled_cells) > 1 and not "".join(row.cells[len(layout.columns) :]).strip()


def _has_statistics(row: Row) -> bool:
    """Whether `row` has dice or several numbers after its first cell, which a title does not."""
    cells = row.filled_cells[1:]
    return any(map(DICE_PATTERN.match, cells)) or count_numeric_cells(cells) > 1


def _is_continued_by(header: Row, row: Row) -> bool:
    """Whether `row` is the second line of `header`: its first cell is blank, or merged with the one above."""
    return row.number == header.number + 1 and row.cells[0].strip() in ("", header.cells[0].strip())


def _merge_headers(upper: Row, lower: Row) -> Row:
    """Return `lower` with its blanks filled from `upper`, and with the unit of the heading that spans it."""
    cells, unit = [], ""
    for upper_cell, lower_cell in zip_longest(upper.cells, lower.cells, fillvalue=""):
        unit = get_heading_unit(upper_cell) if upper_cell.strip() else unit
        suffix = f" ({unit})" if unit and not get_heading_unit(lower_cell) else ""
        cells.append(lower_cell + suffix if lower_cell.strip() else upper_cell)
    return lower._replace(cells=cells)


def _has_inner_blank(row: Row) -> bool:
    indexes = [index for index, cell in enumerate(row.cells) if cell.strip()]
    return indexes[-1] - indexes[0] >= len(indexes)


def _is_title(row: Row) -> bool:
    """Whether `row` is one cell of text. A tab or dice in it indicate cells that were not separated."""
    [text, *others] = row.filled_cells
    return not others and "\t" not in text.strip() and not any(map(DICE_PATTERN.match, text.split(";")))


class _SectionFinder:
    def __init__(self, system: StatlineSystem) -> None:
        self.system = system
        self.classifier = HeaderClassifier(system)
        self.sections: dict[tuple[str, ...], Section] = {}
        self.skipped_rows: list[Row] = []

    def read_sheet(self, rows: list[Row]) -> None:
        starts = self._find_header_indexes(rows) or self._find_unmatched_header_index(rows)
        titles = self._read_preamble(rows[: starts[0]] if starts else rows, is_whole_sheet=not starts)
        upper_header = None
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
            header, body = rows[start], rows[start + 1 : end]
            if upper_header:
                header, upper_header = _merge_headers(upper_header, header), None
            if not body and end < len(rows) and _is_continued_by(header, rows[end]):
                upper_header = header
                continue
            inference = self.classifier.infer_kind(
                header, [*(row.filled_cells[0] for row in titles[-1:]), header.sheet]
            )
            key = self._build_section_key(header, inference)
            section = self.sections.setdefault(key, Section(self.system, inference, header))
            section.skipped_rows += titles
            is_before_title = end < len(rows) and body and body[-1].number > rows[end - 2].number + 1
            titles = [body.pop()] if is_before_title and _is_title(body[-1]) else []
            self._add_rows(section, body)
        self.skipped_rows += titles

    def _build_section_key(self, header: Row, inference: KindInference) -> tuple[str, ...]:
        headings = [strip_to_alphanumeric(cell) for cell in header.cells]
        if not inference.evidence:
            return (inference.kind, "in doubt", header.sheet, *headings)
        # Name columns headed "Pistols" and "Rifles" share a section, so one correction applies to both.
        matcher = self.classifier.matchers[inference.kind]
        name_indexes = [
            i for i, name in matcher.match_headings(header.cells).items() if name == matcher.name_heading
        ]
        if name_indexes == [0] or not (name_indexes or matcher.get_ranks(header.cells[0])):
            headings[0] = "name" if headings[0] else ""
        return (inference.kind, *headings)

    def _find_header_indexes(self, rows: list[Row]) -> list[int]:
        indexes: list[int] = []
        for index in range(len(rows)):
            if could_be_header(rows[index]) and self._is_header(
                rows, index, rows[indexes[-1]] if indexes else None
            ):
                indexes.append(index)
        return indexes

    def _is_header(self, rows: list[Row], index: int, previous_header: Row | None) -> bool:
        row, filled = rows[index], rows[index].filled_cells
        match_count = self.classifier.count_matches(filled)
        is_majority = 2 * match_count > len(filled)
        has_digits = count_numeric_cells(filled) > 0
        is_after_gap = index == 0 or row.number > rows[index - 1].number + 1 or _is_title(rows[index - 1])
        has_new_width = not previous_header or len(row.cells) != len(previous_header.cells)
        starts_with_name = len(self.classifier.list_named_kinds(filled[0])) > 1  # "Name", but not "Gun"
        if match_count < 2:
            # The header of a following table that has other headings, such as "Roll, Effect".
            is_above_rows = index + 1 < len(rows) and len(rows[index + 1].cells) == len(row.cells)
            is_distinct = starts_with_name or (has_new_width and previous_header is not None)
            return is_after_gap and is_above_rows and is_distinct and not has_digits
        if match_count <= self._count_values(row, previous_header):
            return False
        if starts_with_name or (
            previous_header is rows[index - 1] and _is_continued_by(rows[index - 1], row)
        ):
            return True
        if not has_new_width and _has_inner_blank(row) and not self.classifier.has_damage_heading(filled):
            return False
        return is_majority or (not has_digits and (has_new_width or is_after_gap))

    def _count_values(self, row: Row, header: Row | None) -> int:
        """Count the valid values of `row` as data under `header`, or in a default column order."""
        counts = []
        for kind, layout in self.system.layouts.items():
            targets = layout.headings
            if header:
                matched = self.classifier.matchers[kind].match_headings(header.cells)
                targets = [matched.get(index, "") for index in range(len(header.cells))]
            counts.append(count_typed_values(layout, targets, row))
        return max(counts)

    def _find_unmatched_header_index(self, rows: list[Row]) -> list[int]:
        """Return the index of a header with under two known headings, as a list of at most one."""
        if len(rows[0].filled_cells) == 1 and max(len(row.filled_cells) for row in rows) == 1:
            kinds = self.classifier.list_named_kinds(rows[0].filled_cells[0])
            return [0] if any(accepts_any_name(self.system.layouts[kind]) for kind in kinds) else []
        index = max(range(min(len(rows), 10)), key=lambda index: len(rows[index].filled_cells))
        row, body = rows[index], rows[index + 1 : index + _SEARCHED_ROW_COUNT]
        if (
            not could_be_header(row)
            or self._count_values(row, None) > 1
            or any(map(_has_statistics, rows[:index]))
        ):
            return []
        # It has a known heading, or text above a column of numbers.
        is_above_numbers = any(
            count_numeric_cells(other.cells) > count_numeric_cells(row.cells) for other in body
        )
        return [index] if body and (is_above_numbers or self.classifier.count_matches(row.cells)) else []

    def _read_preamble(self, rows: list[Row], *, is_whole_sheet: bool) -> list[Row]:
        """Add `rows` as a section with no header if they hold data. Otherwise return them, as titles."""
        for kind, layout in self.system.layouts.items():
            if not accepts_any_name(layout) and any(
                _is_valid_statline(layout, row) for row in rows[:_SEARCHED_ROW_COUNT]
            ):
                inference = KindInference(kind, "the order of its values")
                section = Section(self.system, inference, None, is_in_default_order=True)
                self._add_rows(self.sections.setdefault((kind,), section), rows)
                return []
        is_table = is_whole_sheet and sum(len(row.filled_cells) > 1 for row in rows) > 1
        if not is_table and not any(map(_has_statistics, rows)):
            return rows
        section = Section(self.system, KindInference(next(iter(self.system.layouts)), ""), None)
        self._add_rows(self.sections.setdefault(("", rows[0].sheet), section), rows)
        return []

    def _add_rows(self, section: Section, rows: list[Row]) -> None:
        width = len(section.header.filled_cells if section.header else section.layout.columns)
        # A lone name may be an item if the kind needs nothing else, or may turn out to be such a kind.
        has_titles = not accepts_any_name(section.layout) and not (
            section.header and section.is_kind_in_doubt
        )
        title = ""
        for row in rows:
            is_title = has_titles and (width > 2 or len(row.cells) == 1) and _is_title(row)
            is_total = (
                row is rows[-1]
                and strip_to_alphanumeric(row.filled_cells[0]) in TOTAL_LABELS
                and not row.has_escaped_name
            )
            if is_title:
                title = row.filled_cells[0][:MAX_TITLE_LENGTH]
            if is_title or is_total:
                section.skipped_rows.append(row)
            else:
                section.rows.append(row._replace(title=title) if title else row)
