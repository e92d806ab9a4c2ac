import pytest

from combat.rules.exceptions import IllegalCommandError
from tests.support.scenarios import Scenario, build_board

MISS_DICE = {"hit": [95] * 10}


def test_default_burst_size_maximises_expected_hits(create_duel):
    assert create_duel().build_option("fire", mode="full").command.shots == 3
    assert create_duel().build_option("fire", mode="semi").command.shots == 6


def test_player_form_offers_every_fire_option(create_duel):
    scenario = create_duel("Laspistol", "Laspistol", distance=15, turn={"actions": 9})
    assert scenario.run_command("fire", gm=False, off_hand=True, dice=MISS_DICE).ratings == [40]
    assert scenario.run_command(
        "fire", gm=False, blind=True, moving="run", heading="sideways", dice=MISS_DICE
    ).ratings == [30]
    scenario.run_command("aim", gm=False)
    assert scenario.run_command(
        "fire", gm=False, placed="left arm", dice={"hit": [5], "damage": [1, 1]}
    ).ratings == [40]
    assert scenario["Thug"].sheet.wounds == {"left arm": 2}
    scenario.run_command("draw", gm=False, off_hand=True)
    assert scenario.run_command("fire", gm=False, both=True, dice=MISS_DICE).ratings == [30, 20]


def test_form_defaults_to_aimed_weapon_then_ready_weapon(create_duel):
    scenario = (
        create_duel("Laspistol", "Laspistol")
        .run_command("draw", off_hand=True)
        .run_command("aim", weapon="i2")
    )
    assert scenario.build_option("fire").command.weapon == "i2"
    assert (
        scenario.run_command("set_ammunition", weapon="i2", loaded=0).build_option("fire").command.weapon
        == "i1"
    )


def test_scenery_in_group_receives_shots(create_duel):
    scenario = create_duel().add_combatant("Barrel", role="scenery", size=10)
    scenario.run_command(
        "fire", mode="full", shots=2, group=["Barrel"], dice={"hit": [95, 50], "damage": [4]}
    )
    assert (scenario.ratings, scenario["Barrel"].sheet.health) == ([40, 50], 24)


def test_gm_can_override_group_width(create_duel):
    scenario = create_duel().add_combatant("Other")
    form_values = {"mode": "full", "target": "Thug", "group": ["Other"], "distance": 40}
    assert "10 yards across" in scenario.build_option("fire", **form_values).error
    assert not scenario.build_option("fire", width=20, **form_values).error


def test_map_adds_combatants_near_target_to_group(create_duel):
    scenario = create_duel(board=build_board(), hero_fields={"at": (1, 50)}, thug_fields={"at": (31, 50)})
    scenario.add_hero(name="Friend", at=(28, 50)).add_combatant("Far", at=(37, 50))
    scenario.run_command("fire", gm=False, mode="full", shots=3, dice=MISS_DICE)
    assert [event.target_id for event in scenario.roll_events] == ["Friend", "Thug", "Friend"]


def test_gm_can_override_line_of_sight(create_duel):
    scenario = create_duel(
        board=build_board(("smoke", (9, 0), (9, 99))),
        hero_fields={"at": (1, 50)},
        thug_fields={"at": (31, 50)},
    )
    assert "cannot see" in scenario.build_option("fire", in_sight=False).error
    assert scenario.get_breakdown("fire", obscurity=-20)["Obscured"].amount == -20


def test_blind_fire_misses_target_that_has_moved(create_duel):
    scenario = create_duel().run_command("adjust", "Thug", out_of_sight=True)
    assert scenario.run_command("fire", gm=False, dice={"hit": [11], "damage": [1]}).roll_events[0].passed
    scenario.run_command("move", "Thug", pace="crawl").run_command("fire", gm=False, dice={"hit": [11]})
    assert (scenario.roll_events[0].passed, scenario.roll_events[0].chance) == (False, 0.05)


def test_blind_fire_requires_last_seen_position():
    scenario = Scenario("d100", build_board(("wall", (9, 0), (9, 99)))).add_hero("Dock carbine", at=(1, 50))
    assert (
        "not been spotted" in scenario.add_combatant("Thug", at=(31, 50)).start().build_option("fire").error
    )


def test_blind_fire_exposes_arms_instead_of_head(create_duel):
    scenario = (
        create_duel(hero_fields={"health": 99})
        .run_command("adjust", cover="heavy")
        .run_command("fire", blind=True, dice=MISS_DICE)
    )
    scenario.run_command("fire", "Thug", mode="semi", shots=2, dice={"hit": [1, 2], "damage": [6, 6]})
    assert [(event.location, event.health_lost) for event in scenario.damage_events] == [
        ("head", 3),
        ("right arm", 8),
    ]


