"""Authorizes a viewer's command and its actor."""

from django.http import QueryDict

from combat.campaigns.permissions import Viewer
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.exceptions import IllegalCommandError
from combat.rules.state import EncounterState
from combat.rules.system import ENCOUNTER_COMMANDS
from combat.web.command_form import CommandForm


def build_command_form(
    state: EncounterState, viewer: Viewer, form_data: QueryDict, *, is_submitted: bool
) -> CommandForm:
    """Return the form for `do` and `actor` in `form_data`. `state` must be the one visible to `viewer`."""
    system = viewer.campaign.system
    command_type, actor_id = system.commands.get(form_data.get("do", "")), form_data.get("actor", "")
    allowed_types = (
        *system.actions,
        AnswerPrompt,
        *((*system.gm_commands, *ENCOUNTER_COMMANDS) if viewer.is_gm else ()),
    )
    if command_type is None or command_type not in allowed_types:
        raise IllegalCommandError("That is not something you can do here.")
    if not viewer.can_command(actor_id):
        is_own_character = actor_id in viewer.character_keys
        raise IllegalCommandError(
            "The GM takes the turns at this table." if is_own_character else "That is not your character."
        )
    actor = None if command_type in ENCOUNTER_COMMANDS else state.get_combatant(actor_id)
    return CommandForm(command_type, state, actor, form_data, is_gm=viewer.is_gm, is_submitted=is_submitted)
