"""A campaign with a row of every stored kind, for tests of campaign files, upgrades and access."""

from io import BytesIO

import msgspec
from django.core.files.base import ContentFile
from PIL import Image

from armoury.copying import copy_armoury
from armoury.starter import load_starter_armouries
from combat.campaigns.permissions import Viewer
from combat.encounters.participants import build_new_combatant, spawn_from_template
from combat.encounters.writer import lock_encounter
from combat.maps.models import BattleMap, MapImage
from combat.rules import engine
from combat.rules.board import Board, Point, Shape
from combat.rules.commands.gm import AddNote, RollDice
from combat.rules.commands.map_commands import SetBoard
from combat.rules.commands.participants import AddCombatants
from combat.rules.commands.turns import CloseEncounter, StartEncounter
from combat.services import trash
from combat.services.demos import create_demo


def build_webp_bytes(side=64):
    file = BytesIO()
    Image.linear_gradient("L").resize((side, side)).save(file, "WEBP")
    return file.getvalue()


def create_full_campaign(owner, system_key):
    """Return the campaign's running encounter, which has an undone note and a pending D6 roll."""
    load_starter_armouries()
    demo_encounter = create_demo(owner, system_key)
    campaign = demo_encounter.campaign
    campaign.name, campaign.notes = f"Saga of the {system_key} ✦", "The fence is an informer."
    campaign.house_rules_data = {"draw_cost": 2}
    campaign.save()
    del campaign.house_rules
    gm = Viewer(campaign, "gm")
    _add_own_armoury(campaign)
    board = _add_map(campaign)

    with lock_encounter(demo_encounter.pk, gm) as writer:
        writer.execute(
            engine.list_options(campaign.system, writer.state, writer.state.active_combatant)[0].command
        )
        writer.execute(CloseEncounter())
    thug, *_, deleted_template = campaign.characters.filter(is_template=True)
    trash.move_to_trash(deleted_template)
    campaign.encounters.create(name="Not yet planned")
    planned, running = (campaign.encounters.create(name=name) for name in ("Next week", "The warehouse"))
    for encounter in (planned, running):
        with lock_encounter(encounter.pk, gm) as writer:
            characters = [
                *campaign.characters.filter(role="player"),
                *spawn_from_template(thug, 2, writer.state),
            ]
            writer.execute(
                AddCombatants(combatants=[build_new_combatant(character) for character in characters])
            )
    with lock_encounter(running.pk, gm) as writer:
        writer.execute(StartEncounter())
        writer.execute(SetBoard(board=board))
        writer.execute(AddNote(text="Only the GM reads this"), is_private=True)
        writer.execute(AddNote(text="Second thoughts"))
        writer.undo()
        writer.execute(RollDice(notation="D6"), use_manual_dice=True)
    return writer.encounter


def _add_own_armoury(campaign):
    armoury = copy_armoury(campaign.armouries.get(), campaign.owner_id)
    armoury.items.filter(kind="gear").update(retired=True)
    armoury.items.filter(kind="ammunition").delete()
    campaign.armouries.add(armoury)


def add_image(campaign):
    files = {
        "full": ContentFile(build_webp_bytes(), "map"),
        "small": ContentFile(build_webp_bytes(32), "map"),
    }
    return MapImage.objects.create(campaign=campaign, **files)


def _add_map(campaign):
    battle_map = BattleMap.create(campaign, "Warehouse", Board(60, 40, 2, image_key=add_image(campaign).key))
    battle_map.save_board(
        msgspec.structs.replace(battle_map.board, shapes=(Shape("wall", (Point(30, 0), Point(30, 4))),))
    )
    return battle_map.board
