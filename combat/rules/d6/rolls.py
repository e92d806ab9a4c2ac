"""Pool rolls, their outcomes and their probabilities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import Literal

from combat.rules.d6.house_rules import D6HouseRules, OutcomeLadder
from combat.rules.events import Forecast, Modifier, RollEvent, format_with_modifiers, sum_modifiers
from combat.rules.state import Combatant, EncounterState, RollContext

Outcome = Literal["critical success", "success", "partial", "failure", "critical failure"]
SUCCESSES: tuple[Outcome, ...] = ("critical success", "success")
FAILURES: tuple[Outcome, ...] = ("failure", "critical failure")
MAX_POOL = 15


def get_pool_size(modifiers: list[Modifier]) -> int:
    """Return the sum of `modifiers`, clamped to [0, MAX_POOL]. Size 0 keeps the lowest die."""
    return max(0, min(MAX_POOL, sum_modifiers(modifiers)))


def count_dice(pool_size: int, ladder: OutcomeLadder) -> int:
    return pool_size or ladder.empty_pool


def get_outcome(faces: Sequence[int], pool_size: int, ladder: OutcomeLadder) -> Outcome:
    kept_faces = faces if pool_size else [min(faces)]
    highest_face = max(kept_faces)
    if kept_faces.count(6) >= ladder.sixes_for_critical:
        return "critical success"
    if highest_face >= ladder.success_from:
        return "success"
    if highest_face >= ladder.partial_from:
        return "partial"
    return "critical failure" if highest_face <= ladder.fumble_up_to else "failure"


def requires_confirmation(outcome: Outcome, pool_size: int) -> bool:
    return outcome == "critical failure" and pool_size <= 1


def get_confirmed_outcome(face: int, ladder: OutcomeLadder, gm_modifiers: list[Modifier]) -> Outcome:
    return "critical failure" if face + sum_modifiers(gm_modifiers) <= ladder.confirm_up_to else "failure"


@lru_cache(256)
def get_outcome_probabilities(pool_size: int, ladder: OutcomeLadder) -> Mapping[Outcome, float]:
    dice_count, outcome_counts = count_dice(pool_size, ladder), Counter[Outcome]()
    for faces in combinations_with_replacement(range(1, 7), dice_count):
        permutation_count = factorial(dice_count) // prod(map(factorial, Counter(faces).values()))
        outcome_counts[get_outcome(faces, pool_size, ladder)] += permutation_count
    return {outcome: count / 6**dice_count for outcome, count in outcome_counts.items()}


def get_pass_probability(pool_size: int, ladder: OutcomeLadder) -> float:
    """Return the probability of a partial success or better."""
    return sum(
        probability
        for outcome, probability in get_outcome_probabilities(pool_size, ladder).items()
        if outcome not in FAILURES
    )


def build_forecast(
    label: str, modifiers: list[Modifier], ladder: OutcomeLadder, target_id: str = ""
) -> Forecast:
    pool_size = get_pool_size(modifiers)
    rating = f"{count_dice(pool_size, ladder)}D6{'' if pool_size else ', keep the lowest'}"
    return Forecast(label, get_pass_probability(pool_size, ladder), modifiers, rating, target_id)


def roll_pool(
    context: RollContext[EncounterState],
    combatant: Combatant,
    label: str,
    modifiers: list[Modifier],
    *,
    purpose: str = "test",
    confirmation_modifiers: list[Modifier] | None = None,
    allows_criticals: bool = True,
    target_id: str = "",
    attacker_id: str = "",
    targets_point: bool = False,
    requires_stats: bool = False,
) -> Outcome:
    """Roll, log and return the outcome. `confirmation_modifiers` is None except for a firearm attack."""
    assert isinstance(context.state.house_rules, D6HouseRules)
    ladder, pool_size = context.state.house_rules.ladder, get_pool_size(modifiers)
    roll = context.roll_dice(purpose, label, combatant, count_dice(pool_size, ladder), 6)
    outcome, confirmation = get_outcome(roll.faces, pool_size, ladder), None
    if confirmation_modifiers is not None and requires_confirmation(outcome, pool_size):
        confirmation = context.roll_dice("confirm", "Confirm the critical failure", combatant, 1, 6)
        outcome = get_confirmed_outcome(confirmation.faces[0], ladder, confirmation_modifiers)
    if not allows_criticals and outcome != "partial":
        outcome = "success" if outcome in SUCCESSES else "failure"
    passed = outcome not in FAILURES
    context.events.append(
        RollEvent(
            combatant.id,
            label,
            roll,
            pool_size,
            get_pass_probability(pool_size, ladder),
            modifiers,
            outcome,
            passed,
            target_id,
            attacker_id=attacker_id,
            targets_point=targets_point,
            requires_stats=requires_stats,
        )
    )
    if confirmation:
        text = "nearly jams" if outcome == "failure" else "confirms the critical failure"
        context.log_text(
            combatant, text, detail=format_with_modifiers("", confirmation_modifiers or []), roll=confirmation
        )
    return outcome
