"""D100 blasts: scatter, victims and resolution. `Fire` delegates here for a weapon with a Blast radius."""

import math
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from combat.rules.board import Board, Point
from combat.rules.commands.base import CommandContext
from combat.rules.commands.smoke import add_smoke_cloud
from combat.rules.commands.targeting import log_friendly_fire
from combat.rules.d100.damage import apply_blast_hit, get_cover_from_burst
from combat.rules.d100.rolls import get_outcome_probability
from combat.rules.d100.sheet import D100Sheet, Weapon
from combat.rules.d100.state import D100Combatant, D100State
from combat.rules.d100.volleys import Shot, spend_ammunition
from combat.rules.events import Modifier, RollEvent
from combat.rules.formatting import format_count
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.blast import partition_by_blast
from combat.rules.geometry.measurement import measure_distance, sample_path
from combat.rules.geometry.terrain import get_terrain

POINT_TARGET_ID = ""
SCATTER_DIRECTION_COUNT = 12  # clock positions, with 12 at the top of the map
SCATTER_STEP = 0.25  # yards; the precision with which a wall stops a scatter


class Victim(NamedTuple):
    combatant: D100Combatant
    cover: str


class Blast(Struct, kw_only=True):
    """One attack with a blast weapon. `state` has `shooter` at the position that they attack from."""

    state: D100State
    shooter: D100Combatant
    weapon: Weapon
    radius: int
    shot: Shot
    distance: float
    group_ids: list[str]  # further victims; used only without a map
    target_cover: str | None  # GM override of the target's cover
    is_flanking: bool

    @property
    def center(self) -> Point:
        return self.shot.target.position

    def list_victims(self, center: Point | None = None) -> list[Victim]:
        """Return the victims of a burst at `center` (default: on target), nearest to the shooter first."""
        center = center or self.center
        combatants = (
            partition_by_blast(self.state, center, self.radius)[0]
            if self.state.board
            else self._list_mapless_victims()
        )
        return [
            Victim(combatant, self._get_cover(center, combatant))
            for combatant in line_of_sight.sort_by_distance(self.state, self.shooter, combatants)
        ]

    def list_scatter_points(self) -> list[Point]:
        """Return the equiprobable landing points of a miss. Empty without a map."""
        if not (board := self.state.board):
            return []
        return [
            compute_scatter_point(board.interned, self.center, distance, direction)
            for distance in range(1, self.state.house_rules.blasts.scatter_sides + 1)
            for direction in range(1, SCATTER_DIRECTION_COUNT + 1)
        ]

    def list_endangered_combatants(self) -> list[D100Combatant]:
        """Return the combatants that the attack can damage, on a hit or after scatter."""
        if self.weapon.profile.smoke:
            return []
        centers = dict.fromkeys((self.center, *self.list_scatter_points()))
        victims = (victim.combatant for center in centers for victim in self.list_victims(center))
        return list({victim.id: victim for victim in victims}.values())

    def format_summary(self) -> str:
        names = ", ".join(victim.combatant.name for victim in self.list_victims()) or "nobody"
        summary = f"In the {'smoke' if self.weapon.profile.smoke else 'blast'}: {names}."
        if not self.state.board:
            return f"{summary} A miss has no effect."
        if sheltered := partition_by_blast(self.state, self.center, self.radius)[1]:
            summary += f" Behind a wall or door: {', '.join(combatant.name for combatant in sheltered)}."
        return f"{summary} A miss lands D{self.state.house_rules.blasts.scatter_sides} yards away."

    def _list_mapless_victims(self) -> list[D100Combatant]:
        """Without a map only distances between opposing sides are known; `group_ids` has the others."""
        state, target = self.state, self.shot.target
        victims = [target, *map(state.get_combatant, self.group_ids)]
        victims += [self.shooter] if self.distance <= self.radius else []
        victims += [
            other
            for other in state.list_combatants()
            if other.id != self.shooter.id
            and other.is_hostile_to(target)
            and line_of_sight.get_distance(state, other, target) <= self.radius
        ]
        return list({victim.id: victim for victim in victims}.values())

    def _get_cover(self, center: Point, victim: D100Combatant) -> str:
        if self.is_flanking:
            return ""
        if victim.id == self.shot.target.id and self.target_cover not in (None, victim.cover):
            return self.target_cover or ""
        return get_cover_from_burst(self.state, center, victim)


