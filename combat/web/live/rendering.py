"""Renders one viewer's page as HTML fragments keyed by element id."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from django.utils.safestring import SafeString

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.encounters.repository import find_current_encounter, load_state
from combat.encounters.writer import CommitResult
from combat.web.fragments import FragmentCollection, render_fragment
from combat.web.live.log_tail import LogListing, LogTail
from combat.web.presenters.encounter import EncounterPresenter, TurnOrderRow, TurnView
from combat.web.presenters.log import build_entry_view
from combat.web.presenters.map_fragments import MapPresenter
from combat.web.presenters.panel_hash import IDLE_HASH, compute_panel_hash


@dataclass(frozen=True, slots=True)
class RenderedPage:
    layout: str  # the client reloads the page when this changes
    panel_hash: str
    fragments: dict[str, str]
    map_fragments: dict[str, str]
    listing: LogListing

    @property
    def digest(self) -> str:
        entries = (f"{public_id}{undone}" for public_id, undone in self.listing.recent + self.listing.revised)
        contents = (
            self.layout,
            self.panel_hash,
            *self.fragments.values(),
            *self.map_fragments.values(),
            *entries,
        )
        return f"{zlib.crc32(''.join(contents).encode()):x}"


class EncounterRenderer:
    """Renders one encounter for any number of viewers, and caches the fragments that they share."""

    def __init__(
        self, campaign: Campaign, encounter: Encounter | None, commit_result: CommitResult | None = None
    ) -> None:
        entry, state = (
            commit_result
            if commit_result and encounter and commit_result.is_latest_for(encounter)
            else (None, None)
        )
        self.campaign = campaign
        self.encounter = encounter
        state = state or (load_state(encounter) if encounter else None)
        self.presenter = EncounterPresenter(encounter, state) if encounter else None
        self.log_tail = LogTail(encounter, state.combatants, entry) if encounter and state else None
        self._shared_by_role: dict[bool, tuple[dict[str, str], MapPresenter, LogListing]] = {}

    @classmethod
    def for_current_encounter(cls, campaign: Campaign, commit_result: CommitResult | None = None) -> Self:
        """Return a renderer for the running encounter, or else the latest that was started."""
        return cls(campaign, find_current_encounter(campaign), commit_result)

    def render_page(self, viewer: Viewer) -> RenderedPage:
        sheets: dict[str, str] = (
            {"sheets": self._render_player_sheets(viewer)} if viewer.role == "player" else {}
        )
        if not (self.presenter and self.log_tail):
            return RenderedPage("", IDLE_HASH, sheets, {}, LogListing([], []))
        if viewer.is_gm not in self._shared_by_role:
            self._shared_by_role[viewer.is_gm] = _render_shared_fragments(
                self.presenter, self.log_tail, viewer
            )
        shared_fragments, map_presenter, listing = self._shared_by_role[viewer.is_gm]
        fragments = {
            "turn": _render_turn(self.presenter.build_turn_view(viewer)),
            **shared_fragments,
            **sheets,
        }
        map_fragments = map_presenter.render_fragments(viewer)
        layout = f"{self.presenter.encounter.pk} {bool(map_fragments)}"
        return RenderedPage(
            layout, compute_panel_hash(self.presenter, viewer), fragments, map_fragments, listing
        )

    def _render_player_sheets(self, viewer: Viewer) -> SafeString:
        state = self.presenter.get_state(viewer) if self.presenter else None
        if state and state.status == "running" and state.combatants.keys() >= set(viewer.character_keys):
            sheets = [
                (combatant.id, combatant.name, combatant.sheet)
                for combatant in map(state.get_combatant, viewer.character_keys)
            ]
        else:
            characters = self.campaign.characters.filter(key__in=viewer.character_keys)
            sheets = [(character.key, character.name, character.sheet) for character in characters]
        house_rules = self.campaign.house_rules
        sheet_views = tuple(
            (character_key, name, sheet.build_view(house_rules), viewer.can_edit(character_key))
            for character_key, name, sheet in sheets
        )
        return _render_sheets(self.campaign.pk, sheet_views)


def _render_shared_fragments(
    presenter: EncounterPresenter, log_tail: LogTail, viewer: Viewer
) -> tuple[dict[str, str], MapPresenter, LogListing]:
    is_gm = viewer.is_gm
    listing = log_tail.build_listing(is_gm=is_gm)
    latest_entry = log_tail.find_latest_result(listing)
    rows: dict[str, str] = {f"row-{row.id}": _render_row(row, is_gm) for row in presenter.list_rows(viewer)}
    fragments: dict[str, str] = {
        "order": FragmentCollection('<ol id="order">', rows, "</ol>"),
        "result": render_fragment(
            "play/result",
            entry_view=latest_entry and build_entry_view(latest_entry, is_gm=is_gm),
            rules_url=log_tail.rules_url,
        ),
    }
    return fragments, MapPresenter(presenter.get_state(viewer), latest_entry, is_gm=is_gm), listing


# Cached, because an action leaves most fragments unchanged.
@lru_cache(4096)
def _render_row(row: TurnOrderRow, is_gm: bool) -> SafeString:
    return render_fragment("play/row", row=row, is_gm=is_gm)


@lru_cache(1024)
def _render_turn(turn: TurnView) -> SafeString:
    return render_fragment("play/turn", turn=turn)


@lru_cache(128)
def _render_sheets(campaign_id: int, sheet_views: tuple[object, ...]) -> SafeString:
    return render_fragment("play/sheets", campaign_id=campaign_id, sheet_views=sheet_views)
