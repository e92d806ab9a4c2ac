import pytest

from combat.rules.registry import SYSTEMS, create_tactics
from combat.rules.tactics import suggest_command
from tests.support.prepared_states import build_running_state


def get_suggestion(system_key, state):
    return suggest_command(create_tactics(SYSTEMS[system_key], state), state)


@pytest.mark.parametrize(
    ("system_key", "weapon_fields", "expected"),
    [
        ("d100", {}, "fire"),
        ("d100", {"jammed": True}, "clear_jam"),
        ("d100", {"loaded": 0}, "reload"),
        ("d100", {"loaded": 0, "spares": [0]}, "draw"),
        ("d6", {}, "attack"),
        ("d6", {"jammed": True}, "reset"),
        ("d6", {"loaded": 0}, "reload"),
        ("d6", {"broken": True}, "draw"),
    ],
)
def test_suggestion_depends_on_weapon_condition(system_key, weapon_fields, expected):
    state = build_running_state(system_key, ["Mara Voss"], ["Thug"])
    for name, value in weapon_fields.items():
        setattr(state.get_combatant("p0").sheet.weapons[0], name, value)
    assert get_suggestion(system_key, state).get_tag() == expected


@pytest.mark.parametrize("system_key", SYSTEMS)
def test_target_is_nearest_visible_enemy(system_key):
    state = build_running_state(system_key, ["Mara Voss"], ["Thug"] * 3)
    state.distance_overrides = {"e1 p0": 20, "e2 p0": 15}
    state.get_combatant("e2").hidden = True
    assert get_suggestion(system_key, state).target == "e1"


def test_aim_is_suggested_only_at_low_ballistic_skill():
    state = build_running_state("d100", ["Thug"], ["Thug"])
    assert get_suggestion("d100", state).get_tag() == "aim"
    state.get_combatant("p0").sheet.bs = 80
    assert get_suggestion("d100", state).get_tag() == "fire"


def test_grenade_is_not_thrown_when_thrower_is_in_blast():
    state = build_running_state("d6", ["Mara Voss"], ["Thug"])
    state.get_combatant("p0").sheet.held_weapon_ids, state.opening_range = ["i2"], 10
    assert get_suggestion("d6", state).get_tag() == "draw"


@pytest.mark.parametrize(("system_key", "expected"), [("d100", "move"), ("d6", "end_turn")])
def test_unarmed_combatant_approaches_only_if_bare_hands_can_attack(system_key, expected):
    state = build_running_state(system_key, ["Thug"], ["Thug"])
    state.get_combatant("p0").sheet.weapons = state.get_combatant("p0").sheet.held_weapon_ids = []
    assert get_suggestion(system_key, state).get_tag() == expected
