"""Each house rule changes behaviour, and modifiers that depend on one set `is_house_rule`."""

import re
from functools import partial
from random import Random

import msgspec
import pytest

from combat.analysis.report import build_variants
from combat.rules import engine
from combat.rules.commands.turns import StartEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.registry import SYSTEMS
from tests.support.scenarios import Scenario, ScriptedDiceSource, build_board


def iter_setting_paths(struct, path=()):
    """Yield the dotted path of each house rule setting in `struct`."""
    for name in struct.__struct_fields__:
        value = getattr(struct, name)
        is_group = isinstance(value, msgspec.Struct) and type(value).__module__.endswith(".house_rules")
        yield from iter_setting_paths(value, (*path, name)) if is_group else [".".join((*path, name))]


def build_overrides(path, value):
    *group, name = path.split(".")
    return {group[0]: {name: value}} if group else {name: value}


def create_d100_scenario(*items, distance=None, hero_fields=(), **house_rules):
    scenario = Scenario("d100", distance=distance, **house_rules).add_hero(
        *items or ["Dock carbine"], **{"bs": 60} | dict(hero_fields)
    )
    return scenario.add_combatant("Thug", "Laspistol").start()


def create_d6_scenario(*items, distance=30, thug_items=(), **house_rules):
    scenario = Scenario("d6", distance=distance, **house_rules).add_hero(*items or ["9mm pistol"], agility=2)
    return scenario.add_combatant("Thug", "9mm pistol", *thug_items).start()


def get_hit_result(roll, grade="", **house_rules):
    scenario = create_d100_scenario(hero_fields={"bs": 100}, **house_rules)
    event = scenario.run_command("fire", cover=grade, dice={"hit": [roll], "damage": [6]}).damage_events[0]
    return event.location, event.health_lost


def roll_with_automatic_results(roll, bonus, **house_rules):
    house_rules["automatic"] = {"on": True} | house_rules.get("automatic", {})
    return (
        create_d100_scenario(**house_rules)
        .run_command("test", bonus=bonus, dice={"test": [roll]})
        .roll_events[0]
        .passed
    )


def aim_with_ability(ability, **house_rules):
    return create_d100_scenario(hero_fields={"abilities": [ability]}, **house_rules).run_command("aim")


def get_attack_outcome(faces, **house_rules):
    scenario = create_d6_scenario(**house_rules).run_command(
        "attack", bonus=len(faces) - 2, dice={"attack": faces, "damage": [1], "confirm": [3]}
    )
    return scenario.roll_events[0].outcome


def get_armor_effects(name, **house_rules):
    scenario = create_d6_scenario(thug_items=[name], **house_rules)
    scenario.resolve(scenario.build_option("attack", bonus=10).command, RandomDiceSource(Random(3)))
    return scenario.damage_events[0].protection_modifiers, scenario["Thug"].sheet.count_used_slots(
        scenario.state.house_rules
    )


def get_active_id_after_surprise(**house_rules):
    return (
        create_d100_scenario(**house_rules)
        .run_command("adjust", "Thug", surprised=True)
        .run_command("end_turn")
        .state.active_combatant.id
    )


def get_first_combatant_id(system_key, thug_fields, **house_rules):
    scenario = Scenario(system_key, **house_rules).add_hero().add_combatant("Thug", **thug_fields)
    return scenario.resolve(
        StartEncounter(), ScriptedDiceSource(order=[90, 10] if thug_fields else [10, 90])
    ).state.active_combatant.id


def get_pinned_breakdown(**house_rules):
    scenario = create_d6_scenario("Assault rifle", **house_rules).run_command(
        "suppress", dice={"count": [1, 1]}
    )
    return scenario.run_command("answer", "Thug", choice="cover", dice={"test": [6, 1, 1]}).get_breakdown(
        "attack", "Thug"
    )


def preview_action(scenario, tag="fire", **form_values):
    option = scenario.build_option(tag, **form_values)
    return (
        option.error,
        [field.name for field in option.fields],
        engine.preview_command(scenario.state, option.command),
    )


def preview_throw(distance, **house_rules):
    scenario = Scenario("d100", build_board(), **house_rules).add_hero("Frag grenade", at=(0, 0))
    return preview_action(scenario.add_combatant("Thug", at=(distance, 0)).start())


def get_smoke_clouds(**house_rules):
    scenario = create_d100_scenario("Smoke grenade", **house_rules)
    return scenario.run_command("fire", dice={"hit": [1]}).state.smoke_clouds


