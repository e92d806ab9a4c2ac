"""Which options last, which end, and how the panel shows them."""

from urllib.parse import urlsplit

import pytest
from django.http import QueryDict

from combat.rules.commands.turns import GiveTurn
from tests.support.encounters import StoredEncounter


def adjust(encounter, actor, **values):
    assert encounter.open_gm_page().open("adjust", actor=actor).send(**values).status == 200


def list_chip_names(page):
    return [chip["data-reset-field"] for chip in page.soup.select("[data-reset-field]")]


def follow_link(page, label):
    link = next(anchor for anchor in page.soup.select("a[data-open]") if anchor.get_text().startswith(label))
    query = dict(QueryDict(urlsplit(link["href"]).query).lists())
    return page.open(query.pop("do"), **query)


def test_blind_fire_ends_with_its_target(d100, server_rolls):
    server_rolls(hit=[98])
    adjust(d100, "thug", out_of_sight="on")
    page = d100.open_gm_page().change(target="thug")
    assert "blind" in page.get_form_values()
    values = page.send().get_form_values()
    assert (values["target"], "blind" in values, page.get_text(".chance b")) == ("gang", False, "62%")


def test_flanked_lasts_for_its_target_only(d100, server_rolls):
    server_rolls(hit=[99, 5], damage=[6])
    adjust(d100, "thug", cover="heavy", health="1")
    adjust(d100, "gang", cover="heavy")
    page = d100.open_gm_page().change(target="thug").change(flanked="on").send()
    assert list_chip_names(page) == ["flanked"]
    assert (page.send().get_form_values()["target"], list_chip_names(page)) == ("gang", [])


def test_chip_resets_only_its_option(d100):
    page = d100.open_gm_page()
    assert list_chip_names(page) == []
    page.change(blind="on", bonus="10", distance="12")
    assert {"blind", "bonus"} <= set(list_chip_names(page))
    assert "GM's modifier: 10" in page.get_text("#option-chips")
    values = page.change(reset_field="blind").get_form_values()
    assert ("blind" in values, values["bonus"]) == (False, "10")


def test_mode_lasts_through_manual_dice_and_modifier_does_not(d100):
    page = d100.open_gm_page().change(mode="semi").send(shots="2", bonus="5", typed="on")
    values = page.send(".prompt", do="type_dice", faces="99 99").get_form_values()
    assert (values["mode"], values["shots"], values["bonus"]) == ("semi", "2", "0")


def test_best_option_keeps_overrides_through_every_step(d100):
    adjust(d100, "thug", cover="heavy")
    page = follow_link(d100.open_gm_page().change(target="thug").change(cover=""), "Best option")
    assert page.get_form_values()["cover"] == ""
    assert follow_link(page, "Aim, semi-auto").get_text("#option-chips") == "Remove Then: Fire×"
    values = page.send().get_form_values()
    assert (values["do"], values["target"], values["cover"], values["mode"]) == ("fire", "thug", "", "semi")


def test_advance_plan_keeps_target_and_blast_victims(gm):
    encounter = StoredEncounter(gm, "d6", ["Trooper", "Mara Voss", "Idris Kane", "Big Tam"])
    encounter.execute(GiveTurn(actor="trooper"))
    [grenade] = (
        weapon for weapon in encounter.state.get_combatant("trooper").sheet.weapons if weapon.profile.blast
    )
    page = encounter.open_gm_page().open("draw").send(weapon=grenade.id)
    adjust(encounter, "trooper", remaining_actions="1")
    page.load().change(target="idris").change(group=["idris", "big"])
    follow_link(follow_link(page, "Best option"), "Advance").send()
    values = page.get_form_values()
    assert (values["target"], sorted(values["group"]), values["distance"]) == (
        "idris",
        ["big", "idris"],
        "30",
    )


def test_best_option_is_offered_for_target_out_of_reach(d6):
    page = follow_link(d6.open_gm_page().change(distance="320"), "Best option")
    assert "Advance 30 feet" in page.get_text("#best-option")


def test_modifier_at_prompt_adds_to_modifier_of_attack(d6, server_rolls):
    server_rolls(attack=[6, 2, 2, 2, *[3] * 6], damage=[1], armor=[1], extra=[6])
    page = d6.open_gm_page().send(target="gunner", automatic="on", bonus="1", bonus_label="High ground")
    page.send("form.prompt", choice="attack", bonus="2", bonus_label="Walked in")
    entry_text = page.load().get_text("[role=log] article:-soup-contains('again')")
    assert "High ground" in entry_text
    assert "Walked in" in entry_text


@pytest.mark.parametrize(("health", "expected_choice"), [("1", "decline"), ("6", "attack")])
def test_second_attack_is_primary_only_while_target_stands(d6, server_rolls, health, expected_choice):
    server_rolls(attack=[6, 2, 2], damage=[2])
    adjust(d6, "thug", health=health)
    page = d6.open_player_page("sister").send(target="thug", automatic="on")
    assert page.soup.select_one(".prompt .btn-primary")["value"] == expected_choice
    assert ("Thug is already down" in page.get_text(".prompt")) == (expected_choice == "decline")


def test_forecast_names_its_parts(d6):
    assert d6.open_gm_page().change(target="thug").get_text(".chance") == "88% to hit Thug (roll 3D6)"
