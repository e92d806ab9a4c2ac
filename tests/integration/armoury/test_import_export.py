import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from armoury import import_export
from armoury.models import Armoury
from armoury.spreadsheets.text import write_csv
from armoury.spreadsheets.xlsx import write_xlsx
from tests.support.armoury_import import build_plan, export_single_file, import_content
from tests.support.armoury_samples import WEAPONS, build_weapon_csv
from tests.support.profile_strategies import PROFILES


def read_item_rows(armoury):
    return list(armoury.items.order_by("pk").values())


def test_repeated_import_is_idempotent(site_armoury):
    other_game = "Name,Range,RoF,Dam,Clip,Rld,Pen\nTide gun,30m,S/2/-,1d10 I,9,Full,1"
    import_content(site_armoury, other_game)
    before = read_item_rows(site_armoury)
    assert [import_content(site_armoury, content).counts["same"] for content in (WEAPONS, other_game)] == [
        4,
        1,
    ]
    assert read_item_rows(site_armoury) == before


def test_changed_row_keeps_its_identity(site_armoury):
    site_armoury.items.update(retired=True)
    old = site_armoury.items.get(name="Quay pistol")
    plan = import_content(site_armoury, WEAPONS.replace("2D6-1", "3D6"))
    new = site_armoury.items.get(name="Quay pistol")
    assert plan.rows[0].changes == [("Damage", "2D6-1", "3D6")]
    assert (new.pk, new.uid, new.retired, str(new.profile.damage)) == (old.pk, old.uid, True, "3D6")
    assert list(site_armoury.items.matching("quay 3d6")) == [new]


def test_missing_columns_preserve_stored_values(site_armoury):
    import_content(site_armoury, "Weapon,Damage,Cost\nDeck sweeper,4D6,10")
    [row] = import_content(site_armoury, "Weapon,Damage,Cost\nDeck sweeper,4D6,12").rows
    assert row.changes == [("Notes", "Loud\nCost: 10", "Loud\nCost: 12")]
    assert (row.profile.encumbrance, row.notices) == (33, [])


def test_failed_import_saves_nothing(transactional_db):
    armoury = Armoury(name="Half", system="d100")
    rows = build_plan(build_weapon_csv(1200)).rows
    rows[-1].profile = replace(rows[-1].profile, damage="not dice")
    with pytest.raises(AttributeError):
        import_export.import_rows(armoury, rows)
    assert not Armoury.objects.filter(name="Half").exists()


@pytest.mark.parametrize("system", ["d100", "d6"])
@pytest.mark.parametrize("write", [lambda tables: write_csv(tables.values()).encode("utf-8-sig"), write_xlsx])
@settings(max_examples=25)
@given(data=st.data())
def test_export_round_trips(system, write, data):
    entry = st.one_of(
        st.tuples(st.just(kind), PROFILES[profile_system, kind])
        for profile_system, kind in PROFILES
        if profile_system == system
    )
    tables = import_export.build_tables(system, data.draw(st.lists(entry, min_size=1, max_size=6)))
    rows = build_plan(write(tables), system).list_importable_rows(with_conversions=False)
    assert import_export.build_tables(system, [(row.kind, row.profile) for row in rows]) == tables


def test_formula_like_name_is_escaped(site_armoury):
    import_content(site_armoury, WEAPONS.replace("Quay pistol", "=SUM(A1)"))
    cell = openpyxl.load_workbook(io.BytesIO(export_single_file(site_armoury, "xlsx"))).active["A6"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    assert b"\n'=SUM(A1)," in export_single_file(site_armoury, "csv")
    for file_format in import_export.CONTENT_TYPES:
        assert import_content(site_armoury, export_single_file(site_armoury, file_format)).counts["same"] == 5
