"""Live updates by polling, for networks that block WebSockets."""

import msgspec
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from combat.campaigns.permissions import ViewerRole
from combat.web.live import presence
from combat.web.live.diff import ClientDiffState
from combat.web.live.subscriptions import Subscription, create_renderer


@require_GET
def poll_updates(request: HttpRequest, role: ViewerRole, campaign_id: int) -> HttpResponse:
    subscription, viewer = Subscription.from_request(request, role, campaign_id)
    if viewer.seat_id:
        presence.mark_present([viewer.seat_id])
    update = ClientDiffState(request.GET.get("seen", "")).build_update(
        create_renderer(viewer.campaign, subscription.encounter_id), viewer
    )
    if update is None:
        return HttpResponse(status=204)
    return HttpResponse(msgspec.json.encode(update), content_type="application/json")
