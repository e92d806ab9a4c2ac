"""The credential of a live connection, and the encounter that it receives updates for."""

import re
from dataclasses import dataclass, field

from django.http import Http404, HttpRequest

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer, ViewerRole
from combat.encounters.repository import find_encounter
from combat.encounters.writer import CommitResult
from combat.web.access import get_credential, get_viewer_or_404
from combat.web.live.rendering import EncounterRenderer


@dataclass(frozen=True, slots=True)
class Subscription:
    campaign_id: int
    role: ViewerRole
    credential: str
    session_key: str
    seat_id: int | None
    encounter_id: int | None  # set only for a GM; None means the campaign's current encounter
    password_hash: str = field(repr=False)  # a GM's, at the handshake

    @classmethod
    def from_request(
        cls, request: HttpRequest, role: ViewerRole, campaign_id: int
    ) -> tuple[Subscription, Viewer]:
        """Raise `Http404` unless `request` has `role` in the campaign."""
        viewer = get_viewer_or_404(request, campaign_id, role)
        encounter_parameter = request.GET.get("encounter", "") if viewer.is_gm else ""
        if not re.fullmatch("[0-9]{0,15}", encounter_parameter):
            raise Http404
        credential, session_key = (
            get_credential(request, campaign_id, role),
            request.session.session_key or "",
        )
        password_hash = request.user.password if viewer.is_gm and request.user.is_authenticated else ""
        encounter_id = int(encounter_parameter) if encounter_parameter else None
        return cls(
            campaign_id, role, credential, session_key, viewer.seat_id, encounter_id, password_hash
        ), viewer


def create_renderer(
    campaign: Campaign, encounter_id: int | None, commit_result: CommitResult | None = None
) -> EncounterRenderer:
    if encounter_id is None:
        return EncounterRenderer.for_current_encounter(campaign, commit_result)
    encounter = find_encounter(campaign, encounter_id)
    if not encounter or encounter.deleted_at:
        raise Http404
    return EncounterRenderer(campaign, encounter, commit_result)
