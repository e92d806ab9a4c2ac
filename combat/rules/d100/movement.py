"""D100 movement, and its interruption by overwatch."""

import math
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import map_overlays, movement
from combat.rules.commands.base import Action, Command, CommandContext, create_step
from combat.rules.commands.movement import HEADINGS, Heading
from combat.rules.d100.state import PACES, D100Combatant, D100State, Pace
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.formatting import format_count
from combat.rules.geometry import terrain
from combat.rules.geometry.measurement import measure_distance, measure_path, sample_path
from combat.rules.geometry.terrain import get_terrain, iter_points_in_circle
from combat.rules.state import Prompt

PACE_VERBS = {"crawl": "crawls", "walk": "walks", "run": "runs", "sprint": "sprints"}


class Move(Action[D100State, D100Combatant], kw_only=True, tag="move"):
    label = "Move"

    pace: Pace = "walk"
    heading: Heading = "sideways"
    path: list[Point] = []
    cover: str = ""

    @classmethod
    def build_form(cls, state: D100State, mover: D100Combatant, form: FormBuilder) -> bool:
        if state.board:
            length = movement.get_path_length(mover, form.add_path("path", "Path"))
            paces = [
                pace for pace in PACE_VERBS if pace != "sprint" or mover.sheet.can_sprint(state.house_rules)
            ]
            default_pace = next((pace for pace in paces[1:] if length <= get_speed(state, pace)), paces[-1])
            form.add_choice(
                "pace", "Pace", _list_pace_choices(state), default_pace, dependency_key=default_pace
            )
        else:
            form.add_choice("heading", "Direction", HEADINGS)
            form.add_choice("pace", "Pace", _list_pace_choices(state), "walk")
            form.add_choice("cover", "End in cover", state.cover_choices)
        return True

    def get_action_cost(self, state: D100State) -> int:
        if self.pace not in PACE_VERBS:
            return 1
        length = movement.get_path_length(state.combatants[self.actor], self.path)
        return max(1, math.ceil(length / get_speed(state, self.pace)))

    def validate(self, state: D100State) -> None:
        if state.board and not self.path:
            raise IllegalCommandError("Mark a path on the map.")
        _validate_move(state, state.get_combatant(self.actor), self.pace, self.path)

    def format_summary(self, state: D100State) -> str:
        if not self.path:
            return ""
        length = movement.get_path_length(state.combatants[self.actor], self.path)
        return f"{length:g} yards: {format_count(self.get_action_cost(state), 'action')}."

    def list_map_overlays(self, state: D100State) -> list[MapOverlay]:
        mover = state.get_combatant(self.actor)
        if not self.path:
            return map_overlays.build_range_rings(
                mover, **{pace: get_speed(state, pace) for pace in ("walk", "run", "sprint")}
            )
        return map_overlays.build_path_overlays(
            state, mover, self.path, f"{self.pace}, {format_count(self.get_action_cost(state), 'action')}"
        )

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        move_combatant(
            context, context.state.combatants[self.actor], self.pace, self.heading, self.path, self.cover
        )


class ContinueMove(Command[D100State, D100Combatant], kw_only=True, tag="continue_move"):
    """Move along the remaining `path` after an overwatch reaction is resolved."""

    pace: Pace
    path: list[Point]
    passed_watcher_ids: list[str]

    def validate(self, state: D100State) -> None:
        mover = state.get_combatant(self.actor)
        if not (mover.in_action and state.board):
            raise IllegalCommandError(f"{mover.name} can go no further.")
        movement.validate_path(state, mover, self.path)

    def apply_effects(self, context: CommandContext[D100State]) -> None:
        _follow_path(
            context, context.state.combatants[self.actor], self.pace, self.path, self.passed_watcher_ids
        )


def get_speed(state: D100State, pace: str) -> int:
    yards: int = getattr(state.house_rules.turn, pace)
    return yards


