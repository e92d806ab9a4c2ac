"""System-independent view models of a sheet."""

from msgspec import Struct

from armoury.statlines.profile import Kind


class Gauge(Struct, frozen=True):
    value: int
    maximum: int
    text: str


class ItemView(Struct, frozen=True):
    id: str
    kind: Kind
    name: str
    statline: str
    statuses: tuple[str, ...] = ()
    is_held: bool = False
    ammunition: Gauge | None = None
    spares: str = ""
    attributes: tuple[tuple[str, str], ...] = ()  # (name, explanation) pairs for terms in `statline`


class HitLocationView(Struct, frozen=True):
    name: str
    armour: int
    wounds: int


class SheetView(Struct, frozen=True, kw_only=True):
    health: Gauge
    characteristics: tuple[tuple[str, int], ...]
    traits: tuple[str, ...] = ()
    weapons: tuple[ItemView, ...]
    armour: tuple[ItemView, ...] = ()
    gear: tuple[ItemView, ...]
    loose_rounds: tuple[tuple[str, int], ...] = ()
    load: Gauge
    load_warning: str = ""
    body: tuple[HitLocationView, ...] = ()
    conditions: str
    notes: str
