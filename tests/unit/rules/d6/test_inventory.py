import pytest

from armoury import statlines
from combat.rules.commands.inventory import HoldWeapon, IssueItem
from combat.rules.commands.participants import RemoveCombatant
from combat.rules.exceptions import IllegalCommandError


@pytest.mark.parametrize(
    ("feed", "tag", "expected_text", "expected_error"),
    [
        ("Magazine", "FA", "A3: plenty", ""),
        ("Belt", "Suppress", "A3: plenty", ""),
        ("Crossbow", "SS", "0/1", "The X is empty."),
    ],
)
def test_a_weapon_with_no_capacity_runs_on_levels_or_holds_one_shot(
    create_duel, feed, tag, expected_text, expected_error
):
    row = {"Weapon": "X", "Skill": "Rifles", "Range": "Far", "Damage": "D6", "Feed": feed}
    weapon = statlines.parse_statline("d6", "weapon", row | {"Attributes": f"Ranged, {tag}"})
    scenario = (
        create_duel(turn={"actions": 2})
        .resolve(IssueItem.from_profile("Hero", "weapon", weapon))
        .resolve(HoldWeapon(actor="Hero", weapon="i2"))
    )
    scenario.run_command("attack", dice={"attack": [2, 2], "extra": [6]})
    assert (
        scenario["Hero"].sheet.build_view(scenario.state.house_rules).weapons[1].ammunition.text
        == expected_text
    )
    assert (scenario.build_option("attack").error, scenario.build_option("reload").error) == (
        expected_error,
        "",
    )


def test_grenades_issued_twice_are_each_counted_once(create_duel):
    once, twice = (create_duel(*["Frag grenade"] * count) for count in (1, 2))
    assert twice["Hero"].sheet.count_used_slots(twice.state.house_rules) == 2 * once[
        "Hero"
    ].sheet.count_used_slots(once.state.house_rules)


def test_loose_rounds_refill_a_spare_magazine(create_duel):
    scenario = create_duel("9mm pistol", "9mm round").run_command("set_ammunition", spares="0")
    assert scenario.run_command(
        "reload", gm=False, source="refill", dice={"extra": [2]}
    ).get_weapon().spares == [3]


def test_small_and_large_items_fill_slots_and_too_many_are_a_penalty(create_duel):
    scenario = create_duel("Pocket pistol", *["Sledgehammer"] * 3, "Assault plate and helmet")
    assert scenario["Hero"].sheet.count_used_slots(scenario.state.house_rules) == 9.25
    assert scenario.get_breakdown("attack")["Overloaded"].amount == -1


def test_repair_restores_broken_weapon_and_damaged_armor_but_not_destroyed_armor(create_duel):
    scenario = (
        create_duel("9mm pistol", "Patrol vest")
        .run_command("set_ammunition", broken=True)
        .run_command("adjust", armor="damaged")
    )
    assert "broken" in scenario.build_option("attack").error
    scenario.run_command("restore")
    assert (scenario.get_weapon().broken, scenario["Hero"].sheet.worn_armor.state) == (False, "intact")
    assert (
        scenario.run_command("adjust", armor="destroyed")
        .run_command("restore")["Hero"]
        .sheet.worn_armor.state
        == "destroyed"
    )


def test_resupply_brings_the_level_back_to_a3(create_duel):
    assert (
        create_duel("Assault rifle")
        .run_command("set_ammunition", level=0)
        .run_command("restore")
        .get_weapon()
        .level
        == 3
    )


def test_an_ammo_check_that_the_gm_calls_replaces_the_closing_one(create_duel):
    scenario = create_duel("Assault rifle").run_command("attack", dice={"attack": [2, 2]})
    scenario.run_command("call_ammo_check", bonus=-1, dice={"test": [4, 1]})
    assert scenario.run_command("close", "").get_weapon().level == 2


def test_pending_ammo_check_blocks_removal(create_duel):
    scenario = create_duel("Assault rifle").run_command("attack", dice={"attack": [2, 2]})
    with pytest.raises(IllegalCommandError, match="Hero has used the Assault rifle"):
        scenario.run_command("leave")
    scenario.run_command("call_ammo_check", dice={"test": [6, 6, 6]})
    assert "Hero" not in scenario.run_command("leave").state.combatants


def test_pending_ammo_check_does_not_block_character_deletion(create_duel):
    scenario = create_duel("Assault rifle").run_command("attack", dice={"attack": [2, 2]})
    assert "Hero" not in scenario.resolve(RemoveCombatant(actor="Hero", deleted=True)).state.combatants


def test_reset_is_default_action_when_jammed(create_duel):
    scenario = create_duel().run_command("set_ammunition", jammed=True)
    assert scenario.list_action_tags()[0] == "reset"
    assert not scenario.run_command("reset", gm=False, dice={"test": [6]}).get_weapon().jammed


def test_a_grenade_is_spent_even_where_no_rounds_are_counted(create_duel):
    scenario = create_duel("Frag grenade", attacks={"count_up_to": 0}).run_command(
        "attack", dice={"attack": [2, 2]}
    )
    assert scenario["Hero"].sheet.count_ready_rounds(scenario.get_weapon()) == 2


def test_only_one_handed_weapons_are_paired(create_duel):
    scenario = create_duel("9mm pistol", "Combat knife", "Fire axe")
    assert "off_hand" not in [field.name for field in scenario.build_option("draw", weapon="i3").fields]
    assert scenario.run_command("draw", weapon="i2", off_hand=True)["Hero"].sheet.held_weapon_ids == [
        "i1",
        "i2",
    ]
