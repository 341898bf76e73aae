"""The base of every input schema: camelCase keys, and errors that never repeat input."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from marshmallow import Schema, ValidationError, fields
from marshmallow.exceptions import SCHEMA

from contracts.errors import FieldError, Reason, ValidationFailed
from contracts.kit.discovery import import_whole

MAX_ERRORS = 50

REQUIRED = Reason("This field is required.", "Обязательное поле.", "Required")
WRONG_TYPE = Reason("The value has the wrong JSON type.", "Значение другого типа.", "WrongType")
UNKNOWN = Reason("There is a field that is not taken here.", "Передано лишнее поле.", "Unknown")
FIXED = Reason("This cannot be changed.", "Это поле нельзя изменить.", "Immutable")

_STOCK_REASONS = {
    fields.Field.default_error_messages["required"]: REQUIRED,
    fields.Field.default_error_messages["null"]: REQUIRED,
    "Unknown field.": UNKNOWN,
}

_STAMP_KEYS = {"id", "version", "status", "createdAt", "updatedAt"}


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def snake_case(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)


def refuse(reason: Reason, field: str = SCHEMA) -> ValidationError:
    """The error for a field or a schema hook to raise. `field` is spelled as clients spell it."""
    return ValidationError([reason], field)


class Input(Schema):
    """Fields are declared in snake_case and sent in camelCase."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.data_key = field_obj.data_key or camel_case(field_name)

    def read(self, typed: Any, *, at: str = "") -> dict[str, Any]:
        """Return clean values by snake_case name, or raise `ValidationFailed`.

        `at` is where this object lies in the request, for the names in errors.
        """
        try:
            clean: dict[str, Any] = self.load(typed)
        except ValidationError as error:
            errors = list(dict.fromkeys(_field_errors(error.messages, at, _nameable(type(self)))))
            raise ValidationFailed(*errors[:MAX_ERRORS]) from None
        return clean


@cache
def _nameable(schema: type[Input]) -> frozenset[str]:
    """An unknown key may itself be personal data, so errors name only keys that we declare."""
    import_whole("contracts")
    ours = (each for each in _heirs(Input) if each.__module__.startswith("contracts."))
    return frozenset(_STAMP_KEYS).union(
        field.data_key or camel_case(name)
        for each in (schema, *ours)
        for name, field in each._declared_fields.items()
    )


def _heirs(schema: type[Input]) -> Iterator[type[Input]]:
    for heir in schema.__subclasses__():
        yield heir
        yield from _heirs(heir)


def _field_errors(messages: object, path: str, nameable: frozenset[str]) -> Iterator[FieldError]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            named = isinstance(key, int) or key in nameable
            yield from _field_errors(
                inner, f"{path}.{key}".lstrip(".") if named else path, nameable
            )
    elif isinstance(messages, list):
        for inner in messages:
            yield from _field_errors(inner, path, nameable)
    elif isinstance(messages, Reason):
        yield FieldError(path or "body", messages)
    else:
        yield FieldError(path or "body", _STOCK_REASONS.get(str(messages), WRONG_TYPE))
