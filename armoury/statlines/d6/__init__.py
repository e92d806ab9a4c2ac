"""Pool (D6) statlines."""

from armoury.statlines.d6.columns import SYSTEM
from armoury.statlines.d6.profiles import (
    Ammunition,
    Armour,
    Attributes,
    Feed,
    Gear,
    Grade,
    Range,
    Size,
    Tag,
    Weapon,
)

__all__ = [
    "SYSTEM",
    "Ammunition",
    "Armour",
    "Attributes",
    "Feed",
    "Gear",
    "Grade",
    "Range",
    "Size",
    "Tag",
    "Weapon",
]
