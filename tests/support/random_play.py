"""Generators of random states and form submissions, as the GM or a player."""

import msgspec

from armoury import statlines
from armoury.statlines import d100
from armoury.statlines.starter import load_starter_items
from combat.rules import engine
from combat.rules.board import Board, Point, Shape
from combat.rules.commands.inventory import add_to_inventory
from combat.rules.commands.participants import AddCombatants, NewCombatant
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.commands.turns import CloseEncounter, StartEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.form_schema import FormBuilder
from combat.rules.player_view import build_player_view
from combat.rules.system import ENCOUNTER_COMMANDS

BOARD_SIZE = 30
BOARD = Board(
    width=BOARD_SIZE,
    height=BOARD_SIZE,
    grid=2,
    shapes=(
        Shape("wall", (Point(15, 0), Point(15, 11))),
        Shape("door", (Point(15, 11), Point(15, 15))),
        Shape("cover", (Point(20, 17), Point(20, 24)), grade="light"),
        Shape("smoke", (Point(8, 24), Point(14, 24), Point(11, 30)), modifier=-1),
    ),
)
PARTICIPANTS = (
    ("Ada", "player", "party"),
    ("Bo", "player", "party"),
    ("Thug", "npc", "enemy"),
    ("Sniper", "npc", "enemy"),
    ("Lurker", "npc", "enemy"),
    ("Clerk", "npc", "neutral"),
    ("Barrel", "scenery", "neutral"),
)


def generate_sheet(system, random):
    sheet, house_rules = system.sheet_type(), system.house_rules_type()
    items = list(load_starter_items(system.key).values())
    weapons = [item.profile for item in items if item.kind == "weapon" and not _is_melee(item.profile)] or [
        statlines.parse_statline(system.key, "weapon", {"Weapon": "Pistol", "Damage": "D6"})
    ]
    for profile in random.choices(weapons, k=2):
        add_to_inventory(sheet, "weapon", profile, "", random.randint(0, 2), house_rules)
    others = [item for item in items if item.kind != "weapon"]
    for kind, uid, profile in random.sample(others, len(others) // 4):
        add_to_inventory(sheet, kind, profile, uid, 9 if kind == "ammunition" else 1, house_rules)
    return sheet


def generate_combatants(system, random, has_map):
    return [
        NewCombatant(
            id=name.lower(),
            name=name,
            sheet=msgspec.to_builtins(generate_sheet(system, random)),
            role=role,
            side=side,
            hidden=name == "Lurker",
            position=Point(random.randint(1, 14) * 2, random.randint(1, 14) * 2) if has_map else None,
        )
        for name, role, side in PARTICIPANTS
    ]


def generate_state(system, random, has_map):
    state = system.create_state()
    state.board, state.opening_range = BOARD if has_map else None, random.choice([5, 12, 25])
    for command in (AddCombatants(combatants=generate_combatants(system, random, has_map)), StartEncounter()):
        state = engine.resolve_command(system, state, command, RandomDiceSource(random)).state
    _issue_melee_weapons(system, state, random)
    return state


def _is_melee(profile):
    return isinstance(profile, d100.Weapon) and profile.is_melee


def _issue_melee_weapons(system, state, random):
    """Give everyone a Percentile melee weapon. Some hold it, but the first to act keeps a ranged weapon."""
    profiles = [item.profile for item in load_starter_items(system.key).values() if _is_melee(item.profile)]
    for combatant in state.list_combatants() if profiles else ():
        sheet = combatant.sheet
        add_to_inventory(sheet, "weapon", random.choice(profiles), "", 0, state.house_rules)
        if combatant is not state.active_combatant:
            ranged_id, melee_id = sheet.held_weapon_ids[0], sheet.weapons[-1].id
            sheet.held_weapon_ids = random.choice(
                [[ranged_id], [ranged_id], [melee_id], [melee_id, ranged_id], [ranged_id, melee_id]]
            )


def generate_option(system, state, random):
    """Return (randomly filled option, the state or player view it was built from, `by_player`)."""
    by_player = random.random() < 0.3
    view = build_player_view(system, state) if by_player else state
    kind, actor = _choose_command(system, view, random, by_player)
    if by_player and not (actor and actor.role == "player"):
        return generate_option(system, state, random)
    option, form_data = None, {}
    for _ in range(3):  # a value can add dependent fields
        option = engine.build_option(kind, view, actor, FormBuilder(form_data, is_gm=not by_player))
        if option is None:
            return generate_option(system, state, random)
        for field in option.fields:
            is_required = field.kind in ("point", "path") and not field.is_advanced
            if field.name not in form_data and (
                is_required or random.random() < (0.08 if field.is_advanced else 0.3)
            ):
                form_data[field.name] = _generate_value(field, random, actor)
    return option, view, by_player


def _choose_command(system, state, random, by_player):
    combatants, sample = state.list_combatants(), random.random()
    if state.list_open_prompts() and sample < 0.7:
        return AnswerPrompt, state.combatants.get(random.choice(state.list_open_prompts()).combatant_id)
    if not combatants or (sample > 0.95 and not by_player):
        return random.choice([kind for kind in ENCOUNTER_COMMANDS if kind is not CloseEncounter]), None
    if sample > 0.8 and not by_player:
        return random.choice([*system.own_gm_commands, *system.gm_commands]), random.choice(combatants)
    actor = (
        state.active_combatant
        if state.active_combatant and random.random() < 0.6
        else random.choice(combatants)
    )
    return random.choice([system.actions[0]] * 3 + list(system.actions)), actor


def _generate_value(field, random, actor):
    keys = [key for key, _ in field.choices]
    match field.kind:
        case "choice":
            return random.choice(keys)
        case "several":
            return random.sample(keys, random.randint(0, len(keys)))
        case "flag":
            return random.random() < 0.5
        case "number" | "decimal":
            minimum, maximum = int(field.minimum), int(field.maximum)
            typical = random.randint(max(minimum, -20), max(minimum, min(maximum, 60)))
            return random.choice([minimum, maximum, *[typical] * 4])
        case "text":
            return random.choice(["", "1, 0", "2D6", "the <door>"])
    origin = actor.position
    nearby_points = [
        (abs(origin.x + random.randint(-7, 7)), abs(origin.y + random.randint(-7, 7))) for _ in range(2)
    ]
    return " ".join(f"{x:g},{y:g}" for x, y in nearby_points[: random.randint(1, 2)])
