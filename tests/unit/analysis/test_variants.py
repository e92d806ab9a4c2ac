import pytest
from msgspec.structs import asdict

from combat.analysis.report import build_variants
from combat.analysis.simulation import Simulator, Tally
from combat.rules.geometry.line_of_sight import get_distance, set_distance_override
from combat.rules.registry import SYSTEMS
from tests.support.prepared_states import build_prepared_state, build_running_state


@pytest.mark.parametrize("system_key", SYSTEMS)
def test_extra_enemy_copies_state_of_original(system_key):
    state = build_running_state(system_key, ["Mara Voss", "Trooper"], ["Thug", "Gunner"])
    enemy, hero = state.combatants["e0"], state.combatants["p0"]
    enemy.surprised, enemy.cover, enemy.stats_visible = True, "heavy", True
    setattr(enemy, *{"d6": ("stunned", 2), "d100": ("pace", "run")}[system_key])
    set_distance_override(state, enemy, hero, 77)
    variant = build_variants(SYSTEMS[system_key], state, "e0")["With another Thug"]
    clone = variant.combatants["e0+"]
    assert asdict(clone) == asdict(variant.combatants["e0"]) | {"id": "e0+", "name": "Thug (extra)"}
    assert (clone.surprised, get_distance(variant, clone, hero)) == (True, 77)
    assert variant.turn_order.index("e0+") == variant.turn_order.index("e0") + 1
    assert ("e0+" in variant.turn_queue) == ("e0" in variant.turn_queue)


def test_ammo_level_weapon_fires_one_round_per_attack():
    state, tally = build_prepared_state("d6", ["Trooper", "Trooper"], ["Gunner"], party_role="npc"), Tally()
    Simulator(SYSTEMS["d6"], state, 1).play_run(0, tally)
    events = [event for step in tally.sample for event in step.events if event.combatant_id == "e0"]
    attack_count = sum(getattr(event, "is_headline", False) for event in events)
    assert state.combatants["e0"].sheet.held_weapons[0].uses_levels(state.house_rules)
    assert tally.rounds_fired["e0"] == attack_count > 0
