"""Automatic command selection: the default tactics and helpers for system-specific ones."""

from collections.abc import Iterator
from random import Random
from typing import Any, ClassVar

from combat.rules import engine
from combat.rules.board import Point
from combat.rules.commands.base import Command
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.commands.turns import EndTurn
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.pathfinding import Pathfinder
from combat.rules.plans import find_approach_path
from combat.rules.state import Combatant, EncounterState, Prompt
from combat.rules.system import RuleSystem

TARGETING_DESCRIPTION = (
    "Everyone attacks the nearest foe in sight, leaving hidden ones until last. "
    "Among equals they keep their last target, or pick one at random."
)
MOVEMENT_DESCRIPTION = (
    "On a map they take the shortest way round walls and through open doors. "
    "Closed doors stay closed, and nobody looks for cover or retreats."
)


class Tactics:
    """Chooses commands for one initial state and its successors, so results can be cached."""

    descriptions: ClassVar[tuple[str, ...]] = (
        "Everyone takes the action that their form would open on, at the target that it would start with.",
        "A question gets its first answer.",
    )

    def __init__(self, system: RuleSystem, state: EncounterState) -> None:
        self.system = system
        self.pathfinder = Pathfinder(state.board) if state.board else None

    def iter_candidate_commands(self, state: Any, combatant: Any, random: Random) -> Iterator[Command]:
        """Yield commands in order of preference. The caller uses the first valid one, or ends the turn."""
        return (
            option.command
            for option in engine.list_options(self.system, state, combatant)
            if option.is_default
        )

    def answer_prompt(self, state: EncounterState) -> AnswerPrompt:
        prompt = state.prompts[0]
        return AnswerPrompt(actor=prompt.combatant_id, choice=self.choose_answer(state, prompt))

    def choose_answer(self, state: Any, prompt: Prompt) -> str:
        return prompt.choices[-1 if prompt.for_gm else 0].key

    def count_ammo_levels(self, combatant: Any) -> int:
        """Return the remaining ammunition levels, in a system that does not count rounds."""
        return 0

    def find_path_to_target(
        self,
        state: EncounterState,
        combatant: Combatant,
        target: Combatant,
        max_distance: float,
        reach: float,
    ) -> list[Point]:
        """Return a path of at most `max_distance` that stops once `target` is visible and within `reach`."""
        assert self.pathfinder
        return find_approach_path(self.pathfinder, combatant.position, target.position, max_distance, reach)


def choose_target(state: EncounterState, combatant: Combatant, random: Random) -> Any:
    best_rank, tied = None, []
    for enemy in state.combatants.values():
        if (
            enemy.side != combatant.side
            and enemy.in_action
            and enemy.is_hostile_to(combatant)
            and enemy.role != "scenery"
        ):
            rank = (
                enemy.hidden,
                not line_of_sight.can_see(state, combatant, enemy),
                line_of_sight.get_distance(state, combatant, enemy),
            )
            if best_rank is None or rank < best_rank:
                best_rank, tied = rank, [enemy]
            elif rank == best_rank:
                tied.append(enemy)
    for enemy in tied:
        if enemy.id == combatant.last_target_id:
            return enemy
    return random.choice(tied) if tied else None


def suggest_command(tactics: Tactics, state: EncounterState) -> Command:
    """Return a command for the open prompt or active combatant. Deterministic for a given `state`."""
    if state.prompts:
        return tactics.answer_prompt(state)
    combatant = state.active_combatant
    assert combatant, "suggest_command requires an active combatant"
    candidates = tactics.iter_candidate_commands(state, combatant, Random(f"{state.round} {combatant.id}"))
    return next(
        (command for command in candidates if not engine.get_validation_error(state, command)),
        EndTurn(actor=combatant.id),
    )
