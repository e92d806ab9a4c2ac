"""Validation of imported documents: each is decoded and used as the views would use it."""

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from typing import Any

import msgspec
from django.db import Error as DatabaseError

from armoury import statlines
from armoury.models import Armoury, Item
from combat.analysis.report import SimulationReport
from combat.campaign_files.container import DamagedFileError
from combat.campaign_files.records import ItemRecord, Key
from combat.campaigns.models import MAX_NAME_LENGTH, Campaign
from combat.characters.models import Character
from combat.encounters import log, snapshots
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.pending_rolls import PendingCommand, get_pending_key
from combat.encounters.repository import load_state
from combat.maps.images import FULL_SIDE
from combat.maps.models import BattleMap
from combat.rules import engine
from combat.rules.board import Board
from combat.rules.events import DamageEvent, Event, RollEvent
from combat.rules.sheet import MAX_ITEMS, Sheet
from combat.rules.state import MAX_COMBATANTS, EncounterState, Side
from combat.simulation_jobs.models import Simulation

MAX_DICE_COUNT = 10_000


@contextmanager
def _report_errors(subject: str) -> Iterator[None]:
    """Convert any exception except a database error to a `DamagedFileError` that names `subject`."""
    try:
        yield
    except DamagedFileError, DatabaseError:
        raise
    except Exception as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DamagedFileError(f"{subject}: {reason}") from error


