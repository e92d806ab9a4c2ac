import pytest

from tests.support.armoury_import import build_plan, parse_cells
from tests.support.armoury_samples import CARBINE, QUAY_PISTOL, WEAPONS

NO_BANDS = dict.fromkeys(["Short", "Medium", "Long"])


def build_tsv(base, overrides):
    """Return a header and one row. An override of None removes the column."""
    cells = {heading: cell for heading, cell in (base | overrides).items() if cell is not None}
    return "\t".join(cells) + "\n" + "\t".join(cells.values())


def plan_row(system, overrides):
    content = build_tsv({"d100": QUAY_PISTOL, "d6": CARBINE}[system], overrides)
    return build_plan(content, system).rows[0], content


@pytest.mark.parametrize(
    ("system", "overrides", "expected"),
    [
        ("d100", {**NO_BANDS, "Range": "50"}, {"Short": "25", "Medium": "50", "Long": "100"}),
        ("d100", {**NO_BANDS, "Range": "40m"}, {"Short": "22", "Medium": "44", "Long": "87"}),
        ("d100", {**NO_BANDS, "Range (m)": "10/20/40"}, {"Short": "11", "Medium": "22", "Long": "44"}),
        ("d100", {"Long": None, "Long range in feet": "120"}, {"Long": "40"}),
        ("d100", {"Mode": "S/2/8"}, {"Mode": "Single, Semi-auto (2), Full auto (8)"}),
        ("d100", {"Mode": "–/–/5"}, {"Mode": "Full auto (5)"}),
        ("d100", {"Reload": "Half"}, {"Reload": "1"}),
        ("d100", {"Reload": "Full"}, {"Reload": "2"}),
        ("d100", {"Reload": "2 Full"}, {"Reload": "4"}),
        ("d100", {"Damage": "1d10+4 R"}, {"Damage": "D10+4", "Notes": "Damage type: R"}),
        ("d100", {"Enc.": None}, {"Enc.": "15"}),
        ("d6", {"Range": "150 ft"}, {"Range": "Far"}),
        ("d6", {"Blast": "5 m"}, {"Blast": "16"}),
    ],
)
def test_conversion_is_reported_and_requires_confirmation(system, overrides, expected):
    row, content = plan_row(system, overrides)
    assert parse_cells(content, system)[0].items() >= expected.items()
    assert row.is_converted
    assert build_plan(content, system).list_importable_rows(with_conversions=False) == []


@pytest.mark.parametrize(
    ("system", "overrides", "expected_text"),
    [
        ("d100", {"Type": None}, "Pistol is assumed"),
        ("d100", {"Type": "—", "Weapon": "Fowling piece"}, "Basic is assumed"),
        ("d100", {"Ammo": None}, "Quay pistol ammunition is assumed"),
        ("d6", {"Feed": None}, "magazine is assumed"),
        ("d6", {"Feed": None, "Weapon": "Old revolver"}, "revolver is assumed"),
        ("d6", {"Attributes": "2H, SA, Reload 10", "Blast": "", "Ammo": ""}, "this is a melee weapon"),
        ("d6", {"Skill": None}, "Rifles is assumed"),
    ],
)
def test_default_value_is_reported(system, overrides, expected_text):
    row, _ = plan_row(system, overrides)
    [notice] = row.notices
    assert expected_text in notice.text
    assert not row.is_converted


def test_three_ranges_in_one_cell_need_no_conversion():
    row, content = plan_row("d100", {**NO_BANDS, "Range": "9/18/40"})
    assert (parse_cells(content), row.notices) == ([QUAY_PISTOL], [])


def test_unused_columns_go_into_the_notes():
    _, content = plan_row("d100", {"Notes": "Rare", "Cost": "40", "AP": "2", "Special": "—"})
    assert parse_cells(content)[0]["Notes"] == "Rare\nCost: 40\nAP: 2"


def test_ap_on_armour_is_armour_points():
    [cells] = parse_cells('Name,Locations covered,AP,Enc\nJack,"Arms, Body",3,8')
    assert list(cells.values()) == ["Jack", "0", "3", "3", "0", "8", ""]


@pytest.mark.parametrize(
    ("system", "overrides", "errors"),
    [
        (
            "d100",
            {**NO_BANDS, "Range": "Yonder", "Damage": None, "Dam": "?"},
            [("Range", "Yonder"), ("Dam", "?")],
        ),
        ("d100", {**NO_BANDS, "Range": "10/20/1950"}, [("Range", "10/20/1950")]),
        ("d100", {"Long": None, "Long (hexes)": "2"}, [("Long (hexes)", "2 hexes")]),
        ("d100", {"Damage": None}, [("Damage", "")]),
        ("d100", {"Notes": "a\tb"}, [("Column 13", "b")]),
    ],
)
def test_errors_use_source_headings(system, overrides, errors):
    row, _ = plan_row(system, overrides)
    assert [(error.column, error.value) for error in row.errors] == errors
    assert (row.status, row.row.location_label) == ("bad", "Row 2")


def test_table_of_other_system_is_not_imported_silently():
    assert build_plan(WEAPONS, "d6").list_importable_rows(with_conversions=False) == []
    assert (
        build_plan("Armour,Grade\nJack,Light\nPlate,Heavy", "d100").list_importable_rows(
            with_conversions=True
        )
        == []
    )


def test_duplicate_name_is_error_only_if_values_differ():
    first = WEAPONS.splitlines()[1]
    *_, same, different = build_plan(f"{WEAPONS}{first}\n{first.replace('2D6', '3D6')}").rows
    assert same.status == "same"
    assert "Row 2 has that name" in different.errors[0].hint
