"""Builders of the map overlays that preview a command."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands import movement
from combat.rules.commands.targeting import TargetedAction
from combat.rules.exceptions import IllegalCommandError
from combat.rules.formatting import format_percent
from combat.rules.geometry import line_of_sight
from combat.rules.geometry.blast import compute_blast_outline
from combat.rules.geometry.line_of_sight import Sightline
from combat.rules.geometry.measurement import measure_path
from combat.rules.state import Combatant, EncounterState


def build_range_rings(combatant: Combatant, **radii: float) -> list[MapOverlay]:
    return [
        MapOverlay("ring", (combatant.position,), radius, name) for name, radius in radii.items() if radius
    ]


def build_line_of_fire(
    state: EncounterState, combatant: Combatant, target_position: Point, sightline: Sightline
) -> MapOverlay:
    cover = dict(state.cover_choices).get(sightline.cover, "In cover").lower().removesuffix(" cover")
    annotations = (
        f"{sightline.distance:g} {state.unit}",
        sightline.cover and f"{cover} cover",
        "obscured" if sightline.obscurity else "",
        "" if sightline.is_clear else "no sight",
    )
    return MapOverlay(
        "fire" if sightline.is_clear else "blocked",
        (combatant.position, target_position),
        label=" · ".join(filter(None, annotations)),
    )


def build_area(center: Point, radius: float) -> MapOverlay:
    return MapOverlay("area", (center,), radius)


def build_blast_area(state: EncounterState, center: Point, radius: float) -> MapOverlay:
    outline = compute_blast_outline(state.board.interned, center, radius) if state.board else ()
    return MapOverlay("area", outline) if outline else build_area(center, radius)


def build_target_markers(positions: Iterable[Point]) -> list[MapOverlay]:
    return [MapOverlay("target", (position,)) for position in positions]


def build_path_overlays(
    state: EncounterState, combatant: Combatant, points: list[Point], cost: str = ""
) -> list[MapOverlay]:
    if not points:
        return []
    route = tuple(movement.build_route(combatant, points))
    try:
        movement.validate_path(state, combatant, points)
    except IllegalCommandError:
        return [MapOverlay("blocked", route, label="blocked")]
    length = f"{measure_path(route):g} {state.unit}"
    return [MapOverlay("path", route, label=f"{length} · {cost}" if cost else length)]


def build_chance_labels(state: EncounterState, attack: TargetedAction) -> list[MapOverlay]:
    """Return a hit probability label for each visible enemy that `attack` could target."""
    combatant, overlays = state.get_combatant(attack.actor), []
    without_overrides = replace(
        attack, distance=None, cover=None, in_sight=None, obscurity=None, flanked=False
    )
    for other in state.combatants.values():
        if (
            other.is_hostile_to(combatant)
            and other.in_action
            and line_of_sight.can_see(state, combatant, other)
        ):
            candidate = attack if other.id == attack.target else replace(without_overrides, target=other.id)
            with suppress(IllegalCommandError):
                candidate.validate(state)
                overlays.append(
                    MapOverlay(
                        "chance",
                        (other.position,),
                        label=format_percent(candidate.list_forecasts(state)[0].chance),
                    )
                )
    return overlays
