"""Runs an encounter to its end with the rules engine, choosing commands by tactics."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

import msgspec

from combat.rules import engine
from combat.rules.commands.base import Command, CommandContext
from combat.rules.commands.turns import CloseEncounter, EndTurn, StartEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.events import Event, iter_rounds_fired, mark_incidental_events
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry.visibility import update_visibility
from combat.rules.registry import create_tactics
from combat.rules.state import Combatant, EncounterState
from combat.rules.system import RuleSystem

MAX_ROUNDS = 30
MAX_FREE_COMMANDS = 3  # per turn, in addition to actions; bounds tactics that loop on free commands
MAX_SAMPLE_STEPS = 300


class SampleStep(msgspec.Struct, array_like=True):
    round: int
    events: list[Event]


@dataclass
class Tally:
    """Integer counters over runs, so the sum of tallies is independent of their order."""

    endings: Counter[str] = field(default_factory=Counter)  # "party", "enemy", "draw" or "stalemate"
    rounds: Counter[int] = field(default_factory=Counter)  # decided runs, by round count
    down: Counter[str] = field(default_factory=Counter)
    rounds_fired: Counter[str] = field(default_factory=Counter)
    levels_lost: Counter[str] = field(default_factory=Counter)
    sample: list[SampleStep] = field(default_factory=list)  # the steps of run 0

    def add(self, other: Tally) -> None:
        for name in ("endings", "rounds", "down", "rounds_fired", "levels_lost"):
            getattr(self, name).update(getattr(other, name))
        self.sample += other.sample


class Simulator:
    def __init__(self, system: RuleSystem, state: EncounterState, seed: int) -> None:
        self.system, self.seed = system, seed
        self.state = state = state.copy()
        if not state.board:
            for combatant in state.combatants.values():
                combatant.out_of_sight = False  # without a map, tactics cannot restore line of sight
            update_visibility(state)
        self.tactics = create_tactics(system, state)

    def play_run(self, run_index: int, tally: Tally) -> None:
        """Add one run to `tally`. Its dice depend only on `seed` and `run_index`."""
        random = Random(f"{self.seed} {run_index}")
        context = CommandContext(self.state.copy(), RandomDiceSource(random), self.system)
        state, first_round = context.state, max(1, self.state.round)
        if state.status == "preparing":
            engine.execute_command(context, StartEncounter())
        party, enemies = (list_side_combatants(state, side) for side in ("party", "enemy"))
        commands, round_number = self._iter_executed_commands(context, random), first_round
        while (
            _has_active_combatant(party)
            and _has_active_combatant(enemies)
            and state.round < first_round + MAX_ROUNDS
        ):
            round_number, event_count = state.round, len(context.events)
            command = next(commands)
            if run_index == 0 and len(tally.sample) < MAX_SAMPLE_STEPS and not isinstance(command, EndTurn):
                tally.sample.append(
                    SampleStep(round_number, mark_incidental_events(context.events[event_count:]))
                )
        engine.execute_command(context, CloseEncounter())
        ending = _get_ending(_has_active_combatant(party), _has_active_combatant(enemies))
        tally.endings[ending] += 1
        if ending != "stalemate":
            tally.rounds[round_number - first_round + 1] += 1
        self._record_losses(context, tally)

    def _iter_executed_commands(self, context: CommandContext, random: Random) -> Iterator[Command]:
        """Execute and yield commands indefinitely."""
        state = context.state
        while True:
            yield from self._answer_prompts(context)
            combatant = state.active_combatant
            assert combatant, "active_combatant is None although both sides are in action"
            end_turn = EndTurn(actor=combatant.id)
            for _ in range(combatant.remaining_actions + MAX_FREE_COMMANDS):
                if not (
                    combatant.in_action
                    and (command := self._execute_first_legal_command(context, combatant, random))
                ):
                    break
                yield command
                if state.prompts:
                    yield from self._answer_prompts(context)
            if state.active_combatant is combatant:
                engine.execute_command(context, end_turn)
                yield end_turn

    def _execute_first_legal_command(
        self, context: CommandContext, combatant: Combatant, random: Random
    ) -> Command | None:
        for command in self.tactics.iter_candidate_commands(context.state, combatant, random):
            try:
                engine.execute_command(context, command)
            except IllegalCommandError:
                continue
            return command
        return None

    def _answer_prompts(self, context: CommandContext) -> Iterator[Command]:
        while context.state.prompts:
            engine.execute_command(context, answer := self.tactics.answer_prompt(context.state))
            yield answer

    def _record_losses(self, context: CommandContext, tally: Tally) -> None:
        for combatant_id, round_count in iter_rounds_fired(context.events):
            tally.rounds_fired[combatant_id] += round_count
        count_levels = self.tactics.count_ammo_levels
        for combatant_id, combatant in context.state.combatants.items():
            tally.down[combatant_id] += not combatant.in_action
            tally.levels_lost[combatant_id] += count_levels(
                self.state.combatants[combatant_id]
            ) - count_levels(combatant)


def list_side_combatants(state: EncounterState, side: str) -> list[Combatant]:
    return [
        combatant
        for combatant in state.combatants.values()
        if combatant.side == side and combatant.role != "scenery"
    ]


def validate_playable(state: EncounterState) -> None:
    if state.status == "closed":
        raise IllegalCommandError(
            "This encounter is closed. Only a prepared or running one can be simulated."
        )
    for side, name in (("party", "the party's side"), ("enemy", "the enemy's side")):
        if not _has_active_combatant(list_side_combatants(state, side)):
            raise IllegalCommandError(f"Nobody on {name} is in action, so there is no fight to simulate.")


def _has_active_combatant(combatants: list[Combatant]) -> bool:
    for combatant in combatants:  # noqa: SIM110 (called twice per command, and `any` is three times slower)
        if combatant.in_action:
            return True
    return False


def _get_ending(is_party_active: bool, is_enemy_active: bool) -> str:
    if is_party_active == is_enemy_active:
        return "stalemate" if is_party_active else "draw"
    return "party" if is_party_active else "enemy"
