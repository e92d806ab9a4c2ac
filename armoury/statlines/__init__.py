"""Parse and format statlines. Each rule system is registered in `SYSTEMS`."""

from collections.abc import Mapping
from functools import lru_cache

from armoury.statlines.d6 import SYSTEM as D6_SYSTEM
from armoury.statlines.d100 import SYSTEM as D100_SYSTEM
from armoury.statlines.layout import CellError, Column, Layout, StatlineError, StatlineSystem
from armoury.statlines.profile import Kind, Profile

__all__ = [
    "SYSTEMS",
    "CellError",
    "Column",
    "Kind",
    "Layout",
    "Profile",
    "StatlineError",
    "StatlineSystem",
    "format_cells",
    "format_summary",
    "get_layout",
    "get_profile_type",
    "parse_statline",
]

SYSTEMS: dict[str, StatlineSystem] = {system.key: system for system in (D100_SYSTEM, D6_SYSTEM)}


def get_layout(system: str, kind: Kind) -> Layout:
    return SYSTEMS[system].layouts[kind]


def parse_statline(system: str, kind: Kind, cells: Mapping[str, str]) -> Profile:
    """Parse `cells`, keyed by heading. Raise `StatlineError` listing every invalid column."""
    return get_layout(system, kind).parse_cells(cells)


def format_cells(system: str, kind: Kind, profile: Profile) -> dict[str, str]:
    return get_layout(system, kind).format_cells(profile)


@lru_cache(512)  # called for each inventory item on every page render
def format_summary(system: str, kind: Kind, profile: Profile) -> str:
    return get_layout(system, kind).format_summary(profile)


def get_profile_type(system: str, kind: Kind) -> type[Profile]:
    return get_layout(system, kind).profile_type
