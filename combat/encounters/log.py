"""Stores log events and filters them per viewer. What players knew is fixed when an entry is written."""

from collections.abc import Iterator, Mapping
from functools import cache
from string import digits

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from combat.encounters.models import Encounter, LogEntry
from combat.rules.events import AmmoEvent, DamageEvent, Event, RollEvent, TextEvent, mark_incidental_events
from combat.rules.state import Combatant, EncounterState


class Participant(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    side: str
    health_label: str
    is_secret: bool = False
    stats_known: bool = False
    is_unseen: bool = False  # both before the action and after it


type Participants = dict[str, Participant]  # by combatant id


class DecodedEntry(msgspec.Struct):
    """The columns of a `LogEntry` that are displayed, with its documents as structs."""

    public_id: str
    round: int
    public: bool
    undone: bool
    events: list[Event]
    participants: Participants


UNKNOWN_PARTICIPANT = Participant("", "", "", stats_known=True)
WITHDRAWN_EVENT = TextEvent("", "An action that the GM took back")


def store_events(
    entry: LogEntry, events: list[Event], before: EncounterState, after: EncounterState, *, is_private: bool
) -> None:
    events = [*mark_incidental_events(events), *_list_rename_events(before, after)]
    mentioned_ids = {
        getattr(event, role, "") for event in events for role in ("combatant_id", "target_id", "attacker_id")
    }
    combatants = before.combatants | after.combatants
    participants = {
        key: _build_participant(combatants[key], before) for key in mentioned_ids & combatants.keys()
    }
    entry.events, entry.participants = msgspec.to_builtins(events), msgspec.to_builtins(participants)
    entry.public = not is_private and bool(_filter_public_events(events, participants))


def get_visible_entries(encounter: Encounter | int, *, is_gm: bool) -> QuerySet[LogEntry]:
    """Return the entries of `encounter`, an instance or its id, that the viewer may read, newest first."""
    entries = LogEntry.objects.filter(encounter=encounter).logged().order_by("-number")
    return (entries if is_gm else entries.filter(public=True)).defer("command", "before", "after")


def iter_decoded_entries(
    entries: QuerySet[LogEntry], combatants: Mapping[str, Combatant], *, is_gm: bool
) -> Iterator[DecodedEntry]:
    """Yield `entries` oldest first, without building models or dicts. Renumbers participants for the GM."""
    decode_events = msgspec.json.Decoder(list[Event]).decode

    @cache  # most documents recur throughout a log
    def decode_participants(document: str, undone: bool) -> Participants:
        participants = msgspec.json.decode(document, type=dict[str, Participant])
        return renumber_participants(participants, combatants) if is_gm and not undone else participants

    documents = Cast("events", TextField()), Cast("participants", TextField())
    rows = entries.order_by("number").values_list("public_id", "round", "public", "undone", *documents)
    for public_id, round_number, public, undone, events, participants in rows:
        yield DecodedEntry(
            public_id,
            round_number,
            public,
            undone,
            decode_events(events),
            decode_participants(participants, undone),
        )


def get_visible_events(entry: LogEntry | DecodedEntry, *, is_gm: bool) -> tuple[list[Event], Participants]:
    """Return the events and participants of `entry`. Undo withdraws them from players."""
    if entry.undone and not is_gm:
        return [WITHDRAWN_EVENT] if entry.public else [], {}
    if isinstance(entry, DecodedEntry):
        events, participants = entry.events, entry.participants
    else:
        events = msgspec.convert(entry.events, list[Event])
        participants = msgspec.convert(entry.participants, dict[str, Participant])
    if not is_gm:
        events = _filter_public_events(events, participants) if entry.public else []
    return events, participants


def renumber_participants(participants: Participants, combatants: Mapping[str, Combatant]) -> Participants:
    """Return `participants` with each numbered copy under its name in `combatants`. For the GM only.

    Hidden copies exchange numbers when one is revealed, so a stored name can now be another combatant's.
    """
    return participants | {
        key: msgspec.structs.replace(participant, name=combatant.name)
        for key, participant in participants.items()
        if (combatant := combatants.get(key))
        and combatant.name != participant.name
        and combatant.name.rstrip(digits) == participant.name.rstrip(digits)
    }


def has_result(entry: LogEntry) -> bool:
    """Return whether `entry` replaces the latest result on a page. The end of a turn does not."""
    return bool(entry.events) and not entry.events[0].get("is_routine")


def _list_rename_events(before: EncounterState, after: EncounterState) -> list[Event]:
    return [
        TextEvent(key, f"was called {previous.name} while hidden", is_secret=True)
        for key, combatant in after.combatants.items()
        if (previous := before.combatants.get(key)) and previous.name != combatant.name and previous.is_secret
    ]


def _build_participant(combatant: Combatant, before: EncounterState) -> Participant:
    is_unseen = combatant.is_unseen and before.combatants.get(combatant.id, combatant).is_unseen
    return Participant(
        combatant.name,
        combatant.side,
        combatant.sheet.health_label,
        combatant.is_secret,
        combatant.stats_known and not is_unseen,
        is_unseen,
    )


def _filter_public_events(events: list[Event], participants: Participants) -> list[Event]:
    """Of an unseen combatant's events, keep only attacks exchanged with a combatant in sight."""
    public_events, attacked_ids = [], set()
    for event in events:
        subject = participants.get(event.combatant_id, UNKNOWN_PARTICIPANT)
        match event:
            case TextEvent():
                is_public = not event.is_secret
            case RollEvent(target_id=target_id) if target_id:
                target = participants.get(target_id, UNKNOWN_PARTICIPANT)
                is_public = not (
                    target.is_secret or (target.is_unseen and subject.is_unseen) or subject.is_secret
                )
                if is_public:
                    attacked_ids.add(target_id)
            case AmmoEvent() | RollEvent(requires_stats=True):
                is_public = subject.stats_known
            case DamageEvent():
                is_public = not subject.is_unseen or event.combatant_id in attacked_ids
            case _:
                is_public = not subject.is_unseen
        if is_public and not subject.is_secret:
            public_events.append(event)
    return public_events
