"""Upgrades the JSON documents of format 1 to format 2.

The database migration, which `restore` also runs, and campaign import all use `COLUMN_UPGRADES`.
Nothing here depends on a current struct, so later changes to the rules cannot alter the upgrade.
"""

from collections.abc import Callable, Mapping
from typing import Any

from combat.maps.repair import split_oversized_shapes

Document = dict[str, Any]

STATE_KEYS = {
    "order": "turn_order",
    "waiting": "turn_queue",
    "gaps": "distance_overrides",
    "for_players": "is_player_view",
}
COMBATANT_KEYS = {
    "shared": "stats_visible",
    "actions": "remaining_actions",
    "mid_turn": "is_mid_turn",
    "place": "position",
    "last_seen": "last_seen_position",
    "quarters_last_seen": "last_seen_health_quarters",
    "sighting": "sight_override",
    "last_target": "last_target_id",
    # Percentile
    "rested": "rested_weapon_id",
    "braced": "braced_weapon_id",
    "watch": "overwatch",
    "cowed_in": "nerve_failed_round",
    "ready_in": "recharge_ready_rounds",
    # Pool
    "move_left": "remaining_move",
    "fumbles": "critical_failure_counts",
    "used": "ammo_check_weapon_ids",
    "belt_handled": "belt_reload_rounds",
}
SIGHT_OVERRIDE_KEYS = {"target": "target_id", "here": "observer_position", "there": "target_position"}
AIM_KEYS = {"target": "target_id", "weapon": "weapon_id"}
OVERWATCH_KEYS = {"weapon": "weapon_id", "area": "area_name"}
SHEET_KEYS = {"hands": "held_weapon_ids", "loose": "loose_rounds", "full_supply": "resupply_rounds"}
ITEM_KEYS = {"source": "source_uid", "reloading": "reload_progress", "half_belted": "is_belt_half_loaded"}
BURST_KEYS = {"least": "minimum", "most": "maximum"}
PARTICIPANT_KEYS = {
    "state": "health_label",
    "secret": "is_secret",
    "numbers_known": "stats_known",
    "unseen": "is_unseen",
}
EVENT_TAGS = {"note": "text", "check": "roll", "harm": "damage", "spent": "ammo"}
EVENT_KEYS = {
    "who": "combatant_id",
    "target": "target_id",
    "secret": "is_secret",
    "leads": "is_headline",
    "against": "attacker_id",
    "at_point": "targets_point",
    "on_sheet": "requires_stats",
    "by": "attacker_id",
    "blow": "damage_modifiers",
    "force": "raw_damage",
    "protection": "protection_modifiers",
    "lost": "health_lost",
    "health": "remaining_health",
    "weapon": "weapon_name",
    "left": "remaining_text",
}
COMMAND_TAGS = {
    "remark": "add_note",
    "swing_door": "toggle_door",
    "lay_map": "assign_map",
    "move_on": "continue_move",
    "face_guilt": "roll_willpower",
    "duck": "take_cover",
    "stand_fast": "decline_cover",
}
COMMAND_KEYS = {  # by format 2's tag
    "adjust": {"shared": "stats_visible", "actions": "remaining_actions"},
    "assign_map": {"arrivals": "new_scenery"},
    "continue_move": {"passed": "passed_watcher_ids"},
    "enter_area": {"who": "entrant"},
    "issue": {"source": "source_uid"},
    "join": {"arrivals": "combatants"},
}


def upgrade_house_rules(house_rules: Document) -> Document:
    return _convert(
        house_rules, bursts=lambda bursts: _convert(bursts, {"least_full_auto": "min_full_auto_shots"})
    )


def upgrade_profile(profile: Document) -> Document:
    def upgrade_burst(burst: Document) -> Document:
        return _convert(burst, BURST_KEYS)

    return _convert(profile, modes=lambda modes: _convert(modes, semi=upgrade_burst, full=upgrade_burst))


def upgrade_sheet(sheet: Document) -> Document:
    upgrade_items = _for_each(lambda item: _convert(item, ITEM_KEYS, profile=upgrade_profile))
    return _convert(sheet, SHEET_KEYS, weapons=upgrade_items, armour=upgrade_items, gear=upgrade_items)


def upgrade_board(board: Document) -> Document:
    return _convert(
        split_oversized_shapes(board),
        {"picture": "image_key", "props": "scenery"},
        scenery=_for_each(lambda item: _convert(item, {"place": "position"})),
    )


def upgrade_state(state: Document) -> Document:
    """Upgrade an encounter's state, or a snapshot of part of one."""
    return _convert(
        state,
        STATE_KEYS,
        combatants=_for_each_value(_upgrade_combatant),
        prompts=_for_each(_upgrade_prompt),
        board=upgrade_board,
    )


def upgrade_command(command: Document) -> Document:
    if not command:
        return command
    tag = COMMAND_TAGS.get(command["do"], command["do"])
    return _convert(
        command | {"do": tag},
        COMMAND_KEYS.get(str(tag)),
        board=upgrade_board,
        changes=upgrade_sheet,
        combatants=_for_each(_upgrade_combatant),
        new_scenery=_for_each(_upgrade_combatant),
        pool=_upgrade_modifiers,
        profile=upgrade_profile,
    )


