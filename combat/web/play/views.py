"""The GM, player and shared-screen pages of an encounter, and their htmx endpoints."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from combat.campaigns.permissions import Viewer, ViewerRole
from combat.encounters import log
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.repository import load_state
from combat.exceptions import UserError
from combat.web.access import get_encounter_or_404, get_viewer_or_404
from combat.web.fragments import render_fragment
from combat.web.live.broadcaster import broadcaster
from combat.web.live.log_tail import LOG_PAGE_SIZE, get_older_entries_url
from combat.web.live.rendering import EncounterRenderer
from combat.web.play.dispatch import dispatch_request
from combat.web.play.panel import ActionPanel
from combat.web.presenters.encounter import EncounterPresenter
from combat.web.presenters.log import build_entry_view


@require_GET
@login_required
def show_encounter(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    if encounter.status == Encounter.Status.PREPARING:
        return redirect("encounter_setup:encounter", encounter.pk)
    return _render_play_page(request, "play/gm.html", EncounterRenderer(viewer.campaign, encounter), viewer)


@require_GET
def show_player_page(request: HttpRequest, campaign_id: int) -> HttpResponse:
    try:
        viewer = get_viewer_or_404(request, campaign_id, "player")
    except Http404:
        return render(request, "play/no_seat.html", status=404)
    return _render_play_page(
        request, "play/phone.html", EncounterRenderer.for_current_encounter(viewer.campaign), viewer
    )


@require_GET
def show_manifest(request: HttpRequest, campaign_id: int) -> HttpResponse:
    """Return the web app manifest. Browsers fetch it without cookies, so it has no campaign data."""
    manifest = {
        "name": "Gunfight",
        "start_url": reverse("play:phone", args=[campaign_id]),
        "scope": "/",
        "display": "standalone",
        "background_color": "#101418",
        "theme_color": "#101418",
        "icons": [
            {"src": static(f"icons/icon-{size}.png"), "sizes": f"{size}x{size}"} for size in (192, 512)
        ],
    }
    return JsonResponse(manifest, content_type="application/manifest+json")


@require_GET
def show_screen(request: HttpRequest, campaign_id: int) -> HttpResponse:
    viewer = get_viewer_or_404(request, campaign_id, "screen")
    return _render_play_page(
        request, "play/screen.html", EncounterRenderer.for_current_encounter(viewer.campaign), viewer
    )


@require_GET
def show_panel(request: HttpRequest, role: ViewerRole, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    panel = ActionPanel(EncounterPresenter(encounter), viewer, request.GET, request.COOKIES)
    return HttpResponse(render_fragment("panel/response", panel=panel, entry_view=None))


@require_POST
def submit_command(request: HttpRequest, role: ViewerRole, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    try:
        writer, entry, next_query = dispatch_request(encounter, viewer, request.POST)
    except UserError as error:
        encounter.refresh_from_db()
        panel = ActionPanel(EncounterPresenter(encounter), viewer, request.POST, request.COOKIES, str(error))
        return HttpResponse(render_fragment("panel/response", panel=panel, entry_view=None), status=422)
    broadcaster.wait_for_push(viewer.campaign.pk)
    panel = ActionPanel(
        EncounterPresenter(writer.encounter, writer.state), viewer, next_query, request.COOKIES
    )
    if entry.kind == LogEntry.Kind.ACTION and not entry.undone:
        panel.can_undo = True  # avoids a query
    has_visible_result = log.has_result(entry) and (viewer.is_gm or entry.public)
    entry_view = build_entry_view(entry, is_gm=viewer.is_gm) if has_visible_result else None
    return HttpResponse(render_fragment("panel/response", panel=panel, entry_view=entry_view))


@require_GET
def list_older_entries(request: HttpRequest, role: ViewerRole, encounter_id: int, ref: str) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id, role)
    entries = log.get_visible_entries(encounter, is_gm=viewer.is_gm)
    page = entries.filter(number__lt=get_object_or_404(entries, public_id=ref).number)[:LOG_PAGE_SIZE]
    combatants = load_state(encounter).combatants
    html = render_fragment(
        "play/older_entries",
        entry_views=[build_entry_view(entry, is_gm=viewer.is_gm, combatants=combatants) for entry in page],
        older_url=get_older_entries_url(encounter, viewer, [entry.public_id for entry in page]),
        rules_url=reverse("reference:rules", args=[viewer.campaign.pk]),
    )
    return HttpResponse(html)


def _render_play_page(
    request: HttpRequest, template: str, renderer: EncounterRenderer, viewer: Viewer
) -> HttpResponse:
    page = renderer.render_page(viewer)
    context: dict[str, object] = {"viewer": viewer, "campaign": viewer.campaign, "page": page}
    context["encounter"] = renderer.encounter
    if renderer.log_tail:
        context["log"] = renderer.log_tail.render_log(page.listing, viewer)
    if renderer.presenter and viewer.role != "screen":
        context["panel"] = panel = ActionPanel(renderer.presenter, viewer, request.GET, request.COOKIES)
        context["overlay"] = panel.map_overlay
    return render(request, template, context)
