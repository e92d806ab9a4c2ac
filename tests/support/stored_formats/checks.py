"""Compares upgraded campaigns with the fingerprints that format 1's code recorded for them."""

import json
from copy import replace
from zipfile import ZipFile

import msgspec
from django.db import transaction

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.encounters import log
from combat.encounters.pending_rolls import get_pending_commands
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.rules.board import Board
from combat.rules.commands.prompts import AnswerPrompt
from combat.simulation_jobs.models import Simulation
from combat.web.presenters.log import build_entry_view
from tests.support.stored_formats.fingerprints import compute_fingerprint
from tests.support.stored_formats.make import DIRECTORY

RANDOM_PLAY_DIRECTORY = DIRECTORY / "format-1" / "random-play"
FORMAT_1_LINE_KINDS = {"text": "note", "roll": "check", "damage": "harm", "ammo": "spent"}


def load_expected(vendor):
    return json.loads((RANDOM_PLAY_DIRECTORY / f"{vendor}-expected.json").read_text())


def verify_database(vendor):
    for name, expected in load_expected(vendor).items():
        verify_campaign(Campaign.objects.get(name=name), expected)
    for simulation in Simulation.objects.all():
        assert simulation.report.sample


def verify_campaign(campaign, expected):
    content = expected["content"]
    assert compute_fingerprint(campaign.house_rules) == content["house_rules"]
    assert {row.key: compute_fingerprint(row.sheet) for row in campaign.characters.all()} == content["sheets"]
    stored_keys = _list_stored_item_keys(campaign)
    profiles = [
        item.profile
        for armoury in campaign.armouries.all()
        for item in armoury.items.all()
        if armoury.owner_id or (item.kind, item.name) in stored_keys  # `serve` adds newer starter items
    ]
    assert compute_fingerprint(sorted(map(compute_fingerprint, profiles))) == content["items"]
    image_sizes = sorted([image.key, image.full.size, image.small.size] for image in campaign.images.all())
    assert image_sizes == content["image_sizes"]
    for battle_map in campaign.maps.all():
        boards = msgspec.convert([*battle_map.undo_stack, battle_map.board_data], list[Board])
        if battle_map.name == "Long wall":  # 202 points, which format 1 stored but could not decode
            assert [len(shape.points) for shape in boards[-1].shapes] == [200, 3]
        else:
            assert list(map(compute_fingerprint, boards)) == content["maps"][battle_map.name]
    for name, recorded in expected["encounters"].items():
        encounter = campaign.encounters.get(name=name)
        actual = _record_encounter(encounter) | _record_undo_chain(encounter, recorded)
        for key, value in recorded.items():
            assert actual[key] == value, f"{campaign}, {name}: {key} differs"
        _verify_play_continues(encounter)


def _list_stored_item_keys(campaign):
    """Return the (kind, name) pairs in the format 1 export of `campaign`."""
    with ZipFile(RANDOM_PLAY_DIRECTORY / f"{campaign.name}.gunfight") as archive:
        names = [name for name in archive.namelist() if name.startswith("armouries/")]
        records = [json.loads(line) for name in names for line in archive.read(name).splitlines()]
    return {(record["kind"], record["data"]["profile"]["name"]) for record in records}


def _record_encounter(encounter):
    entries = list(encounter.entries.logged().order_by("number"))
    for entry in encounter.entries.exclude(command={}):
        encounter.campaign.system.decode_command(entry.command)
    pending_commands = get_pending_commands(encounter, Viewer(encounter.campaign, "gm"))
    return {
        "gm_log": [_fingerprint_entry(entry, is_gm=True) for entry in entries],
        "player_log": [
            _fingerprint_entry(entry, is_gm=False) for entry in entries if entry.public and not entry.undone
        ],
        "results": "".join(str(int(log.has_result(entry))) for entry in entries),
        "state": compute_fingerprint(load_state(encounter)),
        "is_trashed": bool(encounter.deleted_at),
        "pending_rolls": sorted(map(compute_fingerprint, pending_commands.values())),
    }


def _fingerprint_entry(entry, *, is_gm):
    view = build_entry_view(entry, is_gm=is_gm)
    lines = [replace(line, kind=FORMAT_1_LINE_KINDS[line.kind]) for line in view.lines]
    return compute_fingerprint(replace(view, lines=lines))


def _record_undo_chain(encounter, recorded):
    """Undo to the start, redo every entry, and roll back. Return each state's fingerprint."""
    chain = {"undo": [], "redo": []}
    with lock_encounter(encounter.pk, Viewer(encounter.campaign, "gm")) as writer:
        if encounter.status == "closed":
            encounter.campaign.encounters.filter(status="running").update(status="closed")
        for key in list(writer.encounter.pending_rolls):  # Undo would cancel these before any entry
            writer.cancel_roll(key)
        for method_name, fingerprints in chain.items():
            for _ in recorded[method_name]:
                getattr(writer, method_name)()
                fingerprints.append(compute_fingerprint(writer.state))
            if method_name == "undo":
                assert not encounter.entries.undoable().exists()
        transaction.set_rollback(True)
    return chain


def _verify_play_continues(encounter):
    viewer = Viewer(encounter.campaign, "gm")
    for prompt in load_state(encounter).list_open_prompts():
        for choice in prompt.choices:
            with lock_encounter(encounter.pk, viewer) as writer:
                assert writer.execute(AnswerPrompt(actor=prompt.combatant_id, choice=choice.key)).events
                transaction.set_rollback(True)
    for key, pending in get_pending_commands(encounter, viewer).items():
        with lock_encounter(encounter.pk, viewer) as writer:
            while key in writer.encounter.pending_rolls:
                entry = writer.supply_dice(key, None)
            assert entry.events
            assert not (pending.is_private and entry.public)
            transaction.set_rollback(True)
