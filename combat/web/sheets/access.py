"""Authorisation for character sheets. A player gets a 404 for any character but their own."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.web.access import get_gm_or_player_or_404


def get_character_or_404(
    request: HttpRequest, campaign_id: int, key: str, *, for_edit: bool = False, gm_only: bool = False
) -> tuple[Character, Viewer]:
    viewer = get_gm_or_player_or_404(request, campaign_id)
    if not viewer.is_gm and (gm_only or key not in viewer.character_keys):
        raise Http404
    if for_edit and not viewer.can_edit(key):
        raise PermissionDenied("In this campaign only the GM edits sheets.")
    return get_object_or_404(viewer.campaign.characters.not_deleted(), key=key), viewer


def build_sheet_context(character: Character, viewer: Viewer) -> dict[str, Any]:
    """Return the context of `sheets/base.html`."""
    can_edit = viewer.can_edit(character.key)
    return {"campaign": viewer.campaign, "viewer": viewer, "character": character, "can_edit": can_edit}
