"""Applies commands to encounters and sheets under the campaign lock, and appends their log entries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import SystemRandom
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from combat.campaigns.documents import serialize_struct
from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import generate_token
from combat.campaigns.permissions import Viewer
from combat.campaigns.prepared_queries import prepare_query
from combat.characters.models import Character
from combat.encounters import log, repository, snapshots
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.pending_rolls import (
    PendingCommand,
    get_pending_commands,
    get_pending_key,
    validate_rolls_unchanged,
)
from combat.rules.commands.base import Command
from combat.rules.dice import (
    DiceRequest,
    DiceSource,
    Die,
    ManualRollRequired,
    RandomDiceSource,
    ReplayDiceSource,
    parse_faces,
)
from combat.rules.engine import resolve_command
from combat.rules.exceptions import IllegalCommandError
from combat.rules.state import EncounterState

server_dice: DiceSource = RandomDiceSource(SystemRandom())


class CommitResult(NamedTuple):
    """Payload of `campaign_changed`, which saves this process from reading back what it just stored."""

    entry: LogEntry
    state: EncounterState

    def is_latest_for(self, encounter: Encounter) -> bool:
        is_same_version = (self.entry.encounter_id, self.entry.number) == (encounter.pk, encounter.version)
        return is_same_version and self.state.house_rules == encounter.campaign.house_rules


class EncounterWriter:
    """Changes `encounter` on behalf of `viewer`. `key` is the idempotency key of the submission."""

    def __init__(self, encounter: Encounter, viewer: Viewer, key: str) -> None:
        self.encounter = encounter
        self.viewer = viewer
        self.idempotency_key = key
        self.state = repository.load_state(encounter)

    def find_duplicate_entry(self) -> LogEntry | None:
        """Return the log entry that was stored with `idempotency_key`, if any."""
        return next(iter(_fetch_entries_by_key(self.encounter.pk, self.idempotency_key)), None)

    def execute(
        self, command: Command, *, use_manual_dice: bool = False, is_private: bool = False
    ) -> LogEntry:
        """Apply `command`. With `use_manual_dice`, store it at its first roll until `supply_dice`."""
        if get_pending_key(command.actor, is_private=is_private) in self.encounter.pending_rolls:
            raise IllegalCommandError("Finish the roll that is waiting for dice first.")
        is_manual = self._can_enter_dice if use_manual_dice else _is_never_manual
        return self._resolve_command(
            command, self.state, [], is_manual, is_private=is_private, by_player=not self.viewer.is_gm
        )

    def supply_dice(self, actor: str, faces: str | None) -> LogEntry:
        """Resume the pending command with `faces`, or with server dice if `faces` is None."""
        pending = self._pop_pending_command(actor)
        request = pending.request
        if faces is None:
            rolled = server_dice.roll(
                msgspec.structs.replace(request, count=request.count + request.remaining_dice_count)
            )
            dice = [Die(request.purpose, request.sides, face, False) for face in rolled.faces]
        else:
            dice = parse_faces(faces, request)
        command = self.encounter.campaign.system.decode_command(pending.command)
        return self._resolve_command(
            command,
            pending.apply_house_rules(self.state),
            pending.dice + dice,
            self._can_enter_dice,
            is_private=pending.is_private,
            by_player=not self.viewer.is_gm if pending.by_player is None else pending.by_player,
        )

    def cancel_roll(self, actor: str) -> LogEntry:
        if self._pop_pending_command(actor).dice and not self.viewer.is_gm:
            raise IllegalCommandError("Dice have been rolled, so only the GM can call this off.")
        return self._append_entry(LogEntry(kind=LogEntry.Kind.DICE))

    def undo(self) -> LogEntry:
        """Cancel the latest pending command or revert the latest action, whichever is more recent."""
        entry = self.encounter.entries.undoable().order_by("number").last()
        request_versions = {
            key: pending.version or self.encounter.version
            for key, pending in get_pending_commands(self.encounter, self.viewer).items()
        }
        if request_versions and max(request_versions.values()) >= (entry.number if entry else 0):
            return self.cancel_roll(max(request_versions, key=request_versions.__getitem__))
        if entry is None:
            raise IllegalCommandError("There is nothing to undo.")
        self.encounter.redo_stack.append(entry.number)
        return self._apply_snapshot(entry, LogEntry.Kind.UNDO, entry.after, entry.before)

    def redo(self) -> LogEntry:
        if not self.encounter.redo_stack:
            raise IllegalCommandError("There is nothing to redo.")
        entry = self.encounter.entries.get(number=self.encounter.redo_stack.pop())
        # The redone action supersedes a pending command, unless that would discard rolled dice.
        self.encounter.pending_rolls = {
            key: pending for key, pending in self.encounter.pending_rolls.items() if pending["dice"]
        }
        return self._apply_snapshot(entry, LogEntry.Kind.REDO, entry.before, entry.after)

    def _resolve_command(
        self,
        command: Command,
        state: EncounterState,
        dice: list[Die],
        is_manual: Callable[[DiceRequest], bool],
        *,
        is_private: bool,
        by_player: bool,
    ) -> LogEntry:
        """Resolve `command` in `state`, which differs from `self.state` at most in its house rules."""
        command_data = serialize_struct(command)
        dice_source = ReplayDiceSource(dice, server_dice, is_manual)
        try:
            result = resolve_command(
                self.encounter.campaign.system, state, command, dice_source, by_player=by_player
            )
        except ManualRollRequired as exception:
            pending = PendingCommand(
                command_data,
                dice_source.dice,
                exception.request,
                is_private,
                by_player,
                serialize_struct(state.house_rules),
                self.encounter.version + 1,
            )
            self.encounter.pending_rolls[get_pending_key(command.actor, is_private=is_private)] = (
                msgspec.to_builtins(pending)
            )
            return self._append_entry(LogEntry(kind=LogEntry.Kind.DICE))
        result.state.house_rules = self.state.house_rules
        entry = LogEntry(
            kind=_get_entry_kind(self.state, result.state),
            round=result.round,
            by_player=by_player,
            command=command_data,
        )
        if entry.kind != LogEntry.Kind.SETUP:
            log.store_events(entry, result.events, self.state, result.state, is_private=is_private)
        if entry.kind == LogEntry.Kind.ACTION:
            entry.before, entry.after = snapshots.build_snapshots(self.state, result.state)
        self.encounter.redo_stack = []
        self._save_state(result.state)
        return self._append_entry(entry)

    def _apply_snapshot(
        self, entry: LogEntry, kind: LogEntry.Kind, current: snapshots.Snapshot, target: snapshots.Snapshot
    ) -> LogEntry:
        snapshots.validate_sheets_unchanged(self.encounter.campaign, current, target)
        if self.state.status == "closed":
            self.state = repository.load_state(self.encounter, reopening=True)
        self._save_state(snapshots.apply_snapshot(self.state, target))
        entry.undone = kind == LogEntry.Kind.UNDO
        entry.save(update_fields=["undone"])
        return self._append_entry(LogEntry(kind=kind, target_number=entry.number))

    def _save_state(self, state: EncounterState) -> None:
        encounter = self.encounter
        if state.status == "running" != encounter.status:
            if other := encounter.campaign.encounters.running().first():
                raise IllegalCommandError(f"Close “{other.name}” first: a campaign runs one fight at a time.")
            encounter.started_at = encounter.started_at or timezone.now()
        actor_ids = {"", *state.combatants} if state.status == "running" else ()
        encounter.pending_rolls = {
            key: pending
            for key, pending in encounter.pending_rolls.items()
            if pending["command"].get("actor", "") in actor_ids
        }
        if encounter.pending_rolls:
            validate_rolls_unchanged(encounter, self.viewer, self.state, state)
        repository.save_characters(encounter.campaign_id, self.state, state)
        encounter.state, encounter.status, self.state = repository.serialize_state(state), state.status, state

    def _append_entry(self, entry: LogEntry) -> LogEntry:
        encounter = self.encounter
        encounter.version += 1
        encounter.save(
            update_fields=["state", "status", "pending_rolls", "redo_stack", "version", "started_at"]
        )
        entry.encounter, entry.number, entry.idempotency_key = (
            encounter,
            encounter.version,
            self.idempotency_key,
        )
        entry.save()
        self.idempotency_key = generate_token()  # for a further command under the same lock
        publish_change(encounter.campaign_id, CommitResult(entry, self.state))
        return entry

    def _pop_pending_command(self, actor: str) -> PendingCommand:
        pending = get_pending_commands(self.encounter, self.viewer).get(actor)
        if pending is None:
            raise IllegalCommandError("Those dice are no longer needed.")
        del self.encounter.pending_rolls[actor]
        return pending

    def _can_enter_dice(self, request: DiceRequest) -> bool:
        """Return whether the viewer enters these dice. An enemy's dice would reveal its stats to a player."""
        return self.viewer.can_enter_dice and self.viewer.can_command(request.combatant_id)


