"""Converts board coordinates to SVG user units, in which a square is `SQUARE_SIZE` wide."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from combat.rules.board import Board, MapOverlay, Point
from combat.rules.geometry.measurement import interpolate_point

SQUARE_SIZE = 40  # map.css and map.js assume this value
TOKEN_RADIUS = 24


@dataclass(frozen=True, slots=True)
class SvgFigure:
    """A `MapOverlay` in SVG coordinates. `anchor` is the position of `label`."""

    css_class: str
    outline: str
    anchor: str
    label: str = ""


@dataclass(frozen=True, slots=True)
class SvgOverlay:
    view_box: str
    figures: list[SvgFigure]


@dataclass(frozen=True, slots=True)
class Canvas:
    scale: float
    width: int
    height: int

    @classmethod
    def for_board(cls, board: Board) -> Canvas:
        scale = SQUARE_SIZE / board.grid
        return cls(scale, round(board.width * scale), round(board.height * scale))

    @property
    def view_box(self) -> str:
        return f"0 0 {self.width} {self.height}"

    def format_point(self, point: Point) -> str:
        return f"{round(point.x * self.scale)} {round(point.y * self.scale)}"

    def format_line(self, points: Sequence[Point], *, closed: bool = False) -> str:
        return f"M{' '.join(map(self.format_point, points))}{'Z' if closed else ''}"

    def format_circle(self, centre: Point, radius: float) -> str:
        svg_radius = round(radius * self.scale)
        arc, diameter = f"a{svg_radius} {svg_radius} 0 1 0", 2 * svg_radius
        return f"M{self.format_point(centre)}m{-svg_radius} 0{arc} {diameter} 0{arc} {-diameter} 0"

    def build_figures(self, overlays: Iterable[MapOverlay], css_class: str = "") -> list[SvgFigure]:
        return [self._build_figure(overlay, f"{overlay.kind} {css_class}".strip()) for overlay in overlays]

    def build_overlay(self, overlays: Iterable[MapOverlay]) -> SvgOverlay:
        return SvgOverlay(self.view_box, self.build_figures(overlays))

    def format_line_between_tokens(self, start: Point, end: Point) -> str:
        return self.format_line([self._get_line_endpoint(start, end), self._get_line_endpoint(end, start)])

    def _build_figure(self, overlay: MapOverlay, css_class: str) -> SvgFigure:
        start, end = overlay.points[0], overlay.points[-1]
        if overlay.radius:
            return SvgFigure(
                css_class,
                self.format_circle(end, overlay.radius),
                self.format_point(self._get_circle_label_position(end, overlay.radius)),
                overlay.label,
            )
        if len(overlay.points) == 1:
            return SvgFigure(css_class, "", self.format_point(end), overlay.label)
        if overlay.kind in ("fire", "aim"):
            return SvgFigure(
                css_class,
                self.format_line_between_tokens(start, end),
                self.format_point(interpolate_point(start, end, 0.5)),
                overlay.label,
            )
        return SvgFigure(css_class, self.format_line(overlay.points), self.format_point(end), overlay.label)

    def _get_line_endpoint(self, token: Point, other: Point) -> Point:
        """Return the point at which a line from `other` ends, so that it does not cover `token`."""
        svg_distance = math.hypot(token.x - other.x, token.y - other.y) * self.scale
        return interpolate_point(token, other, TOKEN_RADIUS / max(svg_distance, 3 * TOKEN_RADIUS))

    def _get_circle_label_position(self, centre: Point, radius: float) -> Point:
        """Return a point on the circle towards the map's centre, where it is most likely to be visible."""
        offset_x = math.copysign(0.94 * radius, self.width / 2 - centre.x * self.scale)
        offset_y = math.copysign(0.34 * radius, self.height / 2 - centre.y * self.scale)
        return Point(centre.x + offset_x, centre.y + offset_y)
