"""Prompts: stored decisions whose choices each hold the command to execute next."""

from combat.rules.commands.base import Action, Command, CommandContext
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.state import Combatant, EncounterState, Prompt, PromptChoice

PROMPT_OPEN_MESSAGE = "The table is waiting for an answer."


class AnswerPrompt(Command, kw_only=True, tag="answer"):
    label = "Answer"
    modifiable_rolls = (("", "The first roll"),)

    choice: str

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        prompt = find_open_prompt(state, actor.id)
        if prompt is None or (prompt.for_gm and not form.is_gm):
            return False
        form.label = prompt.text
        form.add_choice("choice", prompt.text, [(choice.key, choice.label) for choice in prompt.choices])
        rolls = dict(roll for choice in prompt.choices for roll in choice.modifiable_rolls)
        form.modifiable_rolls = [*cls.modifiable_rolls, *rolls.items()] if rolls else ()
        return True

    def validate(self, state: EncounterState) -> None:
        self._get_choice(state)

    def apply_effects(self, context: CommandContext) -> None:
        prompt, choice = self._get_choice(context.state)
        context.state.prompts.remove(prompt)
        combatant = context.state.get_combatant(self.actor)
        if choice.command is None:
            context.log_text(combatant, f"chooses: {choice.label}", is_secret=prompt.for_gm)
            return
        if error := _try_execute(
            context, self.copy_gm_modifier_to(context.system.decode_command(choice.command))
        ):
            _log_invalidated_command(context, combatant, error)

    def _get_choice(self, state: EncounterState) -> tuple[Prompt, PromptChoice]:
        if prompt := find_open_prompt(state, self.actor):
            for choice in prompt.choices:
                if choice.key == self.choice:
                    return prompt, choice
        raise IllegalCommandError("That question has already been answered.")


def find_open_prompt(state: EncounterState, combatant_id: str) -> Prompt | None:
    return next((prompt for prompt in state.list_open_prompts() if prompt.combatant_id == combatant_id), None)


def pop_secret_prompts(state: EncounterState) -> list[Prompt]:
    """Remove and return the trailing items of `state.prompts` whose combatant is secret."""
    secret_prompts: list[Prompt] = []
    while state.prompts and state.get_combatant(state.prompts[-1].combatant_id).is_secret:
        secret_prompts.insert(0, state.prompts.pop())
    return secret_prompts


def run_queued_steps(context: CommandContext) -> None:
    """Execute the queued steps at the front of `state.prompts`, discarding any that are now invalid."""
    while context.state.prompts and not context.state.prompts[0].text:
        stored = context.state.prompts.pop(0).choices[0].command
        assert stored, "a queued step must have a command"
        command = context.system.decode_command(stored)
        if (error := _try_execute(context, command)) and isinstance(command, Action):
            _log_invalidated_command(context, context.state.get_combatant(command.actor), error)


def _try_execute(context: CommandContext, command: Command) -> str:
    """Execute `command` if it is still valid. Return the validation error, or an empty string."""
    try:
        command.validate_turn(context.state)
        command.validate(context.state)
    except IllegalCommandError as error:
        return str(error)
    command.deduct_action_cost(context.state)
    command.apply_effects(context)
    return ""


def _log_invalidated_command(context: CommandContext, combatant: Combatant, error: str) -> None:
    context.log_text(combatant, "can no longer do that")
    context.log_text(None, error, is_secret=True)
