"""Viewer roles and their permissions in a campaign."""

from dataclasses import dataclass
from functools import cached_property
from secrets import compare_digest
from typing import Any, Literal

from django.db.models import QuerySet

from combat.campaigns.models import Campaign, Seat
from combat.campaigns.prepared_queries import prepare_query

ViewerRole = Literal["gm", "player", "screen"]


@dataclass(frozen=True, slots=True)
class Viewer:
    campaign: Campaign
    role: ViewerRole
    seat_id: int | None = None
    character_keys: tuple[str, ...] = ()  # of the characters assigned to the seat

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"

    @property
    def can_enter_dice(self) -> bool:
        return self.is_gm or self.campaign.players_type_dice

    def can_command(self, character_key: str) -> bool:
        players_can_act = self.campaign.player_access != Campaign.PlayerAccess.VIEW
        return self.is_gm or (players_can_act and character_key in self.character_keys)

    def can_edit(self, character_key: str) -> bool:
        players_can_edit = self.campaign.player_access == Campaign.PlayerAccess.EDIT
        return self.is_gm or (players_can_edit and character_key in self.character_keys)


class CampaignAccess:
    """Resolves a credential to a `Viewer`, for both HTTP requests and open WebSockets."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def find_viewer(self, role: ViewerRole, credential: str) -> Viewer | None:
        """`credential` is a GM's user id, or the token of a seat or of the shared screen."""
        campaign = self.campaign
        if campaign.deleted_at or not credential:
            return None
        if role == "player":
            return self._viewers_by_seat_token.get(credential)
        if role == "screen":
            is_authorized = compare_digest(credential, campaign.screen_token)
        else:
            is_authorized = credential == str(campaign.owner_id) or credential in self._co_gm_ids
        return Viewer(campaign, role) if is_authorized else None

    @cached_property
    def _viewers_by_seat_token(self) -> dict[str, Viewer]:
        characters_by_seat: dict[tuple[str, int], list[tuple[str, str]]] = {}
        for token, seat_id, name, key, archived, deleted_at in _fetch_seat_rows(self.campaign.pk):
            characters = characters_by_seat.setdefault((token, seat_id), [])
            if key and not (archived or deleted_at):
                characters.append((name, key))
        return {
            token: Viewer(self.campaign, "player", seat_id, tuple(key for _, key in sorted(characters)))
            for (token, seat_id), characters in characters_by_seat.items()
        }

    @cached_property
    def _co_gm_ids(self) -> set[str]:
        return set(map(str, self.campaign.co_gms.values_list("pk", flat=True)))


@prepare_query
def _fetch_seat_rows(campaign_id: int) -> QuerySet[Seat, tuple[Any, ...]]:
    columns = (f"characters__{column}" for column in ("name", "key", "archived", "deleted_at"))
    return Seat.objects.filter(campaign=campaign_id).values_list("token", "pk", *columns)
