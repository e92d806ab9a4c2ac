"""Conversions of imported weapon cells that both rule systems use."""

import re

from armoury.statlines.distances import UNITS, Distance, parse_distance
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import fold_text, is_empty, normalize_whitespace

MELEE_RANGE_PATTERN = r"melee|touch|engaged|reach|adjacent|contact|personal|self|0(?: ?[a-z]+)?"
THROWING_RANGE_PATTERN = r"throw(?:n|ing)?|(?:[0-9] ?[x×*] ?)?(?:sb|str|strength|body)(?:\b|x).*"
CATEGORY_LABEL_PATTERN = r"(?:weapon ?)?(?:class|category|skill|group|type)(?: (?:key|used|name|value))?"
QUALITY_LABEL_PATTERN = r"specials?(?: rules)?|qualities|traits|properties|tags"
# Searched in order, in a weapon's category and then in its name.
CATEGORY_PATTERNS = {
    "melee": r"melee|\bbrawl|unarmed|fighting|lightsaber|^mel$",
    "heavy": r"(?<!hand )cannon|launcher|rocket|missile|mortar|minigun|gunnery"
    r"|(?<!sub)(?<!sub[ -])machine ?gun"
    r"|artillery|\b[lhm]?mg\b|^hvy$|^heavy(?: ?weapons?)?$",
    "pistol": r"pistol|revolver|derringer|hand ?gun|hand cannon|sidearm|^p$|^hg$|ranged\W*light",
    "shotgun": r"shotgun|^sht$|^sg$",
    "bow": r"bow\b|archery",
    "rifle": r"rifle|carbine|musket|sub[ -]?machine|\bsmg\b|^rif$|^basic|long ?arm|ranged\W*heavy|gun\b",
    "thrown": r"throw(?!er)|grenade|\bbomb\b|molotov|dynamite|javelin|shuriken",
    "blade": r"sword|knife|dagger|axe\b|\bclub\b|\bmace\b|hammer|spear|staff\b|baton|blade"
    r"|machete|knuckle|whip\b|cutlass|sabre|rapier|katana|\bmaul\b|flail|truncheon",
}
MAX_REACH_YARDS = 3

_DAMAGE_RADIUS = re.compile(rf"([0-9][0-9.,]* ?(?:{'|'.join(UNITS.values())})) (?:radius|blast)")
_UNMARKED_TEXT = re.compile(r"[A-Za-z0-9 ,()/+-]*")  # faster than searching for marks
_FOOTNOTE_MARKS = re.compile(r"[†‡§¹²³⁰⁴-⁹]+|(?<=[0-9])[@#^]+$|\*++(?! ?[0-9])|\[\^?[a-z]\]|\[\^[0-9]+\]")
_CAPACITY = re.compile(
    r"([0-9]{1,4})(?: ?\+ ?1| ?(?:(?:/|or|,(?= )) ?[0-9]{1,4} ?)+|"
    r" ?[(\[].*|(?! ?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|k\b)) ?[a-z][a-z .-]*)"
)


def move_footnote_marks(row: RowConverter, *columns: str) -> None:
    for column in columns:
        text = row.cells.get(column, "")
        if not _UNMARKED_TEXT.fullmatch(text) and (marks := _FOOTNOTE_MARKS.findall(text)):
            value = normalize_whitespace(_FOOTNOTE_MARKS.sub(" ", text))
            row.add_note("Footnotes", f"{column} {''.join(marks)}")
            row.convert_cell(column, value or "-", "the footnote mark goes into the notes")


def infer_category(*texts: str) -> str | None:
    """Return the key of `CATEGORY_PATTERNS` for the first of `texts` that matches one."""
    for text in texts:
        for category, pattern in CATEGORY_PATTERNS.items():
            if re.search(pattern, fold_text(text)):
                return category
    return None


def infer_title_category(row: RowConverter) -> str | None:
    """Return the category of `row.title`, unless it lists several, as "Melee and ranged weapons" does."""
    if not row.title or re.search(r"\band\b|[&,]|ranged", fold_text(row.title)):
        return None
    return infer_category(re.sub(r"s\b", "", fold_text(row.title)))


def has_reach_range(row: RowConverter) -> bool:
    """Whether Range is a distance that, for a melee weapon, is its reach and not a throwing range."""
    distance = parse_distance(row["Range"], "yards")
    return bool(distance and distance.round_to_unit("yards") <= MAX_REACH_YARDS)


def search_qualities(row: RowConverter, pattern: str) -> re.Match[str] | None:
    """Search the folded qualities, whether in an unmapped column or in the Attributes cell."""
    texts = [*row.find_notes(QUALITY_LABEL_PATTERN), row.cells.get("Attributes", "")]
    return re.search(pattern, fold_text(", ".join(texts)))


def infer_blast(row: RowConverter, quality_pattern: str, source_unit: str, target_unit: str) -> None:
    """Fill Blast and Smoke from a radius in Damage, or from a quality such as `Blast (3)`.

    `quality_pattern` captures "blast" or "smoke", then the radius in `source_unit`.
    """
    if "Blast" in row.cells:
        return
    radius_match = _DAMAGE_RADIUS.search(fold_text(row.extra_notes.get("Damage note", "")))
    if radius_match and (radius := parse_distance(radius_match[1], source_unit)):
        reason = "from the radius in its damage"
    elif match := search_qualities(row, quality_pattern):
        if match[1] == "smoke":
            if not is_empty(row["Damage"]) and not row.match_cell("Damage", "0|special|none"):
                return
            row.cells["Damage"] = "0"
            row.set_default("Smoke", "Yes", "from its Smoke quality", is_conversion=True)
        radius, reason = Distance(int(match[2]), source_unit), f"from its quality, read in {source_unit}"
    else:
        return
    row.set_default("Blast", str(radius.round_to_unit(target_unit)), reason, is_conversion=True)


def convert_capacity(row: RowConverter, column: str) -> None:
    """Reduce `column` to a number of rounds, or empty it so that the default applies."""
    if column not in row.cells and (limit := search_qualities(row, r"limited ammo \(?([1-9][0-9]{0,2})\b")):
        row.set_default(column, limit[1], "from its Limited Ammo quality", is_conversion=True)
    if not row.has_value(column) and re.fullmatch("[0-9]{1,4}", fold_text(row.cells.get("Ammo", ""))):
        row.cells[column] = row["Ammo"]
        row.convert_cell("Ammo", "the capacity", "it is a number")
        del row.cells["Ammo"]
    if is_empty(text := fold_text(row.cells.get(column, ""))):
        return
    if re.fullmatch(r"0|none|na|∞|inf(?:inite)?|unlimited|varies|special|belt|1 use|one use", text):
        row.clear_cell(column, "it is not a number of rounds")
    elif (match := _CAPACITY.fullmatch(text)) and not re.search(
        r"[0-9] ?(?:round|rd|shot)s?$|/[0-9]{4}", text
    ):
        row.convert_with_note(column, match[1], "the first number")
