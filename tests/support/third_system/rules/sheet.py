from typing import Annotated

from msgspec import Meta

from combat.rules import sheet
from combat.rules.sheet_view import Gauge, ItemView, SheetView
from tests.support.third_system import statlines


class Weapon(sheet.Item, kw_only=True):
    kind = "weapon"

    profile: statlines.Weapon


class Gear(sheet.Item):
    kind = "gear"


class Sheet(sheet.Sheet, kw_only=True):
    grit: Annotated[int, Meta(title="Grit", ge=1, le=20)] = 10
    weapons: list[Weapon] = []
    gear: list[Gear] = []

    def add_item(self, profile, source_uid, quantity, house_rules):
        kind, items = (Weapon, self.weapons) if isinstance(profile, statlines.Weapon) else (Gear, self.gear)
        items.append(kind(id=self.generate_item_id(), profile=profile, source_uid=source_uid))

    def build_view(self, house_rules):
        return SheetView(
            health=Gauge(self.health, self.max_health, "Health"),
            characteristics=(("Grit", self.grit),),
            weapons=tuple(
                ItemView(
                    item.id,
                    "weapon",
                    item.name,
                    str(item.profile.damage),
                    is_held=item.id in self.held_weapon_ids,
                )
                for item in self.weapons
            ),
            gear=tuple(ItemView(item.id, "gear", item.name, "") for item in self.gear),
            load=Gauge(len(self.gear), sheet.MAX_ITEMS, "Items"),
            conditions=self.conditions,
            notes=self.notes,
        )
