"""Refilling, resting, listing thrown weapons and friendly fire in Pool."""

from combat.rules.events import TextEvent
from tests.support.scenarios import Scenario


def create_grenadier_scenario():
    return (
        Scenario("d6", distance=25)
        .add_hero("Frag grenade")
        .add_hero(name="Friend")
        .add_combatant("Thug")
        .start()
    )


def test_grenades_are_listed_once():
    scenario = create_grenadier_scenario()
    sheet = scenario["Hero"].sheet
    view = sheet.build_view(scenario.state.house_rules)
    assert (view.weapons[0].ammunition.text, view.loose_rounds) == ("3 left", ())
    assert sheet.get_quantity_label(sheet.weapons[0].profile) == "Spares"


def test_blast_warns_of_ally_and_names_them():
    scenario, group = create_grenadier_scenario(), ["Thug", "Friend"]
    command = scenario.build_option("attack", group=group).command
    assert command.list_warnings(scenario.state) == ["Friendly fire: this attack can hit Friend."]
    scenario.run_command("attack", group=group, dice={"attack": [6], "damage": [1, 1]})
    text_events = [event for event in scenario.events if isinstance(event, TextEvent)]
    assert [event.target_id for event in text_events if "friendly fire" in event.text] == ["Friend"]


def test_rest_ends_stun():
    assert (
        not create_grenadier_scenario()
        .run_command("adjust", stunned=2)
        .run_command("restore")["Hero"]
        .stunned
    )


def test_refill_continues_one_magazine(create_duel):
    scenario = create_duel().run_command("set_ammunition", spares="0, 0", loose=9)
    assert "is empty" in scenario.build_option("reload", source="magazine").error
    for _ in range(2):
        scenario["Hero"].remaining_actions = 1
        scenario.run_command("reload", source="refill", dice={"extra": [1]})
    assert sorted(scenario.get_weapon().spares) == [0, 4]
