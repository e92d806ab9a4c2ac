"""D100 attack plans for one turn and target, evaluated by running commands on a copy of the state."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from combat.rules.board import Point
from combat.rules.commands.base import Action, Command, CommandContext, SystemTypes
from combat.rules.commands.equipped_weapons import get_held_weapon
from combat.rules.d100 import damage, fire_modes, movement
from combat.rules.d100.attack import Fire
from combat.rules.d100.blast_plans import iter_blast_plans
from combat.rules.d100.modifiers import get_extreme_range
from combat.rules.d100.odds import FireOddsCalculator, PlannedVolleys, get_expected_hits
from combat.rules.d100.sheet import HIT_LOCATIONS, HitLocation
from combat.rules.d100.stance import Aim, Brace, RestWeapon
from combat.rules.d100.state import D100Combatant, D100State, Pace
from combat.rules.dice import DiceRequest, Roll
from combat.rules.events import sum_modifiers
from combat.rules.exceptions import IllegalCommandError
from combat.rules.geometry.pathfinding import Pathfinder
from combat.rules.plans import AttackPlan, find_approach_path, shift_distance_override

NON_JAMMING_ROLL = 98
# Limits on computation. No starter weapon or character reaches them.
MAX_PLANNED_ACTIONS = 5
MAX_EVALUATED_SHOTS = 250  # summed over the burst sizes of a mode; above it, sizes are sampled


class FixedDiceSource:
    """Returns `NON_JAMMING_ROLL` for hit rolls, and passes or fails every test per `passes_tests`."""

    def __init__(self, *, passes_tests: bool) -> None:
        self.faces = {"hit": NON_JAMMING_ROLL, "test": 1 if passes_tests else 100}

    def roll(self, request: DiceRequest) -> Roll:
        return Roll([self.faces.get(request.purpose, 1)] * request.count, request.sides)


class PlanCandidate(NamedTuple):
    """A simulated plan. `cases[0]` is the case in which every preparation test passes."""

    commands: tuple[Action, ...]  # the preparation, then the first attack
    preparation_tags: tuple[str, ...]
    attack_label: str
    attack_count: int
    cases: list[tuple[float, PlannedVolleys]]
    expected_hits: float


def iter_attack_plans(system: SystemTypes, state: D100State, command: Command) -> Iterator[AttackPlan]:
    if not isinstance(command, Fire):
        return
    shooter = state.get_combatant(command.actor)
    selected_weapon = get_held_weapon(shooter, command.weapon)
    pathfinder = Pathfinder(state.board) if state.board else None
    for weapon in shooter.sheet.held_weapons:
        if weapon.profile.smoke:
            continue
        attack = replace(
            command,
            weapon=weapon.id,
            mode=next(iter(fire_modes.get_burst_sizes(state.house_rules, weapon))),
            shots=None,
            moving="still",
            path=[],
            placed=None,
            both=False,
            off_mode=None,
        )
        is_selected = weapon is selected_weapon
        if not is_selected and (weapon.profile.blast or selected_weapon.profile.blast):
            attack = replace(attack, point=None, group=None, blind=False, cover=None)
            if command.point:  # the overrides describe the line to the point
                attack = replace(attack, distance=None, in_sight=None, obscurity=None)
        for plan in chain(
            _iter_stationary_plans(system, state, attack, includes_pairs=is_selected),
            _iter_advance_plans(system, state, attack, pathfinder, includes_pairs=is_selected),
        ):
            yield plan if is_selected else replace(plan, label=f"{weapon.name}: {plan.label}")


def _iter_advance_plans(
    system: SystemTypes,
    state: D100State,
    attack: Fire,
    pathfinder: Pathfinder | None,
    *,
    includes_pairs: bool,
) -> Iterator[AttackPlan]:
    """Yield plans that first move until the target is in sight and in range, if it is not already."""
    shooter, attack = state.get_combatant(attack.actor), replace(attack, blind=False, group=None, point=None)
    if attack.out_of_turn or _is_valid(state, attack):
        return
    paces: list[Pace] = ["walk", "run", "sprint"]
    target, reach = attack.get_target(state), get_extreme_range(get_held_weapon(shooter, attack.weapon))

    def find_path(pace: Pace, action_count: int) -> list[Point]:
        max_distance = movement.get_speed(state, pace) * action_count
        if pathfinder is None:
            return []
        return find_approach_path(pathfinder, shooter.position, target.position, max_distance, reach)

    for pace in paces:
        moving_attack = replace(attack, moving=pace, heading="advance", path=find_path(pace, 1))
        if _is_valid(state, moving_attack):
            round_count = sum(
                volley.shots for volley in moving_attack.list_volleys(state) if not volley.weapon.recharges
            )
            odds = moving_attack.compute_odds(state)
            yield AttackPlan(f"{pace.title()} forward and fire", moving_attack, odds, round_count or None)
            break
    for action_count, pace in product(range(1, min(shooter.remaining_actions, MAX_PLANNED_ACTIONS)), paces):
        move = movement.Move(
            actor=shooter.id, pace=pace, heading="advance", path=find_path(pace, action_count)
        )
        moves = [move] * (1 if pathfinder else action_count)  # without a map, a move is one action
        if not _is_valid(state, move):
            continue
        state_after_move = _simulate_moves(state, moves)
        next_attack = shift_distance_override(attack, state, state_after_move)
        if _is_valid(state_after_move, next_attack):
            prefix = f"{pace.title()} forward{f' ×{action_count}' if action_count > 1 else ''}"
            for plan in _iter_stationary_plans(
                system, state_after_move, next_attack, includes_pairs=includes_pairs
            ):
                yield replace(
                    plan,
                    label=f"{prefix}, {plan.label[0].lower()}{plan.label[1:]}",
                    first_command=move,
                    later_commands=(*moves[1:], plan.first_command, *plan.later_commands),
                )
            return


def _simulate_moves(state: D100State, moves: list[movement.Move]) -> D100State:
    """Return a copy of `state` after `moves`, assuming that no overwatch interrupts them."""
    for move in moves:
        action_cost = move.get_action_cost(state)
        state = movement.get_state_after_move(
            state, state.combatants[move.actor], move.pace, move.heading, move.path
        ).copy()
        mover = state.combatants[move.actor]
        mover.on_move()
        mover.remaining_actions -= action_cost
    return state


def _is_valid(state: D100State, command: Command) -> bool:
    try:
        command.validate(state)
    except IllegalCommandError:
        return False
    return True


def _iter_stationary_plans(
    system: SystemTypes, state: D100State, attack: Fire, *, includes_pairs: bool
) -> Iterator[AttackPlan]:
    if get_held_weapon(state.get_combatant(attack.actor), attack.weapon).profile.blast:
        yield from iter_blast_plans(state, attack)
        return
    evaluator, candidates = PlanEvaluator(system, state, attack), []
    for burst in evaluator.iter_bursts(includes_pairs=includes_pairs):
        for preparation in evaluator.iter_preparations(burst):
            with suppress(IllegalCommandError):
                candidates.append(evaluator.evaluate_candidate(preparation, burst))
    # Compute odds only for the best preparation per burst and the best burst per preparation.
    candidates = sorted(
        (candidate for candidate in candidates if candidate.expected_hits),
        key=lambda candidate: candidate.expected_hits,
    )
    by_burst = {candidate.attack_label: candidate for candidate in candidates}
    by_preparation = {candidate.preparation_tags: candidate for candidate in candidates}
    for candidate in candidates:
        if (
            candidate is by_burst[candidate.attack_label]
            or candidate is by_preparation[candidate.preparation_tags]
        ):
            with suppress(IllegalCommandError):
                yield evaluator.build_plan(candidate)


class PlanEvaluator:
    def __init__(self, system: SystemTypes, state: D100State, command: Fire) -> None:
        self.system, self.state, self.scratch_state = system, state, state.copy()
        self.shooter, self.target = state.get_combatant(command.actor), command.get_target(state)
        self.weapon = get_held_weapon(self.shooter, command.weapon)
        self.action_count = max(1, min(self.shooter.remaining_actions, MAX_PLANNED_ACTIONS))
        self.base_command = command
        self.group = [
            combatant for combatant, _ in replace(self.base_command, mode="full").list_sightlines(state)
        ]
        self.encoded_shooter = msgspec.msgpack.encode(self.shooter)
        weapons = self.shooter.sheet.held_weapons
        maximum_burst_size = max(
            sizes[-1]
            for weapon in weapons
            for sizes in fire_modes.get_burst_sizes(state.house_rules, weapon).values()
        )
        dice = [weapon.profile.damage for weapon in weapons]
        maximum_shot_count = maximum_burst_size * len(weapons) * self.action_count
        self.odds_calculator = FireOddsCalculator(
            state, self.group, dice, maximum_shot_count, command.get_gm_modifiers("damage")
        )

    def iter_bursts(self, *, includes_pairs: bool) -> Iterator[Fire]:
        other_target_ids = [combatant.id for combatant in self.group if combatant is not self.target]
        for mode in fire_modes.get_burst_sizes(self.state.house_rules, self.weapon):
            group = other_target_ids if mode == "full" or self.base_command.blind else None
            sizes = fire_modes.get_usable_burst_sizes(self.state.house_rules, self.weapon, mode)
            sizes = sizes[:: math.ceil(sum(sizes) / MAX_EVALUATED_SHOTS)]
            bursts = [replace(self.base_command, mode=mode, shots=size, group=group) for size in sizes]
            if not _is_valid(self.state, bursts[0]):
                continue
            yield from bursts
            for other_weapon in self.shooter.sheet.held_weapons if includes_pairs else ():
                if other_weapon.id != self.weapon.id:
                    off_modes = fire_modes.get_burst_sizes(self.state.house_rules, other_weapon)
                    for burst, off_mode in product(bursts, off_modes):
                        yield replace(burst, both=True, off_mode=off_mode)
            if not bursts[0].is_area_fire:
                yield from (
                    replace(bursts[0], placed=location) for location in self._list_distinct_locations()
                )

    def iter_preparations(self, burst: Fire) -> Iterator[Sequence[Action]]:
        """Yield the sequences of stance commands that can precede `burst` in this turn.

        Resting comes first, because it clears an aim and gives a bonus to bracing.
        """
        shooter, weapon_id = self.shooter, self.weapon.id
        out_of_turn = burst.out_of_turn
        rest_commands: list[Action] = (
            []
            if shooter.rested_weapon_id == weapon_id
            else [RestWeapon(actor=shooter.id, weapon=weapon_id, out_of_turn=out_of_turn)]
        )
        stance_command: Action
        if burst.mode == "full":
            stance_command = Brace(actor=shooter.id, weapon=weapon_id, out_of_turn=out_of_turn)
            has_stance = shooter.braced_weapon_id == weapon_id
        else:
            stance_command = Aim(
                target=self.target.id, actor=shooter.id, weapon=weapon_id, out_of_turn=out_of_turn
            )
            has_stance = burst.blind or bool(shooter.aim and shooter.aim.target_id == self.target.id)
        sequences = [[], rest_commands] if rest_commands else [[]]
        if not has_stance:
            sequences += [[*sequence, stance_command] for sequence in sequences]
        return (sequence for sequence in sequences if len(sequence) < self.action_count)

    def evaluate_candidate(self, preparation: Sequence[Action], burst: Fire) -> PlanCandidate:
        planned_volleys, attack_count, pass_probability = self._simulate_turn(
            preparation, burst, passes_tests=True
        )
        cases = [(pass_probability, planned_volleys)]
        expected_hits = pass_probability * get_expected_hits(planned_volleys)
        if expected_hits and pass_probability < 1:
            planned_volleys = self._simulate_turn(preparation, burst, passes_tests=False)[0]
            cases.append((1 - pass_probability, planned_volleys))
            expected_hits += (1 - pass_probability) * get_expected_hits(planned_volleys)
        preparation_tags = tuple(step.get_tag() for step in preparation)
        return PlanCandidate(
            (*preparation, burst),
            preparation_tags,
            _format_attack_label(burst),
            attack_count,
            cases,
            expected_hits,
        )

    def build_plan(self, candidate: PlanCandidate) -> AttackPlan:
        candidate.commands[0].validate(self.state)
        odds = self.odds_calculator.compute_odds(self.shooter, self.target.id, candidate.cases)
        round_count = sum(volley.shots for volley, _ in candidate.cases[0][1] if not volley.weapon.recharges)
        attack_label = (
            f"{candidate.attack_label} ×{candidate.attack_count}"
            if candidate.attack_count > 1
            else candidate.attack_label
        )
        return AttackPlan(
            ", ".join((*candidate.preparation_tags, attack_label)).capitalize(),
            candidate.commands[0],
            odds,
            round_count or None,
            candidate.commands[1:],
        )

    def _simulate_turn(
        self, preparation: Sequence[Action], burst: Fire, *, passes_tests: bool
    ) -> tuple[PlannedVolleys, int, float]:
        """Return (volleys fired if none jams, attack count, probability of passing the tests)."""
        scratch_state, burst = self.scratch_state, replace(burst, nerve=False)
        scratch_state.combatants[self.shooter.id] = msgspec.msgpack.decode(
            self.encoded_shooter, type=D100Combatant
        )
        context = CommandContext(scratch_state, FixedDiceSource(passes_tests=passes_tests), self.system)
        pass_probability = 1.0
        for step in preparation:
            step.validate(scratch_state)
            for forecast in step.list_forecasts(scratch_state):
                pass_probability *= forecast.chance
            step.apply_effects(context)
        planned_volleys, attack_count = self._plan_volleys(burst), 1
        with suppress(IllegalCommandError):  # no rounds left, or a placed shot has lost its aim
            while len(preparation) + attack_count < self.action_count and get_expected_hits(planned_volleys):
                burst.apply_effects(context)
                planned_volleys, attack_count = planned_volleys + self._plan_volleys(burst), attack_count + 1
        return planned_volleys, attack_count, pass_probability

    def _plan_volleys(self, burst: Fire) -> PlannedVolleys:
        if burst.placed or burst.both:  # `iter_bursts` has validated the other bursts
            burst.validate(self.scratch_state)
        return burst.plan_volleys(self.scratch_state)

    def _list_distinct_locations(self) -> list[HitLocation]:
        """Return one hit location per distinct pair of protection total and limb or non-limb."""
        cover, locations = self.base_command.get_sightline_to(self.state, self.target).cover, {}
        for location in reversed(HIT_LOCATIONS):
            protection = sum_modifiers(
                damage.list_protection_modifiers(self.state.house_rules, self.target, location, cover)
            )
            locations[protection, location in ("head", "torso")] = location
        return list(locations.values())


def _format_attack_label(burst: Fire) -> str:
    mode_label = (
        "single shot"
        if burst.mode == "single"
        else f"{fire_modes.MODE_NAMES[burst.mode].lower()} {burst.shots}"
    )
    if not burst.both:
        return mode_label + (f" at the {burst.placed}" if burst.placed else "")
    if burst.off_mode is None or burst.off_mode == burst.mode:
        return f"{mode_label} with both weapons"
    off_mode_label = fire_modes.MODE_NAMES[burst.off_mode].lower()
    return f"{mode_label} with both weapons (the other on {off_mode_label})"
