"""Builders of encounter states from the starter characters."""

from random import Random

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.starter_characters import load_starter_characters
from combat.encounters.map_assignment import assign_map
from combat.encounters.models import Encounter
from combat.encounters.participants import build_new_combatant, spawn_from_template
from combat.encounters.writer import lock_encounter
from combat.rules import engine
from combat.rules.commands.participants import AddCombatants, NewCombatant, RemoveCombatant
from combat.rules.commands.turns import StartEncounter
from combat.rules.dice import RandomDiceSource
from combat.rules.registry import SYSTEMS

PARTY = ["Mara Voss", "Idris Kane", "Sister Oyelle", "Big Tam", "Trooper"]
GANG = ["Gang boss", "Thug", "Trooper", "Enforcer", "Gunner"]


def build_prepared_state(
    system_key, party=PARTY, enemies=GANG, *, board=None, party_role="player", **house_rules
):
    """Return a state that has not started, with party ids p0, p1, ... and enemy ids e0, e1, ..."""
    system, starters = SYSTEMS[system_key], load_starter_characters(system_key)
    starters_by_name = {starter.name: starter for starter in (*starters.heroes, *starters.templates)}
    combatants = [
        NewCombatant(
            id=f"{side[0]}{index}",
            name=name,
            sheet=starters_by_name[name].build_character(Campaign(system_key=system_key)).sheet_data,
            role=role,
            side=side,
        )
        for side, role, names in (("party", party_role, party), ("enemy", "npc", enemies))
        for index, name in enumerate(names)
    ]
    state = system.create_state(system.house_rules_type(**house_rules))
    state.board = board
    return apply_command(system, state, AddCombatants(combatants=combatants))


def build_running_state(system_key, *sides, **options):
    """Return a started state in which p0 is the active combatant."""
    system = SYSTEMS[system_key]
    state = apply_command(system, build_prepared_state(system_key, *sides, **options), StartEncounter())
    return (
        state
        if state.active_combatant.id == "p0"
        else apply_command(system, state, system.commands["give_turn"](actor="p0"))
    )


def balance_demo(encounter_id, *, mapped):
    """Make a demo encounter five against five by removing the Lurker and adding a Trooper to the party."""
    campaign = Encounter.objects.get(pk=encounter_id).campaign
    with lock_encounter(encounter_id, Viewer(campaign, "gm")) as writer:
        writer.execute(RemoveCombatant(actor=campaign.characters.get(name="Lurker").key))
        [trooper] = spawn_from_template(campaign.characters.get(name="Trooper"), 1, writer.state)
        writer.execute(
            AddCombatants(
                combatants=[
                    build_new_combatant(trooper, "party", position=writer.state.active_combatant.position)
                ]
            )
        )
        if not mapped:
            assign_map(writer, None)


def apply_command(system, state, command):
    return engine.resolve_command(system, state, command, RandomDiceSource(Random(0))).state
