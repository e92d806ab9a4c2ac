from contextlib import closing

import pytest
from django.core.management import CommandError, call_command

from armoury.models import Armoury
from tests.support.armoury_samples import WEAPONS
from tests.support.server import Server

BAD_ROW = "Net gun,Basic,5,10,15,Single,Special,1,Net,2,20,\n"


@pytest.fixture
def write_csv_file(tmp_path):
    def write(text):
        (tmp_path / "Harbour.csv").write_text(text, encoding="utf-8")
        return tmp_path / "Harbour.csv"

    return write


@pytest.mark.e2e
def test_dry_run_prints_rows_and_errors_without_database(write_csv_file):
    with closing(Server(env={"PYTHONIOENCODING": "ascii"})) as server:
        command = ["import_armoury", write_csv_file(WEAPONS + BAD_ROW), "--system=d100", "--dry-run"]
        result = server.run_command(*command, check=False)
        assert list(server.data_dir.glob("*.sqlite3")) == []
    assert (result.returncode, result.stdout) == (1, WEAPONS)
    assert "Row 6 (Net gun), Damage: " in result.stderr


def test_export_matches_imported_file(db, write_csv_file, capsys, tmp_path):
    call_command("import_armoury", write_csv_file(WEAPONS), system="d100")
    assert capsys.readouterr().out == "Harbour: 4 new, 0 changed, 0 the same, 0 left out.\n"
    call_command("export_armoury", armoury="harbour")
    assert capsys.readouterr().out == WEAPONS
    call_command("export_armoury", tmp_path / "out.xlsx", armoury="Harbour")
    call_command("import_armoury", tmp_path / "out.xlsx", system="d100", armoury="Harbour")
    assert "4 the same" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "option"),
    [(WEAPONS + BAD_ROW, "--skip-bad-rows"), (WEAPONS.replace(",40,", ",40 m,"), "--accept-conversions")],
)
def test_import_requires_flag_for_invalid_or_converted_rows(db, write_csv_file, text, option):
    with pytest.raises(CommandError, match="1 row cannot be imported"):
        call_command("import_armoury", write_csv_file(text), system="d100")
    assert not Armoury.objects.filter(name="Harbour").exists()
    call_command("import_armoury", write_csv_file(text), option, system="d100")
    assert Armoury.objects.get(name="Harbour").items.count() == 4


def test_error_names_missing_file_or_armoury(db, tmp_path):
    with pytest.raises(CommandError, match=r"nowhere\.csv"):
        call_command("import_armoury", tmp_path / "nowhere.csv", system="d6")
    with pytest.raises(CommandError, match="No site armoury is called “Lost”"):
        call_command("export_armoury", armoury="Lost")
