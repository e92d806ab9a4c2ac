"""Odds of a D100 attack, computed from its planned shots."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from math import prod

from armoury.statlines.dice import Dice
from combat.rules.d100 import damage
from combat.rules.d100.house_rules import HitLocationRules
from combat.rules.d100.modifiers import Volley
from combat.rules.d100.rolls import FACES, HitTest, get_hit_location, get_outcome_probability
from combat.rules.d100.sheet import HitLocation
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.d100.volleys import Shot
from combat.rules.events import Modifier
from combat.rules.odds import NO_DAMAGE, Branch, DamageCalculator, Distribution, Odds, mix_distributions

PlannedVolleys = list[tuple[Volley, list[Shot]]]


class FireOddsCalculator:
    """Computes odds for attacks of up to `maximum_shot_count` shots, caching damage distributions."""

    def __init__(
        self,
        state: D100State,
        victims: list[D100Combatant],
        dice: list[Dice],
        maximum_shot_count: int,
        gm_modifiers: list[Modifier],
    ) -> None:
        self.house_rules, self.gm_modifiers = state.house_rules, gm_modifiers
        maximum_damage = max(
            damage.sum_raw_damage(
                damage.list_damage_modifiers(damage_dice, damage_dice.maximum, gm_modifiers)
            )
            for damage_dice in dice
        )
        self.calculator = DamageCalculator(state, victims, maximum_damage * maximum_shot_count, is_total=True)
        self._hit_cache: dict[tuple[object, ...], Distribution] = {}
        self._shot_cache: dict[tuple[object, ...], Distribution] = {}

    def compute_odds(
        self, shooter: D100Combatant, target_id: str, cases: Sequence[tuple[float, PlannedVolleys]]
    ) -> Odds:
        """Return the odds over `cases`, which are mutually exclusive (probability, volleys) pairs.

        A jam cancels the remaining shots of that weapon.
        """
        branches, no_hit_probability, no_jam_probability = [], 0.0, 0.0
        for probability, planned_volleys in cases:
            shots_by_weapon: dict[str, list[tuple[Volley, Shot]]] = {}
            for volley, shots in planned_volleys:
                shots_by_weapon.setdefault(volley.weapon.id, []).extend((volley, shot) for shot in shots)
            branches_by_weapon = [self._list_jam_branches(shots) for shots in shots_by_weapon.values()]
            branches += [
                Branch(probability * branch.probability, branch.damage_by_victim)
                for branch in reduce(self.calculator.combine_branches, branches_by_weapon)
            ]
            hit_tests = [[shot.hit_test for _, shot in shots] for shots in shots_by_weapon.values()]
            no_hit_probability += probability * prod(map(_get_no_hit_probability, hit_tests))
            no_jam_probability += probability * prod(
                1 - get_outcome_probability(hit_test, "jam")
                for weapon_tests in hit_tests
                for hit_test in weapon_tests
            )
        return self.calculator.compute_odds(
            branches, shooter, target_id, 1 - no_hit_probability, 1 - no_jam_probability
        )

    def _list_jam_branches(self, shots: list[tuple[Volley, Shot]]) -> list[Branch]:
        """Return one branch per shot that can jam, and a final branch in which none does."""
        branches, no_jam_probability = [], 1.0
        damage_by_victim: dict[str, Distribution] = {}
        for volley, shot in shots:
            if jam_probability := get_outcome_probability(shot.hit_test, "jam"):
                branches.append(Branch(no_jam_probability * jam_probability, dict(damage_by_victim)))
                no_jam_probability *= 1 - jam_probability
            target_id = shot.target.id
            damage_by_victim[target_id] = self.calculator.add_distributions(
                target_id,
                damage_by_victim.get(target_id, NO_DAMAGE),
                self._get_shot_distribution(volley, shot),
            )
        return [*branches, Branch(no_jam_probability, damage_by_victim)]

    def _get_shot_distribution(self, volley: Volley, shot: Shot) -> Distribution:
        """Return the damage distribution of `shot`, conditional on it not jamming."""
        key = volley.weapon.id, volley.placed, shot.target.id, shot.hit_test, shot.cover
        if key not in self._shot_cache:
            components = [(get_outcome_probability(shot.hit_test, "miss"), NO_DAMAGE)] + [
                (
                    probability,
                    self.get_hit_distribution(
                        volley.weapon.profile.damage, shot.target, volley.placed or location, shot.cover
                    ),
                )
                for location, probability in _get_location_probabilities(
                    shot.hit_test, self.house_rules.locations
                ).items()
            ]
            self._shot_cache[key] = mix_distributions(components) / (
                1 - get_outcome_probability(shot.hit_test, "jam")
            )
        return self._shot_cache[key]

    def get_hit_distribution(
        self, dice: Dice, target: D100Combatant, location: HitLocation, cover: str
    ) -> Distribution:
        protection_modifiers = damage.list_protection_modifiers(self.house_rules, target, location, cover)
        key = dice, target.id, *(modifier.amount for modifier in protection_modifiers)
        if key not in self._hit_cache:
            wounds = [
                (
                    damage.get_wounds(
                        damage.sum_raw_damage(
                            damage.list_damage_modifiers(dice, roll_total, self.gm_modifiers)
                        ),
                        protection_modifiers,
                    ),
                    probability,
                )
                for roll_total, probability in self.calculator.get_roll_totals(dice)
            ]
            self._hit_cache[key] = self.calculator.build_distribution(target.id, wounds)
        return self._hit_cache[key]


def compute_fire_odds(
    state: D100State,
    shooter: D100Combatant,
    target_id: str,
    planned_volleys: PlannedVolleys,
    gm_modifiers: list[Modifier],
) -> Odds:
    victims = [shot.target for _, shots in planned_volleys for shot in shots]
    dice = [volley.weapon.profile.damage for volley, _ in planned_volleys]
    return FireOddsCalculator(
        state, [state.get_combatant(target_id), *victims], dice, len(victims), gm_modifiers
    ).compute_odds(shooter, target_id, [(1, planned_volleys)])


def get_expected_hits(planned_volleys: PlannedVolleys) -> float:
    hits, no_jam_probabilities = 0.0, defaultdict[str, float](lambda: 1)
    for volley, shots in planned_volleys:
        for shot in shots:
            hits += no_jam_probabilities[volley.weapon.id] * get_outcome_probability(shot.hit_test, "hit")
            no_jam_probabilities[volley.weapon.id] *= 1 - get_outcome_probability(shot.hit_test, "jam")
    return hits


@lru_cache(4096)
def _get_location_probabilities(
    hit_test: HitTest, locations: HitLocationRules
) -> Mapping[HitLocation, float]:
    """Return the probability of hitting each location, which is derived from the hit roll."""
    hits = Counter(get_hit_location(roll, locations) for roll in FACES if hit_test.get_outcome(roll) == "hit")
    return {location: roll_count / len(FACES) for location, roll_count in hits.items()}


def _get_no_hit_probability(hit_tests: list[HitTest]) -> float:
    probability = 1.0
    for hit_test in reversed(hit_tests):
        probability = (
            get_outcome_probability(hit_test, "jam") + get_outcome_probability(hit_test, "miss") * probability
        )
    return probability
