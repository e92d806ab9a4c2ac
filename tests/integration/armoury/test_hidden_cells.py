import csv
import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from armoury.spreadsheets.rows import SpreadsheetError
from tests.support.armoury_import import build_plan, parse_cells
from tests.support.armoury_samples import WEAPONS, build_workbook

HEADER, *ROWS = csv.reader(io.StringIO(WEAPONS))
WITH_SECRETS = [[*HEADER, "GM secret", "Twist"], *([*row, "Cursed", "Stolen"] for row in ROWS)]


def hide_secrets(workbook):
    workbook.active.column_dimensions.group("M", "N", hidden=True)
    workbook.active.row_dimensions[3].hidden = True
    workbook.create_sheet("Plot").sheet_state = "veryHidden"


SECRET_WORKBOOK = build_workbook(WITH_SECRETS, edit=hide_secrets)
HIDDEN_PARTS = ["Sheet “Plot”", "Column M (“GM secret”)", "Column N (“Twist”)", "Row 3 (“Müller carbine”)"]


def replace_in_worksheet(content, old, new):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(output, "w") as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return output.getvalue()


@pytest.mark.parametrize("attribute", [b'hidden="1"', b'hidden="true"'])
def test_hidden_parts_are_excluded_and_reported(attribute):
    content = replace_in_worksheet(SECRET_WORKBOOK, b'hidden="1"', attribute)
    assert parse_cells(content) == [
        cells for cells in parse_cells(WEAPONS) if cells["Weapon"] != "Müller carbine"
    ]
    assert build_plan(content).contents.hidden_parts == HIDDEN_PARTS


def test_zero_size_counts_as_hidden():
    columns = b'<cols><col min="13" max="16384" width="0" customWidth="1"/></cols><sheetData>'
    content = replace_in_worksheet(build_workbook(WITH_SECRETS), b"<sheetData>", columns)
    content = replace_in_worksheet(content, b'<row r="3"', b'<row r="3" ht="0" customHeight="1"')
    assert parse_cells(content) == parse_cells(SECRET_WORKBOOK)


def test_hidden_column_does_not_erase_stored_values(site_armoury):
    content = build_workbook(
        ROWS, edit=lambda workbook: workbook.active.column_dimensions.group("L", hidden=True)
    )
    assert build_plan(content, armoury=site_armoury).counts["same"] == 4


def test_fully_hidden_workbook_raises_error():
    with pytest.raises(SpreadsheetError, match="hidden"):
        build_plan(
            build_workbook(
                ROWS, edit=lambda workbook: workbook.active.row_dimensions.group(1, 4, hidden=True)
            )
        )


def test_preview_lists_hidden_parts(gm_client, own_armoury):
    file = SimpleUploadedFile("guns.xlsx", SECRET_WORKBOOK)
    url = gm_client.post(f"/armouries/{own_armoury.pk}/import/", {"file": file}).url
    page = gm_client.get(url).text
    assert [description for description in HIDDEN_PARTS if description not in page] == []
    gm_client.post(url)
    assert not own_armoury.items.matching("cursed").exists()


def test_command_lists_hidden_parts(db, tmp_path, capsys):
    (tmp_path / "guns.xlsx").write_bytes(SECRET_WORKBOOK)
    call_command("import_armoury", tmp_path / "guns.xlsx", system="d100", dry_run=True)
    output = capsys.readouterr()
    assert output.err.splitlines() == [f"Note: Hidden, so left out: {part}." for part in HIDDEN_PARTS]
    assert "Cursed" not in output.out
