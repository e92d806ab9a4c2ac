"""The GM modifier applies to the selected roll, including rolls that follow a prompt."""

from tests.support.scenarios import Scenario

HIT_DICE = {"attack": [6, 1], "damage": [3], "armor": [1]}


def test_modifier_applies_to_the_attack_the_damage_and_the_armor(create_duel):
    def run_attack(bonus_on, **dice):
        scenario = create_duel(thug_armor=["Patrol vest"])
        return scenario.run_command(
            "attack", bonus=1, bonus_label="Luck", bonus_on=bonus_on, dice=HIT_DICE | dice
        )

    assert run_attack("attack", attack=[6, 1, 1]).roll_events[0].modifiers[-1].label == "Luck"
    assert run_attack("damage").damage_events[0].health_lost == 4
    assert run_attack("armor").damage_events[0].health_lost == 2


def test_the_odds_count_a_modifier_on_armor(create_duel):
    scenario = create_duel(thug_armor=["Patrol vest"])
    plain, tougher = (
        scenario.build_option("attack", bonus=bonus, bonus_on="armor").command for bonus in (0, 2)
    )
    assert tougher.compute_odds(scenario.state).mean_damage < plain.compute_odds(scenario.state).mean_damage


def test_modifier_applies_to_wild_shots(create_duel):
    dice = {"attack": [2, 2], "extra": [5]}
    assert (
        create_duel("Assault rifle")
        .run_command("attack", automatic=True, bonus=-1, bonus_on="wild", dice=dice)
        .get_weapon()
        .last_shot
    )


def test_modifier_applies_to_loose_rounds(create_duel):
    scenario = create_duel("Pump shotgun").run_command("set_ammunition", loaded=0)
    assert scenario.run_command("reload", bonus=2, dice={"extra": [1]}).get_weapon().loaded == 4


def test_modifier_applies_to_a_defended_attack_and_on_the_defense(create_duel):
    assert create_duel().run_command("attack", "Thug", bonus=-1).run_command(
        "answer", dice={"test": [6, 1, 1]}
    ).ratings == [3]
    assert create_duel().run_command("attack", "Thug").run_command(
        "answer", bonus=-1, dice={"test": [6]}
    ).ratings == [1]
    scenario = create_duel().run_command("attack", "Thug", bonus=5, bonus_on="damage")
    assert (
        scenario.run_command("answer", dice={"test": [2, 2], "damage": [1]}).damage_events[0].health_lost == 7
    )


def test_modifier_applies_to_each_part_of_suppression(create_duel):
    def run_suppression(bonus_on, bonus, **dice):
        scenario = create_duel("Assault rifle").run_command(
            "suppress", bonus=bonus, bonus_on=bonus_on, dice={"count": [1, 1]} | dice
        )
        return (
            scenario.run_command("answer", "Thug", choice="stand", dice=dice)
            if scenario.state.prompts
            else scenario
        )

    ammo_check_dice = {"test": [6, 1, 1]}
    assert (
        run_suppression("attack", 1, extra=[3], damage=[2], **ammo_check_dice).damage_events[0].health_lost
        == 2
    )
    assert run_suppression("test", -2, extra=[1], **ammo_check_dice).ratings[-1] == 1
    assert [event.label for event in run_suppression("count", -2, **ammo_check_dice).roll_events] == [
        "Ammo check: Assault rifle"
    ]


def test_modifier_applies_to_the_die_that_confirms_a_jam():
    def run_critical_failure(bonus):
        scenario = Scenario("d6").add_hero("9mm pistol").add_combatant("Thug").start()
        form_data = {"bonus": bonus, "bonus_on": "confirm"}
        jam = scenario.build_option("attack", **form_data).command.compute_odds(scenario.state).jam
        return round(jam * 36), scenario.run_command(
            "attack", **form_data, dice={"attack": [1], "confirm": [2]}
        ).get_weapon().jammed

    assert (run_critical_failure(0), run_critical_failure(1)) == ((2, True), (1, False))
