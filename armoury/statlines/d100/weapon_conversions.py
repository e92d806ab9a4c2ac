"""Convert imported weapon rows from other notations, and apply default values."""

import re

from armoury.statlines.d100.notation import FIREARM_HEADINGS, INAPPLICABLE_HEADINGS, parse_modes
from armoury.statlines.d100.profiles import Burst, Modes
from armoury.statlines.d100.range_conversions import (
    BANDS,
    DEFAULT_RANGES,
    clear_zero_ranges,
    convert_ranges,
    has_melee_range,
)
from armoury.statlines.distances import parse_distances
from armoury.statlines.foreign_cells import (
    CATEGORY_LABEL_PATTERN,
    THROWING_RANGE_PATTERN,
    convert_capacity,
    has_reach_range,
    infer_blast,
    infer_category,
    infer_title_category,
    move_footnote_marks,
    search_qualities,
)
from armoury.statlines.foreign_damage import convert_damage
from armoury.statlines.rate_of_fire import DEFAULT_FULL_AUTO_SHOTS, merge_mode_columns, parse_rate_of_fire
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import MAX_NAME_LENGTH, fold_text, is_empty, is_valid, normalize_whitespace

TYPES_BY_CATEGORY = {
    "melee": "Melee",
    "blade": "Melee",
    "thrown": "Thrown",
    "pistol": "Pistol",
    "heavy": "Heavy",
}
DEFAULT_ENCUMBRANCE = {"Thrown": 5, "Melee": 10, "Pistol": 15, "Heavy": 55}
DEFAULT_CAPACITY = {"Pistol": 10, "Heavy": 10}

_BLAST_QUALITY = r"\b(blast|smoke) ?\(? ?([1-9][0-9]?)(?![0-9d])"
_GENERIC_TYPE = r"(?:ranged|exotic|other|special)?(?: ?weapons?)?|firearms?|ex|[0-9]+"


def convert_weapon_row(row: RowConverter) -> None:
    move_footnote_marks(row, "Range", *BANDS, "Mode", "Damage", "Cap.", "Reload", "Enc.", "Blast")
    merge_mode_columns(row, "Mode")
    convert_capacity(row, "Cap.")
    convert_damage(row)
    clear_zero_ranges(row)
    _convert_type(row)
    weapon_type = fold_text(row["Type"]).capitalize()
    is_firearm = weapon_type not in INAPPLICABLE_HEADINGS or _has_firearm_cells(row)
    if not is_firearm:
        _clear_inapplicable_cells(row, weapon_type)
    if is_firearm or weapon_type == "Thrown":
        range_unit = next((distance.unit for distance in parse_distances(row["Range"], "yards")), "yards")
        convert_ranges(row, weapon_type)
        _convert_rate_of_fire(row, is_firearm=is_firearm)
        if "auto" not in fold_text(row["Mode"]):
            infer_blast(row, _BLAST_QUALITY, range_unit, "yards")
    if is_firearm:
        _infer_mode_from_qualities(row)
        _convert_reload(row)
        _apply_firearm_defaults(row, weapon_type)
    if fraction := row.match_cell("Enc.", r"[0-9]{0,4}[.,](?!00?$)[0-9]{1,2}"):
        row.convert_cell("Enc.", str(int(float(fraction[0].replace(",", ".")) + 0.5)), "rounded")
    encumbrance = str(DEFAULT_ENCUMBRANCE.get(weapon_type, 30))
    row.set_default("Enc.", encumbrance, "the default Encumbrance for its type", is_conversion=True)
    row.shorten_notes()


def _has_firearm_cells(row: RowConverter) -> bool:
    return not any(is_empty(row[heading]) for heading in FIREARM_HEADINGS)


def _convert_type(row: RowConverter) -> None:
    given_type = fold_text(row["Type"])
    # With this system's ranges, or in an update of a few columns, any type is a house-rule type.
    if not is_empty(given_type) and (row.has_value("Long") or "Damage" not in row.cells):
        return
    if given_type.capitalize() in DEFAULT_RANGES or given_type == "melee":
        return
    if row.existing_cells and not row.has_value("Type") and not is_empty(given_type):
        return
    weapon_type, reason = _infer_type(row)
    if is_empty(given_type):
        row.set_default("Type", weapon_type, reason, is_conversion=weapon_type in INAPPLICABLE_HEADINGS)
    elif reason != "the usual type" or re.fullmatch(_GENERIC_TYPE, given_type):
        row.convert_with_note("Type", weapon_type, reason)


