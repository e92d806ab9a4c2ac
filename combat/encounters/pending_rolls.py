"""Commands that wait for manual dice. They are stored, so they persist across a reload or a restart."""

from typing import Any

import msgspec

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.rules.dice import ConstantDiceSource, DiceRequest, Die, ReplayDiceSource
from combat.rules.engine import resolve_command
from combat.rules.events import RollEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.state import EncounterState
from combat.rules.system import RuleSystem


class PendingCommand(msgspec.Struct, forbid_unknown_fields=True):
    command: dict[str, Any]
    dice: list[Die]
    request: DiceRequest
    is_private: bool
    # These are None in a command that was stored in format 1.
    by_player: bool | None = None  # whether a player issued the command, whoever supplies its dice
    house_rules: dict[str, Any] | None = None  # as they were when the command was issued
    version: int | None = None  # of the encounter, when `request` was made

    def apply_house_rules(self, state: EncounterState) -> EncounterState:
        """Return a shallow copy of `state` with the house rules under which the command was issued."""
        if self.house_rules is None:
            return state
        house_rules = msgspec.convert(self.house_rules, type(state.house_rules))
        return msgspec.structs.replace(state, house_rules=house_rules)


def get_pending_key(actor_id: str, *, is_private: bool) -> str:
    """Return the key in `Encounter.pending_rolls`. A private roll has its own, so it blocks no player."""
    return f"private-{actor_id}" if is_private else actor_id


def get_pending_commands(encounter: Encounter, viewer: Viewer) -> dict[str, PendingCommand]:
    """Return the pending commands that `viewer` can supply dice for, by `get_pending_key`."""
    return {
        key: pending
        for key, pending in msgspec.convert(encounter.pending_rolls, dict[str, PendingCommand]).items()
        if viewer.is_gm
        or (viewer.can_command(key) and pending.request.combatant_id == key and not pending.is_private)
    }


def validate_rolls_unchanged(
    encounter: Encounter, viewer: Viewer, before: EncounterState, after: EncounterState
) -> None:
    """Raise `IllegalCommandError` if the change to `after` alters the result of dice already rolled.

    A pending command is resolved again from its first die whenever it resumes.
    """
    if not before.status == after.status == "running":
        return
    system = encounter.campaign.system
    for pending in msgspec.convert(encounter.pending_rolls, dict[str, PendingCommand]).values():
        actor = before.combatants.get(pending.command.get("actor", ""))
        is_secret = pending.is_private or bool(actor and actor.is_concealed)
        if not pending.dice or (is_secret and not viewer.is_gm):  # the error would reveal a secret roll
            continue
        expected, actual = (_replay_rolls(system, state, pending) for state in (before, after))
        if expected is None:
            continue
        # Only the common prefix is compared: answering another prompt can add a queued step's roll.
        if actual is None or any(old != new for old, new in zip(expected, actual, strict=False)):
            owner = f"{actor.name}'s" if actor else "the"
            raise IllegalCommandError(
                f"That would change dice that are already rolled. Finish or cancel {owner} roll first."
            )


def _replay_rolls(
    system: RuleSystem, state: EncounterState, pending: PendingCommand
) -> list[RollEvent] | None:
    """Return the rolls of `pending` in `state`, with 1 for each missing die; None if it is illegal."""
    dice_source = ReplayDiceSource(pending.dice, ConstantDiceSource(1), lambda request: False)
    command, state = system.decode_command(pending.command), pending.apply_house_rules(state)
    try:
        result = resolve_command(system, state, command, dice_source, by_player=bool(pending.by_player))
    except IllegalCommandError:
        return None
    return [event for event in result.events if isinstance(event, RollEvent)]
