"""Shorthands for feeding one typed value to a field or to a document type."""

import pytest

from contracts.document_types import DOCUMENT_TYPES
from contracts.errors import ValidationFailed
from contracts.fields.schema import Input


def read(field, typed):
    return Input.from_dict({"value": field})().read({"value": typed})["value"]


def example(kind):
    """Every field of a type, as its OpenAPI examples fill it."""
    fields = DOCUMENT_TYPES[kind]().fields.values()
    return {field.data_key: field.metadata["example"] for field in fields}


def clean(kind, **typed):
    return DOCUMENT_TYPES[kind].clean({**example(kind), **typed})


def refusals(call, /, *args, **kwargs):
    """The code of each refused field."""
    with pytest.raises(ValidationFailed) as refused:
        call(*args, **kwargs)
    return {error.field: error.reason.code for error in refused.value.errors}
