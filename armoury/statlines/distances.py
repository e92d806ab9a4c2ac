"""Parse distances and convert between yards, feet and metres."""

import re
from typing import NamedTuple

from armoury.statlines.values import fold_text

UNITS = {
    "yards": r"yards?|yds?|y",
    "feet": r"feet|foot|ft|['’′]",
    "metres": r"metres?|meters?|m",
    "kilometres": r"kilomet(?:re|er)s?|km",
}
_METRES = {"yards": 0.9144, "feet": 0.3048, "metres": 1.0, "kilometres": 1000.0}
_THOUSANDS_SEPARATOR = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")


class Distance(NamedTuple):
    amount: float
    unit: str

    def round_to_unit(self, unit: str) -> int:
        return int(self.amount * _METRES[self.unit] / _METRES[unit] + 0.5)


def parse_distance(text: str, default_unit: str) -> Distance | None:
    match = re.fullmatch(
        r"([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?(\D*?)\.?", _THOUSANDS_SEPARATOR.sub("", fold_text(text))
    )
    for unit, spellings in UNITS.items():
        if match and re.fullmatch(spellings, match[2] or default_unit):
            return Distance(float(match[1].replace(",", ".")), unit)
    return None


def parse_distances(text: str, default_unit: str) -> list[Distance]:
    """Parse a list such as `10/20/40 m`, whose last unit is the default. Return [] if any part is invalid."""
    parts = re.split(r"[/;]|, ", text)
    if not (last := parse_distance(parts[-1], default_unit)):
        return []
    distances = [distance for part in parts if (distance := parse_distance(part, last.unit))]
    return distances if len(distances) == len(parts) else []
