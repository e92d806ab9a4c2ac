"""GM commands: adjust a combatant, roll a test or dice, and add a note."""

from typing import ClassVar, cast, get_args

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.values import ParseError
from combat.rules.commands import participants
from combat.rules.commands.base import CommandContext, GMCommand
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry.visibility import update_visibility
from combat.rules.state import Combatant, EncounterState, Side


class AdjustCombatant[StateT: EncounterState = EncounterState, ActorT: Combatant = Combatant](
    GMCommand[StateT, ActorT], kw_only=True, tag="adjust"
):
    """Sets the fields that are not None. A system's subclass adds its own conditions."""

    label = "Adjust"
    sheet_field_names: ClassVar[tuple[str, ...]] = ("conditions",)
    combatant_field_names: ClassVar[tuple[str, ...]] = (
        "remaining_actions",
        "cover",
        "side",
        "surprised",
        "out_of_sight",
        "stats_visible",
    )

    health: int | None = None
    conditions: str | None = None
    remaining_actions: int | None = None
    cover: str | None = None
    side: Side | None = None
    surprised: bool | None = None
    out_of_sight: bool | None = None
    stats_visible: bool | None = None
    hidden: bool | None = None

    @classmethod
    def build_form(cls, state: StateT, actor: ActorT, form: FormBuilder) -> bool:
        sheet = actor.sheet
        form.add_integer(
            "health", "Health", 0, sheet.max_health, sheet.health, dependency_key=str(sheet.health)
        )
        if actor.is_mid_turn:
            form.add_integer(
                "remaining_actions",
                "Actions left",
                0,
                20,
                actor.remaining_actions,
                dependency_key=str(actor.remaining_actions),
            )
        form.add_choice("cover", "Cover", state.cover_choices, actor.cover, dependency_key=actor.cover)
        form.add_choice(
            "side",
            "Side",
            [(side, side.title()) for side in get_args(Side)],
            actor.side,
            dependency_key=actor.side,
        )
        form.add_text("conditions", "Conditions", 200, sheet.conditions, dependency_key=sheet.conditions)
        flags = {"surprised": "Surprised"}
        if not state.board:
            flags["out_of_sight"] = "Out of sight"
        if actor.role != "player":
            flags |= {"hidden": "Hidden from players", "stats_visible": "Players see the numbers"}
        for name, label in flags.items():
            form.add_boolean(name, label, getattr(actor, name), dependency_key=str(getattr(actor, name)))
        return True

    def validate(self, state: StateT) -> None:
        combatant = state.get_combatant(self.actor)
        if self.health is not None and not 0 <= self.health <= combatant.sheet.max_health:
            raise IllegalCommandError(
                f"{combatant.name}'s health must be 0 to {combatant.sheet.max_health}, not {self.health}."
            )
        if self.cover is not None and self.cover not in dict(state.cover_choices):
            raise IllegalCommandError(f"“{self.cover}” is not a valid cover type.")
        if self.hidden and combatant.role == "player":
            raise IllegalCommandError("A player's character cannot be hidden from the players.")

    def apply_effects(self, context: CommandContext[StateT]) -> None:
        combatant = context.state.get_combatant(self.actor)
        if self.hidden is False and combatant.hidden:
            participants.reveal_combatant(context, combatant)
        changes = self.apply_changes(cast("ActorT", combatant))
        if changes:
            context.log_sheet_change(combatant, "is adjusted by the GM", ", ".join(changes))
        if self.hidden and not combatant.hidden:
            combatant.hidden = True
            context.log_text(combatant, "is hidden from the players")
        if not context.events:
            context.log_text(combatant, "is left unchanged", is_secret=True)
        if not combatant.in_action:
            context.state.prompts = [
                prompt for prompt in context.state.prompts if not prompt.is_addressed_to(combatant)
            ]
        update_visibility(context.state)

    def apply_changes(self, combatant: ActorT) -> list[str]:
        changes = []
        if self.health is not None and self.health != combatant.sheet.health:
            changes.append(f"health {combatant.sheet.health} → {self.health}")
            combatant.sheet.set_health(self.health)
        for owner, names in (
            (combatant.sheet, self.sheet_field_names),
            (combatant, self.combatant_field_names),
        ):
            changes += copy_changed_fields(owner, self, names)
        return changes


class RollTest(GMCommand, kw_only=True, tag="test"):
    __test__ = False  # prevents collection by pytest
    label = "Test"
    is_advanced = True
    modifiable_rolls = (("test", "The test"),)

    characteristic: str

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        form.add_choice("characteristic", "Characteristic", state.characteristics)
        return actor.role != "scenery"

    def validate(self, state: EncounterState) -> None:
        if self.characteristic not in dict(state.characteristics):
            raise IllegalCommandError(f"“{self.characteristic}” is not a characteristic of this system.")

    def apply_effects(self, context: CommandContext) -> None:
        context.state.roll_test(
            context,
            context.state.get_combatant(self.actor),
            self.characteristic,
            self.get_gm_modifiers("test"),
        )


class RollDice(GMCommand, kw_only=True, tag="roll_dice"):
    label = "Roll dice"
    requires_actor = False

    notation: str
    reason: str = ""

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant | None, form: FormBuilder) -> bool:
        form.add_text("notation", "Dice", 20, "2D6")
        form.add_text("reason", "What for", 60)
        return True

    def validate(self, state: EncounterState) -> None:
        self._parse_notation()

    def apply_effects(self, context: CommandContext) -> None:
        dice = self._parse_notation()
        roll, result = context.roll_sum("free", self.reason or str(dice), None, dice)
        context.log_text(None, f"{self.reason or 'The GM rolls'} ({dice}): {result}", roll=roll)

    def _parse_notation(self) -> Dice:
        try:
            return parse_dice(self.notation)
        except ParseError as error:
            raise IllegalCommandError(f"Type dice such as 2D6+1. {error}".strip()) from None


class AddNote(GMCommand, kw_only=True, tag="add_note"):
    label = "Add a note"
    requires_actor = False

    text: str

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant | None, form: FormBuilder) -> bool:
        form.add_text("text", "Note", 1000)
        return True

    def validate(self, state: EncounterState) -> None:
        if not self.text:
            raise IllegalCommandError("Write the note first.")

    def apply_effects(self, context: CommandContext) -> None:
        context.log_text(None, self.text)


def copy_changed_fields(owner: object, command: GMCommand, names: tuple[str, ...]) -> list[str]:
    """Copy the non-None fields in `names` from `command` to `owner`. Return a description of each change."""
    changes = []
    for name in names:
        old, new = getattr(owner, name), getattr(command, name)
        if new is not None and new != old:
            setattr(owner, name, new)
            label = name.replace("_", " ")
            if isinstance(new, bool):
                changes.append(label if new else f"not {label}")
            else:
                changes.append(f"{label} {'none' if old == '' else old} → {'none' if new == '' else new}")
    return changes
