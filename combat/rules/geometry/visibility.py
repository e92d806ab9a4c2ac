"""Tracks which combatants each side can see, and where they were last seen."""

import re
from collections import defaultdict
from typing import get_args

from combat.rules.geometry.line_of_sight import can_see
from combat.rules.state import Combatant, EncounterState, Side, SightOverride

SIDES = get_args(Side)


def renumber_revealed_copies(state: EncounterState, revealed: list[Combatant]) -> None:
    """Give `revealed` copies the lowest numbers held by secret ones, so that numbering gaps reveal
    nothing.
    """
    copies = defaultdict(list)
    for combatant in (
        *revealed,
        *(combatant for combatant in state.combatants.values() if combatant.is_secret),
    ):
        if combatant.role != "player" and (match := re.fullmatch(r"(.+) (\d+)", combatant.name)):
            copies[match[1]].append((int(match[2]), combatant))
    for numbered in copies.values():
        in_order = [combatant for _, combatant in sorted(numbered, key=lambda pair: pair[0])]
        names = [combatant.name for combatant in in_order]
        for combatant, name in zip(
            sorted(in_order, key=lambda combatant: combatant.is_secret), names, strict=True
        ):
            combatant.name = name


def grant_sight(state: EncounterState, a: Combatant, b: Combatant) -> None:
    a.sight_override = SightOverride(b.id, a.position, b.position)
    update_visibility(state)


def list_observers[C: Combatant](state: EncounterState[C], side: Side) -> list[C]:
    """Return the combatants that observe `side`. Hidden allies are excluded, since their sight reveals
    them.
    """
    if side == "party":
        return [combatant for combatant in state.combatants.values() if combatant.side == "enemy"]
    return [
        combatant
        for combatant in state.combatants.values()
        if combatant.side == "party" and not combatant.hidden
    ]


def update_visibility(state: EncounterState) -> None:
    """Recompute each combatant's `out_of_sight`, `last_seen_position` and `last_seen_health_quarters`."""
    combatants = state.combatants.values()
    secret_combatants = [combatant for combatant in combatants if combatant.is_secret]
    observers = {side: list_observers(state, side) for side in SIDES} if state.board else {}
    for combatant in combatants:
        if state.board:
            combatant.out_of_sight = not any(
                can_see(state, observer, combatant) for observer in observers[combatant.side]
            )
        if state.status == "running" and not (combatant.out_of_sight or combatant.hidden):
            combatant.last_seen_position = combatant.position
        if not combatant.out_of_sight:
            combatant.last_seen_health_quarters = None
        elif combatant.last_seen_health_quarters is None:
            combatant.last_seen_health_quarters = combatant.sheet.health_quarters
    if revealed := [combatant for combatant in secret_combatants if not combatant.is_secret]:
        renumber_revealed_copies(state, revealed)
    for combatant in combatants:
        combatant.on_visibility_change(state)
