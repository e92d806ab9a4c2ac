"""Armoury and item lookups with permission checks. An unreadable armoury raises `Http404`."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from armoury.models import Armoury, Item
from armoury.permissions import can_edit_armoury
from combat.campaigns.models import Campaign
from combat.web.access import list_seated_campaign_ids

MAX_OFFERED_CAMPAIGNS = 4


def get_readable_armouries(request: HttpRequest) -> QuerySet[Armoury]:
    """Return site armouries, the user's own, and those of campaigns where they are a GM or seated."""
    campaigns = Campaign.objects.not_deleted()
    accessible_campaigns = campaigns.run_by(request.user) | campaigns.filter(
        pk__in=list_seated_campaign_ids(request)
    )
    in_campaigns = Armoury.objects.filter(pk__in=accessible_campaigns.values("armouries"))
    return in_campaigns | Armoury.objects.visible_to(request.user) if request.user.pk else in_campaigns


def get_armoury_or_404(request: HttpRequest, pk: int, *, require_edit: bool = False) -> Armoury:
    armoury = get_object_or_404(get_readable_armouries(request), pk=pk)
    if require_edit and not can_edit_armoury(request, armoury):
        raise PermissionDenied(f"You cannot edit armoury “{armoury}”. Copy it, and edit the copy.")
    return armoury


def get_item_or_404(request: HttpRequest, pk: int, item_pk: int, *, require_edit: bool = False) -> Item:
    return get_object_or_404(get_armoury_or_404(request, pk, require_edit=require_edit).items, pk=item_pk)


def get_campaigns_without_armoury(request: HttpRequest, armoury: Armoury) -> QuerySet[Campaign]:
    """Return the user's latest campaigns that may use `armoury` and do not yet."""
    if not request.user.pk or armoury.owner_id not in (None, request.user.pk):
        return Campaign.objects.none()
    campaigns = Campaign.objects.not_deleted().run_by(request.user).filter(system_key=armoury.system)
    return campaigns.exclude(armouries=armoury).only("name").order_by("-created_at")[:MAX_OFFERED_CAMPAIGNS]
