"""Attack plans and automatic play with a D100 blast weapon."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from combat.rules.commands.equipped_weapons import get_held_weapon
from combat.rules.d100.attack import Fire
from combat.rules.d100.sheet import Weapon
from combat.rules.d100.stance import Aim
from combat.rules.d100.state import AimState, D100Combatant, D100State
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.blast import partition_by_blast
from combat.rules.plans import AttackPlan


def iter_blast_plans(state: D100State, attack: Fire) -> Iterator[AttackPlan]:
    """Yield one blast now, and one after aiming if the turn has an action for it."""
    shooter = state.get_combatant(attack.actor)
    weapon = get_held_weapon(shooter, attack.weapon)
    label, round_count = (
        "throw" if weapon.profile.is_thrown else "single shot",
        None if weapon.recharges else 1,
    )
    with suppress(IllegalCommandError):
        attack.validate(state)
        yield AttackPlan(label.capitalize(), attack, attack.compute_odds(state), round_count)
        aim_state = AimState(attack.target, weapon.id)
        if shooter.remaining_actions > 1 and shooter.aim != aim_state and not attack.point:
            aim = Aim(
                actor=shooter.id, target=attack.target, weapon=weapon.id, out_of_turn=attack.out_of_turn
            )
            aim.validate(state)
            aimed_state = replace(
                state, combatants=state.combatants | {shooter.id: replace(shooter, aim=aim_state)}
            )
            yield AttackPlan(f"Aim, {label}", aim, attack.compute_odds(aimed_state), round_count, (attack,))


def is_blast_unsuitable(
    state: D100State, actor: D100Combatant, weapon: Weapon, target: D100Combatant
) -> bool:
    """Return whether `weapon` leaves only smoke, or a hit on `target` would reach the side of `actor`."""
    if not (radius := weapon.profile.blast):
        return False
    victims = (
        partition_by_blast(state, target.position, radius)[0]
        if state.board
        else [
            other
            for other in state.list_combatants()
            if line_of_sight.get_distance(state, other, target) <= radius
        ]
    )
    return weapon.profile.smoke or any(victim.side == actor.side and victim.in_action for victim in victims)
