"""GM views that assign an encounter's map, place its tokens and toggle its doors."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.encounters.map_assignment import assign_map, warm_geometry_caches
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.maps.models import BattleMap
from combat.rules.commands.map_commands import PlaceToken, ToggleDoor
from combat.rules.state import EncounterState
from combat.services.demos import build_demo_map
from combat.web.access import get_encounter_or_404
from combat.web.maps.forms import PlacementForm
from combat.web.maps.views import build_map_list_context
from combat.web.presenters.map_fragments import MapPresenter, build_command_overlay, render_with_map


@login_required
def choose_map(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    if request.method == "POST":
        map_choice = request.POST.get("map", "")
        try:
            if (
                battle_map := viewer.campaign.maps.defer("undo_stack")
                .filter(pk=_parse_id(map_choice))
                .first()
            ):
                warm_geometry_caches(encounter, battle_map.board)
            with lock_encounter(encounter.pk, viewer) as writer:
                battle_map = _find_selected_map(viewer.campaign, map_choice)
                if map_choice and not battle_map:
                    raise UserError("The selected map has been deleted.")
                assign_map(writer, battle_map.board if battle_map else None)
        except UserError as error:
            messages.error(request, str(error))
        else:
            return redirect(encounter)
    context = {"encounter": encounter, "has_map": bool(encounter.state.get("board"))}
    return render(
        request, "maps/choose.html", build_map_list_context(viewer.campaign, include_demo_map=True) | context
    )


def _find_selected_map(campaign: Campaign, map_choice: str) -> BattleMap | None:
    """Return the map for `map_choice`. The demo map is saved if the campaign has no other map."""
    if map_choice == "ready-made" and (demo_map := build_demo_map(campaign)):
        if not campaign.maps.exists():
            demo_map.save()
        return demo_map
    return campaign.maps.defer("undo_stack").filter(pk=_parse_id(map_choice)).first()


def place_token(request: HttpRequest, encounter_id: int) -> HttpResponse:
    """Move a token on POST. On GET, select the token given by `actor`."""
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    if request.method != "POST":
        return _render_placement(request, encounter, viewer, load_state(encounter))
    try:
        with lock_encounter(encounter.pk, viewer) as writer:
            writer.execute(PlacementForm(writer.state, request.POST).get_command())
    except UserError as error:
        return _build_error_response(error)
    return _render_placement(request, encounter, viewer, writer.state)


@require_POST
def toggle_door(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    try:
        with lock_encounter(encounter.pk, viewer) as writer:
            writer.execute(ToggleDoor(shape=_parse_id(request.POST.get("shape", ""))))
    except UserError as error:
        return _build_error_response(error)
    return _render_placement(request, encounter, viewer, writer.state)


def build_placement_context(
    encounter: Encounter, viewer: Viewer, state: EncounterState, actor: str = ""
) -> dict[str, Any]:
    """Return the context of `maps/placement.html`, with combatant `actor` selected."""
    combatant = state.combatants.get(actor) or next(iter(state.list_combatants()), None)
    return {
        "encounter": encounter,
        "viewer": viewer,
        "map_fragments": MapPresenter(state, None, is_gm=True).render_fragments(viewer),
        "overlay": build_command_overlay(
            state, PlaceToken(actor=combatant.id, point=combatant.position) if combatant else None
        ),
        "form": combatant
        and PlacementForm(state, url=reverse("maps:place", args=[encounter.pk]), combatant=combatant),
    }


def _render_placement(
    request: HttpRequest, encounter: Encounter, viewer: Viewer, state: EncounterState
) -> HttpResponse:
    if state.status != "preparing" or not state.board:
        return HttpResponse(status=204)  # the live connection updates the encounter page
    context = build_placement_context(
        encounter, viewer, state, (request.POST or request.GET).get("actor", "")
    )
    return render_with_map(request, "maps/placement.html#fields", context | {"out_of_band": True})


def _build_error_response(error: UserError) -> HttpResponse:
    return HttpResponse(str(error), status=409, content_type="text/plain; charset=utf-8")


def _parse_id(text: str) -> int:
    """Return `text` as an integer, or -1, which matches no id, if it is not one."""
    return int(text) if text.isdecimal() and len(text) < 10 else -1
