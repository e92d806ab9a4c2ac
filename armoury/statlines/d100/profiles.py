"""Percentile (D100) profiles. Distances are in yards."""

from typing import Literal

from msgspec import Struct

from armoury.statlines.dice import Dice
from armoury.statlines.profile import Profile


class Burst(Struct, frozen=True, forbid_unknown_fields=True):
    """Shots per action. `minimum` is None for a notation such as `Full auto (10)`."""

    minimum: int | None
    maximum: int


class Modes(Struct, frozen=True, forbid_unknown_fields=True):
    single: bool = False
    semi: Burst | None = None
    full: Burst | None = None

    def __str__(self) -> str:
        modes = ["Single"] if self.single else []
        if self.semi:
            minimum = "" if self.semi.minimum in (None, self.semi.maximum) else f"{self.semi.minimum}/"
            modes.append(f"Semi-auto ({minimum}{self.semi.maximum})")
        if self.full:
            minimum = "" if self.full.minimum is None else f"{self.full.minimum}/"
            modes.append(f"Full auto ({minimum}{self.full.maximum})")
        return ", ".join(modes)


class Capacity(Struct, frozen=True, forbid_unknown_fields=True):
    rounds: int
    internal: bool = False

    def __str__(self) -> str:
        return f"({self.rounds})" if self.internal else str(self.rounds)


NO_CAPACITY = Capacity(0, internal=True)


class Reload(Struct, frozen=True, forbid_unknown_fields=True):
    """`2` is a magazine, `(2)` loose rounds, `_2_` a recharge and `X` never."""

    kind: Literal["magazine", "loose", "recharge", "never"]
    amount: int = 0

    def __str__(self) -> str:
        return {"magazine": "{}", "loose": "({})", "recharge": "_{}_", "never": "X"}[self.kind].format(
            self.amount
        )


class Weapon(Profile, frozen=True, kw_only=True):
    """A melee or thrown weapon has `NO_CAPACITY` and is never reloaded. A melee weapon has no modes.

    Use `is_melee` and `is_thrown`: `type` is free text, so a firearm can also have the type Melee or Thrown.
    """

    type: str
    short: int
    medium: int
    long: int
    modes: Modes
    damage: Dice
    capacity: Capacity
    ammo: str
    reload: Reload
    encumbrance: int
    blast: int | None = None  # radius
    smoke: bool = False  # the blast does no damage and leaves smoke

    @property
    def is_melee(self) -> bool:
        return self.type == "Melee" and not self.has_capacity

    @property
    def is_thrown(self) -> bool:
        """Whether each attack spends the item itself."""
        return self.type == "Thrown" and not self.has_capacity

    @property
    def has_capacity(self) -> bool:
        return self.capacity.rounds > 0


class Armour(Profile, frozen=True, kw_only=True):
    head: int
    torso: int
    arms: int
    legs: int
    encumbrance: int


class Ammunition(Profile, frozen=True, kw_only=True):
    """Compatible with the weapons whose `ammo` equals `name`."""

    encumbrance: int = 0  # of each spare magazine, or of that many loose rounds


class Gear(Profile, frozen=True, kw_only=True):
    encumbrance: int = 0
