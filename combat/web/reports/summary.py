"""Per-combatant statistics of an encounter, computed only from the events visible to the viewer."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from combat.encounters import log
from combat.encounters.models import Encounter
from combat.encounters.repository import load_state
from combat.rules.events import DamageEvent, Event, RollEvent, iter_rounds_fired

SIDE_ORDER = ("party", "enemy", "neutral")
# Most entries hold only text events, so the database skips those that mention none of the other tags.
HAS_COUNTED_EVENT = (
    Q(document__contains='"roll"') | Q(document__contains='"damage"') | Q(document__contains='"ammo"')
)


class LuckRating(NamedTuple):
    label: str
    css_class: str


@dataclass(slots=True)
class CombatantSummary:
    name: str = ""
    side: str = ""
    stats_known: bool = True  # whether the viewer could see this combatant's stats in every entry
    shot_count: int = 0
    hit_count: int = 0
    damage_dealt: int = 0
    is_dealt_before_armour: bool = False
    damage_taken: int = 0
    is_taken_before_armour: bool = False
    rounds_fired: int = 0
    roll_count: int = 0
    pass_count: int = 0
    expected_pass_count: float = 0
    variance: float = 0

    @property
    def luck(self) -> LuckRating:
        """The rating of `pass_count`: lucky or unlucky beyond one standard deviation, very beyond two."""
        deviation, standard_deviation = self.pass_count - self.expected_pass_count, math.sqrt(self.variance)
        if abs(deviation) <= standard_deviation + 1e-9:
            return LuckRating("As expected", "")
        label, css_class = ("lucky", "good") if deviation > 0 else ("unlucky", "bad")
        return LuckRating(
            f"Very {label}" if abs(deviation) > 2 * standard_deviation else label.capitalize(), css_class
        )


class EncounterSummary:
    def __init__(self, encounter: Encounter, *, is_gm: bool) -> None:
        entries = log.get_visible_entries(encounter, is_gm=is_gm).filter(undone=False)
        self.is_gm, self.round_count = is_gm, entries.values_list("round", flat=True).first() or 0
        self._summaries: dict[str, CombatantSummary] = {}
        entries = entries.alias(document=Cast("events", TextField())).filter(HAS_COUNTED_EVENT)
        for entry in log.iter_decoded_entries(entries, load_state(encounter).combatants, is_gm=is_gm):
            events, self._participants = log.get_visible_events(entry, is_gm=is_gm)
            for event in events:
                self._add_event(event, events)
            for combatant_id, round_count in iter_rounds_fired(events):
                self._get_summary(combatant_id).rounds_fired += round_count

    @property
    def combatant_summaries(self) -> list[CombatantSummary]:
        return sorted(
            self._summaries.values(), key=lambda summary: (SIDE_ORDER.index(summary.side), summary.name)
        )

    def _add_event(self, event: Event, entry_events: list[Event]) -> None:
        match event:
            case RollEvent():
                summary = self._get_summary(event.combatant_id)
                summary.roll_count, summary.pass_count = (
                    summary.roll_count + 1,
                    summary.pass_count + event.passed,
                )
                summary.expected_pass_count += event.chance
                summary.variance += event.chance * (1 - event.chance)
                if event.is_attack:
                    summary.shot_count, summary.hit_count = (
                        summary.shot_count + 1,
                        summary.hit_count + event.passed,
                    )
                if event.attacker_id:
                    attacker = self._get_summary(event.attacker_id)
                    attacker.shot_count += 1
                    attacker.hit_count += any(isinstance(other, DamageEvent) for other in entry_events)
            case DamageEvent():
                target, attacker, stats_known = (
                    self._get_summary(event.combatant_id),
                    self._get_summary(event.attacker_id),
                    self._are_stats_known(event.combatant_id),
                )
                amount = event.health_lost if stats_known else event.raw_damage
                target.damage_taken, attacker.damage_dealt = (
                    target.damage_taken + amount,
                    attacker.damage_dealt + amount,
                )
                target.is_taken_before_armour |= not stats_known
                attacker.is_dealt_before_armour |= not stats_known

    def _get_summary(self, combatant_id: str) -> CombatantSummary:
        """Return the combatant's summary, or a throwaway one if the viewer cannot see the combatant."""
        participant = self._participants.get(combatant_id)
        if participant is None or (participant.is_secret and not self.is_gm):
            return CombatantSummary()
        summary = self._summaries.setdefault(combatant_id, CombatantSummary())
        summary.name, summary.side, summary.stats_known = (
            participant.name,
            participant.side,
            summary.stats_known and self._are_stats_known(combatant_id),
        )
        return summary

    def _are_stats_known(self, combatant_id: str) -> bool:
        return self.is_gm or self._participants[combatant_id].stats_known
