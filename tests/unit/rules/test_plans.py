import pytest
from msgspec.structs import replace

from combat.rules import engine
from combat.rules.board import Board, Point, Shape
from combat.rules.d6.attack import Attack
from combat.rules.d100.attack import Fire
from combat.rules.d100.modifiers import get_extreme_range
from combat.rules.d100.stance import Aim, Brace, RestWeapon
from combat.rules.engine import rank_attack_plans
from combat.rules.registry import SYSTEMS
from tests.support import odds_oracles
from tests.support.prepared_states import apply_command, build_running_state

D100, D6 = SYSTEMS["d100"], SYSTEMS["d6"]
FIRE_COMMAND = Fire(actor="p0", target="e0")
RUN_COUNT = 2000


def get_plans_by_label(system, state, attack):
    return {plan.label: plan for plan in rank_attack_plans(system, state, attack)}


@pytest.fixture
def state():
    state = build_running_state("d100", ["Mara Voss"], ["Enforcer"])
    state.get_combatant("e0").sheet.health = 25
    return state


def test_ranking_covers_bursts_and_preparations_without_mutating_state(state):
    original_state = state.copy()
    plans = get_plans_by_label(D100, state, FIRE_COMMAND)
    assert state == original_state
    assert {f"Semi-auto {size} ×3" for size in range(2, 7)} < plans.keys()
    assert {"Aim, single shot at the head ×2", "Rest, brace, full auto 10", "Full auto 2 ×3"} < plans.keys()
    mean_damages = [round(plan.odds.mean_damage, 1) for plan in plans.values()]
    assert mean_damages == sorted(mean_damages, reverse=True)
    assert not any(engine.get_validation_error(state, plan.first_command) for plan in plans.values())
    assert plans["Semi-auto 4 ×3"].round_count == 12


@pytest.mark.parametrize(
    ("label", "steps"),
    [
        (
            "Aim, semi-auto 6 ×2",
            [Aim(actor="p0", target="e0"), *[Fire(actor="p0", target="e0", mode="semi", shots=6)] * 2],
        ),
        (
            "Brace, full auto 3 ×2",
            [Brace(actor="p0"), *[Fire(actor="p0", target="e0", mode="full", shots=3)] * 2],
        ),
        (
            "Rest, full auto 4 ×2",
            [RestWeapon(actor="p0"), *[Fire(actor="p0", target="e0", mode="full", shots=4)] * 2],
        ),
    ],
)
def test_plan_odds_match_sampling(state, label, steps):
    odds_oracles.assert_odds_match(
        get_plans_by_label(D100, state, FIRE_COMMAND)[label].odds,
        odds_oracles.sample_outcomes(D100, state, steps, RUN_COUNT),
        RUN_COUNT,
    )


def test_plans_respect_remaining_actions_and_rounds(state):
    state.get_combatant("p0").sheet.weapons[0].loaded = 5
    assert max(plan.round_count for plan in rank_attack_plans(D100, state, FIRE_COMMAND)) == 5
    state.get_combatant("p0").remaining_actions = 1
    assert all(
        isinstance(plan.first_command, Fire) and "×" not in plan.label
        for plan in rank_attack_plans(D100, state, FIRE_COMMAND)
    )


def test_d6_plans_include_automatic_fire_suppression_and_advance():
    state = build_running_state("d6", ["Sister Oyelle"], ["Enforcer"])
    state.opening_range = 120
    assert list(get_plans_by_label(D6, state, Attack(actor="p0", weapon="i1", target="e0")))[:2] == [
        "Advance 20 feet, Submachine gun on automatic",
        "Submachine gun on automatic",
    ]
    state.opening_range = 60
    assert "Suppress with the Submachine gun" in get_plans_by_label(
        D6, state, Attack(actor="p0", weapon="i1", target="e0")
    )


def assert_plans_are_executable(system, state, plans):
    assert plans
    for plan in plans.values():
        current_state = state
        for command in (plan.first_command, *plan.later_commands):
            current_state = apply_command(system, current_state, command)


def test_d100_plans_cover_each_held_weapon_and_every_pair_of_modes():
    state = build_running_state("d100", ["Mara Voss"], ["Enforcer"], pair_two_handed=True)
    sheet = state.get_combatant("p0").sheet
    sheet.weapons[1:] = [replace(sheet.weapons[0], id="second")]
    sheet.held_weapon_ids = [weapon.id for weapon in sheet.weapons]
    state.opening_range, state.get_combatant("p0").remaining_actions = 5, 1
    plans = get_plans_by_label(D100, state, FIRE_COMMAND)
    assert {
        "Semi-auto 3 with both weapons",
        "Full auto 2 with both weapons",
        "Single shot with both weapons (the other on semi-auto)",
        "Dock carbine: Single shot",
    } < plans.keys()
    assert_plans_are_executable(D100, state, plans)
    sheet.weapons[0].jammed = True
    assert all(label.startswith("Dock carbine: ") for label in get_plans_by_label(D100, state, FIRE_COMMAND))


def test_d100_plans_advance_on_target_beyond_extreme_range(state):
    state.opening_range = get_extreme_range(state.get_combatant("p0").sheet.weapons[0]) + 3
    plans = get_plans_by_label(D100, state, FIRE_COMMAND)
    assert {"Walk forward and fire", "Walk forward, single shot ×2"} < plans.keys()
    assert_plans_are_executable(D100, state, plans)
    state.opening_range += 100
    assert not get_plans_by_label(D100, state, FIRE_COMMAND)


def test_d6_plan_advances_into_reach_from_typed_distance():
    state = build_running_state("d6", ["Sister Oyelle"], ["Enforcer"])
    plans = get_plans_by_label(D6, state, Attack(actor="p0", weapon="i1", target="e0", distance=320))
    assert plans["Advance 30 feet, Submachine gun"].later_commands[0].distance == 290
    assert_plans_are_executable(D6, state, plans)


@pytest.mark.parametrize(("system", "attack"), [(D100, FIRE_COMMAND), (D6, Attack(actor="p0", target="e0"))])
def test_plans_move_around_wall(system, attack):
    board = Board(20, 20, 1, (Shape("wall", (Point(5, 0), Point(5, 4))),))
    state = build_running_state(system.key, ["Mara Voss"], ["Enforcer"], board=board)
    state.get_combatant("p0").position, state.get_combatant("e0").position = Point(3.5, 2.5), Point(12.5, 2.5)
    assert engine.get_validation_error(state, attack)
    plans = get_plans_by_label(system, state, attack)
    assert all(plan.first_command.path for plan in plans.values())
    assert_plans_are_executable(system, state, plans)
