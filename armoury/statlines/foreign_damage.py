"""Convert the damage notations of related games to dice."""

import re

from armoury.statlines.dice import Dice, parse_dice
from armoury.statlines.distances import UNITS
from armoury.statlines.row_conversion import RowConverter
from armoury.statlines.values import ParseError, is_empty, is_valid, normalize_punctuation

_ATTRIBUTE = r"(?:(?:half|½|1/2|2 ?[x×]) ?)?(?:sb|str(?:ength)?|db|brawn|body|dex|agi|mod|@[\w.]+)(?: ?/ ?2)?"
_DICE = r"[0-9]{0,3} ?[dw] ?[0-9]{1,4}|[0-9]{1,3}d(?![a-z])"
# A number with a unit is not a term: `4d6 - 5m radius` is not 4D6-5.
_UNIT = rf"(?:[.,][0-9]+)? ?(?:{'|'.join(UNITS.values())}|mm|cm|rounds?|turns?)(?![a-z])"
_TERM = rf"(?:{_DICE}|{_ATTRIBUTE}(?![a-z])|[0-9]{{1,4}}(?!{_UNIT}))(?![0-9])"
_SIGNED_TERM = re.compile(rf" ?([+-]?) ?({_TERM})", re.IGNORECASE)
_EXPRESSION = re.compile(rf"(\+? ?{_TERM}(?: ?[+-] ?{_TERM})*+) ?(.*)", re.IGNORECASE)
_DICE_COUNT_RANGE = re.compile(r"[1-9]-([2-9]d[0-9]+)", re.IGNORECASE)
_DICE_INTERVAL = re.compile(
    r"([0-9]+(d[0-9]+)(?:\+[0-9]+)?) ?- ?[0-9]+\2(?:\+[0-9]+)?(?![0-9]).*", re.IGNORECASE
)
_ALTERNATIVE = re.compile(r"(?:/|or ) ?[0-9]*[dw].*", re.IGNORECASE)
_CALIBRE = re.compile(r"\(([^()]*(?:[0-9] ?(?:mm|ga|gauge|cal)|\.[0-9]{2})[^()]*|00)\)", re.IGNORECASE)
# Excludes a suffix that changes the amount, such as x10, /2, .5 or %.
_DICE_SUFFIX = re.compile(
    r"(?![x×] ?[0-9]|dd?\b)(?:[,;] |- |\+ ?(?=[a-z]{3}))?(?:[^\W\d_]|[(\[]).*"
    rf"|[-,;] ?[0-9]{{1,4}}{_UNIT}.*",
    re.IGNORECASE,
)
_DAMAGE_TYPE = r"[eirx]|energy|impact|rending|explosive|piercing|slashing|bludgeoning|ballistic|fire"
_NUMBER_SUFFIX = re.compile(
    rf"(?:[(\[].*|(?:{_DAMAGE_TYPE}|[ps]|ap|stun|damage|dmg)(?: ?\(.*)?)", re.IGNORECASE
)


def convert_damage(row: RowConverter) -> None:
    if is_empty(row["Damage"]) or (is_valid(parse_dice, row["Damage"]) and "+" not in row["Damage"][:1]):
        return
    text = normalize_punctuation(row["Damage"])
    if count_range := _DICE_COUNT_RANGE.fullmatch(text):
        row.convert_with_note("Damage", count_range[1].upper(), "the most dice")
        return
    if interval := _DICE_INTERVAL.fullmatch(text):  # damage that varies with range, not a subtraction
        row.convert_with_note("Damage", interval[1].upper(), "the first dice")
        return
    if not (match := _EXPRESSION.fullmatch(text)):
        return
    expression, suffix = match.groups()
    try:
        dice, reasons = _sum_terms(expression)
    except ParseError:
        return  # reported when the row is parsed
    if suffix and not (
        _ALTERNATIVE.fullmatch(suffix) or (_DICE_SUFFIX if dice.count else _NUMBER_SUFFIX).fullmatch(suffix)
    ):
        return
    if reasons:
        row.add_note("Original damage", text)
    if suffix:
        reasons.append(_move_suffix(row, suffix))
    row.convert_cell("Damage", str(dice), "; ".join(reasons))


def _sum_terms(expression: str) -> tuple[Dice, list[str]]:
    """Return the sum as one kind of die plus a bonus, and the reason for each difference."""
    count = sides = 0
    bonus = 0.0
    reasons = ["the wielder's bonus is left out"] if expression.startswith("+") else []
    for sign, term in _SIGNED_TERM.findall(expression.lower()):
        if re.fullmatch(_ATTRIBUTE, term):
            reasons.append("the wielder's bonus is left out")
            continue
        if term.endswith("d") or "w" in term:
            reasons.append("D alone is D6" if term.endswith("d") else "W is D")
        dice = parse_dice(f"{term}6" if term.endswith("d") else term.replace("w", "d"))
        if dice.count and sign != "-" and sides in (0, dice.sides):
            reasons += ["the dice are added"] if count else []
            count, sides = count + dice.count, dice.sides
        else:
            reasons += ["other dice count as their average"] if dice.count else []
            bonus += -dice.mean if sign == "-" else dice.mean
    if not count and bonus <= 0 and expression != "0":
        raise ParseError
    if not reasons and len(re.findall("[+-]", expression)) > bool(count):
        reasons.append("the numbers are added")
    return Dice(count, sides, int(bonus)), list(dict.fromkeys(reasons)) or _list_order_reason(
        expression, count
    )


def _list_order_reason(expression: str, count: int) -> list[str]:
    return ["the dice come first"] if count and not is_valid(parse_dice, expression) else []


def _move_suffix(row: RowConverter, suffix: str) -> str:
    """Store `suffix` in the ammunition or the notes, and return the reason."""
    if (calibre := _CALIBRE.fullmatch(suffix)) and not row.has_value("Ammo"):
        row.cells["Ammo"] = calibre[1]
        return "the calibre is its ammunition"
    if re.fullmatch(_DAMAGE_TYPE, suffix, re.IGNORECASE):
        row.add_note("Damage type", suffix.capitalize())
        return "the damage type goes into the notes"
    row.add_note("Damage note", suffix.lstrip(",;- "))
    return "the rest goes into the notes"
