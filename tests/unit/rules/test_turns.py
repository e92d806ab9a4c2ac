import pytest

from combat.rules.commands.turns import StartEncounter
from tests.support.scenarios import Scenario, ScriptedDiceSource


@pytest.fixture
def scenario():
    return (
        Scenario("d100")
        .add_hero("Laspistol", "Dock carbine")
        .add_combatant("Thug", "Laspistol")
        .add_combatant("Other")
    )


def test_turn_order_is_by_priority_with_ties_rolled_once():
    scenario = (
        Scenario("d6").add_hero(agility=1).add_combatant("Thug", agility=1).add_combatant("Quick", agility=3)
    )
    scenario.resolve(StartEncounter(), ScriptedDiceSource(order=[50, 50, 10, 90]))
    assert scenario.state.turn_order == ["Quick", "Thug", "Hero"]
    assert scenario.run_command("next_round", "").state.turn_queue == ["Quick", "Thug", "Hero"]


def test_surprised_combatant_misses_first_round(scenario):
    scenario["Thug"].surprised = True
    scenario.start().run_command("end_turn").run_command("end_turn", "Other")
    assert (scenario.state.round, scenario.run_command("end_turn").state.active_combatant.id) == (2, "Thug")


def test_delay_lasts_one_round(scenario):
    scenario.start().run_command("delay", gm=False, after="Thug")
    assert scenario.state.turn_queue == ["Thug", "Hero", "Other"]
    assert scenario.run_command("next_round", "").state.active_combatant.id == "Hero"


def test_draw_costs_one_action_and_rejects_two_handed_pairing(scenario):
    assert "off_hand" not in [field.name for field in scenario.start().build_option("draw").fields]
    assert scenario.run_command("draw", gm=False)["Hero"].remaining_actions == 2


def test_only_gm_can_act_out_of_turn(scenario):
    scenario.start().run_command("end_turn")
    assert scenario.build_option("aim", gm=False).error == "It is not Hero's turn."
    assert scenario.run_command("aim")["Hero"].aim


def test_incapacitated_combatant_is_skipped(scenario):
    assert (
        scenario.start()
        .run_command("adjust", "Thug", health=0)
        .run_command("end_turn")
        .state.active_combatant.id
        == "Other"
    )


def test_turns_resume_after_healing_when_all_were_incapacitated():
    scenario = Scenario("d6").add_hero().start().run_command("adjust", health=0).run_command("end_turn")
    assert scenario.state.active_combatant is None
    assert scenario.run_command("adjust", health=1).state.active_combatant.id == "Hero"


def test_mapless_advance_and_retreat_change_distance(scenario):
    scenario.start().run_command("move", pace="sprint", heading="advance").run_command(
        "move", "Thug", heading="retreat"
    )
    assert scenario.build_option("fire", target="Thug").command.distance == 19
    assert scenario.build_option("fire", target="Other").command.distance == 15


def test_gm_can_roll_test_roll_dice_and_add_note(scenario):
    scenario.start().run_command(
        "test", characteristic="nerve", bonus=10, bonus_label="Rum", dice={"test": [55]}
    )
    assert (scenario.roll_events[0].passed, scenario.roll_events[0].modifiers[-1].label) == (True, "Rum")
    assert (
        scenario.run_command("roll_dice", "", notation="2D6+1", dice={"free": [3, 4]})
        .events[0]
        .text.endswith(": 8")
    )
    assert scenario.run_command("add_note", "", text="Rain.").events[0].text == "Rain."


def test_restore_heals_repairs_and_resupplies(scenario):
    initial_sheet = scenario.start()["Hero"].sheet
    scenario.run_command("adjust", health=1).run_command(
        "set_ammunition", loaded=0, spares="0, 3", jammed=True
    )
    assert scenario.run_command("restore")["Hero"].sheet == initial_sheet


def test_gm_modifier_applies_to_actor_tiebreak():
    start = StartEncounter(actor="Thug", bonus=20, bonus_label="Forewarned")
    scenario = (
        Scenario("d100").add_hero().add_combatant("Thug").resolve(start, ScriptedDiceSource(order=[60, 50]))
    )
    assert (scenario.state.turn_order, scenario.events[2].detail) == (["Thug", "Hero"], "Forewarned +20")


def test_combatant_incapacitated_during_delay_is_skipped():
    scenario = (
        Scenario("d100")
        .add_hero()
        .add_combatant("Thug")
        .add_combatant("Other")
        .start()
        .run_command("delay", after="Thug")
    )
    assert (
        scenario.run_command("adjust", health=0).run_command("end_turn", "Thug").state.active_combatant.id
        == "Other"
    )
