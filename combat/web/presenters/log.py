"""View models of log entries."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from combat.encounters.log import (
    UNKNOWN_PARTICIPANT,
    DecodedEntry,
    Participant,
    get_visible_events,
    renumber_participants,
)
from combat.encounters.models import LogEntry
from combat.rules.dice import Roll
from combat.rules.events import AmmoEvent, DamageEvent, Event, Modifier, RollEvent, TextEvent
from combat.rules.state import Combatant

DAMAGE_UNIT = "damage"

RAW_DAMAGE_UNIT = "before armour"

SECRET_COMBATANT_NAME = "someone unseen"


class LogLineView(Struct, frozen=True):
    """One event of a log entry, redacted for its viewer. Templates never receive the events."""

    kind: Literal["text", "roll", "damage", "ammo"]
    text: str
    result: str = ""
    detail: str = ""
    passed: bool = False
    is_attack: bool = False
    is_headline: bool = False
    location: str = ""
    amount: int = 0
    unit: str = ""
    rolls: tuple[Roll, ...] = ()
    breakdown: tuple[Modifier, ...] = ()
    is_incidental: bool = False


class LogEntryView(Struct, frozen=True):
    public_id: str
    round: int
    side: str
    undone: bool
    is_private: bool
    lines: list[LogLineView]

    @property
    def actions(self) -> list[tuple[str, str]]:
        """(headline, outcome) pairs. There are several if overwatch interrupted another attack."""
        groups: list[list[LogLineView]] = [[]]
        for line in self.lines:
            if line.is_headline and line.is_incidental and any(other.is_headline for other in groups[-1]):
                groups.append([])
            groups[-1].append(line)
        return [(_find_headline_line(lines).text, _format_outcome(lines)) for lines in groups]

    @property
    def headline(self) -> str:
        return _find_headline_line(self.lines).text

    @property
    def outcome(self) -> str:
        return self.actions[0][1]

    @property
    def burst_lines(self) -> list[LogLineView]:
        """The attack rolls if there are several, which are rendered in one row; otherwise empty."""
        attacks = [line for line in self.lines if line.is_attack]
        return attacks if len(attacks) > 1 else []

    @property
    def body_lines(self) -> list[LogLineView]:
        """The lines to render below the headline. Its own line keeps only the dice and the detail."""
        headline_line = _find_headline_line(self.lines)
        return [
            replace(line, text="", result="") if line is headline_line else line
            for line in self.lines
            if line is not headline_line or line.rolls or line.detail or line.location or line.breakdown
        ]

    @property
    def detail_lines(self) -> list[LogLineView]:
        """`body_lines` without `burst_lines`. Only damage lines keep their `breakdown`."""
        has_burst = bool(self.burst_lines)
        return [
            replace(line, breakdown=line.breakdown[1:] if line.kind == "damage" else ())
            for line in self.body_lines
            if not (has_burst and line.is_attack)
        ]

    @property
    def locations(self) -> set[str]:
        return {line.location for line in self.lines if line.location}

    @property
    def has_manual_dice(self) -> bool:
        return any(roll.is_manual for line in self.lines for roll in line.rolls)


def build_entry_view(
    entry: LogEntry | DecodedEntry, *, is_gm: bool, combatants: Mapping[str, Combatant] | None = None
) -> LogEntryView:
    """Given the current `combatants`, the GM reads renumbered copies under their current names."""
    events, participants = get_visible_events(entry, is_gm=is_gm)
    if combatants and is_gm and not entry.undone:
        participants = renumber_participants(participants, combatants)
    build_line = _LineBuilder(participants, is_gm).build_line
    lines = [build_line(event) for event in events]
    headline_index = lines.index(_find_headline_line(lines)) if len(lines) > 1 else 0
    side = participants.get(events[headline_index].combatant_id, UNKNOWN_PARTICIPANT).side if events else ""
    return LogEntryView(entry.public_id, entry.round, side, entry.undone, not entry.public, lines)


def _find_headline_line(lines: list[LogLineView]) -> LogLineView:
    for line in lines:
        if line.is_headline:
            return line
    return lines[0]


def _format_outcome(lines: list[LogLineView]) -> str:
    """Return the result of one action's `lines`. Damage to anyone but its target names the victim."""
    headline_line = _find_headline_line(lines)
    rolls = [
        line for line in lines if line.kind == "roll" and (line is headline_line or not line.is_incidental)
    ]
    attacks, tests = (
        [line for line in rolls if line.is_attack],
        [line for line in rolls if not line.is_attack],
    )
    phrases = [line.result for line in tests]
    if len(tests) > 2:
        phrases = [f"{sum(line.passed for line in tests)} of {len(tests)} rolls passed"]
    if attacks:
        hit_count = sum(line.passed for line in attacks)
        phrases.append(attacks[0].result if len(attacks) == 1 else f"{hit_count} of {len(attacks)} hit")
    totals = Counter[tuple[str, str]]()
    for line in lines:
        if line.kind == "damage":
            totals[line.text if line.is_incidental else "", line.unit] += line.amount
    for victim_name, unit in sorted(totals, key=lambda key: (key[0], key[1] != DAMAGE_UNIT)):
        phrases.append(f"{totals[victim_name, unit]} {unit}{victim_name and f' to {victim_name}'}")
    return ", ".join(phrases)


