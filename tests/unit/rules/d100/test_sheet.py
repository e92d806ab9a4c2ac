"""Healing, arm Strength, quantity labels and weapon type names."""

import pytest

from armoury.statlines.starter import load_starter_items
from combat.rules.d100.house_rules import D100HouseRules, WeaponType
from combat.rules.d100.sheet import D100Sheet


def test_healing_removes_wounds_from_locations_hit_first(create_duel):
    scenario = create_duel(hero_fields={"wounds": {"head": 7, "torso": 10}})
    assert scenario.run_command("adjust", health=13)["Hero"].sheet.wounds == {"head": 7, "torso": 10}
    assert scenario.run_command("adjust", health=15)["Hero"].sheet.wounds == {"head": 5, "torso": 10}
    assert scenario.run_command("adjust", health=27)["Hero"].sheet.wounds == {"torso": 3}


def test_view_omits_healed_wounds_of_stored_sheet():
    view = D100Sheet(health=27, max_health=30, wounds={"torso": 17}).build_view(D100HouseRules())
    assert sum(location.wounds for location in view.body) == 3


@pytest.mark.parametrize(("heal", "expected_conditions"), [(True, ""), (False, "Bleeding")])
def test_rest_ends_conditions(create_duel, heal, expected_conditions):
    scenario = create_duel(hero_fields={"conditions": "Bleeding"}).run_command("restore", heal=heal)
    assert scenario["Hero"].sheet.conditions == expected_conditions


def test_encumbrance_over_explicit_arm_strength_is_not_house_rule(create_duel):
    breakdown = create_duel("Laspistol", hero_fields={"arm_strength": 10}).get_breakdown("fire")
    assert not breakdown["Encumbrance 15 over arm Strength 10"].is_house_rule


@pytest.mark.parametrize(
    ("name", "expected_label"),
    [("Laspistol", "Spare magazines"), ("Coach gun", "Reloads"), ("Tube rocket", ""), ("Spark pistol", "")],
)
def test_quantity_label_names_what_is_issued(name, expected_label):
    assert D100Sheet.get_quantity_label(load_starter_items("d100")[name].profile) == expected_label


@pytest.mark.parametrize("name", ["Long gun", "long gun", " Long  gun "])
def test_duplicate_weapon_type_is_conflict_and_first_applies(name):
    house_rules = D100HouseRules(weapon_types=(WeaponType(name="Long gun", short=5), WeaponType(name=name)))
    assert list(house_rules.list_conflicts()) == ["weapon_types"]
    assert house_rules.find_weapon_type(name).short == 5
