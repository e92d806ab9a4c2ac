"""D100 melee attack plans, and their combination with the ranged ones."""

from collections.abc import Iterator

from msgspec.structs import replace

from combat.rules.commands.base import Command, SystemTypes
from combat.rules.d100 import movement
from combat.rules.d100.attack import Fire
from combat.rules.d100.melee import Charge, MeleeAttack, Strike, build_approach
from combat.rules.d100.melee_blows import compute_blow_odds
from combat.rules.d100.plans import MAX_PLANNED_ACTIONS, iter_attack_plans
from combat.rules.d100.state import D100State
from combat.rules.plans import AttackPlan, shift_distance_override


def iter_all_attack_plans(system: SystemTypes, state: D100State, command: Command) -> Iterator[AttackPlan]:
    """Yield the plans for the kind of attack in `command`, and for a weapon of the other kind in hand."""
    if not isinstance(command, Fire | MeleeAttack):
        yield from iter_attack_plans(system, state, command)
        return
    sheet = state.get_combatant(command.actor).sheet
    strike = Strike(
        actor=command.actor, target=command.target, distance=command.distance, out_of_turn=command.out_of_turn
    )
    if isinstance(command, Fire):
        yield from iter_attack_plans(system, state, command)
    else:
        strike = command.copy_gm_modifier_to(strike)
        if sheet.held_weapons:
            shot = Fire(
                actor=command.actor,
                target=command.target,
                weapon=sheet.held_weapons[0].id,
                distance=command.distance,
                out_of_turn=command.out_of_turn,
            )
            yield from iter_attack_plans(system, state, shot)
        if not sheet.held_melee_weapons:
            yield from _iter_melee_plans(state, strike)
    for weapon in sheet.held_melee_weapons:
        for plan in _iter_melee_plans(state, replace(strike, weapon=weapon.id)):
            yield replace(plan, label=f"{weapon.name}: {plan.label}") if sheet.held_weapon_ids[1:] else plan


def _iter_melee_plans(state: D100State, strike: Strike) -> Iterator[AttackPlan]:
    """Yield the plan that runs until it can strike or charge, then strikes for the rest of the turn."""
    action_count = max(1, min(state.get_combatant(strike.actor).remaining_actions, MAX_PLANNED_ACTIONS))
    charge = strike.copy_gm_modifier_to(
        Charge(actor=strike.actor, target=strike.target, weapon=strike.weapon, out_of_turn=strike.out_of_turn)
    )
    moves: list[movement.Move] = []
    while len(moves) < action_count:
        if attack := next((attack for attack in (strike, charge) if attack.is_valid(state)), None):
            yield _build_plan(state, moves, attack, strike, action_count - len(moves))
            return
        mover = state.get_combatant(strike.actor)
        move = build_approach(state, mover, strike.get_target(state))
        if strike.out_of_turn or (state.board and not move.path):
            return
        moves.append(move)
        next_state = movement.get_state_after_move(state, mover, move.pace, move.heading, move.path)
        state, strike = next_state, shift_distance_override(strike, state, next_state)


def _build_plan(
    state: D100State, moves: list[movement.Move], attack: MeleeAttack, strike: Strike, blow_count: int
) -> AttackPlan:
    blows = [attack.build_blow(state), *[strike.build_blow(state)] * (blow_count - 1)]
    counts = {
        "run forward": len(moves),
        "charge": int(attack.is_charge),
        "strike": blow_count - attack.is_charge,
    }
    label = ", ".join(f"{step} ×{count}" if count > 1 else step for step, count in counts.items() if count)
    commands: list[Command] = [*moves, attack]
    return AttackPlan(
        label.capitalize(), commands[0], compute_blow_odds(state, blows), None, tuple(commands[1:])
    )
