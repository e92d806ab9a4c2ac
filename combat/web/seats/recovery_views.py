"""The GM's endpoints for seat requests, which `static/js/seat-requests.js` calls."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from combat.characters import seat_assignment
from combat.exceptions import UserError
from combat.web.access import get_viewer_or_404
from combat.web.seats import recovery


@never_cache
@require_safe
def list_requests(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    seat_requests = list(recovery.get_pending_requests(campaign).select_related("seat"))
    if not seat_requests:
        return HttpResponse(status=204)
    characters = list(seat_assignment.get_playable_characters(campaign))
    rows = [
        (seat_request, [character for character in characters if character.seat_id == seat_request.seat_id])
        for seat_request in seat_requests
    ]
    context = {"campaign": campaign, "rows": rows, "now": timezone.now()}
    return render(request, "seats/request_list.html", context)


@require_POST
def approve_request(request: HttpRequest, campaign_id: int, request_id: int) -> HttpResponse:
    try:
        recovery.approve_request(get_viewer_or_404(request, campaign_id).campaign, request_id)
    except UserError as error:
        return HttpResponse(str(error), content_type="text/plain; charset=utf-8", status=422)
    return HttpResponse("Approved.", content_type="text/plain")


@require_POST
def decline_request(request: HttpRequest, campaign_id: int, request_id: int) -> HttpResponse:
    recovery.decline_request(get_viewer_or_404(request, campaign_id).campaign, request_id)
    return HttpResponse("Declined.", content_type="text/plain")
