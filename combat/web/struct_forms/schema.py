"""Introspection of a struct's editable (titled) fields, and diff and merge of their JSON data."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct, inspect

from armoury.statlines.dice import Dice

type Data = dict[str, Any]


@dataclass(frozen=True)
class EditableField:
    name: str
    title: str
    description: str
    shape: Literal["value", "group", "rows"]
    type_info: inspect.Type
    struct: type[Struct]  # of the group, or of each row


@cache
def list_editable_fields(struct: type[Struct]) -> tuple[EditableField, ...]:
    info = inspect.type_info(struct)
    assert isinstance(info, inspect.StructType)
    editable_fields = []
    for field in info.fields:
        if not isinstance(field.type, inspect.Metadata):
            continue
        schema, type_info = field.type.extra_json_schema or {}, field.type.type
        if "title" not in schema:
            continue
        name_title_description = field.name, schema["title"], schema.get("description", "")
        match type_info:
            case inspect.StructType(cls=inner) if inner is not Dice:
                editable_fields.append(EditableField(*name_title_description, "group", type_info, inner))
            case inspect.VarTupleType(item_type=inspect.StructType(cls=inner)):
                editable_fields.append(EditableField(*name_title_description, "rows", type_info, inner))
            case _:
                editable_fields.append(EditableField(*name_title_description, "value", type_info, Struct))
    return tuple(editable_fields)


def get_editable_data(value: Struct) -> Data:
    data = msgspec.json.decode(msgspec.json.encode(value))
    return {
        editable_field.name: data[editable_field.name] for editable_field in list_editable_fields(type(value))
    }


def build_blank_row(struct: type[Struct]) -> Data:
    fields = msgspec.structs.fields(struct)
    return {field.name: None if field.required else msgspec.to_builtins(field.default) for field in fields}


def diff_data(struct: type[Struct], old: Any, new: Data) -> Data:
    """Return the values of `new` that differ from `old`. Only groups are compared recursively."""
    old = old if isinstance(old, dict) else {}
    changes = {}
    for editable_field in list_editable_fields(struct):
        if editable_field.name in new and new[editable_field.name] != old.get(editable_field.name):
            value = new[editable_field.name]
            changes[editable_field.name] = (
                diff_data(editable_field.struct, old.get(editable_field.name), value)
                if editable_field.shape == "group"
                else value
            )
    return changes


def merge_data(struct: type[Struct], data: Data, changes: Data) -> Data:
    groups = [
        editable_field
        for editable_field in list_editable_fields(struct)
        if editable_field.shape == "group" and editable_field.name in changes
    ]
    merged_groups = {
        editable_field.name: merge_data(
            editable_field.struct, data[editable_field.name], changes[editable_field.name]
        )
        for editable_field in groups
    }
    return data | changes | merged_groups
