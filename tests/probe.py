"""Rule case adapter: `python -m tests.probe` reads JSON cases and prints one observation per step.

It builds an encounter state and runs the same commands as the views. All combatants are on one line of an
empty map, and the shooter acts out of turn. Case keys that it does not use are ignored.
"""

import json
import re
import sys
from contextlib import contextmanager
from random import Random
from typing import get_args

import msgspec

from armoury import statlines
from combat.rules import engine
from combat.rules.board import Board, Point
from combat.rules.commands import inventory
from combat.rules.d6 import rolls
from combat.rules.d100.sheet import HIT_LOCATIONS, Ability
from combat.rules.dice import RandomDiceSource
from combat.rules.events import RollEvent
from combat.rules.exceptions import IllegalCommandError
from combat.rules.registry import SYSTEMS
from tests.support.scenarios import ScriptedDiceSource

SHOOTER_ID = "self"
DEFAULT_HEALTH = 30
DEFAULT_SCATTER_DICE = {"scatter": [6], "direction": [12]}  # a missed blast lands 6 yards off the line
# Keys of a case's `shooter` that are copied to the sheet, which rejects unknown fields.
D100_SHOOTER_KEYS = (
    "bs",
    "ws",
    "strength",
    "arm_strength",
    "off_arm_strength",
    "nerve",
    "initiative",
    "willpower",
)
D6_SHOOTER_KEYS = ("agility", "brawn", "mind", "skills")


class Probe:
    """Runs one case. A step `{"do": "x"}` is dispatched to the method `do_x`."""

    def __init__(self, case):
        self.case = case
        self.system = SYSTEMS[case["system"]]
        self.profile = statlines.parse_statline(self.system.key, "weapon", case["weapon"])
        self.targets = {target["name"]: target for target in case["targets"]}
        sheets = {SHOOTER_ID: self.build_shooter_sheet(case.get("shooter", {}))}
        sheets |= {name: self.build_target_sheet(target) for name, target in self.targets.items()}
        self.equip_weapon(sheets[SHOOTER_ID], case.get("kit", {}))
        self.open_encounter(sheets)

    def build_sheet(self, case_fields, **fields):
        health = case_fields.get("health", DEFAULT_HEALTH)
        return msgspec.convert(
            fields | {"health": health, "max_health": max(health, DEFAULT_HEALTH)}, self.system.sheet_type
        )

    def equip_weapon(self, sheet, inventory_fields):
        inventory.add_to_inventory(sheet, "weapon", self.profile, "", 0, self.system.house_rules_type())
        weapon = sheet.weapons[0]
        weapon.loaded, weapon.spares = (
            inventory_fields.get("loaded", weapon.loaded),
            list(inventory_fields.get("magazines", [])),
        )
        sheet.set_loose_rounds(weapon.ammo, inventory_fields.get("loose", 0))
        if "level" in inventory_fields:
            weapon.level = inventory_fields["level"]

    def open_encounter(self, sheets):
        state = self.state = self.system.create_state()
        state.board = Board(width=100_000, height=1, grid=1)
        for name, sheet in sheets.items():
            target = self.targets.get(name, {"distance": 0})
            side = "party" if name == SHOOTER_ID else "enemy" if target.get("hostile", True) else "neutral"
            role = "player" if name == SHOOTER_ID else "npc"
            state.combatants[name] = self.system.combatant_type(
                id=name, name=name, sheet=sheet, role=role, side=side, position=Point(target["distance"], 0)
            )
        state.turn_order = list(sheets)
        self.dice, self.events = RandomDiceSource(Random(0)), []
        self.run_command("start")
        self.state.turn_order, self.state.turn_queue = list(sheets), list(sheets)
        for name, target in self.targets.items():
            self.configure_target(self.state.get_combatant(name), target)

    @property
    def shooter(self):
        return self.state.get_combatant(SHOOTER_ID)

    @property
    def weapon(self):
        return self.shooter.sheet.weapons[0]

    def build_command(self, key, **fields):
        return self.system.commands[key](**{"actor": SHOOTER_ID} | fields)

    def resolve_command(self, command):
        outcome = engine.resolve_command(self.system, self.state, command, self.dice)
        self.state = outcome.state
        self.events += outcome.events

    def run_command(self, key, **fields):
        self.resolve_command(self.build_command(key, **fields))

    def run_out_of_turn(self, key, **fields):
        self.run_command(key, out_of_turn=True, **fields)

    def answer_prompts(self, select_choice=lambda prompt: "decline"):
        """Answer each prompt with `select_choice(prompt)`, or "decline" if that key is not offered."""
        while self.state.prompts:
            prompt = self.state.prompts[0]
            choice_keys = {choice.key for choice in prompt.choices}
            self.run_command(
                "answer",
                actor=prompt.combatant_id,
                choice=key if (key := select_choice(prompt)) in choice_keys else "decline",
            )

    @contextmanager
    def hold_weapon_copy(self, name, is_enabled=True):
        """If `is_enabled`, give combatant `name` a new copy of the weapon for the `with` block."""
        if not is_enabled:
            yield
            return
        sheet = self.state.get_combatant(name).sheet
        sheet.add_item(self.profile, "", 0, self.state.house_rules)
        sheet.held_weapon_ids.append(sheet.weapons[-1].id)
        try:
            yield
        finally:
            sheet = self.state.get_combatant(name).sheet
            del sheet.weapons[-1], sheet.held_weapon_ids[-1]

    def run_step(self, step):
        previous_state, self.events, self.extra_observations = self.state.copy(), [], {}
        self.dice = ScriptedDiceSource(**DEFAULT_SCATTER_DICE | step.get("dice", {}))
        try:
            getattr(self, f"do_{step['do']}")(step)
            self.answer_prompts()
        except IllegalCommandError as error:
            self.state, self.events = previous_state, []
            return {"refused": True, "reason": str(error)} | self.build_observation()
        return {"refused": False} | self.build_observation() | self.extra_observations

    def build_observation(self):
        return {
            "health": {combatant.id: combatant.sheet.health for combatant in self.state.list_combatants()},
            "loaded": self.weapon.loaded,
            "magazines": sorted(self.weapon.spares),
            "loose": self.shooter.sheet.count_loose_rounds(self.weapon.ammo),
            "flags": sorted(flag for flag, is_set in self.get_flags().items() if is_set),
        }

    def list_roll_events(self):
        return [event for event in self.events if isinstance(event, RollEvent)]

    def do_next_round(self, step):
        self.run_command("next_round")

    def do_odds(self, step):
        with self.hold_weapon_copy(SHOOTER_ID, step.get("two_weapons", False)):
            command = self.build_attack_command(step)
            engine.validate_command(self.state, command)
            odds = self.compute_odds(command, step)
        self.extra_observations = {
            "odds": {name: getattr(odds, name) for name in ("any_hit", "jam", "down", "mean_damage")}
        }

    def compute_odds(self, command, step):
        return command.compute_odds(self.state)


