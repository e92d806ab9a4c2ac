"""View models of map tokens."""

from dataclasses import dataclass, replace
from functools import lru_cache

from combat.campaigns.permissions import Viewer
from combat.rules.formatting import format_points
from combat.rules.geometry.terrain import get_terrain
from combat.rules.state import Combatant, EncounterState
from combat.web.fragments import render_fragment
from combat.web.presenters.map_canvas import Canvas

# Sides differ in shape as well as in colour.
OUTLINES_BY_SIDE = {
    "party": "M0-17a17 17 0 1 1 0 34a17 17 0 1 1 0-34",
    "enemy": "M0-19 17-9.5V9.5L0 19-17 9.5V-9.5Z",
    "neutral": "M0-15H15V15H-15V-15Z",
}


@dataclass(frozen=True, slots=True)
class TokenView:
    id: str
    name: str
    side: str
    position: str
    svg_position: str
    is_scenery: bool = False
    health_percent: int = 100
    health_label: str = ""
    statuses: tuple[str, ...] = ()
    cover: str = ""
    is_active: bool = False
    is_faint: bool = False
    is_own: bool = False
    drag_action: str = ""  # "move", "place", or "" if it cannot be dragged

    @property
    def outline(self) -> str:
        return OUTLINES_BY_SIDE[self.side]

    @property
    def initials(self) -> str:
        first, *rest = self.name.split() or ["?"]
        last = rest[-1] if rest else first[1:2]
        return first[0].upper() + (last[-2:] if last.isdigit() else last[:1].upper() if rest else last)

    @property
    def description(self) -> str:
        side, turn = "scenery" if self.is_scenery else self.side, "acting" if self.is_active else ""
        phrases = (
            self.name,
            side,
            self.health_label,
            turn,
            *self.statuses,
            self.cover,
            f"at {self.position}",
        )
        return ", ".join(filter(None, phrases))


def is_last_seen_only(combatant: Combatant, *, is_gm: bool) -> bool:
    """Return True if the viewer may see only the last known position of `combatant`."""
    return combatant.is_unseen and not is_gm


def build_token_view(
    state: EncounterState, combatant: Combatant, canvas: Canvas, *, is_gm: bool
) -> TokenView:
    common_values = (
        combatant.id,
        combatant.name,
        combatant.side,
        format_points([combatant.position]),
        canvas.format_point(combatant.position),
        combatant.role == "scenery",
    )
    if is_last_seen_only(combatant, is_gm=is_gm):
        return TokenView(*common_values, statuses=("last seen",), is_faint=True)
    statuses = combatant.list_statuses(state) if combatant.in_action else []
    if combatant.position.z:
        statuses.append(
            f"{abs(combatant.position.z):g} {state.unit} {'up' if combatant.position.z > 0 else 'down'}"
        )
    if combatant.hidden or (combatant.is_unseen and combatant.role != "scenery"):
        statuses.append("hidden" if combatant.hidden else "unseen")
    return TokenView(
        *common_values,
        health_percent=-(-100 * combatant.sheet.health // combatant.sheet.max_health),
        health_label=combatant.sheet.health_label,
        statuses=tuple(statuses),
        cover=_get_cover_label(state, combatant),
        is_active=state.active_combatant is combatant,
        is_faint=combatant.hidden or combatant.is_unseen,
        drag_action=("move" if state.active_combatant is combatant else "place")
        if is_gm and state.status != "closed"
        else "",
    )


def mark_as_own(token: TokenView, viewer: Viewer) -> TokenView:
    """Return `token` marked as the viewer's own, and draggable if they can command it this turn."""
    return replace(
        token, is_own=True, drag_action="move" if token.is_active and viewer.can_command(token.id) else ""
    )


@lru_cache(1024)
def render_token(token: TokenView) -> str:
    """Cached, because an action changes one or two tokens of a hundred."""
    return render_fragment("map/token", token=token)


def _get_cover_label(state: EncounterState, combatant: Combatant) -> str:
    assert state.board
    if combatant.role == "scenery" or not combatant.in_action:
        return ""
    return (
        "in cover"
        if combatant.cover
        else "beside cover"
        if get_terrain(state.board).get_adjacent_cover(combatant.position)
        else ""
    )
