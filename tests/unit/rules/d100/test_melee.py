"""Blows, bare hands, charges and parries."""

import msgspec
import pytest

from combat.rules import engine
from combat.rules.d100.melee import Charge, Strike
from combat.rules.d100.sheet import D100Sheet
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import create_tactics
from combat.rules.tactics import suggest_command
from tests.support.scenarios import Scenario, build_board

STRIKE = Strike(actor="Hero", target="Thug")
HIT_DICE = {"hit": [45], "damage": [3, 3]}


def create_brawl(*items, distance=2, board=None, enemy_items=("Laspistol",), **house_rules):
    """Return a started scenario: Hero (Weapon Skill 50) and Thug (Weapon Skill 40), `distance` apart."""
    scenario = Scenario("d100", board, distance, **house_rules)
    scenario.add_hero(*items, ws=50, at=board and (11, 11))
    return scenario.add_combatant("Thug", *enemy_items, ws=40, at=board and (11 + distance, 11)).start()


def list_valid_options(scenario):
    options = engine.list_options(scenario.system, scenario.state, scenario["Hero"])
    return [option for option in options if not option.error]


def test_stored_sheet_uses_ballistic_skill_as_weapon_skill():
    assert msgspec.convert({"bs": 61}, D100Sheet).weapon_skill == 61
    assert msgspec.convert({"bs": 61, "ws": 0}, D100Sheet).weapon_skill == 0


@pytest.mark.parametrize(
    "tag", ["fire", "aim", "rest", "brace", "reload", "refill", "overwatch", "clear_jam"]
)
def test_melee_weapon_rejects_firearm_command(tag):
    scenario = create_brawl("Cutlass")
    assert tag not in scenario.list_action_tags()
    target = {"target": "Thug"} if tag in ("fire", "aim") else {}
    with pytest.raises(IllegalCommandError, match="Cutlass"):
        scenario.resolve(scenario.system.commands[tag](actor="Hero", **target))


def test_sheet_shows_melee_weapon_without_ammunition():
    scenario = create_brawl("Cutlass")
    [view] = scenario["Hero"].sheet.build_view(scenario.state.house_rules).weapons
    assert msgspec.structs.astuple(view)[5:8] == (True, None, "")


@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize(
    ("distance", "expected"), [(2, ["strike"]), (3, ["charge"]), (8, ["charge"]), (9, [])]
)
def test_attack_is_offered_only_in_range(has_map, distance, expected):
    board = build_board() if has_map else None
    gunman = create_brawl("Laspistol", distance=distance, board=board)
    assert [tag for tag in gunman.list_action_tags() if tag in ("strike", "charge")] == expected
    assert gunman.list_action_tags()[0] == "fire"
    brawler = create_brawl("Cutlass", distance=distance, board=board)
    assert [option.tag for option in list_valid_options(brawler) if option.is_default] == expected


@pytest.mark.parametrize(("weapon", "expected"), [("Laspistol", False), ("Cutlass", True)])
def test_scenery_in_reach_offers_strike_only_with_melee_weapon(weapon, expected):
    scenario = create_brawl(weapon, distance=30, board=build_board())
    scenario.add_combatant("Crate", role="scenery", at=(12, 11))
    assert ("strike" in scenario.list_action_tags()) == expected


def test_bare_hands_do_d3_and_spend_no_ammunition():
    scenario = create_brawl("Laspistol").run_command("strike", gm=False, dice={"hit": [50], "damage": [3]})
    assert scenario.damage_events[0].roll.sides == 3
    assert (scenario["Thug"].sheet.health, scenario.get_weapon().loaded) == (27, 30)
    assert scenario["Hero"].remaining_actions == 2


@pytest.mark.parametrize("has_map", [False, True])
def test_charge_runs_and_strikes_in_one_action(has_map):
    scenario = create_brawl("Cutlass", distance=8, board=build_board() if has_map else None)
    scenario.run_command("charge", gm=False, dice={"hit": [60], "damage": [3, 3]})
    assert (scenario.ratings, scenario["Thug"].sheet.health) == ([60], 24)
    assert (scenario["Hero"].remaining_actions, scenario["Hero"].pace) == (2, "run")
    assert scenario.run_command("strike", dice={"hit": [60]}).ratings == [50]


