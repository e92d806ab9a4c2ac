"""Adding an armoury to a campaign from the armoury's page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from armoury.models import Armoury
from combat.campaigns.locks import lock_campaign
from combat.web.access import get_viewer_or_404


@require_POST
def add_armoury(request: HttpRequest, campaign_id: int, pk: int) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    armoury = get_object_or_404(Armoury.objects.visible_to(request.user), pk=pk, system=campaign.system_key)
    with lock_campaign(campaign_id):
        campaign.armouries.add(armoury)
    messages.success(request, f"{campaign} now issues items from {armoury}.")
    return redirect("armoury:browse", pk)
