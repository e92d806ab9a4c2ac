"""Stability of the stored format: command tags and rejection of unknown fields."""

import re

import msgspec
import pytest
from msgspec import inspect

from combat.rules.dice import DiceRequest
from combat.rules.events import Event
from combat.rules.registry import SYSTEMS
from combat.rules.system import ENCOUNTER_COMMANDS, FORMLESS_COMMANDS

# Tags are stored in prompts and pending rolls, so renaming one requires a format upgrade.
SHARED_TAGS = {
    "add_note",
    "adjust",
    "answer",
    "assign_map",
    "close",
    "delay",
    "discard",
    "draw",
    "edit_sheet",
    "end_turn",
    "give_turn",
    "hold",
    "issue",
    "join",
    "leave",
    "move",
    "next_round",
    "place",
    "refresh_item",
    "reload",
    "reorder",
    "restore",
    "roll_dice",
    "set_ammunition",
    "set_board",
    "set_range",
    "start",
    "test",
    "toggle_door",
    "wear",
}
SYSTEM_TAGS = {
    "d100": {
        "aim",
        "brace",
        "charge",
        "clear_jam",
        "continue_move",
        "enter_area",
        "fire",
        "gain_insanity",
        "overwatch",
        "overwatch_shot",
        "refill",
        "rest",
        "roll_willpower",
        "strike",
    },
    "d6": {
        "attack",
        "call_ammo_check",
        "check_ammo",
        "decline_cover",
        "defend",
        "reset",
        "suppress",
        "take_cover",
    },
}


def collect_struct_types(node, struct_types):
    """Add every struct class reachable from the `msgspec.inspect` node to `struct_types`."""
    if isinstance(node, inspect.StructType):
        if node.cls in struct_types or node.array_like:
            return
        struct_types[node.cls] = node
    if isinstance(node, inspect.Type | inspect.Field):
        node = msgspec.structs.astuple(node)
    if isinstance(node, tuple):
        for child in node:
            collect_struct_types(child, struct_types)


@pytest.mark.parametrize("system_key", SYSTEMS)
def test_command_tags_are_pinned(system_key):
    assert set(SYSTEMS[system_key].commands) == SHARED_TAGS | SYSTEM_TAGS[system_key]


def test_command_tags_are_unique_and_snake_case(system):
    command_types = {
        *system.actions,
        *system.gm_commands,
        *system.follow_up_commands,
        *ENCOUNTER_COMMANDS,
        *FORMLESS_COMMANDS,
    }
    tags = [command_type.get_tag() for command_type in command_types]
    assert len(tags) == len(set(tags))
    assert [tag for tag in tags if not re.fullmatch(r"[a-z]+(_[a-z]+)*", tag)] == []


def test_stored_structs_reject_unknown_field(system):
    struct_types = {}
    root_types = [system.state_type, Event, DiceRequest, *system.commands.values()]
    collect_struct_types(inspect.multi_type_info(root_types), struct_types)
    assert system.sheet_type in struct_types
    for struct_type in struct_types:
        with pytest.raises(msgspec.ValidationError, match="unknown field `unexpected`"):
            msgspec.json.decode(b'{"unexpected": 1}', type=struct_type)
