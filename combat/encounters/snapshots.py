"""Snapshots of the fields that a command changed. Undo and redo apply them; no command is replayed."""

from typing import Any

import msgspec

from combat.campaigns.models import Campaign
from combat.rules.board import Board, Shape
from combat.rules.exceptions import IllegalCommandError
from combat.rules.state import EncounterState

Snapshot = dict[str, Any]  # a subset of the state's fields; a combatant that is None is absent

# Replaces "board" in a snapshot if only some of its shapes changed. The value has those shapes by index.
SHAPES_KEY = "shapes"


def build_snapshots(before: EncounterState, after: EncounterState) -> tuple[Snapshot, Snapshot]:
    field_names = [
        name
        for name in before.__struct_fields__
        if name not in ("combatants", "house_rules") and getattr(before, name) != getattr(after, name)
    ]
    combatant_ids = before.combatants.keys() | after.combatants.keys()
    changed_ids = [key for key in combatant_ids if before.combatants.get(key) != after.combatants.get(key)]
    if shape_indexes := _list_changed_shapes(before.board, after.board) if "board" in field_names else []:
        field_names.remove("board")
    return (
        _build_snapshot(before, field_names, changed_ids, shape_indexes),
        _build_snapshot(after, field_names, changed_ids, shape_indexes),
    )


def split_shapes(snapshot: Snapshot) -> tuple[Snapshot, dict[int, Shape]]:
    """Return the state's fields in `snapshot`, and its shapes by index."""
    fields = dict(snapshot)
    return fields, msgspec.convert(fields.pop(SHAPES_KEY, {}), dict[int, Shape], str_keys=True)


def apply_snapshot(state: EncounterState, snapshot: Snapshot) -> EncounterState:
    snapshot, shapes = split_shapes(snapshot)
    document = msgspec.to_builtins(state)
    combatants = document["combatants"] | snapshot["combatants"]
    document |= snapshot | {
        "combatants": {key: combatant for key, combatant in combatants.items() if combatant}
    }
    result: EncounterState = msgspec.convert(document, type(state))
    if shapes:
        result.board = _replace_shapes(result.board, shapes)
    if missing_ids := {*result.turn_order, *result.turn_queue} - result.combatants.keys():
        raise IllegalCommandError(
            f"Restore the {len(missing_ids)} deleted character(s) of this encounter first."
        )
    return result


def validate_sheets_unchanged(campaign: Campaign, current: Snapshot, target: Snapshot) -> None:
    """Raise `IllegalCommandError` if a character in `current` was deleted or edited outside the log."""
    expected = {
        key: combatant or target["combatants"][key] for key, combatant in current["combatants"].items()
    }
    sheets = dict(campaign.characters.not_deleted().filter(key__in=expected).values_list("key", "sheet_data"))
    sheet_type = campaign.system.sheet_type
    for key, combatant in expected.items():
        if key not in sheets:
            raise IllegalCommandError(f"{combatant['name']} has been deleted. Restore them first.")
        if msgspec.convert(sheets[key], sheet_type) != msgspec.convert(combatant["sheet"], sheet_type):
            raise IllegalCommandError(
                f"{combatant['name']}'s sheet has changed outside this encounter; that change would be lost."
            )


def _list_changed_shapes(before: Board | None, after: Board | None) -> list[int]:
    """Return the indexes of the shapes that differ; empty if the boards differ in any other way."""
    if not (before and after and len(before.shapes) == len(after.shapes)):
        return []
    if msgspec.structs.replace(before, shapes=()) != msgspec.structs.replace(after, shapes=()):
        return []
    return [index for index, shape in enumerate(before.shapes) if shape != after.shapes[index]]


def _replace_shapes(board: Board | None, shapes: dict[int, Shape]) -> Board:
    if not board or not all(0 <= index < len(board.shapes) for index in shapes):
        raise IllegalCommandError("That action changed a shape that is not on this map.")
    return msgspec.structs.replace(
        board, shapes=tuple(shapes.get(index, shape) for index, shape in enumerate(board.shapes))
    )


def _build_snapshot(
    state: EncounterState, field_names: list[str], combatant_ids: list[str], shape_indexes: list[int]
) -> Snapshot:
    combatants = {key: state.combatants.get(key) for key in combatant_ids}
    snapshot: Snapshot = msgspec.to_builtins(
        {name: getattr(state, name) for name in field_names} | {"combatants": combatants}
    )
    if state.board and shape_indexes:
        shapes = {index: state.board.shapes[index] for index in shape_indexes}
        snapshot[SHAPES_KEY] = msgspec.to_builtins(shapes, str_keys=True)
    return snapshot
