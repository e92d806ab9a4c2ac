"""The panel's links to the forms of other commands."""

from dataclasses import dataclass, replace
from functools import cached_property

from combat.campaigns.permissions import Viewer
from combat.rules import engine
from combat.rules.commands.base import Command
from combat.rules.commands.turns import EndTurn
from combat.rules.engine import CommandOption
from combat.rules.form_schema import FormBuilder
from combat.rules.state import Combatant, EncounterState
from combat.rules.system import ENCOUNTER_COMMANDS


@dataclass(frozen=True, slots=True)
class CommandLink:
    command_type: type[Command]
    tag: str
    id: str
    label: str
    error: str = ""


class CommandMenu:
    def __init__(self, state: EncounterState, viewer: Viewer, actor: Combatant | None) -> None:
        self.state = state
        self.viewer = viewer
        self.actor = actor

    @cached_property
    def primary_links(self) -> list[CommandLink]:
        """The active combatant's basic actions, default first; for any other actor, the GM commands."""
        if self.actor is not self.state.active_combatant:
            return self.gm_command_links
        return [_build_action_link(option) for option in self._action_options if not option.is_advanced]

    @cached_property
    def secondary_links(self) -> list[CommandLink]:
        """The actions that are not in `primary_links`, and every unavailable action with its error."""
        primary_tags = {link.tag for link in self.primary_links}
        return [
            replace(link, id=f"unavailable-{link.tag}") if link.tag in primary_tags else link
            for link in map(_build_action_link, self._action_options)
            if link.error or link.tag not in primary_tags
        ]

    @cached_property
    def gm_command_links(self) -> list[CommandLink]:
        return self._build_gm_links(self.viewer.campaign.system.gm_commands) if self.actor else []

    @property
    def encounter_command_links(self) -> list[CommandLink]:
        return self._build_gm_links(ENCOUNTER_COMMANDS)

    @cached_property
    def _action_options(self) -> list[CommandOption]:
        if not self.actor or self.actor.role == "scenery":
            return []
        options = engine.list_options(
            self.viewer.campaign.system, self.state, self.actor, is_gm=self.viewer.is_gm
        )
        return [option for option in options if option.tag != EndTurn.get_tag()]

    def _build_gm_links(self, command_types: tuple[type[Command], ...]) -> list[CommandLink]:
        builders = {command_type: FormBuilder() for command_type in command_types if self.viewer.is_gm}
        available_types = [
            command_type
            for command_type, builder in builders.items()
            if command_type.build_form(self.state, self.actor, builder)
        ]
        available_types.sort(key=lambda command_type: not builders[command_type].is_default)
        return [
            CommandLink(
                command_type, command_type.get_tag(), f"do-{command_type.get_tag()}", command_type.label
            )
            for command_type in available_types
        ]


def _build_action_link(option: CommandOption) -> CommandLink:
    """Return the link for `option`. An empty point or path field is not reported as an error."""
    needs_map_input = any(
        field.kind in ("point", "path") and not (field.value or field.is_advanced) for field in option.fields
    )
    error = "" if needs_map_input else option.error
    return CommandLink(type(option.command), option.tag, f"do-{option.tag}", option.label, error)
