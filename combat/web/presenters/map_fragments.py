"""Renders the map for one viewer, as fragments that are diffed separately."""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from combat.campaigns.permissions import Viewer
from combat.encounters import log
from combat.encounters.models import LogEntry
from combat.exceptions import UserError
from combat.rules.board import Board
from combat.rules.commands.base import Command
from combat.rules.commands.smoke import build_smoke_overlays
from combat.rules.events import DamageEvent, RollEvent
from combat.rules.formatting import format_points
from combat.rules.state import EncounterState
from combat.web.fragments import FragmentCollection, render_fragment
from combat.web.presenters.map_canvas import Canvas, SvgOverlay
from combat.web.presenters.map_terrain import render_terrain_fragment
from combat.web.presenters.map_tokens import (
    TokenView,
    build_token_view,
    is_last_seen_only,
    mark_as_own,
    render_token,
)


class MapPresenter:
    """Renders the map of `state`, which is the GM's state or the player view. Shared layers render once."""

    def __init__(self, state: EncounterState, last_entry: LogEntry | None, *, is_gm: bool) -> None:
        self.state = state
        if state.board:
            self.canvas = canvas = Canvas.for_board(state.board)
            back_to_front = sorted(
                state.list_combatants(),
                key=lambda combatant: combatant.in_action and combatant.role != "scenery",
            )
            self.tokens = [
                build_token_view(state, combatant, canvas, is_gm=is_gm) for combatant in back_to_front
            ]
            self.overlays_html, self.shot_html = (
                _render_overlays(state, canvas, is_gm),
                _render_shot(state, canvas, last_entry, is_gm),
            )

    def render_fragments(self, viewer: Viewer) -> dict[str, str]:
        """Return HTML by element id, back to front; empty if the state has no board."""
        if not self.state.board:
            return {}
        tokens = [
            mark_as_own(token, viewer) if token.id in viewer.character_keys else token
            for token in self.tokens
        ]
        return {
            **render_terrain_fragment(self.state.board, viewer),
            "map-marks": self.overlays_html,
            "map-tokens": _render_tokens(tokens, self.canvas),
            "map-shot": self.shot_html,
        }


def render_saved_map_fragments(board: Board, viewer: Viewer) -> dict[str, str]:
    """Render a map that is in no encounter. Its only tokens are its scenery."""
    canvas = Canvas.for_board(board)
    tokens = [
        TokenView(
            f"prop-{index}",
            prop.name,
            "neutral",
            format_points([prop.position]),
            canvas.format_point(prop.position),
            True,
        )
        for index, prop in enumerate(board.scenery)
    ]
    return render_terrain_fragment(board, viewer) | {"map-tokens": _render_tokens(tokens, canvas)}


def render_with_map(
    request: HttpRequest, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """Render `template`, and append `map_fragments` and `overlay` from `context` as out-of-band swaps."""
    overlay = render_fragment("map/overlay", overlay=context["overlay"])
    fragments = (*context["map_fragments"].values(), overlay)
    swaps = "".join(fragment.replace("<svg ", '<svg hx-swap-oob="outerMorph" ', 1) for fragment in fragments)
    return HttpResponse(render_to_string(template, context, request) + swaps, status=status)


def build_command_overlay(state: EncounterState, command: Command | None) -> SvgOverlay | None:
    """Return the overlay that previews `command`, or None if the state has no board."""
    if not state.board:
        return None
    canvas = Canvas.for_board(state.board)
    with suppress(UserError):
        return canvas.build_overlay(command.list_map_overlays(state) if command else ())
    return canvas.build_overlay(())


def _render_overlays(state: EncounterState, canvas: Canvas, is_gm: bool) -> str:
    figures = [
        figure
        for combatant in state.list_combatants()
        if combatant.in_action and not is_last_seen_only(combatant, is_gm=is_gm)
        for figure in canvas.build_figures(combatant.list_map_overlays(state), combatant.side)
    ]
    figures += canvas.build_figures(build_smoke_overlays(state), "neutral")
    return render_fragment("map/marks", canvas=canvas, figures=figures)


def _render_tokens(tokens: list[TokenView], canvas: Canvas) -> FragmentCollection:
    children = {f"token-{token.id}": render_token(token) for token in tokens}
    return FragmentCollection(f'<svg id="map-tokens" viewBox="{canvas.view_box}">', children, "</svg>")


def _render_shot(state: EncounterState, canvas: Canvas, entry: LogEntry | None, is_gm: bool) -> str:
    events = log.get_visible_events(entry, is_gm=is_gm)[0] if entry and not entry.undone else []
    positions = {
        combatant_id: combatant.position
        for combatant_id, combatant in state.combatants.items()
        if not is_last_seen_only(combatant, is_gm=is_gm)
    }
    tracers: dict[str, bool] = {}
    for event in events:
        if isinstance(event, RollEvent) and event.combatant_id in positions and event.target_id in positions:
            line = canvas.format_line_between_tokens(
                positions[event.combatant_id], positions[event.target_id]
            )
            tracers[line] = tracers.get(line, False) or event.passed
    hits = {
        canvas.format_point(positions[event.combatant_id])
        for event in events
        if isinstance(event, DamageEvent) and event.combatant_id in positions
    }
    entry_id = entry.public_id if entry and (tracers or hits) else ""
    return render_fragment(
        "map/shot", canvas=canvas, entry_id=entry_id, tracers=tracers.items(), hits=sorted(hits)
    )