def add_movement_fields(state: D100State, form: FormBuilder) -> None:
    """Add the fields for moving in the same action as a shot."""
    paces = [("still", "Standing still"), *_list_pace_choices(state)]
    if form.add_choice("moving", "While moving", paces, is_advanced=True) == "still":
        return
    if state.board:
        form.add_path("path", "Path", is_advanced=True)
    else:
        form.add_choice("heading", "Direction", HEADINGS, is_advanced=True)
    form.add_boolean("fire_first", "Fire before moving", is_advanced=True)


def get_state_after_move(
    state: D100State, mover: D100Combatant, pace: Pace, heading: Heading, path: list[Point]
) -> D100State:
    """Return a shallow copy of `state` with `mover` at the destination. Do not mutate it."""
    if state.board:
        destination = movement.build_route(mover, path)[-1]
    else:
        destination, _ = movement.get_mapless_destination(state, mover, heading, get_speed(state, pace))
    return _copy_with_position(state, mover, destination)


def validate_single_action_move(
    state: D100State, mover: D100Combatant, pace: Pace, path: list[Point]
) -> None:
    _validate_move(state, mover, pace, path)
    if movement.get_path_length(mover, path) > get_speed(state, pace):
        raise IllegalCommandError(
            f"In one action {mover.name} {PACE_VERBS[pace]} at most {get_speed(state, pace)} yards."
        )


def move_combatant(
    context: CommandContext[D100State],
    mover: D100Combatant,
    pace: Pace,
    heading: Heading,
    path: list[Point],
    cover: str = "",
) -> None:
    mover.on_move()
    mover.cover = cover
    mover.pace = max(mover.pace, pace, key=PACES.index)
    if context.state.board:
        _follow_path(context, mover, pace, path, [])
    else:
        distance = movement.move_without_map(context, mover, heading, get_speed(context.state, pace))
        movement.log_move(context, mover, PACE_VERBS[pace], distance, heading)


def _follow_path(
    context: CommandContext[D100State],
    mover: D100Combatant,
    pace: Pace,
    path: list[Point],
    passed_watcher_ids: list[str],
) -> None:
    """Move to the first point where an overwatch reacts, and queue the reactions and the rest of `path`."""
    state, route, first_event_index = context.state, movement.build_route(mover, path), len(context.events)
    if stop := _find_overwatch_stop(context, mover, route, passed_watcher_ids):
        watcher_ids = [*passed_watcher_ids, *stop.watcher_ids]
        continuation = ContinueMove(
            actor=mover.id, pace=pace, path=route[stop.leg_index + 1 :], passed_watcher_ids=watcher_ids
        )
        context.prepend_prompts(*stop.reactions, create_step(continuation))
        route = [*route[: stop.leg_index + 1], stop.position]
    _clear_obstructed_aims(state, mover, route)
    movement.follow_route(context, mover, route)
    if (distance := measure_path(route)) or not passed_watcher_ids:
        movement.log_move(context, mover, PACE_VERBS[pace], distance)
        context.events.insert(first_event_index, context.events.pop())  # before any test to hold fire


class _OverwatchStop(NamedTuple):
    leg_index: int
    position: Point
    reactions: list[Prompt]
    watcher_ids: list[str]  # of every overwatch entered up to `position`


def _find_overwatch_stop(
    context: CommandContext[D100State],
    mover: D100Combatant,
    route: list[Point],
    passed_watcher_ids: list[str],
) -> _OverwatchStop | None:
    """Return the first point of `route` where an overwatch reacts. Reactions there are in turn order."""
    entries = {
        watcher.id: entry
        for watcher in context.state.list_combatants()
        if watcher.overwatch
        and watcher.in_action
        and watcher is not mover
        and watcher.id not in passed_watcher_ids
        if (entry := _find_first_entry(context.state, watcher, route))
    }
    entered_ids: list[str] = []
    while entries:
        leg_index, _, position = min(entries.values(), key=lambda entry: entry[:2])
        reactions = []
        for watcher_id, (entry_leg_index, _, entry_position) in list(entries.items()):
            if entry_leg_index == leg_index and not measure_distance(entry_position, position):
                del entries[watcher_id]
                entered_ids.append(watcher_id)
                if reaction := _resolve_reaction(
                    context, context.state.get_combatant(watcher_id), mover, position
                ):
                    reactions.append(reaction)
        if reactions:
            return _OverwatchStop(leg_index, position, reactions, entered_ids)
    return None


