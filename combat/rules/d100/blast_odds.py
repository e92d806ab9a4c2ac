"""Odds of a D100 blast, over the hit roll and every landing point of a miss."""

from collections import Counter, defaultdict
from functools import cache

from combat.rules.d100.blast import Blast
from combat.rules.d100.odds import FireOddsCalculator
from combat.rules.d100.rolls import FACES, get_location_at, get_outcome_probability
from combat.rules.events import Modifier
from combat.rules.odds import Branch, Distribution, Odds, mix_distributions

VictimKeys = tuple[tuple[str, str], ...]  # (combatant id, cover) pairs


def compute_blast_odds(blast: Blast, gm_modifiers: list[Modifier]) -> Odds:
    """`any_hit` is the probability of a hit, or of a miss whose burst still reaches the target or a
    combatant of another side.
    """
    state, target_id, dice = blast.state, blast.shot.target.id, blast.weapon.profile.damage
    hit_probability = get_outcome_probability(blast.shot.hit_test, "hit")
    if blast.weapon.profile.smoke:
        return Odds(any_hit=hit_probability, jam=0, down=0, damage=(1,))
    victims = blast.list_endangered_combatants()
    fire_odds = FireOddsCalculator(state, victims, [dice], max(1, len(victims)), gm_modifiers)
    location_counts = Counter(get_location_at(face, state.house_rules.locations) for face in FACES)

    @cache
    def get_distribution(victim_id: str, cover: str) -> Distribution:
        victim = state.combatants[victim_id]
        return mix_distributions(
            [
                (face_count / len(FACES), fire_odds.get_hit_distribution(dice, victim, location, cover))
                for location, face_count in location_counts.items()
            ]
        )

    probabilities = _compute_miss_probabilities(blast, 1 - hit_probability)
    any_hit = hit_probability + sum(
        probability
        for keys, probability in probabilities.items()
        if any(key == target_id or state.combatants[key].side != blast.shooter.side for key, _ in keys)
    )
    probabilities[tuple((victim.id, cover) for victim, cover in blast.list_victims())] += hit_probability
    branches = [
        Branch(probability, {key: get_distribution(key, cover) for key, cover in keys})
        for keys, probability in probabilities.items()
        if probability
    ]
    return fire_odds.calculator.compute_odds(branches, blast.shooter, target_id, any_hit, 0)


def _compute_miss_probabilities(blast: Blast, miss_probability: float) -> defaultdict[VictimKeys, float]:
    probabilities = defaultdict[VictimKeys, float](float)
    points = blast.list_scatter_points()
    for point in points:
        keys = tuple((victim.id, cover) for victim, cover in blast.list_victims(point))
        probabilities[keys] += miss_probability / len(points)
    if not points:
        probabilities[()] = miss_probability
    return probabilities
