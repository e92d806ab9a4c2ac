"""Registering a `StatlineSystem` is sufficient for every armoury feature."""

import pytest
from pytest_django.asserts import assertContains

from armoury import statlines
from armoury.statlines import Column, Layout, Profile, StatlineSystem
from armoury.statlines.layout import NOTES, create_name_column
from armoury.statlines.values import create_integer_parser


class CoinProfile(Profile, frozen=True, kw_only=True):
    flips: int


@pytest.fixture
def coin_system(monkeypatch):
    flips = Column("Flips", "flips", create_integer_parser(1, 9), "a number of coins", sort_key=float)
    layouts = {
        kind: Layout(
            CoinProfile,
            (create_name_column(kind.capitalize()), flips, NOTES),
            summary_templates=("{flips} coins",),
        )
        for kind in statlines.SYSTEMS["d6"].layouts
    }
    monkeypatch.setitem(statlines.SYSTEMS, "coin", StatlineSystem("coin", "Coins", layouts))


def test_registered_system_supports_create_import_edit_and_browse(coin_system, gm_client):
    armoury_url = gm_client.post("/armouries/new/", {"name": "Purse", "system": "coin"}).url
    gm_client.post(gm_client.post(f"{armoury_url}import/", {"pasted": "Weapon\tFlips\nSling\t2"}).url)
    gm_client.post(f"{armoury_url}new/weapon/", {"name": "Dart", "flips": "3"})
    assertContains(gm_client.get(armoury_url, {"q": "sling"}), "2 coins")
    assertContains(gm_client.get(f"{armoury_url}export.csv"), "Weapon,Flips,Notes\nSling,2,\nDart,3,\n")
