"""GM views for invitation links, seats and co-GMs."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import Campaign, generate_token
from combat.characters import seat_assignment
from combat.exceptions import UserError
from combat.web.access import get_owned_campaign_or_404, get_viewer_or_404
from combat.web.seats import recovery
from combat.web.seats.links import ADDRESS_COOKIE, Link, build_link, get_address_choices, get_shared_address
from combat.web.seats.screen_codes import get_screen_code

REPLACEABLE_LINKS = {
    "join": ("join_token", "The old join link no longer works. Seated players keep their seats."),
    "screen": ("screen_token", "Screens that used the old link have lost access."),
    "co-gm": ("co_gm_token", "The old co-GM link no longer works."),
}


@dataclass(frozen=True, slots=True)
class SeatView:
    seat_id: int
    characters: dict[str, str]  # names by key
    is_connected: bool
    transfer_link: Link | None


@require_safe
def show_invitation(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    is_owner = campaign.owner_id == request.user.pk
    context = _build_seat_list_context(request, campaign) | {
        "address_choices": get_address_choices(request),
        "listens_on_lan": bool(settings.LAN_PORT),
        "short_screen_link": build_link(request, "seats:screen", get_screen_code(campaign)),
        "running_encounter": campaign.encounters.running().only("name", "campaign").first(),
        "join_link": build_link(request, "seats:join", campaign.join_token),
        "screen_link": build_link(request, "seats:screen", campaign.screen_token),
        "co_gm_link": build_link(request, "seats:co_gm", campaign.co_gm_token) if is_owner else None,
        "co_gms": campaign.co_gms.order_by("username"),
    }
    return render(request, "seats/invite.html", context)


@require_safe
def list_players(request: HttpRequest, campaign_id: int) -> HttpResponse:
    """Polling endpoint. Return 204 if the list is unchanged, so that an open menu is not replaced."""
    context = _build_seat_list_context(request, get_viewer_or_404(request, campaign_id).campaign)
    if request.GET.get("address", context["address"]) != context["address"]:
        return HttpResponseClientRefresh()  # every link and QR code on the page is out of date
    if request.GET.get("shown") == context["content_hash"]:
        return HttpResponse(status=204)
    return render(request, "seats/players.html", context)


@require_POST
def select_address(request: HttpRequest, campaign_id: int) -> HttpResponse:
    """Store the choice in a cookie, which applies to all campaigns and outlasts a sign-out."""
    get_viewer_or_404(request, campaign_id)
    response, address = redirect("seats:invite", campaign_id), request.POST.get("address", "")
    if address in get_address_choices(request):
        response.set_cookie(
            ADDRESS_COOKIE, address, max_age=settings.SESSION_COOKIE_AGE, httponly=True, samesite="Lax"
        )
    else:
        messages.error(request, f"This computer does not have the address “{address[:60]}” now.")
    return response


@require_POST
def free_seat(request: HttpRequest, campaign_id: int, seat_id: int) -> HttpResponse:
    return _apply_seat_change(request, campaign_id, seat_assignment.delete_seat, seat_id)


@require_POST
def transfer_seat(request: HttpRequest, campaign_id: int, seat_id: int) -> HttpResponse:
    return _apply_seat_change(request, campaign_id, seat_assignment.start_transfer, seat_id)


@require_POST
def assign_character(request: HttpRequest, campaign_id: int, seat_id: int) -> HttpResponse:
    return _apply_seat_change(
        request, campaign_id, seat_assignment.assign_character, seat_id, request.POST.get("character", "")
    )


@require_POST
def unassign_character(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    return _apply_seat_change(request, campaign_id, seat_assignment.unassign_character, key)


@require_POST
def replace_link(request: HttpRequest, campaign_id: int, which: str) -> HttpResponse:
    if which not in REPLACEABLE_LINKS:
        raise Http404
    if which == "co-gm":
        get_owned_campaign_or_404(request, campaign_id)
    field, message = REPLACEABLE_LINKS[which]
    response = _apply_seat_change(request, campaign_id, _replace_token, field)
    messages.success(request, message)
    return response


@require_POST
def remove_co_gm(request: HttpRequest, campaign_id: int, user_id: int) -> HttpResponse:
    campaign = get_owned_campaign_or_404(request, campaign_id)
    with lock_campaign(campaign_id):
        campaign.co_gms.remove(user_id)
        publish_change(campaign_id)
    messages.success(request, "Removed. They have seen the other links on this page, which you can replace.")
    return redirect("seats:invite", campaign_id)


def _apply_seat_change(
    request: HttpRequest, campaign_id: int, change: Callable[..., None], *args: object
) -> HttpResponse:
    try:
        change(get_viewer_or_404(request, campaign_id).campaign, *args)
    except UserError as error:
        messages.error(request, str(error))
    return redirect("seats:invite", campaign_id)


def _replace_token(campaign: Campaign, field: str) -> None:
    with lock_campaign(campaign.pk):
        Campaign.objects.filter(pk=campaign.pk).update(**{field: generate_token()})
        if field == "join_token":
            recovery.get_pending_requests(campaign).delete()
        publish_change(campaign.pk)


def _build_seat_list_context(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    characters, now = list(seat_assignment.get_playable_characters(campaign)), timezone.now()
    seat_views = [
        SeatView(
            seat.pk,
            {character.key: character.name for character in characters if character.seat_id == seat.pk},
            bool(seat.connected_until and seat.connected_until > now),
            build_link(request, "seats:accept_transfer", token)
            if (token := seat_assignment.get_transfer_token(seat))
            else None,
        )
        for seat in campaign.seats.order_by("pk")
    ]
    unseated_characters = {
        character.key: character.name for character in characters if character.seat_id is None
    }
    content_hash = hashlib.sha256(repr((seat_views, unseated_characters)).encode()).hexdigest()[:16]
    return {
        "campaign": campaign,
        "seats": seat_views,
        "unseated_characters": unseated_characters,
        "content_hash": content_hash,
        "address": get_shared_address(request) or "",
    }
