"""Convert the qualities and rates of fire of related games to attributes."""

import re

from armoury.statlines.d6.notation import TAGS, parse_attributes
from armoury.statlines.d6.profiles import Attributes, Tag
from armoury.statlines.rate_of_fire import merge_mode_columns, parse_rate_of_fire
from armoury.statlines.row_conversion import RowConverter, RowNotice
from armoury.statlines.values import fold_text, is_empty, is_valid, normalize_whitespace

QUALITY_PATTERNS: dict[Tag, str] = {
    "FA": r"auto(?:[ -]?fire|matic)?(?: ?\(?[0-9]+\)?)?",
    "AP": r"(?:ap|pierce|piercing|breach|armou?r[ -]piercing) ?\(?[1-9][0-9]?\)?",
    "Stun": r"stun (?:damage|\(?[0-9]+\)?)",
    "2H": r"(?:two|2) hands",
}


def convert_qualities(row: RowConverter) -> None:
    """Keep the attributes in the Attributes cell, and move other qualities to the notes."""
    if is_empty(row["Attributes"]):
        if "Attributes" in row.cells:
            row.cells["Attributes"] = ""
        return
    if is_valid(parse_attributes, row["Attributes"]):
        return
    attributes, qualities = [], []
    for part in map(
        normalize_whitespace, re.findall(r"(?:\([^()]*\)|,(?=[0-9]{3}\b)|[^,;|•·\n])+", row["Attributes"])
    ):
        if is_valid(parse_attributes, part) or re.match(r"(?:reload|rld) [0-9]", fold_text(part)):
            attributes.append(part)
            continue
        qualities.append(part)
        attributes += [
            tag for tag, pattern in QUALITY_PATTERNS.items() if re.fullmatch(pattern, fold_text(part))
        ]
    if qualities:
        row.add_note("Qualities", ", ".join(qualities))
        value = ", ".join(filter(None, attributes))
        row.convert_cell("Attributes", value or "no attributes", "other qualities go into the notes")
        row.cells["Attributes"] = value


def convert_rate_of_fire(row: RowConverter) -> None:
    """Add SS, SA or FA. A rate that is not understood stays in the notes."""
    merge_mode_columns(row, "Rate of fire")
    if not row.has_value("Rate of fire") or not (rate := parse_rate_of_fire(row["Rate of fire"])):
        return
    is_semi_auto = rate.semi or (rate.single and (rate.full or row.match_cell("Rate of fire", "sa|semi.*")))
    tags: list[Tag] = ["SA"] if is_semi_auto else ["SS"] if rate.single else []
    if rate.full:
        tags.append("FA")
    add_attributes(row, "from its rate of fire", *tags)
    row.add_note("Rate of fire", row.cells.pop("Rate of fire"))


def add_attributes(row: RowConverter, reason: str, *tags: Tag, capacity: int | None = None) -> None:
    """Add to the Attributes cell, which must be valid. With a `reason`, this is a conversion."""
    old = parse_attributes(row["Attributes"])
    new = Attributes(tuple(tag for tag in TAGS if tag in (*old.tags, *tags)), capacity or old.capacity)
    row.cells["Attributes"] = str(new)
    if reason and new != old:
        row.notices.append(
            RowNotice("Attributes", f"{Attributes(tags, capacity)} is assumed ({reason}).", True)
        )
