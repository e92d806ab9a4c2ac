"""A hash of the inputs of a viewer's panel. The page fetches the panel again when it changes."""

import zlib
from functools import lru_cache

import msgspec

from combat.campaigns.permissions import Viewer
from combat.encounters.pending_rolls import get_pending_commands
from combat.rules.board import Board
from combat.web.presenters.encounter import (
    EncounterPresenter,
    find_commandable_combatant,
    list_answerable_prompts,
)

IDLE_HASH = "idle"


def compute_panel_hash(presenter: EncounterPresenter, viewer: Viewer) -> str:
    """For a player, hash the player view: the encounter's version would reveal secret actions."""
    encounter, campaign, state = presenter.encounter, viewer.campaign, presenter.get_state(viewer)
    if viewer.is_gm:
        inputs: object = encounter.version, campaign.house_rules_data
    elif find_commandable_combatant(state, viewer) or list_answerable_prompts(state, viewer):
        settings = campaign.players_type_dice, campaign.players_see_best_option
        requests = {key: pending.request for key, pending in get_pending_commands(encounter, viewer).items()}
        board_hash = state.board and _compute_board_hash(state.board.interned)
        inputs = msgspec.structs.replace(state, board=None), board_hash, requests, settings
    else:
        return f"{IDLE_HASH} {state.status}"
    return f"{zlib.crc32(msgspec.msgpack.encode(inputs, order='deterministic')):x}"


@lru_cache(64)
def _compute_board_hash(board: Board) -> int:
    return zlib.crc32(msgspec.msgpack.encode(board))
