from itertools import product

import pytest
from msgspec.structs import replace

from combat.rules import engine
from combat.rules.board import Point, Shape
from combat.rules.commands.equipped_weapons import DrawWeapon
from combat.rules.d100.attack import Fire
from combat.rules.d100.tactics import D100Tactics
from combat.rules.dice import ConstantDiceSource, Die, ManualRollRequired, ReplayDiceSource
from combat.rules.exceptions import IllegalCommandError
from combat.rules.tactics import suggest_command
from tests.support.scenarios import Scenario, build_board

HIT_DICE = {"hit": [1], "location": [50] * 3, "damage": [3] * 6}
BURST_DICE = {"location": [50] * 3, "damage": [3] * 6}


def create_field(*shapes, weapon="Frag grenade", **house_rules):
    """Return a started scenario with Hero at (10, 50) and Thug 15 yards to the right."""
    board = replace(build_board(), shapes=shapes)
    scenario = Scenario("d100", board, **house_rules).add_hero(weapon, "Laspistol", at=(10, 50), bs=60)
    return scenario.add_combatant("Thug", at=(25, 50)).start()


def create_barrier(kind, x, **fields):
    return Shape(kind, (Point(x, 0), Point(x, 99)), **fields)


def get_health_lost(scenario):
    return {event.combatant_id: event.health_lost for event in scenario.damage_events}


def test_each_victim_has_own_location_and_damage_rolls():
    scenario = create_field().add_combatant("Edge", at=(29, 50)).add_combatant("Outside", at=(29.1, 50))
    scenario.run_command("fire", dice={"hit": [50], "location": [9, 90], "damage": [1, 2, 5, 6]})
    assert [(event.combatant_id, event.location, event.health_lost) for event in scenario.damage_events] == [
        ("Thug", "head", 5),
        ("Edge", "left leg", 13),
    ]


@pytest.mark.parametrize(
    ("barrier", "expected_loss"),
    [
        (create_barrier("wall", 26), None),
        (create_barrier("door", 26, open=True), 8),
        (create_barrier("cover", 26, grade="heavy"), 3),
        (create_barrier("cover", 20, grade="heavy"), 8),
    ],
)
def test_walls_and_cover_are_measured_from_the_burst(barrier, expected_loss):
    scenario = create_field(barrier).add_combatant("Other", at=(28, 50)).run_command("fire", dice=HIT_DICE)
    assert get_health_lost(scenario).get("Other") == expected_loss
    assert get_health_lost(scenario)["Thug"] == 8


@pytest.mark.parametrize(("shapes", "expected_id"), [((), "Other"), ((create_barrier("wall", 27),), "Thug")])
def test_miss_scatters_until_a_wall(shapes, expected_id):
    scenario = create_field(*shapes).add_combatant("Other", at=(31, 50))
    scenario.run_command("fire", dice=BURST_DICE | {"hit": [99], "scatter": [6], "direction": [3]})
    assert get_health_lost(scenario) == {expected_id: 8}


def test_odds_match_enumeration_of_scatter():
    scenario = create_field(create_barrier("wall", 27)).add_hero(name="Friend", at=(19, 50))
    state, throw = scenario.state, scenario.build_option("fire").command
    odds, mean_losses = throw.compute_odds(state), {"Thug": 0.0, "Friend": 0.0}
    for hit_roll, distance, direction in product((50, 51), range(1, 7), range(1, 13)):
        scenario.state = state
        dice = {"hit": [hit_roll], "scatter": [distance], "direction": [direction], "damage": [3, 4] * 2}
        for name, loss in get_health_lost(scenario.run_command("fire", dice=BURST_DICE | dice)).items():
            mean_losses[name] += loss / 144
    assert (odds.mean_damage, odds.friendly_damage) == pytest.approx(tuple(mean_losses.values()))
    assert not odds.is_estimate
    assert throw.list_warnings(state) == ["Friendly fire: this attack can hit Friend."]


def test_point_ignores_the_selected_target():
    scenario = create_field().add_combatant("Other", at=(15, 57))
    scenario["Thug"].pace = "run"
    scenario.run_command("fire", gm=False, point="15,55", dice=HIT_DICE)
    assert (scenario.ratings, get_health_lost(scenario)) == ([60], {"Other": 8})
    assert "must be on the map" in scenario.build_option("fire", point="15,500").error


