"""Every exported file imports again, whatever the armoury's size and text."""

import random

import pytest
from django.core.management import CommandError, call_command
from msgspec.structs import replace

from armoury import import_export, statlines
from armoury.models import Armoury
from armoury.spreadsheets import splitting
from armoury.spreadsheets.rows import MAX_FILE_BYTES, MAX_ROWS
from armoury.statlines.values import MAX_NOTES_LENGTH
from tests.support.armoury_import import build_plan, import_content
from tests.support.armoury_samples import QUAY_PISTOL, build_weapon_csv

PISTOL = statlines.parse_statline("d100", "weapon", QUAY_PISTOL)
PROFILES = {
    "weapon": PISTOL,
    "ammunition": statlines.parse_statline("d100", "ammunition", {"Ammunition": "Slug"}),
    "gear": statlines.parse_statline("d100", "gear", {"Gear": "Lamp"}),
}


def export_and_import(entries, file_format):
    parts = splitting.split_tables(import_export.build_tables("d100", entries))
    plans = [build_plan(import_export.encode_tables(tables, file_format)) for tables in parts]
    return len(parts), [(row.kind, row.profile) for plan in plans for row in plan.rows]


@pytest.mark.parametrize("file_format", import_export.CONTENT_TYPES)
@pytest.mark.parametrize("kind", PROFILES)
@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("Total", ""),
        ("'Total", "Sum"),
        ("Name", "Description"),
        ("1E+05", "1E+05"),
        ("#N/A", "#REF!"),
        ("Lamp", "Caf\ufffd"),
        ("Lamp", "Roll | Result\n--- | ---\n1 | Jam"),
        ("a;b;c;d", "a;b;c;d;e\n" * 150 + "f"),
    ],
    ids=range(8),
)
def test_text_that_resembles_table_syntax_is_kept(file_format, kind, name, notes):
    entries = [(kind, replace(PROFILES[kind], name=name, notes=notes))]
    assert export_and_import(entries, file_format) == (1, entries)


@pytest.mark.parametrize("file_format", import_export.CONTENT_TYPES)
@pytest.mark.parametrize(
    ("alphabet", "character_bytes"),
    [("".join(map(chr, range(0x20000, 0x2A000))), 4), ('&"', 5)],
    ids=["incompressible", "escaped"],
)
def test_longest_notes_are_split_within_the_byte_limit(file_format, alphabet, character_bytes):
    generator = random.Random(1)
    entries = [
        (
            kind,
            replace(
                profile, name=f"Mark {index}", notes="".join(generator.choices(alphabet, k=MAX_NOTES_LENGTH))
            ),
        )
        for kind, profile in PROFILES.items()
        for index in range(MAX_FILE_BYTES // (MAX_NOTES_LENGTH * character_bytes * len(PROFILES)) + 1)
    ]
    assert export_and_import(entries, file_format) == (2, entries)


def test_too_many_rows_are_split_at_the_row_limit():
    entries = [("gear", replace(PROFILES["gear"], name=f"Lamp {index}")) for index in range(MAX_ROWS + 1)]
    assert export_and_import(entries, "csv") == (2, entries)


@pytest.fixture
def large_armoury(db, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_ROWS", 10)
    armoury = Armoury(name="Large", system="d100")
    import_content(armoury, build_weapon_csv(25))
    return armoury


def test_command_writes_parts_that_import_into_one_armoury(large_armoury, tmp_path, capsys):
    with pytest.raises(CommandError, match="3 files"):
        call_command("export_armoury", armoury="Large")
    call_command("export_armoury", tmp_path / "large.xlsx", armoury="Large")
    assert "large-3-of-3.xlsx" in capsys.readouterr().out
    for path in tmp_path.glob("large-*.xlsx"):
        call_command("import_armoury", path, system="d100", armoury="Imported")
    imported = Armoury.objects.get(name="Imported")
    assert list(imported.items.values("data")) == list(large_armoury.items.values("data"))


def test_download_lists_the_parts_of_one_revision(large_armoury, gm_client):
    url = f"/armouries/{large_armoury.pk}/export.csv"
    assert "Export in 3 parts" in gm_client.get(url).text
    query = {"part": 3, "revision": large_armoury.revision}
    response = gm_client.get(url, query)
    assert "large-3-of-3.csv" in response["Content-Disposition"]
    assert len(build_plan(response.content).rows) == 5
    large_armoury.items.first().delete()
    assert "has changed" in gm_client.get(url, query).text
