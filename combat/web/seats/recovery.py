"""Seat recovery: a browser that lost its cookie requests its seat, and a GM approves or declines."""

from combat.campaigns.locks import lock_campaign
from combat.campaigns.models import Campaign
from combat.characters import seat_assignment
from combat.exceptions import UserError
from combat.web.models import SeatRequest, SeatRequestQuerySet

MAXIMUM_REQUESTS_PER_SEAT = 3


def get_pending_requests(campaign: Campaign) -> SeatRequestQuerySet:
    return SeatRequest.objects.pending().filter(seat__campaign=campaign).order_by("pk")


def request_seat(campaign: Campaign, token: str, character_key: str) -> None:
    """Request the seat of `character_key` for `token`, replacing any other request with that token.

    A character that has become free is assigned at once.
    """
    with lock_campaign(campaign.pk):
        seat = seat_assignment.get_character(campaign, character_key).seat
        if seat is None or seat.token == token:
            claim_character(campaign, token, character_key)
            return
        pending_requests = get_pending_requests(campaign)
        if pending_requests.filter(seat=seat, token=token).exists():
            return
        if pending_requests.filter(seat=seat).count() >= MAXIMUM_REQUESTS_PER_SEAT:
            raise UserError(
                f"That seat has {MAXIMUM_REQUESTS_PER_SEAT} pending requests, which is the maximum. "
                "Ask the GM to decline them."
            )
        seat.requests.exclude(pk__in=pending_requests).delete()
        SeatRequest.objects.filter(token=token).delete()
        seat.requests.create(token=token)


def claim_character(campaign: Campaign, token: str, character_key: str) -> None:
    """Assign a free character to `token`, and cancel that token's request."""
    with lock_campaign(campaign.pk):
        seat_assignment.claim_character(campaign, token, character_key)
        SeatRequest.objects.filter(token=token).delete()


def approve_request(campaign: Campaign, request_id: int) -> None:
    """Transfer the seat to the requester, and decline every other request for it."""
    with lock_campaign(campaign.pk):
        seat_request = get_pending_requests(campaign).filter(pk=request_id).first()
        if seat_request is None:
            raise UserError("This request was already answered, was cancelled or has expired.")
        seat_assignment.transfer_seat(campaign, seat_request.seat_id, seat_request.token)
        SeatRequest.objects.filter(seat=seat_request.seat_id).delete()


def decline_request(campaign: Campaign, request_id: int) -> None:
    with lock_campaign(campaign.pk):
        get_pending_requests(campaign).filter(pk=request_id).delete()
