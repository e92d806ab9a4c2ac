"""Soft deletion, restoration, and purging after the retention period."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from combat.campaigns.locks import lock_campaign, publish_change
from combat.campaigns.models import Campaign
from combat.campaigns.permissions import Viewer
from combat.characters.models import Character
from combat.encounters.deletion import delete_in_batches, purge_campaign
from combat.encounters.models import Encounter, LogEntry
from combat.encounters.writer import lock_encounter
from combat.exceptions import UserError
from combat.maps.orphans import delete_orphaned_images
from combat.rules.commands.participants import RemoveCombatant

RETENTION = timedelta(days=30)

Deletable = Campaign | Character | Encounter


def move_to_trash(instance: Deletable) -> None:
    with lock_campaign(_get_campaign_id(instance)):
        if isinstance(instance, Character):
            _remove_from_running_encounters(instance)
        _set_deleted_at(instance, timezone.now())


def restore_from_trash(instance: Deletable) -> None:
    with lock_campaign(_get_campaign_id(instance)):
        if isinstance(instance, Encounter) and instance.status == Encounter.Status.RUNNING:
            other = instance.campaign.encounters.running().exclude(pk=instance.pk).first()
            if other:
                raise UserError(
                    f"“{instance.name}” was deleted while running, and only one encounter can run at a time. "
                    f"Close “{other.name}” first."
                )
        _set_deleted_at(instance, None)


def filter_restorable[DeletableT: (Campaign, Character, Encounter)](
    queryset: QuerySet[DeletableT],
) -> QuerySet[DeletableT]:
    return queryset.filter(deleted_at__gt=timezone.now() - RETENTION)


def purge_expired_trash() -> None:
    """Delete what has been in the trash for `RETENTION`, in short transactions."""
    expired = Q(deleted_at__lte=timezone.now() - RETENTION)
    for campaign_id in list(Campaign.objects.filter(expired).values_list("pk", flat=True)):
        purge_campaign(campaign_id)
    expired &= Q(campaign__import_heartbeat_at=None)  # An import is still inserting their rows.
    encounters, characters = Encounter.objects.filter(expired), Character.objects.filter(expired)
    campaign_ids = {
        *encounters.values_list("campaign", flat=True),
        *characters.values_list("campaign", flat=True),
    }
    for campaign_id in campaign_ids:
        delete_in_batches(characters.filter(campaign=campaign_id))
        delete_in_batches(encounters.filter(campaign=campaign_id))
        purge_unused_copies(campaign_id)
    delete_orphaned_images()


def _remove_from_running_encounters(character: Character) -> None:
    """Includes encounters in the trash, which must be playable when they are restored."""
    campaign = character.campaign
    for encounter in campaign.encounters.filter(status=Encounter.Status.RUNNING):
        if character.key in encounter.state["combatants"]:
            with lock_encounter(encounter.pk, Viewer(campaign, "gm")) as writer:
                if character.key in encounter.pending_rolls:
                    writer.cancel_roll(character.key)
                writer.execute(RemoveCombatant(actor=character.key, deleted=True))


def purge_unused_copies(campaign_id: int) -> None:
    """Delete the spawned characters that no encounter state or log entry refers to."""
    # Needs no lock. A copy is created in the transaction that adds it to a state, and leaves a running
    # state in the transaction that logs it, so reading in this order misses no reference.
    copies = Character.objects.filter(campaign=campaign_id, is_spawned=True)
    unused_keys = set(copies.values_list("key", flat=True))
    states = Encounter.objects.filter(campaign=campaign_id).values_list("state", flat=True)
    for state in states.iterator(chunk_size=10):
        unused_keys.difference_update(state.get("combatants", ()))
    participant_maps = LogEntry.objects.filter(encounter__campaign=campaign_id).values_list(
        "participants", flat=True
    )
    if unused_keys:
        unused_keys.difference_update(
            key for participants in participant_maps.iterator() for key in participants
        )
        delete_in_batches(copies.filter(key__in=unused_keys))


def _set_deleted_at(instance: Deletable, deleted_at: datetime | None) -> None:
    instance.deleted_at = deleted_at
    instance.save(update_fields=["deleted_at"])
    publish_change(_get_campaign_id(instance))


def _get_campaign_id(instance: Deletable) -> int:
    return instance.pk if isinstance(instance, Campaign) else instance.campaign_id
