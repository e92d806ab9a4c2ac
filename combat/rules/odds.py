"""Damage distributions. Each system supplies an attack's branches; this module convolves them."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from armoury.statlines.dice import Dice
from combat.rules.state import Combatant, EncounterState

# Computation limits. Exceeding one gives an approximation and sets `Odds.is_estimate`.
MAX_ROLL_TOTALS = 120  # distinct totals of one roll
MAX_DAMAGE_AMOUNTS = 1000  # distinct damage amounts
MAX_BRANCH_CASES = 1500  # branches times victims

Distribution = NDArray[np.float64]  # probability indexed by amount
NO_DAMAGE: Distribution = np.ones(1)


class Odds(Struct, frozen=True, kw_only=True):
    """Attack statistics. `damage` is health lost by the target and by others not on the attacker's side."""

    any_hit: float
    jam: float
    down: float | None  # P(target, or any victim if none, is incapacitated); None if health is secret
    damage: tuple[float, ...]  # `damage[i]` is the probability of `i * step`
    step: int = 1
    friendly_damage: float = 0
    before_armour: bool = False
    is_estimate: bool = False
    assumption: str = ""

    @property
    def mean_damage(self) -> float:
        return self.step * _compute_mean(np.array(self.damage))


class Branch(NamedTuple):
    """One outcome of an attack, within which the victims' damage distributions are independent."""

    probability: float
    damage_by_victim: dict[str, Distribution]


class DamageCalculator:
    """Computes the odds of one attack. `max_damage` is per victim, or overall if `is_total`."""

    def __init__(
        self, state: EncounterState, victims: Iterable[Combatant], max_damage: int, *, is_total: bool = False
    ) -> None:
        self.victims = {combatant.id: combatant for combatant in victims}
        self.health = {
            key: state.get_max_health_loss(combatant)
            for key, combatant in self.victims.items()
            if state.has_visible_stats(combatant)
        }
        self.drops_at_zero = state.house_rules.drops_at_zero
        max_total = sum(min(max_damage, self.health.get(key, max_damage)) for key in self.victims)
        self.step = max(
            1, math.ceil((min(max_total, max_damage) if is_total else max_total) / MAX_DAMAGE_AMOUNTS)
        )
        self.is_estimate = self.step > 1

    def get_roll_totals(self, dice: Dice) -> Sequence[tuple[int, float]]:
        """Return (total, probability) pairs for `dice`."""
        self.is_estimate |= dice.count * (dice.sides - 1) >= MAX_ROLL_TOTALS
        return _compute_roll_totals(dice)

    def build_distribution(self, victim_id: str, amounts: Sequence[tuple[int, float]]) -> Distribution:
        """Build a distribution from (damage, probability) pairs, capped at the victim's health."""
        values, probabilities = np.array(amounts).T
        steps = np.minimum(values, self.health.get(victim_id, math.inf)) / self.step
        lower_indices = steps.astype(int)
        if self.step == 1:
            return np.bincount(lower_indices, probabilities).astype(float)
        # Split an amount linearly between adjacent steps, which preserves the mean.
        weights = np.concatenate(
            [probabilities * (1 - steps + lower_indices), probabilities * (steps - lower_indices)]
        )
        return self._cap_distribution(
            victim_id, np.bincount(np.concatenate([lower_indices, lower_indices + 1]), weights).astype(float)
        )

    def add_distributions(self, victim_id: str, first: Distribution, second: Distribution) -> Distribution:
        return second if first is NO_DAMAGE else self._cap_distribution(victim_id, np.convolve(first, second))

    def combine_branches(self, first: list[Branch], second: list[Branch]) -> list[Branch]:
        """Return the joint branches of two independent events."""
        if len(first) * len(second) * len(self.victims) > MAX_BRANCH_CASES:
            first, second = self._merge_branches(first), self._merge_branches(second)
        return [
            Branch(
                a.probability * b.probability,
                a.damage_by_victim
                | {
                    key: self.add_distributions(key, a.damage_by_victim.get(key, NO_DAMAGE), distribution)
                    for key, distribution in b.damage_by_victim.items()
                },
            )
            for a in self.simplify_branches(first)
            for b in self.simplify_branches(second)
        ]

    def simplify_branches(self, branches: list[Branch]) -> list[Branch]:
        """Merge `branches` if there is one victim (exact) or `MAX_BRANCH_CASES` is exceeded (approximate)."""
        should_merge = len(self.victims) == 1 or len(branches) * len(self.victims) > MAX_BRANCH_CASES
        return self._merge_branches(branches) if should_merge else branches

    def compute_odds(
        self, branches: list[Branch], attacker: Combatant, target: str, any_hit: float, jam: float
    ) -> Odds:
        ally_ids = [
            key
            for key, combatant in self.victims.items()
            if combatant.side == attacker.side and key != target
        ]
        non_ally_ids = [key for key in self.victims if key not in ally_ids]
        target_ids = [
            key for key in non_ally_ids if key == target or (not target and self.victims[key].in_action)
        ]
        damage, down, friendly_damage = [], 0.0, 0.0
        for probability, damage_by_victim in self.simplify_branches(branches):
            distributions = (damage_by_victim[key] for key in non_ally_ids if key in damage_by_victim)
            damage.append((probability, reduce(np.convolve, distributions, NO_DAMAGE)))
            down += probability * (
                1
                - math.prod(
                    self._get_survival_probability(key, damage_by_victim.get(key, NO_DAMAGE))
                    for key in target_ids
                )
            )
            friendly_damage += (
                probability
                * self.step
                * sum(_compute_mean(damage_by_victim[key]) for key in ally_ids if key in damage_by_victim)
            )
        return Odds(
            any_hit=_clamp_probability(any_hit),
            jam=_clamp_probability(jam),
            down=_clamp_probability(down * self.drops_at_zero)
            if all(key in self.health for key in target_ids)
            else None,
            damage=tuple(mix_distributions(damage).clip(0, 1).tolist()),
            step=self.step,
            friendly_damage=friendly_damage,
            before_armour=any(key not in self.health for key in non_ally_ids),
            is_estimate=self.is_estimate,
        )

    def _merge_branches(self, branches: list[Branch]) -> list[Branch]:
        if len(branches) == 1:
            return branches
        self.is_estimate |= len(self.victims) > 1
        total_probability = sum(branch.probability for branch in branches)
        damage_by_victim = {
            key: mix_distributions(
                [
                    (probability / total_probability, damage_by_victim.get(key, NO_DAMAGE))
                    for probability, damage_by_victim in branches
                ]
            )
            for key in self.victims
        }
        return [Branch(total_probability, damage_by_victim)]

    def _get_max_index(self, victim_id: str) -> int | None:
        return math.ceil(self.health[victim_id] / self.step) if victim_id in self.health else None

    def _cap_distribution(self, victim_id: str, distribution: Distribution) -> Distribution:
        limit = self._get_max_index(victim_id)
        if limit is None or len(distribution) <= limit + 1:
            return distribution
        distribution[limit] = distribution[limit:].sum()
        return distribution[: limit + 1]

    def _get_survival_probability(self, victim_id: str, distribution: Distribution) -> float:
        return float(distribution[: self._get_max_index(victim_id)].sum())