class D100Probe(Probe):
    def build_shooter_sheet(self, shooter):
        abilities_by_key = {_normalize_name(name): name for name in get_args(Ability)}
        abilities = [
            abilities_by_key[key]
            for key in map(_normalize_name, shooter.get("abilities", []))
            if key in abilities_by_key
        ]
        return self.build_sheet(
            shooter, **_select_keys(shooter, D100_SHOOTER_KEYS) | {"abilities": abilities}
        )

    def build_target_sheet(self, target):
        armour = {
            location.replace(" ", "_"): points
            for location_key, points in target.get("armour", {}).items()
            for location in HIT_LOCATIONS
            if _normalize_name(location).endswith(
                _normalize_name(location_key).removesuffix("s").replace("body", "torso")
            )
        }
        sheet = self.build_sheet(
            target, natural_armour=armour, **_select_keys(target, ("size", "ws", "nerve"))
        )
        if target.get("melee"):
            cells = {"Weapon": "Club", "Type": "Melee", "Damage": "D6", "Enc.": "10"}
            club = statlines.parse_statline("d100", "weapon", cells)
            inventory.add_to_inventory(sheet, "weapon", club, "", 0, self.system.house_rules_type())
        return sheet

    def configure_target(self, combatant, target):
        combatant.pace, combatant.cover = target.get("moving", "still"), target.get("cover", "")

    def get_flags(self):
        combatant = self.shooter
        return {
            "aiming": combatant.aim,
            "braced": combatant.braced_weapon_id,
            "jammed": self.weapon.jammed,
            "overwatch": combatant.overwatch,
            "rested": combatant.rested_weapon_id,
        }

    def build_observation(self):
        shots = [event for event in self.list_roll_events() if event.target_id]
        return super().build_observation() | {
            "targets": [shot.target_id for shot in shots],
            "chances": [shot.rating for shot in shots],
            "hits": [shot.passed for shot in shots],
            "locations": [shot.location or None for shot in shots],
        }

    def build_attack_command(self, step):
        target, *group = _to_list(step["at"])
        if step["do"] == "melee" or (step["do"] == "odds" and self.profile.is_melee):
            return self.build_command("strike", out_of_turn=True, target=target)
        return self.build_command(
            "fire",
            out_of_turn=True,
            target=target,
            group=group,
            mode=step.get("mode", "single"),
            shots=step.get("shots"),
            moving=step.get("moving", "still"),
            off_hand=step.get("hand") == "off",
            placed=step.get("placed", "").replace("_", " ") or None,
            blind=step.get("blind", False),
            both=step.get("two_weapons", False),
            nerve=False if step["do"] == "odds" else None,
        )

    def do_fire(self, step):
        with self.hold_weapon_copy(SHOOTER_ID, step.get("two_weapons", False)):
            self.resolve_command(self.build_attack_command(step))

    def do_melee(self, step):
        self.resolve_command(self.build_attack_command(step))

    def do_aim(self, step):
        self.run_out_of_turn("aim", target=_to_list(step["at"])[0])

    def do_overwatch(self, step):
        entrant = self.state.get_combatant(_to_list(step["at"])[0])
        self.run_out_of_turn("overwatch", mode="single", point=entrant.position)
        self.run_command("enter_area", entrant=entrant.id)
        self.answer_prompts(lambda prompt: "hold" if step.get("hold") else "fire")

    def do_move(self, step):
        self.run_out_of_turn("move", pace=step.get("moving", "walk"), path=[self.shooter.position])

    def do_rest(self, step):
        self.run_out_of_turn("rest")

    def do_brace(self, step):
        self.run_out_of_turn("brace")

    def do_clear_jam(self, step):
        self.run_out_of_turn("clear_jam")

    def do_reload(self, step):
        self.run_out_of_turn("reload")

    def do_refill(self, step):
        self.run_out_of_turn("refill")


