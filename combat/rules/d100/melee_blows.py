"""A melee blow: its modifiers, the parry, its resolution and the odds of a sequence of blows."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from armoury.statlines import d100 as profiles
from armoury.statlines.d100.profiles import NO_CAPACITY
from combat.rules.commands.base import CommandContext
from combat.rules.d100.damage import apply_hit
from combat.rules.d100.house_rules import AutomaticResults, MeleeRules
from combat.rules.d100.modifiers import Volley
from combat.rules.d100.odds import FireOddsCalculator, PlannedVolleys
from combat.rules.d100.rolls import (
    HitTest,
    get_hit_location,
    get_outcome_probability,
    get_target_number,
    list_automatic_result_modifiers,
)
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.d100.volleys import Shot
from combat.rules.events import Forecast, Modifier, RollEvent, create_base_modifier, create_halving_modifier
from combat.rules.odds import Odds

UNARMED_WEAPON_ID = "unarmed"
NEVER_HITS = HitTest(0, AutomaticResults())


class Blow(NamedTuple):
    attacker: D100Combatant
    target: D100Combatant
    weapon: Weapon
    modifiers: list[Modifier]
    hit_test: HitTest
    damage_modifiers: list[Modifier]

    @property
    def hit_probability(self) -> float:
        return get_outcome_probability(self.hit_test, "hit")


def build_unarmed_weapon(rules: MeleeRules) -> Weapon:
    profile = profiles.Weapon(
        name="bare hands",
        type="Melee",
        short=0,
        medium=0,
        long=0,
        modes=profiles.Modes(),
        damage=rules.unarmed_damage,
        capacity=NO_CAPACITY,
        ammo="",
        reload=profiles.Reload("never"),
        encumbrance=0,
    )
    return Weapon(id=UNARMED_WEAPON_ID, profile=profile)


def list_blow_modifiers(
    state: D100State, attacker: D100Combatant, weapon: Weapon, *, is_charge: bool
) -> list[Modifier]:
    sheet, encumbrance = attacker.sheet, weapon.profile.encumbrance
    modifiers = [create_base_modifier("Weapon Skill", sheet.weapon_skill, "melee", is_house_rule=True)]
    if is_charge:
        modifiers.append(
            Modifier("Charge", state.house_rules.melee.charge_bonus, "charge", is_house_rule=True)
        )
    if encumbrance > sheet.strength:
        label = f"Encumbrance {encumbrance} over Strength {sheet.strength}"
        modifiers.append(Modifier(label, sheet.strength - encumbrance, "melee", is_house_rule=True))
    return modifiers + list_automatic_result_modifiers(state.house_rules.automatic)


def forecast_parry(state: D100State, defender: D100Combatant) -> Forecast | None:
    """Return the test that `defender` makes against the next melee hit, or None if they cannot parry."""
    rules = state.house_rules.melee
    is_armed = defender.in_action and defender.sheet.held_melee_weapons
    if not (rules.parry and is_armed) or defender.last_parry_round == state.round:
        return None
    halving = [create_halving_modifier("Parry", "parry", is_house_rule=True)] if rules.parry_halved else []
    return replace(state.forecast_test(defender, "weapon_skill", halving), label="Parry")


def resolve_blow(context: CommandContext[D100State], blow: Blow) -> None:
    state, attacker, target = context.state, blow.attacker, blow.target
    roll = context.roll_dice("hit", "Roll to hit", attacker, 1, 100)
    outcome = blow.hit_test.get_outcome(roll.faces[0])
    event = RollEvent(
        attacker.id,
        "Blow",
        roll,
        get_target_number(blow.modifiers),
        blow.hit_probability,
        blow.modifiers,
        outcome,
        outcome == "hit",
        target.id,
    )
    context.events.append(event)
    target.braced_weapon_id = ""
    if not event.passed:
        return
    event.location = location = get_hit_location(roll.faces[0], state.house_rules.locations)
    if parry := forecast_parry(state, target):
        target.last_parry_round = state.round
        if state.roll_forecast(context, target, parry):
            event.outcome = "parried"
            return
    apply_hit(context, attacker, target, blow.weapon.profile.damage, location, "", blow.damage_modifiers)


def compute_blow_odds(state: D100State, blows: Sequence[Blow]) -> Odds:
    """Return the odds of `blows` by one attacker at one target in one round. A parried blow is a hit."""
    attacker, target = blows[0].attacker, blows[0].target
    parry = forecast_parry(state, target)
    parry_probability, no_hit_probability = parry.chance if parry else 0.0, 1.0
    cases = [(1 - parry_probability, _convert_to_volleys(blows, 0))]
    for index, blow in enumerate(blows):  # the case in which this blow is the first hit, and is parried
        probability = parry_probability * no_hit_probability * blow.hit_probability
        cases.append((probability, _convert_to_volleys(blows, index + 1)))
        no_hit_probability *= 1 - blow.hit_probability
    cases.append((parry_probability * no_hit_probability, _convert_to_volleys(blows, len(blows))))
    dice = [blow.weapon.profile.damage for blow in blows]
    calculator = FireOddsCalculator(state, [target], dice, len(blows), blows[0].damage_modifiers)
    # A player's view omits the target's weapons, so the odds cannot include a parry.
    is_parry_unknown = state.house_rules.melee.parry and not state.has_visible_stats(target)
    return replace(
        calculator.compute_odds(attacker, target.id, [case for case in cases if case[0]]),
        any_hit=round(1 - no_hit_probability, 12),
        assumption="if not parried" if is_parry_unknown else "",
    )


def _convert_to_volleys(blows: Sequence[Blow], cancelled_count: int) -> PlannedVolleys:
    """Return `blows` as single shots without cover, of which the first `cancelled_count` do no damage."""
    return [
        (
            Volley(weapon=blow.weapon, mode="single", shots=1),
            [Shot(blow.target, [], NEVER_HITS if index < cancelled_count else blow.hit_test, "", [])],
        )
        for index, blow in enumerate(blows)
    ]
