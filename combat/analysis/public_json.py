"""The output schema of `simulate --json`, which is independent of the stored field names."""

from typing import Any

import msgspec

from combat.analysis.report import SimulationReport


def _map_keys(unchanged_keys: str, **stored_keys: str) -> dict[str, str]:
    """Return {stored key: public key} from space-separated `unchanged_keys` and `public="stored"` pairs."""
    renamed_keys = {stored: public for public, stored in stored_keys.items()}
    return {key: key for key in unchanged_keys.split()} | renamed_keys


PUBLIC_EVENT_TAGS = {"text": "note", "roll": "check", "damage": "harm", "ammo": "spent"}

# Indexed by an event's public tag, or else by the public key that holds the object. Other keys are omitted.
PUBLIC_KEYS: dict[str, dict[str, str]] = {
    "report": _map_keys("runs seed round_cap results sample cast tactics house"),
    "results": _map_keys("label endings lengths fates"),
    "endings": _map_keys("key label share"),
    "share": _map_keys("chance low high"),
    "fates": _map_keys("key name side down rounds_fired levels_lost"),
    "cast": _map_keys("key name side"),
    # Events
    "note": _map_keys(
        "type text detail roll",
        who="combatant_id",
        target="target_id",
        secret="is_secret",
        leads="is_headline",
    ),
    "check": _map_keys(
        "type label roll rating chance modifiers outcome passed location",
        who="combatant_id",
        target="target_id",
        against="attacker_id",
        at_point="targets_point",
        on_sheet="requires_stats",
    ),
    "harm": _map_keys(
        "type roll location armour_roll",
        who="combatant_id",
        by="attacker_id",
        blow="damage_modifiers",
        force="raw_damage",
        protection="protection_modifiers",
        lost="health_lost",
        health="remaining_health",
    ),
    "spent": _map_keys("type rounds", who="combatant_id", weapon="weapon_name", left="remaining_text"),
    **dict.fromkeys(("roll", "armour_roll"), _map_keys("faces sides", typed="is_manual")),
    **dict.fromkeys(
        ("modifiers", "blow", "protection"), _map_keys("label amount rule operation", house="is_house_rule")
    ),
    # House rules of both systems
    "house": _map_keys(
        "draw_cost pair_two_handed drops_at_zero roll_off_ties surprise delay flanking turn "
        "weapon_types bursts carrying locations cover automatic abilities ladder ranges armor attacks"
    ),
    "turn": _map_keys(
        "order_by actions crawl walk run sprint overwatch_cost overwatch_ends_turn overwatch_lapses "
        "move slots overload_penalties"
    ),
    # D100 house rules
    "weapon_types": _map_keys("name short medium long one_handed"),
    "bursts": _map_keys("fire_what_is_left group_width", least_full_auto="min_full_auto_shots"),
    "carrying": _map_keys("times_strength forbids_sprinting arm_percent"),
    "locations": _map_keys("head right_arm left_arm torso right_leg"),
    "cover": _map_keys("light heavy fortified exposes_head"),
    "automatic": _map_keys("on passes_up_to fails_from"),
    "abilities": _map_keys("hipshooting deadeye shoot_to_maim"),
    # D6 house rules
    "ladder": _map_keys("success_from partial_from sixes_for_critical fumble_up_to empty_pool confirm_up_to"),
    "ranges": _map_keys("close near medium far distant"),
    "armor": _map_keys("light light_slots medium medium_slots heavy heavy_slots"),
    **dict.fromkeys(("light", "medium", "heavy"), _map_keys("count sides bonus")),
    "attacks": _map_keys(
        "defense_roll cover_penalties pinned_penalties throwing melee stun_turns count_up_to"
    ),
}


def build_public_report(report: SimulationReport) -> object:
    """Return `report` as JSON-compatible values with the keys of PUBLIC_KEYS."""
    return _convert_keys(msgspec.to_builtins(report), "report")


def _convert_keys(value: Any, section: str) -> object:
    if isinstance(value, list | tuple):
        return [_convert_keys(item, section) for item in value]
    if not isinstance(value, dict):
        return value
    if section == "sample":
        section = PUBLIC_EVENT_TAGS[value["type"]]
        value = value | {"type": section}
    keys = PUBLIC_KEYS[section]
    return {keys[key]: _convert_keys(item, keys[key]) for key, item in value.items() if key in keys}
