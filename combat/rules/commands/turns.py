"""Turn order, rounds, surprise and delay."""

from itertools import groupby

from combat.rules.commands.base import Action, Command, CommandContext, GMCommand, validate_running
from combat.rules.commands.prompts import PROMPT_OPEN_MESSAGE
from combat.rules.events import format_with_modifiers, sum_modifiers
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry.visibility import update_visibility
from combat.rules.state import Combatant, EncounterState


class StartEncounter(Command, tag="start"):
    """Starts the encounter. The GM's modifier applies to the tiebreak roll of `actor`, if there is one."""

    label = "Start the fight"
    modifiable_rolls = (("order", "The roll-off"),)

    def validate(self, state: EncounterState) -> None:
        if state.status != "preparing":
            raise IllegalCommandError("This fight has already started.")
        if not state.turn_order:
            raise IllegalCommandError("Add someone to the encounter first.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        state.status = "running"
        context.log_text(None, "The fight begins.")
        state.turn_order = self._rank_by_score(
            context,
            {
                combatant_id: state.get_turn_priority(state.get_combatant(combatant_id))
                for combatant_id in state.turn_order
            },
        )
        update_visibility(state)
        start_next_turn(context)

    def _rank_by_score(self, context: CommandContext, scores: dict[str, int]) -> list[str]:
        """Return the ids by descending score, rolling tiebreaks recursively if `roll_off_ties` is set."""
        order = []
        for _, group in groupby(sorted(scores, key=lambda combatant_id: -scores[combatant_id]), scores.get):
            tied = list(group)
            if len(tied) > 1 and context.state.house_rules.roll_off_ties:
                tied = self._rank_by_score(
                    context,
                    {
                        combatant_id: self._roll_tiebreak(context, context.state.get_combatant(combatant_id))
                        for combatant_id in tied
                    },
                )
            order += tied
        return order

    def _roll_tiebreak(self, context: CommandContext, combatant: Combatant) -> int:
        roll = context.roll_dice("order", "Roll-off for turn order", combatant, 1, 100)
        modifiers = self.get_gm_modifiers("order") if combatant.id == self.actor else []
        context.log_text(
            combatant,
            "rolls off for turn order",
            detail=format_with_modifiers("", modifiers),
            roll=roll,
            is_secret=True,
        )
        return roll.faces[0] + sum_modifiers(modifiers)


class CloseEncounter(GMCommand, tag="close"):
    label = "Close the encounter"
    requires_actor = False

    def validate(self, state: EncounterState) -> None:
        validate_running(state)

    def apply_effects(self, context: CommandContext) -> None:
        context.log_text(None, "The fight is over.")
        context.state.on_encounter_close(context)
        context.state.status, context.state.turn_queue, context.state.prompts = "closed", [], []


class EndTurn(Action, tag="end_turn"):
    label = "End turn"
    requires_health = False

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        return state.active_combatant is actor

    def get_action_cost(self, state: EncounterState) -> int:
        return 0

    def apply_effects(self, context: CommandContext) -> None:
        actor = context.state.get_combatant(self.actor)
        context.log_text(actor, "ends the turn", is_routine=True)
        end_turn(context, actor)


class DelayTurn(Action, kw_only=True, tag="delay"):
    label = "Delay"
    is_advanced = True

    after: str = ""

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        if not state.house_rules.delay or state.active_combatant is not actor:
            return False
        if later := [combatant for combatant in _list_queued_combatants(state) if combatant.in_action]:
            form.add_choice(
                "after", "Act after", [(combatant.id, combatant.name) for combatant in later], later[-1].id
            )
        return True

    def get_action_cost(self, state: EncounterState) -> int:
        return 0

    def validate(self, state: EncounterState) -> None:
        if not state.house_rules.delay:
            raise IllegalCommandError("This campaign's house rules allow no delay.")
        if state.turn_queue[:1] != [self.actor] or self.after not in (
            combatant.id for combatant in _list_queued_combatants(state)
        ):
            raise IllegalCommandError("Nobody else is left to act this round.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        context.log_text(
            state.get_combatant(self.actor), "delays until after", state.get_combatant(self.after)
        )
        state.turn_queue.pop(0)
        state.turn_queue.insert(state.turn_queue.index(self.after) + 1, self.actor)
        start_next_turn(context)


class SkipRound(GMCommand, tag="next_round"):
    label = "Skip to the next round"
    requires_actor = False

    def validate(self, state: EncounterState) -> None:
        _validate_can_advance(state)

    def apply_effects(self, context: CommandContext) -> None:
        context.log_text(None, "The round ends.")
        for combatant in context.state.combatants.values():
            combatant.is_mid_turn, combatant.remaining_actions = False, 0
        context.state.turn_queue = []
        start_next_turn(context)


class GiveTurn(GMCommand, tag="give_turn"):
    label = "Give the turn"

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        return actor.id in state.turn_order and state.active_combatant is not actor

    def validate(self, state: EncounterState) -> None:
        _validate_can_advance(state)
        if self.actor not in state.turn_order or not state.get_combatant(self.actor).in_action:
            raise IllegalCommandError(f"{state.get_combatant(self.actor).name} cannot take a turn.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        context.log_text(state.get_combatant(self.actor), "is given the turn")
        state.turn_queue = [
            self.actor,
            *(combatant_id for combatant_id in state.turn_queue if combatant_id != self.actor),
        ]
        start_next_turn(context)


class ReorderCombatant(GMCommand, kw_only=True, tag="reorder"):
    label = "Change the order"

    after: str = ""  # empty for the first position

    @classmethod
    def build_form(cls, state: EncounterState, actor: Combatant, form: FormBuilder) -> bool:
        if actor.id not in state.turn_order:
            return False
        others = [
            (combatant_id, f"After {state.combatants[combatant_id].name}")
            for combatant_id in state.turn_order
            if combatant_id != actor.id
        ]
        before = ["", *state.turn_order][state.turn_order.index(actor.id)]
        form.add_choice(
            "after", "Place in the order", [("", "First"), *others], before, dependency_key=before
        )
        return True

    def validate(self, state: EncounterState) -> None:
        validate_running(state)
        if self.actor not in state.turn_order or self.after not in {"", *state.turn_order} - {self.actor}:
            raise IllegalCommandError("Both combatants must be in the turn order, and must differ.")

    def apply_effects(self, context: CommandContext) -> None:
        state = context.state
        state.turn_order.remove(self.actor)
        state.turn_order.insert(state.turn_order.index(self.after) + 1 if self.after else 0, self.actor)
        if self.actor in state.turn_queue[1:]:
            state.turn_queue[1:] = [
                combatant_id for combatant_id in state.turn_queue[1:] if combatant_id != self.actor
            ]
            _insert_into_turn_queue(state, self.actor)
        context.log_text(state.get_combatant(self.actor), "has a new place in the turn order", is_secret=True)


def add_to_turn_order(context: CommandContext, combatant: Combatant) -> None:
    """Insert `combatant` after those of equal priority, and queue it if it follows the active combatant."""
    state = context.state
    priority = state.get_turn_priority(combatant)
    lower_priority_indices = (
        index
        for index, combatant_id in enumerate(state.turn_order)
        if state.get_turn_priority(state.get_combatant(combatant_id)) < priority
    )
    state.turn_order.insert(next(lower_priority_indices, len(state.turn_order)), combatant.id)
    if state.turn_queue and state.turn_order.index(combatant.id) > state.turn_order.index(
        state.turn_queue[0]
    ):
        _insert_into_turn_queue(state, combatant.id)


def remove_from_turn_order(context: CommandContext, combatant: Combatant) -> None:
    state = context.state
    state.turn_order = [combatant_id for combatant_id in state.turn_order if combatant_id != combatant.id]
    state.turn_queue = [combatant_id for combatant_id in state.turn_queue if combatant_id != combatant.id]
    if state.status == "running":
        start_next_turn(context)


def end_turn(context: CommandContext, combatant: Combatant) -> None:
    if context.state.active_combatant is combatant:
        combatant.is_mid_turn, combatant.remaining_actions = False, 0
        context.state.turn_queue.pop(0)
        start_next_turn(context)


def start_next_turn(context: CommandContext) -> None:
    """Begin the turn of the first queued combatant that can act, starting new rounds as needed."""
    state = context.state
    while True:
        if not state.turn_queue:
            if not any(state.combatants[combatant_id].in_action for combatant_id in state.turn_order):
                return
            state.round += 1
            state.turn_queue = list(state.turn_order)
        combatant = state.combatants[state.turn_queue[0]]
        if (combatant.is_mid_turn and combatant.in_action) or _begin_turn(context, combatant):
            return
        state.turn_queue.pop(0)


def postpone_secret_turns(context: CommandContext) -> None:
    """Move leading secret combatants behind the next known one, so that they do not block players."""
    state = context.state
    postponed_ids = []
    has_known_combatant = any(
        combatant.in_action and not combatant.is_secret
        for combatant in map(state.get_combatant, state.turn_order)
    )
    while has_known_combatant and state.active_combatant and state.active_combatant.is_secret:
        postponed_ids.append(state.turn_queue.pop(0))
        start_next_turn(context)
    state.turn_queue[1:1] = dict.fromkeys(postponed_ids)


def log_upcoming_missed_turns(context: CommandContext) -> None:
    """During a secret turn, log the missed turns that the player view has already skipped.

    Logging them when the secret turn ends would show that it took place.
    """
    state = context.state
    if state.active_combatant and state.active_combatant.is_secret:
        preview = CommandContext(state.copy(), context.dice, context.system)
        postpone_secret_turns(preview)
        for event in preview.events:
            if not (combatant := state.get_combatant(event.combatant_id)).is_secret:
                combatant.logged_missed_turns += 1
                context.events.append(event)


def _begin_turn(context: CommandContext, combatant: Combatant) -> bool:
    reason = combatant.begin_turn(context.state)
    if combatant.surprised and context.state.house_rules.surprise:
        reason = "is surprised"
    combatant.surprised = False
    if reason and combatant.in_action and not combatant.logged_missed_turns:
        context.log_text(combatant, f"{reason} and misses the turn")
    combatant.logged_missed_turns = max(0, combatant.logged_missed_turns - 1) if reason else 0
    combatant.is_mid_turn = combatant.in_action and not reason
    if not combatant.is_mid_turn:
        combatant.remaining_actions = 0
    return combatant.is_mid_turn


def _insert_into_turn_queue(state: EncounterState, combatant_id: str) -> None:
    rank = state.turn_order.index
    later = (
        index for index, other in enumerate(state.turn_queue) if index and rank(other) > rank(combatant_id)
    )
    state.turn_queue.insert(next(later, len(state.turn_queue)), combatant_id)


def _list_queued_combatants(state: EncounterState) -> list[Combatant]:
    return [
        state.combatants[combatant_id]
        for combatant_id in dict.fromkeys(state.turn_queue)
        if combatant_id != state.turn_queue[0]
    ]


def _validate_can_advance(state: EncounterState) -> None:
    validate_running(state)
    if state.prompts:
        raise IllegalCommandError(PROMPT_OPEN_MESSAGE)
