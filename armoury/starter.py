"""Load each starter item into the database at most once."""

from django.db import transaction

from armoury import statlines
from armoury.models import Armoury, Item, LoadedStarterItem
from armoury.statlines.starter import StarterItem, load_starter_items


def load_starter_armouries() -> int:
    """Insert the starter items that were never loaded, and return their count."""
    loaded_uids = set(LoadedStarterItem.objects.values_list("uid", flat=True))
    count = 0
    for system in statlines.SYSTEMS.values():
        if new_items := [
            item for item in load_starter_items(system.key).values() if item.uid not in loaded_uids
        ]:
            _insert_starter_items(system, new_items)
            count += len(new_items)
    return count


@transaction.atomic
def _insert_starter_items(system: statlines.StatlineSystem, new_items: list[StarterItem]) -> None:
    if not LoadedStarterItem.objects.filter(system=system.key).exists():
        Armoury.objects.create(name=f"Starter armoury: {system.name}", system=system.key, starter=True)
    if armoury := Armoury.objects.filter(system=system.key, starter=True).first():
        items = [Item.from_profile(armoury, kind, profile, uid=uid) for kind, uid, profile in new_items]
        Armoury.objects.filter(pk=armoury.pk).increment_revision()
        Item.objects.bulk_create(items, ignore_conflicts=True)  # keeps an existing item of the same name
    LoadedStarterItem.objects.bulk_create(
        LoadedStarterItem(system=system.key, uid=item.uid) for item in new_items
    )
