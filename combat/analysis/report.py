"""Builds an encounter's variants, simulates them and aggregates the tallies into a report."""

import math
from itertools import accumulate
from random import Random
from typing import Any

import msgspec
from msgspec import Struct

from combat.analysis import workers
from combat.analysis.simulation import (
    MAX_ROUNDS,
    MAX_SAMPLE_STEPS,
    SampleStep,
    Tally,
    list_side_combatants,
    validate_playable,
)
from combat.analysis.variants import compute_input_hash, duplicate_enemy, normalize_state
from combat.rules import engine
from combat.rules.commands.participants import RemoveCombatant
from combat.rules.dice import RandomDiceSource
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import create_tactics
from combat.rules.state import EncounterState
from combat.rules.system import RuleSystem

DEFAULT_RUNS = 1000
MAX_RUNS = 10_000
DEFAULT_SEED = 1
MAX_SEED = 999_999_999
Z_95 = 1.959964
ENDING_LABELS = {
    "party": "Party wins",
    "enemy": "Enemies win",
    "draw": "Nobody is left",
    "stalemate": "Stalemate",
}

type Variants = dict[str, EncounterState]  # by label; the unmodified state is first


class Proportion(Struct, forbid_unknown_fields=True):
    """An observed proportion with its 95% Wilson score interval."""

    chance: float
    low: float
    high: float

    @classmethod
    def from_count(cls, count: int, runs: int) -> Proportion:
        centre = (count + Z_95**2 / 2) / (runs + Z_95**2)
        margin = Z_95 / (runs + Z_95**2) * math.sqrt(count * (runs - count) / runs + Z_95**2 / 4)
        return cls(count / runs, max(0.0, centre - margin), min(1.0, centre + margin))

    @property
    def interval(self) -> str:
        return f"{100 * self.low:.1f}–{100 * self.high:.1f}%"


class Ending(Struct, forbid_unknown_fields=True):
    key: str
    label: str
    share: Proportion


class ReportedCombatant(Struct, forbid_unknown_fields=True):
    key: str
    name: str
    side: str


class CombatantOutcome(ReportedCombatant):
    """Means per run for one combatant. `down` is the probability of ending out of action."""

    down: float
    rounds_fired: float
    levels_lost: float


class VariantResult(Struct, forbid_unknown_fields=True):
    label: str
    endings: list[Ending]
    lengths: list[int]  # index i holds the number of decided runs that took i + 1 rounds
    combatant_outcomes: list[CombatantOutcome] = msgspec.field(name="fates")

    @property
    def length_percentiles(self) -> tuple[int, ...]:
        """The 10th, 50th and 90th percentiles of the round count; empty if no run was decided."""
        cumulative_counts = list(accumulate(self.lengths))
        return tuple(
            next(
                rounds
                for rounds, total in enumerate(cumulative_counts, 1)
                if total >= quantile * cumulative_counts[-1]
            )
            for quantile in (0.1, 0.5, 0.9)
            if cumulative_counts
        )

    @property
    def tracks_levels(self) -> bool:
        return any(outcome.levels_lost for outcome in self.combatant_outcomes)


class SimulationReport(Struct, kw_only=True, forbid_unknown_fields=True):
    runs: int
    seed: int
    round_cap: int = MAX_ROUNDS
    results: list[VariantResult]
    sample: list[SampleStep]
    participants: list[ReportedCombatant] = msgspec.field(
        name="cast"
    )  # the combatants that `sample` refers to
    tactics: tuple[str, ...]
    house_rules: dict[str, Any] = msgspec.field(name="house")
    input_hash: str = ""  # `compute_input_hash` of the simulated state; empty in format 1

    @property
    def is_sample_truncated(self) -> bool:
        return len(self.sample) == MAX_SAMPLE_STEPS


def build_variants(system: RuleSystem, state: EncounterState, varied_enemy_id: str = "") -> Variants:
    """Return `state` and, given `varied_enemy_id`, variants with that enemy removed and duplicated."""
    validate_playable(state)
    state = normalize_state(state)
    variants = {"As it stands": state}
    if varied_enemy_id:
        if (enemy := state.get_combatant(varied_enemy_id)) not in list_side_combatants(state, "enemy"):
            raise IllegalCommandError(f"{enemy.name} is not one of the enemy.")
        removal = RemoveCombatant(actor=enemy.id, deleted=True)
        variants[f"Without {enemy.name}"] = engine.resolve_command(
            system, state, removal, RandomDiceSource(Random(0))
        ).state
        variants[f"With another {enemy.name}"] = duplicate_enemy(state, enemy)
    return variants


def run_simulation(
    system: RuleSystem,
    variants: Variants,
    runs: int,
    seed: int,
    *,
    processes: int | None = None,
    on_progress: workers.ProgressCallback = lambda completed_count: None,
) -> SimulationReport:
    states = list(variants.values())
    tallies = workers.play_runs(
        system.key, states, runs, seed, processes or workers.get_default_process_count(), on_progress
    )
    return SimulationReport(
        runs=runs,
        seed=seed,
        results=[
            build_variant_result(label, state, tally)
            for (label, state), tally in zip(variants.items(), tallies, strict=True)
        ],
        sample=tallies[0].sample,
        participants=[
            ReportedCombatant(combatant.id, combatant.name, combatant.side)
            for combatant in states[0].combatants.values()
        ],
        tactics=create_tactics(system, states[0]).descriptions,
        house_rules=msgspec.to_builtins(states[0].house_rules),
        input_hash=compute_input_hash(states[0]),
    )


def build_variant_result(label: str, state: EncounterState, tally: Tally) -> VariantResult:
    runs = tally.endings.total()
    endings = [
        Ending(key, name, Proportion.from_count(tally.endings[key], runs))
        for key, name in ENDING_LABELS.items()
    ]
    counters = tally.down, tally.rounds_fired, tally.levels_lost
    outcomes = [
        CombatantOutcome(
            combatant.id, combatant.name, combatant.side, *(count[combatant.id] / runs for count in counters)
        )
        for side in ("party", "enemy")
        for combatant in list_side_combatants(state, side)
    ]
    lengths = [tally.rounds[rounds] for rounds in range(1, max(tally.rounds, default=0) + 1)]
    return VariantResult(label, endings, lengths, outcomes)