HIT_DICE = {"hit": [5], "damage": [6]}
D20 = {"count": 1, "sides": 20}
ARMOR_NAMES = {"light": "Leather jacket", "medium": "Patrol vest", "heavy": "Assault plate and helmet"}
# Setting path -> (non-default value, function whose result must differ under that value).
SHARED_CASES = {
    "smoke_rounds": (1, get_smoke_clouds),
    "draw_cost": (
        0,
        lambda **house_rules: (
            create_d100_scenario("Laspistol", "Laspistol", **house_rules)
            .run_command("draw")["Hero"]
            .remaining_actions
        ),
    ),
    "pair_two_handed": (
        True,
        lambda **house_rules: preview_action(
            create_d100_scenario("Dock carbine", "Laspistol", **house_rules), "draw"
        ),
    ),
    "drops_at_zero": (
        False,
        lambda **house_rules: (
            create_d100_scenario(**house_rules)
            .run_command("adjust", "Thug", health=2)
            .run_command("fire", dice=HIT_DICE)
            .damage_events
        ),
    ),
    "roll_off_ties": (False, lambda **house_rules: get_first_combatant_id("d100", {}, **house_rules)),
    "surprise": (False, get_active_id_after_surprise),
    "delay": (False, lambda **house_rules: create_d100_scenario(**house_rules).list_action_tags()),
    "flanking": (
        False,
        lambda **house_rules: preview_action(
            create_d100_scenario(**house_rules).run_command("adjust", "Thug", cover="light")
        ),
    ),
}


def preview_melee(tag, distance, **house_rules):
    """Return the forecasts and summary of Hero's bare-handed `tag` command at an armed target."""
    scenario = (
        Scenario("d100", distance=distance, **house_rules).add_hero().add_combatant("Thug", "Cudgel").start()
    )
    return engine.preview_command(scenario.state, scenario.system.commands[tag](actor="Hero", target="Thug"))


