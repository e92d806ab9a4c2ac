"""Loading and saving of encounter state. Names, roles and sheets are stored in the character rows."""

from functools import lru_cache
from typing import Any

import msgspec
from django.db.models import QuerySet

from combat.campaigns.documents import serialize_struct
from combat.campaigns.models import Campaign
from combat.campaigns.prepared_queries import prepare_query
from combat.characters.models import Character
from combat.encounters.models import Encounter
from combat.rules.board import Board
from combat.rules.state import EncounterState

CHARACTER_FIELDS = ("name", "role", "sheet")


def find_encounter(campaign: Campaign, encounter_id: int) -> Encounter | None:
    """Return the encounter of `campaign` with `encounter_id`, even if it is deleted."""
    return _attach_campaign(_fetch_encounters_by_id(campaign.pk, encounter_id), campaign)


def find_current_encounter(campaign: Campaign) -> Encounter | None:
    """Return the running encounter, or else the latest that was started."""
    return _attach_campaign(_fetch_current_encounters(campaign.pk), campaign)


def load_state(encounter: Encounter, *, reopening: bool = False) -> EncounterState:
    """Return the state. A closed encounter uses its own copies of the sheets, unless `reopening` is set."""
    campaign = encounter.campaign
    if not encounter.state:
        return campaign.system.create_state(campaign.house_rules)
    document = encounter.state | {"house_rules": {}}
    if encounter.status != Encounter.Status.CLOSED or reopening:
        stored_combatants = document["combatants"]
        document["combatants"] = {
            key: stored_combatants[key] | dict(zip(CHARACTER_FIELDS, values, strict=True))
            for key, *values in _fetch_character_rows(campaign.pk, list(stored_combatants))
        }
        for queue in ("turn_order", "turn_queue"):
            document[queue] = [key for key in document[queue] if key in document["combatants"]]
    state: EncounterState = msgspec.convert(document, campaign.system.state_type)
    state.house_rules = campaign.house_rules
    return state


def serialize_state(state: EncounterState) -> dict[str, Any]:
    document = serialize_struct(msgspec.structs.replace(state, board=None))
    if state.board:
        document["board"] = _serialize_board(state.board.interned)
    del document["house_rules"]
    if state.status != "closed":
        for combatant in document["combatants"].values():
            for name in CHARACTER_FIELDS:
                del combatant[name]
    return document


def save_characters(campaign_id: int, before: EncounterState, after: EncounterState) -> None:
    for key, combatant in after.combatants.items():
        previous = before.combatants.get(key)
        if previous is None or previous.name != combatant.name or previous.sheet != combatant.sheet:
            row = Character.objects.filter(campaign=campaign_id, key=key)
            row.update(name=combatant.name, sheet_data=serialize_struct(combatant.sheet))


@lru_cache(8)
def _serialize_board(board: Board) -> dict[str, Any]:
    """Cached, because few actions change the board. The result is shared, and must not be modified."""
    return serialize_struct(board)


def _attach_campaign(encounters: list[Encounter], campaign: Campaign) -> Encounter | None:
    """Return the first of `encounters`, if any, with `campaign` as its cached relation."""
    if not encounters:
        return None
    encounters[0].campaign = campaign
    return encounters[0]


@prepare_query
def _fetch_encounters_by_id(campaign_id: int, encounter_id: int) -> QuerySet[Encounter]:
    return Encounter.objects.filter(campaign=campaign_id, pk=encounter_id).order_by()


@prepare_query
def _fetch_current_encounters(campaign_id: int) -> QuerySet[Encounter]:
    return Encounter.objects.filter(campaign=campaign_id).started()[:1]


@prepare_query
def _fetch_character_rows(campaign_id: int, keys: list[str]) -> QuerySet[Character, tuple[Any, ...]]:
    characters = Character.objects.not_deleted().filter(campaign=campaign_id, key__in=keys)
    return characters.order_by("pk").values_list("key", "name", "role", "sheet_data")
