"""View models of an attack's odds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from combat.exceptions import UserError
from combat.rules.commands.base import Command
from combat.rules.odds import Odds
from combat.rules.state import EncounterState

MAX_BARS = 20
BAR_WIDTH, HISTOGRAM_HEIGHT = 6, 30
NEGLIGIBLE_PROBABILITY = 0.001


@dataclass(frozen=True, slots=True)
class Histogram:
    """SVG paths of a bar chart. The first bar has its own path, so that it can be styled separately."""

    first_bar_path: str
    other_bars_path: str
    width: int
    height: int = HISTOGRAM_HEIGHT

    @classmethod
    def from_amounts(cls, amounts: Sequence[float]) -> Histogram:
        maximum = max(amounts, default=0) or 1
        first_path, *other_paths = (
            f"M{index * BAR_WIDTH} {HISTOGRAM_HEIGHT}v-{math.ceil(HISTOGRAM_HEIGHT * amount / maximum)}"
            f"h{BAR_WIDTH - 1}V{HISTOGRAM_HEIGHT}"
            for index, amount in enumerate(amounts or [0])
        )
        return cls(first_path, "".join(other_paths), len(amounts) * BAR_WIDTH)


@dataclass(frozen=True, slots=True)
class OddsView:
    odds: Odds
    histogram: Histogram
    no_damage_probability: float
    damage_90th_percentile: int
    max_damage: int  # the upper bound of the histogram

    @property
    def caveats(self) -> str:
        odds = self.odds
        friendly_damage_text = f"{odds.friendly_damage:.1f} to their own side" if odds.friendly_damage else ""
        qualifiers = ("estimate" if odds.is_estimate else "", "before armour" if odds.before_armour else "")
        return ", ".join(filter(None, (*qualifiers, odds.assumption, friendly_damage_text)))


def build_odds_view(state: EncounterState, command: Command | None) -> OddsView | None:
    """Return None if `command` is invalid or has no odds. `state` must be the one visible to the viewer."""
    if command is None:
        return None
    try:
        command.validate(state)
    except UserError:
        return None
    if (odds := command.compute_odds(state)) is None:
        return None
    last_index = max(1, _find_quantile_index(odds.damage, 1 - NEGLIGIBLE_PROBABILITY))
    bin_size = math.ceil(last_index / MAX_BARS)
    bars = [
        odds.damage[0],
        *(sum(odds.damage[index : index + bin_size]) for index in range(1, last_index + 1, bin_size)),
    ]
    return OddsView(
        odds,
        Histogram.from_amounts(bars),
        bars[0],
        _find_quantile_index(odds.damage, 0.9) * odds.step,
        last_index * odds.step,
    )


def _find_quantile_index(probabilities: Sequence[float], quantile: float) -> int:
    cumulative = 0.0
    for amount, probability in enumerate(probabilities):
        cumulative += probability
        if cumulative >= quantile:
            return amount
    return len(probabilities) - 1
