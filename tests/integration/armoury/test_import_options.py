import csv
import io

import pytest
from django.core.management import CommandError, call_command

from armoury.models import Armoury

GEAR = "Gear,Enc.\nLamp,light\nRope,Light\nAnvil,immense\nPeg,1\n"


@pytest.fixture
def run_import(db, tmp_path, capsys):
    """Return a function that does a dry run, and returns its rows, standard error and `CommandError` text."""

    def run(content, *arguments):
        path, error_text = tmp_path / "table", ""
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            call_command(
                "import_armoury", path, "--system=d100", "--dry-run", "--accept-conversions", *arguments
            )
        except CommandError as error:
            error_text = str(error)
        output = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(output.out))), output.err, error_text

    return run


def test_doubtful_kind_requires_the_kind_option(run_import):
    rows, stderr, error = run_import("Name,Notes\nLamp,Brass")
    assert (rows, "--kind" in stderr, error) == ([], True, "1 row cannot be imported. Nothing was saved.")
    rows, _, error = run_import("Name,Notes\nLamp,Brass", "--kind=gear")
    assert (rows, error) == ([{"Gear": "Lamp", "Enc.": "0", "Notes": "Brass"}], "")


def test_missing_header_is_one_message_and_columns_can_be_named(run_import):
    text = "Wasp\t2d6\t9\tx\nHornet\t4d6\t5\ty\n"
    [message] = run_import(text)[1].splitlines()
    assert "has no header row" in message
    rows, _, _ = run_import(text, "--kind=weapon", "--columns=Name,Damage,Clip,-", "--set=Reload=3")
    assert [(row["Weapon"], row["Cap."], row["Reload"], row["Notes"]) for row in rows] == [
        ("Wasp", "9", "3", ""),
        ("Hornet", "5", "3", ""),
    ]


def test_header_row_none_reads_the_first_row_as_data(run_import):
    rows, _, _ = run_import(
        "Lamp,brass\nRope,50 feet", "--header-row=none", "--kind=gear", "--columns=Gear,Notes"
    )
    assert [row["Gear"] for row in rows] == ["Lamp", "Rope"]


def test_errors_are_grouped_by_cause(run_import):
    text = "Gear,Enc.\n" + "".join(f"Box {number},heavy\n" for number in range(500))
    lines = run_import(text)[1].splitlines()
    assert len(lines) == 3
    assert lines[0].startswith("500 rows, such as Row 2 (Box 0), Enc.: “heavy” is not accepted.")
    assert run_import(text, "-v2")[1].count("is not accepted") == 500


def test_replacement_precedes_the_fallback_for_invalid_values(run_import):
    rows, _, error = run_import(GEAR, "--replace=Enc:light=2", "--replace-invalid=Enc.=50")
    assert ([row["Enc."] for row in rows], error) == (["2", "2", "50", "1"], "")
    assert rows[2]["Notes"] == "Enc. in the source: immense"


def test_invalid_fallback_is_an_error(run_import):
    assert "“vast” is not accepted" in run_import(GEAR, "--replace-invalid=Enc.=vast")[1]


def test_repeated_names_can_be_numbered(run_import):
    text = "Gear,Enc.\nLamp,1\nLamp (2),5\nLamp,2\nLamp,3"
    assert "--number-duplicates" in run_import(text)[1]
    rows, _, error = run_import(text, "--number-duplicates")
    assert ([row["Enc."] for row in rows], error) == (["1", "5", "2", "3"], "")
    assert [row["Gear"] for row in rows] == ["Lamp", "Lamp (2)", "Lamp (3)", "Lamp (4)"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--set=Colour=red", "“Colour” is not a column of gear"),
        ("--set=Enc.", "--set takes COLUMN=VALUE"),
        ("--replace=Enc.=2", "--replace takes COLUMN:OLD=NEW"),
        ("--columns=Gear,Gear", "“Gear” is repeated"),
        ("--columns=Gear,Enc.,Notes", "has 3 entries"),
        ("--header-row=40", "Row 40 is not in this table"),
    ],
)
def test_invalid_option_names_the_cause(run_import, argument, message):
    assert message in run_import(GEAR, argument)[2]


def test_garbled_text_requires_the_encoding_option(run_import):
    content = "Gear,Enc.\nФонарь,2".encode("cp1251")
    assert "--encoding" in run_import(content)[2]
    rows, _, error = run_import(content, "--encoding=cp1251")
    assert (rows[0]["Gear"], error) == ("Фонарь", "")


@pytest.mark.parametrize(
    "content",
    [
        "Пистолет старшины".encode("koi8-r"),
        "Karabinek żołnierza".encode("cp1250"),
        "手枪步枪".encode("gb18030"),
        "Señora Müller".encode() + b"\xff",
    ],
)
def test_text_in_another_encoding_is_not_imported_garbled(run_import, content):
    assert "--encoding" in run_import(b"Gear,Enc.\n" + content + b",2")[2]


def test_text_that_is_invalid_in_windows_1252_is_read_and_shown(run_import):
    rows, stderr, error = run_import("Gear,Enc.\n拳銃ライフル,2".encode("cp932"))
    assert (rows[0]["Gear"], "“拳銃ライフル”" in stderr, error) == ("拳銃ライフル", True, "")


def test_guessed_encoding_is_stated_with_names(run_import):
    _, stderr, error = run_import("Gear,Enc.\nSeñal,2".encode("cp1252"))
    assert ("(Windows-1252): “Señal”" in stderr, error) == (True, "")


def test_retired_item_is_reported(run_import, site_armoury):
    Armoury.objects.get(name="Harbour").items.filter(name="Quay pistol").update(retired=True)
    stderr = run_import("Weapon,Damage\nQuay pistol,3d6", "--armoury=Harbour")[1]
    assert "still retired after the import: Quay pistol." in stderr
