"""The types of document. A class with a `label`, in any module of this package, is a type."""

from importlib import import_module
from pkgutil import iter_modules

from contracts.document_types.base import DOCUMENT_TYPES, DocumentType, Fields
from contracts.document_types.numbers import mask

__all__ = ["DOCUMENT_TYPES", "DocumentType", "Fields", "mask"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

for _kind in DOCUMENT_TYPES.values():
    for _field in _kind.form_fields():
        _kind.wording_of(str(_field.data_key))  # a field with no label fails the import
