"""What a form sends back of a record and may not change. Ignoring a change would lose an edit."""

from collections.abc import Container, Mapping

import msgspec
from msgspec.structs import replace

from contracts.document import DocumentChanges, DocumentView
from contracts.document_types.base import text_of
from contracts.errors import FieldError, Reason, ValidationFailed
from contracts.fields.schema import FIXED
from contracts.fields.text import tidy
from contracts.kit.command import Returned
from contracts.kit.values import Value
from models.document import DocumentDetails

OTHER_MASK = Reason(
    "Part of the number is hidden by asterisks: type the whole number.",
    "Часть номера скрыта звёздочками: введите номер полностью.",
    "Masked",
)
# The keys of a document's view that show one of its `fields`.
_SHOWN_FIELDS = {"title": "title", "expiresAt": "expiresAt", "numberMask": "number"}


def require_unchanged(returned: Returned, shown: Value, *, but: Container[str] = ()) -> None:
    now = msgspec.to_builtins(shown)
    changed = [key for key, value in (returned or {}).items() if value != now[key]]
    if errors := [FieldError(key, FIXED) for key in changed if key not in but]:
        raise ValidationFailed(*errors)


def typed_changes(
    changes: DocumentChanges, stored: DocumentDetails, shown: DocumentView
) -> DocumentChanges:
    """Without the mask, where that stands in for the number."""
    values = _without_mask(changes.values, stored, shown.number_mask)
    # What the type does not take, the service works out. What `fields` names, `fields` decides.
    left = {field.data_key for field in stored.kind.form_fields()} - set(values)
    overruled = [key for key, field in _SHOWN_FIELDS.items() if field not in left]
    require_unchanged(changes.returned, shown, but=overruled)
    return replace(changes, values=values)


def _without_mask(
    values: Mapping[str, object], stored: DocumentDetails, mask: str | None
) -> dict[str, object]:
    typed = values.get("number")
    number = tidy(typed) if isinstance(typed, str) else ""
    if not (mask and number.startswith("*")) or number == text_of(stored.values, "number"):
        return dict(values)
    if number != mask:  # a number of no known form would be stored so
        raise ValidationFailed(FieldError("fields.number", OTHER_MASK))
    return {name: value for name, value in values.items() if name != "number"}
