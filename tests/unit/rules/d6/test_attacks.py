from tests.support.scenarios import build_board

BLAST = {"attack": [6, 1], "damage": [2, 2]}


def test_automatic_fire_offers_one_free_second_attack(create_duel):
    scenario = create_duel("Assault rifle").run_command(
        "attack", gm=False, automatic=True, dice={"attack": [4, 1], "damage": [2]}
    )
    scenario.run_command("answer", gm=False, choice="attack", dice={"attack": [6], "damage": [2]})
    assert (scenario.ratings, scenario["Thug"].sheet.health, scenario.state.prompts) == ([1], 24, [])


def test_a_player_rolls_to_defend_and_the_attacker_spends_a_round(create_duel):
    scenario = (
        create_duel()
        .run_command("attack", "Thug")
        .run_command("answer", gm=False, dice={"test": [1, 1], "damage": [3]})
    )
    assert (scenario["Hero"].sheet.health, scenario.get_weapon("Thug").loaded) == (26, 14)
    assert not scenario.get_weapon("Thug").jammed


def test_stun_costs_a_turn_only_if_damage_gets_past_armor(create_duel):
    def fire_stunner(absorbed):
        scenario = create_duel("Dart stunner", thug_armor=["Patrol vest"])
        return scenario.run_command(
            "attack", dice={"attack": [6, 1], "damage": [3], "armor": [absorbed]}
        ).run_command("end_turn")

    assert fire_stunner(3).state.active_combatant.id == "Thug"
    assert fire_stunner(2).state.active_combatant.id == "Hero"


def test_a_ground_blast_spares_those_below_it_and_an_airburst_does_not(create_duel):
    def get_damaged_ids(**form_data):
        scenario = create_duel(
            "Frag grenade", board=build_board(), hero={"at": (1, 50)}, thug={"at": (26, 50)}
        )
        scenario.add_combatant("Below", at=(26, 50, -5)).add_combatant(
            "Above", at=(26, 50, 15)
        ).add_combatant("High", at=(27, 50, 15.5))
        return {
            event.combatant_id
            for event in scenario.run_command(
                "attack", gm=False, point="26,50", dice=BLAST, **form_data
            ).damage_events
        }

    assert get_damaged_ids() == {"Thug", "Above"}
    assert get_damaged_ids(airburst=True) == {"Thug", "Above", "Below"}


def test_blast_group_is_selected_manually_without_map(create_duel):
    scenario = (
        create_duel("Frag grenade")
        .add_combatant("Other")
        .run_command("attack", group=["Other", "Hero"], dice=BLAST)
    )
    assert [event.combatant_id for event in scenario.damage_events] == ["Hero", "Other"]


def test_each_target_of_suppression_chooses_and_the_ammo_check_comes_last(create_duel):
    scenario = (
        create_duel("Assault rifle")
        .add_combatant("Other")
        .run_command("suppress", gm=False, dice={"count": [1, 1]})
    )
    scenario.run_command("answer", "Other", choice="stand", dice={"extra": [4], "damage": [4]})
    scenario.run_command("answer", "Thug", choice="cover", dice={"test": [4, 1, 1]})
    assert (scenario["Other"].sheet.health, scenario["Thug"].cover, scenario.get_weapon().level) == (
        27,
        "heavy",
        2,
    )


def test_prompt_is_removed_when_target_drops_or_leaves(create_duel):
    scenario = (
        create_duel("Assault rifle").add_combatant("Other").run_command("suppress", dice={"count": [1, 1]})
    )
    scenario.run_command("adjust", "Other", health=0).run_command("leave", "Thug", dice={"test": [1, 1, 1]})
    assert (scenario.state.prompts, scenario.get_weapon().level) == ([], 1)


def test_defense_prompt_deals_no_damage_after_attacker_leaves(create_duel):
    scenario = create_duel().run_command("attack", "Thug").run_command("leave", "Thug").run_command("answer")
    assert (scenario.state.prompts, scenario["Hero"].sheet.health) == ([], 30)


def test_zero_distance_move_takes_cover_and_next_move_clears_it(create_duel):
    scenario = create_duel().run_command("move", gm=False, feet=0, into_cover=True)
    assert scenario.build_option("attack", "Thug").command.cover == "heavy"
    assert scenario.run_command("move", gm=False, feet=10)["Hero"].cover == ""


def test_a_turn_has_one_action_and_thirty_feet(create_duel):
    scenario = (
        create_duel(distance=90).run_command("move", feet=20).run_command("attack", dice={"attack": [2, 2]})
    )
    assert scenario.build_option("attack").error == "No actions left this turn."
    assert "only 10 left" in scenario.build_option("move", feet=11).error
