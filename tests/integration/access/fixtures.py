"""One campaign with markup in every name and note, and a test client for each kind of visitor."""

import re

import msgspec
from django.contrib.auth import get_user_model
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from armoury.models import Armoury
from armoury.permissions import CURATOR_GROUP_NAME
from combat.analysis.report import build_variants, run_simulation
from combat.campaign_files.importing import import_campaign
from combat.campaigns.models import Campaign, Seat, generate_token
from combat.characters import seat_assignment
from combat.encounters.repository import load_state
from combat.services import trash
from combat.services.demos import create_demo
from combat.simulation_jobs.models import Simulation
from gunfight_site.accounts.models import SitePolicy
from tests.conftest import create_client
from tests.support.campaign_files import export_to_file, read_members, zip_with_valid_digests
from tests.support.full_campaign import add_image, create_full_campaign

MARKUP = "\"'><planted>"
USER_TEXT_PATTERN = re.compile(rb'("(?:name|notes|conditions|text|weapon|detail)":")(?!i\d)')


class AccessFixture:
    def __init__(self, system):
        users = get_user_model().objects
        owner, co_gm, other_gm, curator = (users.create_user(f"{MARKUP}{n}") for n in range(4))
        original = create_full_campaign(owner, system).campaign
        self.campaign = campaign = import_campaign(_export_with_markup(original), owner)
        Campaign.objects.filter(pk=campaign.pk).update(player_access=Campaign.PlayerAccess.EDIT)
        trash.move_to_trash(original)
        campaign.co_gms.add(co_gm)
        curator.is_staff = True
        curator.save()
        curator.groups.add(Group.objects.get(name=CURATOR_GROUP_NAME))

        encounter = campaign.encounters.running().get()
        state = load_state(encounter)
        player_key, freed_key, transferring_key, *_ = (
            combatant.id for combatant in state.list_combatants() if combatant.role == "player"
        )
        other_campaign = create_demo(other_gm, system).campaign
        self.visitors = {
            "stranger": Client(),
            "another gm": _seat_client(
                create_client(other_gm),
                other_campaign,
                seat_assignment.get_unseated_characters(other_campaign)[0].key,
            ),
            "player": _seat_client(Client(), campaign, player_key),
            "freed seat": _seat_client(Client(), campaign, freed_key),
            "screen": Client(),
            "curator": create_client(curator),
            "admin": create_client(users.create_superuser("admin")),
            "co-gm": create_client(co_gm),
            "gm": create_client(owner),
        }
        self.visitors["screen"].get(f"/screen/{campaign.screen_token}/")
        _seat_client(Client(), campaign, transferring_key)
        seats = dict(campaign.characters.values_list("key", "seat"))
        seat_assignment.delete_seat(campaign, seats[freed_key])
        seat_assignment.start_transfer(campaign, seats[transferring_key])

        armoury, site_armoury = campaign.armouries.first(), Armoury.objects.get(owner=None, system=system)
        csv_file = SimpleUploadedFile("gear.csv", b"Gear,Notes,<planted>\n<planted>,<planted>,x\n")
        self.visitors["gm"].post(f"/armouries/{armoury.pk}/import/", {"file": csv_file})
        SitePolicy.get_current().save()
        _create_simulation(encounter)
        self.arguments = {
            "campaign_id": campaign.pk,
            "deleted_campaign": original.pk,
            "campaign_type": ContentType.objects.get_for_model(campaign).pk,
            "encounter_id": encounter.pk,
            "planned_encounter": campaign.encounters.get(name__endswith="Next week").pk,
            "ref": encounter.entries.filter(public=True).latest("number").public_id,
            "key": player_key,
            "enemy": next(combatant.id for combatant in state.list_combatants() if combatant.side == "enemy"),
            "deleted_character": campaign.characters.exclude(deleted_at=None).get().pk,
            "name": "restore",
            "map_id": campaign.maps.get(name__endswith="Warehouse").pk,
            "image": state.board.image_key,
            "unseen_image": add_image(campaign).key,
            "size": "small",
            "seat_id": seats[player_key],
            "user_id": co_gm.pk,
            "id": co_gm.pk,
            "group": curator.groups.get().pk,
            "which": "join",
            "invalid_token": generate_token(),
            "join_token": campaign.join_token,
            "screen_token": campaign.screen_token,
            "co_gm_token": campaign.co_gm_token,
            "transfer_token": seat_assignment.get_transfer_token(
                Seat.objects.get(pk=seats[transferring_key])
            ),
            "pk": armoury.pk,
            "item_pk": armoury.items.filter(kind="weapon")[0].pk,
            "site_armoury": site_armoury.pk,
            "site_item": site_armoury.items.all()[0].pk,
            "upload_pk": armoury.uploads.get().pk,
            "kind": "weapon",
            "file_format": "csv",
        }


def _export_with_markup(campaign):
    """Return a campaign file of `campaign` with `MARKUP` prefixed to every user-entered text."""
    prefix = MARKUP.replace('"', '\\"').encode()
    members = read_members(export_to_file(campaign))
    for name in members:
        if name.endswith(".jsonl"):
            members[name] = USER_TEXT_PATTERN.sub(lambda match: match[1] + prefix, members[name])
    return zip_with_valid_digests(members)


def _create_simulation(encounter):
    system = encounter.campaign.system
    report = run_simulation(system, build_variants(system, load_state(encounter), ""), 1, 1)
    counts = {"version": encounter.version, "runs": 1, "seed": 1, "total_run_count": 1}
    Simulation.objects.create(
        encounter=encounter, status="done", report_data=msgspec.to_builtins(report), **counts
    )


def _seat_client(client, campaign, character):
    assert client.post(f"/join/{campaign.join_token}/", {"character": character}).status_code == 302
    return client
