"""Convert imported weapon and armour rows from other notations, and apply default values."""

import re

from armoury.statlines.d6.attribute_conversions import add_attributes, convert_qualities, convert_rate_of_fire
from armoury.statlines.d6.notation import FEEDS, parse_attributes
from armoury.statlines.d6.profiles import Attributes
from armoury.statlines.distances import parse_distance, parse_distances
from armoury.statlines.foreign_cells import (
    CATEGORY_LABEL_PATTERN,
    MELEE_RANGE_PATTERN,
    THROWING_RANGE_PATTERN,
    convert_capacity,
    has_reach_range,
    infer_blast,
    infer_category,
    infer_title_category,
    move_footnote_marks,
)
from armoury.statlines.foreign_damage import convert_damage
from armoury.statlines.row_conversion import RowConverter, RowNotice
from armoury.statlines.values import ParseError, fold_text, index_spellings, is_empty, strip_to_alphanumeric

DEFAULT_RANGE_FEET = {"Close": 5, "Near": 30, "Medium": 100, "Far": 300, "Distant": 1000}
RANGE_NAME_PATTERNS = {
    "Close": f"(?!melee$)(?:{MELEE_RANGE_PATTERN})",
    "Near": f"short|{THROWING_RANGE_PATTERN}",
    "Far": "long",
    "Distant": "extreme|very long|strategic",
}
FEED_NAME_PATTERNS = {
    "crossbow": "crossbow",
    "bow": r"bow\b",
    "revolver": "revolver",
    "loose": "shotgun",
    "belt": r"(?<!sub[ -])\bmachine ?gun",
}
SKILLS_AND_RANGES = {  # by category
    "pistol": ("Pistols", "Medium"),
    "shotgun": ("Shotguns", "Near"),
    "rifle": ("Rifles", "Far"),
    "heavy": ("Heavy weapons", "Far"),
    "bow": ("Bows", "Medium"),
    "thrown": ("Throwing", "Near"),
    "blade": ("Throwing", "Near"),
}
DEFAULT_CAPACITY = {"magazine": 10, "revolver": 6, "loose": 5, "belt": 100}
GRADE_NAME_PATTERNS = {
    "Light": r"\blight|leather|padded|cloth",
    "Heavy": r"\bheavy|plate|power|battle",
}

# Weapon classes that no character sheet has as a skill.
_CLASS_NAME = r"p|hg|smg|rif|sht|sg|hvy|pistol|handguns?|rifle|shotgun|basic|heavy|bow|thrown"
# Without parentheses, as in `Blast 5`, the number is damage in some games.
_BLAST_QUALITY = r"\b(blast|smoke) ?\( ?([1-9][0-9]?) ?\)"
_FEEDS_BY_SPELLING = index_spellings(FEEDS)
_EXPORTED_HEADINGS = frozenset({"Skill", "Range", "Attributes", "Feed", "Blast", "Ammo"})


def convert_weapon_row(row: RowConverter) -> None:
    _convert_weapon_cells(row)
    row.shorten_notes()


def _convert_weapon_cells(row: RowConverter) -> None:
    move_footnote_marks(row, "Range", "Damage", "Capacity", "Rate of fire", "Blast")
    is_export = row.cells.keys() >= _EXPORTED_HEADINGS
    if not is_export:
        convert_capacity(row, "Capacity")
    convert_damage(row)
    category = infer_category(row["Skill"], *row.find_notes(CATEGORY_LABEL_PATTERN), row["Weapon"])
    if not category and not row.has_value("Capacity", "Feed"):
        title_category = infer_title_category(row)
        category = "blade" if title_category == "melee" else title_category  # thrown, if it has a range
    if not is_export:
        range_unit = next((distance.unit for distance in parse_distances(row["Range"], "yards")), "yards")
        infer_blast(row, _BLAST_QUALITY, range_unit, "feet")
        _convert_category_cells(row, category)
    _convert_distances(row)
    convert_qualities(row)
    try:
        attributes = parse_attributes(row["Attributes"])
    except ParseError:
        return  # reported when the row is parsed
    # An export states every attribute, and an update of other columns leaves them unchanged.
    may_infer = not is_export and (not row.existing_cells or bool({"Range", "Attributes"} & row.cells.keys()))
    if (
        "Ranged" not in attributes.tags
        and may_infer
        and (reason := _explain_ranged(row, attributes, category))
    ):
        add_attributes(row, reason, "Ranged")
    elif "Ranged" not in attributes.tags:
        _apply_melee_defaults(row, attributes)
        return
    _apply_ranged_defaults(row, category)


