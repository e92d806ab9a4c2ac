"""D100 roll evaluation: success, matched digits, jams and hit locations."""

from functools import lru_cache
from typing import Literal, NamedTuple

from combat.rules.d100.house_rules import AutomaticResults, HitLocationRules
from combat.rules.d100.sheet import HitLocation
from combat.rules.events import Modifier, sum_modifiers

FACES = range(1, 101)
HitOutcome = Literal["hit", "miss", "jam"]


class HitTest(NamedTuple):
    """The parameters that map a hit roll to its outcome. Hashable, for use as a cache key."""

    chance: int
    automatic: AutomaticResults
    can_jam: bool = False
    blind: bool = False
    target_has_moved: bool = False

    def get_outcome(self, roll: int) -> HitOutcome:
        if not is_passing_roll(roll, self.chance, self.automatic):
            return "jam" if self.can_jam and is_matched(roll) else "miss"
        return "miss" if self.target_has_moved or (self.blind and not is_matched(roll)) else "hit"


def get_target_number(modifiers: list[Modifier]) -> int:
    return max(0, min(100, sum_modifiers(modifiers)))


def is_passing_roll(roll: int, chance: int, automatic: AutomaticResults) -> bool:
    if automatic.on and not automatic.passes_up_to < roll < automatic.fails_from:
        return roll <= automatic.passes_up_to
    return roll <= chance


def list_automatic_result_modifiers(automatic: AutomaticResults) -> list[Modifier]:
    """Return a zero-valued modifier that describes automatic results, if they are enabled."""
    if not automatic.on:
        return []
    label = f"Always passes up to {automatic.passes_up_to}, always fails from {automatic.fails_from}"
    return [Modifier(label, 0, "tests", is_house_rule=True)]


def is_matched(roll: int) -> bool:
    return roll == 100 or roll % 11 == 0


def get_hit_location(roll: int, locations: HitLocationRules) -> HitLocation:
    tens, units = divmod(roll % 100, 10)
    return get_location_at(units * 10 + tens or 100, locations)


def get_location_at(value: int, locations: HitLocationRules) -> HitLocation:
    """Return the location whose range in the hit location table contains `value`."""
    upper_bounds: tuple[tuple[int, HitLocation], ...] = (
        (locations.head, "head"),
        (locations.right_arm, "right arm"),
        (locations.left_arm, "left arm"),
        (locations.torso, "torso"),
        (locations.right_leg, "right leg"),
    )
    return next((location for upper_bound, location in upper_bounds if value <= upper_bound), "left leg")


@lru_cache(4096)
def get_outcome_probability(hit_test: HitTest, outcome: HitOutcome) -> float:
    return sum(hit_test.get_outcome(roll) == outcome for roll in FACES) / 100
