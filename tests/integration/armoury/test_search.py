from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from armoury.models import Armoury
from tests.support.armoury_import import import_content


@pytest.fixture
def armoury(db):
    armoury = Armoury(name="Accents", system="d100")
    import_content(armoury, "Name,Damage\nSeñora’s pistol,2d6\nSenora’s pistol,2d6\nBjørn rifle,3d6")
    return armoury


@pytest.mark.parametrize(
    ("text", "expected_count"), [("senora", 2), ("SEÑORA'S", 2), ("bjorn", 1), ("senior", 0)]
)
def test_search_ignores_accents(armoury, text, expected_count):
    assert armoury.items.matching(text).count() == expected_count


def test_migration_removes_accents_from_stored_search_text(armoury):
    armoury.items.filter(name="Bjørn rifle").update(search="bjørn rifle")
    migration = import_module("armoury.migrations.0003_search_without_accents")
    migration.remove_search_accents(apps, connection.schema_editor())
    assert [item.name for item in armoury.items.matching("bjorn")] == ["Bjørn rifle"]
