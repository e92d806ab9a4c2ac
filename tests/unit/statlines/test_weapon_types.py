"""Melee, thrown, blast and smoke weapons, and ammunition with an Encumbrance."""

import msgspec
import pytest

from armoury import statlines
from armoury.statlines import StatlineError, d100
from tests.support.armoury_samples import CARBINE, HEADER, QUAY_PISTOL

CLUB = {"Weapon": "Club", "Type": "melee", "Damage": "D6", "Enc.": "8"}
GRENADE = CLUB | {"Type": "Thrown", "Short": "5", "Medium": "10", "Long": "20", "Blast": "3"}
SMOKE = {"Damage": "0", "Blast": "4", "Smoke": "yes"}


@pytest.mark.parametrize(
    ("system", "kind", "cells", "expected_summary"),
    [
        ("d100", "weapon", CLUB, "Melee · D6 · Enc. 8"),
        ("d100", "weapon", GRENADE, "Thrown · 5/10/20 yd · Single · D6 · Blast 3 yd · Enc. 8"),
        (
            "d100",
            "weapon",
            GRENADE | SMOKE,
            "Thrown · 5/10/20 yd · Single · 0 · Blast 4 yd · leaves smoke · Enc. 8",
        ),
        ("d100", "ammunition", {"Ammunition": "Shell", "Enc.": "3"}, "Enc. 3"),
        ("d100", "ammunition", {"Ammunition": "Shell"}, ""),
        (
            "d6",
            "weapon",
            CARBINE | SMOKE | {"Attributes": "Ranged", "Feed": "thrown"},
            "Rifles · Far range · 0 · Ranged · thrown · Blast 4 ft · leaves smoke",
        ),
    ],
)
def test_profile_round_trips(system, kind, cells, expected_summary):
    layout = statlines.get_layout(system, kind)
    profile = layout.parse_cells(cells)
    assert layout.format_summary(profile) == expected_summary
    assert layout.parse_cells(dict(zip(*layout.format_table([profile]), strict=True))) == profile


@pytest.mark.parametrize(
    ("cells", "column"),
    [
        (CLUB | {"Long": "3"}, "Long"),
        (CLUB | {"Blast": "3"}, "Blast"),
        (GRENADE | {"Cap.": "3"}, "Cap."),
        (GRENADE | {"Mode": "Semi-auto (2)", "Blast": ""}, "Mode"),
        (QUAY_PISTOL | {"Mode": "Full auto (5)", "Blast": "2"}, "Mode"),
        (GRENADE | {"Smoke": "Yes"}, "Damage"),
        (GRENADE | SMOKE | {"Blast": ""}, "Blast"),
    ],
)
def test_contradictory_cell_is_an_error(cells, column):
    with pytest.raises(StatlineError) as exception_info:
        statlines.parse_statline("d100", "weapon", cells)
    assert [error.column for error in exception_info.value.errors] == [column]


@pytest.mark.parametrize("weapon_type", ["Pistol", "Melee", "thrown"])
def test_format_1_profile_decodes_and_exports_unchanged(weapon_type):
    layout = statlines.get_layout("d100", "weapon")
    cells = QUAY_PISTOL | {"Type": weapon_type}
    data = msgspec.to_builtins(layout.parse_cells(cells))
    del data["blast"], data["smoke"]
    profile = msgspec.convert(data, d100.Weapon)
    assert not profile.is_melee
    assert not profile.is_thrown
    assert layout.format_table([profile]) == [HEADER.split(","), list(cells.values())]


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_every_column_but_name_and_damage_describes_its_default(system):
    for layout in statlines.SYSTEMS[system].layouts.values():
        assert {column.field for column in layout.columns if not column.default_description} <= {
            "name",
            "damage",
        }
