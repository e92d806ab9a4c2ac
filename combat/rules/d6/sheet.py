"""The Pool character sheet and its inventory items."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from armoury.statlines import d6 as profiles
from armoury.statlines import format_summary
from armoury.statlines.dice import Dice
from armoury.statlines.profile import Profile
from combat.rules import sheet
from combat.rules.d6.attributes import explain_attributes
from combat.rules.d6.house_rules import D6HouseRules
from combat.rules.sheet import MAX_HEALTH, Item, LoadedWeapon
from combat.rules.sheet_view import Gauge, ItemView, SheetView

MAX_AMMO_LEVEL = 3
AMMO_LEVEL_LABELS = ("out of ammo", "running low", "moderate", "plenty")
SLOTS_BY_SIZE = {"small": 0.25, "normal": 1, "large": 2}

ArmorState = Literal["intact", "damaged", "destroyed"]


class Weapon(LoadedWeapon, kw_only=True):
    profile: profiles.Weapon
    level: int = MAX_AMMO_LEVEL  # an upper bound; read it with `D6Sheet.get_ammo_level`
    failed_resets: int = 0
    broken: bool = False
    must_reload: bool = False
    last_shot: bool = False
    is_belt_half_loaded: bool = False

    def has_attribute(self, tag: profiles.Tag) -> bool:
        return tag in self.profile.attributes.tags

    @property
    def feed(self) -> profiles.Feed | None:
        return self.profile.feed if self.has_attribute("Ranged") else None

    @property
    def is_firearm(self) -> bool:
        return self.feed in ("magazine", "revolver", "loose", "belt")

    @property
    def takes_spares(self) -> bool:
        return self.feed in ("magazine", "revolver", "belt")

    @property
    def automatic_settings(self) -> tuple[bool, ...]:
        has_selector = self.has_attribute("FA") and (self.has_attribute("SS") or self.has_attribute("SA"))
        return (False, True) if has_selector else (self.has_attribute("FA"),)

    @property
    def loads_as_it_fires(self) -> bool:
        return self.feed in ("bow", "thrown")

    @property
    def capacity(self) -> int:
        """Rounds per load, default 1. The armoury requires it for firearms that count rounds."""
        return self.profile.attributes.capacity or 1

    @property
    def ammo(self) -> str:
        return self.profile.ammo or (self.name if self.feed == "thrown" else f"{self.name} ammo")

    @property
    def slots(self) -> float:
        return SLOTS_BY_SIZE[
            "small" if self.has_attribute("Sm") else "large" if self.has_attribute("Lg") else "normal"
        ]

    @property
    def always_uses_levels(self) -> bool:
        return self.has_attribute("FA") or self.has_attribute("Suppress")

    def uses_levels(self, house_rules: D6HouseRules) -> bool:
        if self.feed in (None, "thrown"):
            return False
        return self.always_uses_levels or self.capacity > house_rules.attacks.count_up_to


class Armor(Item, kw_only=True):
    kind = "armour"

    profile: profiles.Armour
    state: ArmorState = "intact"

    def get_absorption_dice(self, house_rules: D6HouseRules) -> Dice:
        dice: Dice = getattr(house_rules.armor, self.profile.grade)
        return dice


class Gear(Item, kw_only=True):
    kind = "gear"

    profile: profiles.Gear


class D6Sheet(sheet.Sheet[Weapon, D6HouseRules], kw_only=True):
    health: Annotated[int, Meta(title="HP left", ge=0, le=MAX_HEALTH)] = 10
    max_health: Annotated[int, Meta(title="HP", ge=1, le=MAX_HEALTH)] = 10
    agility: Annotated[int, Meta(title="Agility", ge=-3, le=8)] = 1
    brawn: Annotated[int, Meta(title="Brawn", ge=-3, le=8)] = 1
    mind: Annotated[int, Meta(title="Mind", ge=-3, le=8)] = 1
    skills: Annotated[
        list[Annotated[str, Meta(max_length=60)]],
        Meta(title="Skills", max_length=50),
    ] = []
    weapons: list[Weapon] = []
    armour: list[Armor] = []  # the first is worn
    gear: list[Gear] = []

    @property
    def worn_armor(self) -> Armor | None:
        return self.armour[0] if self.armour else None

    def is_skilled_in(self, skill: str) -> bool:
        return any(matches_skill(entry, skill) for entry in self.skills)

    def count_used_slots(self, house_rules: D6HouseRules) -> float:
        used_slots = sum(
            weapon.slots * (weapon.loaded if weapon.feed == "thrown" else 1) for weapon in self.weapons
        )
        slots_by_thrown_ammo = {
            weapon.ammo: weapon.slots for weapon in self.weapons if weapon.feed == "thrown"
        }
        used_slots += sum(
            slots * self.count_loose_rounds(ammo) for ammo, slots in slots_by_thrown_ammo.items()
        )
        used_slots += sum(getattr(house_rules.armor, f"{armor.profile.grade}_slots") for armor in self.armour)
        return used_slots + sum(SLOTS_BY_SIZE[item.profile.size] for item in self.gear)

    def is_overloaded(self, house_rules: D6HouseRules) -> bool:
        return self.count_used_slots(house_rules) > house_rules.turn.slots + self.brawn

    def count_ready_rounds(self, weapon: Weapon) -> int:
        return weapon.loaded + (self.count_loose_rounds(weapon.ammo) if weapon.loads_as_it_fires else 0)

    def get_ammo_level(self, weapon: Weapon) -> int:
        """Return `weapon.level`, limited to the fraction of its rounds that is left.

        The `count_up_to` house rule can switch a weapon between rounds and levels at any time. This limit
        and `set_ammo_level` keep both in agreement, so a switch needs no conversion of stored sheets.
        """
        if weapon.always_uses_levels:
            return weapon.level
        round_count = weapon.loaded + sum(weapon.spares) + self.count_loose_rounds(weapon.ammo)
        return min(weapon.level, math.ceil(MAX_AMMO_LEVEL * round_count / self._count_full_supply(weapon)))

    def set_ammo_level(self, weapon: Weapon, level: int) -> None:
        """Set `weapon.level`, and add or remove rounds to leave the same fraction of a full supply."""
        previous_level, weapon.level = self.get_ammo_level(weapon), level
        if weapon.always_uses_levels or level == previous_level:
            return
        loose_count = self.count_loose_rounds(weapon.ammo) if self._owns_loose_rounds(weapon) else 0
        limit = min if level < previous_level else max
        round_count = limit(
            math.ceil(self._count_full_supply(weapon) * level / MAX_AMMO_LEVEL),
            weapon.loaded + sum(weapon.spares) + loose_count,
        )
        weapon.loaded, *weapon.spares = (
            max(0, min(weapon.capacity, round_count - index * weapon.capacity))
            for index in range(1 + len(weapon.spares))
        )
        new_loose_count = round_count - weapon.loaded - sum(weapon.spares)
        if new_loose_count != loose_count:
            self.set_loose_rounds(weapon.ammo, new_loose_count)

    def needs_reload(self, weapon: Weapon, house_rules: D6HouseRules) -> bool:
        """Return whether `weapon` must be reloaded. That includes one emptied before it used ammo levels."""
        return weapon.must_reload or (
            weapon.uses_levels(house_rules)
            and not (weapon.always_uses_levels or self.count_ready_rounds(weapon))
            and self.get_ammo_level(weapon) > 0
        )

    def _owns_loose_rounds(self, weapon: Weapon) -> bool:
        """Return whether loose rounds are the reserve of `weapon`, and no other weapon uses them."""
        ammo = weapon.ammo.casefold()
        return not weapon.spares and sum(other.ammo.casefold() == ammo for other in self.weapons) == 1

    def _count_full_supply(self, weapon: Weapon) -> int:
        if self._owns_loose_rounds(weapon):
            return weapon.capacity + self.resupply_rounds.get(self._get_ammo_key(weapon.ammo), 0)
        return weapon.capacity * (1 + len(weapon.spares))

    def add_item(self, profile: Profile, source: str, quantity: int, house_rules: D6HouseRules) -> None:
        if isinstance(profile, profiles.Weapon):
            weapon = Weapon(id=self.generate_item_id(), profile=profile, source_uid=source)
            self.weapons.append(weapon)
            weapon.loaded = weapon.capacity if weapon.feed else 0
            # Add spares even with ammo levels, because the `count_up_to` house rule can change.
            if weapon.takes_spares:
                weapon.spares = [weapon.capacity] * quantity
            elif weapon.feed and quantity:
                rounds_per_reload = weapon.capacity if weapon.is_firearm or weapon.feed == "thrown" else 10
                self.set_loose_rounds(
                    weapon.ammo, self.count_loose_rounds(weapon.ammo) + quantity * rounds_per_reload
                )
            return
        for _ in range(quantity):
            if isinstance(profile, profiles.Armour):
                self.armour.insert(0, Armor(id=self.generate_item_id(), profile=profile, source_uid=source))
            elif isinstance(profile, profiles.Gear):
                self.gear.append(Gear(id=self.generate_item_id(), profile=profile, source_uid=source))

    @classmethod
    def get_quantity_label(cls, profile: Profile) -> str:
        assert isinstance(profile, profiles.Weapon)
        weapon = Weapon(id="", profile=profile)
        if weapon.feed == "thrown":
            return "Spares"
        return "Reloads" if weapon.is_firearm else "Bundles of 10" if weapon.feed else ""

    def repair_item(self, item: Item) -> None:
        if isinstance(item, Weapon):
            item.jammed, item.broken, item.failed_resets = False, False, 0
        elif isinstance(item, Armor) and item.state == "damaged":
            item.state = "intact"

    def resupply_weapon(self, weapon: Item) -> None:
        assert isinstance(weapon, Weapon)
        weapon.loaded, weapon.level = weapon.capacity if weapon.feed else 0, MAX_AMMO_LEVEL
        weapon.spares = [weapon.capacity] * len(weapon.spares)
        weapon.must_reload = weapon.last_shot = weapon.is_belt_half_loaded = False

    def build_view(self, house_rules: D6HouseRules) -> SheetView:
        used_slots, slots = self.count_used_slots(house_rules), house_rules.turn.slots + self.brawn
        warning = "Overloaded: Agility rolls suffer" if house_rules.turn.overload_penalties else "Overloaded"
        return SheetView(
            health=Gauge(self.health, self.max_health, "HP"),
            characteristics=(("Agility", self.agility), ("Brawn", self.brawn), ("Mind", self.mind)),
            traits=tuple(self.skills),
            weapons=tuple(self._build_weapon_view(weapon, house_rules) for weapon in self.weapons),
            armour=tuple(self._build_armor_view(armor, house_rules) for armor in self.armour),
            gear=tuple(
                ItemView(entry.id, "gear", entry.name, format_summary("d6", "gear", entry.profile))
                for entry in self.gear
            ),
            loose_rounds=self._list_uncounted_loose_rounds(house_rules),
            load=Gauge(math.ceil(used_slots), slots, f"Slots {used_slots:g} of {slots}"),
            load_warning=warning if self.is_overloaded(house_rules) else "",
            conditions=self.conditions,
            notes=self.notes,
        )

    def _list_uncounted_loose_rounds(self, house_rules: D6HouseRules) -> tuple[tuple[str, int], ...]:
        """Return the loose rounds, except grenades and arrows that a weapon's gauge already includes."""
        counted_ammo = {
            weapon.ammo.casefold()
            for weapon in self.weapons
            if weapon.loads_as_it_fires and not weapon.uses_levels(house_rules)
        }
        return self.list_loose_rounds(counted_ammo)

    def _build_armor_view(self, armor: Armor, house_rules: D6HouseRules) -> ItemView:
        summary = format_summary("d6", "armour", armor.profile)
        statline = f"{summary}, absorbs {armor.get_absorption_dice(house_rules)}"
        statuses = () if armor.state == "intact" else (armor.state,)
        return ItemView(armor.id, "armour", armor.name, statline, statuses, armor is self.worn_armor)

    def _build_weapon_view(self, weapon: Weapon, house_rules: D6HouseRules) -> ItemView:
        statuses = {
            "jammed": weapon.jammed,
            "broken": weapon.broken,
            "must reload": self.needs_reload(weapon, house_rules),
            "one more attack": weapon.last_shot,
            "belt half loaded": weapon.is_belt_half_loaded,
            f"no {weapon.profile.skill} skill": not self.is_skilled_in(weapon.profile.skill),
        }
        gauge, spares = None, []
        if weapon.uses_levels(house_rules):
            level = self.get_ammo_level(weapon)
            gauge = Gauge(level, MAX_AMMO_LEVEL, f"A{level}: {AMMO_LEVEL_LABELS[level]}")
        elif weapon.loads_as_it_fires:
            ready_count = self.count_ready_rounds(weapon)
            gauge = Gauge(ready_count, max(ready_count, 1), f"{ready_count} left")
        elif weapon.feed:
            gauge = Gauge(weapon.loaded, weapon.capacity, f"{weapon.loaded}/{weapon.capacity}")
            if weapon.spares:
                spares.append("Spares: " + ", ".join(map(str, sorted(weapon.spares, reverse=True))))
            if loose_count := self.count_loose_rounds(weapon.ammo):
                spares.append(f"{loose_count} loose")
        return ItemView(
            weapon.id,
            "weapon",
            weapon.name,
            format_summary("d6", "weapon", weapon.profile),
            tuple(status for status, is_active in statuses.items() if is_active),
            weapon.id in self.held_weapon_ids,
            gauge,
            " · ".join(spares),
            explain_attributes(weapon.profile.attributes, house_rules),
        )


def matches_skill(entry: str, skill: str) -> bool:
    """Match case-insensitively. The sheet entry `Firearms (Pistols)` also matches `Pistols`."""
    entry, skill = entry.casefold(), skill.casefold()
    return entry == skill or entry.endswith(f"({skill})")