D100_CASES = {
    "melee.reach": (3, partial(preview_melee, "strike", 3)),
    "melee.unarmed_damage": ({"count": 1, "sides": 6}, partial(preview_melee, "strike", 2)),
    "melee.charge": (False, partial(preview_melee, "charge", 6)),
    "melee.charge_bonus": (20, partial(preview_melee, "charge", 6)),
    "melee.parry": (False, partial(preview_melee, "strike", 2)),
    "melee.parry_halved": (False, partial(preview_melee, "strike", 2)),
    "weapon_types": (
        [{"name": "Basic", "medium": 5}],
        lambda **house_rules: preview_action(create_d100_scenario(**house_rules)),
    ),
    "bursts.min_full_auto_shots": (
        5,
        lambda **house_rules: preview_action(create_d100_scenario(**house_rules), mode="full"),
    ),
    "bursts.fire_what_is_left": (
        False,
        lambda **house_rules: preview_action(
            create_d100_scenario(**house_rules).run_command("set_ammunition", loaded=1), mode="semi"
        ),
    ),
    "bursts.group_width": (
        30,
        lambda **house_rules: preview_action(
            create_d100_scenario(**house_rules).add_combatant("Other"),
            mode="full",
            group=["Other"],
            distance=40,
        ),
    ),
    "carrying.times_strength": (
        3,
        lambda **house_rules: preview_action(
            create_d100_scenario("Belt gun", "Tube rocket", **house_rules), moving="sprint"
        ),
    ),
    "carrying.forbids_sprinting": (
        False,
        lambda **house_rules: preview_action(
            create_d100_scenario("Belt gun", "Tube rocket", **house_rules), moving="sprint"
        ),
    ),
    "carrying.arm_percent": (
        10,
        lambda **house_rules: preview_action(create_d100_scenario("Laspistol", **house_rules)),
    ),
    "locations.head": (9, lambda **house_rules: get_hit_result(1, **house_rules)),
    "locations.right_arm": (19, lambda **house_rules: get_hit_result(2, **house_rules)),
    "locations.left_arm": (29, lambda **house_rules: get_hit_result(3, **house_rules)),
    "locations.torso": (69, lambda **house_rules: get_hit_result(7, **house_rules)),
    "locations.right_leg": (84, lambda **house_rules: get_hit_result(58, **house_rules)),
    **{
        f"cover.{grade}": (1, lambda grade=grade, **house_rules: get_hit_result(5, grade, **house_rules))
        for grade in ("light", "heavy", "fortified")
    },
    "cover.exposes_head": (False, lambda **house_rules: get_hit_result(1, "light", **house_rules)),
    "turn.order_by": (
        "nerve",
        lambda **house_rules: get_first_combatant_id("d100", {"nerve": 80}, **house_rules),
    ),
    "turn.actions": (5, lambda **house_rules: create_d100_scenario(**house_rules)["Hero"].remaining_actions),
    **{
        f"turn.{pace}": (
            7,
            lambda pace=pace, **house_rules: (
                create_d100_scenario(**house_rules).run_command("move", pace=pace)["Hero"].position
            ),
        )
        for pace in ("crawl", "walk", "run", "sprint")
    },
    "turn.overwatch_cost": (
        3,
        lambda **house_rules: (
            create_d100_scenario(**house_rules).run_command("aim").build_option("overwatch").error
        ),
    ),
    "turn.overwatch_ends_turn": (
        False,
        lambda **house_rules: create_d100_scenario(**house_rules).run_command("overwatch").state.turn_queue,
    ),
    "turn.overwatch_lapses": (
        False,
        lambda **house_rules: (
            create_d100_scenario(**house_rules)
            .run_command("overwatch")
            .run_command("next_round", "")["Hero"]
            .overwatch
        ),
    ),
    "automatic.on": (
        True,
        lambda **house_rules: (
            create_d100_scenario(**house_rules)
            .run_command("test", bonus=-100, dice={"test": [5]})
            .roll_events[0]
            .passed
        ),
    ),
    "automatic.passes_up_to": (4, lambda **house_rules: roll_with_automatic_results(5, -100, **house_rules)),
    "automatic.fails_from": (97, lambda **house_rules: roll_with_automatic_results(96, 100, **house_rules)),
    "abilities.hipshooting": (
        False,
        lambda **house_rules: preview_action(aim_with_ability("Hipshooting", **house_rules), moving="run"),
    ),
    "abilities.deadeye": (
        5,
        lambda **house_rules: preview_action(aim_with_ability("Deadeye Shot", **house_rules)),
    ),
    "abilities.shoot_to_maim": (
        False,
        lambda **house_rules: preview_action(
            aim_with_ability("Shoot to Maim", **house_rules), placed="left leg"
        ),
    ),
    "blasts.scatter_sides": (3, lambda **house_rules: preview_throw(8, **house_rules)),
    "blasts.thrown_short": (5, lambda **house_rules: preview_throw(8, **house_rules)),
    "blasts.thrown_medium": (5, lambda **house_rules: preview_throw(16, **house_rules)),
    "blasts.thrown_long": (5, lambda **house_rules: preview_throw(24, **house_rules)),
}
D6_CASES = {
    "ladder.success_from": (5, lambda **house_rules: get_attack_outcome([5, 1], **house_rules)),
    "ladder.partial_from": (3, lambda **house_rules: get_attack_outcome([3, 1], **house_rules)),
    "ladder.sixes_for_critical": (3, lambda **house_rules: get_attack_outcome([6, 6], **house_rules)),
    "ladder.fumble_up_to": (2, lambda **house_rules: get_attack_outcome([2, 1], **house_rules)),
    "ladder.empty_pool": (
        3,
        lambda **house_rules: preview_action(create_d6_scenario(**house_rules), "attack", bonus=-2),
    ),
    "ladder.confirm_up_to": (3, lambda **house_rules: get_attack_outcome([1], **house_rules)),
    **{
        f"ranges.{level}": (
            feet - 1,
            lambda weapon=weapon, feet=feet, **house_rules: preview_action(
                create_d6_scenario(weapon, distance=feet, **house_rules), "attack"
            ),
        )
        for level, feet, weapon in (
            ("close", 5, "Fire axe"),
            ("near", 30, "Pocket pistol"),
            ("medium", 100, "9mm pistol"),
            ("far", 300, "9mm pistol"),
            ("distant", 1000, "Hunting rifle"),
        )
    },
    **{
        f"armor.{grade}": (D20, lambda name=name, **house_rules: get_armor_effects(name, **house_rules))
        for grade, name in ARMOR_NAMES.items()
    },
    **{
        f"armor.{grade}_slots": (9, lambda name=name, **house_rules: get_armor_effects(name, **house_rules))
        for grade, name in ARMOR_NAMES.items()
    },
    "attacks.defense_roll": (
        False,
        lambda **house_rules: create_d6_scenario(**house_rules).get_breakdown("attack", "Thug"),
    ),
    "attacks.cover_penalties": (
        2,
        lambda **house_rules: preview_action(create_d6_scenario(**house_rules), "attack", cover="heavy"),
    ),
    "attacks.pinned_penalties": (2, get_pinned_breakdown),
    "attacks.throwing": (
        "brawn",
        lambda **house_rules: preview_action(create_d6_scenario("Frag grenade", **house_rules), "attack"),
    ),
    "attacks.melee": (
        "agility",
        lambda **house_rules: preview_action(
            create_d6_scenario("Fire axe", distance=5, **house_rules), "attack"
        ),
    ),
    "attacks.stun_turns": (
        2,
        lambda **house_rules: (
            create_d6_scenario("Dart stunner", **house_rules)
            .run_command("attack", dice={"attack": [6, 1], "damage": [1]})["Thug"]
            .stunned
        ),
    ),
    "attacks.count_up_to": (
        10,
        lambda **house_rules: (
            create_d6_scenario(**house_rules)
            .run_command("attack", dice={"attack": [2, 2]})
            .get_weapon()
            .loaded
        ),
    ),
    "turn.order_by": ("mind", lambda **house_rules: get_first_combatant_id("d6", {"mind": 3}, **house_rules)),
    "turn.actions": (2, lambda **house_rules: create_d6_scenario(**house_rules)["Hero"].remaining_actions),
    "turn.move": (
        10,
        lambda **house_rules: create_d6_scenario(**house_rules).run_command("move")["Hero"].position,
    ),
    "turn.slots": (
        20,
        lambda **house_rules: preview_action(
            create_d6_scenario(*["9mm pistol"] * 10, **house_rules), "attack"
        ),
    ),
    "turn.overload_penalties": (
        2,
        lambda **house_rules: preview_action(
            create_d6_scenario(*["9mm pistol"] * 10, **house_rules), "attack"
        ),
    ),
}
CASES_BY_SYSTEM = {"d100": SHARED_CASES | D100_CASES, "d6": SHARED_CASES | D6_CASES}


