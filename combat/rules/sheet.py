"""Character sheets and items, which persist between encounters.

Fields with a `title` are editable; forms are generated from their annotations.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from msgspec import Meta, Struct

from armoury.statlines.profile import Kind, Profile
from combat.rules.sheet_view import SheetView

MAX_HEALTH = 9999
MAX_ROUNDS = 99_999
MAX_SPARES = 50
MAX_ITEMS = 100
HEALTH_LABELS = ("out of action", "badly wounded", "wounded", "hurt", "unhurt")


class Item(Struct, kw_only=True, forbid_unknown_fields=True):
    """An issued copy of an armoury profile. `source_uid` identifies the original."""

    kind: ClassVar[Kind]

    id: str
    profile: Profile
    source_uid: str = ""

    @property
    def name(self) -> str:
        return self.profile.name

    def clamp_to_profile(self) -> None:
        """Clamp the item's state to the limits of its current `profile`."""


class LoadedWeapon(Item, kw_only=True):
    """A weapon in a system that counts rounds."""

    kind = "weapon"
    loaded: int = 0
    spares: list[int] = []  # the rounds in each magazine, speed-loader or belt
    jammed: bool = False
    last_refilled_rounds: int | None = None  # identifies a spare; those with equal counts are interchangeable

    @property
    def capacity(self) -> int:
        raise NotImplementedError

    @property
    def ammo(self) -> str:
        raise NotImplementedError

    @property
    def total_rounds(self) -> int:
        return self.loaded + sum(self.spares)

    def list_refillable_spares(self) -> list[int]:
        """Return the distinct round counts below capacity: the spare refilled last, then ascending."""
        return sorted(
            {rounds for rounds in self.spares if rounds < self.capacity},
            key=lambda rounds: (rounds != self.last_refilled_rounds, rounds),
        )

    def refill_spare(self, spare_rounds: int, added_rounds: int) -> None:
        """Add `added_rounds` to a spare that holds `spare_rounds`."""
        self.last_refilled_rounds = spare_rounds + added_rounds
        self.spares[self.spares.index(spare_rounds)] = self.last_refilled_rounds

    def insert_spare(self, spare_rounds: int) -> None:
        """Move a spare that holds `spare_rounds` into the weapon, which must have no magazine."""
        self.spares.remove(spare_rounds)
        self.loaded = spare_rounds
        if self.last_refilled_rounds not in self.spares:
            self.last_refilled_rounds = None

    def clamp_to_profile(self) -> None:
        self.loaded = min(self.loaded, self.capacity)
        self.spares = [min(rounds, self.capacity) for rounds in self.spares]


# Declared covariant, which PEP 695 would not infer, so that shared code accepts any system's sheet.
WeaponT_co = TypeVar("WeaponT_co", bound=Item, default=Item, covariant=True)
HouseRulesT = TypeVar("HouseRulesT", default=Any)


class Sheet(Struct, Generic[WeaponT_co, HouseRulesT], kw_only=True, forbid_unknown_fields=True):
    health: Annotated[int, Meta(title="Health now", ge=0, le=MAX_HEALTH)] = 10
    max_health: Annotated[int, Meta(title="Full health", ge=1, le=MAX_HEALTH)] = 10
    conditions: Annotated[str, Meta(title="Conditions", max_length=200)] = ""
    notes: Annotated[
        str,
        Meta(title="Notes", description="GMs and this character’s player can read these.", max_length=5000),
    ] = ""
    # Excluded from `SheetView`, which players receive.
    gm_notes: Annotated[
        str, Meta(title="GM’s notes", description="Only GMs can read these.", max_length=5000)
    ] = ""
    weapons: list[WeaponT_co] = []
    armour: Sequence[Item] = []
    gear: Sequence[Item] = []
    held_weapon_ids: list[str] = []  # ids of the weapons held, main hand first
    loose_rounds: dict[str, int] = {}
    resupply_rounds: dict[str, int] = {}  # the values to which a resupply resets `loose_rounds`

    def build_view(self, house_rules: HouseRulesT) -> SheetView:
        raise NotImplementedError

    def add_item(self, profile: Profile, source_uid: str, quantity: int, house_rules: HouseRulesT) -> None:
        """Add a weapon with `quantity` reloads, or `quantity` units of another kind of item."""
        raise NotImplementedError

    @classmethod
    def get_quantity_label(cls, profile: Profile) -> str:
        """Return what `quantity` counts for the weapon `profile`, or "" if `add_item` ignores it."""
        return ""

    def repair_item(self, item: Item) -> None:
        """Clear the jam or damage of `item`, if the system tracks them."""

    def resupply_weapon(self, weapon: Item) -> None:
        """Refill `weapon` and its spares, if the system tracks ammunition."""

    def set_health(self, health: int) -> None:
        self.health = min(health, self.max_health)

    def build_redacted_copy(self) -> Self:
        """Return a default sheet whose health is `health_quarters` out of 4."""
        return type(self)(health=self.health_quarters, max_health=4)

    @property
    def health_quarters(self) -> int:
        """Health on a scale of 0 to 4, rounded up. Only full health gives 4."""
        return 4 if self.health == self.max_health else min(3, math.ceil(4 * self.health / self.max_health))

    @property
    def health_label(self) -> str:
        return HEALTH_LABELS[self.health_quarters]

    @property
    def held_weapons(self) -> list[WeaponT_co]:
        """The weapons in hand, the main hand's first."""
        return [weapon for key in self.held_weapon_ids for weapon in self.weapons if weapon.id == key]

    def iter_items(self) -> Iterator[Item]:
        return chain(self.weapons, self.armour, self.gear)

    def generate_item_id(self) -> str:
        taken = {item.id for item in self.iter_items()}
        return next(name for number in count(1) if (name := f"i{number}") not in taken)

    def list_loose_rounds(self, excluded_ammo: set[str]) -> tuple[tuple[str, int], ...]:
        """Return sorted (ammo, count) pairs, without those whose casefolded ammo is in `excluded_ammo`."""
        return tuple(
            sorted(item for item in self.loose_rounds.items() if item[0].casefold() not in excluded_ammo)
        )

    def count_loose_rounds(self, ammo: str) -> int:
        return self.loose_rounds.get(self._get_ammo_key(ammo), 0)

    def set_loose_rounds(self, ammo: str, rounds: int) -> None:
        key = self._get_ammo_key(ammo)
        self.loose_rounds[key] = min(rounds, MAX_ROUNDS)
        self.resupply_rounds[key] = max(self.loose_rounds[key], self.resupply_rounds.get(key, 0))

    def take_loose_rounds(self, ammo: str, requested_count: int) -> int:
        taken = min(requested_count, self.count_loose_rounds(ammo))
        if taken:
            self.loose_rounds[self._get_ammo_key(ammo)] -= taken
        return taken

    def _get_ammo_key(self, ammo: str) -> str:
        return next((key for key in self.loose_rounds if key.casefold() == ammo.casefold()), ammo)
