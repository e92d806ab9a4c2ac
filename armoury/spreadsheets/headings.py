"""Matches a file's headings to a layout's columns."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from armoury.statlines import Layout
from armoury.statlines.distances import UNITS
from armoury.statlines.values import fold_text, strip_to_alphanumeric

TO_NOTES = "+notes"
IGNORED = "+nowhere"

# Beside a name column, a heading such as "Armour" holds a rating. Name heading → rating heading.
_RATING_HEADINGS = {"Armour": "AP"}
_PARTIAL_MATCH_PENALTY = 100
_UNIT = re.compile(rf"[ _(\[]+(?:in )?({'|'.join(UNITS.values())}|km|cm|inches|squares|hexes)\.?[)\]]?$")


def get_heading_unit(heading: str) -> str:
    """Return the unit suffix of `heading` ("m" for "Range (m)"), or "" if it has none."""
    match = _UNIT.search(fold_text(heading[:100]))
    return match[1] if match else ""


@lru_cache(maxsize=4096)
def _normalize_heading(heading: str) -> str:
    return strip_to_alphanumeric(re.sub(r"[(\[].*", "", _UNIT.sub("", fold_text(heading))))


class HeadingMatcher:
    """Matches headings and synonyms to a layout's columns. Earlier synonyms take precedence."""

    def __init__(self, layout: Layout) -> None:
        self.name_heading = layout.headings[0]
        synonyms = {
            **{column.heading: column.synonyms for column in layout.columns},
            **layout.foreign_headings,
        }
        if (rating_heading := _RATING_HEADINGS.get(self.name_heading, "")) in synonyms:
            synonyms[rating_heading] += ",Armour,Armor"
        self._ranks_by_spelling: dict[str, dict[str, int]] = {}
        for heading, alternatives in synonyms.items():
            for rank, spelling in enumerate(filter(None, [heading, *alternatives.split(",")])):
                ranks = self._ranks_by_spelling.setdefault(strip_to_alphanumeric(spelling), {})
                ranks.setdefault(heading, -1 if spelling.casefold().endswith("name") else rank)

    def get_ranks(self, cell: str) -> Mapping[str, int]:
        """Return the rank of `cell` as a spelling of each layout heading that it matches. Lowest is best."""
        if len(cell) >= 100:
            return {}
        if exact_ranks := self._ranks_by_spelling.get(_normalize_heading(cell)):
            return exact_ranks
        # "Damage/Ammo" is Damage if no other heading is. "S/M/L" is not Short.
        first_part, slash, _ = cell.partition("/")
        ranks = self.get_ranks(first_part) if slash and len(first_part.strip()) > 2 else {}
        return {heading: rank + _PARTIAL_MATCH_PENALTY for heading, rank in ranks.items()}

    def match_headings(self, cells: Sequence[str]) -> dict[int, str]:
        """Return the layout heading for each index of `cells` that matches one."""
        # The name is assigned first, preferably to a cell with no other meaning: "Armour" may be a rating.
        candidates = sorted(
            (
                heading != self.name_heading,
                heading == self.name_heading and len(ranks) > 1,
                rank,
                index,
                heading,
            )
            for index, ranks in enumerate(map(self.get_ranks, cells))
            for heading, rank in ranks.items()
        )
        headings: dict[int, str] = {}
        for *_, index, heading in candidates:
            if heading not in headings.values():
                headings.setdefault(index, heading)
        return headings
