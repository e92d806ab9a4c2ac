"""Values that the curator substitutes for those of a table."""

from typing import Literal, NamedTuple

from armoury.spreadsheets.rows import Row
from armoury.statlines.values import fold_text, is_empty

SURPLUS_COLUMN = "+surplus"  # the cells beyond the last heading

# In order of precedence: one cell, every cell with one value, every row, every cell that has an error.
type Scope = Literal["cell", "value", "all", "invalid"]
SCOPES: tuple[Scope, ...] = ("cell", "value", "all", "invalid")


class CorrectionKey(NamedTuple):
    scope: Scope
    column: str  # a layout heading, `SURPLUS_COLUMN`, or the index of a column that goes into the notes
    selector: str = ""  # the row's id for the scope "cell", and the normalized value for "value"

    @classmethod
    def for_cell(cls, column: str, row: Row) -> CorrectionKey:
        return cls("cell", column, get_row_id(row))

    @classmethod
    def for_value(cls, column: str, value: str) -> CorrectionKey:
        return cls("value", column, "" if is_empty(value) else fold_text(value))


type Corrections = dict[CorrectionKey, str]


def get_row_id(row: Row) -> str:
    return f"{row.sheet}:{row.number}" if row.sheet else str(row.number)


def find_correction(corrections: Corrections, column: str, row: Row, value: str) -> str | None:
    """Return the replacement for `value`, ignoring the scope "invalid"."""
    keys = (
        CorrectionKey.for_cell(column, row),
        CorrectionKey.for_value(column, value),
        CorrectionKey("all", column),
    )
    return next((corrections[key] for key in keys if key in corrections), None)
