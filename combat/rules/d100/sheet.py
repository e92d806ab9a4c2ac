"""The D100 character sheet and its inventory items."""

from typing import Annotated, Literal, Self, get_args

from msgspec import Meta, Struct

from armoury.statlines import d100 as profiles
from armoury.statlines import format_summary
from armoury.statlines.profile import Profile
from combat.rules import sheet
from combat.rules.d100.house_rules import D100HouseRules
from combat.rules.sheet import MAX_HEALTH, Item, LoadedWeapon
from combat.rules.sheet_view import Gauge, HitLocationView, ItemView, SheetView

Ability = Literal["Ambidextrous", "Specialist Weapon – Heavy", "Hipshooting", "Deadeye Shot", "Shoot to Maim"]
HitLocation = Literal["head", "right arm", "left arm", "torso", "right leg", "left leg"]
HIT_LOCATIONS: tuple[HitLocation, ...] = get_args(HitLocation)
MAX_INSANITY = 999


class Weapon(LoadedWeapon, kw_only=True):
    profile: profiles.Weapon
    reload_progress: int = 0  # actions spent on a multi-action reload

    @property
    def takes_magazines(self) -> bool:
        return self.profile.reload.kind == "magazine" and not self.profile.capacity.internal

    @property
    def recharges(self) -> bool:
        return self.profile.reload.kind == "recharge"

    @property
    def capacity(self) -> int:
        """A thrown weapon has 1 in hand; the others are loose rounds of `ammo`."""
        return 1 if self.profile.is_thrown else self.profile.capacity.rounds

    @property
    def ammo(self) -> str:
        return self.name if self.profile.is_thrown else self.profile.ammo

    def clamp_to_profile(self) -> None:
        super().clamp_to_profile()
        if self.profile.reload.kind != "magazine":
            self.reload_progress = 0
        if self.profile.is_melee:
            self.jammed, self.spares = False, []


class Armour(Item, kw_only=True):
    kind = "armour"

    profile: profiles.Armour

    def get_protection(self, location: HitLocation) -> int:
        profile = self.profile
        if location in ("head", "torso"):
            return profile.head if location == "head" else profile.torso
        return profile.arms if location.endswith("arm") else profile.legs


class Gear(Item, kw_only=True):
    kind = "gear"

    profile: profiles.Gear