class D6Probe(Probe):
    def build_shooter_sheet(self, shooter):
        return self.equip_armor(self.build_sheet(shooter, **_select_keys(shooter, D6_SHOOTER_KEYS)), shooter)

    def build_target_sheet(self, target):
        return self.equip_armor(self.build_sheet(target, agility=1, brawn=2), target)  # no Heavy/Recoil

    def equip_armor(self, sheet, case_fields):
        if grade := case_fields.get("armor"):
            armor = statlines.parse_statline("d6", "armour", {"Armour": "Armor", "Grade": grade})
            inventory.add_to_inventory(sheet, "armour", armor, "", 1, self.system.house_rules_type())
        return sheet

    def configure_target(self, combatant, target):
        combatant.cover = "heavy" if target.get("cover") else ""

    def get_flags(self):
        return {name: getattr(self.weapon, name) for name in ("broken", "jammed", "last_shot", "must_reload")}

    def build_observation(self):
        pool_events = [event for event in self.list_roll_events() if event.outcome in get_args(rolls.Outcome)]
        return super().build_observation() | {
            "loaded": None if self.weapon.uses_levels(self.state.house_rules) else self.weapon.loaded,
            "level": self.weapon.level,
            "pools": [event.rating for event in pool_events],
            "outcomes": [event.outcome for event in pool_events],
            "armor": {
                combatant.id: combatant.sheet.worn_armor.state
                for combatant in self.state.list_combatants()
                if combatant.sheet.worn_armor
            },
        }

    def build_attack_command(self, step):
        automatic = step.get("mode") == "auto"
        return self.build_command(
            "attack", out_of_turn=True, target=_to_list(step["at"])[0], automatic=automatic
        )

    def do_attack(self, step):
        self.resolve_command(self.build_attack_command(step))
        self.answer_prompts(lambda prompt: "attack" if step.get("second") else "decline")

    do_throw = do_attack

    def compute_odds(self, command, step):
        return command.compute_odds(self.state, takes_second=step.get("second", False))

    def do_suppress(self, step):
        self.run_out_of_turn("suppress", group=_to_list(step["at"]))
        self.answer_prompts(
            lambda prompt: "cover" if prompt.combatant_id in _to_list(step.get("cover", [])) else "stand"
        )

    def do_defend(self, step):
        with self.hold_weapon_copy(step["from"]):
            self.run_out_of_turn(
                "attack", actor=step["from"], target=SHOOTER_ID, automatic=step.get("mode") == "auto"
            )
            self.answer_prompts(lambda prompt: "defend")

    def do_reload(self, step):
        self.run_out_of_turn("reload", source=step.get("with", "loose"))

    def do_reset(self, step):
        self.run_out_of_turn("reset")

    def do_end_combat(self, step):
        """Close the encounter and start a new one with the same sheets."""
        self.run_command("close")
        events = self.events
        self.open_encounter({key: combatant.sheet for key, combatant in self.state.combatants.items()})
        self.events = events


PROBE_TYPES = {"d100": D100Probe, "d6": D6Probe}


def iter_observations(case):
    probe = PROBE_TYPES[case["system"]](case)
    return map(probe.run_step, case["steps"])


def _run_case(case):
    """Return the observations of `case`. After an exception, each remaining step reports the error."""
    observations = []
    try:
        for observation in iter_observations(case):
            observations.append(observation)
    except Exception as error:
        print(f"{case.get('name')}: step {len(observations) + 1}: {error!r}", file=sys.stderr)
        observations += [{"error": repr(error)}] * (len(case["steps"]) - len(observations))
    return observations


def _select_keys(mapping, keys):
    return {key: mapping[key] for key in keys if key in mapping}


def _to_list(names):
    return [names] if isinstance(names, str) else list(names)


def _normalize_name(name):
    return re.sub("[^a-z]", "", name.lower())


if __name__ == "__main__":
    json.dump([_run_case(case) for case in json.load(sys.stdin)], sys.stdout)
