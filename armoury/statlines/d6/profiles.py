"""Pool (D6) profiles. Distances are in feet."""

from typing import Literal

from msgspec import Struct

from armoury.statlines.dice import Dice
from armoury.statlines.profile import Profile

Range = Literal["close", "near", "medium", "far", "distant"]
Feed = Literal["magazine", "revolver", "loose", "belt", "bow", "crossbow", "thrown"]
Grade = Literal["light", "medium", "heavy"]
Size = Literal["small", "normal", "large"]
Tag = Literal["1H", "2H", "Ranged", "SS", "SA", "FA", "AP", "Sm", "Lg", "Stun", "Heavy", "Recoil", "Suppress"]

_AFTER_RELOAD = ("Stun", "Heavy", "Recoil", "Suppress")


class Attributes(Struct, frozen=True, forbid_unknown_fields=True):
    """The Attributes column. `capacity` is the X of `Reload X`."""

    tags: tuple[Tag, ...] = ()
    capacity: int | None = None

    def __str__(self) -> str:
        leading = [tag for tag in self.tags if tag not in _AFTER_RELOAD]
        trailing = [tag for tag in self.tags if tag in _AFTER_RELOAD]
        return ", ".join([*leading, *([f"Reload {self.capacity}"] if self.capacity else []), *trailing])


class Weapon(Profile, frozen=True, kw_only=True):
    skill: str
    range: Range
    damage: Dice
    attributes: Attributes
    feed: Feed | None = None  # None only when it is not Ranged
    blast: int | None = None
    ammo: str = ""  # empty if no ammunition item is compatible
    smoke: bool = False  # the blast does no damage and leaves smoke


class Armour(Profile, frozen=True, kw_only=True):
    grade: Grade


class Ammunition(Profile, frozen=True, kw_only=True):
    """Compatible with the weapons whose `ammo` equals `name`."""


class Gear(Profile, frozen=True, kw_only=True):
    size: Size = "normal"
