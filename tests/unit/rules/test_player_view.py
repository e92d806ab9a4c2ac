import pytest

from combat.rules.commands.map_commands import ToggleDoor
from tests.support.log_helpers import list_last_player_lines
from tests.support.scenarios import Scenario, build_board

WALL = ("wall", (20, 0), (20, 45))
MISS = {"hit": [95] * 10}


@pytest.fixture
def hidden_enemy_scenario():
    return (
        Scenario("d100")
        .add_hero("Dock carbine")
        .add_combatant("Lurker", "Laspistol", hidden=True)
        .add_combatant("Thug", "Laspistol")
    )


@pytest.fixture
def wall_scenario():
    """Thug was last seen at (30, 52) and is now behind the wall."""
    scenario = (
        Scenario("d100", build_board(WALL))
        .add_hero("Dock carbine", at=(15, 44))
        .add_combatant("Thug", "Laspistol", at=(30, 52))
    )
    return scenario.start().run_command("place", "Thug", point="22,44")


def test_enemy_sheet_is_redacted_to_health_quarters(hidden_enemy_scenario):
    view = hidden_enemy_scenario.start().run_command("adjust", "Thug", health=13).player_view
    assert list(view.combatants) == ["Hero", "Thug"]
    sheet = view.get_combatant("Thug").sheet
    assert (sheet.health, sheet.max_health, sheet.weapons) == (2, 4, [])


def test_secret_turn_is_omitted_and_does_not_block_players(hidden_enemy_scenario):
    hidden_enemy_scenario.add_hero("Laspistol", name="Friend").start().run_command(
        "reorder", "Friend", after="Lurker"
    ).run_command("end_turn")
    assert (
        hidden_enemy_scenario.state.active_combatant.id,
        hidden_enemy_scenario.player_view.active_combatant.id,
    ) == ("Lurker", "Friend")
    assert hidden_enemy_scenario.run_command("aim", "Friend", gm=False).state.turn_queue == [
        "Friend",
        "Lurker",
        "Thug",
    ]


def test_attack_reveals_attacker(hidden_enemy_scenario):
    assert (
        "Lurker"
        in hidden_enemy_scenario.start().run_command("fire", "Lurker", dice=MISS).player_view.combatants
    )


def test_visible_copies_get_lowest_numbers():
    scenario = (
        Scenario("d100").add_hero().add_combatant("Thug 1", hidden=True).add_combatant("Thug 2").start()
    )
    assert [combatant.name for combatant in scenario.player_view.list_combatants()] == ["Hero", "Thug 1"]


def test_entering_hidden_overwatch_area_is_not_logged(hidden_enemy_scenario):
    hidden_enemy_scenario.start().run_command("overwatch", "Lurker").run_command(
        "enter_area", "Lurker", entrant="Hero"
    )
    assert list_last_player_lines(hidden_enemy_scenario) == []


def test_suppression_of_hidden_target_requires_gm_and_merges_prompts():
    scenario = (
        Scenario("d6", build_board()).add_hero("Assault rifle", at=(1, 1)).add_combatant("Thug", at=(30, 1))
    )
    scenario.add_combatant("Lurker", at=(31, 1), hidden=True).start()
    assert scenario.build_option("suppress", gm=False).command.list_reachable_enemies(scenario.state) == [
        scenario["Thug"]
    ]
    scenario.run_command("suppress", group=["Thug", "Lurker"], dice={"count": [6, 6]})
    assert len(scenario.state.list_open_prompts()) == 2
    assert [prompt.text for prompt in scenario.player_view.prompts] == ["Waiting for the GM"]


def test_hidden_group_member_requires_gm_and_causes_no_nerve_test():
    scenario = (
        Scenario("d100", build_board()).add_hero("Dock carbine", at=(1, 1)).add_combatant("Thug", at=(10, 1))
    )
    scenario.add_combatant("Lurker", at=(13, 1), hidden=True).start().run_command(
        "fire", gm=False, mode="full", shots=2, dice=MISS
    )
    assert [event.target_id for event in scenario.roll_events] == ["Thug", "Thug"]
    scenario.run_command("fire", mode="full", shots=2, group=["Lurker"], dice=MISS)
    assert [event.target_id for event in scenario.roll_events] == ["Thug", "Lurker"]


def test_unseen_enemy_has_last_seen_position_and_requires_blind_fire(wall_scenario):
    assert wall_scenario.player_view.get_combatant("Thug").position.x == 30
    assert wall_scenario.build_option("fire", gm=False).command.blind
    assert "cannot see" in wall_scenario.build_option("aim", gm=False).error


def test_nearby_unseen_enemy_causes_no_nerve_test(wall_scenario):
    scenario = wall_scenario.add_combatant("Far", at=(15, 80)).run_command(
        "fire", gm=False, target="Far", dice=MISS
    )
    assert [event.label for event in scenario.roll_events] == ["Shot"]


