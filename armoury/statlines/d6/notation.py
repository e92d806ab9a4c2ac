"""Parsers for the Attributes column of a Pool statline."""

import re

from armoury.statlines.d6.profiles import Attributes, Tag
from armoury.statlines.values import (
    ParseError,
    fold_text,
    index_spellings,
    parse_integer,
    strip_to_alphanumeric,
)

MAX_CAPACITY = 10_000

# In the order in which they are printed.
TAGS: dict[Tag, str] = {
    "1H": "One-handed,1-handed",
    "2H": "Two-handed,2-handed",
    "Ranged": "",
    "SS": "Single-shot,Single",
    "SA": "Semi-auto,Semi-automatic",
    "FA": "Full-auto,Full automatic,Fully automatic",
    "AP": "Armour-piercing,Armor-piercing",
    "Sm": "Small",
    "Lg": "Large",
    "Stun": "",
    "Heavy": "",
    "Recoil": "",
    "Suppress": "",
}
FEEDS = {
    "magazine": "Mag,Clip,Box,Drum",
    "revolver": "Cylinder",
    "loose": "Loose rounds,Shotgun,Tube,Internal",
    "belt": "Belt-fed",
    "bow": "",
    "crossbow": "",
    "thrown": "Throw,Grenade",
}
ACCEPTED_ATTRIBUTES_TEXT = f"any of {', '.join(TAGS)} and Reload with a number"

_SPELLINGS = index_spellings(TAGS)
_RELOAD = re.compile(r"\b(?:reload|rld)[ :(-]*([0-9]{1,3}(?:,[0-9]{3})\b|[0-9]{1,9}\b)\)?")


def parse_attributes(text: str) -> Attributes:
    folded = fold_text(text)
    capacities = {parse_integer(rounds, 1, MAX_CAPACITY) for rounds in _RELOAD.findall(folded)}
    if len(capacities) > 1:
        raise ParseError("Give Reload once.")
    tokens = [
        token
        for part in re.split(r"[ ,;/|•·]", _RELOAD.sub(" ", folded))
        if (token := strip_to_alphanumeric(part))
    ]
    tags = set()
    while tokens:
        length = 2 if "".join(tokens[:2]) in _SPELLINGS else 1
        if not (tag := _SPELLINGS.get("".join(tokens[:length]))):
            raise ParseError(f"“{tokens[0][:30]}” is not an attribute. Use {ACCEPTED_ATTRIBUTES_TEXT}.")
        tags.add(tag)
        del tokens[:length]
    return Attributes(tuple(tag for tag in TAGS if tag in tags), min(capacities, default=None))
