"""Shortest paths on a map's grid, avoiding walls and closed doors."""

import heapq
import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from combat.rules.board import Board, Point
from combat.rules.geometry import terrain
from combat.rules.geometry.measurement import interpolate_point, measure_distance

MAX_SQUARES = 5000
SEARCH_CACHE_SIZE = 512
NEIGHBOR_OFFSETS = [(column_offset, row_offset) for column_offset in (0, -1, 1) for row_offset in (0, -1, 1)]


class Pathfinder:
    def __init__(self, board: Board) -> None:
        self.terrain = terrain.get_terrain(board)
        # An odd scale keeps square centers off the grid lines, where walls usually lie.
        scale = math.ceil(math.sqrt(board.width * board.height / MAX_SQUARES) / board.grid) | 1
        self.square_size = board.grid * scale
        self.columns, self.rows = (
            min(MAX_SQUARES, max(1, int(extent / self.square_size))) for extent in (board.width, board.height)
        )
        self.get_center = cache(self._compute_center)
        self.list_edges = cache(self._compute_edges)
        self._get_search = lru_cache(SEARCH_CACHE_SIZE)(lambda goal: _DijkstraSearch(self, goal))

    def find_path(
        self, start: Point, goal: Point, max_distance: float, is_destination: Callable[[Point], bool]
    ) -> list[Point]:
        """Return the shortest path, cut at `max_distance` or the first `is_destination` point. Empty if
        none.
        """
        first, last = self._find_square(start), self._find_square(goal)
        if first is None or last is None:
            return []
        squares = [self.get_center(square) for square in self._get_search(last).iter_path_from(first)]
        if len(squares) > 1 and self.terrain.is_clear(start, squares[1]):
            del squares[0]
        path: list[Point] = []
        for point in squares:
            origin = path[-1] if path else start
            segment_length = math.hypot(point.x - origin.x, point.y - origin.y)
            if segment_length > max_distance:
                return path or [
                    interpolate_point(
                        start, Point(point.x, point.y, start.z), 0.95 * max_distance / segment_length
                    )
                ]
            if segment_length:
                max_distance -= segment_length
                path.append(point)
                if is_destination(point):
                    break
        return path

    def _find_square(self, point: Point) -> int | None:
        column = min(int(point.x / self.square_size), self.columns - 1)
        row = min(int(point.y / self.square_size), self.rows - 1)
        return next(self._iter_reachable_squares(point, column, row), None)

    def _compute_center(self, square: int) -> Point:
        row, column = divmod(square, self.columns)
        return Point(round((column + 0.5) * self.square_size, 2), round((row + 0.5) * self.square_size, 2))

    def _compute_edges(self, square: int) -> list[tuple[int, float]]:
        origin, (row, column) = self.get_center(square), divmod(square, self.columns)
        others = (other for other in self._iter_reachable_squares(origin, column, row) if other != square)
        return [(other, measure_distance(origin, self.get_center(other))) for other in others]

    def _iter_reachable_squares(self, point: Point, column: int, row: int) -> Iterator[int]:
        for column_offset, row_offset in NEIGHBOR_OFFSETS:
            if 0 <= column + column_offset < self.columns and 0 <= row + row_offset < self.rows:
                square = (row + row_offset) * self.columns + column + column_offset
                if self.terrain.is_clear(point, self.get_center(square)):
                    yield square


class _DijkstraSearch:
    """Incremental Dijkstra search from `goal`, expanded only as far as queries require."""

    def __init__(self, pathfinder: Pathfinder, goal: int) -> None:
        self.pathfinder = pathfinder
        self.next_square: dict[int, int | None] = {}
        self.distances = {goal: 0.0}
        self.frontier: list[tuple[float, int, int | None]] = [(0, goal, None)]

    def iter_path_from(self, start: int) -> Iterator[int]:
        while start not in self.next_square and self.frontier:
            distance, square, previous = heapq.heappop(self.frontier)
            if square in self.next_square:
                continue
            self.next_square[square] = previous
            for other, step in self.pathfinder.list_edges(square):
                if distance + step < self.distances.get(other, math.inf):
                    self.distances[other] = distance + step
                    heapq.heappush(self.frontier, (distance + step, other, square))
        current: int | None = start if start in self.next_square else None
        while current is not None:
            yield current
            current = self.next_square[current]
