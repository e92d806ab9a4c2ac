"""Generators of states that differ only in information hidden from players."""

from random import Random

from combat.rules.board import Point
from combat.rules.dice import RandomDiceSource
from combat.rules.geometry import line_of_sight
from tests.support.random_play import BOARD_SIZE, generate_sheet


class PerRollerDiceSource:
    """Uses one random stream per purpose and combatant, so that secret rolls do not affect other rolls."""

    def __init__(self, seed):
        self.seed, self.streams = seed, {}

    def roll(self, request):
        key = f"{self.seed} {request.purpose} {request.combatant_id}"
        return self.streams.setdefault(key, RandomDiceSource(Random(key))).roll(request)


def build_variant_state(system, state, random, *, vary_positions):
    """Return a copy without secret combatants and with unseen ones randomized.

    Return None if a secret combatant is active, blocks a prompt or has an overlay. Unless `vary_positions`,
    unseen combatants keep their position, pace and `in_action`, which an attack can reveal.
    """
    variant = state.copy()
    if all(state.get_combatant(prompt.combatant_id).is_secret for prompt in state.prompts):
        variant.prompts = []
    if (
        any(state.get_combatant(prompt.combatant_id).is_secret for prompt in variant.prompts)
        or not state.active_combatant
        or state.active_combatant.is_secret
    ):
        return None
    attacker_ids = {
        choice.command.get("attacker")
        for prompt in state.prompts
        for choice in prompt.choices
        if choice.command
    }
    for combatant in variant.list_combatants():
        if combatant.is_secret:
            if combatant.list_map_overlays(variant):
                return None  # entering an overwatch zone reveals it
            del variant.combatants[combatant.id]
            line_of_sight.clear_distance_overrides(variant, combatant)
        elif combatant.id in attacker_ids and not vary_positions:
            continue  # the damage of a pending attack depends on the attacker's weapon
        elif combatant.is_unseen:
            variant.combatants[combatant.id] = _build_unseen_variant(
                system, combatant, random, vary_positions
            )
        elif vary_positions and not combatant.stats_known:
            combatant.sheet = _generate_variant_sheet(
                system, combatant.sheet, 3 * combatant.sheet.health, random
            )
    variant.turn_order = [key for key in variant.turn_order if key in variant.combatants]
    variant.turn_queue = [key for key in variant.turn_queue if key in variant.combatants]
    return variant


def _build_unseen_variant(system, combatant, random, vary_positions):
    preserved_fields = (
        "id",
        "name",
        "role",
        "side",
        "position",
        "last_seen_position",
        "out_of_sight",
        "last_seen_health_quarters",
        "last_seen_pace",
        *([] if vary_positions else ["pace"]),
    )
    health = random.randint(0, 9) if vary_positions else combatant.in_action * 3 * combatant.sheet.max_health
    variant = type(combatant)(
        sheet=_generate_variant_sheet(system, combatant.sheet, health, random),
        **{name: getattr(combatant, name) for name in preserved_fields if hasattr(combatant, name)},
    )
    if vary_positions:
        variant.position = Point(random.randint(0, BOARD_SIZE), random.randint(0, BOARD_SIZE))
    return variant


def _generate_variant_sheet(system, sheet, health, random):
    variant = generate_sheet(system, random)
    variant.max_health, variant.health, variant.notes = 3 * sheet.max_health, health, "A secret"
    return variant
