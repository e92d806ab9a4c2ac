"""Odds of Pool attacks, computed with the functions that resolve them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from armoury.statlines.dice import Dice
from combat.rules.commands.base import Command
from combat.rules.d6 import damage, rolls
from combat.rules.d6.sheet import ArmorState, Weapon
from combat.rules.d6.state import D6Combatant, D6State
from combat.rules.events import Modifier, sum_modifiers
from combat.rules.odds import Branch, DamageCalculator, Distribution, Odds, mix_distributions

type Scales = Iterable[tuple[damage.Scale, float]]
type ArmorStates = tuple[ArmorState, ...]  # one per victim


class WeaponDamageCalculator:
    """Damage distributions for up to two attacks with `weapon` against `victims`."""

    def __init__(self, state: D6State, weapon: Weapon, victims: list[D6Combatant], command: Command) -> None:
        self.house_rules, self.weapon, self.victims = state.house_rules, weapon, victims
        self.damage_modifiers, self.armor_bonus = (
            command.get_gm_modifiers("damage"),
            sum_modifiers(command.get_gm_modifiers("armor")),
        )
        self.calculator = DamageCalculator(
            state, victims, 2 * self._compute_raw_damage(weapon.profile.damage.maximum, "double")
        )
        self.armor_states: ArmorStates = tuple(
            victim.sheet.worn_armor.state if victim.sheet.worn_armor else "intact" for victim in victims
        )
        self._distribution_cache: dict[tuple[str, ArmorState, int], Distribution] = {}

    def get_raw_damage_probabilities(self, scales: Scales) -> Mapping[int, float]:
        probabilities: dict[int, float] = defaultdict(float)
        for scale, probability in scales:
            for roll_total, roll_probability in self.calculator.get_roll_totals(self.weapon.profile.damage):
                probabilities[self._compute_raw_damage(roll_total, scale)] += probability * roll_probability
        return probabilities

    def build_branch(self, raw_damage: int, probability: float, armor_states: ArmorStates) -> Branch:
        """Return the branch for one shared `raw_damage`, with an independent armor roll per victim."""
        pairs = zip(self.victims, armor_states, strict=True)
        return Branch(
            probability,
            {
                victim.id: self.get_damage_distribution(victim, armor_state, raw_damage)
                for victim, armor_state in pairs
            },
        )

    def build_branches(self, scales: Scales, armor_states: ArmorStates) -> list[Branch]:
        return [
            self.build_branch(raw_damage, probability, armor_states)
            for raw_damage, probability in self.get_raw_damage_probabilities(scales).items()
        ]

    def get_damage_distribution(
        self, victim: D6Combatant, armor_state: ArmorState, raw_damage: int
    ) -> Distribution:
        if (cache_key := (victim.id, armor_state, raw_damage)) not in self._distribution_cache:
            armor = damage.find_struck_armor(victim, self.weapon, raw_damage)
            dice = Dice()
            if armor and damage.can_absorb(armor_state):
                dice = armor.get_absorption_dice(self.house_rules)
                dice = replace(dice, bonus=dice.bonus + self.armor_bonus)
            net_damages = [
                (damage.subtract_absorbed(raw_damage, roll_total), probability)
                for roll_total, probability in self.calculator.get_roll_totals(dice)
            ]
            self._distribution_cache[cache_key] = self.calculator.build_distribution(victim.id, net_damages)
        return self._distribution_cache[cache_key]

    def get_armor_states_after(self, raw_damage: int) -> ArmorStates:
        struck_armors = (damage.find_struck_armor(victim, self.weapon, raw_damage) for victim in self.victims)
        return tuple(
            damage.get_armor_state_after(self.house_rules, armor, armor_state, raw_damage)
            if armor
            else armor_state
            for armor, armor_state in zip(struck_armors, self.armor_states, strict=True)
        )

    def _compute_raw_damage(self, roll_total: int, scale: damage.Scale) -> int:
        if scale == "none":
            return 0
        return damage.sum_raw_damage(
            damage.list_damage_modifiers(self.weapon, roll_total, scale, self.damage_modifiers)
        )


def compute_defense_odds(
    state: D6State,
    attacker: D6Combatant,
    weapon: Weapon,
    defender: D6Combatant,
    pool: list[Modifier],
    command: Command,
) -> Odds:
    outcomes = rolls.get_outcome_probabilities(rolls.get_pool_size(pool), state.house_rules.ladder)
    scales = [(damage.DEFENSE_SCALE[outcome], probability) for outcome, probability in outcomes.items()]
    weapon_damage = WeaponDamageCalculator(state, weapon, [defender], command)
    return weapon_damage.calculator.compute_odds(
        weapon_damage.build_branches(scales, weapon_damage.armor_states),
        attacker,
        defender.id,
        sum_damage_probability(scales),
        0,
    )


def compute_suppression_odds(
    weapon_damage: WeaponDamageCalculator,
    suppressor: D6Combatant,
    target_count_dice: Dice,
    face_scales: list[damage.Scale],
) -> Odds:
    """`face_scales` holds the damage scale of each die face. Damage is rolled separately per victim."""
    scales = [(scale, 1 / len(face_scales)) for scale in face_scales]
    raw_damages, distributions = weapon_damage.get_raw_damage_probabilities(scales), {}
    for victim, armor_state in zip(weapon_damage.victims, weapon_damage.armor_states, strict=True):
        distributions[victim.id] = mix_distributions(
            [
                (probability, weapon_damage.get_damage_distribution(victim, armor_state, raw_damage))
                for raw_damage, probability in raw_damages.items()
            ]
        )
    branches = [
        Branch(probability, dict(list(distributions.items())[: max(0, count)]))
        for count, probability in weapon_damage.calculator.get_roll_totals(target_count_dice)
    ]
    miss_probability = sum(
        probability * (1 - sum_damage_probability(scales)) ** len(distributions)
        for probability, distributions in branches
    )
    return replace(
        weapon_damage.calculator.compute_odds(branches, suppressor, "", 1 - miss_probability, 0),
        assumption="if nobody takes cover",
    )


def combine_two_attacks(
    weapon_damage: WeaponDamageCalculator, first_scales: Scales, second_scales: Scales
) -> list[Branch]:
    """Combine two attacks, resolving the second against the armor states after the first."""
    branches_by_armor_states = defaultdict(list)
    for raw_damage, probability in weapon_damage.get_raw_damage_probabilities(first_scales).items():
        branches_by_armor_states[weapon_damage.get_armor_states_after(raw_damage)].append(
            weapon_damage.build_branch(raw_damage, probability, weapon_damage.armor_states)
        )
    return [
        branch
        for armor_states, branches in branches_by_armor_states.items()
        for branch in weapon_damage.calculator.combine_branches(
            branches, weapon_damage.build_branches(second_scales, armor_states)
        )
    ]


def sum_damage_probability(scales: Scales) -> float:
    return sum(probability for scale, probability in scales if scale != "none")
