"""The columns of Pool statlines."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from armoury.statlines.d6.conversions import convert_armour_row, convert_weapon_row
from armoury.statlines.d6.notation import ACCEPTED_ATTRIBUTES_TEXT, FEEDS, parse_attributes
from armoury.statlines.d6.profiles import Ammunition, Armour, Attributes, Gear, Weapon
from armoury.statlines.distances import UNITS
from armoury.statlines.layout import (
    AMMO_SYNONYMS,
    AMMUNITION_NAME,
    ARMOUR_NAME,
    CAPACITY_SYNONYMS,
    DAMAGE,
    GEAR_NAME,
    NOTES,
    RANGE_SYNONYMS,
    SMOKE,
    WEAPON_NAME,
    Column,
    Layout,
    StatlineSystem,
    validate_smoke,
)
from armoury.statlines.rate_of_fire import MODE_HEADINGS, RATE_SYNONYMS
from armoury.statlines.values import (
    create_choice_parser,
    create_integer_parser,
    create_normalizing_parser,
    parse_line,
)

SKILLS = dict.fromkeys(["Pistols", "Rifles", "Shotguns", "Heavy weapons", "Bows", "Throwing", "Melee"], "")
RANGES = {"close": "Melee", "near": "", "medium": "Med", "far": "", "distant": ""}
GRADES = {grade: f"{grade} armour,{grade} armor" for grade in ("light", "medium", "heavy")}
SIZES = {"small": "Sm", "normal": "", "large": "Lg"}


def _create_choice_column(
    heading: str,
    synonyms_by_value: Mapping[str, str],
    synonyms: str,
    default_description: str,
    *,
    capitalize: bool = True,
) -> Column:
    formatter = str.capitalize if capitalize else str
    *leading, last = names = tuple(map(formatter, synonyms_by_value))
    return Column(
        heading,
        heading.lower(),
        create_choice_parser(synonyms_by_value),
        f"{', '.join(leading)} or {last}",
        formatter=formatter,
        default_description=default_description,
        synonyms=synonyms,
        suggestions=names,
        sort_key=list(synonyms_by_value).index,
        facets=lambda value: [value.capitalize()],
    )


def _validate_weapon(weapon: Weapon) -> Iterator[tuple[str, str]]:
    yield from validate_smoke(weapon.smoke, weapon.blast, weapon.damage)
    tags = set(weapon.attributes.tags)
    if {"1H", "2H"} <= tags:
        yield "Attributes", "A weapon is 1H or 2H, not both."
    if "Ranged" not in tags:
        return
    counts_rounds = weapon.feed in ("magazine", "revolver", "loose", "belt") and not tags & {"FA", "Suppress"}
    if not weapon.feed:
        yield "Feed", f"A Ranged weapon is fed by one of: {', '.join(FEEDS)}."
    elif counts_rounds and not weapon.attributes.capacity:
        yield "Attributes", "Say how many rounds it holds, such as Reload 15."


WEAPON = Layout(
    Weapon,
    (
        WEAPON_NAME,
        Column(
            "Skill",
            "skill",
            create_normalizing_parser(SKILLS),
            "the skill that adds a die, such as Pistols",
            default_description="from the name; otherwise Rifles, or Melee if it is not Ranged",
            synonyms="Skills,Weapon skill,Skill used,Skill key,"
            "Skill name,Skill value,Class,Category,Type,Weapon type",
            suggestions=tuple(SKILLS),
            facets=lambda name: [name],
        ),
        _create_choice_column(
            "Range",
            RANGES,
            f"Range level,{RANGE_SYNONYMS},Long range,Long",
            "from the skill; Close if it is not Ranged",
        ),
        DAMAGE,
        Column(
            "Attributes",
            "attributes",
            parse_attributes,
            ACCEPTED_ATTRIBUTES_TEXT,
            required=False,
            default=Attributes(),
            default_description="Ranged if the range is beyond Close, with a Reload from the feed",
            synonyms="Attribute,Weapon attributes,Attr,Attrs,Tags,Traits,Properties,Qualities,"
            "Special,Specials,Special rules,Special qualities",
            facets=lambda attributes: attributes.tags,
            is_wide=True,
        ),
        replace(
            _create_choice_column(
                "Feed",
                FEEDS,
                "Feed type,Loading,Fed by",
                "from the name; otherwise magazine",
                capitalize=False,
            ),
            required=False,
        ),
        Column(
            "Blast",
            "blast",
            lambda text: create_integer_parser(0, 10_000, UNITS["feet"])(text) or None,
            "the blast radius in feet, or nothing",
            required=False,
            default_description="no blast",
            synonyms="Blast radius,Radius,AoE,Area,Area of effect",
            unit="feet",
            sort_key=float,
        ),
        Column(
            "Ammo",
            "ammo",
            parse_line,
            "the name of its ammunition, or nothing if only its own rounds fit",
            required=False,
            default="",
            default_description="only its own rounds fit",
            synonyms=AMMO_SYNONYMS,
        ),
        NOTES,
        SMOKE,  # after Notes, because a table with no header is read by position
    ),
    summary_templates=(
        "{skill}",
        "{range} range",
        "{damage}",
        "{attributes}",
        "{feed}",
        "Blast {blast} ft",
        "{smoke}",
        "{ammo}",
    ),
    validator=_validate_weapon,
    converter=convert_weapon_row,
    foreign_headings={
        "Capacity": f"Cap,{CAPACITY_SYNONYMS},Reload",
        "Rate of fire": f"Mode,{RATE_SYNONYMS}",
        **MODE_HEADINGS,
    },
)

SYSTEM = StatlineSystem(
    "d6",
    "Pool (D6)",
    {
        "weapon": WEAPON,
        "armour": Layout(
            Armour,
            (
                ARMOUR_NAME,
                _create_choice_column(
                    "Grade",
                    GRADES,
                    "Type,Class,Category,Rating,Armour type,Armor type",
                    "from the name; otherwise Medium",
                ),
                NOTES,
            ),
            summary_templates=("{grade} armour",),
            converter=convert_armour_row,
        ),
        "ammunition": Layout(Ammunition, (AMMUNITION_NAME, NOTES)),
        "gear": Layout(
            Gear,
            (
                GEAR_NAME,
                replace(
                    _create_choice_column("Size", SIZES, "Bulk", "Normal"), required=False, default="normal"
                ),
                NOTES,
            ),
            summary_templates=("{size} item",),
        ),
    },
)
