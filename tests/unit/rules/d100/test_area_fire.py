"""Blind fire at moving targets, and bursts at a group that includes an ally."""

import pytest

from combat.rules.events import TextEvent
from tests.support.log_helpers import list_player_lines
from tests.support.scenarios import build_board


def get_rating(scenario, *, gm):
    state = scenario.state if gm else scenario.player_view
    return scenario.build_option("fire", gm=gm).command.list_forecasts(state)[0].rating


def list_texts(scenario):
    return [line.text for line in list_player_lines(scenario.events, scenario.previous_state, scenario.state)]


@pytest.fixture
def unseen_walker(create_duel):
    scenario = create_duel(hero_fields={"bs": 55}).run_command("move", "Thug", heading="sideways")
    return scenario.run_command("adjust", "Thug", out_of_sight=True)


@pytest.mark.parametrize("gm", [True, False])
def test_blind_fire_takes_pace_of_target_last_seen_walking(unseen_walker, gm):
    assert get_rating(unseen_walker, gm=gm) == "a matched roll of 45 or under"
    (shot,) = unseen_walker.run_command("fire", gm=gm, dice={"hit": [55]}).roll_events
    assert (shot.rating, shot.passed) == (45, False)


@pytest.mark.parametrize("gm", [True, False])
def test_last_seen_pace_ends_when_target_turn_begins(unseen_walker, gm):
    unseen_walker.run_command("end_turn").run_command("end_turn", "Thug")
    assert get_rating(unseen_walker, gm=gm) == "a matched roll of 55 or under"


def test_unseen_change_of_pace_applies_but_is_logged_only_for_gm(unseen_walker):
    scenario = unseen_walker.run_command("adjust", "Thug", pace="sprint")
    assert "35" in get_rating(scenario, gm=True)
    assert "45" in get_rating(scenario, gm=False)
    (shot,) = scenario.run_command("fire", gm=False, dice={"hit": [44]}).roll_events
    assert (shot.rating, shot.passed) == (45, False)
    assert any("needed 35" in event.text for event in scenario.events if isinstance(event, TextEvent))
    assert not any("35" in text for text in list_texts(scenario))


@pytest.fixture
def ally_beside_target(create_duel):
    scenario = create_duel(board=build_board(), hero_fields={"at": (1, 50)}, thug_fields={"at": (31, 50)})
    return scenario.add_hero(name="Friend", at=(29, 50), size=10)


def test_target_forecast_is_first_and_ally_is_warned_of(ally_beside_target):
    scenario = ally_beside_target
    command = scenario.build_option("fire", mode="full", shots=3).command
    forecasts = command.list_forecasts(scenario.state)
    assert [(forecast.label, forecast.chance) for forecast in forecasts] == [
        ("Thug", 0.3),
        ("Friend ×2", 0.4),
    ]
    assert command.list_warnings(scenario.state) == ["Friendly fire: this attack can hit Friend."]
    assert scenario.build_option("fire").command.list_warnings(scenario.state) == []


@pytest.mark.parametrize(("rolls", "expected_count"), [([95, 95, 95], "2 shots"), ([95, 99], "1 shot")])
def test_result_names_ally_and_shots_fired_at_them(ally_beside_target, rolls, expected_count):
    scenario = ally_beside_target.run_command("fire", mode="full", shots=3, dice={"hit": rolls})
    assert f"Hero causes friendly fire: {expected_count} at Friend" in list_texts(scenario)


def test_target_that_gets_no_shot_has_zero_chance(ally_beside_target):
    scenario = ally_beside_target.add_hero(name="Other", at=(28, 50))
    forecast = scenario.build_option("fire", mode="full", shots=2).command.list_forecasts(scenario.state)[0]
    assert (forecast.target_id, forecast.chance) == ("Thug", 0)


def test_ally_in_group_without_map_stands_with_target(create_duel):
    scenario = create_duel().add_hero(name="Friend")
    scenario.run_command("fire", mode="full", shots=2, group=["Friend"], dice={"hit": [95, 95]})
    assert scenario.ratings == [40, 40]
