"""Invented rows in the notations of related games."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from armoury import statlines
from armoury.statlines import StatlineError
from armoury.statlines.row_conversion import RowConverter
from tests.support.armoury_import import build_plan, parse_cells

WEAPON = {"Name": "Stoat", "Damage": "2d6", "Range": "12/24/48"}


def build_tsv(cells):
    return "\t".join(cells) + "\n" + "\t".join(cells.values())


def parse_weapon(system, overrides):
    [cells] = parse_cells(build_tsv(WEAPON | overrides), system)
    return cells


@pytest.mark.parametrize(
    ("text", "damage", "notes"),
    [
        ("3d6AP", "3D6", "Damage note: AP"),
        ("1d10+4† I", "D10+4", "Footnotes: Damage †\nDamage type: I"),
        ("2d8*", "2D8", "Footnotes: Damage *"),
        ("1d8 piercing", "D8", "Damage type: Piercing"),
        ("3D-3", "3D6-3", "Original damage: 3D-3"),
        ("2W6+1", "2D6+1", "Original damage: 2W6+1"),
        ("Str+d6", "D6", "Original damage: Str+d6"),
        ("1D4+2+half DB", "D4+2", "Original damage: 1D4+2+half DB"),
        ("1D10+1D6+3", "D10+6", "Original damage: 1D10+1D6+3"),
        ("4D6/2D6/1D6", "4D6", "Damage note: /2D6/1D6"),
        ("1-3d6", "3D6", "Original damage: 1-3d6"),
        ("+3", "3", "Original damage: +3"),
        ("7P", "7", "Damage note: P"),
    ],
)
@pytest.mark.parametrize("system", ["d100", "d6"])
def test_damage_is_converted_and_reported(system, text, damage, notes):
    cells = parse_weapon(system, {"Damage": text})
    assert (cells["Damage"], cells["Notes"]) == (damage, notes)
    [row] = build_plan(build_tsv(WEAPON | {"Damage": text}), system).rows
    assert any(notice.column == "Damage" and notice.is_conversion for notice in row.notices)


@pytest.mark.parametrize(
    "text",
    [
        "2d6x10",
        "1d6*10",
        "1d6 × 10",
        "1d6/2",
        "2DD",
        "10%",
        "2.5",
        "3 Feb",
        "2-Jun",
        "Str",
        "2020-02-06",
        "2-12",
    ],
)
def test_ambiguous_damage_is_an_error(text):
    [row] = build_plan(build_tsv(WEAPON | {"Damage": text})).rows
    assert [(error.column, error.value) for error in row.errors] == [("Damage", text)]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"ROF": "1"}, {"Mode": "Single", "Reload": "2"}),
        ({"ROF": "3"}, {"Mode": "Single, Semi-auto (3)"}),
        ({"ROF": "2.0"}, {"Mode": "Single, Semi-auto (2)"}),
        ({"ROF": "25"}, {"Mode": "Single, Full auto (25)"}),
        ({"ROF": "2/3/25"}, {"Mode": "Single, Semi-auto (3), Full auto (25)"}),
        ({"Uses per round": "1 (2) or full auto"}, {"Mode": "Single, Semi-auto (2), Full auto (10)"}),
        ({"Uses per round": "1/4"}, {"Mode": "Single"}),
        ({"Mode": "SA/BF/FA"}, {"Mode": "Single, Semi-auto (3), Full auto (10)"}),
        ({"Damage": "2d6+1(9mm)"}, {"Damage": "2D6+1", "Ammo": "9mm"}),
        ({"Ammo": "6"}, {"Cap.": "6", "Ammo": "Stoat ammunition"}),
        ({"Shots": "20/30"}, {"Cap.": "20", "Notes": "Original cap: 20/30"}),
        ({"Shots": "7+1"}, {"Cap.": "7"}),
        ({"Rld": "2Full"}, {"Reload": "4"}),
        ({"Type": "RIF"}, {"Type": "Basic"}),
        ({"Type": "P"}, {"Type": "Pistol"}),
        ({"Type": "las", "Class": "pistol"}, {"Type": "Pistol"}),
        ({"Type": "Beamer"}, {"Type": "Beamer"}),
        ({"Range": "20/60"}, {"Short": "10", "Medium": "20", "Long": "60"}),
        ({"Range": "1,000 yards"}, {"Medium": "1000"}),
        ({"Range": "Long"}, {"Short": "50", "Medium": "100", "Long": "200"}),
        ({"Range": "Touch"}, {"Type": "Melee", "Long": "", "Notes": "Range: Touch"}),
        ({"Range": "—", "Name": "Stoat rifle"}, {"Type": "Basic", "Long": "100"}),
        (
            {"Range": "SB×3", "Special": "Blast (4)"},
            {"Type": "Thrown", "Long": "20", "Blast": "4", "Cap.": ""},
        ),
        ({"Class": "Thrown", "Damage": "—", "Special": "Smoke (3)"}, {"Damage": "0", "Smoke": "Yes"}),
        ({"Name": "Grenade launcher", "Clip": "6"}, {"Type": "Heavy", "Cap.": "6"}),
        ({"Name": "Throwing knife"}, {"Type": "Thrown"}),
    ],
)
def test_d100_weapon_is_converted(overrides, expected):
    assert parse_weapon("d100", overrides).items() >= expected.items()


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"Range": "25m", "Shots": "9"}, {"Range": "Medium", "Attributes": "Ranged, Reload 9"}),
        ({"Range": "Short"}, {"Range": "Near", "Attributes": "Ranged, Reload 10"}),
        ({"Range": "Long"}, {"Range": "Far"}),
        ({"Range": "Extreme"}, {"Range": "Distant"}),
        ({"Range": "Engaged"}, {"Range": "Close", "Attributes": "", "Skill": "Melee"}),
        ({"Range": "Short", "Skill": "Melee"}, {"Attributes": "", "Feed": ""}),
        ({"Name": "Frag grenade", "Range": "Short"}, {"Feed": "thrown", "Skill": "Throwing"}),
        (
            {"Special": "Auto-fire, Pierce 2, Steady 1, Stun"},
            {"Attributes": "Ranged, FA, AP, Stun", "Notes": "Qualities: Auto-fire, Pierce 2, Steady 1"},
        ),
        ({"RoF": "S/3/10", "Clip": "30", "Reload": "Full"}, {"Attributes": "Ranged, SA, FA, Reload 30"}),
    ],
)
def test_d6_weapon_is_converted(overrides, expected):
    assert parse_weapon("d6", overrides).items() >= expected.items()


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_name_and_damage_suffice_and_defaults_need_confirmation(system):
    [row] = build_plan("Name,Damage\nStoat pistol,2d6", system).rows
    assert "Pistol" in row.summary
    assert row.is_converted


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Name": "Jack", "Coverage": "Torso Arms", "SP": "4"}, ["0", "4", "4", "0"]),
        ({"Name": "Jack", "Coverage": "Whole body", "SP": "4†"}, ["4", "4", "4", "4"]),
        ({"Name": "Jack", "SP": "4"}, ["0", "4", "0", "0"]),
        ({"Name": "Tin helmet", "SP": "+2"}, ["2", "0", "0", "0"]),
    ],
)
def test_armour_points_are_assigned_to_locations(cells, expected):
    [actual] = parse_cells(build_tsv(cells))
    assert [actual[location] for location in ("Head", "Torso", "Arms", "Legs")] == expected


def test_long_description_is_shortened_and_reported():
    [row] = build_plan(build_tsv(WEAPON | {"Description": "word " * 900, "Cost": "40"})).rows
    assert row.profile.notes.endswith("…\nCost: 40")
    assert any("shortened" in notice.text for notice in row.notices)


TOKENS = [
    *"0123456789dDsx/-+()†*,. ",
    "10",
    "999",
    "m",
    "km",
    "SB",
    "Full",
    "auto",
    "melee",
    "thrown",
    "Reload ",
    "Ranged",
    "grenade",
    "Blast (3)",
    "Smoke (2)",
    "½",
    "²",
    "٣",
]


@pytest.mark.parametrize("kind", ["weapon", "armour"])
@pytest.mark.parametrize("system", ["d100", "d6"])
@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data())
def test_arbitrary_row_converts_to_a_valid_profile_or_errors(system, kind, data):
    layout = statlines.get_layout(system, kind)
    texts = st.lists(st.sampled_from(TOKENS), max_size=5).map("".join)
    headings = st.sampled_from([*layout.headings, *layout.foreign_headings])
    cells = {layout.headings[0]: "Stoat", "Damage": "2d6"} | data.draw(
        st.dictionaries(headings, texts, max_size=4)
    )
    row = RowConverter(cells, extra_notes={"Special": data.draw(texts)})
    layout.converter(row)
    try:
        profile = layout.parse_cells(row.cells)
    except StatlineError:
        return
    assert layout.parse_cells(layout.format_cells(profile)) == profile
