import pytest

from combat.rules.board import Point
from combat.rules.commands.smoke import build_smoke_overlays
from combat.rules.geometry.line_of_sight import get_sightline, get_sightline_to_point
from tests.support.scenarios import Scenario, build_board

THROWS = {"d100": ("fire", {"hit": [1]}), "d6": ("attack", {"attack": [6] * 4})}
MODIFIERS = {"d100": -20, "d6": -1}

pytestmark = pytest.mark.parametrize("system_key", THROWS)


def throw_smoke(system_key, board, **house_rules):
    scenario = Scenario(system_key, board, 20, **house_rules)
    scenario.add_hero("Smoke grenade", at=board and (10, 50)).add_combatant("Thug", at=board and (30, 50))
    tag, dice = THROWS[system_key]
    return scenario.start().run_command(tag, dice=dice)


def get_obscurity(scenario):
    return get_sightline(scenario.state, scenario["Thug"], scenario["Hero"]).obscurity


@pytest.mark.parametrize("board", [None, build_board()])
@pytest.mark.parametrize(("house_rules", "round_count"), [({}, 3), ({"smoke_rounds": 1}, 1)])
def test_smoke_obscures_for_its_rounds_without_damage(system_key, board, house_rules, round_count):
    scenario = throw_smoke(system_key, board, **house_rules)
    assert not scenario.damage_events
    for _ in range(round_count):
        assert get_obscurity(scenario) == MODIFIERS[system_key]
        assert len(build_smoke_overlays(scenario.player_view)) == bool(board)
        scenario.run_command("next_round", actor=None)
    assert (get_obscurity(scenario), build_smoke_overlays(scenario.state)) == (0, [])


def test_wall_contains_smoke(system_key):
    scenario = throw_smoke(system_key, build_board(("wall", (31, 0), (31, 99))))
    scenario["Thug"].position = Point(32, 40)
    assert not get_sightline_to_point(scenario.state, scenario["Thug"], Point(32, 60)).obscurity


def test_moving_beyond_the_radius_leaves_smoke_without_a_map(system_key):
    scenario = throw_smoke(system_key, None)
    assert "in smoke" in scenario["Thug"].list_statuses(scenario.state)
    scenario["Thug"].position = Point(-16)
    assert not get_obscurity(scenario)
