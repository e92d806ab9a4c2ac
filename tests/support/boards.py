import math

from combat.rules.board import MAX_POINTS, Point


def build_closed_wall():
    """Return `MAX_POINTS` points: three quarters of a circle, closed by a chord that a door fits on."""
    angles = (math.pi * (0.75 + 1.5 * index / (MAX_POINTS - 2)) for index in range(MAX_POINTS - 1))
    arc = [
        Point(round(50 + 40 * math.cos(angle), 2), round(50 + 40 * math.sin(angle), 2)) for angle in angles
    ]
    return (*arc, arc[0])


def build_door_on_closed_wall():
    y = build_closed_wall()[0].y
    return Point(49, y), Point(51, y)
