import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.urls import reverse

from armoury.models import Armoury
from tests.support.encounters import StoredEncounter


@pytest.fixture
def armoury(db):
    call_command("load_starter_armouries", verbosity=0)
    return Armoury.objects.get(system="d100")


def get_charts_page(client, armoury, *weapons, **query):
    items = [armoury.items.get(name=name).pk for name in weapons]
    response = client.get(reverse("odds:ranges", args=[armoury.pk]), {"item": items, **query})
    return BeautifulSoup(response.text, "html.parser")


def list_shooter_names(page):
    return [option.text for option in page.select("[name=shooter] option")]


def test_each_weapon_has_series_and_table_rows(gm, gm_client, armoury):
    mara = StoredEncounter(gm, "d100", ["Mara Voss"]).campaign.characters.get(key="mara")
    page = get_charts_page(gm_client, armoury, "Laspistol", "Dock carbine", shooter=mara.pk)
    assert [len(chart.select(".series")) for chart in page.select("svg.chart")] == [2, 2]
    assert page.select_one("tbody tr").get_text(" ").split() == ["Dock", "carbine", "15", "72%", "4.0", "0%"]


def test_shooter_choices_are_limited_to_readable_characters(gm, stranger_client, armoury):
    stored = StoredEncounter(gm, "d100", ["Mara Voss", "Idris Kane", "Gang boss"])
    boss = stored.campaign.characters.get(key="gang")
    for client, expected in (
        (stored.open_player_page("mara").client, ["Mara Voss (Test campaign)"]),
        (stranger_client, []),
    ):
        page = get_charts_page(client, armoury, "Laspistol", shooter=boss.pk, armour="x")
        assert [name for name in list_shooter_names(page) if "Test campaign" in name] == expected
        assert page.select_one("[name=shooter] [selected]")["value"] != str(boss.pk)


def test_zero_hit_probability_shows_warning_and_full_axis(gm_client, armoury):
    page = get_charts_page(gm_client, armoury, "Rotary cannon", shooter="Thug")
    assert "Thug cannot hit at any range with: Rotary cannon" in page.select_one(".alert").text
    assert "100%" in page.select_one("svg.chart").text


def test_item_page_labels_recharge_time(gm_client, armoury):
    item = armoury.items.get(name="Arc projector")
    card = gm_client.get(reverse("armoury:item", args=[armoury.pk, item.pk])).text
    assert "2 (recharge)" in card
    assert "Reload 2 (recharge)" in item.summary
    assert item.cells["Reload"] == "_2_"
