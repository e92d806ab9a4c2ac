from typing import get_args

import pytest

from armoury.statlines.d6.profiles import Tag
from combat.rules.d6.attributes import TAG_EXPLANATIONS


def build_view(scenario):
    return scenario["Hero"].sheet.build_view(scenario.state.house_rules)


def test_defense_forecasts_separate_no_half_and_full_damage(create_duel):
    scenario = create_duel(hero={"agility": 3}).run_command("attack", "Thug")
    defend = scenario.system.decode_command(scenario.state.prompts[0].choices[0].command)
    assert {forecast.label: forecast.chance for forecast in defend.list_forecasts(scenario.state)} == (
        pytest.approx({"No damage": 91 / 216, "Half damage": 98 / 216, "Full damage": 27 / 216})
    )


@pytest.mark.parametrize(("skill", "is_missing"), [("Rifle", True), ("rifles", False)])
def test_missing_skill_shows_on_the_sheet_and_the_form(create_duel, skill, is_missing):
    scenario = create_duel("Hunting rifle", hero={"skills": [skill]})
    assert ("no Rifles skill" in build_view(scenario).weapons[0].statuses) == is_missing
    assert ("No Rifles skill" in scenario.get_breakdown("attack")) == is_missing


def test_range_penalty_is_not_a_house_rule(create_duel):
    assert not create_duel(distance=150).get_breakdown("attack")["Beyond effective range"].is_house_rule


def test_grenades_have_one_count(create_duel):
    scenario = create_duel("Frag grenade", "9mm round")
    view = build_view(scenario)
    assert (view.weapons[0].ammunition.text, view.loose_rounds) == ("3 left", (("9mm round", 10),))
    assert build_view(scenario.run_command("set_ammunition", count=5)).weapons[0].ammunition.text == "5 left"
    assert scenario.run_command("set_ammunition", count=0).build_option("attack").error == (
        "No Frag grenade is left."
    )


def test_every_attribute_has_an_explanation(create_duel):
    assert set(TAG_EXPLANATIONS) == set(get_args(Tag))
    attributes = dict(
        build_view(create_duel("Dart stunner", attacks={"stun_turns": 2})).weapons[0].attributes
    )
    assert list(attributes) == ["1H", "Ranged", "SS", "Stun", "Reload 2"]
    assert "2 turns" in attributes["Stun"]
