from tests.support.scenarios import Scenario, build_board


def test_overwatch_ends_turn_and_fires_once_at_entrant(create_duel):
    scenario = create_duel().run_command("overwatch", gm=False, mode="semi", shots=2)
    assert scenario.state.active_combatant.id == "Thug"
    scenario.run_command("enter_area", entrant="Thug").run_command(
        "answer", gm=False, choice="fire", dice={"hit": [95, 95]}
    )
    assert (scenario.ratings, scenario["Hero"].overwatch, scenario.state.prompts) == ([50, 50], None, [])


def test_overwatch_set_out_of_turn_does_not_end_turn(create_duel):
    scenario = create_duel()
    scenario.resolve(scenario.system.commands["overwatch"](actor="Hero", out_of_turn=True))
    assert (scenario.state.active_combatant.id, scenario["Hero"].remaining_actions) == ("Hero", 3)


def test_move_pauses_for_overwatch_shot_then_continues(create_duel):
    scenario = create_duel(
        board=build_board(), hero_fields={"at": (1, 50)}, thug_fields={"at": (31, 44)}
    ).run_command("overwatch", point="31,50")
    scenario.run_command("move", "Thug", path="31,54")
    assert 47.9 < scenario["Thug"].position.y < 48.3
    scenario.run_command("answer", choice="fire", dice={"hit": [95]})
    assert (scenario.ratings, scenario["Thug"].position.y) == ([40], 54)


def test_move_ends_when_mover_is_out_of_action(create_duel):
    scenario = create_duel(
        board=build_board(), hero_fields={"at": (1, 50)}, thug_fields={"at": (31, 44), "health": 1}
    )
    scenario.run_command("overwatch", point="31,50").run_command("move", "Thug", path="31,54")
    scenario.run_command("answer", choice="fire", dice={"hit": [1], "damage": [1]})
    assert scenario["Thug"].position.y < 49
    assert not scenario.state.prompts


def test_overwatch_area_requires_line_of_sight(create_duel):
    scenario = create_duel(
        board=build_board(("wall", (9, 0), (9, 40))), hero_fields={"at": (1, 30)}, thug_fields={"at": (1, 80)}
    )
    assert "cannot see" in scenario.build_option("overwatch", point="20,30").error


def test_firing_on_non_hostile_can_add_insanity_points(create_duel):
    scenario = (
        create_duel()
        .add_combatant("Clerk", side="neutral")
        .run_command("overwatch")
        .run_command("enter_area", entrant="Clerk")
    )
    assert scenario.build_option("answer").command.choice == "hold"
    scenario.run_command("answer", dice={"test": [99], "hit": [95]})
    assert [prompt.text for prompt in scenario.player_view.prompts] == ["Waiting for the GM"]
    scenario.run_command("answer", choice="test", dice={"test": [99]}).run_command("answer", choice="2")
    assert scenario["Hero"].sheet.insanity == 2


def test_gm_modifier_on_answer_applies_to_first_roll(create_duel):
    def create_prompted_scenario():
        return create_duel().run_command("overwatch").run_command("enter_area", entrant="Thug")

    assert create_prompted_scenario().run_command(
        "answer", choice="fire", bonus=-15, dice={"hit": [95]}
    ).ratings == [45]
    assert create_prompted_scenario().run_command(
        "answer", choice="hold", bonus=-15, dice={"test": [99], "hit": [95]}
    ).ratings == [
        30,
        60,
    ]


def test_overwatch_area_must_be_within_extreme_range():
    scenario = (
        Scenario("d100", build_board())
        .add_hero("Laspistol", at=(1, 1))
        .add_combatant("Thug", at=(30, 1))
        .start()
    )
    assert not scenario.build_option("overwatch", point="101,1").error
    assert "extreme range" in scenario.build_option("overwatch", point="102,1").error


def test_entry_without_map_takes_distance_and_cover(create_duel):
    scenario = create_duel().run_command("overwatch")
    scenario.run_command("enter_area", entrant="Thug", distance=8, cover="heavy")
    scenario.run_command("answer", gm=False, choice="fire", dice={"hit": [5], "damage": [6]})
    assert (scenario.ratings, scenario.damage_events[0].health_lost) == ([70], 3)


def test_ally_entering_without_map_defaults_to_distance_of_nearest_enemy(create_duel):
    scenario = create_duel().add_hero(name="Friend").run_command("overwatch")
    assert scenario.build_option("enter_area", entrant="Friend").command.distance == 25
    scenario.run_command("enter_area", entrant="Friend")
    assert scenario.run_command("answer", choice="hold", dice={"test": [99], "hit": [95]}).ratings == [45, 60]
