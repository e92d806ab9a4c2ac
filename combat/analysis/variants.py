"""Derives the states that a simulation plays, and the hash that identifies its input."""

import hashlib

import msgspec
from msgspec.structs import replace

from combat.rules import engine
from combat.rules.commands.participants import AddCombatants, NewCombatant
from combat.rules.geometry.line_of_sight import get_distance, set_distance_override
from combat.rules.geometry.visibility import update_visibility
from combat.rules.state import Combatant, EncounterState


def compute_input_hash(state: EncounterState) -> str:
    """Return a hash of what a simulation of `state` reads: combatants, sheets, map and house rules."""
    return hashlib.sha256(msgspec.json.encode(normalize_state(state), order="deterministic")).hexdigest()


def normalize_state(state: EncounterState) -> EncounterState:
    """Return a copy without notes, in which damage takes combatants out of action, as there is no GM."""
    state = state.copy()
    state.house_rules = replace(state.house_rules, drops_at_zero=True)
    for combatant in state.combatants.values():
        combatant.sheet.notes = combatant.sheet.gm_notes = ""
    return state


def duplicate_enemy(state: EncounterState, enemy: Combatant) -> EncounterState:
    """Return `state` with a copy of `enemy` that is at full health and acts directly after it."""
    clone = replace(
        state.copy().combatants[enemy.id],
        id=f"{enemy.id}+",
        name=f"{enemy.name} (extra)",
        remaining_actions=0,
        is_mid_turn=False,
        last_seen_health_quarters=None,
    )
    clone.sheet.set_health(clone.sheet.max_health)
    new_combatant = NewCombatant(
        id=clone.id, name=clone.name, sheet=msgspec.to_builtins(clone.sheet), role=clone.role, side=clone.side
    )
    engine.validate_command(state, AddCombatants(combatants=[new_combatant]))
    variant = state.copy()
    variant.combatants[clone.id] = clone
    for combatant_ids in (variant.turn_order, variant.turn_queue):
        if enemy.id in combatant_ids:
            combatant_ids.insert(combatant_ids.index(enemy.id) + 1, clone.id)
    for other in state.combatants.values():
        if other is not enemy:
            set_distance_override(variant, clone, other, get_distance(state, enemy, other))
    update_visibility(variant)
    return variant