@contextmanager
def lock_encounter(encounter_id: int, viewer: Viewer, key: str = "") -> Iterator[EncounterWriter]:
    """Lock the campaign and reload the encounter. An exception in the block rolls back its changes."""
    with lock_campaign(viewer.campaign.pk):
        if (encounter := repository.find_encounter(viewer.campaign, encounter_id)) is None:
            raise Encounter.DoesNotExist(f"Campaign {viewer.campaign.pk} has no encounter {encounter_id}.")
        yield EncounterWriter(encounter, viewer, key or generate_token())


def apply_character_command(viewer: Viewer, command: Command) -> None:
    """Apply a sheet command to `command.actor`, with a log entry if it is in a running encounter."""
    campaign = viewer.campaign
    with lock_campaign(campaign.pk):
        character = campaign.characters.get(key=command.actor)
        if encounter := find_running_encounter(character):
            EncounterWriter(encounter, viewer, generate_token()).execute(command)
            return
        state = build_single_character_state(character)
        repository.save_characters(
            campaign.pk, state, resolve_command(campaign.system, state, command, server_dice).state
        )
        publish_change(campaign.pk)


def find_running_encounter(character: Character) -> Encounter | None:
    encounter = character.campaign.encounters.running().first()
    return encounter if encounter and character.key in encounter.state["combatants"] else None


def build_single_character_state(character: Character) -> EncounterState:
    """Return a state with only `character`, for commands and their forms between encounters."""
    system, identity = character.campaign.system, {"name": character.name, "role": character.role}
    state = system.create_state(character.campaign.house_rules)
    fields: dict[str, Any] = identity | {"id": character.key, "sheet": character.sheet_data}
    state.combatants[character.key] = msgspec.convert(fields, system.combatant_type)
    return state


@prepare_query
def _fetch_entries_by_key(encounter_id: int, idempotency_key: str) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(encounter=encounter_id, idempotency_key=idempotency_key)


def _get_entry_kind(before: EncounterState, after: EncounterState) -> LogEntry.Kind:
    if before.status != "preparing":
        return LogEntry.Kind.ACTION
    return LogEntry.Kind.SETUP if after.status == "preparing" else LogEntry.Kind.START


def _is_never_manual(request: DiceRequest) -> bool:
    return False
