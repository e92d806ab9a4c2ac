"""System-independent events that commands emit, and the modifiers and forecasts of rolls."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from combat.rules.dice import Roll


class Modifier(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One labelled term of a total. `rule` is its anchor in the rules reference."""

    label: str
    amount: int
    rule: str
    is_house_rule: bool = False
    operation: Literal["start", "add", "halve", "double"] = "add"

    @property
    def text(self) -> str:
        if self.operation == "add":
            return f"{self.amount:+}".replace("-", "−")
        return {"start": str(self.amount), "halve": "×½", "double": "×2"}[self.operation]


def create_base_modifier(label: str, amount: int, rule: str, is_house_rule: bool = False) -> Modifier:
    return Modifier(label, amount, rule, is_house_rule, "start")


def create_halving_modifier(label: str, rule: str, is_house_rule: bool = False) -> Modifier:
    return Modifier(label, 0, rule, is_house_rule, "halve")


def sum_modifiers(modifiers: list[Modifier]) -> int:
    """Apply `modifiers` in order, starting from 0. Halving rounds down."""
    result = 0
    for modifier in modifiers:
        if modifier.operation == "halve":
            result //= 2
        elif modifier.operation == "double":
            result *= 2
        else:
            result += modifier.amount
    return result


def format_with_modifiers(detail: str, modifiers: list[Modifier]) -> str:
    """Append each modifier's label and amount to `detail`, separated by semicolons."""
    return "; ".join(filter(None, (detail, *(f"{modifier.label} {modifier.text}" for modifier in modifiers))))


class TextEvent(Struct, tag="text", omit_defaults=True, forbid_unknown_fields=True):
    """Rendered as "COMBATANT text TARGET". `detail` and `roll` require the combatant's stats to be
    visible.
    """

    combatant_id: str
    text: str
    target_id: str = ""
    detail: str = ""
    roll: Roll | None = None
    is_secret: bool = False
    is_headline: bool = False  # used as the log entry's headline, regardless of earlier events
    is_routine: bool = False  # does not replace the latest result on a page
    is_incidental: bool = False  # see `mark_incidental_events`


class RollEvent(Struct, tag="roll", omit_defaults=True, forbid_unknown_fields=True):
    """A pass/fail roll. `rating` is the target number or pool size."""

    combatant_id: str
    label: str
    roll: Roll
    rating: int
    chance: float
    modifiers: list[Modifier]
    outcome: str
    passed: bool
    target_id: str = ""
    location: str = ""
    attacker_id: str = ""  # set when the defender rolls instead of the attacker
    targets_point: bool = False
    requires_stats: bool = False  # shown only if the roller's stats are visible
    is_incidental: bool = False  # see `mark_incidental_events`

    @property
    def is_ammo_check(self) -> bool:
        return self.requires_stats

    @property
    def is_attack(self) -> bool:
        return bool(self.target_id) or self.targets_point


class DamageEvent(Struct, tag="damage", omit_defaults=True, forbid_unknown_fields=True):
    """Damage to a combatant. `raw_damage` sums `damage_modifiers`; `protection_modifiers` reduce it."""

    combatant_id: str
    attacker_id: str
    roll: Roll | None
    damage_modifiers: list[Modifier]
    raw_damage: int
    protection_modifiers: list[Modifier]
    health_lost: int
    remaining_health: int
    location: str = ""
    armour_roll: Roll | None = None
    is_incidental: bool = False  # see `mark_incidental_events`


class AmmoEvent(Struct, tag="ammo", forbid_unknown_fields=True):
    """A weapon's ammunition after an attack or an ammo check. `rounds` is 0 if it is not counted."""

    combatant_id: str
    weapon_name: str
    rounds: int
    remaining_text: str


Event = TextEvent | RollEvent | DamageEvent | AmmoEvent


def mark_incidental_events(events: list[Event]) -> list[Event]:
    """Return one command's `events`, with `is_incidental` set on those that are not the headline's result.

    These are tests that precede an attack or belong to another combatant, ammo checks, damage to anyone
    but the target, and another combatant's attack, which is the headline of the events that follow it.
    """
    if not events:
        return []
    headline = next((event for event in events if type(event) is TextEvent and event.is_headline), events[0])
    marked: list[Event] = []
    for event in events:
        is_incidental = event is not headline and _is_incidental(event, headline)
        if is_incidental and type(event) is TextEvent:
            headline = event
        marked.append(replace(event, is_incidental=True) if is_incidental else event)
    return marked


def _is_incidental(event: Event, headline: Event) -> bool:
    is_by_actor = event.combatant_id == headline.combatant_id
    match event, headline:
        case TextEvent(is_headline=True), _:
            return not is_by_actor
        case RollEvent(is_attack=False), TextEvent(is_headline=True):
            return True
        case RollEvent(is_attack=False) as test, _:
            return test.is_ammo_check or not is_by_actor
        case DamageEvent() as damage, TextEvent(is_headline=True, target_id=target_id):
            return damage.combatant_id != target_id
        case DamageEvent(), _:
            return not is_by_actor
    return False


def iter_rounds_fired(events: Iterable[Event]) -> Iterator[tuple[str, int]]:
    """Yield (combatant id, round count) per attack. An attack whose rounds are not counted fires one."""
    previous: Event | None = None
    for event in events:
        if type(event) is AmmoEvent and not (type(previous) is RollEvent and previous.is_ammo_check):
            yield event.combatant_id, event.rounds or 1
        previous = event


class Forecast(Struct, frozen=True):
    """The success probability and modifiers of a roll that a command would make."""

    label: str
    chance: float
    modifiers: list[Modifier]
    rating: str
    target_id: str = ""
