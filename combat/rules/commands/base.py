"""Base classes of commands, and the `CommandContext` in which they execute."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from combat.rules.board import MapOverlay
from combat.rules.events import Forecast, Modifier
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.formatting import format_count
from combat.rules.odds import Odds
from combat.rules.sheet import Sheet
from combat.rules.state import Combatant, EncounterState, Prompt, PromptChoice, RollContext


class SystemTypes(Protocol):
    """The part of a rule system that commands use."""

    @property
    def key(self) -> str: ...

    @property
    def combatant_type(self) -> type[Combatant]: ...

    @property
    def sheet_type(self) -> type[Sheet]: ...

    def decode_command(self, stored: Mapping[str, object]) -> Command: ...


@dataclass(frozen=True, slots=True)
class CommandContext[StateT: EncounterState = EncounterState](RollContext[StateT]):
    """A `RollContext` that can also create combatants and decode stored commands."""

    system: SystemTypes


class InheritedModifier(Struct, frozen=True, forbid_unknown_fields=True):
    """A GM modifier on `roll` that a follow-up command received from an earlier command."""

    roll: str
    amount: int
    label: str


class Command[StateT: EncounterState = Any, ActorT = Any](
    Struct, kw_only=True, omit_defaults=True, tag_field="do", forbid_unknown_fields=True
):
    """A state change. Once `validate_turn` and `validate` pass, `apply_effects` must not reject it."""

    label: ClassVar[str] = ""
    is_advanced: ClassVar[bool] = False
    modifiable_rolls: ClassVar[tuple[tuple[str, str], ...]] = ()  # rolls that accept the GM's modifier

    actor: str = ""
    bonus: int = 0
    bonus_label: str = ""
    bonus_on: str = ""
    inherited_modifiers: tuple[InheritedModifier, ...] = ()

    @classmethod
    def get_tag(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def build_form(cls, state: StateT, actor: ActorT, form: FormBuilder) -> bool:
        """Add this command's fields to `form`. Return False if the command does not apply to `actor`."""
        return True

    def validate_turn(self, state: StateT) -> None:
        if state.status == "closed":
            raise IllegalCommandError("This encounter is closed.")

    def validate(self, state: StateT) -> None:
        pass

    def deduct_action_cost(self, state: StateT) -> None:
        pass

    def apply_effects(self, context: CommandContext[StateT]) -> None:
        raise NotImplementedError

    def list_forecasts(self, state: StateT) -> list[Forecast]:
        return []

    def compute_odds(self, state: StateT) -> Odds | None:
        """Return the odds of a valid attack, or None for other commands."""
        return None

    @classmethod
    def has_odds(cls) -> bool:
        """Return whether this command type implements `compute_odds`."""
        return cls.compute_odds is not Command.compute_odds

    def format_summary(self, state: StateT) -> str:
        """Return the text shown beside the forecasts in the form."""
        return ""

    def list_warnings(self, state: StateT) -> list[str]:
        """Return the consequences of a valid command that its form warns of, such as friendly fire."""
        return []

    def list_map_overlays(self, state: StateT) -> list[MapOverlay]:
        """Return the overlays that preview this command. Also called for invalid commands."""
        return []

    def get_modified_roll(self) -> str:
        return self.bonus_on or self.modifiable_rolls[0][0]

    def get_gm_modifiers(self, roll: str) -> list[Modifier]:
        if not (self.bonus or self.inherited_modifiers):
            return []
        return [
            Modifier(modifier.label or "GM's modifier", modifier.amount, "overrides")
            for modifier in self._list_gm_modifiers()
            if modifier.roll == roll
        ]

    def copy_gm_modifier_to[CommandT: Command](self, follow_up: CommandT) -> CommandT:
        """Return `follow_up` with this command's GM modifiers added to its own, for its deferred rolls."""
        if not self.bonus and not self.inherited_modifiers:
            return follow_up
        return replace(
            follow_up,
            bonus=self.bonus,
            bonus_label=self.bonus_label,
            bonus_on=self.get_modified_roll(),
            inherited_modifiers=(*follow_up._list_gm_modifiers(), *self.inherited_modifiers),
        )

    def _list_gm_modifiers(self) -> tuple[InheritedModifier, ...]:
        if not self.bonus:
            return self.inherited_modifiers
        own_modifier = InheritedModifier(self.get_modified_roll(), self.bonus, self.bonus_label)
        return (*self.inherited_modifiers, own_modifier)


class GMCommand[StateT: EncounterState = Any, ActorT = Any](Command[StateT, ActorT], kw_only=True):
    """A GM-only command that ignores turn order and costs no actions."""

    requires_actor: ClassVar[bool] = True

    def validate_turn(self, state: StateT) -> None:
        super().validate_turn(state)
        if self.requires_actor:
            state.get_combatant(self.actor)


class Action[StateT: EncounterState = Any, ActorT = Any](Command[StateT, ActorT], kw_only=True):
    """A command on the actor's turn. With `out_of_turn` (GM only) it skips the turn check and the cost."""

    requires_health: ClassVar[bool] = True

    out_of_turn: bool = False

    def get_action_cost(self, state: StateT) -> int:
        return 1

    def validate_turn(self, state: StateT) -> None:
        validate_running(state)
        actor = state.get_combatant(self.actor)
        if self.requires_health and not actor.in_action:
            raise IllegalCommandError(f"{actor.name} is out of action.")
        if self.out_of_turn:
            return
        if state.turn_queue[:1] != [actor.id]:
            raise IllegalCommandError(f"It is not {actor.name}'s turn.")
        if (cost := self.get_action_cost(state)) > actor.remaining_actions:
            message = f"That takes {format_count(cost, 'action')}, with only {actor.remaining_actions} left."
            raise IllegalCommandError(message if actor.remaining_actions else "No actions left this turn.")

    def deduct_action_cost(self, state: StateT) -> None:
        if not self.out_of_turn:
            state.combatants[self.actor].remaining_actions -= self.get_action_cost(state)


def validate_running(state: EncounterState) -> None:
    if state.status != "running":
        raise IllegalCommandError(
            "This encounter is closed." if state.status == "closed" else "The fight has not started."
        )


def create_choice(key: str, label: str, command: Command | None = None) -> PromptChoice:
    return PromptChoice(key, label, msgspec.to_builtins(command), command.modifiable_rolls if command else ())


def create_step(command: Command) -> Prompt:
    """Return a queued step that executes `command` once the prompts before it are answered."""
    return Prompt(command.actor, "", [create_choice("go", "", command)])
