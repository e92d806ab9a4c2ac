"""Candidate plans against one target: each held weapon and fire mode, with or without advancing."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from msgspec.structs import replace

from combat.rules.commands.base import Command, CommandContext, SystemTypes
from combat.rules.d6.attack import Attack
from combat.rules.d6.modifiers import get_effective_range, get_max_range
from combat.rules.d6.movement import Move
from combat.rules.d6.sheet import Weapon
from combat.rules.d6.state import D6State
from combat.rules.d6.suppression import Suppress
from combat.rules.dice import RandomDiceSource
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry.pathfinding import Pathfinder
from combat.rules.plans import AttackPlan, find_approach_path, shift_distance_override


def iter_attack_plans(system: SystemTypes, state: D6State, command: Command) -> Iterator[AttackPlan]:
    if not isinstance(command, Attack):
        return
    pathfinder = Pathfinder(state.board) if state.board else None
    for weapon in state.get_combatant(command.actor).sheet.held_weapons:
        if weapon.profile.smoke:
            continue
        base_attack = (
            command
            if weapon.id == command.weapon
            else replace(command, weapon=weapon.id, point=None, group=None)
        )
        move = _find_advance(state, base_attack, weapon, pathfinder)
        for automatic in weapon.automatic_settings:
            attack = replace(base_attack, automatic=automatic)
            label = f"{weapon.name}{' on automatic' if automatic else ''}"
            with suppress(IllegalCommandError):
                yield _build_plan(label, state, attack, attack, weapon)
            if move:
                with suppress(IllegalCommandError):
                    yield _build_advance_plan(system, state, move, attack, label)
        with suppress(IllegalCommandError):
            suppression = Suppress(
                actor=command.actor, weapon=weapon.id, group=[command.target], out_of_turn=command.out_of_turn
            )
            yield _build_plan(f"Suppress with the {weapon.name}", state, suppression, suppression, weapon)


def _find_advance(
    state: D6State, attack: Attack, weapon: Weapon, pathfinder: Pathfinder | None
) -> Move | None:
    """Return a move into effective range or, failing that, one towards a target that is out of reach."""
    attacker, sightline = state.get_combatant(attack.actor), attack.get_sightline(state)
    effective_range = get_effective_range(state.house_rules, weapon)
    excess_feet = round(sightline.distance - effective_range, 1)
    is_in_reach = sightline.is_clear and sightline.distance <= get_max_range(state.house_rules, weapon)
    if attack.out_of_turn or (is_in_reach and not 0 < excess_feet <= attacker.remaining_move):
        return None
    if pathfinder is None:
        return Move(actor=attacker.id, feet=min(excess_feet, attacker.remaining_move))
    goal = attack.get_blast_centre(state)
    path = find_approach_path(pathfinder, attacker.position, goal, attacker.remaining_move, effective_range)
    return Move(actor=attacker.id, path=path)


def _build_advance_plan(
    system: SystemTypes, state: D6State, move: Move, attack: Attack, label: str
) -> AttackPlan:
    move.validate(state)
    state_after_move = state.copy()
    # Moving rolls no dice.
    move.apply_effects(CommandContext(state_after_move, RandomDiceSource(Random(0)), system))
    attack = shift_distance_override(attack, state, state_after_move)
    label = f"Advance {move.get_length(state):g} feet, {label}"
    plan = _build_plan(label, state_after_move, move, attack, attack.get_weapon(state))
    return replace(plan, later_commands=(attack,))


def _build_plan(
    label: str, state: D6State, first_command: Command, attack: Attack | Suppress, weapon: Weapon
) -> AttackPlan:
    attack.validate(state)
    counts_rounds = weapon.feed and not weapon.uses_levels(state.house_rules)
    return AttackPlan(label, first_command, attack.compute_odds(state), 1 if counts_rounds else None)
