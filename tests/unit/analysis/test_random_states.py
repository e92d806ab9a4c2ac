"""Invariants of odds, attack plans and simulation runs over states reached by seeded random play."""

from random import Random

import pytest

from combat.analysis import simulation
from combat.analysis.simulation import MAX_ROUNDS, Simulator, Tally, list_side_combatants, validate_playable
from combat.rules import engine
from combat.rules.dice import RandomDiceSource
from combat.rules.events import AmmoEvent, DamageEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import SYSTEMS
from combat.rules.sheet import LoadedWeapon
from tests.support.random_play import generate_option, generate_state
from tests.support.third_system import third_system  # noqa: F401 (a fixture)

RUN_COUNT = 2


@pytest.fixture
def run_contexts(monkeypatch):
    """The CommandContext of each simulation run, which holds its final state and its events."""
    contexts, context_type = [], simulation.CommandContext

    def create_context(*args):
        contexts.append(context_type(*args))
        return contexts[-1]

    monkeypatch.setattr(simulation, "CommandContext", create_context)
    return contexts


def list_loaded_weapons(sheet):
    return [weapon for weapon in sheet.weapons if isinstance(weapon, LoadedWeapon)]


def count_rounds(sheet):
    in_weapons = sum(weapon.loaded + sum(weapon.spares) for weapon in list_loaded_weapons(sheet))
    return in_weapons + sum(sheet.loose_rounds.values())


def assert_odds_are_valid(system, state, command):
    if odds := command.compute_odds(state):
        assert sum(odds.damage) == pytest.approx(1)
        assert all(0 <= probability <= 1 for probability in (*odds.damage, odds.any_hit, odds.jam))
        for plan in engine.rank_attack_plans(system, state, command):
            assert not engine.get_validation_error(state, plan.first_command), plan.label


def assert_run_is_within_bounds(initial_state, context):
    for combatant_id, combatant in context.state.combatants.items():
        initial_sheet, sheet = initial_state.combatants[combatant_id].sheet, combatant.sheet
        events = [event for event in context.events if event.combatant_id == combatant_id]
        health_lost = sum(event.health_lost for event in events if isinstance(event, DamageEvent))
        assert 0 <= sheet.health == initial_sheet.health - health_lost <= sheet.max_health
        assert all(min([weapon.loaded, *weapon.spares]) >= 0 for weapon in list_loaded_weapons(sheet))
        assert all(count >= 0 for count in sheet.loose_rounds.values())
        if not any(getattr(weapon, "recharges", False) for weapon in list_loaded_weapons(sheet)):
            rounds_fired = sum(event.rounds for event in events if isinstance(event, AmmoEvent))
            assert count_rounds(sheet) + rounds_fired <= count_rounds(initial_sheet)


def assert_simulation_is_consistent(system, state, seed, run_contexts):
    initial_state, tally = state.copy(), Tally()
    run_contexts.clear()
    simulator = Simulator(system, state, seed)
    for run_index in range(RUN_COUNT):
        simulator.play_run(run_index, tally)
    assert state == initial_state
    assert tally.endings.total() == len(run_contexts) == RUN_COUNT
    assert tally.rounds.total() == RUN_COUNT - tally.endings["stalemate"]
    assert all(1 <= round_count <= MAX_ROUNDS for round_count in tally.rounds)
    assert all(0 <= count <= RUN_COUNT for count in tally.down.values())
    assert all(count >= 0 for count in (*tally.rounds_fired.values(), *tally.levels_lost.values()))
    for winner, loser in (("party", "enemy"), ("enemy", "party")):
        for combatant in list_side_combatants(state, loser):
            assert tally.down[combatant.id] >= tally.endings[winner] + tally.endings["draw"]
    for context in run_contexts:
        assert_run_is_within_bounds(state, context)

    merged_tally = Tally()
    for run_index in reversed(range(RUN_COUNT)):
        Simulator(system, state, seed).play_run(run_index, run_tally := Tally())
        merged_tally.add(run_tally)
    assert merged_tally == tally


@pytest.mark.usefixtures("third_system")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("system_key", ["d100", "d6", "d20"])
def test_invariants_hold_after_random_play(system_key, seed, run_contexts):
    system, random = SYSTEMS[system_key], Random(seed)
    state, playable_states = generate_state(system, random, has_map=seed % 2), []
    for _ in range(40):
        option, visible_state, by_player = generate_option(system, state, random)
        if option.error:
            continue
        assert_odds_are_valid(system, visible_state, option.command)
        try:
            dice = RandomDiceSource(random)
            state = engine.resolve_command(system, state, option.command, dice, by_player=by_player).state
            validate_playable(state)
        except IllegalCommandError:
            continue
        playable_states.append(state)
    assert playable_states
    for state in playable_states[::-10]:
        assert_simulation_is_consistent(system, state, seed, run_contexts)
