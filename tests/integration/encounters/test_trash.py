from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.encounters import log
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.repository import load_state
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.rules.commands.gm import RollTest
from combat.rules.commands.participants import RemoveCombatant
from combat.rules.commands.turns import CloseEncounter
from combat.services import trash
from combat.web.presenters.log import build_entry_view
from tests.support.full_campaign import create_full_campaign


@pytest.fixture
def encounter(gm, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return create_full_campaign(gm, "d100")


@pytest.fixture
def active_character(encounter):
    return Character.objects.get(key=load_state(encounter).active_combatant.id)


def lock_as_gm(encounter):
    return lock_encounter(encounter.pk, Viewer(encounter.campaign, "gm"))


def reload_state(encounter):
    return load_state(Encounter.objects.get(pk=encounter.pk))


def empty_trash_after_days(days):
    for model in (Campaign, Character, Encounter):
        model.objects.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(days=days))
    call_command("empty_trash")


def test_a_deleted_character_is_removed_despite_a_pending_roll(encounter, active_character):
    with lock_as_gm(encounter) as writer:
        writer.execute(RollTest(actor=active_character.key, characteristic="nerve"), use_manual_dice=True)
    trash.move_to_trash(active_character)
    assert active_character.key not in reload_state(encounter).combatants
    assert reload_state(encounter).active_combatant.remaining_actions > 0
    assert (
        build_entry_view(log.get_visible_entries(encounter, is_gm=True)[0], is_gm=True).headline
        == f"{active_character.name} leaves the fight"
    )

    with pytest.raises(UserError, match="Restore them first"), lock_as_gm(encounter) as writer:
        writer.undo()
    trash.restore_from_trash(active_character)
    with lock_as_gm(encounter) as writer:
        writer.undo()
    assert reload_state(encounter).active_combatant.id == active_character.key


def test_a_closed_encounter_is_not_reopened_without_a_deleted_character(encounter, active_character):
    with lock_as_gm(encounter) as writer:
        writer.cancel_roll("")
        writer.execute(CloseEncounter())
    trash.move_to_trash(active_character)
    with pytest.raises(UserError, match="Restore"), lock_as_gm(encounter) as writer:
        writer.undo()


def test_a_restored_encounter_omits_characters_deleted_since(encounter, active_character):
    trash.move_to_trash(encounter)
    trash.move_to_trash(active_character)
    trash.restore_from_trash(encounter)
    assert reload_state(encounter).active_combatant.remaining_actions > 0


def test_a_running_encounter_is_not_restored_while_another_runs(encounter):
    trash.move_to_trash(encounter)
    other = Encounter.objects.get(status="closed")
    Encounter.objects.filter(pk=other.pk).update(status="running")
    with pytest.raises(UserError, match=f"Close “{other.name}” first"):
        trash.restore_from_trash(encounter)
    assert Encounter.objects.running().get() == other


def test_nothing_is_purged_for_thirty_days(encounter, active_character):
    for instance in (active_character, encounter, encounter.campaign):
        trash.move_to_trash(instance)
    row_counts = Character.objects.count(), LogEntry.objects.count()
    empty_trash_after_days(29.9)
    assert (Character.objects.count(), LogEntry.objects.count()) == row_counts
    assert trash.filter_restorable(Campaign.objects.all()).get() == encounter.campaign


def test_every_encounter_loads_after_its_characters_are_purged(encounter):
    for character in Character.objects.all():
        trash.move_to_trash(character)
    empty_trash_after_days(31)
    assert not Character.objects.exists()
    combatant_counts = {row.name: len(load_state(row).list_combatants()) for row in Encounter.objects.all()}
    assert combatant_counts.pop(Encounter.objects.get(status="closed").name) > 0
    assert set(combatant_counts.values()) == {0}


def test_a_purged_encounter_deletes_only_its_own_spawned_enemies(encounter):
    spawned = Character.objects.filter(is_spawned=True)
    removed = spawned.filter(key__in=encounter.state["combatants"])[0]
    with lock_as_gm(encounter) as writer:
        writer.execute(RemoveCombatant(actor=removed.key))
    planned, initial_count = Encounter.objects.get(name="Next week"), spawned.count()
    trash.move_to_trash(planned)
    empty_trash_after_days(31)
    assert spawned.count() == initial_count - 2
    assert not spawned.filter(key__in=planned.state["combatants"]).exists()
    with lock_as_gm(encounter) as writer:
        writer.undo()
    assert removed.key in reload_state(encounter).combatants


def test_a_purged_campaign_deletes_its_uploads(encounter, tmp_path, django_capture_on_commit_callbacks):
    assert len(list(tmp_path.rglob("*.webp"))) == 2
    trash.move_to_trash(encounter.campaign)
    with django_capture_on_commit_callbacks(execute=True):
        empty_trash_after_days(31)
    assert (Campaign.objects.count(), LogEntry.objects.count(), list(tmp_path.rglob("*.webp"))) == (0, 0, [])
