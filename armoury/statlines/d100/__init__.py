"""Percentile (D100) statlines."""

from armoury.statlines.d100.columns import SYSTEM
from armoury.statlines.d100.profiles import Ammunition, Armour, Burst, Capacity, Gear, Modes, Reload, Weapon

__all__ = ["SYSTEM", "Ammunition", "Armour", "Burst", "Capacity", "Gear", "Modes", "Reload", "Weapon"]