def mix_distributions(components: Sequence[tuple[float, Distribution]]) -> Distribution:
    """Return the mixture of (probability, distribution) pairs."""
    mixed = np.zeros(max(len(distribution) for _, distribution in components))
    for probability, distribution in components:
        mixed[: len(distribution)] += probability * distribution
    return mixed


@lru_cache(256)
def _compute_roll_totals(dice: Dice) -> Sequence[tuple[int, float]]:
    probabilities = NO_DAMAGE
    for _ in range(dice.count):
        cumulative = np.cumsum(np.pad(probabilities, (dice.sides, dice.sides - 1)))
        probabilities = (cumulative[dice.sides :] - cumulative[: -dice.sides]) / dice.sides
    values = np.arange(len(probabilities)) + dice.count + dice.bonus
    if len(values) <= MAX_ROLL_TOTALS:
        return list(zip(values.tolist(), probabilities.tolist(), strict=True))
    quantiles = (np.arange(MAX_ROLL_TOTALS) + 0.5) / MAX_ROLL_TOTALS  # midpoints of equiprobable bins
    return [
        (value, 1 / MAX_ROLL_TOTALS)
        for value in values[np.cumsum(probabilities).searchsorted(quantiles)].tolist()
    ]


def _compute_mean(distribution: Distribution) -> float:
    return float(distribution @ np.arange(len(distribution)))


def _clamp_probability(value: float) -> float:
    """Return `value` rounded to 12 decimal places and clamped to [0, 1]."""
    return max(0.0, min(1.0, round(value, 12)))