@pytest.mark.parametrize(
    ("system_key", "path"),
    [
        (system_key, path)
        for system_key, system in SYSTEMS.items()
        for path in iter_setting_paths(system.house_rules_type())
    ],
)
def test_every_house_rule_changes_behaviour(system_key, path):
    alternative_value, observe = CASES_BY_SYSTEM[system_key][path]
    assert observe(**build_overrides(path, alternative_value)) != observe()


@pytest.mark.parametrize(
    ("create_scenario", "tag", "dice"),
    [
        (create_d100_scenario, "fire", HIT_DICE),
        (create_d6_scenario, "attack", {"attack": [6, 1], "damage": [6]}),
    ],
)
def test_disabling_drops_at_zero_leaves_one_health_in_damage_and_odds(create_scenario, tag, dice):
    scenario = create_scenario(drops_at_zero=False).run_command("adjust", "Thug", health=2)
    odds = scenario.build_option(tag).command.compute_odds(scenario.state)
    assert (odds.down, len(odds.damage), scenario.run_command(tag, dice=dice)["Thug"].sheet.health) == (
        0,
        2,
        1,
    )
    assert build_variants(scenario.system, scenario.state)["As it stands"].house_rules.drops_at_zero


def get_house_rule_flags(modifiers):
    return {re.match(r"[^(\d]+", modifier.label)[0].strip(): modifier.is_house_rule for modifier in modifiers}


def test_d100_modifiers_are_marked_as_house_rules():
    scenario = create_d100_scenario(
        "Hand cannon", hero_fields={"abilities": ["Deadeye Shot"]}, automatic={"on": True}
    ).run_command("aim")
    assert get_house_rule_flags(scenario.get_breakdown("fire").values()) == {
        "Ballistic Skill": False,
        "Medium range": True,
        "Aimed": False,
        "Deadeye Shot": True,
        "Encumbrance": True,
        "Always passes up to": True,
    }
    assert (
        not create_d100_scenario().get_breakdown("fire", mode="semi", shots=2)["Semi-auto (2)"].is_house_rule
    )
    assert (
        create_d100_scenario()
        .run_command("set_ammunition", loaded=1)
        .get_breakdown("fire", mode="semi")["Semi-auto (1)"]
        .is_house_rule
    )


def test_d6_modifiers_are_marked_as_house_rules():
    assert get_house_rule_flags(
        create_d6_scenario(distance=150).get_breakdown("attack", cover="heavy").values()
    ) == {
        "Agility": False,
        "No Pistols skill": False,
        "Beyond effective range": False,
        "Target in cover": True,
    }
    assert create_d6_scenario("Frag grenade").get_breakdown("attack")["Agility"].is_house_rule
    assert create_d6_scenario("Fire axe", distance=5).get_breakdown("attack")["Brawn"].is_house_rule
    scenario = (
        create_d6_scenario()
        .run_command("attack", "Thug")
        .run_command("answer", dice={"test": [4, 1], "damage": [1]})
    )
    assert get_house_rule_flags(
        scenario.roll_events[0].modifiers + scenario.damage_events[0].damage_modifiers
    ) == {
        "Agility": True,
        "Damage D": False,
        "Half damage": True,
    }
    assert not get_armor_effects("Patrol vest")[0][0].is_house_rule
    assert get_armor_effects("Patrol vest", armor={"medium": D20})[0][0].is_house_rule
