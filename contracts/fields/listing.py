"""The query strings of lists."""

from marshmallow import EXCLUDE, fields, validate

from contracts.errors import Reason
from contracts.fields.schema import Input, refuse

MAX_PAGE = 200
BAD_LIMIT = Reason(
    f"Give a number from 1 to {MAX_PAGE}.", f"Укажите число от 1 до {MAX_PAGE}.", "OutOfRange"
)


def _page_size(limit: int) -> None:
    if not 1 <= limit <= MAX_PAGE:
        raise refuse(BAD_LIMIT)


class Query(Input):
    class Meta:
        unknown = EXCLUDE  # clients add parameters to defeat caches


class ListQuery(Query):
    include_archived = fields.Boolean(load_default=False)


class PageQuery(Query):
    limit = fields.Integer(
        load_default=50, validate=_page_size, metadata={"minimum": 1, "maximum": MAX_PAGE}
    )
    cursor = fields.Integer(
        load_default=None,
        validate=validate.Range(0, 2**63 - 1),
        metadata={
            "type": "string",
            "pattern": "^[0-9]{1,18}$",
            "description": "`nextCursor` of the previous page.",
        },
    )