def _require_condition(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def is_valid_image(content: bytes) -> bool:
    """Parse the WebP container, which detects truncation. Decoding the pixels would take 64 MB each."""
    from PIL import Image  # on first use, as in maps.images

    try:
        with Image.open(BytesIO(content), formats=["WEBP"]) as image:
            return max(image.size) <= FULL_SIDE
    except OSError, ValueError, Image.DecompressionBombError:
        return False


def validate_house_rules(campaign: Campaign) -> None:
    with _report_errors("the house rules"):
        campaign.system.create_state(campaign.house_rules)


def build_validated_item(armoury: Armoury, record: ItemRecord) -> Item:
    """Return an unsaved item, with its search and sort columns recomputed from the profile."""
    with _report_errors(f"an item in “{armoury.name}”"):
        profile = Item(armoury=armoury, kind=record.kind, data=record.data).profile
        _validate_profile(armoury.system, record.kind, profile)
        return Item.from_profile(armoury, record.kind, profile, uid=record.uid, retired=record.retired)


def validate_character(row: Character) -> None:
    with _report_errors(f"the sheet of {row.name}"):
        _validate_sheet(row.campaign, row.sheet)
        row.sheet.build_view(row.campaign.house_rules)


def validate_battle_map(row: BattleMap) -> None:
    with _report_errors(f"the map “{row.name}”"):
        for board in msgspec.convert([row.board_data, *row.undo_stack], list[Board]):
            _validate_board(board)


def validate_encounter(row: Encounter) -> None:
    with _report_errors(f"the encounter “{row.name}”"):
        state = load_state(row)
        _require_condition(
            state.status == row.status, f"status is {row.status!r}, but state.status is {state.status!r}"
        )
        _validate_state(row.campaign, state)
        _validate_pending_rolls(row, state)
        if row.status == Encounter.Status.RUNNING:
            for combatant in state.list_combatants():
                engine.list_options(row.campaign.system, state, combatant)


def iter_validated_entries(row: Encounter, entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
    """Yield each valid entry, then validate the log as a whole."""
    last_number, undone_numbers = 0, set()
    for entry in entries:
        with _report_errors(f"entry {entry.number} in the log of “{row.name}”"):
            _require_condition(entry.number == last_number + 1, f"expected entry number {last_number + 1}")
            _validate_entry(row.campaign, entry)
        last_number = entry.number
        if entry.undone and entry.kind == LogEntry.Kind.ACTION:
            undone_numbers.add(entry.number)
        yield entry
    with _report_errors(f"the log of “{row.name}”"):
        _require_condition(
            last_number == row.version, f"it has {last_number} entries, but version is {row.version}"
        )
        _require_condition(
            undone_numbers >= set(row.redo_stack), "redo_stack refers to an entry that is not undone"
        )


def validate_simulation(row: Simulation) -> None:
    with _report_errors(f"the simulation of “{row.encounter.name}”"):
        report = msgspec.convert(row.report_data, SimulationReport)
        msgspec.convert(report.house_rules, row.encounter.campaign.system.house_rules_type)
        _require_condition(report.results and report.runs > 0, "its report has no results")
        _require_condition(all(result.endings for result in report.results), "a result has no endings")
        for step in report.sample:
            _validate_events(step.events, {participant.key for participant in report.participants})


@lru_cache(maxsize=1024)
def _validate_profile(system: str, kind: statlines.Kind, profile: statlines.Profile) -> None:
    """Round-trip `profile` through the statline parser, which enforces each column's limits."""
    statlines.parse_statline(system, kind, statlines.format_cells(system, kind, profile))


def _validate_board(board: Board | None) -> None:
    if board and board.image_key:
        msgspec.convert(board.image_key, Key)


def _validate_sheet(campaign: Campaign, sheet: Sheet) -> None:
    items = list(sheet.iter_items())
    _require_condition(
        len({item.id for item in items}) == len(items) <= MAX_ITEMS,
        f"item ids are duplicated, or there are more than {MAX_ITEMS} items",
    )
    _require_condition(
        set(sheet.held_weapon_ids) <= {weapon.id for weapon in sheet.weapons},
        "held_weapon_ids refers to a missing weapon",
    )
    for item in items:
        _require_condition(item.id.isalnum(), f"item id {item.id!r} is not alphanumeric")
        _validate_profile(campaign.system_key, item.kind, item.profile)


def _validate_state(campaign: Campaign, state: EncounterState) -> None:
    _require_condition(len(state.combatants) <= MAX_COMBATANTS, f"it has over {MAX_COMBATANTS} combatants")
    referenced_ids = {
        *state.turn_order,
        *state.turn_queue,
        *(prompt.combatant_id for prompt in state.prompts if prompt.text),
    }
    _require_condition(
        referenced_ids <= state.combatants.keys(),
        "turn_order, turn_queue or a prompt refers to a missing combatant",
    )
    _validate_partial_state(campaign, state)


def _validate_partial_state(campaign: Campaign, state: EncounterState) -> None:
    """Validate the invariants that hold for a snapshot as well as for a complete state."""
    _validate_board(state.board)
    for key, combatant in state.combatants.items():
        _require_condition(
            key == combatant.id and key.isalnum(),
            f"key {key!r} is not alphanumeric, or differs from combatant id {combatant.id!r}",
        )
        _require_condition(
            0 < len(combatant.name) <= MAX_NAME_LENGTH,
            f"the name of combatant {key!r} must have 1 to {MAX_NAME_LENGTH} characters",
        )
        _require_condition(
            not combatant.cover or combatant.cover in dict(state.cover_choices),
            f"combatant {key!r} has unknown cover {combatant.cover!r}",
        )
        _validate_sheet(campaign, combatant.sheet)
    for prompt in state.prompts:
        commands = [
            campaign.system.decode_command(choice.command)
            for choice in prompt.choices
            if choice.command is not None
        ]
        _require_condition(
            prompt.choices and (prompt.text or commands),
            "a prompt has no choices, or has neither text nor a command",
        )


def _validate_pending_rolls(row: Encounter, state: EncounterState) -> None:
    for key, pending in msgspec.convert(row.pending_rolls, dict[str, PendingCommand]).items():
        command, request = row.campaign.system.decode_command(pending.command), pending.request
        pending.apply_house_rules(state)
        is_own_key = key == get_pending_key(command.actor, is_private=pending.is_private)
        _require_condition(
            is_own_key and command.actor in {"", *state.combatants},
            f"pending roll {key!r} has the wrong key, or its actor {command.actor!r} is missing",
        )
        counts = (request.count, request.count + request.remaining_dice_count, request.sides)
        _require_condition(
            all(0 < count <= MAX_DICE_COUNT for count in counts),
            f"pending roll {key!r}: dice count and sides must be from 1 to {MAX_DICE_COUNT}",
        )
        _require_condition(
            all(0 < die.face <= die.sides for die in pending.dice),
            f"pending roll {key!r}: a die's face is out of range",
        )


def _validate_entry(campaign: Campaign, entry: LogEntry) -> None:
    if entry.command:
        campaign.system.decode_command(entry.command)
    if entry.kind in (LogEntry.Kind.ACTION, LogEntry.Kind.START):
        events, participants = log.get_visible_events(entry, is_gm=True)
        msgspec.convert([participant.side for participant in participants.values()], list[Side])
        _validate_events(events, participants)
        _require_condition(events, "it has no events")
        _require_condition(
            not entry.public or log.get_visible_events(entry, is_gm=False)[0],
            "it is public, but has no event that is visible to players",
        )
    if entry.kind == LogEntry.Kind.ACTION:
        before, after = entry.before["combatants"], entry.after["combatants"]
        _require_condition(before.keys() == after.keys(), "`before` and `after` have different combatant ids")
        for key in before:
            _require_condition(
                before[key] or after[key], f"combatant {key!r} is null in both `before` and `after`"
            )
        _validate_snapshot(campaign, entry.before)
        _validate_snapshot(campaign, entry.after)


def _validate_events(events: list[Event], participant_ids: Container[str]) -> None:
    for event in events:
        if isinstance(event, RollEvent):
            _require_condition(0 <= round(event.chance, 9) <= 1, f"chance {event.chance} is outside [0, 1]")
        elif isinstance(event, DamageEvent):
            _require_condition(
                event.combatant_id in participant_ids, f"participant {event.combatant_id!r} is missing"
            )
            _require_condition(event.damage_modifiers, "a damage event has no damage_modifiers")


def _validate_snapshot(campaign: Campaign, snapshot: snapshots.Snapshot) -> None:
    snapshot, _ = snapshots.split_shapes(snapshot)
    combatants = {
        key: combatant for key, combatant in snapshot["combatants"].items() if combatant is not None
    }
    document: dict[str, Any] = {"opening_range": 1} | snapshot
    document |= {"house_rules": {}, "combatants": combatants}
    _validate_partial_state(campaign, msgspec.convert(document, campaign.system.state_type))
