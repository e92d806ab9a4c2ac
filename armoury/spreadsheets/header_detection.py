"""Distinguish a header from a row of data, and infer the item kind from a header."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from armoury.spreadsheets.headings import HeadingMatcher
from armoury.spreadsheets.rows import Row
from armoury.statlines import Column, Kind, Layout, StatlineSystem
from armoury.statlines.layout import DAMAGE, NOTES
from armoury.statlines.values import ParseError

DICE_PATTERN = re.compile(r"\s*[0-9]*d[0-9]+", re.IGNORECASE)
_DIGIT = re.compile("[0-9]")


class KindInference(NamedTuple):
    kind: Kind  # the most likely one
    evidence: str  # what establishes `kind`, as a noun phrase; empty if it is in doubt
    is_explicit: bool = False  # the name column's heading is the kind, such as "Weapon"


def count_numeric_cells(cells: Sequence[str]) -> int:
    return sum(bool(_DIGIT.search(cell)) for cell in cells)


def could_be_header(row: Row) -> bool:
    """Whether `row` has several cells, few of them with digits and none with dice."""
    filled = row.filled_cells
    return (
        len(filled) > 1
        and not row.has_escaped_name
        and count_numeric_cells(filled) * 3 <= len(filled)
        and not any(map(DICE_PATTERN.match, filled))
    )


def accepts_any_name(layout: Layout) -> bool:
    """Whether a name alone is a complete item, so that every table would import without an error."""
    return not layout.foreign_headings and not any(column.required for column in layout.columns[1:])


def _can_parse(column: Column, cell: str) -> bool:
    try:
        column.parser(cell)
    except ParseError:
        return False
    return True


def count_typed_values(layout: Layout, targets: Sequence[str], row: Row) -> int:
    """Count the cells of `row` that are valid in their column, of the columns that reject free text."""
    columns = {column.heading: column for column in layout.columns if not _accepts_free_text(column)}
    return sum(
        _can_parse(columns[target], cell)
        for target, cell in zip(targets, row.cells, strict=False)
        if target in columns and cell.strip()
    )


@cache
def _accepts_free_text(column: Column) -> bool:
    return _can_parse(column, "free text")


class HeaderClassifier:
    def __init__(self, system: StatlineSystem) -> None:
        self.layouts = system.layouts
        self.matchers = {kind: HeadingMatcher(layout) for kind, layout in system.layouts.items()}

    def count_matches(self, cells: Sequence[str]) -> int:
        """Return the number of `cells` that are headings, in the kind that matches the most."""
        return max(len(matcher.match_headings(cells)) for matcher in self.matchers.values())

    def has_damage_heading(self, cells: Sequence[str]) -> bool:
        return any(
            DAMAGE.heading in matcher.match_headings(cells).values() for matcher in self.matchers.values()
        )

    def list_named_kinds(self, cell: str) -> list[Kind]:
        """Return the kinds for which `cell` heads the name column: all for "Name", one for "Weapon"."""
        return [
            kind for kind, matcher in self.matchers.items() if matcher.name_heading in matcher.get_ranks(cell)
        ]

    def infer_kind(self, header: Row, titles: Sequence[str] = ()) -> KindInference:
        """`titles` are the sheet name and the title above `header`."""
        cells = header.filled_cells
        matches = {kind: matcher.match_headings(cells) for kind, matcher in self.matchers.items()}
        statistics = {
            kind: [cells[index] for index in sorted(headings) if self._is_statistic(kind, headings[index])]
            for kind, headings in matches.items()
        }
        noun_kind, noun = self._find_kind_noun(cells, matches) or (None, "")

        def score_kind(kind: Kind) -> tuple[bool, int]:
            return DAMAGE.heading in matches[kind].values(), len(statistics[kind]) + 2 * (kind == noun_kind)

        best = max(matches, key=score_kind)
        if noun_kind == best:
            return KindInference(best, f"the heading “{noun.strip()}”", is_explicit=True)
        if noun_kind:
            return KindInference(best, "")
        for index, heading in matches[best].items():
            if heading == DAMAGE.heading:
                return KindInference(best, f"the heading “{cells[index].strip()}”")
        # Without Damage, a weapon needs more evidence: one heading such as "Ammo" or "Type" fits any list.
        required_lead = 2 if DAMAGE.heading in self.layouts[best].headings else 1
        is_decisive = all(
            len(statistics[best]) - len(statistics[kind]) >= required_lead for kind in matches if kind != best
        ) and not accepts_any_name(self.layouts[best])
        if is_decisive:
            labels = [f"“{cell.strip()}”" for cell in statistics[best][:3]]
            return KindInference(best, f"the heading{'s' * (len(labels) > 1)} {', '.join(labels)}")
        for title in titles:
            if len(kinds := self.list_named_kinds(title)) == 1:
                return KindInference(kinds[0], f"the title “{title.strip()}”")
        return KindInference(best, "")

    def _is_statistic(self, kind: Kind, heading: str) -> bool:
        return heading not in (self.matchers[kind].name_heading, NOTES.heading)

    def _find_kind_noun(
        self, cells: Sequence[str], matches: Mapping[Kind, Mapping[int, str]]
    ) -> tuple[Kind, str] | None:
        """Return the first of `cells` that heads the name column of exactly one kind, with that kind."""
        matched_indexes = {index for headings in matches.values() for index in headings}
        for index, cell in enumerate(cells):
            kinds = self.list_named_kinds(cell)
            if len(kinds) != 1 or matches[kinds[0]].get(index) != self.matchers[kinds[0]].name_heading:
                continue
            # In "Make, Ammo", the unknown heading is more likely to be that of the names.
            is_also_statistic = sum(len(matcher.get_ranks(cell)) for matcher in self.matchers.values()) > 1
            is_after_name = any(self.list_named_kinds(other) for other in cells if other != cell)
            if (
                not is_also_statistic
                or index == 0
                or (matched_indexes >= {*range(index)} and not is_after_name)
            ):
                return kinds[0], cell
        return None
