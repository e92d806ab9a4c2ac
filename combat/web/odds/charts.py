"""SVG geometry of a step chart of odds against range."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from combat.analysis.range_bands import RangeBand
from combat.rules.odds import Odds

LEFT, RIGHT, TOP, BOTTOM = 40, 344, 10, 160  # plot area within the 360 by 200 viewBox


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    paths: list[str]  # SVG path data, one per weapon
    x_ticks: list[tuple[int, str]]  # the coordinate and label of each tick
    y_ticks: list[tuple[int, str]]


def build_chart(
    title: str,
    band_lists: Sequence[list[RangeBand]],
    get_value: Callable[[Odds], float],
    unit: str = "",
    min_y_limit: int = 1,
) -> Chart:
    """Build one series per band list. The y axis extends to at least `min_y_limit`."""
    bands = [band for weapon_bands in band_lists for band in weapon_bands]
    x_tick_values = _compute_ticks(max((band.end for band in bands), default=1))
    y_tick_values = _compute_ticks(max([min_y_limit, *(get_value(band.odds) for band in bands)]))

    def scale_x(distance: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * distance / x_tick_values[-1])

    def scale_y(amount: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * amount / y_tick_values[-1])

    def build_path(weapon_bands: list[RangeBand]) -> str:
        if not weapon_bands:
            return ""
        segments = "".join(f"V{scale_y(get_value(band.odds))}H{scale_x(band.end)}" for band in weapon_bands)
        return (
            f"M{scale_x(weapon_bands[0].start)} {scale_y(get_value(weapon_bands[0].odds))}{segments}V{BOTTOM}"
        )

    return Chart(
        title,
        [build_path(weapon_bands) for weapon_bands in band_lists],
        [(scale_x(tick), f"{tick:g}") for tick in x_tick_values],
        [(scale_y(tick), f"{tick:g}{unit}") for tick in y_tick_values],
    )


def _compute_ticks(maximum: float) -> list[float]:
    """Return evenly spaced round values from 0 to the first that is at least `maximum`."""
    maximum = max(maximum, 1)
    power = 10 ** math.floor(math.log10(maximum / 5))
    step = next(power * multiplier for multiplier in (1, 2, 5, 10) if power * multiplier * 5 >= maximum)
    return [step * index for index in range(math.ceil(maximum / step) + 1)]
