"""Views behind the invitation links. Chat apps prefetch links, so a GET changes only the session."""

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db.models import Prefetch, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import Campaign, Seat, generate_token
from combat.characters import seat_assignment
from combat.characters.models import Character
from combat.exceptions import UserError
from combat.web.access import (
    SCREENS_SESSION_KEY,
    SEATS_SESSION_KEY,
    get_session_token,
    get_viewer_or_404,
    store_session_token,
)
from combat.web.seats import recovery
from combat.web.seats.screen_codes import find_campaign_by_code


def join_campaign(request: HttpRequest, token: str) -> HttpResponse:
    campaign = get_object_or_404(Campaign.objects.not_deleted(), join_token=token)
    is_choosing = request.method == "POST" or "requested" in request.GET
    if not is_choosing and _get_session_characters(request, campaign).exists():
        return redirect("play:phone", campaign.pk)
    return _choose_character(request, campaign)


def claim_another_character(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return _choose_character(request, get_viewer_or_404(request, campaign_id, "player").campaign)


def accept_transfer(request: HttpRequest, token: str) -> HttpResponse:
    """Transfer the seat identified by `token` to this session on POST."""
    seats = Seat.objects.filter(campaign__deleted_at=None).select_related("campaign")
    seat = get_object_or_404(seats, token__in=[seat_assignment.TRANSFER_PREFIX + token, token])
    session_token = _get_or_create_seat_token(request, seat.campaign)
    if seat.token == session_token:
        return redirect("play:phone", seat.campaign_id)
    if seat_assignment.get_transfer_token(seat) != token:
        raise Http404
    if request.method != "POST":
        characters = seat_assignment.get_playable_characters(seat.campaign).filter(seat=seat)
        return render(request, "seats/transfer.html", {"campaign": seat.campaign, "characters": characters})
    try:
        store_session_token(
            request, SEATS_SESSION_KEY, seat.campaign_id, seat_assignment.finish_transfer(seat, session_token)
        )
    except UserError as error:
        raise Http404 from error
    return redirect("play:phone", seat.campaign_id)


@require_safe
def open_screen(request: HttpRequest, token: str) -> HttpResponse:
    campaigns = Campaign.objects.not_deleted()
    campaign = find_campaign_by_code(token) or get_object_or_404(campaigns, screen_token=token)
    store_session_token(request, SCREENS_SESSION_KEY, campaign.pk, campaign.screen_token)
    return redirect("play:screen", campaign.pk)


def accept_co_gm_invitation(request: HttpRequest, token: str) -> HttpResponse:
    campaigns = Campaign.objects.not_deleted().filter(co_gm_token=token)
    campaign, user = get_object_or_404(campaigns), request.user
    if not user.is_authenticated or user.is_guest:
        return redirect_to_login(request.path)
    if campaigns.run_by(user).exists():
        messages.info(request, "You run this campaign already. The link is still valid for someone else.")
        return redirect(campaign)
    if request.method != "POST":
        return render(request, "seats/co_gm.html", {"campaign": campaign})
    with lock_campaign(campaign.pk):
        # The link grants full GM access, so its token is single-use.
        if not campaigns.update(co_gm_token=generate_token()):
            raise Http404
        campaign.co_gms.add(user)
        publish_change(campaign.pk)
    return redirect(campaign)


def get_session_seats(request: HttpRequest) -> QuerySet[Seat]:
    """Return the seats of `request.session`, with their campaigns and characters prefetched."""
    seats = Seat.objects.filter(
        token__in=request.session.get(SEATS_SESSION_KEY, {}).values(), campaign__deleted_at=None
    )
    characters = Prefetch("characters", Character.objects.in_play().defer("sheet_data"))
    return seats.select_related("campaign").prefetch_related(characters).order_by("-pk")


def _choose_character(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    token, error_message = _get_or_create_seat_token(request, campaign), ""
    own_characters = _get_session_characters(request, campaign)
    if request.method == "POST":
        try:
            if key := request.POST.get("requested"):
                recovery.request_seat(campaign, token, key)
                return redirect(f"{request.path}?requested={key}")
            recovery.claim_character(campaign, token, request.POST.get("character", ""))
        except UserError as error:
            error_message = str(error)
        else:
            return redirect("play:phone", campaign.pk)
    elif key := request.GET.get("requested"):
        # The request is read first: an approval between the two queries must not look like a decline.
        if seat_request := recovery.get_pending_requests(campaign).filter(token=token).first():
            characters = seat_assignment.get_playable_characters(campaign).filter(seat=seat_request.seat_id)
            pending_context = {"campaign": campaign, "seat_request": seat_request, "characters": characters}
            return render(request, "seats/request_pending.html", pending_context, status=202)
        if any(character.key == key for character in own_characters):
            return redirect("play:phone", campaign.pk)
        error_message = "The GM declined your request, or it expired."
    context = {
        "campaign": campaign,
        "unseated_characters": seat_assignment.get_unseated_characters(campaign),
        "seated_characters": seat_assignment.get_playable_characters(campaign)
        .exclude(seat=None)
        .exclude(seat__token=token),
        "own_characters": own_characters,
        "error": error_message,
    }
    return render(request, "seats/join.html", context, status=422 if request.method == "POST" else 200)


def _get_session_characters(request: HttpRequest, campaign: Campaign) -> QuerySet[Character]:
    return seat_assignment.get_playable_characters(campaign).filter(
        seat__token=get_session_token(request, SEATS_SESSION_KEY, campaign.pk)
    )


def _get_or_create_seat_token(request: HttpRequest, campaign: Campaign) -> str:
    """Create the token on GET, because a double submit discards the first POST's cookie."""
    if not get_session_token(request, SEATS_SESSION_KEY, campaign.pk):
        store_session_token(request, SEATS_SESSION_KEY, campaign.pk, generate_token())
    return get_session_token(request, SEATS_SESSION_KEY, campaign.pk)
