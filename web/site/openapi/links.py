"""The two operations behind a scan's links. They are no routes: they take bytes and no token."""

from collections.abc import Iterable

from contracts import errors
from contracts.errors import Problem
from contracts.scan import UNKNOWN_TYPE
from contracts.scan_file import ScanType
from infra.links import ROUTE
from web.pipeline.refusals import FAILURES
from web.site.openapi import headers
from web.site.openapi.problems import refusals
from web.site.openapi.schemas import TEXT, Json
from web.site.openapi.views import Views

PATH = ROUTE + "/{token}"

_PDF = ScanType.PDF.value
_FILES = {
    str(media): {"schema": TEXT | {"format": "binary"}} for media in (UNKNOWN_TYPE, *ScanType)
}
# A PDF comes first and as text, so that the page shows its example and asks for no file.
_UPLOADS = {_PDF: {"schema": TEXT}} | {media: _FILES[media] for media in _FILES if media != _PDF}
_TOKEN = {"in": "path", "name": "token", "required": True, "schema": TEXT}
_REFUSALS = (
    *FAILURES,
    errors.Forbidden,
    errors.RecordNotFound,
    errors.RateLimited,
    errors.StorageUnavailable,
)


def link_operations(views: Views) -> Json:
    """By method."""

    def operation(name: str, summary: str, result: Json, own: Iterable[type[Problem]]) -> Json:
        return {
            "operationId": name,
            "summary": summary,
            "security": [],
            "description": "Needs no token: the link is all the authority, for 5 minutes.",
            "parameters": [_TOKEN, *headers.of_request(())],
            "responses": {"200": result} | refusals([*_REFUSALS, *own], views),
        }

    upload = operation(
        "uploadFile",
        "Send a scan's bytes to the link of its upload.",
        {"description": "Stored. Now attach it."},
        (errors.AlreadyUploaded, errors.ScanInvalid, *errors.OF_BODY),
    )
    file = {
        "description": "The file as it was sent, or a page as a JPEG.",
        "headers": headers.answered("Content-Disposition", always=False),
        "content": _FILES,
    }
    return {
        "put": upload | {"requestBody": {"required": True, "content": _UPLOADS}},
        "get": operation("downloadFile", "Fetch what a scan's link points to.", file, ()),
    }
