"""Creates the demo campaign that a rule system defines in its `demo.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from django.db import transaction
from msgspec.structs import astuple, replace

from combat.campaigns.documents import serialize_struct
from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.characters.starter_characters import load_starter_characters
from combat.encounters.map_assignment import assign_map
from combat.encounters.models import Encounter
from combat.encounters.participants import build_new_combatant
from combat.encounters.writer import lock_encounter
from combat.maps.drawing import build_box
from combat.maps.models import BattleMap
from combat.rules.board import Board, CoverGrade, Point, SceneryItem, Shape, ShapeKind, Surface
from combat.rules.commands.participants import AddCombatants
from combat.rules.commands.turns import StartEncounter
from combat.rules.form_schema import parse_points
from combat.rules.geometry.terrain import get_terrain
from combat.rules.state import EncounterState
from combat.services.campaigns import create_campaign


class DemoEnemy(msgspec.Struct):
    name: str
    template: str
    position: Point
    hidden: bool = False


class Demo(msgspec.Struct):
    campaign: str
    encounter: str
    notes: str
    heroes: dict[str, Point]
    enemies: list[DemoEnemy]
    map: DemoMap


@cache
def _load_demo(system_key: str) -> Demo:
    source = files("combat.rules") / system_key / "demo.toml"
    return msgspec.convert(tomllib.loads(source.read_text(encoding="utf-8")), Demo)


def build_demo_map(campaign: Campaign) -> BattleMap | None:
    """Return the demo's map, unsaved, or None if the rule system has no demo."""
    if not (files("combat.rules") / campaign.system_key / "demo.toml").is_file():
        return None
    demo_map = _load_demo(campaign.system_key).map
    board = demo_map.build_board(campaign.system.state_type)
    return BattleMap(campaign=campaign, name=demo_map.name, board_data=serialize_struct(board))


def create_demo(owner: Any, system_key: str) -> Encounter:
    demo, starters = _load_demo(system_key), load_starter_characters(system_key)
    campaign = Campaign(owner=owner, name=demo.campaign, system_key=system_key)
    templates = {
        definition.name: definition.build_character(campaign, role="npc") for definition in starters.templates
    }
    heroes = [definition.build_character(campaign) for definition in starters.heroes]
    enemies = [templates[enemy.template].copy(enemy.name, is_spawned=True) for enemy in demo.enemies]
    state_type = campaign.system.state_type
    combatants = [
        build_new_combatant(hero, position=convert_squares_to_units(demo.heroes[hero.name], state_type))
        for hero in heroes
    ]
    combatants += [
        build_new_combatant(
            character, hidden=enemy.hidden, position=convert_squares_to_units(enemy.position, state_type)
        )
        for character, enemy in zip(enemies, demo.enemies, strict=True)
    ]
    board = demo.map.build_board(state_type)
    get_terrain(board)  # Cached, so the transaction does not pay for indexing it.
    with transaction.atomic():
        create_campaign(campaign)
        Character.objects.bulk_create(heroes + enemies)
        BattleMap.create(campaign, demo.map.name, board)
        encounter = campaign.encounters.create(name=demo.encounter, notes=demo.notes)
        with lock_encounter(encounter.pk, Viewer(campaign, "gm")) as writer:
            assign_map(writer, board)
            writer.execute(AddCombatants(combatants=combatants))
            writer.execute(StartEncounter())
    return writer.encounter


class DemoShape(msgspec.Struct):
    kind: ShapeKind
    line: str = ""
    box: str = ""
    grade: CoverGrade = ""
    surface: Surface = "floor"

    def build_shape(self, state_type: type[EncounterState]) -> Shape:
        points = build_box(*parse_points(self.box)) if self.box else parse_points(self.line)
        modifier = state_type.default_smoke_modifier if self.kind == "smoke" else 0
        corners = tuple(convert_squares_to_units(point, state_type) for point in points)
        return Shape(self.kind, corners, self.grade, modifier, surface=self.surface)


class DemoMap(msgspec.Struct):
    name: str
    size: Point
    scenery: list[SceneryItem]
    shapes: list[DemoShape]

    def build_board(self, state_type: type[EncounterState]) -> Board:
        size = convert_squares_to_units(self.size, state_type)
        shapes = tuple(shape.build_shape(state_type) for shape in self.shapes)
        scenery = tuple(
            replace(item, position=convert_squares_to_units(item.position, state_type))
            for item in self.scenery
        )
        return Board(size.x, size.y, state_type.default_grid_size, shapes, scenery=scenery)


def convert_squares_to_units(squares: Point, state_type: type[EncounterState]) -> Point:
    return Point(*(round(value * state_type.default_grid_size, 2) for value in astuple(squares)))
