"""Deleting campaigns, characters and encounters, and the trash from which they are restored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST, require_safe

from combat.campaigns.models import Campaign
from combat.characters.models import Character
from combat.encounters.models import Encounter
from combat.exceptions import UserError
from combat.services import trash
from combat.web.access import get_encounter_or_404, get_owned_campaign_or_404, get_viewer_or_404


@dataclass(frozen=True, slots=True)
class TrashItem:
    kind: str
    instance: trash.Deletable
    purged_at: datetime


def delete_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    warning = "Its characters, maps and encounters go with it, and its players are shut out."
    return _handle_deletion(
        request, get_owned_campaign_or_404(request, campaign_id), warning, reverse("campaigns:list")
    )


def delete_character(request: HttpRequest, campaign_id: int, key: str) -> HttpResponse:
    campaign = get_viewer_or_404(request, campaign_id).campaign
    character = get_object_or_404(campaign.characters.not_deleted(), key=key)
    warning = "If they are in the running fight, they leave it. Logs keep what they did."
    return _handle_deletion(request, character, warning, campaign.get_absolute_url())


def delete_encounter(request: HttpRequest, encounter_id: int) -> HttpResponse:
    encounter, viewer = get_encounter_or_404(request, encounter_id)
    warning = "Its log goes with it. Characters keep their wounds and their spent ammunition."
    return _handle_deletion(request, encounter, warning, viewer.campaign.get_absolute_url())


@require_safe
@login_required
def show_trash(request: HttpRequest) -> HttpResponse:
    deleted = [
        TrashItem(kind, instance, instance.deleted_at + trash.RETENTION)
        for kind, queryset in _get_querysets_by_kind(request).items()
        for instance in trash.filter_restorable(queryset)
    ]
    deleted.sort(key=lambda item: item.purged_at, reverse=True)
    return render(request, "trash/list.html", {"deleted": deleted, "days": trash.RETENTION.days})


@require_POST
def restore_item(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    queryset = _get_querysets_by_kind(request).get(kind)
    if queryset is None:
        raise Http404
    instance = get_object_or_404(queryset.filter(deleted_at=None) | trash.filter_restorable(queryset), pk=pk)
    try:
        if instance.deleted_at:  # Another tab may have restored it.
            trash.restore_from_trash(instance)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("trash:list")
    messages.success(request, f"Restored “{instance}”.")
    return redirect(getattr(instance, "campaign", instance))


def _handle_deletion(
    request: HttpRequest, instance: trash.Deletable, warning: str, next_url: str
) -> HttpResponse:
    days = trash.RETENTION.days
    if request.method != "POST":
        return render(request, "trash/delete.html", {"instance": instance, "warning": warning, "days": days})
    trash.move_to_trash(instance)
    notice = 'Deleted “{}”. For {} days you can restore it from <a href="{}">the trash</a>.'
    messages.success(request, format_html(notice, instance, days, reverse("trash:list")))
    return redirect(next_url)


def _get_querysets_by_kind(request: HttpRequest) -> dict[str, QuerySet[Any]]:
    """Return the rows that the user may restore once deleted. A deleted campaign's rows are excluded."""
    campaigns = Campaign.objects.run_by(request.user)
    characters = Character.objects.filter(campaign__in=campaigns.not_deleted()).select_related("campaign")
    encounters = Encounter.objects.filter(campaign__in=campaigns.not_deleted()).select_related("campaign")
    return {
        "campaign": campaigns.filter(owner=request.user.pk or 0),
        "character": characters.defer("sheet_data"),
        "encounter": encounters.defer("state"),
    }