def upgrade_pending_rolls(pending_rolls: Document) -> Document:
    return {
        f"private-{actor_id}" if pending["private"] else actor_id: _convert(
            pending,
            {"private": "is_private"},
            command=upgrade_command,
            request=lambda request: _convert(
                request, {"who": "combatant_id", "ahead": "remaining_dice_count"}
            ),
        )
        for actor_id, pending in pending_rolls.items()
    }


def upgrade_events(events: list[Document]) -> list[Document]:
    return [_upgrade_event(event) for event in events]


def upgrade_participants(participants: Document) -> Document:
    return {key: _convert(participant, PARTICIPANT_KEYS) for key, participant in participants.items()}


def upgrade_report(report: Document) -> Document:
    return _convert(
        report,
        house=upgrade_house_rules,
        sample=lambda steps: [[round_number, upgrade_events(events)] for round_number, events in steps],
    )


def _upgrade_combatant(combatant: Document) -> Document:
    return _convert(
        combatant,
        COMBATANT_KEYS,
        sheet=upgrade_sheet,
        sight_override=lambda override: _convert(override, SIGHT_OVERRIDE_KEYS),
        aim=lambda aim: _convert(aim, AIM_KEYS),
        overwatch=lambda overwatch: _convert(overwatch, OVERWATCH_KEYS),
    )


def _upgrade_prompt(prompt: Document) -> Document:
    return _convert(
        prompt,
        {"who": "combatant_id"},
        choices=_for_each(
            lambda choice: _convert(choice, {"rolls": "modifiable_rolls"}, command=upgrade_command)
        ),
    )


def _upgrade_event(event: Document) -> Document:
    upgraded = _convert(
        event,
        EVENT_KEYS,
        type=EVENT_TAGS.__getitem__,
        roll=_upgrade_roll,
        armour_roll=_upgrade_roll,
        modifiers=_upgrade_modifiers,
        damage_modifiers=_upgrade_modifiers,
        protection_modifiers=_upgrade_modifiers,
    )
    # Format 1 marked the end of a turn only by this text.
    if event.get("text") == "ends the turn" and event["who"]:
        upgraded["is_routine"] = True
    return upgraded


def _upgrade_roll(roll: Document) -> Document:
    return _convert(roll, {"typed": "is_manual"})


def _upgrade_modifiers(modifiers: list[Document]) -> list[Document]:
    return [_convert(modifier, {"house": "is_house_rule"}) for modifier in modifiers]


def _convert(
    document: Document, new_keys: Mapping[str, str] | None = None, /, **converters: Callable[[Any], Any]
) -> Document:
    """Rename the keys in `new_keys`, then apply `converters`, by new key, to the values that are not null."""
    converted = (
        {new_keys.get(key, key): value for key, value in document.items()} if new_keys else {**document}
    )
    for key, convert in converters.items():
        if converted.get(key) is not None:
            converted[key] = convert(converted[key])
    return converted


def _for_each(upgrade: Callable[[Document], Document]) -> Callable[[list[Document]], list[Document]]:
    return lambda documents: [upgrade(document) for document in documents]


def _for_each_value(upgrade: Callable[[Document], Document]) -> Callable[[Document], Document]:
    return lambda documents: {key: document and upgrade(document) for key, document in documents.items()}


# By model and by format 2's column name.
COLUMN_UPGRADES: dict[str, dict[str, Callable[[Any], Any]]] = {
    "armoury.Item": {"data": lambda data: upgrade_profile(data["profile"])},
    "campaigns.Campaign": {"house_rules_data": upgrade_house_rules},
    "characters.Character": {"sheet_data": upgrade_sheet},
    "maps.BattleMap": {"board_data": upgrade_board, "undo_stack": _for_each(upgrade_board)},
    "encounters.Encounter": {"state": upgrade_state, "pending_rolls": upgrade_pending_rolls},
    "encounters.LogEntry": {
        "command": upgrade_command,
        "events": upgrade_events,
        "participants": upgrade_participants,
        "before": upgrade_state,
        "after": upgrade_state,
    },
    "jobs.Simulation": {"report_data": upgrade_report},
}
RENAMED_COLUMNS = {
    "campaigns.Campaign": {"house_rules": "house_rules_data"},
    "maps.BattleMap": {"earlier": "undo_stack"},
    "encounters.Encounter": {"paused": "pending_rolls", "redoable": "redo_stack"},
    "encounters.LogEntry": {
        "ref": "public_id",
        "key": "idempotency_key",
        "subject": "target_number",
        "cast": "participants",
    },
}


def upgrade_record(model_label: str, record: Document) -> Document:
    """Upgrade one line of a campaign file, which holds a row of `model_label`."""
    upgraded = _convert(record, RENAMED_COLUMNS.get(model_label), **COLUMN_UPGRADES[model_label])
    upgraded.pop("format", None)
    return upgraded
