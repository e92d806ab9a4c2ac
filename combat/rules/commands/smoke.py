"""Smoke clouds left by weapons, in every rule system."""

from collections.abc import Iterable

from msgspec.structs import replace

from combat.rules.board import MapOverlay, Point
from combat.rules.commands.base import CommandContext
from combat.rules.commands.map_overlays import build_blast_area
from combat.rules.state import Combatant, EncounterState, SmokeCloud


def add_smoke_cloud(
    context: CommandContext, actor: Combatant, center: Point, radius: int, covered: Iterable[Combatant]
) -> None:
    """Add a cloud at `center` or, without a map, around the combatants in `covered`."""
    state = context.state
    last_round = state.round + state.house_rules.smoke_rounds - 1
    cloud = (
        SmokeCloud(radius=radius, last_round=last_round, center=center)
        if state.board
        else SmokeCloud(
            radius=radius,
            last_round=last_round,
            positions={combatant.id: combatant.position.x for combatant in covered},
        )
    )
    state.smoke_clouds = [*state.list_smoke_clouds(), cloud]
    context.log_text(actor, f"lays smoke until the end of round {last_round}")


def build_smoke_overlays(state: EncounterState) -> list[MapOverlay]:
    return [
        replace(
            build_blast_area(state, cloud.center, cloud.radius), label=f"Smoke to round {cloud.last_round}"
        )
        for cloud in state.list_smoke_clouds()
        if cloud.center
    ]