def create_point_target(point: Point) -> D100Combatant:
    """Return a stationary stand-in combatant at `point`, so that hit modifiers need no special case."""
    return D100Combatant(
        id=POINT_TARGET_ID,
        name="The marked point",
        sheet=D100Sheet(),
        role="scenery",
        side="neutral",
        position=point,
        last_seen_position=point,
    )


@lru_cache(4096)
def compute_scatter_point(board: Board, origin: Point, distance: int, direction: int) -> Point:
    """Return the point `distance` yards from `origin` towards clock position `direction`, or the last
    point before a wall or closed door.
    """
    angle, terrain = math.tau * direction / SCATTER_DIRECTION_COUNT, get_terrain(board)
    end = Point(
        round(origin.x + distance * math.sin(angle), 2),
        round(origin.y - distance * math.cos(angle), 2),
        origin.z,
    )
    if terrain.is_clear(origin, end):
        return end
    samples = sample_path((origin, end), SCATTER_STEP)
    return [origin, *takewhile(lambda point: terrain.is_clear(origin, point), samples)][-1]


def resolve_blast(context: CommandContext[D100State], blast: Blast, gm_modifiers: list[Modifier]) -> None:
    """Roll to hit, scatter a miss, and apply the burst. `gm_modifiers` apply to each damage roll."""
    shooter, shot = blast.shooter, blast.shot
    roll = context.roll_dice("hit", "Roll to hit", shooter, 1, 100)
    outcome = shot.hit_test.get_outcome(roll.faces[0])
    context.events.append(
        RollEvent(
            shooter.id,
            "Throw" if blast.weapon.profile.is_thrown else "Shot",
            roll,
            shot.hit_test.chance,
            get_outcome_probability(shot.hit_test, "hit"),
            shot.modifiers,
            outcome,
            outcome == "hit",
            shot.target.id,
            targets_point=shot.target.id == POINT_TARGET_ID,
        )
    )
    shot.target.braced_weapon_id = ""
    if center := blast.center if outcome == "hit" else _roll_scatter(context, blast):
        victims = blast.list_victims(center)
        if blast.weapon.profile.smoke:
            add_smoke_cloud(context, shooter, center, blast.radius, (victim.combatant for victim in victims))
        else:
            for victim in victims:
                apply_blast_hit(
                    context,
                    shooter,
                    victim.combatant,
                    blast.weapon.profile.damage,
                    victim.cover,
                    gm_modifiers,
                )
                log_friendly_fire(context, shooter, victim.combatant, "a hit on")
    spend_ammunition(context, shooter, blast.weapon, 1)


def _roll_scatter(context: CommandContext[D100State], blast: Blast) -> Point | None:
    """Return the landing point of a miss, or None without a map."""
    if not (board := context.state.board):
        return None
    shooter, sides = blast.shooter, context.state.house_rules.blasts.scatter_sides
    [distance] = context.roll_dice("scatter", "Scatter, in yards", shooter, 1, sides).faces
    [direction] = context.roll_dice(
        "direction", "Scatter direction (12 is up the map)", shooter, 1, SCATTER_DIRECTION_COUNT
    ).faces
    center = compute_scatter_point(board.interned, blast.center, distance, direction)
    text = f"misses: it scatters {format_count(distance, 'yard')} towards {direction} o'clock"
    is_stopped = measure_distance(blast.center, center) < distance
    context.log_text(
        shooter, text + ", and a wall stops it" * is_stopped, is_secret=blast.shot.target.is_concealed
    )
    return center
