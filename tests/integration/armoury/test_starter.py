from typing import get_args

import pytest
from msgspec.structs import replace

from armoury.models import Armoury, Item, LoadedStarterItem
from armoury.starter import load_starter_armouries
from armoury.statlines import d6
from armoury.statlines.starter import load_starter_items
from tests.support.armoury_import import export_single_file, import_content


def list_profiles(system, kind="weapon"):
    return [item.profile for item in load_starter_items(system).values() if item.kind == kind]


def test_percentile_weapons_use_every_mode_and_reload():
    weapons = list_profiles("d100")
    assert len(weapons) >= 20
    assert {weapon.reload.kind for weapon in weapons} == {"magazine", "loose", "recharge", "never"}
    assert {semi.minimum == semi.maximum for weapon in weapons if (semi := weapon.modes.semi)} == {
        True,
        False,
    }
    assert {full.minimum is None for weapon in weapons if (full := weapon.modes.full)} == {True, False}


def test_pool_weapons_use_every_attribute_feed_and_range():
    weapons = list_profiles("d6")
    assert len(weapons) >= 20
    assert {tag for weapon in weapons for tag in weapon.attributes.tags} == set(get_args(d6.Tag))
    assert {weapon.feed for weapon in weapons} == {None, *get_args(d6.Feed)}
    assert {weapon.range for weapon in weapons} == set(get_args(d6.Range))


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_every_weapon_has_its_ammunition(system):
    needed = {weapon.ammo for weapon in list_profiles(system)} - {"", "Integral"}
    assert needed == {ammunition.name for ammunition in list_profiles(system, "ammunition")}


@pytest.mark.parametrize("system", ["d100", "d6"])
def test_loaded_items_match_package_data_and_round_trip(db, system):
    load_starter_armouries()
    armoury = Armoury.objects.get(system=system, starter=True)
    assert {
        item.name: (item.kind, item.uid, item.profile) for item in armoury.items.all()
    } == load_starter_items(system)
    assert import_content(armoury, export_single_file(armoury, "csv")).counts["same"] == len(
        load_starter_items(system)
    )


def test_reload_preserves_edits_and_deletions(db, django_assert_num_queries):
    load_starter_armouries()
    laspistol = Item.objects.get(name="Laspistol")
    laspistol.profile = replace(laspistol.profile, short=12)
    laspistol.save()
    Item.objects.filter(name="Belt gun").delete()
    Armoury.objects.filter(system="d6").delete()
    with django_assert_num_queries(1):
        load_starter_armouries()
    assert Item.objects.get(name="Laspistol").profile.short == 12
    assert not Item.objects.filter(name__in=["Belt gun", "Crossbow"]).exists()


def test_item_added_by_an_upgrade_is_loaded(db):
    load_starter_armouries()
    for model in (Item, LoadedStarterItem):
        model.objects.filter(uid=load_starter_items("d6")["Crossbow"].uid).delete()
    assert load_starter_armouries() == 1
    assert Item.objects.get(name="Crossbow").armoury.starter
