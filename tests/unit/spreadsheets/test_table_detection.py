import pytest

from armoury.import_export import read_contents
from armoury.spreadsheets.headings import TO_NOTES
from armoury.spreadsheets.plan_report import describe_inferences
from armoury.spreadsheets.rows import SpreadsheetError
from armoury.spreadsheets.sections import NO_HEADER
from tests.support.armoury_import import build_plan, parse_cells

POOL_HEADER = "Weapon,Skill,Range,Damage,Attributes,Feed\n"


def find_sections(text, system="d100"):
    return read_contents(text.encode(), system).sections


@pytest.mark.parametrize(
    ("system", "text", "kind", "evidence"),
    [
        ("d100", "Name,Damage,Cost\nPike,2d6,4", "weapon", "“Damage”"),
        ("d100", "Name,Price,Armour,Notes\nJack,9,2,Warm", "armour", "“Armour”"),
        ("d100", "Name,Head,Body\nJack,0,2", "armour", "“Head”, “Body”"),
        ("d100", "Name,Ammo,Damage\nGun,Slug,2d6", "weapon", "“Damage”"),
        ("d100", "Ammunition\n\nName,Notes\nSlug,Lead", "ammunition", "the title “Ammunition”"),
        ("d6", "Name,Grade\nJack,Light", "armour", "“Grade”"),
    ],
)
def test_inferred_kind_is_stated(system, text, kind, evidence):
    [section] = find_sections(text, system)
    [sentence] = describe_inferences(section)
    assert (section.kind, section.is_kind_in_doubt) == (kind, False)
    assert evidence in sentence


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("d100", "Name,Cost,Notes\nJack,40,Warm"),
        ("d100", "Name,Enc.\nJack,4"),
        ("d100", "Make,Ammo,Notes\nWasp,Slug,Loud"),
        ("d100", "Ammunition,Damage,Range\nSlug,2d6,30"),
        ("d100", "Name,Cost\nJack,40"),
        ("d100", "Ding,Preis\nLampe,9"),
        ("d6", "Name,Type,Cost\nJack,Light,40"),
        ("d6", "Name,Size\nJack,Small"),
    ],
)
def test_table_of_doubtful_kind_imports_nothing(system, text):
    plan = build_plan(text, system)
    assert [section.is_kind_in_doubt for section in plan.contents.sections] == [True]
    assert (plan.counts["bad"], plan.list_importable_rows(with_conversions=True)) == (1, [])


def test_armour_heading_beside_a_name_is_armour_points():
    [cells] = parse_cells("Name,Price,Armour\nJack,9,2")
    assert (cells["Armour"], cells["Torso"], cells["Head"]) == ("Jack", "2", "0")


@pytest.mark.parametrize(
    "line",
    [
        "Gun,Rifles,Far,,,magazine",
        "Firearm,Class,Long,Special,,Clip",
        "Weapon,Skill,Far,2d6,,magazine",
        "Gun,,,,,Clip",
    ],
)
@pytest.mark.parametrize("separator", ["", "\n"])
def test_data_row_is_not_a_header_or_title(line, separator):
    text = f"{POOL_HEADER}Club,Melee,Close,2,1H,\n{separator}{line}\nAxe,Melee,Close,3,1H,"
    contents = read_contents(text.encode(), "d6")
    assert [len(section.rows) for section in contents.sections] == [3]
    assert contents.skipped_rows == []


def test_data_above_the_first_header_is_a_table():
    sections = find_sections("Wasp,2d6,9\nGear,Enc.\nLamp,2")
    assert [(section.header is None, len(section.rows)) for section in sections] == [(True, 1), (False, 1)]


def test_following_table_with_unknown_headings_is_separate():
    gear, other = find_sections("Gear,Enc.,Notes\nLamp,2,\n\nRoll,Effect\nLow,Jam\nHigh,Boom")
    assert (len(gear.rows), len(other.rows), other.is_kind_in_doubt) == (1, 2, True)


def test_table_with_no_header_keeps_its_first_row():
    [section] = find_sections("7\tWasp\tP\t2d6+1\n8\tHornet\tR\t4d6")
    assert (section.header, len(section.rows), section.is_kind_in_doubt) == (None, 2, True)
    assert section.targets == [TO_NOTES, "Weapon", TO_NOTES, "Damage"]


def test_header_can_be_moved_or_removed():
    text = "Our guns\nName,Damage\nModell,Schaden\nWasp,2d6"
    [moved], [removed] = find_sections(text), find_sections(text)
    moved.select_header(3)
    removed.select_header(NO_HEADER)
    assert (moved.labels, [row.number for row in moved.rows]) == (["Modell", "Schaden"], [4])
    assert [row.number for row in moved.skipped_rows] == [1, 2]
    assert (removed.header, [row.number for row in removed.rows]) == (None, [2, 3, 4])


@pytest.mark.parametrize(("row_number", "message"), [(2, "no rows under it"), (9, "not in this table")])
def test_invalid_header_row_raises(row_number, message):
    [section] = find_sections("Name,Damage\nWasp,2d6")
    with pytest.raises(SpreadsheetError, match=message):
        section.select_header(row_number)


def test_column_override_displaces_the_detected_column():
    [section] = find_sections("Name,Damage,Burst\nWasp,2d6,3d6")
    section.column_overrides = {2: "Damage"}
    assert section.targets == ["Weapon", TO_NOTES, "Damage"]


def test_header_on_two_rows_is_merged():
    [cells] = parse_cells("Name,Damage,Range (m),,,Shots\n,,Short,Medium,Long,\nWasp,2d6,10,20,40,9")
    assert [cells[heading] for heading in ("Weapon", "Short", "Long", "Cap.")] == ["Wasp", "11", "44", "9"]


def test_tables_that_differ_only_in_the_name_heading_are_one_section():
    [section] = find_sections("Pistols,Range,Damage\nWasp,20,2d6\nRifles,Range,Damage\nHornet,90,3d6")
    assert [row.cells[0] for row in section.rows] == ["Wasp", "Hornet"]


def test_compound_heading_matches_by_its_first_part():
    [section] = find_sections("Name,Damage/Calibre,S/M/L\nWasp,2,a")
    assert section.targets[1] == "Damage"
    assert section.targets[2] != "Short"


def test_tab_inside_a_name_is_an_error():
    [row] = build_plan("|Name|Class|Damage|\n|-|-|-|\n|Stoat\tBasic||2d6|").rows
    assert [(error.column, "contains a tab" in error.hint) for error in row.errors] == [("Name", True)]
