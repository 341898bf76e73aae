"""Text that a form sends back as it read it. It is no input, so today's rules do not judge it."""

from collections.abc import Mapping
from typing import Any

from marshmallow import Schema, ValidationError, fields

from contracts.fields import Phone, Text


def has_untidy_text(schema: Schema, typed: object) -> bool:
    """Whether any text would be refused or respelled. Only then is the record worth reading."""
    for field, value in _given(schema, typed):
        if isinstance(field, fields.Nested) and has_untidy_text(field.schema, value):
            return True
        if isinstance(field, Text | Phone) and isinstance(value, str) and value:
            try:
                if field.deserialize(value) != value:
                    return True
            except ValidationError:
                return True
    return False


def without_echoes(schema: Schema, typed: Any, shown: Any) -> Any:
    """Drop the untidy texts that are as `shown`, which is the record in JSON's types."""
    if not (isinstance(typed, Mapping) and isinstance(shown, Mapping)):
        return typed
    rest = dict(typed)
    for field, value in _given(schema, typed):
        key = field.data_key
        if isinstance(field, fields.Nested):
            rest[key] = without_echoes(field.schema, value, shown.get(key))
        elif value == shown.get(key) and has_untidy_text(schema, {key: value}):
            del rest[key]
    return rest


def _given(schema: Schema, typed: object) -> list[tuple[fields.Field[Any], object]]:
    given = typed if isinstance(typed, Mapping) else {}
    return [(f, given[f.data_key]) for f in schema.load_fields.values() if f.data_key in given]
