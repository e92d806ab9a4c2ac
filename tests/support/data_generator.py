"""Extend a demo to a given size with seeded random data. Runs in the server's Django shell."""

from random import Random

from msgspec.structs import replace

from armoury.models import Armoury, Item
from armoury.statlines.starter import load_starter_items
from combat.campaigns.permissions import Viewer
from combat.encounters.models import Encounter
from combat.encounters.participants import build_new_combatant, spawn_from_template
from combat.encounters.writer import lock_encounter
from combat.rules import engine
from combat.rules.commands.inventory import EditSheet, RestoreCharacter
from combat.rules.commands.map_commands import SetBoard
from combat.rules.commands.participants import AddCombatants, RemoveCombatant
from combat.rules.commands.prompts import AnswerPrompt
from combat.rules.commands.turns import GiveTurn
from combat.rules.form_schema import FormBuilder
from combat.rules.sheet import MAX_HEALTH


def grow_campaign(encounter_id, hero, *, combatants=10, entries=0, weapons=0, encounters=0, mapped=True):
    """Grow the campaign to the given counts, maximize all health and give the turn to combatant `hero`."""
    encounter, random_source = Encounter.objects.get(pk=encounter_id), Random(encounter_id)
    campaign = encounter.campaign
    templates = list(campaign.characters.filter(is_template=True))
    with lock_encounter(encounter_id, Viewer(campaign, "gm")) as writer:
        if not mapped:
            writer.execute(SetBoard())
            for scenery in [
                combatant for combatant in writer.state.list_combatants() if combatant.role == "scenery"
            ]:
                writer.execute(RemoveCombatant(actor=scenery.id))
        while (missing_count := combatants - len(writer.state.turn_order)) > 0:
            copies = spawn_from_template(
                random_source.choice(templates), min(missing_count, 10), writer.state
            )
            writer.execute(AddCombatants(combatants=[build_new_combatant(copy) for copy in copies]))
        for combatant_id in writer.state.turn_order:
            writer.execute(
                EditSheet(actor=combatant_id, changes={"health": MAX_HEALTH, "max_health": MAX_HEALTH})
            )
        while writer.encounter.version < entries or writer.state.prompts:
            writer.execute(_choose_command(campaign.system, writer.state, random_source))
        writer.execute(RestoreCharacter(actor=hero, repair=True, resupply=True))
        writer.execute(GiveTurn(actor=hero))
    state = writer.encounter.state | {"status": "preparing", "round": 0, "turn_queue": []}
    Encounter.objects.bulk_create(
        Encounter(campaign=campaign, name=f"Encounter {index}", state=state) for index in range(encounters)
    )
    if weapons:
        campaign.armouries.add(_create_armoury(campaign, weapons, random_source))


def _choose_command(system, state, random_source):
    if state.prompts:
        return engine.build_option(
            AnswerPrompt, state, state.get(state.prompts[0].combatant_id), FormBuilder()
        ).command
    valid_options = [
        option for option in engine.list_options(system, state, state.active_combatant) if not option.error
    ]
    return random_source.choice(
        [option for option in valid_options if option.is_default or option.tag == "end_turn"]
    ).command


def _create_armoury(campaign, size, random_source):
    armoury = Armoury.objects.create(name="Generated", system=campaign.system_key, owner=campaign.owner)
    profiles = [
        item.profile for item in load_starter_items(campaign.system_key).values() if item.kind == "weapon"
    ]
    chosen_profiles = (random_source.choice(profiles) for _ in range(size))
    Item.objects.bulk_create(
        Item.from_profile(armoury, "weapon", replace(profile, name=f"{profile.name} mark {index}"))
        for index, profile in enumerate(chosen_profiles)
    )
    return armoury
