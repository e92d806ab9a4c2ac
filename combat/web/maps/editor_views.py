"""The map editor. Each stroke is saved when it is submitted."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.exceptions import UserError
from combat.maps.models import BattleMap
from combat.rules.board import MapOverlay
from combat.web.fragments import render_fragment
from combat.web.maps.editor_form import EditorForm
from combat.web.maps.views import get_map_or_404
from combat.web.presenters.map_canvas import Canvas
from combat.web.presenters.map_fragments import render_saved_map_fragments, render_with_map


@login_required
def edit_map(request: HttpRequest, campaign_id: int, map_id: int) -> HttpResponse:
    if request.method == "POST":
        return _submit_stroke(request, campaign_id, map_id)
    battle_map, viewer = get_map_or_404(request, campaign_id, map_id)
    form = EditorForm(
        battle_map.board, viewer.campaign.system.state_type, is_new_map=not battle_map.undo_stack
    )
    latest_encounter = (
        viewer.campaign.encounters.not_deleted()
        .exclude(status=Encounter.Status.CLOSED)
        .only("name", "status")
        .first()
    )
    return render(
        request,
        "maps/edit.html",
        _build_editor_context(battle_map, viewer, form) | {"latest_encounter": latest_encounter},
    )


@require_GET
def preview_stroke(request: HttpRequest, campaign_id: int, map_id: int) -> HttpResponse:
    battle_map, viewer = get_map_or_404(request, campaign_id, map_id)
    form = EditorForm(battle_map.board, viewer.campaign.system.state_type, request.GET)
    overlays: list[MapOverlay] = []
    with suppress(UserError):
        overlays = form.list_map_overlays()
    overlay = Canvas.for_board(form.board).build_overlay(overlays)
    return HttpResponse(render_fragment("map/overlay", overlay=overlay, out_of_band=True))


def _submit_stroke(request: HttpRequest, campaign_id: int, map_id: int) -> HttpResponse:
    form_data, error_message, is_saved = request.POST.copy(), "", False
    # A stroke on a large map is slow, so it is computed without the lock and retried on a conflict.
    while not (is_saved or error_message):
        battle_map, viewer = get_map_or_404(request, campaign_id, map_id)
        state_type = viewer.campaign.system.state_type
        form = EditorForm(battle_map.board, state_type, request.POST)
        if "undo" not in form_data and not form.is_valid():
            return render(
                request, "maps/edit.html#stroke", _build_editor_context(battle_map, viewer, form), status=422
            )
        try:
            is_saved = (
                battle_map.undo() if "undo" in form_data else battle_map.save_board(form.apply_stroke())
            )
        except UserError as error:
            error_message = str(error)
    form_data["points"] = ""
    context = _build_editor_context(battle_map, viewer, EditorForm(battle_map.board, state_type, form_data))
    return render_with_map(
        request, "maps/edit.html#stroke", context | {"error": error_message}, 422 if error_message else 200
    )


def _build_editor_context(battle_map: BattleMap, viewer: Viewer, form: EditorForm) -> dict[str, Any]:
    return {
        "campaign": viewer.campaign,
        "map": battle_map,
        "board": form.board,
        "unit": form.unit,
        "form": form,
        "map_fragments": render_saved_map_fragments(form.board, viewer),
        "overlay": Canvas.for_board(form.board).build_overlay([]),
    }