def test_unseen_enemy_action_is_not_logged(wall_scenario):
    scenario = wall_scenario.run_command("overwatch", "Thug", point="22,47")
    assert (list_last_player_lines(scenario), scenario.player_view.get_combatant("Thug").overwatch) == (
        [],
        None,
    )


@pytest.fixture
def door_scenario():
    """Thug has visible stats and was in Hero's sight until the door closed."""
    scenario = Scenario("d100", build_board(("door", (20, 0), (20, 45)))).resolve(ToggleDoor(shape=0))
    scenario.add_hero("Dock carbine", at=(5, 20), bs=60).add_combatant(
        "Thug", "Dock carbine", at=(30, 20)
    ).start()
    return scenario.run_command("adjust", "Thug", stats_visible=True, health=20).resolve(ToggleDoor(shape=0))


def test_changes_to_unseen_enemy_do_not_affect_player_view(door_scenario):
    scenario, before = door_scenario, door_scenario.player_view
    assert before.get_combatant("Thug").sheet.health_label == "hurt"
    for key, form_data in [
        ("move", {"path": "38,20"}),
        ("brace", {"dice": {"test": [1]}}),
        ("adjust", {"cover": "heavy", "conditions": "blinded"}),
        ("adjust", {"health": 0}),
    ]:
        assert (
            list_last_player_lines(scenario.run_command(key, "Thug", **form_data)),
            scenario.player_view,
        ) == (
            [],
            before,
        )
    assert not scenario.resolve(ToggleDoor(shape=0)).player_view.get_combatant("Thug").in_action


def test_blind_fire_logs_hits_without_target_pace_or_health(door_scenario):
    scenario = door_scenario.run_command("adjust", "Thug", pace="sprint")
    _, shot, damage, _ = list_last_player_lines(
        scenario.run_command("fire", gm=False, dice={"hit": [11], "damage": [6]})
    )
    assert [line.label for line in shot.breakdown] == ["Ballistic Skill", "Medium range"]
    assert (damage.result, damage.detail) == ("8 before armour", "")


def test_attack_by_unseen_enemy_is_logged(door_scenario):
    lines = list_last_player_lines(door_scenario.run_command("fire", "Thug", dice=MISS))
    assert [line.text for line in lines] == ["Thug fires the Dock carbine blind at Hero", "Shot at Hero"]


def test_blast_log_omits_unseen_victims():
    scenario = (
        Scenario("d6", build_board(WALL))
        .add_hero("Frag grenade", at=(15, 44))
        .add_combatant("Thug", at=(30, 52))
        .start()
    )
    scenario.run_command("place", "Thug", point="24,44")
    scenario.run_command("attack", gm=False, point="30,56", dice={"attack": [6], "damage": [1, 1]})
    assert [damage.combatant_id for damage in scenario.damage_events] == ["Thug"]
    assert "Thug" not in repr(list_last_player_lines(scenario))


def test_advance_stops_before_last_seen_position():
    scenario = (
        Scenario("d100", distance=8)
        .add_hero()
        .add_combatant("Thug")
        .start()
        .run_command("adjust", "Thug", out_of_sight=True)
    )
    scenario.run_command("move", "Thug", heading="advance").run_command(
        "move", gm=False, heading="advance", pace="sprint"
    )
    assert list_last_player_lines(scenario)[0].text == "Hero sprints 7 yd forward"


def test_unseen_incapacitated_enemy_still_counts_for_nerve_and_delay():
    scenario = (
        Scenario("d100", distance=8)
        .add_hero("Dock carbine")
        .add_combatant("Thug")
        .add_combatant("Far")
        .start()
    )
    scenario.run_command("adjust", "Thug", out_of_sight=True).run_command("adjust", "Thug", health=0)
    scenario.run_command("fire", target="Far", distance=30, dice=MISS | {"test": [1]})
    assert scenario.roll_events[0].label == "Nerve test"
    assert scenario.run_command("delay", gm=False, after="Thug").state.active_combatant.id == "Hero"


def test_hidden_enemy_position_does_not_affect_player_view():
    scenario = (
        Scenario("d100", build_board(WALL))
        .add_hero(at=(15, 20))
        .add_combatant("Lurker", at=(30, 20), hidden=True)
        .start()
    )
    before = scenario.player_view
    assert scenario.run_command("place", "Lurker", point="15,60").player_view == before


def test_hidden_ally_does_not_reveal_enemies():
    scenario = Scenario("d100", build_board(WALL)).add_hero(at=(15, 20)).add_combatant("Thug", at=(30, 20))
    assert list(
        scenario.add_combatant("Scout", side="party", at=(30, 30), hidden=True).start().player_view.combatants
    ) == ["Hero"]


