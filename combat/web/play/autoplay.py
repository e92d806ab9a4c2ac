"""Play enemies: each step is planned outside any transaction, then committed in a short one."""

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.writer import EncounterWriter, lock_encounter
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import create_tactics
from combat.rules.state import EncounterState
from combat.rules.tactics import suggest_command
from combat.web.play.suggestions import can_receive_suggestions

MAX_STEPS = 100


def play_enemies(
    encounter: Encounter, viewer: Viewer, idempotency_key: str
) -> tuple[EncounterWriter, LogEntry]:
    """Take the GM's characters' turns as suggested, one undoable entry per step. Return the last step.

    A step is planned again if the encounter's version changed meanwhile; an undo or redo ends the run.
    `idempotency_key` is stored with the first step.
    """
    writer = EncounterWriter(encounter, viewer, idempotency_key)
    if idempotency_key and (entry := writer.find_duplicate_entry()):
        return writer, entry
    entry, initial_state = None, writer.state
    tactics, board = create_tactics(viewer.campaign.system, writer.state), writer.state.board
    for _ in range(MAX_STEPS):
        if writer.encounter.pending_rolls or not _can_play_automatically(writer.state, initial_state):
            break
        if writer.state.board != board:
            tactics, board = create_tactics(viewer.campaign.system, writer.state), writer.state.board
        command, planned_version = suggest_command(tactics, writer.state), writer.encounter.version
        with lock_encounter(encounter.pk, viewer, "" if entry else idempotency_key) as writer:
            if writer.encounter.version == planned_version:
                entry = writer.execute(command)
            elif duplicate := writer.find_duplicate_entry():
                return writer, duplicate
            elif _has_undo_since(writer.encounter, planned_version):
                if entry is None:
                    raise IllegalCommandError(
                        "An action was undone or redone meanwhile, so no enemy was played."
                    )
                break
    if entry is None:
        raise IllegalCommandError("It is not an enemy's turn to act.")
    return writer, entry


def _can_play_automatically(state: EncounterState, initial_state: EncounterState) -> bool:
    """False at a person's decision (a player's turn, a prompt, revealing an enemy) or after two rounds."""
    initial_combatant = initial_state.active_combatant
    combatant = (
        state.get_combatant(state.prompts[0].combatant_id) if state.prompts else state.active_combatant
    )
    if not (combatant and initial_combatant and can_receive_suggestions(combatant)):
        return False
    if combatant.hidden and combatant.id != initial_combatant.id:
        return False
    return not (state.prompts and state.prompts[0].for_gm) and state.round <= initial_state.round + 1


def _has_undo_since(encounter: Encounter, version: int) -> bool:
    return encounter.entries.filter(
        number__gt=version, kind__in=(LogEntry.Kind.UNDO, LogEntry.Kind.REDO)
    ).exists()
