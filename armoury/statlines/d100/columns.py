"""The columns of Percentile statlines."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from armoury.statlines.d100.armour_conversions import convert_armour_row
from armoury.statlines.d100.notation import (
    FIREARM_HEADINGS,
    INAPPLICABLE_HEADINGS,
    parse_capacity,
    parse_modes,
    parse_reload,
)
from armoury.statlines.d100.profiles import NO_CAPACITY, Ammunition, Armour, Gear, Modes, Reload, Weapon
from armoury.statlines.d100.weapon_conversions import convert_weapon_row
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
    CellError,
    Column,
    Layout,
    StatlineError,
    StatlineSystem,
    validate_smoke,
)
from armoury.statlines.rate_of_fire import MODE_HEADINGS, RATE_SYNONYMS
from armoury.statlines.values import (
    create_integer_parser,
    create_normalizing_parser,
    fold_text,
    is_empty,
    parse_line,
)

TYPES = {"Pistol": "Pistols", "Basic": "Basic weapon", "Heavy": "Heavy weapon"}
RELOAD_KINDS = {"magazine": "Magazine", "loose": "Loose rounds", "recharge": "Recharge", "never": "One-shot"}

ENCUMBRANCE = Column(
    "Enc.",
    "encumbrance",
    create_integer_parser(0, 10_000),
    "a whole number",
    synonyms="Encumbrance,Encumb,Encum",
    sort_key=float,
)
OPTIONAL_ENCUMBRANCE = replace(ENCUMBRANCE, required=False, default=0, default_description="0")


def _create_range_column(heading: str, minimum: int, synonyms: str) -> Column:
    return Column(
        heading,
        heading.lower(),
        create_integer_parser(minimum, 100_000, UNITS["yards"]),
        "a whole number of yards",
        synonyms=f"{heading} range,Range {heading},{heading} rng,{synonyms}",
        default_description="R/2, R and 2R from one Range R; otherwise from the type",
        applies_to=lambda weapon: not weapon.is_melee,
        unit="yards",
        sort_key=float,
    )


def _create_location_column(heading: str, synonyms: str) -> Column:
    return Column(
        heading,
        heading.lower(),
        create_integer_parser(0, 1000),
        "a whole number of armour points",
        required=False,
        default=0,
        default_description="from AP and Locations; otherwise 0",
        synonyms=f"{heading} AP,AP {heading},{heading} armour,{heading} armor,{synonyms}",
        sort_key=float,
    )


def _list_mode_names(modes: Modes) -> list[str]:
    modes_by_name = {"Single": modes.single, "Semi-auto": modes.semi, "Full auto": modes.full}
    return [name for name, mode in modes_by_name.items() if mode]


def _get_implied_weapon_values(cells: Mapping[str, str]) -> Mapping[str, Any]:
    """Return the values that the type Melee or Thrown determines. Raise if their cells are filled."""
    weapon_type = fold_text(cells.get("Type", "")).capitalize()
    if weapon_type not in INAPPLICABLE_HEADINGS:
        return {}
    filled = {heading for heading, text in cells.items() if not is_empty(text)}
    if filled >= FIREARM_HEADINGS:
        return {}  # a firearm whose house-rule type has that name
    if surplus := [heading for heading in INAPPLICABLE_HEADINGS[weapon_type] if heading in filled]:
        hint = f"Leave it empty for a weapon of type {weapon_type}."
        raise StatlineError([CellError(heading, cells[heading], hint) for heading in surplus])
    values = {"type": weapon_type, "capacity": NO_CAPACITY, "reload": Reload("never")}
    if weapon_type == "Melee":
        return values | {"short": 0, "medium": 0, "long": 0, "modes": Modes()}
    return values if "Mode" in filled else values | {"modes": Modes(single=True)}


def _validate_weapon(weapon: Weapon) -> Iterator[tuple[str, str]]:
    yield from validate_smoke(weapon.smoke, weapon.blast, weapon.damage)
    if (weapon.blast or weapon.is_thrown) and (weapon.modes.semi or weapon.modes.full):
        yield "Mode", "A thrown weapon, or one with a Blast, has only the mode Single."
    if weapon.medium < weapon.short:
        yield "Medium", f"Medium range reaches at least as far as short range ({weapon.short})."
    if weapon.long < weapon.medium:
        yield "Long", f"Long range reaches at least as far as medium range ({weapon.medium})."
    if not weapon.ammo and weapon.reload.kind in ("magazine", "loose"):
        yield "Ammo", "Name the ammunition that this weapon is reloaded with."


WEAPON = Layout(
    Weapon,
    (
        WEAPON_NAME,
        Column(
            "Type",
            "type",
            create_normalizing_parser(TYPES),
            "Pistol, Basic, Heavy, Thrown, Melee (only Damage and Enc.) or a type from your house rules",
            default_description="from the name and the range; otherwise Basic",
            synonyms="Class,Category,Weapon type,Weapon class",
            suggestions=(*TYPES, "Thrown", "Melee"),
            facets=lambda name: [name],
        ),
        _create_range_column("Short", 0, "S,SR"),
        _create_range_column("Medium", 0, "M,MR,Med,Med range"),
        _create_range_column("Long", 1, "L,LR"),
        Column(
            "Mode",
            "modes",
            parse_modes,
            "one or more of Single, Semi-auto (4), Semi-auto (2/6) and Full auto (10)",
            default_description="Single",
            applies_to=lambda weapon: not weapon.is_melee,
            synonyms=RATE_SYNONYMS,
            suggestions=("Single", "Single, Semi-auto (2/6)", "Single, Semi-auto (2/6), Full auto (10)"),
            sort_key=lambda modes: max(burst.maximum if burst else 1 for burst in (modes.semi, modes.full)),
            facets=_list_mode_names,
            is_wide=True,
        ),
        DAMAGE,
        Column(
            "Cap.",
            "capacity",
            parse_capacity,
            "the rounds in a magazine, such as 30, or (8) for rounds loaded straight into the weapon",
            default_description="10 for a Pistol or Heavy, otherwise 20",
            applies_to=lambda weapon: weapon.has_capacity,
            synonyms=f"Capacity,{CAPACITY_SYNONYMS}",
            sort_key=lambda capacity: capacity.rounds,
        ),
        Column(
            "Ammo",
            "ammo",
            parse_line,
            "the name of its ammunition",
            required=False,
            default="",
            default_description="ammunition named after the weapon",
            synonyms=AMMO_SYNONYMS,
        ),
        Column(
            "Reload",
            "reload",
            parse_reload,
            "2 for actions to change a magazine, (2) for loose rounds an action, _2_ for rounds to recharge, "
            "or X for a one-shot weapon",
            default_description="2",
            applies_to=lambda weapon: weapon.has_capacity,
            synonyms="Rld,Reload time,Reload actions,Reload value",
            long_formatter=lambda reload: (
                f"{reload.amount} (recharge)" if reload.kind == "recharge" else str(reload)
            ),
            sort_key=lambda reload: reload.amount,
            facets=lambda reload: [RELOAD_KINDS[reload.kind]],
        ),
        replace(ENCUMBRANCE, default_description="Thrown 5, Melee 10, Pistol 15, Heavy 55, otherwise 30"),
        NOTES,
        # After Notes, because a table with no header is read by position.
        Column(
            "Blast",
            "blast",
            lambda text: create_integer_parser(0, 10_000, UNITS["yards"])(text) or None,
            "the blast radius in yards, or nothing",
            required=False,
            default_description="no blast",
            is_exported_if_empty=False,
            synonyms="Blast radius,Radius,AoE,Area of effect",
            unit="yards",
            sort_key=float,
        ),
        SMOKE,
    ),
    summary_templates=(
        "{type}",
        "{short}/{medium}/{long} yd",
        "{modes}",
        "{damage}",
        "Blast {blast} yd",
        "{smoke}",
        "Cap. {capacity}",
        "{ammo}",
        "Reload {reload}",
        "Enc. {encumbrance}",
    ),
    validator=_validate_weapon,
    get_implied_values=_get_implied_weapon_values,
    converter=convert_weapon_row,
    foreign_headings={"Range": f"Range S/M/L,{RANGE_SYNONYMS}", **MODE_HEADINGS},
)

ARMOUR = Layout(
    Armour,
    (
        ARMOUR_NAME,
        _create_location_column("Head", ""),
        _create_location_column("Torso", "Body,Chest,Part body"),
        _create_location_column("Arms", "Arm"),
        _create_location_column("Legs", "Leg"),
        replace(ENCUMBRANCE, default_description="10"),
        NOTES,
    ),
    summary_templates=("Head {head}", "Torso {torso}", "Arms {arms}", "Legs {legs}", "Enc. {encumbrance}"),
    converter=convert_armour_row,
    foreign_headings={
        "AP": "Armour points,Armor points,APs,SP,Stopping power,Protection,Armour rating,Armor rating,"
        "Armour value,Armor value,AV,DR,Soak",
        "Locations": "Location,Locations covered,Location covered,Covers,Coverage,Covered,Area covered",
    },
)

SYSTEM = StatlineSystem(
    "d100",
    "Percentile (D100)",
    {
        "weapon": WEAPON,
        "armour": ARMOUR,
        "ammunition": Layout(
            Ammunition,
            (
                AMMUNITION_NAME,
                NOTES,
                replace(
                    OPTIONAL_ENCUMBRANCE,
                    format_description="a whole number for each spare magazine, or nothing",
                    applies_to=lambda ammunition: ammunition.encumbrance > 0,
                    is_exported_if_empty=False,
                ),
            ),
            summary_templates=("Enc. {encumbrance}",),
        ),
        "gear": Layout(
            Gear,
            (GEAR_NAME, OPTIONAL_ENCUMBRANCE, NOTES),
            summary_templates=("Enc. {encumbrance}",),
        ),
    },
)
