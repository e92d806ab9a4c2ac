"""Read the rates of fire of related games."""

import re
from functools import lru_cache
from typing import NamedTuple

from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import fold_text, is_empty

MAX_SEMI_AUTO_SHOTS = 4  # a higher rate is full auto
MAX_SHOTS = 100  # a higher rate is in rounds a minute
DEFAULT_SEMI_AUTO_SHOTS = 3
DEFAULT_FULL_AUTO_SHOTS = 10

RATE_SYNONYMS = (
    "Modes,Fire mode,Fire modes,Firing mode,Firing modes,RoF,Rate of fire,Fire rate,Rate,Uses per round,"
    "Uses per round normal,Attacks per round,Attacks,Shots per round"
)
# JSON and some tables keep each mode in its own column.
MODE_HEADINGS = {
    heading: ",".join(f"{prefix} {name}" for name in names for prefix in ("", "RoF", "Rate of fire"))
    for heading, names in {
        "Single shot": ("single",),
        "Semi-auto": ("semi", "semi auto", "burst"),
        "Full auto": ("full", "full auto", "auto"),
    }.items()
}

_TOKEN = re.compile(
    r"(?:(?P<burst>[2-9])[ -]?(?:rb|round burst|b)|(?:b|burst) ?(?P<sized_burst>[2-9]|[1-9][0-9])"
    r"|(?:fa?|a|auto) ?(?P<sized_full>[2-9]|[1-9][0-9])|(?P<number>[0-9]{1,4})(?: ?rpm)?"
    r"|(?P<single>s|ss|sa|single(?:[ -]?shot)?|semi(?:[ -]?auto(?:matic)?)?|bolt(?:[ -]action)?|pump|lever)"
    r"|(?P<semi>bf|b|burst(?: fire)?)|(?P<full>fa|a|f|(?:full?y?[ -]?)?auto(?:matic|[ -]?fire)?|full)"
    r"|or|and|-)(?![0-9a-z])[ ,;/|()]*"
)


class RateOfFire(NamedTuple):
    single: bool
    semi: int  # shots in a burst; 0 if it lacks the mode
    full: int


@lru_cache(maxsize=256)
def parse_rate_of_fire(text: str) -> RateOfFire | None:
    text = re.sub(r"(?<=[0-9])[.,]0+$", "", fold_text(text))
    if match := re.fullmatch(r"(s|1|-+|0) ?/ ?(?:([0-9]{1,3})|-+) ?/ ?(?:([0-9]{1,3})|-+)", text):
        rate = RateOfFire(match[1] in "s1", int(match[2] or 0), int(match[3] or 0))
        return rate if any(rate) else None
    if re.fullmatch(r"1 ?/ ?[2-6]|0?\.[0-9]+|½|0", text):  # one shot every few rounds
        return RateOfFire(single=True, semi=0, full=0)
    if re.search(r"[0-9]{4}[-/]|[-/][0-9]{4}", text):  # a date
        return None
    text = re.sub(r"(?<=[0-9]) ?\( ?[x×] ?([2-4])\)$", r" (\1)", text)  # 1(x2): both barrels
    tokens = list(_TOKEN.finditer(text))
    if "".join(token[0] for token in tokens) != text:
        return None
    kinds = {token.lastgroup for token in tokens} - {None}
    numbers = [
        int(token["burst"] or token["number"]) for token in tokens if token["burst"] or token["number"]
    ]
    semi = max((shots for shots in numbers if 1 < shots <= MAX_SEMI_AUTO_SHOTS), default=0)
    full = max((shots for shots in numbers if MAX_SEMI_AUTO_SHOTS < shots <= MAX_SHOTS), default=0)
    has_full_auto = "full" in kinds or max(numbers, default=0) > MAX_SHOTS
    rate = RateOfFire(
        bool(kinds & {"single", "number", "burst"}),
        max((int(token["sized_burst"] or 0) for token in tokens), default=0)
        or semi
        or DEFAULT_SEMI_AUTO_SHOTS * ("semi" in kinds),
        max((int(token["sized_full"] or 0) for token in tokens), default=0)
        or full
        or DEFAULT_FULL_AUTO_SHOTS * has_full_auto,
    )
    return rate if any(rate) else None


def merge_mode_columns(row: RowConverter, column: str) -> None:
    """Join the `MODE_HEADINGS` cells into `column`, in the notation S/2/10."""
    if row.has_value(column) or not MODE_HEADINGS.keys() & row.cells.keys():
        return
    parts = []
    for heading, default in zip(
        MODE_HEADINGS, ("S", DEFAULT_SEMI_AUTO_SHOTS, DEFAULT_FULL_AUTO_SHOTS), strict=True
    ):
        text = fold_text(row.cells.pop(heading, "s" if default == "S" else ""))
        if is_empty(text) or text in ("0", "false", "no"):
            parts.append("-")
        else:
            parts.append(str(default) if text in ("true", "yes", "x", "s") else text)
    if set(parts) != {"-"}:
        row.cells[column] = "/".join(parts)