def test_wall_blocks_blow_and_charge():
    scenario = create_brawl("Cutlass", board=build_board(("wall", (12, 0), (12, 40))))
    assert "cannot see" in engine.get_validation_error(scenario.state, STRIKE)
    assert "does not end within reach" in engine.get_validation_error(
        scenario.state, Charge(actor="Hero", target="Thug")
    )


@pytest.mark.parametrize(("hero_health", "expected_health"), [(30, 24), (1, 30)])
def test_overwatch_fires_before_the_blow_of_a_charge(hero_health, expected_health):
    scenario = create_brawl("Cutlass", distance=8, board=build_board())
    scenario.run_command("adjust", health=hero_health).run_command("overwatch", "Thug", point="16,11")
    scenario.run_command("charge")
    assert scenario["Thug"].sheet.health == 30
    scenario.run_command("answer", "Thug", dice={"hit": [5, 45], "damage": [1, 1, 3, 3]})
    assert (scenario["Thug"].sheet.health, scenario.state.prompts) == (expected_health, [])


def test_miss_does_not_use_the_parry():
    scenario = create_brawl("Cutlass", enemy_items=["Cudgel"]).run_command("strike", dice={"hit": [99]})
    scenario.run_command("strike", dice={"hit": [45], "test": [20]})
    assert [(event.label, event.outcome) for event in scenario.roll_events] == [
        ("Blow", "parried"),
        ("Parry", "passed"),
    ]
    assert scenario.run_command("strike", dice=HIT_DICE)["Thug"].sheet.health == 24


def test_player_odds_omit_the_parry_of_an_enemy_with_secret_stats():
    scenario = create_brawl("Cutlass", enemy_items=["Cudgel"])
    command = scenario.build_option("strike", gm=False).command
    odds = command.compute_odds(scenario.player_view)
    assert (odds.mean_damage, odds.assumption) == (pytest.approx(3.5), "if not parried")
    assert len(command.list_forecasts(scenario.player_view)) == 1
    assert command.compute_odds(scenario.state).mean_damage == pytest.approx(3.5 * 0.8)


def test_plan_odds_apply_one_parry_to_the_whole_turn():
    scenario = create_brawl("Fighting knife", distance=8, enemy_items=["Cudgel"])
    [plan] = engine.rank_attack_plans(scenario.system, scenario.state, STRIKE)
    any_hit = 1 - 0.4 * 0.5 * 0.5
    assert (plan.label, plan.odds.any_hit) == ("Charge, strike ×2", pytest.approx(any_hit))
    assert plan.odds.mean_damage == pytest.approx(4.5 * (0.6 + 0.5 + 0.5 - 0.2 * any_hit))


@pytest.mark.parametrize("has_map", [False, True])
def test_plan_runs_into_charge_range(has_map):
    scenario = create_brawl("Cutlass", distance=13, board=build_board() if has_map else None)
    [plan] = engine.rank_attack_plans(scenario.system, scenario.state, STRIKE)
    assert plan.label == "Run forward, charge, strike"
    assert scenario.resolve(plan.first_command).build_option("charge").error == ""


@pytest.mark.parametrize("tag", ["fire", "strike"])
def test_plans_compare_paired_pistol_and_blade(tag):
    scenario = create_brawl("Cutlass", "Laspistol", pair_two_handed=True).run_command("draw", off_hand=True)
    plans = engine.rank_attack_plans(scenario.system, scenario.state, scenario.build_option(tag).command)
    assert {plan.first_command.get_tag() for plan in plans} >= {"fire", "strike"}


@pytest.mark.parametrize(("distance", "expected"), [(2, "strike"), (7, "charge"), (30, "move")])
@pytest.mark.parametrize("has_map", [False, True])
@pytest.mark.parametrize("items", [["Cutlass"], []])
def test_tactics_approach_charge_and_strike(has_map, distance, expected, items):
    scenario = create_brawl(*items, distance=distance, board=build_board() if has_map else None)
    assert (
        suggest_command(create_tactics(scenario.system, scenario.state), scenario.state).get_tag() == expected
    )


def test_tactics_draw_melee_weapon_when_ammunition_is_spent():
    scenario = create_brawl("Laspistol", "Cutlass")
    scenario.get_weapon().loaded, scenario.get_weapon().spares = 0, []
    command = suggest_command(create_tactics(scenario.system, scenario.state), scenario.state)
    assert (command.get_tag(), command.weapon) == ("draw", scenario.get_weapon(index=1).id)