def _resolve_reaction(
    context: CommandContext[D100State], watcher: D100Combatant, mover: D100Combatant, position: Point
) -> Prompt | None:
    """Return the step that `mover` triggers at `position`, or None if the move need not stop there.

    A concealed watcher is not prompted, because the stopped move would reveal them before any shot.
    They fire at a hostile, and otherwise test to hold fire.
    """
    # These commands are named by tag: overwatch fires shots and shots can move, so an import is a cycle.
    if not watcher.is_concealed:
        return create_step(
            context.system.decode_command({"do": "enter_area", "actor": watcher.id, "entrant": mover.id})
        )
    shot = context.system.decode_command({"do": "overwatch_shot", "actor": watcher.id, "target": mover.id})
    try:
        shot.validate(_copy_with_position(context.state, mover, position))
    except IllegalCommandError:
        return None
    if not watcher.is_hostile_to(mover) and context.state.roll_test(context, watcher, "initiative", []):
        context.log_text(watcher, "holds fire")
        return None
    return create_step(shot)


def _copy_with_position(state: D100State, mover: D100Combatant, position: Point) -> D100State:
    return replace(state, combatants=state.combatants | {mover.id: replace(mover, position=position)})


def _clear_obstructed_aims(state: D100State, mover: D100Combatant, route: list[Point]) -> None:
    """Clear each aim at `mover` whose line of sight is blocked at any point of `route`."""
    assert state.board
    is_clear = terrain.get_terrain(state.board).is_clear
    for other in state.combatants.values():
        if other.aim and other.aim.target_id == mover.id:
            sample_points = sample_path(route, state.board.grid / 2)[1:]
            other.aim = other.aim if all(is_clear(other.position, point) for point in sample_points) else None


def _find_first_entry(
    state: D100State, watcher: D100Combatant, route: list[Point]
) -> tuple[int, float, Point] | None:
    """Return where `route` first enters the part of the overwatch area that `watcher` can see.

    The result is (leg index, fraction of that leg, point), or None if there is no entry.
    """
    overwatch = watcher.overwatch
    if not (state.board and overwatch and overwatch.centre):
        return None
    terrain, centre, radius = get_terrain(state.board), overwatch.centre, overwatch.width / 2
    was_covered = True  # starting inside the area is not an entry
    for leg_index, (start, end) in enumerate(pairwise(route)):
        for index, (fraction, point) in enumerate(iter_points_in_circle(start, end, centre, radius)):
            if index == 0 and fraction:  # this leg began outside
                was_covered = False
            is_covered = terrain.is_clear(watcher.position, point)
            if is_covered and not was_covered:
                return leg_index, fraction, point
            was_covered = is_covered
    return None


def _validate_move(state: D100State, mover: D100Combatant, pace: Pace, path: list[Point]) -> None:
    if pace not in PACE_VERBS:
        raise IllegalCommandError("Choose to crawl, walk, run or sprint.")
    if pace == "sprint" and not mover.sheet.can_sprint(state.house_rules):
        raise IllegalCommandError(f"{mover.name} carries too much to sprint.")
    movement.validate_path(state, mover, path)


def _list_pace_choices(state: D100State) -> list[tuple[str, str]]:
    return [(pace, f"{pace.title()} ({get_speed(state, pace)} yd)") for pace in PACE_VERBS]
