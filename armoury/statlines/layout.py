"""The statline schema shared by forms, admin, import, export and the item browser."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import Formatter
from typing import Any, NamedTuple

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.profile import Kind, Profile
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import ParseError, create_choice_parser, is_empty, parse_line, parse_paragraphs

MAX_CELL_LENGTH = 10_000


class CellError(NamedTuple):
    column: str
    value: str
    hint: str

    @property
    def message(self) -> str:
        if is_empty(self.value):
            return f"A value is needed. {self.hint}"
        truncated = self.value if len(self.value) <= 60 else f"{self.value[:60]}…"
        return f"“{' '.join(truncated.split())}” is not accepted. {self.hint}"

    def __str__(self) -> str:
        return f"{self.column}: {self.message}"


class StatlineError(ValueError):
    def __init__(self, errors: Sequence[CellError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors


@dataclass(frozen=True)
class Column:
    heading: str
    field: str
    parser: Callable[[str], Any]
    format_description: str
    formatter: Callable[[Any], str] = str
    long_formatter: Callable[[Any], str] | None = None  # overrides `formatter` for display
    required: bool = True  # an empty optional cell parses as `default`
    default: Any = None
    default_description: str = ""  # what an import assumes without this column; empty if it assumes nothing
    applies_to: Callable[[Any], bool] | None = None  # the cell is empty for a profile that fails this
    is_exported_if_empty: bool = True  # false for a column that few items use
    synonyms: str = ""  # other headings, comma-separated
    unit: str = ""
    is_wide: bool = False  # spans the full width of a form or card
    suggestions: tuple[str, ...] = ()
    sort_key: Callable[[Any], float] | None = None  # None sorts by the formatted text
    facets: Callable[[Any], Iterable[str]] | None = None  # the values that the browser filters by

    @property
    def label(self) -> str:
        return f"{self.heading} ({self.unit})" if self.unit else self.heading

    def parse_value(self, text: str) -> Any:
        if len(text) > MAX_CELL_LENGTH:
            raise ParseError(f"Use at most {MAX_CELL_LENGTH:,} characters.")
        if not is_empty(text):
            return self.parser(text)
        if self.required:
            raise ParseError
        return self.default

    def get_value(self, profile: Profile) -> Any:
        """Return None if the column does not apply to `profile`."""
        return getattr(profile, self.field) if not self.applies_to or self.applies_to(profile) else None

    def format_cell(self, profile: Profile) -> str:
        value = self.get_value(profile)
        return "" if value is None else self.formatter(value)

    def format_display_text(self, profile: Profile) -> str:
        value = self.get_value(profile)
        return "" if value is None else (self.long_formatter or self.formatter)(value)


@dataclass(frozen=True)
class Layout:
    """The columns of one item kind in one rule system. The first column is the name."""

    profile_type: type[Profile]
    columns: tuple[Column, ...]
    summary_templates: tuple[str, ...] = ()  # format strings over field names
    validator: Callable[[Any], Iterable[tuple[str, str]]] = lambda profile: ()  # yields (heading, hint)
    # Given the cells, returns by field the values that the item's type determines. These are not parsed.
    get_implied_values: Callable[[Mapping[str, str]], Mapping[str, Any]] = lambda cells: {}
    converter: Callable[[RowConverter], None] = lambda converter: None  # mutates an imported row
    foreign_headings: Mapping[str, str] = field(
        default_factory=dict
    )  # heading → synonyms, for `converter` only

    @cached_property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    @cached_property
    def statistics(self) -> list[Column]:
        return [column for column in self.columns if column.field not in Profile.__struct_fields__]

    def parse_cells(self, cells: Mapping[str, str]) -> Profile:
        values, errors = dict(self.get_implied_values(cells)), []
        for column in self.columns:
            if column.field in values:
                continue
            text = cells.get(column.heading, "")
            try:
                values[column.field] = column.parse_value(text)
            except ParseError as error:
                errors.append(
                    CellError(column.heading, text, str(error) or f"Use {column.format_description}.")
                )
        if not errors:
            profile = self.profile_type(**values)
            errors = [
                CellError(heading, cells.get(heading, ""), hint) for heading, hint in self.validator(profile)
            ]
        if errors:
            raise StatlineError(errors)
        return profile

    def format_cells(self, profile: Profile) -> dict[str, str]:
        return {column.heading: column.format_cell(profile) for column in self.columns}

    def format_table(self, profiles: Iterable[Profile]) -> list[list[str]]:
        """Return the header and a row per profile. With no profiles, the header has every column."""
        rows = [self.format_cells(profile) for profile in profiles]
        headings = [
            column.heading
            for column in self.columns
            if column.is_exported_if_empty or not rows or any(row[column.heading] for row in rows)
        ]
        return [headings, *([row[heading] for heading in headings] for row in rows)]

    def format_summary(self, profile: Profile) -> str:
        display_texts = {column.field: column.format_display_text(profile) for column in self.statistics}
        return " · ".join(
            part.format_map(display_texts)
            for part in self.summary_templates
            if all(display_texts[name] for _, name, _, _ in Formatter().parse(part) if name)
        )


@dataclass(frozen=True)
class StatlineSystem:
    key: str
    name: str
    layouts: Mapping[Kind, Layout]


def validate_smoke(smoke: bool, blast: int | None, damage: Dice) -> Iterator[tuple[str, str]]:
    if smoke and not blast:
        yield "Blast", "Give the radius of the smoke."
    if smoke and damage != Dice():
        yield "Damage", "A blast that leaves smoke has Damage 0."


def create_name_column(heading: str, synonyms: str = "") -> Column:
    return Column(
        heading, "name", parse_line, "a name", synonyms=f"{heading} name,Name,Item,Item name,{synonyms}"
    )


NOTES = Column(
    "Notes",
    "notes",
    parse_paragraphs,
    "any text",
    required=False,
    default="",
    default_description="empty",
    synonyms="Note,Description,Comment,Comments,Remarks,Description value,Desc",
)
DAMAGE = Column(
    "Damage",
    "damage",
    parse_dice,
    "dice such as 2D6 or D3+1, or a flat number",
    synonyms="Dam,Dmg,Damage dice,Damage roll,Damage formula,Damage value,Base damage,"
    "Damage base,Damage normal,Range normal damage,Damage parts,DV",
    sort_key=lambda dice: dice.mean,
)
SMOKE = Column(
    "Smoke",
    "smoke",
    create_choice_parser({True: "Yes,Y,X,1,Smoke", False: "No,N,0"}),
    "Yes for a blast with no damage that leaves smoke, or nothing",
    formatter=lambda smoke: "Yes" if smoke else "",
    long_formatter=lambda smoke: "leaves smoke" if smoke else "",
    required=False,
    default=False,
    default_description="no smoke",
    is_exported_if_empty=False,
    suggestions=("Yes",),
)
WEAPON_NAME = create_name_column("Weapon", "Weapons,Gun,Firearm")
ARMOUR_NAME = create_name_column("Armour", "Armor,Armor name,Body armour,Body armor")
AMMUNITION_NAME = create_name_column("Ammunition", "Ammo,Ammo type,Ammunition type")
GEAR_NAME = create_name_column("Gear", "Equipment,Kit")
AMMO_SYNONYMS = "Ammunition,Ammo type,Ammunition type,Calibre,Caliber,Cartridge"
CAPACITY_SYNONYMS = (
    "Clip,Clip size,Clip max,Magazine,Magazine size,Magazine max,Magazine capacity,Mag,Mag size,"
    "Ammo capacity,Ammo max,Max ammo,Shots,Shots max,Rounds,Bullets in gun,Bullets"
)
RANGE_SYNONYMS = "Ranges,Rng,Effective range,Base range,Range normal,Range normal value,Max range"
