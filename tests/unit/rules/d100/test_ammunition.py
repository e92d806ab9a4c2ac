"""Reloading, refilling and correcting ammunition."""

import msgspec
import pytest

from combat.rules.commands.inventory import RefreshItem


def get_rounds(scenario):
    return scenario.get_weapon().loaded, sorted(scenario.get_weapon().spares)


@pytest.mark.parametrize(("loaded", "expected_spares"), [(30, [4, 30]), (4, [30, 30]), (10, [30, 30])])
def test_setting_loaded_in_mid_reload_uses_closest_spare(create_duel, loaded, expected_spares):
    scenario = create_duel().run_command("set_ammunition", loaded=4).run_command("reload")
    assert get_rounds(scenario.run_command("set_ammunition", loaded=loaded)) == (loaded, expected_spares)
    assert not scenario.build_option("fire").error


def test_set_ammunition_log_is_plain_and_names_no_author(create_duel):
    (event,) = create_duel().run_command("set_ammunition", spares="0, 0").events
    assert (event.text, event.detail) == ("has the Dock carbine's ammunition set", "spares 30 + 30 → 0 + 0")


def test_recharge_can_be_corrected_and_ends_on_resupply(create_duel):
    scenario = create_duel("Arc projector").run_command("fire", dice={"hit": [95]})
    assert "until round 4" in scenario.build_option("fire").error
    assert not scenario.run_command("set_ammunition", ready_round=1).build_option("fire").error
    assert "until round 3" in scenario.run_command("set_ammunition", ready_round=3).build_option("fire").error
    assert not scenario.run_command("restore").build_option("fire").error


def test_refill_continues_one_magazine_until_full(create_duel):
    scenario = create_duel("Hand cannon", turn={"actions": 9})
    scenario.run_command("set_ammunition", spares="0, 0", loose=20)
    actual = [get_rounds(scenario.run_command("refill", gm=False))[1] for _ in range(3)]
    assert actual == [[0, 3], [0, 5], [3, 5]]


def test_refill_continues_magazine_that_player_picked(create_duel):
    scenario = create_duel().run_command("set_ammunition", spares="0, 12", loose=20)
    scenario.run_command("refill", gm=False, magazine="12").run_command("refill", gm=False)
    assert get_rounds(scenario) == (30, [0, 18])


@pytest.mark.parametrize("spares", ["", "0, 0"])
def test_reload_with_nothing_to_load_is_rejected(create_duel, spares):
    scenario = create_duel().run_command("set_ammunition", loaded=0, spares=spares)
    assert "no loaded spare magazine" in scenario.build_option("reload").error


@pytest.mark.parametrize("weapon_name", ["Dock carbine", "Beam carbine"])
def test_reload_with_only_loose_rounds_requires_refill(create_duel, weapon_name):
    scenario = create_duel(weapon_name).run_command("set_ammunition", loaded=0, spares="", loose=9)
    assert "Refill one" in scenario.build_option("reload").command.list_warnings(scenario.state)[0]
    assert "Refill one first" in scenario.run_command("reload").build_option("reload").error
    assert scenario.list_action_tags()[0] == "refill"
    assert get_rounds(scenario.run_command("refill").run_command("reload")) == (3, [])


def test_refresh_to_smaller_capacity_keeps_surplus_rounds_loose(create_duel):
    scenario = create_duel()
    weapon = scenario.get_weapon()
    profile = msgspec.to_builtins(weapon.profile) | {"capacity": {"rounds": 20}}
    scenario.resolve(RefreshItem(actor="Hero", item=weapon.id, profile=profile))
    assert get_rounds(scenario) == (20, [20, 20])
    assert scenario["Hero"].sheet.count_loose_rounds(weapon.ammo) == 30
