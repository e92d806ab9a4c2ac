"""Parsers for the Mode, Cap. and Reload columns of a Percentile statline."""

import re
from functools import lru_cache

from armoury.statlines.d100.profiles import Burst, Capacity, Modes, Reload
from armoury.statlines.values import INTEGER_PATTERN, ParseError, fold_text, parse_integer, require_match

MAX_BURST_SIZE = 100
MAX_CAPACITY = 10_000
MAX_RELOAD_AMOUNT = 100

FIREARM_HEADINGS = frozenset({"Short", "Medium", "Long", "Mode", "Cap.", "Reload"})
INAPPLICABLE_HEADINGS = {  # by weapon type
    "Melee": ("Short", "Medium", "Long", "Mode", "Cap.", "Ammo", "Reload", "Blast"),
    "Thrown": ("Cap.", "Ammo", "Reload"),
}

_SHOTS = r" ?[(\[:]? ?([0-9]{1,9})(?: ?(?:/|-|to) ?([0-9]{1,9}))? ?[)\]]?"
_MODE = re.compile(
    r"(?:(?P<single>single(?:[ -]?shot)?|ss)"
    rf"|(?:(?P<semi>semi(?:[ -]?auto(?:matic)?)?|sa)|(?:full?y?[ -]?)?auto(?:matic)?|full|fa){_SHOTS})"
    r"(?![0-9a-z])(?:[ .,;/|&+]|and |or )*"
)
# Spreadsheets parse (8) as accounting notation and save it as -8.
_BRACKETED = rf"[(\[] ?({INTEGER_PATTERN}) ?[)\]]|- ?({INTEGER_PATTERN})"
_RECHARGE = r"_+ ?([0-9]+) ?_+|recharges?:? ?\(?([0-9]+)\)?(?: rounds?)?|([0-9]+) ?\(recharge\)"


def _parse_burst(first: str, second: str | None, *, exact: bool) -> Burst:
    maximum = int(second or first)
    minimum = int(first) if second or exact else None
    if not 1 <= (2 if minimum is None else minimum) <= maximum <= MAX_BURST_SIZE:
        raise ParseError(f"A burst is up to {MAX_BURST_SIZE} shots, the smaller number first, such as (2/6).")
    return Burst(minimum, maximum)


@lru_cache(maxsize=256)  # an import parses each cell twice, and most cells repeat
def parse_modes(text: str) -> Modes:
    remaining_text = fold_text(text)
    single = False
    bursts: dict[bool, Burst] = {}
    while remaining_text:
        if not (mode := _MODE.match(remaining_text)):
            raise ParseError
        remaining_text = remaining_text[mode.end() :]
        is_semi = bool(mode["semi"])
        if mode["single"]:
            single = True
        elif is_semi in bursts:
            raise ParseError("Give each mode once; (2/6) means from 2 to 6 shots.")
        else:
            bursts[is_semi] = _parse_burst(mode[3], mode[4], exact=is_semi)
    return Modes(single, bursts.get(True), bursts.get(False))


def parse_capacity(text: str) -> Capacity:
    bracketed, negative, plain = require_match(
        rf"(?:{_BRACKETED}|({INTEGER_PATTERN}))(?: ?(?:rounds?|rds?|shots?))?", text
    ).groups()
    return Capacity(parse_integer(bracketed or negative or plain, 1, MAX_CAPACITY), internal=not plain)


def parse_reload(text: str) -> Reload:
    folded = fold_text(text)
    if folded in ("x", "×"):
        return Reload("never")
    if match := re.fullmatch(_BRACKETED, folded):
        return Reload("loose", parse_integer(match[1] or match[2], 1, MAX_RELOAD_AMOUNT))
    if match := re.fullmatch(_RECHARGE, folded):
        return Reload("recharge", parse_integer(match[1] or match[2] or match[3], 1, MAX_RELOAD_AMOUNT))
    return Reload(
        "magazine",
        parse_integer(require_match(rf"({INTEGER_PATTERN})(?: ?actions?)?", text)[1], 1, MAX_RELOAD_AMOUNT),
    )