class _LineBuilder:
    def __init__(self, participants: dict[str, Participant], is_gm: bool) -> None:
        self.participants = participants
        self.is_gm = is_gm

    def build_line(self, event: Event) -> LogLineView:
        match event:
            case TextEvent():
                return self._build_text_line(event)
            case RollEvent():
                return self._build_roll_line(event)
            case DamageEvent():
                return self._build_damage_line(event)
            case AmmoEvent():
                return LogLineView("ammo", event.weapon_name, event.remaining_text, amount=event.rounds)

    def _build_text_line(self, event: TextEvent) -> LogLineView:
        text = f"{self._get_name(event.combatant_id)} {event.text}" if event.combatant_id else event.text
        if event.target_id:
            text = f"{text} {self._get_name(event.target_id)}"
        has_detail = (event.detail or event.roll) and self._are_stats_known(event.combatant_id)
        return LogLineView(
            "text",
            text,
            detail=event.detail if has_detail else "",
            rolls=_collect_rolls(event.roll) if has_detail else (),
            is_headline=event.is_headline,
            is_incidental=event.is_incidental,
        )

    def _build_roll_line(self, event: RollEvent) -> LogLineView:
        are_stats_known = self._are_stats_known(event.combatant_id)
        subject = (
            f"at {self._get_name(event.target_id)}"
            if event.target_id
            else f"by {self._get_name(event.combatant_id)}"
        )
        return LogLineView(
            "roll",
            f"{event.label} {subject}",
            event.outcome,
            f"{event.chance:.0%} chance" if are_stats_known else "",
            event.passed,
            event.is_attack,
            location=event.location,
            rolls=_collect_rolls(event.roll) if are_stats_known else (),
            breakdown=tuple(event.modifiers) if are_stats_known else (),
            is_incidental=event.is_incidental,
        )

    def _build_damage_line(self, event: DamageEvent) -> LogLineView:
        """If the target's stats are hidden, report the raw damage and its `health_label` instead."""
        target, are_stats_known, is_attacker_known = (
            self.participants[event.combatant_id],
            self._are_stats_known(event.combatant_id),
            self._are_stats_known(event.attacker_id),
        )
        damage_modifiers = (
            event.damage_modifiers
            if is_attacker_known
            else [Modifier("Damage", event.raw_damage, event.damage_modifiers[0].rule, False, "start")]
        )
        amount, unit = (
            (event.health_lost, DAMAGE_UNIT) if are_stats_known else (event.raw_damage, RAW_DAMAGE_UNIT)
        )
        remaining_text = f"{event.remaining_health} left" if event.remaining_health else "out of action"
        return LogLineView(
            "damage",
            target.name,
            f"{amount} {unit}",
            remaining_text if are_stats_known else "" if target.is_unseen else target.health_label,
            location=event.location,
            amount=amount,
            unit=unit,
            rolls=_collect_rolls(
                event.roll if is_attacker_known else None, event.armour_roll if are_stats_known else None
            ),
            breakdown=(*damage_modifiers, *(event.protection_modifiers if are_stats_known else ())),
            is_incidental=event.is_incidental,
        )

    def _get_name(self, combatant_id: str) -> str:
        participant = self.participants.get(combatant_id, UNKNOWN_PARTICIPANT)
        return SECRET_COMBATANT_NAME if participant.is_secret and not self.is_gm else participant.name

    def _are_stats_known(self, combatant_id: str) -> bool:
        return self.is_gm or self.participants.get(combatant_id, UNKNOWN_PARTICIPANT).stats_known


def _collect_rolls(*rolls: Roll | None) -> tuple[Roll, ...]:
    return tuple(filter(None, rolls))
