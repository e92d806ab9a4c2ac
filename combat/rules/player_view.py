"""The redacted state from which players' target lists, validation errors and odds are computed."""

from random import Random

from combat.rules.commands import turns
from combat.rules.commands.base import CommandContext
from combat.rules.commands.prompts import pop_secret_prompts
from combat.rules.dice import RandomDiceSource
from combat.rules.geometry import line_of_sight
from combat.rules.state import Combatant, EncounterState, Prompt
from combat.rules.system import RuleSystem


def build_player_view(system: RuleSystem, state: EncounterState) -> EncounterState:
    view = state.copy()
    view.is_player_view = True
    pop_secret_prompts(view)
    turns.postpone_secret_turns(
        CommandContext(view, RandomDiceSource(Random(0)), system)
    )  # postponing a turn rolls no dice
    for combatant in list(view.combatants.values()):
        combatant.sheet.gm_notes = ""
        if combatant.is_secret:
            del view.combatants[combatant.id]
            line_of_sight.clear_distance_overrides(view, combatant)
        elif combatant.is_unseen:
            view.combatants[combatant.id] = _build_last_seen_copy(combatant)
        elif not combatant.stats_known:
            combatant.sheet, combatant.remaining_actions, combatant.surprised = (
                combatant.sheet.build_redacted_copy(),
                0,
                False,
            )
        elif combatant.role != "player":
            combatant.sheet.notes = ""
    visible_ids = {combatant.id for combatant in view.combatants.values() if not combatant.is_unseen}
    for cloud in view.smoke_clouds:
        cloud.positions = {key: x for key, x in cloud.positions.items() if key in visible_ids}
    if view.board:
        _clear_party_visibility(view)
    view.turn_order = [combatant_id for combatant_id in view.turn_order if combatant_id in view.combatants]
    view.turn_queue = [combatant_id for combatant_id in view.turn_queue if combatant_id in view.combatants]
    open_prompts = view.list_open_prompts()
    view.prompts = [prompt for prompt in open_prompts if _is_player_prompt(view, prompt)]
    if len(view.prompts) < len(open_prompts):  # a single placeholder, so the count reveals nothing
        view.prompts.append(Prompt("", "Waiting for the GM", [], for_gm=True))
    return view


def _build_last_seen_copy(combatant: Combatant) -> Combatant:
    """Build a new combatant from an allowlist of fields, so that system-specific fields cannot leak."""
    sheet = combatant.sheet.build_redacted_copy()
    if combatant.last_seen_health_quarters is not None:
        sheet.health = combatant.last_seen_health_quarters
    player_copy = type(combatant)(
        id=combatant.id,
        name=combatant.name,
        sheet=sheet,
        role=combatant.role,
        side=combatant.side,
        position=combatant.apparent_position,
        last_seen_position=combatant.last_seen_position,
        out_of_sight=True,
    )
    combatant.copy_last_seen_fields(player_copy)
    return player_copy


def _clear_party_visibility(view: EncounterState) -> None:
    """Clear the party's visibility fields, which reveal enemy positions, unless a player is on another
    side.
    """
    combatants = view.combatants.values()
    if all(combatant.side == "party" for combatant in combatants if combatant.role == "player"):
        for combatant in combatants:
            if combatant.side == "party":
                combatant.out_of_sight, combatant.last_seen_position, combatant.last_seen_health_quarters = (
                    False,
                    None,
                    None,
                )


def _is_player_prompt(view: EncounterState, prompt: Prompt) -> bool:
    combatant = view.combatants.get(prompt.combatant_id)
    return bool(combatant and combatant.role == "player" and prompt.is_addressed_to(combatant))
