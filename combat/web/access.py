"""Helpers that fetch an object and authorise the request. An unauthorised request gets a 404."""

from typing import get_args

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import register_converter
from django.urls.converters import StringConverter

from combat.campaigns.models import Campaign, Seat
from combat.campaigns.permissions import CampaignAccess, Viewer, ViewerRole
from combat.campaigns.prepared_queries import prepare_query
from combat.encounters.models import Encounter

# Session keys, each holding {campaign_id: token}. Replacing a token in the database revokes access.
SEATS_SESSION_KEY = "seats"
SCREENS_SESSION_KEY = "screens"


def get_viewer_or_404(request: HttpRequest, campaign_id: int, role: ViewerRole = "gm") -> Viewer:
    return _authorize_viewer(
        request, get_object_or_404(Campaign.objects.select_related("owner"), pk=campaign_id), role
    )


def get_owned_campaign_or_404(request: HttpRequest, campaign_id: int) -> Campaign:
    """Return the campaign to its owner. Raise `PermissionDenied` for a co-GM."""
    campaign = get_viewer_or_404(request, campaign_id).campaign
    if campaign.owner_id != request.user.pk:
        raise PermissionDenied("Only the campaign’s owner can do that.")
    return campaign


def get_gm_or_player_or_404(request: HttpRequest, campaign_id: int) -> Viewer:
    """Return the request's GM viewer if it has one, and otherwise its player viewer."""
    try:
        return get_viewer_or_404(request, campaign_id, "gm")
    except Http404:
        return get_viewer_or_404(request, campaign_id, "player")


def get_encounter_or_404(
    request: HttpRequest, encounter_id: int, role: ViewerRole = "gm"
) -> tuple[Encounter, Viewer]:
    """Return the encounter and its viewer. Only a GM can access an encounter that has not started."""
    encounter = next(iter(_fetch_encounters_with_owner(encounter_id)), None)
    if (
        not encounter
        or encounter.deleted_at
        or (role != "gm" and encounter.status == Encounter.Status.PREPARING)
    ):
        raise Http404
    return encounter, _authorize_viewer(request, encounter.campaign, role)


def list_seated_campaign_ids(request: HttpRequest) -> list[int]:
    """Return the ids of the campaigns in which `request.session` holds a seat."""
    seats = Seat.objects.filter(
        token__in=request.session.get(SEATS_SESSION_KEY, {}).values(), campaign__deleted_at=None
    )
    return list(seats.values_list("campaign", flat=True))


def get_credential(request: HttpRequest, campaign_id: int, role: ViewerRole) -> str:
    """Return the user id for a GM, or the session's seat or screen token. Empty if there is none."""
    if role == "gm":
        return str(request.user.pk or "")
    return get_session_token(
        request, SEATS_SESSION_KEY if role == "player" else SCREENS_SESSION_KEY, campaign_id
    )


def get_session_token(request: HttpRequest, session_key: str, campaign_id: int) -> str:
    return str(request.session.get(session_key, {}).get(str(campaign_id), ""))


def store_session_token(request: HttpRequest, session_key: str, campaign_id: int, token: str) -> None:
    request.session[session_key] = request.session.get(session_key, {}) | {str(campaign_id): token}


@prepare_query
def _fetch_encounters_with_owner(encounter_id: int) -> QuerySet[Encounter]:
    return Encounter.objects.select_related("campaign__owner").filter(pk=encounter_id).order_by()


def _authorize_viewer(request: HttpRequest, campaign: Campaign, role: ViewerRole) -> Viewer:
    if viewer := CampaignAccess(campaign).find_viewer(role, get_credential(request, campaign.pk, role)):
        campaign.owner.record_use(is_interaction=request.method == "POST" or role == "player")
        return viewer
    raise Http404


class RoleConverter(StringConverter):
    regex = "|".join(get_args(ViewerRole))


register_converter(RoleConverter, "role")
