import pytest

from combat.rules.board import Point
from combat.rules.commands.map_commands import SetBoard, ToggleDoor
from combat.rules.exceptions import IllegalCommandError
from tests.support.scenarios import Scenario, build_board

WALL = ("wall", (20, 0), (20, 40))
MISS = {"hit": [95]}


def create_d100_scenario(*shapes, hero=(2, 50), thug=(30, 44)):
    scenario = Scenario("d100", build_board(*shapes)).add_hero("Dock carbine", at=hero, bs=50)
    return scenario.add_combatant("Thug", "Laspistol", at=thug)


def list_overlays(scenario, tag, kind, **form_data):
    return [
        overlay
        for overlay in scenario.build_option(tag, **form_data).command.list_map_overlays(scenario.state)
        if overlay.kind == kind
    ]


class TestMovement:
    def test_path_shows_length_and_cost_and_sets_pace(self):
        scenario = create_d100_scenario().start()
        (overlay,) = list_overlays(scenario, "move", "path", path="5,54 5,60")
        assert overlay.label == "11 yd · sprint, 2 actions"
        hero = scenario.run_command("move", path="5,54 5,60")["Hero"]
        assert (hero.position, hero.remaining_actions, hero.pace) == (Point(5, 60), 1, "sprint")

    def test_closed_door_blocks_path_until_opened(self):
        scenario = create_d100_scenario(("door", (4, 49), (4, 51))).start()
        assert "in the way" in scenario.build_option("move", path="6,50").error
        assert list_overlays(scenario, "move", "blocked", path="6,50")
        assert scenario.resolve(ToggleDoor(shape=0)).run_command("move", path="6,50")[
            "Hero"
        ].position == Point(6, 50)

    def test_combatant_cannot_be_positioned_on_wall(self):
        scenario = create_d100_scenario(WALL).start()
        assert "wall" in scenario.build_option("place", point="20,10").error
        scenario.resolve(SetBoard(board=build_board(("wall", (2, 0), (2, 60)))))
        assert scenario["Hero"].position.x != 2
        assert scenario["Thug"].position == Point(30, 44)


class TestSight:
    def test_last_seen_position_is_last_visible_point_of_path(self):
        scenario = (
            create_d100_scenario(WALL, hero=(10, 40), thug=(30, 44))
            .start()
            .run_command("aim")
            .run_command("end_turn")
        )
        scenario.run_command("move", "Thug", path="30,36")
        assert scenario["Hero"].aim is None
        assert scenario.player_view.get_combatant("Thug").position == Point(30, 41)

    def test_blind_fire_targets_last_seen_position(self):
        scenario = create_d100_scenario(WALL, hero=(10, 40), thug=(30, 44)).start().run_command("end_turn")
        scenario.run_command("move", "Thug", path="30,36").run_command("end_turn", "Thug")
        shot = scenario.build_option("fire", gm=False).command
        assert shot.blind
        assert [
            overlay.points
            for overlay in shot.list_map_overlays(scenario.player_view)
            if overlay.kind == "target"
        ] == [(Point(30, 41),)]


