"""Read JSON and JSON Lines as tables: a header of flattened keys, then a row per object."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from armoury.spreadsheets.rows import MAX_COLUMNS, MAX_ROWS, TOO_MANY_ROWS, Row, SpreadsheetError
from armoury.statlines.values import strip_to_alphanumeric

type JsonObject = dict[str, Any]

MAX_CONTAINERS = 500_000  # each costs up to 200 bytes once decoded

_CODE_FENCE = re.compile(r"\A\s*```[a-z]*|```\s*\Z")
_JSON_START = re.compile(
    r'\s*(?:```[a-z]*\s*|//.*\s*)?(?:\[\s*(?:\{|\[(?![a-z])|\]\s*$|"[^"\n]*"\s*[,\]])|\{\s*["}])'
)
_HTML_BREAK = re.compile(r"<br ?/?>|</(?:p|div|li|tr|h[1-6])>")
_HTML_TAG = re.compile(r"</?[a-z][a-z0-9]*(?: [^<>]*)?/?>")
_NAME_KEYS = frozenset({"name", "weapon", "weaponname", "itemname", "thename", "title", "armour", "armor"})
_DAMAGE_KEYS = frozenset({"damage", "dam", "dmg"})
_WRAPPER_KEYS = frozenset(
    {"system", "data", "stats", "statistics", "attributes", "properties", "profile", "fields"}
)
_QUALITY_KEYS = frozenset({"special", "qualities", "traits", "tags"})
_FOUNDRY_METADATA_KEYS = frozenset(
    {"img", "flags", "effects", "folder", "sort", "permission", "ownership", "type"}
)


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def read_json(text: str, unread_lines: list[str]) -> Iterator[Row]:
    """Yield the rows of each list in `text`, and describe in `unread_lines` what is left out."""
    try:
        value = _decode_json(_CODE_FENCE.sub("", text))
        if isinstance(value, list) and value and all(isinstance(entry, list) for entry in value):
            yield from (Row(number, [*map(_format_value, cells)]) for number, cells in enumerate(value, 1))
            return
        tables: dict[str, list[dict[str, str]]] = {}
        for count, (title, record) in enumerate(_iter_records(value, "", unread_lines), 1):
            if count > MAX_ROWS:
                raise SpreadsheetError(TOO_MANY_ROWS)
            table_title = _format_value(record["type"]) if _is_foundry_document(record) else title
            tables.setdefault(table_title, []).append(_flatten_record(record))
    except RecursionError as error:
        raise SpreadsheetError("The JSON is nested too deeply.") from error
    if not any(any(records) for records in tables.values()):
        raise SpreadsheetError(
            'The JSON has no list of objects, such as [{"name": "Pistol", "damage": "2D6"}].'
        )
    for title, records in tables.items():
        yield from _iter_table_rows(
            records, (title or "items")[:100] if len(tables) > 1 else "", unread_lines
        )


def _decode_json(text: str) -> Any:
    if text.count("{") + text.count("[") > MAX_CONTAINERS:
        raise SpreadsheetError(f"The JSON has more than {MAX_CONTAINERS:,} objects and lists. Split it.")
    is_json_lines = re.match(r"\s*\{[^\n]*\}\s*\n\s*\{", text)
    try:
        return msgspec.json.Decoder().decode_lines(text) if is_json_lines else msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        offset = re.search(r"\(byte ([0-9]+)\)", str(error))
        line_number = text.encode().count(b"\n", 0, int(offset[1]) if offset else None) + 1
        cause = re.sub(r"^JSON is malformed: | \(byte [0-9]+\)", "", str(error))
        raise SpreadsheetError(f"The JSON is invalid on line {line_number}: {cause}.") from error


def _is_foundry_document(record: JsonObject) -> bool:
    return "type" in record and isinstance(record.get("system", record.get("data")), dict)


def _has_key(record: JsonObject, keys: frozenset[str]) -> bool:
    return any(
        strip_to_alphanumeric(key) in keys and not isinstance(record[key], list | dict) for key in record
    )


def _is_item_list(key: str, value: Any) -> bool:
    """Whether `value` lists items, as a character or a category does, and not an item's qualities."""
    return isinstance(value, list) and any(
        isinstance(entry, dict)
        and _has_key(entry, _NAME_KEYS)
        and (key in ("items", "weapons") or _has_key(entry, _DAMAGE_KEYS))
        for entry in value
    )