def test_without_a_map_a_hit_reaches_the_group_and_a_miss_nobody(create_duel):
    scenario = create_duel("Frag grenade").add_combatant("Other").add_combatant("Distant")
    scenario.run_command("fire", target="Thug", group=["Other"], dice=HIT_DICE)
    assert get_health_lost(scenario) == {"Thug": 8, "Other": 8}
    assert not scenario.run_command("fire", dice={"hit": [99]}).damage_events


@pytest.mark.parametrize(("distance", "expected_chance"), [(8, 60), (16, 50), (24, 40), (48, 20)])
def test_thrown_modifiers_apply_without_a_listed_type(create_duel, distance, expected_chance):
    scenario = create_duel("Frag grenade", distance=distance, weapon_types=[{"name": "Basic"}])
    assert scenario.run_command("fire", dice={"hit": [99]}).ratings == [expected_chance]


def test_each_throw_spends_one(create_duel):
    scenario = create_duel("Frag grenade")
    for remaining_count in (2, 1, 0):
        scenario.run_command("fire", dice={"hit": [99]})
        assert scenario.events[-1].remaining_text == f"{remaining_count} left"
        assert scenario["Hero"].sheet.get_encumbrance(scenario.state.house_rules).value == 5 * remaining_count
    with pytest.raises(IllegalCommandError, match="No Frag grenade is left"):
        Fire(actor="Hero", target="Thug").validate(scenario.state)


@pytest.mark.parametrize(
    "fields", [{"blind": True}, {"placed": "head"}, {"both": True}, {"both": True, "weapon": "i2"}]
)
def test_blind_placed_and_paired_blasts_are_refused(fields):
    scenario = create_field()
    scenario["Hero"].sheet.held_weapon_ids = ["i1", "i2"]
    with pytest.raises(IllegalCommandError, match="Frag grenade has a blast"):
        scenario.resolve(Fire(actor="Hero", target="Thug", **fields))


def test_overwatch_shot_bursts():
    scenario = create_field(weapon="Grenade launcher").add_combatant("Other", at=(27, 50))
    scenario.run_command("overwatch", point="25,50").run_command("enter_area", entrant="Thug")
    scenario.run_command("answer", choice="fire", dice=HIT_DICE)
    assert get_health_lost(scenario) == {"Thug": 6, "Other": 6}


def test_player_neither_sees_nor_rolls_for_a_hidden_victim():
    scenario = create_field().add_combatant("Lurker", at=(27, 50), hidden=True)
    throw = scenario.build_option("fire", gm=False).command
    assert "Lurker" not in throw.format_summary(scenario.player_view)
    dice = [Die("hit", 100, 1, True), Die("location", 100, 50, True), *[Die("damage", 6, 3, True)] * 2]

    def create_source(faces):
        return ReplayDiceSource(faces, ConstantDiceSource(1), lambda request: request.combatant_id == "Hero")

    with pytest.raises(ManualRollRequired):
        scenario.resolve(throw, create_source(dice[:1]), by_player=True)
    scenario.resolve(throw, create_source(dice), by_player=True)
    assert get_health_lost(scenario) == {"Thug": 8, "Lurker": 4}


def test_plans_include_aiming():
    scenario = create_field()
    plans = engine.rank_attack_plans(scenario.system, scenario.state, scenario.build_option("fire").command)
    assert [plan.label for plan in plans] == ["Aim, throw", "Throw"]


def test_tactics_throw_only_if_no_ally_is_in_the_radius():
    scenario = create_field()
    scenario["Hero"].remaining_actions = 1
    assert isinstance(suggest_command(D100Tactics(scenario.system, scenario.state), scenario.state), Fire)
    scenario.add_hero(name="Friend", at=(24, 50))
    command = suggest_command(D100Tactics(scenario.system, scenario.state), scenario.state)
    assert command == DrawWeapon(actor="Hero", weapon="i2")


def test_sheet_shows_one_count_of_grenades():
    state = create_field().state
    sheet = state.get_combatant("Hero").sheet
    sheet.set_loose_rounds("Frag grenade", 2)
    view = sheet.build_view(state.house_rules)
    assert (view.weapons[0].ammunition.text, view.weapons[0].spares) == ("3 left", "")
    assert "Frag grenade" not in dict(view.loose_rounds)
