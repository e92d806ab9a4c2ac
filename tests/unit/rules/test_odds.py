import icepool
import pytest
from msgspec.structs import replace

from armoury.statlines.dice import Dice
from combat.rules.board import Board, Point
from combat.rules.d6.attack import Attack
from combat.rules.d6.suppression import Suppress
from combat.rules.d100.attack import Fire
from combat.rules.d100.house_rules import AutomaticResults, HitLocationRules
from combat.rules.d100.overwatch import OverwatchShot
from combat.rules.d100.state import AimState, OverwatchState
from combat.rules.player_view import build_player_view
from combat.rules.registry import SYSTEMS
from tests.support import odds_oracles
from tests.support.prepared_states import build_running_state

RUN_COUNT = 2500
ENEMY_NAMES = ["Enforcer", "Thug", "Gang boss"]


def build_d100_state(shooter="Mara Voss", **house_rules):
    state = build_running_state("d100", [shooter, "Big Tam"], ENEMY_NAMES, **house_rules)
    state.get_combatant("p0").sheet.bs = 95
    return state


def build_d6_state(shooter="Sister Oyelle", **options):
    return build_running_state("d6", [shooter, "Big Tam"], ENEMY_NAMES, **options)


def update_weapon_profile(state, combatant_id="p0", **changes):
    weapon = state.get_combatant(combatant_id).sheet.weapons[0]
    weapon.profile = replace(weapon.profile, **changes)


def assert_odds_match_sampling(system_key, state, command):
    odds = command.compute_odds(state)
    assert not odds.is_estimate
    assert sum(odds.damage) == pytest.approx(1)
    assert odds.any_hit > 0
    odds_oracles.assert_odds_match(
        odds, odds_oracles.sample_outcomes(SYSTEMS[system_key], state, [command], RUN_COUNT), RUN_COUNT
    )


@pytest.mark.parametrize(("bs", "shots", "health"), [(140, 10, 30), (65, 4, 9), (25, 2, 200)])
def test_full_auto_odds_match_icepool(bs, shots, health):
    state = build_running_state("d100", ["Mara Voss"], ["Gang boss"])
    state.get_combatant("p0").sheet.bs, state.get_combatant("e0").sheet.health = bs, health
    torso_armour = state.get_combatant("e0").sheet.get_armour_at("torso")
    odds = Fire(actor="p0", target="e0", mode="full", shots=shots).compute_odds(state)
    damage, jam = odds_oracles.compute_full_auto_odds(
        shots, bs - 10 * shots, icepool.d6 + 2, torso_armour, health
    )
    assert list(odds.damage) == pytest.approx(
        [damage.probability(amount) for amount in range(len(odds.damage))]
    )
    assert (odds.mean_damage, odds.jam) == pytest.approx((damage.mean(), jam))
    assert odds.down == pytest.approx(damage.probability(health))


def test_second_attack_odds_with_damaged_armor_match_icepool():
    state = build_running_state("d6", ["Sister Oyelle"], ["Trooper"])
    odds = Attack(actor="p0", target="e0", automatic=True).compute_odds(state)
    damage, jam = odds_oracles.compute_double_attack_odds(3, icepool.d6 + 1, health=8).marginals[:].marginals
    assert list(odds.damage) == pytest.approx([damage.probability(amount) for amount in range(9)])
    assert odds.jam == pytest.approx(jam.mean())


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "semi", "shots": 5, "cover": "light"},
        {"mode": "full", "shots": 5, "group": ["e1", "e2"]},
        {"mode": "full", "shots": 4, "group": ["e1", "p1"], "width": 50},
        {"mode": "semi", "shots": 4, "blind": True, "group": ["e1"]},
        {"placed": "head"},
        {"moving": "run", "distance": 100, "bonus": 3, "bonus_on": "damage"},
    ],
    ids=str,
)
def test_d100_fire_odds_match_sampling(options):
    state = build_d100_state()
    state.get_combatant("p0").aim = AimState("e0", "i1")
    assert_odds_match_sampling("d100", state, Fire(actor="p0", target="e0", **options))


