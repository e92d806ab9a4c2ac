from collections.abc import Sequence

from combat.rules.board import Point


def format_count(amount: float, noun: str) -> str:
    return f"{amount:g} {noun}{'' if amount == 1 else 's'}"


def format_points(points: Sequence[Point]) -> str:
    return " ".join(f"{p.x:g},{p.y:g},{p.z:g}" if p.z else f"{p.x:g},{p.y:g}" for p in points)


def format_percent(chance: float) -> str:
    """Format `chance` as a percentage, using 0% and 100% only for exactly 0 and 1."""
    if 0 < chance < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= chance < 1 else f"{chance:.0%}"