def _is_container(record: JsonObject) -> bool:
    if _has_key(record, _DAMAGE_KEYS):
        return False
    if _has_key(record, _NAME_KEYS):
        return any(_is_item_list(key, value) for key, value in record.items())
    return bool(record) and all(
        isinstance(value, dict)
        or (isinstance(value, list) and all(isinstance(entry, dict) for entry in value))
        for value in record.values()
    )


def _iter_records(value: Any, title: str, unread_lines: list[str]) -> Iterator[tuple[str, JsonObject]]:
    """Yield each item, with the key of the list that contains it."""
    if isinstance(value, list):
        for number, entry in enumerate(value, 1):
            if isinstance(entry, dict) and (not _is_container(entry) or entry.keys() <= _WRAPPER_KEYS):
                if not entry.get("$$deleted"):  # a deletion marker in a Foundry .db file
                    yield title, entry
            elif isinstance(entry, dict | list):
                yield from _iter_records(entry, title, unread_lines)
            elif entry is not None and any(isinstance(sibling, dict) for sibling in value[:10]):
                unread_lines.append(
                    f"Entry {number} (“{_format_value(entry)[:60]}”) is not an object and was not read."
                )
    elif isinstance(value, dict):
        if _is_record(value):
            yield title, value
            return
        has_item_list = any(_is_item_list(key, child) for key, child in value.items())
        for key, child in value.items():
            if has_item_list and _has_key(value, _NAME_KEYS) and not isinstance(child, list):
                continue  # a character's own statistics
            if isinstance(child, dict) and (_is_record(child) or _is_flat(child)) and not has_item_list:
                yield (
                    title,
                    child if _has_key(child, _NAME_KEYS - {"armour", "armor"}) else {"name": key, **child},
                )
            else:
                yield from _iter_records(child, key, unread_lines)


def _is_record(value: JsonObject) -> bool:
    return _has_key(value, _NAME_KEYS | _DAMAGE_KEYS) and not _is_container(value)


def _is_flat(value: JsonObject) -> bool:
    return not _is_container(value) and any(not isinstance(child, dict | list) for child in value.values())


def _flatten_record(record: JsonObject) -> dict[str, str]:
    if _is_foundry_document(record):
        record = {key: value for key, value in record.items() if key not in _FOUNDRY_METADATA_KEYS}
    cells: dict[str, str] = {}
    for path, text in _iter_fields(record, ()):
        heading = " ".join([*(key for key in path[:-1] if key not in _WRAPPER_KEYS), *path[-1:]])
        cells[" ".join(path) if heading in cells else heading] = text
    return cells


def _iter_fields(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if not isinstance(value, dict) or (path and path[-1] in _QUALITY_KEYS and "value" not in value):
        yield path, _format_value(value)
        return
    unit = value.get("units", value.get("unit")) if path else None
    for key, child in value.items():
        # Foundry wraps a field as {"value": 9, "label": "Damage", "type": "Number"}.
        is_wrapper_key = path and "value" in value and "label" in value and key in ("label", "type", "abrev")
        if key.startswith("_") or is_wrapper_key:
            continue
        is_own_value = path and key == "value" and "max" not in value
        has_unit = isinstance(unit, str) and type(child) in (int, float)
        yield from _iter_fields(
            f"{child} {unit}" if has_unit else child, path if is_own_value else (*path, key)
        )


def _format_value(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return f"{value:.12g}"
        case str() if "</" in value or "<br" in value:
            return html.unescape(_HTML_TAG.sub("", _HTML_BREAK.sub("\n", value))).strip()
        case list():
            return ", ".join(filter(None, map(_format_value, value)))
        case dict() if "name" in value:
            rating = next(
                (value[key] for key in ("value", "rating", "rank", "level") if value.get(key)), None
            )
            return f"{_format_value(value['name'])} {_format_value(rating)}".strip()
        case dict():
            return ", ".join(
                key if field is True else f"{key} {_format_value(field)}"
                for key, field in value.items()
                if field
            )
    return str(value).replace("\0", "")


def _iter_table_rows(records: list[dict[str, str]], sheet: str, unread_lines: list[str]) -> Iterator[Row]:
    counts = Counter(heading for record in records for heading, text in record.items() if text)
    included = dict(counts.most_common(MAX_COLUMNS))
    if omitted := [heading for heading in counts if heading not in included]:
        unread_lines.append(
            f"Only the {MAX_COLUMNS} most used keys were read. "
            f"{len(omitted):,} were not, such as “{omitted[0][:60]}”."
        )
    headings = [heading for heading in counts if heading in included]
    yield Row(1, headings, sheet)
    for number, record in enumerate(records, 2):
        yield Row(number, [record.get(heading, "") for heading in headings], sheet)
