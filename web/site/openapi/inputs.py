"""The schemas of bodies and queries, in their canonical spelling."""

from typing import Any, cast

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow.fields import Field

from contracts.fields.schema import Input
from web.site.openapi.schemas import Json, ref


class Inputs:
    """Gathers in `named` every body that it meets. `ConsentSchema` is named `ConsentInput`."""

    def __init__(self) -> None:
        plugin = MarshmallowPlugin(schema_name_resolver=_name)
        self.named: Json = APISpec("", "", "3.1.0", plugins=[plugin]).components.schemas
        self._converter = cast(Any, plugin.converter)
        self._converter.attribute_functions.append(_settle)

    def body(self, body: Input) -> Json:
        self._converter.resolve_nested_schema(body)
        return ref(_name(body))

    def take_back(self, body: Input, view: Json) -> None:
        """Let a body also hold the rest of the view that it changes."""
        own = self.named[_name(body)]["properties"]
        for name, schema in view["properties"].items():
            own.setdefault(name, schema | {"readOnly": True})

    def unnamed(self, schema: Input) -> Json:
        return dict(self._converter.schema2jsonschema(schema))

    def query(self, query: Input) -> list[Json]:
        parameters = []
        for name, schema in self.unnamed(query)["properties"].items():
            if "null" in schema["type"]:  # a query has no null: the parameter is left out
                schema["type"] = schema["type"][0]
                if "enum" in schema:
                    schema["enum"].remove(None)
            words = {"description": schema.pop("description")} if "description" in schema else {}
            parameters.append({"in": "query", "name": name, **words, "schema": schema})
        return parameters


def _name(schema: Any) -> str:
    kind = schema if isinstance(schema, type) else type(schema)
    return kind.__name__.removesuffix("Schema") + "Input"


def _settle(field: Field[Any], ret: Json) -> Json:
    """Mend what apispec has made of a field."""
    ret.pop("example", None)  # a body's examples are whole, so that they can be run
    if ret.get("default") is None:
        ret.pop("default", None)  # generators take a field with a default for a required one
    if "pattern" in ret:  # a number that travels as text
        ret.pop("minimum", None)
        ret.pop("maximum", None)
    if "maxLength" in ret and not field.allow_none:
        ret["minLength"] = 1
    return {"enum": [*ret["enum"], None]} if field.allow_none and "enum" in ret else {}
