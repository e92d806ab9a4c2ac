import pytest
from msgspec.structs import replace

from combat.rules.exceptions import IllegalCommandError

MISS = {"attack": [2, 2]}


def set_count_limit(scenario, limit):
    house_rules = scenario.state.house_rules
    scenario.state.house_rules = replace(house_rules, attacks=replace(house_rules.attacks, count_up_to=limit))
    return scenario


def get_weapon_view(scenario):
    return scenario["Hero"].sheet.build_view(scenario.state.house_rules).weapons[0]


@pytest.mark.parametrize(
    ("loaded", "spares", "expected_text"),
    [
        (0, "0 0", "A0: out of ammo"),
        (1, "0 0", "A1: running low"),
        (15, "15 0", "A2: moderate"),
        (14, "15 15", "A3: plenty"),
    ],
)
def test_lowering_the_limit_derives_the_level_and_is_reversible(create_duel, loaded, spares, expected_text):
    scenario = create_duel().run_command("set_ammunition", loaded=loaded, spares=spares)
    counted_view = get_weapon_view(scenario)
    assert get_weapon_view(set_count_limit(scenario, 5)).ammunition.text == expected_text
    assert ("out of ammo" in scenario.build_option("attack").error) == (loaded == 0)
    assert get_weapon_view(set_count_limit(scenario, 20)) == counted_view


def test_empty_weapon_with_spares_needs_a_reload_on_levels(create_duel):
    scenario = set_count_limit(create_duel().run_command("set_ammunition", loaded=0), 5)
    assert scenario.build_option("attack").error == "The 9mm pistol must be reloaded first."
    assert scenario.list_action_tags()[0] == "reload"
    weapon = scenario.run_command("reload").get_weapon()
    assert (weapon.loaded, sorted(weapon.spares)) == (15, [0, 15])
    assert get_weapon_view(scenario).ammunition.text == "A2: moderate"


@pytest.mark.parametrize(("weapon_name", "capacity"), [("9mm pistol", 15), ("Pump shotgun", 6)])
@pytest.mark.parametrize("level", [0, 1, 2, 3])
def test_raising_the_limit_leaves_one_third_per_level(create_duel, weapon_name, capacity, level):
    scenario = create_duel(weapon_name, attacks={"count_up_to": 5}).run_command("set_ammunition", level=0)
    scenario.run_command("set_ammunition", level=level)
    assert get_weapon_view(scenario).ammunition.value == level
    weapon = set_count_limit(scenario, 20).get_weapon()
    loose_count = scenario["Hero"].sheet.count_loose_rounds(weapon.ammo)
    assert weapon.loaded + sum(weapon.spares) + loose_count == capacity * level
    assert bool(scenario.build_option("attack").error) == (level == 0)


def test_level_change_keeps_rounds_that_another_weapon_uses(create_duel):
    scenario = create_duel("Pump shotgun", "Sawn-off shotgun", attacks={"count_up_to": 5})
    assert scenario.run_command("set_ammunition", level=0)["Hero"].sheet.count_loose_rounds("Shell") == 16


def test_rounds_set_while_counting_replace_an_earlier_level(create_duel):
    scenario = create_duel(attacks={"count_up_to": 5}).run_command("set_ammunition", level=0)
    set_count_limit(scenario, 20).run_command("set_ammunition", loaded=15, spares="15 15")
    assert get_weapon_view(set_count_limit(scenario, 5)).ammunition.text == "A3: plenty"


def test_pending_check_is_rolled_after_raising_the_limit(create_duel):
    scenario = create_duel(attacks={"count_up_to": 5}).run_command("attack", dice=MISS)
    weapon = set_count_limit(scenario, 20).run_command("close", "", dice={"test": [1, 2, 3]}).get_weapon()
    assert (weapon.loaded, weapon.spares) == (15, [0, 0])


def test_enemy_is_removed_only_after_its_ammo_check(create_duel):
    scenario = create_duel().add_combatant("Gunner", "Machine gun", "Assault rifle")
    scenario.run_command("draw", "Gunner", weapon="i2").run_command("attack", "Gunner")
    with pytest.raises(IllegalCommandError, match="Gunner has used the Assault rifle"):
        scenario.run_command("leave", "Gunner")
    scenario.run_command("call_ammo_check", "Gunner", dice={"test": [4, 1, 1]})
    assert [weapon.level for weapon in scenario["Gunner"].sheet.weapons] == [3, 2]
    assert "Gunner" not in scenario.run_command("leave", "Gunner").state.combatants
