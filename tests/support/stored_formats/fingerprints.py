"""Hashes of structs that do not depend on field names, so that they can be compared across formats.

Fields that hold their default are omitted, so adding a field changes no hash. The recorded hashes came
from these functions: changing them invalidates the fixtures.
"""

import dataclasses
import hashlib
import json

import msgspec

RAW_DOCUMENT_FIELDS = {"command", "house", "house_rules"}  # may hold a dict whose keys are field names
DERIVED_FIELDS = {"is_routine"}  # set by the upgrade


def compute_fingerprint(value):
    return hashlib.sha256(json.dumps(extract_values(value)).encode()).hexdigest()[:8]


def extract_values(value, *, is_raw=False):
    if isinstance(value, msgspec.Struct) or dataclasses.is_dataclass(value):
        fields = (
            msgspec.structs.fields(value) if isinstance(value, msgspec.Struct) else dataclasses.fields(value)
        )
        values = [
            extract_values(getattr(value, field.name), is_raw=field.name in RAW_DOCUMENT_FIELDS)
            for field in fields
            if field.name not in DERIVED_FIELDS and getattr(value, field.name) != _get_default(field)
        ]
        return sorted(values, key=json.dumps)
    if isinstance(value, dict) and is_raw:
        values = [extract_values(item, is_raw=True) for key, item in value.items() if key != "do"]
        return sorted(values, key=json.dumps)
    if isinstance(value, dict):
        return sorted([str(key), extract_values(item)] for key, item in value.items())
    if isinstance(value, list | tuple):
        return [extract_values(item, is_raw=is_raw) for item in value]
    return float(value) if type(value) is int else value


def _get_default(field):
    return field.default_factory() if callable(field.default_factory) else field.default
