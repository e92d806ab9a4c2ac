"""Conversion of a struct to the JSON document that is stored for it."""

import json
from typing import Any

import msgspec
from django.db import models
from django.db.models.expressions import Col

from combat.exceptions import UserError


def serialize_struct(value: msgspec.Struct) -> dict[str, Any]:
    """Return `value` as builtins, or raise `UserError` if its stored JSON could not be decoded again.

    msgspec checks constraints only when decoding, so a struct built in code can violate them.
    """
    try:
        msgspec.json.decode(msgspec.json.encode(value), type=type(value))
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise UserError(f"Nothing was saved, because the result would be invalid: {error}.") from error
    document: dict[str, Any] = msgspec.to_builtins(value)
    return document


class MsgspecEncoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return msgspec.json.encode(o).decode()


class DocumentField(models.JSONField):
    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        return connection.ops.adapt_json_value(value, MsgspecEncoder)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        if value and isinstance(expression, Col):
            return msgspec.json.decode(value)
        return super().from_db_value(value, expression, connection)
