"""Convert imported armour rows from other notations, and apply default values."""

import re

from armoury.statlines.foreign_cells import move_footnote_marks
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import fold_text, is_empty

LOCATIONS = {
    "Head": "head|face|skull",
    "Torso": "torso|body|chest|abdomen|vitals",
    "Arms": "arms?|hands?|elbows?|shoulders?|limbs",
    "Legs": "legs?|feet|knees?|ankles?|limbs",
}
LOCATION_NAME_PATTERNS = {
    "Head": r"helm|\bhood\b|\bmask\b|\bcap\b",
    "Arms": "gauntlet|bracer|sleeves|gloves",
    "Legs": r"greaves|trousers|pants|leggings|boots",
    "All": r"suit\b|\bfull\b",
}
_ALL_LOCATIONS = r"\b(?:(?:whole|full|entire) body|all(?: locations)?|full|everything)\b"


def convert_armour_row(row: RowConverter) -> None:
    move_footnote_marks(row, "AP", "Locations", *LOCATIONS, "Enc.")
    if row.has_value("AP") and not row.has_value(*LOCATIONS):
        _assign_armour_points(row)
    elif not row.existing_cells and not {"AP", *LOCATIONS} & row.cells.keys():
        row.add_error("Torso", "Give armour points for at least one of Head, Torso, Arms and Legs.")
    for location in LOCATIONS:
        if not row.errors:
            row.set_default(location, "0", "no protection there")
    row.set_default("Enc.", "10", "the default Encumbrance for armour", is_conversion=True)
    row.shorten_notes()


def _assign_armour_points(row: RowConverter) -> None:
    locations, reason = fold_text(row["Locations"]), "read as armour points"
    if is_empty(locations):
        locations = (row.infer_from_name(LOCATION_NAME_PATTERNS, "Armour") or "Torso").lower()
        reason += "; no locations are given, so these are assumed"
    locations = re.sub(_ALL_LOCATIONS, "all", locations)
    if re.sub(rf"\b({'|'.join(LOCATIONS.values())}|all|and|both|only)\b|\W", "", locations):
        row.add_error("Locations", "Use All, or any of Head, Torso, Arms and Legs.")
    elif points_by_location := _pair_points_with_locations(row["AP"], locations):
        row.add_note("Original AP", row["AP"])
        _set_armour_points(row, points_by_location, "each number belongs to one part of the locations")
    elif not (
        points := row.match_cell("AP", r"(?:\+|sp ?|ap ?)?([0-9]+)(?:\.0+| ?(?:sp|ap)|( ?\(.*| ?/ ?[0-9]+))?")
    ):
        row.add_error("AP", "Use one whole number of armour points.")
    else:
        if points[2]:
            row.add_note("Original AP", row["AP"])
        _set_armour_points(row, dict.fromkeys(_list_locations(locations), points[1]), reason)


def _list_locations(text: str) -> list[str]:
    return [name for name, pattern in LOCATIONS.items() if re.search(rf"\b({pattern}|all)\b", text)]


def _pair_points_with_locations(points_text: str, locations: str) -> dict[str, str]:
    """Pair `12/4` with `torso/arms`. Return {} unless both have the same number of parts, at least 2."""
    match = re.fullmatch(r"([0-9]+(?: ?/ ?[0-9]+)+)(?: ?\(.*)?", fold_text(points_text))
    numbers, groups = match[1].split("/") if match else [], locations.split("/")
    if len(numbers) != len(groups):
        return {}
    return {
        location: number.strip()
        for number, group in zip(numbers, groups, strict=True)
        for location in _list_locations(group)
    }


def _set_armour_points(row: RowConverter, points_by_location: dict[str, str], reason: str) -> None:
    descriptions = [
        f"{points} on {', '.join(name for name, value in points_by_location.items() if value == points)}"
        for points in dict.fromkeys(points_by_location.values())
    ]
    row.convert_cell("AP", "; ".join(descriptions) or "0 on every location", reason)
    row.cells.update(dict.fromkeys(LOCATIONS, "0") | points_by_location)
    del row.cells["AP"]
    row.cells.pop("Locations", None)
