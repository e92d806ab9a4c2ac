import csv
import io
import re
import zipfile
from datetime import datetime

import pytest
from openpyxl.styles import Font

from armoury.import_export import read_contents
from armoury.spreadsheets.rows import MAX_FILE_BYTES, MAX_ROWS, MAX_UNPACKED_BYTES, SpreadsheetError
from tests.support.armoury_import import build_plan, encode_content, parse_cells
from tests.support.armoury_samples import HEADER, WEAPONS, build_weapon_csv, build_workbook

ROWS = list(csv.reader(io.StringIO(WEAPONS)))
EXPECTED = list(csv.DictReader(io.StringIO(WEAPONS)))


def join_rows(rows, separator, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def format_markdown(rows):
    return join_rows([["", *row, ""] for row in [rows[0], [":--"] * len(rows[0]), *rows[1:]]], " | ")


SYNONYMS = (
    "NAME,class,Short Range (yards),medium_range,Long range,RoF,Dmg,Clip,Calibre,Rld,Encumbrance,Comments"
)
CONTENT_BY_FORMAT = {
    "canonical": WEAPONS,
    "pasted cells": join_rows(ROWS, "\t", "\r\n"),
    "pipes": join_rows(ROWS, "|"),
    "windows semicolons": join_rows(ROWS, ";", "\r\n").encode("cp1252"),
    "utf-16": join_rows(ROWS, "\t").encode("utf-16"),
    "byte-order mark": WEAPONS.encode("utf-8-sig"),
    "old mac line ends": WEAPONS.replace("\n", "\r"),
    "padded": join_rows(ROWS, " ;  "),
    "titles and blanks": join_rows(
        [["Guns, old and new"], [], *ROWS[:3], [""] * 12, ["Big ones"], *ROWS[3:]], ";"
    ),
    "repeated header": join_rows([*ROWS[:3], ROWS[0], *ROWS[3:]], ";"),
    "total": WEAPONS + "Total,,56,127,258,,,,,,136,",
    "no header": join_rows(ROWS[1:], ";"),
    "synonyms": WEAPONS.replace(HEADER, SYNONYMS),
    "columns reversed": join_rows([row[::-1] for row in ROWS], ";"),
    "numbered rows": join_rows([[str(number or ""), *row] for number, row in enumerate(ROWS)], ";"),
    "brackets saved as negatives": WEAPONS.replace("(6)", "-6").replace(",(2)", ",-2"),
    "scientific numbers": WEAPONS.replace(",40,", ",4.00E+01,"),
    "null byte": WEAPONS.replace("Loud", "Lo\0ud"),
    "markdown": (
        f"# Guns\n\nSome prose.\n\n{format_markdown(ROWS[:3])}\n"
        f"## More\n{format_markdown([ROWS[0], *ROWS[3:]])}"
    ),
    "markdown markup": format_markdown(ROWS)
    .replace("_3_", "<u>3</u>")
    .replace("Coil lance", "**[Coil lance](x)**"),
    "xlsx": build_workbook([["Guns"], [], *ROWS]),
    "xlsx sheets": build_workbook([["Read me"]], ROWS[:3], [ROWS[0], *ROWS[3:]]),
}


@pytest.mark.parametrize("input_format", CONTENT_BY_FORMAT)
def test_all_input_formats_parse_identically(input_format):
    assert parse_cells(CONTENT_BY_FORMAT[input_format]) == EXPECTED
    assert [
        notice for row in build_plan(CONTENT_BY_FORMAT[input_format]).rows for notice in row.notices
    ] == []


def build_weapon_workbook(**cells):
    """A workbook of the first weapon, with attributes set on cells of its row."""

    def edit(workbook):
        for column, attributes in cells.items():
            for name, value in attributes.items():
                setattr(workbook.active[f"{column}2"], name, value)

    return build_workbook(ROWS[:2], edit=edit)


@pytest.mark.parametrize(
    ("cell", "reload"),
    [
        ({"value": 2, "font": Font(underline="single")}, "_2_"),
        ({"value": -2, "number_format": "0_);(0)"}, "(2)"),
        ({"value": 2, "number_format": r"\(0\)"}, "(2)"),
        ({"value": 2, "number_format": '"("General")"'}, "(2)"),
        ({"value": 2.0, "number_format": r'_(* #,##0.00_);_(* \(#,##0.00\);_(* "-"??_)'}, "2"),
    ],
)
def test_xlsx_cell_formatting_is_applied(cell, reload):
    [cells] = parse_cells(build_weapon_workbook(J=cell, A={"font": Font(underline="single")}))
    assert (cells["Weapon"], cells["Reload"]) == ("Quay pistol", reload)


def test_formula_yields_cached_result():
    source = zipfile.ZipFile(io.BytesIO(build_weapon_workbook(K={"value": "=7*3"})))
    with zipfile.ZipFile(output := io.BytesIO(), "w") as workbook:
        for part in source.namelist():
            workbook.writestr(part, re.sub(rb"<v ?/>|<v></v>", b"<v>21</v>", source.read(part)))
    assert parse_cells(output.getvalue())[0]["Enc."] == "21"


@pytest.mark.parametrize(
    ("cell", "hint"),
    [
        ({"value": "=7*3"}, "whole number"),
        ({"value": datetime(2020, 2, 6)}, "date"),
        ({"value": "#REF!"}, "error"),
    ],
)
def test_corrupt_cell_is_error(cell, hint):
    [error] = build_plan(build_weapon_workbook(K=cell)).rows[0].errors
    assert error.column == "Enc."
    assert hint in error.hint


def test_one_file_may_hold_several_kinds():
    others = "Armor,Head,Body,Enc\nOilskin,0,1,4\nAmmo,Notes\nShell,\n\nOdds and ends\nGear,Enc.\nLamp,2"
    rows = build_plan(WEAPONS + others).rows[4:]
    assert [(row.kind, row.name, row.status) for row in rows] == [
        ("armour", "Oilskin", "new"),
        ("ammunition", "Shell", "new"),
        ("gear", "Lamp", "new"),
    ]


def test_single_column_ammunition_list_is_parsed():
    assert [row.name for row in build_plan("Ammunition\nShell\nSlug\n").rows] == ["Shell", "Slug"]


def build_oversized_workbook():
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        workbook.writestr("xl/sharedStrings.xml", bytes(MAX_UNPACKED_BYTES + 1))
    return output.getvalue()


@pytest.mark.parametrize(
    ("build_content", "message"),
    [
        (lambda: "", "empty"),
        (lambda: " \n\n", "empty"),
        (lambda: HEADER, "no rows"),
        (lambda: "Dear diary", "No table"),
        (lambda: b"%PDF-1.7 a, b", "Save the table as XLSX"),
        (lambda: CONTENT_BY_FORMAT["xlsx"][:900], "damaged"),
        (lambda: WEAPONS.replace("Loud", '"Loud'), "Row 4 opens a quote"),
        (lambda: WEAPONS + "x," * 200, "more than 100 columns"),
        (lambda: b"x" * (MAX_FILE_BYTES + 1), "10 MB"),
        (lambda: build_weapon_csv(MAX_ROWS + 1), "20,000 rows"),
        (build_oversized_workbook, "40 MB"),
    ],
)
def test_unreadable_file_raises_descriptive_error(build_content, message):
    with pytest.raises(SpreadsheetError, match=message):
        read_contents(encode_content(build_content()), "d100")


def test_terminal_colour_codes_are_removed():
    assert parse_cells(WEAPONS.replace("Quay pistol", "\x1b[1;32mQuay pistol\x1b[0m")) == parse_cells(WEAPONS)


def test_markdown_table_inside_a_quoted_cell_is_text():
    [cells] = parse_cells('Gear,Enc.,Description\nLamp,2,"Roll | Result\n--- | ---\n1 | Out"\n')
    assert cells["Notes"] == "Roll | Result\n--- | ---\n1 | Out"
