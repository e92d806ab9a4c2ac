"""Convert the ranges of an imported weapon row to three bands in yards."""

from armoury.statlines.distances import Distance, parse_distance, parse_distances
from armoury.statlines.foreign_cells import MELEE_RANGE_PATTERN, THROWING_RANGE_PATTERN
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import fold_text, is_empty

BANDS = ("Short", "Medium", "Long")
DEFAULT_RANGES = {
    "Thrown": (5, 10, 20),
    "Pistol": (10, 20, 40),
    "Basic": (20, 50, 100),
    "Heavy": (25, 75, 150),
}
NAMED_RANGE_YARDS = {
    "close": 5,
    "short": 10,
    "near": 10,
    "medium": 30,
    "long": 100,
    "far": 100,
    "very long": 200,
    "extreme": 300,
    "distant": 300,
}
MELEE_REACH_YARDS = 2


def has_melee_range(row: RowConverter) -> bool:
    """Whether the table has a range column, and this row's is empty or within reach."""
    if row.has_value(*BANDS) or not {"Range", *BANDS} & row.cells.keys():
        return False
    distance = parse_distance(row["Range"], "yards")
    return (
        is_empty(row["Range"])
        or bool(row.match_cell("Range", MELEE_RANGE_PATTERN))
        or bool(distance and distance.round_to_unit("yards") <= MELEE_REACH_YARDS)
    )


def clear_zero_ranges(row: RowConverter) -> None:
    """Empty the bands if all that are given, Long among them, are 0, as JSON has them for a melee weapon."""
    given_bands = [band for band in BANDS if row.has_value(band)]
    if (
        "Range" in row.cells
        and "Long" in given_bands
        and all(row.match_cell(band, "0") for band in given_bands)
    ):
        row.cells.update(dict.fromkeys(given_bands, ""))


def convert_ranges(row: RowConverter, weapon_type: str) -> None:
    if (
        row.has_value("Long")
        and not row.has_value("Short", "Medium")
        and parse_distance(row["Range"], "yards")
    ):
        row.cells["Range"] += f"/{row.cells.pop('Long')}"  # a normal range and a long range
    if not row.has_value(*BANDS) and row.has_value("Range"):
        _split_range(row)
    for column in (*BANDS, "Blast"):
        text = row[column]
        if (
            text
            and not text.isdecimal()
            and (distance := parse_distance(text, "yards"))
            and distance.unit != "yards"
        ):
            row.convert_cell(column, str(distance.round_to_unit("yards")), f"{distance.unit} into yards")
    if "Range" not in row.errors and any(is_empty(row[band]) for band in BANDS):
        _fill_missing_bands(row, weapon_type)


def _split_range(row: RowConverter) -> None:
    distances = parse_distances(row["Range"], "yards")
    if row.match_cell("Range", r"[0-3]?[0-9]/[0-3]?[0-9]/(19|20)[0-9][0-9]\D*"):
        row.add_error("Range", "Use separate Short, Medium and Long columns.", *BANDS)  # probably a date
    elif row.match_cell("Range", f"{THROWING_RANGE_PATTERN}|{MELEE_RANGE_PATTERN}"):
        return  # the type's default applies, and the cell goes into the notes
    elif yards := NAMED_RANGE_YARDS.get(fold_text(row["Range"])):
        _set_bands(
            row, [Distance(yards * factor, "yards") for factor in (0.5, 1, 2)], "a named range into yards"
        )
    elif len(distances) == len(BANDS):
        row.cells.update(zip(BANDS, (f"{amount:g} {unit}" for amount, unit in distances), strict=True))
        del row.cells["Range"]
    elif len(distances) == 1:
        amount, unit = distances[0]
        _set_bands(
            row, [Distance(amount * factor, unit) for factor in (0.5, 1, 2)], "one range R into R/2, R and 2R"
        )
    elif len(distances) == 2:
        half = Distance(distances[0].amount / 2, distances[0].unit)
        _set_bands(row, [half, *distances], "two ranges into Medium and Long, with Short at half of Medium")
    elif len(distances) == 4:
        _set_bands(row, distances[:3], "the first three of four ranges")
    else:
        row.add_error("Range", "Use three ranges such as 12/24/48, or one distance such as 30 m.", *BANDS)


def _set_bands(row: RowConverter, distances: list[Distance], reason: str) -> None:
    bands = [str(distance.round_to_unit("yards")) for distance in distances]
    units = "" if distances[-1].unit == "yards" else f", and {distances[-1].unit} into yards"
    row.convert_cell("Range", f"{'/'.join(bands)} yards", reason + units)
    row.cells.update(zip(BANDS, bands, strict=True))
    del row.cells["Range"]


def _fill_missing_bands(row: RowConverter, weapon_type: str) -> None:
    given = {
        index: distance.round_to_unit("yards")
        for index, band in enumerate(BANDS)
        if (distance := parse_distance(row[band], "yards"))
    }
    defaults = DEFAULT_RANGES.get(weapon_type, DEFAULT_RANGES["Basic"])
    for index, band in enumerate(BANDS):
        if not given:
            yards, reason = defaults[index], "the default range for its type"
        elif index == 1 and len(given) == 2 and index not in given:
            yards, reason = sum(given.values()) // 2, "halfway from Short to Long"
        else:
            nearest = min(given, key=lambda given_index: abs(given_index - index))
            yards, reason = (
                int(given[nearest] * 2.0 ** (index - nearest)),
                "each band is twice the one before",
            )
        row.set_default(band, str(yards), reason, is_conversion=True)
