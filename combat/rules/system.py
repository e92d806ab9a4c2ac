"""The definition of a rule system: its types and commands."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from combat.rules.commands import equipped_weapons, gm, inventory, map_commands, participants, prompts, turns
from combat.rules.commands.base import Action, Command, GMCommand, SystemTypes
from combat.rules.plans import AttackPlan
from combat.rules.sheet import Sheet
from combat.rules.state import Combatant, EncounterState, HouseRules

SHARED_ACTIONS = (equipped_weapons.DrawWeapon, turns.DelayTurn, turns.EndTurn)
SHARED_GM_COMMANDS = (
    gm.RollTest,
    inventory.RestoreCharacter,
    map_commands.PlaceToken,
    turns.ReorderCombatant,
    turns.GiveTurn,
    participants.RemoveCombatant,
)
ENCOUNTER_COMMANDS = (gm.RollDice, gm.AddNote, map_commands.SetRange, turns.SkipRound, turns.CloseEncounter)
FORMLESS_COMMANDS = (
    turns.StartEncounter,
    participants.AddCombatants,
    prompts.AnswerPrompt,
    map_commands.SetBoard,
    map_commands.AssignMap,
    map_commands.ToggleDoor,
    inventory.EditSheet,
    inventory.IssueItem,
    inventory.RefreshItem,
    inventory.DiscardItem,
    inventory.HoldWeapon,
    inventory.WearArmour,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class RuleSystem:
    key: str
    name: str
    short_name: str
    description: str
    state_type: type[EncounterState]
    combatant_type: type[Combatant]
    sheet_type: type[Sheet]
    house_rules_type: type[HouseRules]
    opening_range: float
    own_actions: tuple[type[Action], ...]
    own_gm_commands: tuple[type[GMCommand], ...] = (gm.AdjustCombatant,)
    follow_up_commands: tuple[type[Command], ...] = ()  # reached only through prompts
    iter_attack_plans: Callable[[SystemTypes, Any, Command], Iterable[AttackPlan]] | None = None

    @cached_property
    def actions(self) -> tuple[type[Action], ...]:
        return (*self.own_actions, *SHARED_ACTIONS)

    @cached_property
    def gm_commands(self) -> tuple[type[GMCommand], ...]:
        """The GM commands that apply to a single combatant."""
        return (*self.own_gm_commands, *SHARED_GM_COMMANDS)

    @cached_property
    def commands(self) -> Mapping[str, type[Command]]:
        command_types: tuple[type[Command], ...]
        command_types = (
            *self.actions,
            *self.gm_commands,
            *ENCOUNTER_COMMANDS,
            *FORMLESS_COMMANDS,
            *self.follow_up_commands,
        )
        return {command_type.get_tag(): command_type for command_type in command_types}

    def decode_command(self, stored: Mapping[str, object]) -> Command:
        command: Command = msgspec.convert(stored, self.commands[str(stored["do"])])
        return command

    def create_state(self, house_rules: HouseRules | None = None) -> EncounterState:
        return self.state_type(
            house_rules=house_rules or self.house_rules_type(), opening_range=self.opening_range
        )
