"""JSON, encodings, unsupported formats, and text or cells that need special reading."""

import io
import json
import tracemalloc
import warnings
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from armoury.spreadsheets.reading import read_document
from armoury.spreadsheets.rows import SpreadsheetError
from tests.support.armoury_import import encode_content, parse_cells
from tests.support.armoury_samples import build_workbook

STOAT, MINK = {"name": "Stoat", "damage": "2d6"}, {"name": "Mink", "damage": "3d6"}
TABLE = [["name", "damage"], ["Stoat", "2d6"], ["Mink", "3d6"]]


def read_cells(content, encoding=""):
    return [row.cells for row in read_document(encode_content(content), encoding).rows]


def build_archive(member_name):
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr(member_name, "")
    return output.getvalue()


@pytest.mark.parametrize(
    "value",
    [
        [STOAT, MINK],
        TABLE,
        {"version": 2, "weapons": [STOAT, MINK]},
        {"data": {"weapons": [STOAT, MINK]}},
        {"Stoat": {"damage": "2d6"}, "Mink": {"damage": "3d6"}},
        {"a1": STOAT, "b2": MINK},
        {"name": "Ada", "system": {"wounds": 9}, "items": [STOAT, MINK]},
        [{"name": "Pistols", "weapons": [STOAT]}, {"name": "Rifles", "weapons": [MINK]}],
        [
            {"_id": "1", "name": name, "type": "weapon", "img": "x", "data": {"damage": {"value": damage}}}
            for name, damage in TABLE[1:]
        ],
    ],
)
def test_json_structures_are_read_as_one_table(value):
    assert read_cells(json.dumps(value, indent=1)) == TABLE


def test_json_lines_are_read():
    assert read_cells(f"{json.dumps(STOAT)}\n{json.dumps(MINK)}\n") == TABLE


def test_json_in_a_code_fence_is_read():
    assert read_cells(f"```json\n{json.dumps([STOAT, MINK])}\n```\n") == TABLE


def test_json_key_is_not_the_name_of_an_unnamed_list_entry():
    assert read_cells(json.dumps([STOAT, {"system": {"damage": "3d6"}}]))[2] == ["", "3d6"]


def test_nested_json_keys_are_columns():
    system = {
        "class": "pistol",
        "range": {"value": 30, "units": "ft"},
        "rateOfFire": {"single": 1, "burst": 3, "full": 0},
        "damage": {"formula": "1d10+1"},
        "clip": {"value": 2, "max": 9},
        "special": {"reliable": True, "tearing": False},
        "description": "<p>Small &amp; loud.</p>",
    }
    [cells] = parse_cells(json.dumps({"name": "Stoat", "type": "weapon", "system": system}))
    expected = {
        "Type": "Pistol",
        "Medium": "10",
        "Mode": "Single, Semi-auto (3)",
        "Damage": "D10+1",
        "Cap.": "9",
    }
    assert cells.items() >= expected.items()
    assert cells["Notes"].startswith("Small & loud.")
    assert "special: reliable" in cells["Notes"].splitlines()


