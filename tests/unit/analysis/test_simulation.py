import pytest

from combat.analysis.report import Proportion, build_variant_result, build_variants, run_simulation
from combat.analysis.simulation import Simulator, Tally
from combat.rules.board import Board, Point, Shape
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import SYSTEMS, TACTICS_TYPES
from tests.support.prepared_states import GANG, build_prepared_state, build_running_state

for_each_system = pytest.mark.parametrize("system_key", SYSTEMS)


def simulate_runs(system_key, state, run_count, seed=1):
    simulator, tally = Simulator(SYSTEMS[system_key], state, seed), Tally()
    for run_index in range(run_count):
        simulator.play_run(run_index, tally)
    return tally


def build_two_room_state(system_key, *, door_open):
    """Return a state whose sides are separated by a wall with one door."""
    grid_size = SYSTEMS[system_key].state_type.default_grid_size

    def build_segment(kind, top, bottom, **options):
        return Shape(
            kind, (Point(6 * grid_size, top * grid_size), Point(6 * grid_size, bottom * grid_size)), **options
        )

    shapes = (
        build_segment("wall", 0, 10),
        build_segment("door", 10, 11, open=door_open),
        build_segment("wall", 11, 12),
    )
    return build_prepared_state(
        system_key, ["Trooper"], ["Thug"], board=Board(12 * grid_size, 12 * grid_size, grid_size, shapes)
    )


@for_each_system
def test_identical_sides_win_equally_often(system_key):
    tally = simulate_runs(system_key, build_prepared_state(system_key, GANG, GANG, party_role="npc"), 600)
    proportion = Proportion.from_count(
        tally.endings["party"], tally.endings["party"] + tally.endings["enemy"]
    )
    assert proportion.low < 0.5 < proportion.high
    assert tally.endings["stalemate"] < 6


@for_each_system
def test_report_depends_on_seed_and_not_on_process_count(system_key):
    variants = build_variants(SYSTEMS[system_key], build_two_room_state(system_key, door_open=True), "e0")
    serial_report, parallel_report = (
        run_simulation(SYSTEMS[system_key], variants, 25, 7, processes=count) for count in (1, 3)
    )
    assert serial_report == parallel_report
    state = variants["As it stands"]
    assert serial_report.results[0] == build_variant_result(
        "As it stands", state, simulate_runs(system_key, state, 25, seed=7)
    )
    assert serial_report.sample != simulate_runs(system_key, state, 1, seed=8).sample


@for_each_system
def test_simulation_does_not_mutate_input_state(system_key):
    state = build_running_state(system_key)
    before = state.copy()
    simulate_runs(system_key, build_variants(SYSTEMS[system_key], state, "e1")["As it stands"], 3)
    assert state == before


@for_each_system
def test_combatants_path_through_open_door_and_closed_door_causes_stalemate(system_key):
    assert (
        simulate_runs(system_key, build_two_room_state(system_key, door_open=True), 10).endings["stalemate"]
        == 0
    )
    tally = simulate_runs(system_key, build_two_room_state(system_key, door_open=False), 3)
    assert (tally.endings, tally.rounds_fired.total()) == ({"stalemate": 3}, 0)


@for_each_system
def test_combatants_advance_into_range_without_map(system_key):
    state = build_prepared_state(system_key, ["Enforcer"], ["Enforcer"])
    state.opening_range = 250
    assert simulate_runs(system_key, state, 10).endings["stalemate"] == 0


@for_each_system
def test_party_win_count_decreases_with_enemy_count(system_key):
    variants = build_variants(
        SYSTEMS[system_key],
        build_prepared_state(system_key, ["Trooper"] * 2, ["Trooper"] * 2, party_role="npc"),
        "e0",
    )
    baseline_wins, wins_with_fewer, wins_with_more = (
        simulate_runs(system_key, state, 150).endings["party"] for state in variants.values()
    )
    assert wins_with_fewer > baseline_wins > wins_with_more


def test_ammunition_is_counted_in_rounds_or_in_levels():
    tally = simulate_runs(
        "d6", build_prepared_state("d6", ["Mara Voss", "Big Tam"], ["Gunner", "Gunner"]), 20
    )
    assert tally.rounds_fired["p0"] > 0 == tally.levels_lost["p0"]
    assert tally.rounds_fired["p1"] > tally.levels_lost["p1"] > 0


@for_each_system
def test_system_without_registered_tactics_uses_default_tactics(system_key, monkeypatch):
    monkeypatch.delitem(TACTICS_TYPES, system_key)
    assert (
        simulate_runs(system_key, build_prepared_state(system_key, ["Mara Voss"], ["Thug"]), 5).endings[
            "party"
        ]
        >= 3
    )


def test_state_without_enemies_raises_error():
    with pytest.raises(IllegalCommandError, match="Nobody on the enemy's side"):
        build_variants(SYSTEMS["d6"], build_prepared_state("d6", ["Thug"], []))


def test_proportion_uses_wilson_interval():
    proportion = Proportion.from_count(81, 263)
    assert (proportion.low, proportion.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