class NaturalArmour(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    head: Annotated[int, Meta(title="Head", ge=0, le=100)] = 0
    torso: Annotated[int, Meta(title="Torso", ge=0, le=100)] = 0
    right_arm: Annotated[int, Meta(title="Right arm", ge=0, le=100)] = 0
    left_arm: Annotated[int, Meta(title="Left arm", ge=0, le=100)] = 0
    right_leg: Annotated[int, Meta(title="Right leg", ge=0, le=100)] = 0
    left_leg: Annotated[int, Meta(title="Left leg", ge=0, le=100)] = 0


OptionalCharacteristic = Annotated[int, Meta(ge=0, le=300)] | None


class D100Sheet(sheet.Sheet[Weapon, D100HouseRules], kw_only=True):
    health: Annotated[int, Meta(title="Wounds left", ge=0, le=MAX_HEALTH)] = 14
    max_health: Annotated[int, Meta(title="Wounds", ge=1, le=MAX_HEALTH)] = 14
    bs: Annotated[int, Meta(title="Ballistic Skill", ge=0, le=300)] = 45
    ws: Annotated[
        OptionalCharacteristic, Meta(title="Weapon Skill", description="Blank: as Ballistic Skill")
    ] = None
    strength: Annotated[int, Meta(title="Strength", ge=0, le=300)] = 45
    initiative: Annotated[int, Meta(title="Initiative", ge=0, le=300)] = 45
    nerve: Annotated[int, Meta(title="Nerve", ge=0, le=300)] = 45
    willpower: Annotated[int, Meta(title="Willpower", ge=0, le=300)] = 45
    abilities: Annotated[list[Ability], Meta(title="Abilities")] = []
    arm_strength: Annotated[
        OptionalCharacteristic, Meta(title="Main arm's Strength", description="Blank: house rule")
    ] = None
    off_arm_strength: Annotated[
        OptionalCharacteristic, Meta(title="Off arm's Strength", description="Blank: as main")
    ] = None
    actions: Annotated[
        Annotated[int, Meta(ge=1, le=20)] | None,
        Meta(title="Actions a turn", description="Blank: house rule"),
    ] = None
    size: Annotated[int, Meta(title="Size modifier", description="−30 shoebox, +30 car", ge=-100, le=100)] = 0
    insanity: Annotated[int, Meta(title="Insanity points", ge=0, le=MAX_INSANITY)] = 0
    natural_armour: Annotated[NaturalArmour, Meta(title="Natural armour")] = NaturalArmour()
    wounds: dict[HitLocation, int] = {}
    weapons: list[Weapon] = []
    armour: list[Armour] = []
    gear: list[Gear] = []

    @property
    def weapon_skill(self) -> int:
        return self.bs if self.ws is None else self.ws

    @property
    def held_weapons(self) -> list[Weapon]:
        """The ranged weapons in hand. No command that fires, aims or loads applies to a melee weapon."""
        return [weapon for weapon in super().held_weapons if not weapon.profile.is_melee]

    @property
    def held_melee_weapons(self) -> list[Weapon]:
        return [weapon for weapon in super().held_weapons if weapon.profile.is_melee]

    def get_armour_at(self, location: HitLocation) -> int:
        """Return the natural armour at `location` plus the highest value among the worn pieces."""
        natural_armour: int = getattr(self.natural_armour, location.replace(" ", "_"))
        return natural_armour + max((piece.get_protection(location) for piece in self.armour), default=0)

    def get_arm_strength(self, house_rules: D100HouseRules, *, is_off_hand: bool) -> int:
        strength = self.get_explicit_arm_strength(is_off_hand=is_off_hand)
        return self.strength * house_rules.carrying.arm_percent // 100 if strength is None else strength

    def get_explicit_arm_strength(self, *, is_off_hand: bool) -> int | None:
        """Return the arm's Strength on the sheet, or None if the house rule supplies it."""
        if is_off_hand and self.off_arm_strength is not None:
            return self.off_arm_strength
        return self.arm_strength

    def get_encumbrance(self, house_rules: D100HouseRules) -> Gauge:
        items: list[Weapon | Armour | Gear] = [*self.weapons, *self.armour, *self.gear]
        total = sum(item.profile.encumbrance for item in items)
        thrown = {
            weapon.ammo: weapon.profile.encumbrance for weapon in self.weapons if weapon.profile.is_thrown
        }
        total += sum(encumbrance * self.count_loose_rounds(ammo) for ammo, encumbrance in thrown.items())
        total -= sum(
            weapon.profile.encumbrance
            for weapon in self.weapons
            if weapon.profile.is_thrown and not weapon.loaded
        )
        limit = self.strength * house_rules.carrying.times_strength
        return Gauge(total, limit, f"Encumbrance {total} of {limit}")

    def can_sprint(self, house_rules: D100HouseRules) -> bool:
        encumbrance = self.get_encumbrance(house_rules)
        return encumbrance.value <= encumbrance.maximum or not house_rules.carrying.forbids_sprinting

    def set_health(self, health: int) -> None:
        super().set_health(health)
        self.wounds = self._get_unhealed_wounds()

    def _get_unhealed_wounds(self) -> dict[HitLocation, int]:
        """Return `wounds` reduced to the health that is missing. The locations hit first heal first."""
        healed_count = max(0, sum(self.wounds.values()) - (self.max_health - self.health))
        unhealed = {}
        for location, wound_count in self.wounds.items():
            if wound_count > healed_count:
                unhealed[location] = wound_count - healed_count
            healed_count = max(0, healed_count - wound_count)
        return unhealed

    def build_redacted_copy(self) -> Self:
        redacted = super().build_redacted_copy()
        redacted.size = self.size
        return redacted

    def add_item(self, profile: Profile, source_uid: str, quantity: int, house_rules: D100HouseRules) -> None:
        if isinstance(profile, profiles.Weapon):
            weapon = Weapon(
                id=self.generate_item_id(),
                profile=profile,
                source_uid=source_uid,
                loaded=profile.capacity.rounds,
            )
            self.weapons.append(weapon)
            if weapon.takes_magazines:
                weapon.spares = [weapon.capacity] * quantity
            elif profile.is_thrown:
                weapon.loaded = 1
                self.set_loose_rounds(weapon.ammo, self.count_loose_rounds(weapon.ammo) + quantity)
            elif profile.reload.kind in ("magazine", "loose"):
                self.set_loose_rounds(
                    profile.ammo, self.count_loose_rounds(profile.ammo) + quantity * weapon.capacity
                )
            return
        for _ in range(quantity):
            if isinstance(profile, profiles.Armour):
                self.armour.append(Armour(id=self.generate_item_id(), profile=profile, source_uid=source_uid))
            elif isinstance(profile, profiles.Gear):
                self.gear.append(Gear(id=self.generate_item_id(), profile=profile, source_uid=source_uid))

    @classmethod
    def get_quantity_label(cls, profile: Profile) -> str:
        assert isinstance(profile, profiles.Weapon)
        if Weapon(id="", profile=profile).takes_magazines:
            return "Spare magazines"
        if profile.is_thrown:
            return "Spares"
        return "Reloads" if profile.reload.kind in ("magazine", "loose") else ""

    def repair_item(self, item: Item) -> None:
        if isinstance(item, Weapon):
            item.jammed = False

    def resupply_weapon(self, weapon: Item) -> None:
        assert isinstance(weapon, Weapon)
        if weapon.reload_progress and weapon.spares:
            weapon.spares.pop()  # reinsert the ejected magazine
        weapon.loaded, weapon.reload_progress = weapon.capacity, 0
        weapon.spares = [weapon.capacity] * len(weapon.spares)

    def build_view(self, house_rules: D100HouseRules) -> SheetView:
        encumbrance = self.get_encumbrance(house_rules)
        warning = "Overloaded" if self.can_sprint(house_rules) else "Overloaded: cannot sprint"
        insanity = (f"Insanity {self.insanity}",) if self.insanity else ()
        wounds = self._get_unhealed_wounds()  # a stored sheet can list wounds that have healed
        thrown_ammo = {weapon.ammo.casefold() for weapon in self.weapons if weapon.profile.is_thrown}
        return SheetView(
            health=Gauge(self.health, self.max_health, "Wounds"),
            characteristics=(
                ("BS", self.bs),
                ("WS", self.weapon_skill),
                ("Strength", self.strength),
                ("Initiative", self.initiative),
                ("Nerve", self.nerve),
                ("Willpower", self.willpower),
                ("Main arm", self.get_arm_strength(house_rules, is_off_hand=False)),
                ("Off arm", self.get_arm_strength(house_rules, is_off_hand=True)),
            ),
            traits=(*self.abilities, *insanity),
            weapons=tuple(map(self._build_weapon_view, self.weapons)),
            armour=tuple(map(_build_item_view, self.armour)),
            gear=tuple(map(_build_item_view, self.gear)),
            loose_rounds=self.list_loose_rounds(thrown_ammo),
            load=encumbrance,
            load_warning=warning if encumbrance.value > encumbrance.maximum else "",
            body=tuple(
                HitLocationView(location, self.get_armour_at(location), wounds.get(location, 0))
                for location in HIT_LOCATIONS
            ),
            conditions=self.conditions,
            notes=self.notes,
        )

    def _build_weapon_view(self, weapon: Weapon) -> ItemView:
        statuses = {
            "off hand": weapon.id in self.held_weapon_ids[1:],
            "jammed": weapon.jammed,
            f"reloading {weapon.reload_progress}/{weapon.profile.reload.amount}": weapon.reload_progress,
        }
        spares = []
        if weapon.spares:
            spares.append("Magazines: " + ", ".join(map(str, sorted(weapon.spares, reverse=True))))
        gauge = Gauge(weapon.loaded, weapon.capacity, f"{weapon.loaded}/{weapon.capacity}")
        loose_count = self.count_loose_rounds(weapon.ammo)
        if weapon.profile.is_thrown:
            total_count = weapon.loaded + loose_count
            gauge = Gauge(total_count, max(total_count, 1), f"{total_count} left")
        elif loose_count:
            spares.append(f"{loose_count} loose")
        return ItemView(
            weapon.id,
            "weapon",
            weapon.name,
            format_summary("d100", "weapon", weapon.profile),
            tuple(status for status, is_active in statuses.items() if is_active),
            weapon.id in self.held_weapon_ids,
            None if weapon.recharges or weapon.profile.is_melee else gauge,
            " · ".join(spares),
        )


def _build_item_view(item: Item) -> ItemView:
    return ItemView(item.id, item.kind, item.name, format_summary("d100", item.kind, item.profile))
