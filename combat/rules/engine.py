"""Entry points of the rules: list, validate, preview and resolve commands."""

from dataclasses import dataclass

from combat.rules.commands import turns
from combat.rules.commands.base import Action, Command, CommandContext
from combat.rules.commands.prompts import PROMPT_OPEN_MESSAGE, pop_secret_prompts, run_queued_steps
from combat.rules.dice import DiceSource
from combat.rules.events import Event, Forecast
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder, FormField
from combat.rules.plans import AttackPlan
from combat.rules.state import Combatant, EncounterState
from combat.rules.system import RuleSystem


@dataclass(frozen=True, slots=True)
class CommandResult:
    state: EncounterState
    events: list[Event]
    round: int


@dataclass(frozen=True, slots=True)
class CommandOption:
    """A command with its form fields. If `error` is empty, `resolve_command` accepts `command`."""

    tag: str
    label: str
    fields: list[FormField]
    command: Command
    error: str
    is_advanced: bool
    is_default: bool


def resolve_command(
    system: RuleSystem, state: EncounterState, command: Command, dice: DiceSource, *, by_player: bool = False
) -> CommandResult:
    """Apply `command` to a copy of `state`. Raises `IllegalCommandError` or `ManualRollRequired`."""
    context = CommandContext(state.copy(), dice, system)
    secret_prompts = []
    if by_player and isinstance(command, Action):
        secret_prompts = pop_secret_prompts(context.state)
        turns.postpone_secret_turns(context)
    round_number = context.state.round
    execute_command(context, command)
    context.state.prompts += secret_prompts
    turns.log_upcoming_missed_turns(context)
    return CommandResult(context.state, context.events, round_number or context.state.round)


def execute_command(context: CommandContext, command: Command) -> None:
    """Validate `command` and apply it to `context.state` in place."""
    validate_command(context.state, command)
    command.deduct_action_cost(context.state)
    command.apply_effects(context)
    if context.state.prompts:
        run_queued_steps(context)
    if context.state.status == "running" and not context.state.turn_queue:
        turns.start_next_turn(context)  # the command may have revived a combatant


def validate_command(state: EncounterState, command: Command) -> None:
    if state.prompts and isinstance(command, Action):
        raise IllegalCommandError(PROMPT_OPEN_MESSAGE)
    command.validate_turn(state)
    command.validate(state)


def get_validation_error(state: EncounterState, command: Command) -> str:
    try:
        validate_command(state, command)
    except IllegalCommandError as error:
        return str(error)
    return ""


def list_options(
    system: RuleSystem, state: EncounterState, actor: Combatant, *, is_gm: bool = True
) -> list[CommandOption]:
    """Return the actions applicable to `actor`: the default first, advanced ones last."""
    options = (
        build_option(command_type, state, actor, FormBuilder(is_gm=is_gm)) for command_type in system.actions
    )
    return sorted(filter(None, options), key=lambda option: (not option.is_default, option.is_advanced))


def build_option(
    command_type: type[Command], state: EncounterState, actor: Combatant | None, form: FormBuilder
) -> CommandOption | None:
    """Build a `command_type` from the values in `form`. Return None if it does not apply to `actor`."""
    form.modifiable_rolls = command_type.modifiable_rolls
    if not command_type.build_form(state, actor, form):
        return None
    if form.modifiable_rolls:
        _add_gm_modifier_fields(command_type, state, form)
    if issubclass(command_type, Action) and form.is_gm and state.active_combatant is not actor:
        form.add_boolean("out_of_turn", "Act out of turn", True)
    command = command_type(actor=actor.id if actor else "", **form.values)
    error = get_validation_error(state, command)
    label = form.label or command_type.label
    return CommandOption(
        command_type.get_tag(),
        label,
        form.fields,
        command,
        error,
        command_type.is_advanced,
        form.is_default and not error,
    )


def preview_command(state: EncounterState, command: Command) -> tuple[list[Forecast], str]:
    """Return the forecasts and summary of `command`, ignoring turn order. Both are empty if it is invalid."""
    try:
        command.validate(state)
    except IllegalCommandError:
        return [], ""
    return command.list_forecasts(state), command.format_summary(state)


def rank_attack_plans(system: RuleSystem, state: EncounterState, attack: Command) -> list[AttackPlan]:
    """Sort plans by mean damage net of friendly damage (descending), then jam probability, then rounds
    used.
    """

    def get_sort_key(plan: AttackPlan) -> tuple[float, float, int]:
        return (
            round(plan.odds.friendly_damage - plan.odds.mean_damage, 1),
            plan.odds.jam,
            plan.round_count or 0,
        )

    plans = system.iter_attack_plans(system, state, attack) if system.iter_attack_plans else ()
    return sorted((plan for plan in plans if plan.odds.any_hit), key=get_sort_key)


def _add_gm_modifier_fields(command_type: type[Command], state: EncounterState, form: FormBuilder) -> None:
    limit = state.max_bonus
    form.add_integer(
        "bonus", "GM's modifier", -limit, limit, 0, is_advanced=not command_type.is_advanced, gm_only=True
    )
    form.add_text("bonus_label", "Reason", 60, is_advanced=not command_type.is_advanced, gm_only=True)
    form.add_choice_if_several(
        "bonus_on", "Applies to", form.modifiable_rolls, is_advanced=True, gm_only=True
    )
