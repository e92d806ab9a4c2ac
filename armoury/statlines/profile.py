"""The item kinds, and the base class of all item profiles."""

from typing import Literal

from msgspec import Struct

Kind = Literal["weapon", "armour", "ammunition", "gear"]


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    notes: str = ""
