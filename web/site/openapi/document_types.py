"""Each type of document as schemas of its own, told apart by `type`."""

from contracts.document_types import DOCUMENT_TYPES, DocumentType
from contracts.document_types.custom import NamedTexts
from contracts.fields import AnyDate
from contracts.forms import document_forms
from web.site.openapi.inputs import Inputs
from web.site.openapi.schemas import ID, TEXT, Json, record, ref

TYPE_NAME = "DocumentTypeName"
# Their `type` is text in Python, where the types are known only once all are imported.
_TYPED = ("DocumentView", "ChangedDocumentView", "DocumentTypeView")
_CLEAR = ("SnapshotDocument", "ReviewedDocument")


def tell_types_apart(named: Json, inputs: Inputs) -> None:
    """Narrow the schemas in `named` whose `fields` depend on their `type`."""
    new, changes = named["NewDocumentInput"], named["DocumentChangesInput"]
    for name, kind in DOCUMENT_TYPES.items():
        fields = inputs.unnamed(kind()) | {"description": kind.__doc__ or kind.label.en}
        named[f"{name}Fields"] = fields
        named[f"{name}FieldChanges"] = _changes(kind, fields)
        named[f"New{name}"] = _variant(new, name, f"{name}Fields")
        named[f"{name}Changes"] = _variant(changes, name, f"{name}FieldChanges")
        named[f"Clear{name}"] = record({"type": _only(name), "fields": _stored(kind)})
        if kind.needs_country:
            named[f"New{name}"]["properties"]["countryId"] = ID
            # Only in words: a document that was read has a nullable one, and must fit here.
            kept = changes["properties"]["countryId"] | {"description": "Null is refused."}
            named[f"{name}Changes"]["properties"]["countryId"] = kept
            named[f"New{name}"]["required"] = [*new["required"], "countryId"]

    named[TYPE_NAME] = TEXT | {"enum": list(DOCUMENT_TYPES)}
    named["NewDocumentInput"] = {"oneOf": _each("New{}")}
    # Changes that name no `type` may fit several.
    named["DocumentChangesInput"] = {"anyOf": _each("{}Changes")}
    for view in (*_TYPED, *_CLEAR):
        named[view]["properties"]["type"] = ref(TYPE_NAME)
    for view in _CLEAR:
        named[view] = {"allOf": [named[view], {"oneOf": _each("Clear{}")}]}


def _changes(kind: type[DocumentType], fields: Json) -> Json:
    properties = {
        name: schema | TEXT if name in kind.required_in_forms else schema
        for name, schema in fields["properties"].items()
    }
    return fields | {"properties": properties, "required": [], "description": "Null clears one."}


def _variant(body: Json, name: str, fields: str) -> Json:
    return body | {"properties": body["properties"] | {"type": _only(name), "fields": ref(fields)}}


def _stored(kind: type[DocumentType]) -> Json:
    """An empty field is left out, and a value may be from before today's limits."""
    properties, optional = {}, []
    for field in kind.form_fields():
        name = str(field.data_key)
        properties[name] = TEXT | {"format": "date"} if isinstance(field, AnyDate) else TEXT
        if isinstance(field, NamedTexts):
            properties[name] = {"type": "object", "additionalProperties": TEXT}
        if not (field.required or name in kind.required_in_forms):
            optional.append(name)
    return record(properties, optional=optional)


def _only(name: str) -> Json:
    return TEXT | {"const": name}


def _each(pattern: str) -> list[Json]:
    return [ref(pattern.format(form.type)) for form in document_forms("en")]
