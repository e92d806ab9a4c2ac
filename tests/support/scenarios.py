"""Builders of encounter states for rules tests."""

import msgspec

from armoury.statlines.starter import load_starter_items
from combat.rules import engine
from combat.rules.board import Board, Point, Shape
from combat.rules.commands import turns
from combat.rules.commands.base import CommandContext
from combat.rules.commands.inventory import add_to_inventory
from combat.rules.commands.participants import AddCombatants, NewCombatant
from combat.rules.dice import Roll
from combat.rules.events import DamageEvent, RollEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.form_schema import FormBuilder
from combat.rules.geometry.visibility import update_visibility
from combat.rules.player_view import build_player_view
from combat.rules.registry import SYSTEMS


class ScriptedDiceSource:
    """Returns the scripted faces in order for each purpose, and fails when they are exhausted."""

    def __init__(self, **faces):
        self.faces = {purpose: list(values) for purpose, values in faces.items()}

    def roll(self, request):
        remaining = self.faces.get(request.purpose, [])
        assert len(remaining) >= request.count, f"no dice scripted for {request}"
        return Roll([remaining.pop(0) for _ in range(request.count)], request.sides)


def build_board(*shapes):
    """Return a 200 by 200 board. Each of `shapes` is a tuple `(kind, *points)`."""
    board_shapes = tuple(Shape(kind, tuple(Point(*point) for point in points)) for kind, *points in shapes)
    return Board(width=200, height=200, grid=2, shapes=board_shapes)


class Scenario:
    """An encounter driven through command forms, so that tested rules are reachable from the UI.

    A combatant's id equals its name, and the turn order is the insertion order.
    """

    def __init__(self, system_key, board=None, distance=None, **house_rules):
        self.system = SYSTEMS[system_key]
        self.state = self.system.create_state(msgspec.convert(house_rules, self.system.house_rules_type))
        self.state.board = board
        self.state.opening_range = distance or self.state.opening_range
        self.events = []

    def __getitem__(self, name):
        return self.state.combatants[name]

    def add_combatant(
        self, name, *items, role="npc", side=None, at=None, hidden=False, health=30, **sheet_fields
    ):
        """Add a combatant. `items` are starter armoury names; weapons include two reloads."""
        sheet = msgspec.convert(
            sheet_fields | {"health": health, "max_health": health}, self.system.sheet_type
        )
        for item in items:
            kind, uid, profile = load_starter_items(self.system.key)[item]
            add_to_inventory(
                sheet,
                kind,
                profile,
                uid,
                {"weapon": 2, "ammunition": 10}.get(kind, 1),
                self.state.house_rules,
            )
        new_combatant = NewCombatant(
            id=name,
            name=name,
            sheet=msgspec.to_builtins(sheet),
            role=role,
            side=side or {"player": "party", "npc": "enemy", "scenery": "neutral"}[role],
            hidden=hidden,
            position=Point(*at) if at else None,
        )
        return self.resolve(AddCombatants(combatants=[new_combatant]))

    def add_hero(self, *items, name="Hero", **options):
        return self.add_combatant(name, *items, role="player", **options)

    def start(self):
        state = self.state
        state.status = "running"
        state.turn_order = [key for key, combatant in state.combatants.items() if combatant.role != "scenery"]
        update_visibility(state)
        turns.start_next_turn(CommandContext(state, ScriptedDiceSource(), self.system))
        return self

    def resolve(self, command, dice=None, by_player=False):
        result = engine.resolve_command(
            self.system, self.state, command, dice or ScriptedDiceSource(), by_player=by_player
        )
        self.previous_state, self.state, self.events = self.state, result.state, result.events
        return self

    @property
    def player_view(self):
        return build_player_view(self.system, self.state)

    def build_option(self, tag, actor="Hero", *, gm=True, **form_data):
        """Build the option for command `tag`, asserting that `form_data` holds only valid fields."""
        state = self.state if gm else self.player_view
        form = FormBuilder(form_data, is_gm=gm)
        option = engine.build_option(self.system.commands[tag], state, state.combatants.get(actor), form)
        assert option, f"command {tag} is not available to {actor}"
        assert form_data.keys() <= {field.name for field in option.fields}, (
            "form_data has keys that are not form fields"
        )
        assert not [field for field in option.fields if field.error]
        return option

    def run_command(self, tag, actor="Hero", *, dice=None, gm=True, **form_data):
        option = self.build_option(tag, actor, gm=gm, **form_data)
        if option.error:
            raise IllegalCommandError(option.error)
        return self.resolve(option.command, ScriptedDiceSource(**dice or {}), by_player=not gm)

    def list_action_tags(self, actor="Hero"):
        return [option.tag for option in engine.list_options(self.system, self.state, self[actor])]

    def get_breakdown(self, tag, actor="Hero", **form_data):
        """Return the modifiers of the command's first forecast, keyed by label."""
        forecasts, _ = engine.preview_command(self.state, self.build_option(tag, actor, **form_data).command)
        return {modifier.label: modifier for modifier in forecasts[0].modifiers}

    @property
    def roll_events(self):
        return [event for event in self.events if isinstance(event, RollEvent)]

    @property
    def ratings(self):
        return [event.rating for event in self.roll_events]

    @property
    def damage_events(self):
        return [event for event in self.events if isinstance(event, DamageEvent)]

    def get_weapon(self, name="Hero", index=0):
        return self[name].sheet.weapons[index]
