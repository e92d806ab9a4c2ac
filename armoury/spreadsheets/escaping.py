"""Detect exported cells that need escaping because import would otherwise reinterpret them.

The escape is a leading apostrophe in CSV, and `quotePrefix` in XLSX.
"""

import re

from armoury.spreadsheets.headings import HeadingMatcher
from armoury.statlines import SYSTEMS
from armoury.statlines.values import strip_to_alphanumeric

TOTAL_LABELS = ("total", "totals", "subtotal")
SCIENTIFIC_NUMBER = re.compile(r"-?[0-9](\.[0-9]+)?E\+0[0-9]")

_ERROR_VALUE = re.compile(r"\s*#(REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|###+)\s*$")
_FORMULA_PREFIXES = ("=", "+", "-", "@")
_HEADING_MATCHERS = [
    HeadingMatcher(layout) for system in SYSTEMS.values() for layout in system.layouts.values()
]


def is_corrupt(cell: str) -> bool:
    """Whether `cell` is a spreadsheet's error value or contains an undecodable character."""
    return "\ufffd" in cell or bool(_ERROR_VALUE.match(cell))


def needs_escape(cell: str, column_index: int) -> bool:
    """Leading apostrophes are ignored, so that removing one always reverses adding one."""
    text = cell.lstrip("'")
    if text.startswith(_FORMULA_PREFIXES) or SCIENTIFIC_NUMBER.fullmatch(text) or is_corrupt(text):
        return True
    # Unescaped, such a name would be parsed as a total row or a header.
    return column_index == 0 and (
        strip_to_alphanumeric(text) in TOTAL_LABELS
        or any(matcher.match_headings([text]) for matcher in _HEADING_MATCHERS)
    )