class TestOverwatch:
    @pytest.fixture
    def overwatch_scenario(self):
        return create_d100_scenario().start().run_command("overwatch", point="30,50")

    @pytest.mark.parametrize(
        ("path", "stop"),
        [("30,56", (30, 48)), ("30,48", (30, 48)), ("32,44 32,56", (32, 49.95)), ("36,50 28,50", (32, 50))],
        ids=["only crosses", "ends on the edge", "grazes it", "on a later leg"],
    )
    def test_path_stops_at_zone_boundary(self, overwatch_scenario, path, stop):
        position = overwatch_scenario.run_command("move", "Thug", path=path)["Thug"].position
        assert (position.x, position.y) == pytest.approx(stop, abs=0.06)
        assert [prompt.combatant_id for prompt in overwatch_scenario.state.list_open_prompts()] == ["Hero"]

    def test_path_outside_zone_is_not_interrupted(self, overwatch_scenario):
        assert not overwatch_scenario.run_command("move", "Thug", path="32.1,44 32.1,56").state.prompts

    def test_path_starting_in_zone_stops_only_on_reentry(self):
        scenario = create_d100_scenario(thug=(30, 50)).start().run_command("overwatch", point="30,50")
        assert not scenario.run_command("move", "Thug", path="31,50 31,49").state.prompts
        assert scenario.run_command("move", "Thug", path="31,46 30,50").state.prompts

    def test_only_visible_part_of_zone_interrupts_path(self):
        scenario = (
            create_d100_scenario(("wall", (28, 0), (28, 49.5)))
            .start()
            .run_command("overwatch", point="30,50")
        )
        assert scenario.run_command("move", "Thug", path="30,56")["Thug"].position.y == pytest.approx(
            49.5, abs=0.25
        )

    def test_overwatches_resolve_in_turn_order_before_move_resumes(self):
        scenario = create_d100_scenario().add_hero("Laspistol", name="Second", at=(2, 60))
        scenario.state.combatants["Thug"] = scenario.state.combatants.pop("Thug")
        scenario.start().run_command("overwatch", point="30,50").run_command(
            "overwatch", "Second", point="30,50"
        )
        scenario.run_command("move", "Thug", path="30,56")
        for observer in ("Hero", "Second"):
            assert [prompt.combatant_id for prompt in scenario.state.list_open_prompts()] == [observer]
            assert scenario["Thug"].position == Point(30, 48)
            scenario.run_command("answer", observer, choice="fire", dice=MISS)
        assert scenario["Thug"].position == Point(30, 56)

    def test_door_closed_during_prompt_ends_move(self):
        scenario = create_d100_scenario(("door", (29, 54), (31, 54))).start().resolve(ToggleDoor(shape=0))
        scenario.run_command("overwatch", point="30,50").run_command("move", "Thug", path="30,56").resolve(
            ToggleDoor(shape=0)
        )
        assert scenario.run_command("answer", choice="fire", dice=MISS)["Thug"].position == Point(30, 48)
        assert not scenario.state.prompts


class TestAreas:
    def test_blast_radius_is_inclusive_and_three_dimensional(self):
        scenario = Scenario("d6", build_board()).add_hero("Frag grenade", at=(20, 50))
        for name, at in {
            "Edge": (59, 62),
            "Past": (65.1, 50),
            "Above": (59, 50, 12),
            "High": (59, 50, 13),
        }.items():
            scenario.add_combatant(name, at=at)
        scenario.add_hero(name="Friend", at=(45, 50)).start()
        scenario.run_command("attack", point="50,50", dice={"attack": [6], "damage": [1, 1]})
        assert {event.combatant_id for event in scenario.damage_events} == {"Edge", "Above", "Friend"}

    def test_target_group_includes_allies(self):
        scenario = (
            create_d100_scenario()
            .add_hero(name="Friend", at=(30, 49))
            .add_combatant("Far", at=(30, 60))
            .start()
        )
        command = scenario.build_option("fire", mode="full", target="Thug").command
        assert command.format_summary(scenario.state) == "In the group: Friend (ally), Thug."

    @pytest.mark.parametrize("gm", [True, False])
    def test_suppression_summary_includes_allies(self, gm):
        scenario = (
            Scenario("d6", build_board())
            .add_hero("Submachine gun", at=(5, 50))
            .add_combatant("Thug", at=(50, 50))
        )
        scenario.add_hero(name="Friend", at=(45, 50)).start()
        summary = scenario.build_option("suppress", gm=gm).command.format_summary(scenario.state)
        assert "Thug" in summary
        assert "spared: Friend" in summary


class TestShooting:
    def test_chance_overlay_matches_forecast_for_each_visible_enemy(self):
        scenario = (
            create_d100_scenario(WALL)
            .add_combatant("Near", at=(14, 50))
            .add_combatant("Behind", at=(30, 10))
            .start()
        )
        labels = {overlay.points[0]: overlay.label for overlay in list_overlays(scenario, "fire", "chance")}
        assert labels == {scenario["Near"].position: "60%", scenario["Thug"].position: "50%"}

    def test_range_rings_match_weapon_bands(self):
        assert [
            overlay.radius for overlay in list_overlays(create_d100_scenario().start(), "fire", "ring")
        ] == [15, 40, 80, 160]

    def test_wall_blocks_shot_unless_gm_overrides(self):
        scenario = create_d100_scenario(WALL, hero=(2, 10), thug=(30, 10)).start()
        with pytest.raises(IllegalCommandError, match="cannot see"):
            scenario.run_command("fire", blind=False)
        assert scenario.run_command("fire", blind=False, in_sight=True, dice=MISS).ratings == [50]