def test_secret_prompt_is_omitted_and_does_not_block_players(hidden_enemy_scenario):
    hidden_enemy_scenario.add_combatant("Other", hidden=True).start().run_command("overwatch", "Lurker")
    before = hidden_enemy_scenario.player_view
    assert hidden_enemy_scenario.run_command("enter_area", "Lurker", entrant="Other").player_view == before
    assert [
        prompt.combatant_id for prompt in hidden_enemy_scenario.run_command("aim", gm=False).state.prompts
    ] == ["Lurker"]


def test_enemy_ammo_check_is_logged_only_if_stats_visible():
    def list_closing_line_kinds(stats_visible):
        scenario = (
            Scenario("d6")
            .add_hero()
            .add_combatant("Thug", "Assault rifle")
            .start()
            .run_command("adjust", "Thug", stats_visible=stats_visible)
        )
        scenario.run_command("attack", "Thug").run_command("answer", dice={"test": [6]})
        return [
            line.kind
            for line in list_last_player_lines(scenario.run_command("close", "", dice={"test": [4, 1, 1]}))
        ]

    assert (list_closing_line_kinds(False), list_closing_line_kinds(True)) == (
        ["text"],
        ["text", "roll", "ammo"],
    )


def test_player_view_omits_enemy_recharge_status():
    scenario = (
        Scenario("d100")
        .add_hero()
        .add_combatant("Thug", "Spark pistol")
        .start()
        .run_command("fire", "Thug", dice=MISS)
    )
    assert scenario["Thug"].list_statuses(scenario.state) == ["recharging"]
    assert scenario.player_view.get_combatant("Thug").list_statuses(scenario.player_view) == []


def test_blind_fire_at_visible_position_omits_target_pace(wall_scenario):
    scenario = wall_scenario.run_command("adjust", "Thug", pace="sprint").run_command(
        "fire", gm=False, dice=MISS
    )
    assert "sprinting" not in repr(list_last_player_lines(scenario))


def create_overwatch_scenario(*, has_overwatch=True):
    """Return a scenario in which the hidden Lurker has overwatch on (31, 50), between Hero and Thug."""
    scenario = Scenario("d100", build_board()).add_hero(at=(31, 47)).add_combatant("Thug", at=(31, 53))
    scenario.add_combatant("Lurker", "Laspistol", at=(21, 50), hidden=True).start()
    return scenario.run_command("overwatch", "Lurker", point="31,50") if has_overwatch else scenario


def test_hidden_overwatch_fires_within_move_command():
    scenario = create_overwatch_scenario().run_command("move", gm=False, path="31,51", dice=MISS)
    assert "Lurker fires the Laspistol at Hero" in [line.text for line in list_last_player_lines(scenario)]
    assert (scenario["Hero"].position.y, scenario.state.prompts) == (51, [])


def test_jammed_hidden_overwatch_is_undetectable():
    scenario, control = create_overwatch_scenario(), create_overwatch_scenario(has_overwatch=False)
    scenario.run_command("set_ammunition", "Lurker", jammed=True)
    for variant in (scenario, control):
        variant.run_command("move", gm=False, path="31,51")
    assert (list_last_player_lines(scenario), scenario.player_view) == (
        list_last_player_lines(control),
        control.player_view,
    )


def test_hidden_overwatch_holding_fire_is_undetectable():
    scenario, control = create_overwatch_scenario(), create_overwatch_scenario(has_overwatch=False)
    for variant in (scenario, control):
        variant.run_command("move", "Thug", path="31,49", dice={"test": [1]})
    assert (list_last_player_lines(scenario), scenario.player_view) == (
        list_last_player_lines(control),
        control.player_view,
    )
    assert scenario["Lurker"].overwatch


def test_hidden_overwatch_shoots_ally_on_failed_test():
    scenario = create_overwatch_scenario().run_command(
        "move", "Thug", path="31,49", dice=MISS | {"test": [99]}
    )
    assert [event.target_id for event in scenario.roll_events] == ["", "Thug"]


@pytest.mark.parametrize("lurker_follows", ["Hero", "Thug"])
def test_missed_turn_log_is_independent_of_secret_turns(lurker_follows):
    def run_round(has_lurker):
        scenario = (
            Scenario("d6").add_hero().add_combatant("Thug").add_combatant("Lurker", hidden=True).start()
        )
        scenario.run_command("reorder", "Lurker", after=lurker_follows)
        if not has_lurker:
            scenario.run_command("leave", "Lurker")
        scenario.run_command("adjust", "Thug" if lurker_follows == "Hero" else "Hero", stunned=1)
        entries = []
        while len(entries) < 4:
            is_secret_turn = scenario.state.active_combatant.is_secret
            lines = [
                line.text
                for line in list_last_player_lines(
                    scenario.run_command("end_turn", scenario.state.active_combatant.id)
                )
            ]
            if is_secret_turn:
                assert lines == []
            else:
                entries.append(lines)
        return entries

    assert run_round(has_lurker=True) == run_round(has_lurker=False)
    assert repr(run_round(has_lurker=True)).count("misses the turn") == 1
