"""Read the starter items from each system's `starter` directory of CSV files."""

import csv
import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from armoury import statlines
from armoury.statlines import Kind, Profile


class StarterItem(NamedTuple):
    kind: Kind
    uid: str
    profile: Profile


@cache
def load_starter_items(system: str) -> Mapping[str, StarterItem]:
    items = {}
    for kind, layout in statlines.SYSTEMS[system].layouts.items():
        table = files("armoury.statlines") / system / "starter" / f"{kind}.csv"
        if not table.is_file():
            continue
        for cells in csv.DictReader(table.read_text(encoding="utf-8").splitlines()):
            profile = layout.parse_cells(cells)
            uid = hashlib.sha256(f"{system}/{kind}/{profile.name}".encode()).hexdigest()[:16]
            items[profile.name] = StarterItem(kind, uid, profile)
    return items