def test_flanking_ignores_cover(create_duel):
    scenario = create_duel().run_command("adjust", "Thug", cover="fortified")
    assert (
        scenario.run_command("fire", gm=False, dice={"hit": [5], "damage": [6]}).damage_events[0].health_lost
        == 0
    )
    assert (
        scenario.run_command("fire", gm=False, flanked=True, dice={"hit": [5], "damage": [6]})
        .damage_events[0]
        .health_lost
        == 8
    )


def test_losing_line_of_sight_clears_aim(create_duel):
    assert (
        create_duel().run_command("aim").run_command("adjust", "Thug", out_of_sight=True)["Hero"].aim is None
    )


def test_incoming_shot_or_distraction_clears_brace(create_duel):
    assert (
        not create_duel()
        .run_command("brace", dice={"test": [1]})
        .run_command("fire", "Thug", dice=MISS_DICE)["Hero"]
        .braced_weapon_id
    )
    assert (
        not create_duel()
        .run_command("brace", dice={"test": [1]})
        .run_command("adjust", distracted=True)["Hero"]
        .braced_weapon_id
    )


def test_changing_weapons_clears_aim_rest_and_brace(create_duel):
    scenario = (
        create_duel("Dock carbine", "Laspistol", turn={"actions": 4})
        .run_command("rest")
        .run_command("brace", dice={"test": [1]})
    )
    assert scenario.run_command("aim")["Hero"].list_statuses(scenario.state) == ["aiming", "rested", "braced"]
    assert scenario.run_command("draw")["Hero"].list_statuses(scenario.state) == []


def test_failed_nerve_refunds_action_and_prompts_for_nearer_target(create_duel):
    scenario = (
        create_duel(distance=8)
        .add_combatant("Far")
        .run_command("fire", target="Far", distance=30, dice={"test": [99]})
    )
    assert (scenario["Hero"].remaining_actions, scenario.get_weapon().loaded) == (3, 30)
    scenario.run_command("answer", gm=False, choice="Thug", dice=MISS_DICE)
    assert (scenario.roll_events[0].target_id, scenario["Hero"].remaining_actions) == ("Thug", 2)


def test_form_defaults_to_valid_target_after_failed_nerve(create_duel):
    scenario = (
        create_duel(distance=8)
        .add_combatant("Far")
        .run_command("fire", target="Far", distance=30, dice={"test": [99]})
    )
    scenario.run_command("answer", choice="decline")
    assert not scenario.build_option("fire").error
    with pytest.raises(IllegalCommandError, match="only Thug"):
        scenario.run_command("fire", target="Far")
    assert scenario.run_command("fire", target="Far", nerve=False, dice=MISS_DICE).ratings == [60]


def test_pace_is_fastest_since_turn_start(create_duel):
    scenario = (
        create_duel()
        .run_command("move", pace="run", heading="sideways")
        .run_command("move", pace="crawl", heading="sideways")
    )
    assert scenario.run_command("end_turn").get_breakdown("fire", "Thug")["Target running"].amount == -20
    assert scenario.run_command("end_turn", "Thug")["Hero"].pace == "still"


def test_passing_behind_wall_clears_aim(create_duel):
    def get_aim_after_move(path):
        scenario = create_duel(
            board=build_board(("wall", (29, 51), (29, 53))),
            hero_fields={"at": (1, 50)},
            thug_fields={"at": (31, 50)},
        )
        return scenario.run_command("aim").run_command("move", "Thug", path=path)["Hero"].aim

    assert get_aim_after_move("31,45")
    assert not get_aim_after_move("31,55")


def test_gm_can_override_line_of_sight_for_aim(create_duel):
    scenario = create_duel(
        board=build_board(("wall", (9, 0), (9, 99))),
        hero_fields={"at": (1, 50)},
        thug_fields={"at": (31, 50)},
    )
    assert "cannot see" in scenario.build_option("aim").error
    scenario.run_command("aim", in_sight=True).run_command("adjust", "Thug", health=20)
    assert scenario.run_command("fire", gm=False, dice=MISS_DICE).ratings == [80]
    assert not scenario.run_command("move", "Thug", path="31,52")["Hero"].aim
    assert scenario.build_option("fire", gm=False).command.blind


def test_blind_fire_uses_actual_position_of_ally(create_duel):
    scenario = create_duel(
        board=build_board(("wall", (0, 60), (99, 60))),
        hero_fields={"at": (1, 50)},
        thug_fields={"at": (31, 50)},
    )
    scenario.add_hero(name="Friend", at=(29, 50)).run_command("place", "Friend", point="29,90")
    scenario.run_command("fire", gm=False, blind=True, mode="semi", shots=2, dice=MISS_DICE)
    assert [event.target_id for event in scenario.roll_events] == ["Thug", "Thug"]