def _infer_type(row: RowConverter) -> tuple[str, str]:
    """Return the type and the reason for it."""
    category = infer_category(*row.find_notes(CATEGORY_LABEL_PATTERN), row["Type"])
    if category and category != "blade":
        return TYPES_BY_CATEGORY.get(category, "Basic"), "going by its category"
    name_category = category or infer_category(row["Weapon"])
    category = name_category or infer_title_category(row)
    is_loaded = row.has_value("Cap.") and not row.match_cell("Cap.", "1")
    if row.match_cell("Range", THROWING_RANGE_PATTERN):
        return "Thrown", "its range depends on Strength"
    if not is_loaded and has_melee_range(row) and category in (None, "melee", "blade"):
        return "Melee", "it has no range"
    weapon_type = TYPES_BY_CATEGORY.get(category or "", "Basic")
    if not category or (weapon_type in INAPPLICABLE_HEADINGS and (is_loaded or _has_firearm_cells(row))):
        return "Basic", "the usual type"
    if weapon_type == "Melee" and row.has_value("Range", *BANDS) and not has_reach_range(row):
        return "Thrown", "it is a hand weapon with a range"
    return weapon_type, "going by its name" if name_category else "going by the title above it"


def _clear_inapplicable_cells(row: RowConverter, weapon_type: str) -> None:
    for heading in INAPPLICABLE_HEADINGS[weapon_type]:
        if row.has_value(heading):
            row.clear_cell(heading, f"a {weapon_type} weapon has none")
        row.cells[heading] = ""  # overrides the stored item's value


def _convert_rate_of_fire(row: RowConverter, *, is_firearm: bool) -> None:
    if not row.has_value("Mode") or is_valid(parse_modes, row["Mode"]):
        return
    if not (rate := parse_rate_of_fire(row["Mode"])):
        return
    is_single_only = not is_firearm or (row.has_value("Blast") and not row.match_cell("Blast", "0"))
    if is_single_only and (rate.semi or rate.full):
        row.convert_with_note("Mode", "Single", "a thrown weapon or a blast has no bursts")
        return
    semi, full = Burst(rate.semi, rate.semi), Burst(None if rate.full > 1 else 1, rate.full)
    modes = Modes(rate.single, semi if rate.semi else None, full if rate.full else None)
    row.convert_cell("Mode", str(modes), "a rate of fire into modes")


def _infer_mode_from_qualities(row: RowConverter) -> None:
    if "Mode" in row.cells or not is_empty(row["Blast"]):  # a blast has only the mode Single
        return
    if search_qualities(row, r"\bauto(?:[ -]?fire\b| ?\(?[0-9])"):
        modes = Modes(single=True, full=Burst(None, DEFAULT_FULL_AUTO_SHOTS))
        row.set_default("Mode", str(modes), "from its automatic fire quality", is_conversion=True)


def _convert_reload(row: RowConverter) -> None:
    if "Reload" in row.underlined and (rounds := row.match_cell("Reload", "[0-9]+")):
        row.cells["Reload"] = f"_{rounds[0]}_"
    elif time := row.match_cell("Reload", r"(?:(half|½)|([0-9]{1,3})? ?full)(?: ?actions?)?"):
        actions = 1 if time[1] else 2 * int(time[2] or 1)
        row.convert_cell("Reload", str(actions), "Half is 1 action and each Full is 2")
    elif time := row.match_cell("Reload", r"([0-9]{1,2}) ?(?:rounds?|rds?|turns?)"):
        row.convert_cell("Reload", str(2 * int(time[1])), "each round is 2 actions")
    elif row.match_cell("Reload", "0|free(?: action)?"):
        row.convert_cell("Reload", "1", "a reload takes at least 1 action")
    elif row.match_cell("Reload", "none|na|special|varies"):
        row.clear_cell("Reload", "it is not a number of actions")


def _apply_firearm_defaults(row: RowConverter, weapon_type: str) -> None:
    row.set_default("Mode", "Single", "the default mode", is_conversion=True)
    capacity = str(DEFAULT_CAPACITY.get(weapon_type, 20))
    row.set_default("Cap.", capacity, "the default capacity for its type", is_conversion=True)
    row.set_default("Reload", "2", "the default reload", is_conversion=True)
    if is_empty(row["Ammo"]) and not row.match_cell("Reload", r"x|_.*|recharge.*"):
        name = normalize_whitespace(row["Weapon"])[: MAX_NAME_LENGTH - len(" ammunition")]
        row.set_default("Ammo", f"{name} ammunition", "it fits this weapon alone")
