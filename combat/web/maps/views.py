"""Views that list, create, rename and delete a campaign's maps, and serve their images."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.encounters.map_assignment import delete_unused_images
from combat.maps.models import BattleMap
from combat.services.demos import build_demo_map
from combat.web.access import get_gm_or_player_or_404, get_viewer_or_404
from combat.web.fragments import render_form_page
from combat.web.maps.forms import NewMapForm, RenameForm
from combat.web.presenters.map_terrain import render_terrain
from combat.web.progress import track_progress

IMAGE_MAX_AGE_SECONDS = 24 * 60 * 60


def get_map_or_404(request: HttpRequest, campaign_id: int, map_id: int) -> tuple[BattleMap, Viewer]:
    viewer = get_viewer_or_404(request, campaign_id)
    return get_object_or_404(viewer.campaign.maps, pk=map_id), viewer


def build_map_list_context(campaign: Campaign, *, include_demo_map: bool = False) -> dict[str, Any]:
    """Return a context whose `maps` holds `(battle_map, board, terrain_svg)` for each saved map."""
    battle_maps = list(campaign.maps.defer("undo_stack"))
    if include_demo_map and not battle_maps and (demo_map := build_demo_map(campaign)):
        battle_maps = [demo_map]
    boards = ((battle_map, battle_map.board) for battle_map in battle_maps)
    maps = [
        (battle_map, board, render_terrain(board, campaign.pk, small=True)) for battle_map, board in boards
    ]
    return {"campaign": campaign, "maps": maps, "unit": campaign.system.state_type.unit}


@login_required
def list_maps(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    form = NewMapForm(campaign, request.POST or None, request.FILES or None)
    if form.is_bound:
        with track_progress(request):
            if form.is_valid():
                return redirect(form.save())
    context = build_map_list_context(campaign)
    context["maps"] = [(*row, RenameForm(initial={"name": row[0].name})) for row in context["maps"]]
    return render(request, "maps/list.html", context | {"form": form})


@require_POST
def rename_map(request: HttpRequest, campaign_id: int, map_id: int) -> HttpResponse:
    battle_map, viewer = get_map_or_404(request, campaign_id, map_id)
    with lock_campaign(campaign_id):
        battle_map.refresh_from_db(fields=["name"])
        form = RenameForm(request.POST, initial={"name": battle_map.name})
        if form.is_valid():
            BattleMap.objects.filter(pk=battle_map.pk).update(**form.cleaned_data)
            return redirect("maps:list", campaign_id)
    return render_form_page(request, "maps/rename.html", {"campaign": viewer.campaign, "form": form})


@require_POST
def delete_map(request: HttpRequest, campaign_id: int, map_id: int) -> HttpResponse:
    battle_map, viewer = get_map_or_404(request, campaign_id, map_id)
    with lock_campaign(campaign_id):
        battle_map.delete()
    delete_unused_images(viewer.campaign)
    messages.success(request, f"Deleted “{battle_map.name}”.")
    return redirect("maps:list", campaign_id)


@require_GET
def serve_image(request: HttpRequest, campaign_id: int, key: str, size: str) -> FileResponse:
    """Serve a map image. Players and the screen get it only while a started encounter uses it."""
    viewer = _get_any_viewer_or_404(request, campaign_id)
    image = get_object_or_404(viewer.campaign.images, key=key)
    file = {"full": image.full, "small": image.small}.get(size)
    if file and (
        viewer.is_gm or viewer.campaign.encounters.started().filter(state__board__image_key=key).exists()
    ):
        with suppress(FileNotFoundError):
            headers = {"Cache-Control": f"private, max-age={IMAGE_MAX_AGE_SECONDS}"}
            return FileResponse(file.open(), content_type="image/webp", filename="map.webp", headers=headers)
    raise Http404


def _get_any_viewer_or_404(request: HttpRequest, campaign_id: int) -> Viewer:
    try:
        return get_gm_or_player_or_404(request, campaign_id)
    except Http404:
        return get_viewer_or_404(request, campaign_id, "screen")