def test_two_weapon_odds_with_independent_jams_match_sampling():
    state = build_d100_state("Gang boss")
    sheet = state.get_combatant("p0").sheet
    sheet.weapons[1] = replace(sheet.weapons[0], id="i2")
    sheet.held_weapon_ids, sheet.bs = ["i1", "i2"], 160
    fire = Fire(actor="p0", target="e0", mode="full", shots=4, both=True, group=["e1"])
    assert_odds_match_sampling("d100", state, fire)


def test_odds_apply_house_rules():
    locations = HitLocationRules(head=50, right_arm=50, left_arm=50, torso=100, right_leg=100)
    state = build_d100_state(automatic=AutomaticResults(on=True, passes_up_to=30), locations=locations)
    assert_odds_match_sampling("d100", state, Fire(actor="p0", target="e2", mode="full", shots=10))


def test_overwatch_shot_odds_match_sampling():
    state = build_d100_state()
    state.get_combatant("p0").overwatch = OverwatchState(
        weapon_id="i1", mode="semi", shots=3, area_name="the door"
    )
    assert_odds_match_sampling("d100", state, OverwatchShot(actor="p0", target="e0"))


@pytest.mark.parametrize(
    "command",
    [
        Attack(actor="p0", target="e2", automatic=True),
        Attack(actor="p0", target="e0", bonus=-3),  # a critical failure needs confirming
        Attack(actor="p0", target="e0", bonus=2, bonus_on="armor"),
        Attack(actor="e2", target="p0", out_of_turn=True),  # the player defends
        Suppress(actor="p0", group=["e0", "e1", "e2"]),
    ],
    ids=["second attack", "small pool", "armor modifier", "defense", "suppression"],
)
def test_d6_attack_odds_match_sampling(command):
    assert_odds_match_sampling("d6", build_d6_state(), command)


@pytest.mark.parametrize("target_fields", [{"target": "e0"}, {"point": Point(52, 10)}], ids=str)
def test_blast_odds_match_sampling(target_fields):
    state = build_d6_state("Mara Voss", board=Board(100, 20, 5))
    for combatant_id, x in {"p0": 25, "p1": 45, "e0": 50, "e1": 55, "e2": 90}.items():
        state.get_combatant(combatant_id).position = Point(x, 10)
    state.get_combatant("p0").sheet.held_weapon_ids = ["i2"]
    grenade = Attack(actor="p0", **target_fields)
    assert grenade.compute_odds(state).friendly_damage > 0
    assert_odds_match_sampling("d6", state, grenade)


def test_suppression_without_enemies_has_zero_odds():
    odds = Suppress(actor="p0", group=["p1"]).compute_odds(build_d6_state())
    assert (odds.any_hit, odds.mean_damage) == (0, 0)


@pytest.mark.parametrize(("system_key", "command_type"), [("d100", Fire), ("d6", Attack)])
def test_player_odds_do_not_reveal_hidden_armour_or_health(system_key, command_type):
    state = build_running_state(system_key, ["Idris Kane"], ["Gang boss", "Sharpshooter"])
    command = command_type(actor="p0", target="e0")
    state.get_combatant("e1").sheet.armour = []
    state.get_combatant("e1").sheet.health = state.get_combatant("e1").sheet.max_health = 999
    player_view = build_player_view(SYSTEMS[system_key], state)
    odds = command.compute_odds(player_view)
    assert (odds.before_armour, odds.down) == (True, None)
    assert odds.damage == pytest.approx(replace(command, target="e1").compute_odds(state).damage)
    assert odds.mean_damage > command.compute_odds(state).mean_damage
    state.get_combatant("e0").stats_visible = True
    assert command.compute_odds(build_player_view(SYSTEMS[system_key], state)) == command.compute_odds(state)


@pytest.mark.parametrize("dice", [Dice(100, 1000, 1000), Dice(1, 1000), Dice(30, 6)], ids=str)
def test_odds_above_computation_limit_are_marked_as_estimates(dice):
    state = build_running_state("d100", ["Mara Voss"], ["Sharpshooter"])
    update_weapon_profile(state, damage=dice)
    player_view = build_player_view(SYSTEMS["d100"], state)
    odds = Fire(actor="p0", target="e0", mode="semi", shots=6).compute_odds(player_view)
    assert odds.is_estimate
    assert odds.any_hit == pytest.approx(1 - 0.68**6)
    assert odds.mean_damage == pytest.approx(6 * 0.32 * dice.mean, rel=0.01)
