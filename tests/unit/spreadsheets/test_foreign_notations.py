"""Invented rows whose meaning depends on a unit, another cell or a title."""

import pytest

from tests.support.armoury_import import parse_cells
from tests.unit.spreadsheets.test_foreign_tables import build_tsv, parse_weapon


@pytest.mark.parametrize(
    ("text", "damage"),
    [
        ("4d6 - 3m radius", "4D6"),
        ("4d6-12 yards", "4D6"),
        ("4d6+1 - 10 ft blast", "4D6+1"),
        ("4d6 - 2 rounds", "4D6"),
        ("4d6 - 2", "4D6-2"),
        ("4d6+2 fire", "4D6+2"),
        ("4d6+2 melee", "4D6+2"),
        ("5d8-2d8", "5D8"),
        ("2d6+1-4d6+1", "2D6+1"),
        ("2d10-1d4", "2D10-2"),
    ],
)
@pytest.mark.parametrize("system", ["d100", "d6"])
def test_hyphen_is_a_subtraction_only_before_a_term(system, text, damage):
    assert parse_weapon(system, {"Damage": text})["Damage"] == damage


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"Damage": "4d6 - 10m radius"}, {"Blast": "11"}),
        ({"Shots": "2@"}, {"Cap.": "2", "Notes": "Footnotes: Cap. @"}),
        ({"ROF": "S/B5"}, {"Mode": "Single, Semi-auto (5)"}),
        ({"ROF": "S/B3/A20"}, {"Mode": "Single, Semi-auto (3), Full auto (20)"}),
        ({"ROF": "1(x2)"}, {"Mode": "Single, Semi-auto (2)"}),
        ({"Special": "Auto-fire, Limited Ammo 12"}, {"Mode": "Single, Full auto (10)", "Cap.": "12"}),
        ({"Special": "Auto-fire", "ROF": "1"}, {"Mode": "Single"}),
        ({"Range": "20", "Range long": "70"}, {"Short": "10", "Medium": "20", "Long": "70"}),
        ({"Range": "0", "Range long": "0 "}, {"Type": "Melee"}),
        ({"Special": "Auto 3, Blast 5"}, {"Mode": "Single", "Blast": "5"}),
        ({"Name": "Shockwhip", "Range": "3m"}, {"Type": "Melee"}),
        ({"Name": "Boot knife", "Range": "6m"}, {"Type": "Thrown"}),
    ],
)
def test_d100_weapon_is_converted(overrides, expected):
    assert parse_weapon("d100", overrides).items() >= expected.items()


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"Damage": "4d6 - 10m radius"}, {"Blast": "33"}),
        ({"Special": "Blast (4)"}, {"Blast": "12"}),
        ({"Special": "Blast 4"}, {"Blast": ""}),
        ({"Damage": "—", "Special": "Smoke (3)"}, {"Damage": "0", "Blast": "9", "Smoke": "Yes"}),
        ({"Special": "Limited Ammo 2"}, {"Attributes": "Ranged, Reload 2"}),
        ({"Type": "Melee", "Range": "2m"}, {"Range": "Close", "Attributes": ""}),
        ({"Class": "thrown", "Range": "0"}, {"Skill": "Throwing", "Range": "Near", "Feed": "thrown"}),
        ({"Type": "RIF"}, {"Skill": "Rifles"}),
        ({"Skill": "Gunnery"}, {"Skill": "Gunnery"}),
        ({"Name": "Nail thrower"}, {"Skill": "Rifles", "Feed": "magazine"}),
    ],
)
def test_d6_weapon_is_converted(overrides, expected):
    assert parse_weapon("d6", overrides).items() >= expected.items()


@pytest.mark.parametrize(
    ("title", "weapon_type", "skill"),
    [
        ("Melee weapons", "Melee", "Melee"),
        ("Pistols", "Pistol", "Pistols"),
        ("Pistols and rifles", "Basic", "Melee"),
    ],
)
@pytest.mark.parametrize(
    "template",
    [
        "## {}\n\n| Name | Damage | Cost |\n|-|-|-|\n| Stoat | 2d6 | 5 |",
        "Name,Damage,Cost\n{},,\nStoat,2d6,5",
    ],
)
def test_title_gives_the_category(template, title, weapon_type, skill):
    assert parse_cells(template.format(title), "d100")[0]["Type"] == weapon_type
    assert parse_cells(template.format(title), "d6")[0]["Skill"] == skill


def test_capacity_takes_precedence_over_a_melee_title():
    table = "Name,Damage,Shots\nMelee weapons,,\nStoat,2d6,8"
    assert parse_cells(table, "d100")[0]["Type"] == "Basic"
    assert parse_cells(table, "d6")[0]["Attributes"] == "Ranged, Reload 8"


@pytest.mark.parametrize(
    ("coverage", "points", "expected"),
    [
        ("Torso/Arms", "9/3", ["0", "9", "3", "0"]),
        ("Torso Limbs/Head", "7/11(h)", ["11", "7", "7", "7"]),
        ("Torso/Arms/Legs", "9/3/5", ["0", "9", "3", "5"]),
        ("Torso/Arms", "9", ["0", "9", "9", "0"]),
        ("Elbows, knees", "2", ["0", "0", "2", "2"]),
    ],
)
def test_armour_points_are_paired_with_locations(coverage, points, expected):
    [actual] = parse_cells(build_tsv({"Name": "Jack", "Coverage": coverage, "SP": points}))
    assert [actual[location] for location in ("Head", "Torso", "Arms", "Legs")] == expected
