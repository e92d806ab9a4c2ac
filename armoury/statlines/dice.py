"""Dice notation: `2D6`, `D3+1`, or a flat `5`."""

from functools import lru_cache

from msgspec import Struct

from armoury.statlines.values import ParseError, fold_text, parse_integer, require_match

MAX_DICE = 100
MAX_SIDES = 1000
MAX_BONUS = 1000


class Dice(Struct, frozen=True, forbid_unknown_fields=True):
    count: int = 0
    sides: int = 0
    bonus: int = 0

    @property
    def maximum(self) -> int:
        return self.count * self.sides + self.bonus

    @property
    def mean(self) -> float:
        return self.count * (self.sides + 1) / 2 + self.bonus

    def __str__(self) -> str:
        if not self.count:
            return str(self.bonus)
        return f"{self.count if self.count > 1 else ''}D{self.sides}{f'{self.bonus:+}' if self.bonus else ''}"


@lru_cache(maxsize=256)  # an import parses each cell twice, and most cells repeat
def parse_dice(text: str) -> Dice:
    if "d" not in fold_text(text):
        return Dice(bonus=parse_integer(text, 0, MAX_BONUS))
    count, sides, sign, bonus = require_match(
        r"([0-9]{1,9})? ?d ?([0-9]{1,9})(?: ?([+-]) ?([0-9]{1,9}))?", text
    ).groups()
    dice = Dice(int(count or 1), int(sides), int(sign + bonus) if bonus else 0)
    if not (1 <= dice.count <= MAX_DICE and 1 <= dice.sides <= MAX_SIDES and abs(dice.bonus) <= MAX_BONUS):
        raise ParseError(
            f"Use 1 to {MAX_DICE} dice of 1 to {MAX_SIDES:,} sides, plus or minus at most {MAX_BONUS:,}."
        )
    return dice
