"""Battle map data. Coordinates are in the system's distance unit, with the origin at the top left."""

from functools import cached_property, lru_cache
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from armoury.statlines.dice import Dice

MAX_SHAPES = 2000
MAX_POINTS = 200
MAX_SCENERY_ITEMS = 50

Extent = Annotated[float, Meta(gt=0, le=100_000)]
ShapeKind = Literal["wall", "door", "cover", "smoke", "ground"]
Surface = Literal["floor", "planks", "road", "grass", "water", "roof"]
CoverGrade = Literal["", "light", "heavy", "fortified"]
COVER_GRADES: tuple[str, ...] = get_args(CoverGrade)


class Point(Struct, frozen=True, array_like=True, gc=False):
    x: float = 0
    y: float = 0
    z: float = 0


class Shape(Struct, frozen=True, omit_defaults=True, gc=False, forbid_unknown_fields=True):
    """A polyline through `points` (wall, door, cover) or the polygon they enclose (smoke, ground)."""

    kind: ShapeKind
    points: Annotated[tuple[Point, ...], Meta(min_length=2, max_length=MAX_POINTS)]
    grade: CoverGrade = ""
    modifier: Annotated[int, Meta(ge=-100, le=0)] = 0  # applied to attacks through smoke
    open: bool = False
    surface: Surface = "floor"  # texture of a ground shape; has no effect on the rules

    @property
    def is_area(self) -> bool:
        return self.kind in ("smoke", "ground")


class Explosion(Struct, frozen=True, forbid_unknown_fields=True):
    """The blast of scenery that is destroyed by damage."""

    radius: Extent
    damage: Dice


class SceneryItem(Struct, frozen=True, forbid_unknown_fields=True):
    """Scenery that is added to an encounter when the map is assigned."""

    name: Annotated[str, Meta(min_length=1, max_length=60)]
    position: Point
    health: Annotated[int, Meta(ge=1, le=9999)] = 10
    explosion: Explosion | None = None


class Board(Struct, frozen=True, cache_hash=True, dict=True, forbid_unknown_fields=True):
    width: Extent
    height: Extent
    grid: Extent  # side length of a grid square
    shapes: Annotated[tuple[Shape, ...], Meta(max_length=MAX_SHAPES)] = ()
    image_key: str = ""
    scenery: Annotated[tuple[SceneryItem, ...], Meta(max_length=MAX_SCENERY_ITEMS)] = ()

    def contains(self, point: Point) -> bool:
        return 0 <= point.x <= self.width and 0 <= point.y <= self.height

    @cached_property
    def interned(self) -> Board:
        """The canonical instance among equal boards, so that cache lookups compare by identity."""
        return _intern_board(self)


@lru_cache(64)
def _intern_board(board: Board) -> Board:
    return board


class MapOverlay(Struct, frozen=True):
    """A point, circle or polyline drawn over the map."""

    kind: Literal["zone", "area", "ring", "aim", "fire", "path", "blocked", "target", "chance"]
    points: tuple[Point, ...]
    radius: float = 0
    label: str = ""