def _convert_category_cells(row: RowConverter, category: str | None) -> None:
    """Convert the Skill and Range values whose meaning depends on `category`."""
    if category in SKILLS_AND_RANGES and row.has_value("Skill") and row.match_cell("Skill", _CLASS_NAME):
        row.convert_with_note("Skill", SKILLS_AND_RANGES[category][0], "a weapon class into its skill")
    if category in ("melee", "blade") and has_reach_range(row):
        row.convert_with_note("Range", "Close", "it is the reach of a melee weapon")
    elif category == "thrown" and row.match_cell("Range", "0"):
        row.convert_cell("Range", "Near", "the usual range of a thrown weapon")


def _convert_distances(row: RowConverter) -> None:
    if distances := parse_distances(row["Range"], "feet"):
        feet = max(distance.round_to_unit("feet") for distance in distances)
        level = next((name for name, limit in DEFAULT_RANGE_FEET.items() if feet <= limit), "Distant")
        longest = "the longest range, in " if len(distances) > 1 else ""
        row.convert_cell("Range", level, f"{longest}{distances[-1].unit} into a range level")
    for level, pattern in RANGE_NAME_PATTERNS.items():
        if row.match_cell("Range", pattern):
            row.convert_cell("Range", level, "the nearest range level")
    if (blast := parse_distance(row["Blast"], "feet")) and blast.unit != "feet":
        row.convert_cell("Blast", str(blast.round_to_unit("feet")), f"{blast.unit} into feet")


def _explain_ranged(row: RowConverter, attributes: Attributes, category: str | None) -> str:
    """Return why a weapon without the Ranged attribute is ranged, or "" if it is a melee weapon."""
    if category == "melee":
        return ""
    if row.match_cell("Range", "close|melee"):
        return "it is a firearm" if category in ("pistol", "shotgun", "rifle", "heavy") else ""
    if not is_empty(row["Range"]):
        return "its range is beyond Close"
    if attributes.capacity or {"SS", "SA", "FA"} & {*attributes.tags} or row.has_value("Capacity", "Feed"):
        return "it holds rounds"
    return "going by its name or skill" if category and category != "blade" else ""


def _apply_melee_defaults(row: RowConverter, attributes: Attributes) -> None:
    has_long_range = row.match_cell("Range", "near|med(?:ium)?|far|distant")
    if has_long_range or attributes.capacity or {"SS", "SA", "FA"} & {*attributes.tags}:
        row.notices.append(RowNotice("Attributes", "without Ranged, this is a melee weapon.", False))
    row.set_default("Skill", "Melee", "it is not Ranged")
    row.set_default("Range", "Close", "it is not Ranged", is_conversion="Attributes" not in row.cells)


def _apply_ranged_defaults(row: RowConverter, category: str | None) -> None:
    skill, range_level = SKILLS_AND_RANGES.get(category or "", ("Rifles", "Medium"))
    holds_rounds = row.has_value("Capacity") and not row.match_cell("Capacity", "1")
    feed = row.infer_from_name(FEED_NAME_PATTERNS)
    if not holds_rounds and (category == "blade" or "thrown" in (category, infer_category(row["Weapon"]))):
        feed = "thrown"
    row.set_default("Feed", feed or "magazine", "going by its name" if feed else "the usual feed")
    row.set_default("Skill", skill, "going by its name" if category else "the usual skill")
    row.set_default("Range", range_level, "the usual range of its kind", is_conversion=True)
    convert_rate_of_fire(row)
    if row.has_value("Capacity"):
        if not (
            capacity := re.fullmatch(
                r"\(?([1-9][0-9]{0,3})\)?(?: ?(?:round|rd|shot)s?)?", fold_text(row["Capacity"])
            )
        ):
            row.add_error("Capacity", "Use the number of rounds that it holds.", "Attributes")
            return
        add_attributes(row, "", capacity=int(capacity[1]))
        del row.cells["Capacity"]
    attributes = parse_attributes(row["Attributes"])
    if not attributes.capacity and not {"FA", "Suppress"} & {*attributes.tags}:
        feed = _FEEDS_BY_SPELLING.get(strip_to_alphanumeric(row["Feed"]), "")
        if feed in DEFAULT_CAPACITY:
            add_attributes(row, "the default capacity for its feed", capacity=DEFAULT_CAPACITY[feed])


def convert_armour_row(row: RowConverter) -> None:
    grade = row.infer_from_name(GRADE_NAME_PATTERNS, "Armour")
    row.set_default(
        "Grade", grade or "Medium", "going by its name" if grade else "the usual grade", is_conversion=True
    )
