"""The armoury items that a campaign can issue, and detection of outdated issued copies."""

from django.db.models import Exists, F, OuterRef

from armoury.models import Item, ItemQuerySet
from armoury.statlines import Profile
from combat.campaigns.models import Campaign
from combat.rules.sheet import Sheet

DEFAULT_QUANTITIES = {"weapon": 2, "armour": 1, "ammunition": 20, "gear": 1}  # as `Issue` counts them


def get_available_items(campaign: Campaign) -> ItemQuerySet:
    """An item is overridden by one with its uid, retired or not, in an armoury of higher precedence."""
    items = Item.objects.filter(armoury__campaign_links__campaign=campaign).annotate(
        precedence=F("armoury__campaign_links__precedence")
    )
    overrides = items.filter(uid=OuterRef("uid"), precedence__gt=OuterRef("precedence"))
    return items.in_use().filter(~Exists(overrides))


def find_updated_profiles(campaign: Campaign, sheet: Sheet) -> dict[str, Profile]:
    """Return the armoury's current profile, by item id, for each item of `sheet` that differs from it."""
    sources = get_available_items(campaign).filter(uid__in={item.source_uid for item in sheet.iter_items()})
    current_profiles = {source.uid: source.profile for source in sources.select_related("armoury")}
    return {
        item.id: current_profiles[item.source_uid]
        for item in sheet.iter_items()
        if current_profiles.get(item.source_uid, item.profile) != item.profile
    }