def test_each_foundry_item_type_is_a_table():
    items = [
        {"name": "A", "type": "weapon", "system": {"damage": 1}},
        {"name": "B", "type": "armor", "system": {"sp": 2}},
    ]
    rows = read_document(json.dumps(items).encode()).rows
    assert [(row.sheet, row.cells[1]) for row in rows] == [
        ("weapon", "damage"),
        ("weapon", "1"),
        ("armor", "sp"),
        ("armor", "2"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0 a", "an XLS"),
        (b"%PDF-1.7", "a PDF"),
        (build_archive("content.xml"), "an ODS"),
        (build_archive("word/document.xml"), "a DOCX"),
        (build_archive("guns.csv"), "a ZIP"),
        ('<?xml version="1.0"?>\n<guns/>', "is XML"),
        ("<guns>\n  <gun/>\n</guns>", "is XML"),
        ("<!DOCTYPE html><html>", "is HTML"),
        ("# Guns\n- name: Stoat\n  damage: 2d6\n- name: Mink\n", "is YAML"),
        ('[[gun]]\nname = "Stoat"\n', "is TOML"),
        ('[\n{"name": "Stoat"}\n{"name": "Mink"}]', "invalid on line 3"),
        ("[]", "no list of objects"),
        ("[" * 100_000, "JSON"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_unreadable_format_is_named(content, message):
    with pytest.raises(SpreadsheetError, match=message):
        read_cells(content)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Épée à feu"),
        ("cp1252", "Señora’s – 25†"),
        ("cp1251", "Нож"),
        ("koi8-r", "Пистолет старшины"),
        ("cp1250", "Karabinek żołnierza"),
        ("cp932", "拳銃ライフル"),
        ("gb18030", "手枪步枪"),
        ("cp1253", "Πιστόλι"),
        ("utf-16-le", "Müller"),
    ],
)
def test_selected_encoding_is_used(encoding, name):
    document = read_document(f"Name,Damage\n{name},2d6\n".encode(encoding), encoding)
    assert (document.rows[1].cells[0], document.encoding) == (name, encoding)


def test_selected_encoding_overrides_the_default():
    source = read_document("Name,Damage\nSeñora,2d6".encode("mac-roman")).source
    assert read_cells(source, "mac-roman")[1][0] == "Señora"
    with pytest.raises(SpreadsheetError, match="not an encoding"):
        read_cells(source, "rot13")


def test_invalid_byte_in_the_selected_encoding_is_replaced():
    content = "Name,Damage\nSeñora Müller’s,2d6\n".encode() + b"Bad\xff,1"
    assert [cells[0] for cells in read_cells(content, "utf-8")[1:]] == ["Señora Müller’s", "Bad\ufffd"]


def test_rows_with_another_delimiter_are_split():
    content = "Name,Coverage,SP\n" + "Jack\tTorso\t2\n" * 5 + "Coat;Arms;3\n"
    assert read_cells(content) == [
        ["Name", "Coverage", "SP"],
        *[["Jack", "Torso", "2"]] * 5,
        ["Coat", "Arms", "3"],
    ]


@pytest.mark.parametrize(
    "table", ["|Name|Damage|Range|\n|-|-|-|\n|Stoat|2d6|9|", "Name;Damage;Range\nMink;3d6;9\nStoat;2d6;9"]
)
def test_line_resembling_a_row_is_reported(table):
    document = read_document(
        f"{table}\nVole pistol 20m 1d10 20 Full\n† Adds 1d10 within 10m for 2 rounds.\n".encode()
    )
    [message] = document.unread_lines
    assert message.startswith("Line 4 looks like a row but was not read: “Vole pistol")


def test_xlsx_merged_cells_and_percentages():
    def edit(workbook):
        workbook.active.merge_cells("B1:B2")
        workbook.active["C1"].number_format = "0%"
        workbook.active["C2"].number_format = '0"%"'

    content = build_workbook([["Stoat", "Pistol", 0.95], ["Mink", None, 7], ["Vole", None, 1]], edit=edit)
    assert read_cells(content) == [["Stoat", "Pistol", "95"], ["Mink", "Pistol", "7%"], ["Vole", "", "1"]]


def test_library_warning_is_suppressed():
    def edit(workbook):
        workbook.active["B1"].number_format = "yyyy-mm-dd"

    content = build_workbook([["Stoat", 10**12]], edit=edit)  # openpyxl warns about the date
    with warnings.catch_warnings(record=True, action="always") as caught:
        read_document(content)
    assert caught == []


@pytest.mark.parametrize("unit", [b",", b",,,,,,," * 1000 + b'"\n"'], ids=["one line", "quoted line breaks"])
def test_row_of_commas_is_rejected_in_little_memory(unit):
    content = unit * (9_000_000 // len(unit))
    read_document(b"a,b")  # imports the libraries
    tracemalloc.start()
    try:
        with pytest.raises(SpreadsheetError, match="more than 100 columns"):
            read_document(content)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(content)
    finally:
        tracemalloc.stop()


KEYS = st.sampled_from(
    ["name", "damage", "system", "type", "items", "value", "units", "label", "special", "_id", ""]
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 99) | st.text(max_size=4),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children, max_size=4),
    max_leaves=15,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    JSON_VALUES.map(json.dumps).map(str.encode)
    | st.binary(max_size=30)
    | st.text('a1,;|\t\n"-[{', max_size=30).map(str.encode)
)
def test_arbitrary_content_yields_text_cells_or_a_spreadsheet_error(content):
    try:
        rows = read_cells(content)
    except SpreadsheetError:
        return
    assert all(isinstance(cell, str) for cells in rows for cell in cells)
