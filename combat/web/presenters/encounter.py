"""View models of an encounter. Each copies only the values that its viewer may see."""

from dataclasses import dataclass
from functools import cached_property

from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.rules.player_view import build_player_view
from combat.rules.sheet_view import Gauge, SheetView
from combat.rules.state import Combatant, EncounterState, Prompt


@dataclass(frozen=True, slots=True)
class TurnOrderRow:
    id: str
    name: str
    side: str
    health: Gauge
    statuses: tuple[str, ...]
    is_active: bool
    is_down: bool


@dataclass(frozen=True, slots=True)
class TurnView:
    round: int
    is_closed: bool
    active_name: str
    side: str
    is_own_turn: bool
    waiting_for: str
    has_own_prompt: bool


class EncounterPresenter:
    """Loads an encounter's state once, and builds view models from it for any viewer."""

    def __init__(self, encounter: Encounter, state: EncounterState | None = None) -> None:
        self.encounter = encounter
        self._state = state or load_state(encounter)

    @cached_property
    def _player_view(self) -> EncounterState:
        return build_player_view(self.encounter.campaign.system, self._state)

    def get_state(self, viewer: Viewer) -> EncounterState:
        return self._state if viewer.is_gm else self._player_view

    def list_rows(self, viewer: Viewer) -> tuple[TurnOrderRow, ...]:
        state = self.get_state(viewer)
        return tuple(
            build_turn_order_row(state, combatant, is_gm=viewer.is_gm)
            for combatant in state.list_combatants()
        )

    def build_turn_view(self, viewer: Viewer) -> TurnView:
        state = self.get_state(viewer)
        active_combatant, prompts = state.active_combatant, state.list_open_prompts()
        prompted_names = (
            "the GM" if prompt.for_gm else state.get_combatant(prompt.combatant_id).name for prompt in prompts
        )
        return TurnView(
            round=state.round,
            is_closed=state.status == "closed",
            active_name=active_combatant.name if active_combatant else "",
            side=active_combatant.side if active_combatant else "",
            is_own_turn=bool(active_combatant and active_combatant.id in viewer.character_keys),
            waiting_for=", ".join(dict.fromkeys(prompted_names)),
            has_own_prompt=any(prompt.combatant_id in viewer.character_keys for prompt in prompts),
        )

    def build_sheet_view(self, viewer: Viewer, combatant_id: str) -> SheetView | None:
        """Return the combatant's sheet, or None unless `viewer` is a GM or its player."""
        state = self.get_state(viewer)
        combatant = state.combatants.get(combatant_id)
        return (
            combatant.sheet.build_view(state.house_rules)
            if combatant and (viewer.is_gm or combatant_id in viewer.character_keys)
            else None
        )


def build_turn_order_row(state: EncounterState, combatant: Combatant, *, is_gm: bool) -> TurnOrderRow:
    sheet, are_stats_known = combatant.sheet, is_gm or combatant.stats_known
    status_flags = {
        "hidden": combatant.hidden,
        "not yet seen": combatant.is_secret and not combatant.hidden,
        "out of sight": combatant.out_of_sight and not combatant.is_secret and combatant.side != "party",
        "surprised": combatant.surprised,
        "in cover": combatant.cover,
        sheet.conditions: sheet.conditions,
    }
    statuses = (
        *(status for status, is_set in status_flags.items() if is_set),
        *combatant.list_statuses(state),
    )
    health_text = (
        f"{sheet.health}/{sheet.max_health}"
        if are_stats_known and combatant.in_action
        else sheet.health_label
    )
    return TurnOrderRow(
        id=combatant.id,
        name=combatant.name,
        side=combatant.side,
        health=Gauge(sheet.health, sheet.max_health, health_text),
        statuses=statuses if combatant.in_action else statuses[: combatant.hidden],
        is_active=state.turn_queue[:1] == [combatant.id],
        is_down=not combatant.in_action,
    )


def find_commandable_combatant(state: EncounterState, viewer: Viewer) -> Combatant | None:
    active_combatant: Combatant | None = state.active_combatant
    return active_combatant if active_combatant and viewer.can_command(active_combatant.id) else None


def list_answerable_prompts(state: EncounterState, viewer: Viewer) -> list[Prompt]:
    return [prompt for prompt in state.list_open_prompts() if viewer.can_command(prompt.combatant_id)]
