"""Attack plans: command sequences that use the rest of a turn against one target."""

from msgspec import Struct
from msgspec.structs import replace

from combat.rules.board import Point
from combat.rules.commands.base import Command
from combat.rules.commands.targeting import TargetedAction
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.measurement import measure_distance
from combat.rules.geometry.pathfinding import Pathfinder
from combat.rules.odds import Odds
from combat.rules.state import EncounterState


class AttackPlan(Struct, frozen=True):
    """`first_command` is the next command; `odds` and `round_count` cover the whole plan."""

    label: str
    first_command: Command
    odds: Odds
    round_count: int | None  # None for a weapon whose rounds are not counted
    later_commands: tuple[Command, ...] = ()  # up to and including the first attack


def find_approach_path(
    pathfinder: Pathfinder, start: Point, goal: Point, max_distance: float, reach: float
) -> list[Point]:
    """Return a path of at most `max_distance` that stops once `goal` is visible and within `reach`."""

    def is_destination(point: Point) -> bool:
        return measure_distance(point, goal) <= reach and pathfinder.terrain.is_clear(point, goal)

    return pathfinder.find_path(start, goal, max_distance, is_destination)


def shift_distance_override[AttackT: TargetedAction](
    attack: AttackT, before: EncounterState, after: EncounterState
) -> AttackT:
    """Return `attack` with its distance override, if any, changed by the move from `before` to `after`."""
    if attack.distance is None:
        return attack
    old_distance, new_distance = (
        line_of_sight.get_distance(state, state.get_combatant(attack.actor), attack.get_target(state))
        for state in (before, after)
    )
    return replace(attack, distance=max(0.0, round(attack.distance + new_distance - old_distance, 1)))
