"""Moving and firing in one action."""

import pytest

from combat.rules import engine
from combat.rules.d100.attack import Fire
from combat.rules.form_schema import FormBuilder
from tests.support.log_helpers import build_player_entry_view
from tests.support.scenarios import build_board

MISS_DICE = {"hit": [95] * 10}


@pytest.mark.parametrize(("fire_first", "expected_chance"), [(False, 70), (True, 60)])
def test_shot_uses_destination_unless_fire_first(create_duel, fire_first, expected_chance):
    scenario = create_duel(distance=16)
    move_fields = {"moving": "walk", "heading": "advance", "fire_first": fire_first}
    assert (
        scenario.build_option("fire", **move_fields).command.list_forecasts(scenario.state)[0].chance
        == expected_chance / 100
    )
    assert scenario.run_command("fire", **move_fields, dice=MISS_DICE).ratings == [expected_chance]
    assert (scenario.build_option("fire").command.distance, scenario["Hero"].remaining_actions) == (12, 2)
    assert (
        build_player_entry_view(scenario.events, scenario.previous_state, scenario.state).headline
        == "Hero fires the Dock carbine at Thug"
    )


@pytest.mark.parametrize(
    ("heading", "distance", "expected_distance", "expected_chance"),
    [("advance", 16, 12, 70), ("retreat", 12, 16, 60), ("sideways", 12, 12, 70), ("advance", 3, 1, 70)],
)
def test_distance_without_map_is_measured_before_move(
    create_duel, heading, distance, expected_distance, expected_chance
):
    scenario, fields = create_duel(), {"moving": "walk", "heading": heading, "distance": distance}
    forecasts, summary = engine.preview_command(
        scenario.state, scenario.build_option("fire", **fields).command
    )
    assert (forecasts[0].chance, scenario.state.distance_overrides) == (expected_chance / 100, {})
    assert f"at {expected_distance} yd" in summary
    assert scenario.run_command("fire", **fields, dice=MISS_DICE).ratings == [expected_chance]
    assert scenario.build_option("fire").command.distance == expected_distance


def test_distance_without_map_is_kept_when_move_is_chosen(create_duel):
    scenario = create_duel()
    keys = {field.name: field.dependency_key for field in scenario.build_option("fire", distance=12).fields}
    form = FormBuilder({"distance": "12", "moving": "walk"}, keys)
    command = engine.build_option(Fire, scenario.state, scenario["Hero"], form).command
    assert command.list_sightlines(scenario.state)[0][1].distance == 8


def test_distance_to_unseen_target_is_measured_before_move(create_duel):
    scenario = create_duel().run_command("adjust", "Thug", out_of_sight=True)
    assert scenario.run_command("fire", moving="walk", distance=16, dice=MISS_DICE).ratings == [70]


def test_sightline_is_computed_from_destination(create_duel):
    scenario = create_duel(
        board=build_board(("wall", (3, 0), (3, 51))),
        hero_fields={"at": (1, 50)},
        thug_fields={"at": (31, 50)},
    )
    scenario.add_hero(name="Spotter", at=(20, 60))
    assert "cannot see" in scenario.build_option("fire", gm=False, blind=False).error
    scenario.run_command("fire", gm=False, moving="walk", path="1,53", dice={"hit": [5], "damage": [1]})
    assert scenario.roll_events[0].passed


def test_nerve_uses_destination_and_failure_cancels_move(create_duel):
    scenario = create_duel(
        board=build_board(), hero_fields={"at": (1, 50)}, thug_fields={"at": (14, 50)}
    ).add_combatant("Far", at=(40, 50))
    scenario.run_command("fire", gm=False, target="Far", moving="walk", path="5,50", dice={"test": [99]})
    assert (scenario["Hero"].position.x, scenario["Hero"].remaining_actions) == (1, 3)
    scenario.run_command("answer", gm=False, choice="Thug", dice=MISS_DICE)
    assert (scenario["Hero"].position.x, scenario["Hero"].remaining_actions, scenario.ratings) == (5, 2, [70])


@pytest.mark.parametrize(("watcher_roll", "expected_shooter_ids"), [(95, ["Thug", "Hero"]), (5, ["Thug"])])
def test_overwatch_on_path_resolves_before_shot(create_duel, watcher_roll, expected_shooter_ids):
    scenario = create_duel(
        board=build_board(), hero_fields={"at": (1, 50), "health": 1}, thug_fields={"at": (31, 50)}
    )
    scenario.run_command("overwatch", "Thug", point="5,50").run_command(
        "fire", gm=False, moving="walk", path="5,50"
    )
    scenario.run_command("answer", "Thug", choice="fire", dice={"hit": [watcher_roll, 95], "damage": [1]})
    assert ([event.combatant_id for event in scenario.roll_events], scenario.state.prompts) == (
        expected_shooter_ids,
        [],
    )
