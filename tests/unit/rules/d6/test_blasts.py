import pytest
import shapely
from msgspec.structs import replace

from combat.rules import engine
from combat.rules.board import Point
from combat.rules.commands.equipped_weapons import DrawWeapon
from combat.rules.commands.turns import EndTurn
from combat.rules.d6.attack import Attack
from combat.rules.d6.tactics import D6Tactics
from combat.rules.geometry.blast import compute_blast_outline
from combat.rules.geometry.line_of_sight import set_distance_override
from combat.rules.geometry.terrain import get_terrain
from combat.rules.tactics import suggest_command
from tests.support.scenarios import build_board

BLAST_DICE = {"attack": [6, 2], "damage": [3, 3]}


@pytest.fixture
def create_room(create_duel):
    """Return a factory of scenarios with a barrier between Thug and the party's Friend, 7 feet apart."""

    def create_scenario(kind="wall", *, is_open=False):
        board = build_board((kind, (30, 0), (30, 99)))
        board = replace(board, shapes=(replace(board.shapes[0], open=is_open),))
        scenario = create_duel("Frag grenade", board=board, hero={"at": (1, 50)}, thug={"at": (26, 50)})
        return scenario.add_hero(name="Friend", at=(33, 50))

    return create_scenario


def get_suggestion(scenario):
    return suggest_command(D6Tactics(scenario.system, scenario.state), scenario.state)


@pytest.mark.parametrize(
    ("kind", "is_open", "expected_victims"),
    [
        ("wall", False, ["Thug"]),
        ("door", False, ["Thug"]),
        ("door", True, ["Thug", "Friend"]),
        ("cover", False, ["Thug", "Friend"]),
    ],
)
def test_result_odds_plans_and_tactics_agree_on_victims(create_room, kind, is_open, expected_victims):
    scenario = create_room(kind, is_open=is_open)
    throw, is_friend_hit = scenario.build_option("attack", gm=False).command, "Friend" in expected_victims
    [plan] = engine.rank_attack_plans(scenario.system, scenario.state, throw)
    assert bool(throw.compute_odds(scenario.state).friendly_damage) == is_friend_hit
    assert bool(plan.odds.friendly_damage) == is_friend_hit
    assert isinstance(get_suggestion(scenario), EndTurn if is_friend_hit else Attack)
    scenario.run_command("attack", dice=BLAST_DICE)
    assert [event.combatant_id for event in scenario.damage_events] == expected_victims


def test_summary_names_the_sheltered_unless_the_gm_includes_them(create_room):
    scenario = create_room()
    throw = scenario.build_option("attack").command
    assert throw.format_summary(scenario.state) == "In the blast: Thug. Safe behind a wall or door: Friend."
    throw = scenario.build_option("attack", group=["Thug", "Friend"]).command
    assert throw.format_summary(scenario.state) == "In the blast: Thug, Friend."


def test_overlay_ends_at_the_wall(create_room):
    scenario = create_room()
    overlays = scenario.build_option("attack").command.list_map_overlays(scenario.state)
    [area] = [overlay for overlay in overlays if overlay.kind == "area"]
    assert (min(point.x for point in area.points), max(point.x for point in area.points)) == (11, 30)
    assert [overlay.points for overlay in overlays if overlay.kind == "target"] == [(Point(26, 50),)]


def test_outline_contains_exactly_the_points_that_the_blast_reaches():
    board = build_board(
        ("wall", (44, 45), (56, 45), (56, 58)), ("door", (42, 48), (42, 53)), ("wall", (50, 55), (50, 70))
    )
    center = Point(50, 50)
    area = shapely.Polygon([(point.x, point.y) for point in compute_blast_outline(board, center, 15)])
    for point in (Point(40.13 + column, 40.37 + row) for column in range(20) for row in range(20)):
        if area.exterior.distance(shapely.Point(point.x, point.y)) > 0.02:
            assert shapely.contains_xy(area, point.x, point.y) == get_terrain(board).is_clear(center, point)


@pytest.mark.parametrize(
    ("spare_weapon", "expected_type"), [("9mm pistol", DrawWeapon), ("Satchel charge", EndTurn)]
)
def test_no_throw_at_a_target_in_melee_with_an_ally_without_a_map(create_duel, spare_weapon, expected_type):
    scenario = create_duel("Frag grenade", spare_weapon).add_hero(name="Friend")
    assert isinstance(get_suggestion(scenario), Attack)
    set_distance_override(scenario.state, scenario["Friend"], scenario["Thug"], 5)
    assert isinstance(get_suggestion(scenario), expected_type)
    assert scenario.build_option("attack").command.group == ["Friend", "Thug"]
