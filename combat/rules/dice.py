"""Dice sources: the only difference between server rolls, manual rolls, tests and simulation."""

import re
from collections.abc import Callable
from random import Random
from typing import Protocol

from msgspec import Struct

from combat.rules.exceptions import IllegalCommandError
from combat.rules.formatting import format_count


class DiceRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """A request for `count` dice. Up to `remaining_dice_count` more of the same kind may follow."""

    purpose: str
    label: str
    combatant_id: str
    count: int
    sides: int
    remaining_dice_count: int = 0


class Roll(Struct, forbid_unknown_fields=True):
    faces: list[int]
    sides: int
    is_manual: bool = False


class DiceSource(Protocol):
    def roll(self, request: DiceRequest) -> Roll: ...


class RandomDiceSource:
    def __init__(self, generator: Random) -> None:
        self.generator = generator

    def roll(self, request: DiceRequest) -> Roll:
        sides, randrange = request.sides, self.generator.randrange
        return Roll([randrange(sides) + 1 for _ in range(request.count)], sides)


class ConstantDiceSource:
    """Returns `face` for every die."""

    def __init__(self, face: int) -> None:
        self.face = face

    def roll(self, request: DiceRequest) -> Roll:
        return Roll([self.face] * request.count, request.sides)


class Die(Struct, frozen=True, array_like=True):
    purpose: str
    sides: int
    face: int
    is_manual: bool


class ManualRollRequired(Exception):
    """Raised when `request` needs manual dice. Resolve the command again once they are entered."""

    def __init__(self, request: DiceRequest) -> None:
        self.request = request


class ReplayDiceSource:
    """Replays `dice`, then raises `ManualRollRequired` if `is_manual(request)`, or else uses `fallback`.

    Fallback rolls are appended to `dice`, so a resumed command does not roll them again.
    """

    def __init__(
        self, dice: list[Die], fallback: DiceSource, is_manual: Callable[[DiceRequest], bool]
    ) -> None:
        self.dice = list(dice)
        self.unused_dice = list(dice)
        self.fallback = fallback
        self.is_manual = is_manual

    def roll(self, request: DiceRequest) -> Roll:
        kind = request.purpose, request.sides
        consumed = [die for die in self.unused_dice if (die.purpose, die.sides) == kind][: request.count]
        for die in consumed:
            self.unused_dice.remove(die)
        if missing_count := request.count - len(consumed):
            remaining_request = DiceRequest(
                request.purpose,
                request.label,
                request.combatant_id,
                missing_count,
                request.sides,
                request.remaining_dice_count,
            )
            if self.is_manual(remaining_request):
                raise ManualRollRequired(remaining_request)
            rolled = [Die(*kind, face, False) for face in self.fallback.roll(remaining_request).faces]
            self.dice += rolled
            consumed += rolled
        return Roll([die.face for die in consumed], request.sides, any(die.is_manual for die in consumed))


def parse_faces(text: str, request: DiceRequest) -> list[Die]:
    """Parse manually entered faces. Leading zeros are allowed; `00` is 100 on a D100 and `0` is 10 on a
    D10.
    """
    tokens = re.findall(r"[^\s,;+]+", text)
    maximum = request.count + request.remaining_dice_count
    if not request.count <= len(tokens) <= maximum:
        expected = (
            format_count(maximum, "number")
            if maximum == request.count
            else f"{request.count} to {maximum} numbers"
        )
        raise IllegalCommandError(f"Type {expected}, one for each D{request.sides}; received {len(tokens)}.")
    return [Die(request.purpose, request.sides, _parse_face(token, request.sides), True) for token in tokens]


def _parse_face(token: str, sides: int) -> int:
    if (token, sides) in {("00", 100), ("0", 10)}:
        return sides
    if not (token.isdecimal() and len(token) <= 4 and 1 <= int(token) <= sides):
        raise IllegalCommandError(f"“{token[:12]}” is not a face of a D{sides}: type 1 to {sides}.")
    return int(token)
