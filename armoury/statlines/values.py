"""Text normalization, and parsers for integer, text and choice cells."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache

MAX_NAME_LENGTH = 100
MAX_NOTES_LENGTH = 2000

# Accepts 1200, 1,200, 1 200 and 12.0. Rejects "1.200", which is ambiguous.
INTEGER_PATTERN = r"(?:[0-9]{1,9}|[1-9][0-9]{0,2}(?:[, '’][0-9]{3}){1,2})(?:[.,]00?)?"

# Dashes and full-width forms only: NFKC would also turn 2D6² into 2D62.
_ASCII_TRANSLATION = {ord(dash): "-" for dash in "‐‑‒–—―−"} | {
    code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)
}
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"  # a terminal's colour code
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]"
)
# Combining accents, and the letters and quotes that Unicode does not decompose.
_SEARCH_TRANSLATION = dict.fromkeys(range(0x300, 0x370), "") | {
    ord(character): replacement
    for character, replacement in zip("øłđðħıæœþ‘’“”", [*"olddhi", "ae", "oe", "th", *"''\"\""], strict=True)
}
_EMPTY_VALUES = frozenset({"", "-", "--", "n/a", "n.a."})


class ParseError(ValueError):
    """An invalid cell value. With no message, `Column.format_description` is reported."""


def normalize_whitespace(text: str) -> str:
    """Return `text` in NFC with whitespace collapsed and invisible characters removed."""
    visible = text if text.isprintable() else _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def normalize_punctuation(text: str) -> str:
    """Return `text` with whitespace normalized, and dashes and full-width forms in ASCII."""
    return normalize_whitespace(text if text.isascii() else text.translate(_ASCII_TRANSLATION))


def fold_text(text: str) -> str:
    """Return `text` normalized and case-folded, for comparison."""
    return _fold_short_text(text) if len(text) <= MAX_NAME_LENGTH else normalize_punctuation(text).casefold()


@lru_cache(maxsize=1024)  # an import folds each cell many times, and most cells repeat
def _fold_short_text(text: str) -> str:
    return normalize_punctuation(text).casefold()


def fold_search_text(text: str) -> str:
    """Return `text` folded and without accents, so that "senora" equals "Señora"."""
    folded = fold_text(text)
    if folded.isascii():
        return folded
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", folded).translate(_SEARCH_TRANSLATION))


def strip_to_alphanumeric(text: str) -> str:
    """Return the folded letters and digits of `text`, so that `Semi-auto` equals `SEMI AUTO`."""
    return re.sub(r"[\W_]+", "", fold_text(text))


def is_empty(text: str) -> bool:
    return fold_text(text) in _EMPTY_VALUES


def is_valid(parser: Callable[[str], object], text: str) -> bool:
    try:
        parser(text)
    except ParseError:
        return False
    return True


def require_match(pattern: str, text: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, fold_text(text)):
        return match
    raise ParseError


def parse_integer(text: str, minimum: int, maximum: int) -> int:
    digits = re.sub(r"[.,]00?$", "", require_match(INTEGER_PATTERN, text)[0])
    value = int(re.sub(r"\D", "", digits))
    if not minimum <= value <= maximum:
        raise ParseError(f"Use a number from {minimum:,} to {maximum:,}.")
    return value


def create_integer_parser(minimum: int, maximum: int, unit: str = "") -> Callable[[str], int]:
    """Return a parser of integers in [`minimum`, `maximum`], with an optional suffix matching `unit`."""
    return lambda text: parse_integer(
        require_match(rf"({INTEGER_PATTERN}) ?(?:{unit})?\.?", text)[1], minimum, maximum
    )


def _validate_length(length: int, text: str) -> str:
    if len(text) > length:
        raise ParseError(f"Use at most {length:,} characters.")
    return text


def parse_line(text: str) -> str:
    return _validate_length(MAX_NAME_LENGTH, normalize_whitespace(text))


def parse_paragraphs(text: str) -> str:
    return _validate_length(
        MAX_NOTES_LENGTH, "\n".join(filter(None, map(normalize_whitespace, text.splitlines())))
    )


def index_spellings[T](synonyms_by_value: Mapping[T, str]) -> dict[str, T]:
    """Map each normalized value, and each of its comma-separated synonyms, to the value."""
    return {
        strip_to_alphanumeric(spelling): value
        for value, synonyms in synonyms_by_value.items()
        for spelling in [str(value), *synonyms.split(",")]
        if spelling
    }


def create_choice_parser[T](synonyms_by_value: Mapping[T, str]) -> Callable[[str], T]:
    index = index_spellings(synonyms_by_value)

    def parse_choice(text: str) -> T:
        if strip_to_alphanumeric(text) not in index:
            raise ParseError
        return index[strip_to_alphanumeric(text)]

    return parse_choice


def create_normalizing_parser(synonyms_by_value: Mapping[str, str]) -> Callable[[str], str]:
    """Return a free-text parser that maps synonyms to their canonical value."""
    index = index_spellings(synonyms_by_value)
    return lambda text: index.get(strip_to_alphanumeric(text)) or parse_line(text)
