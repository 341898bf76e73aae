"""The OpenAPI document, made from the declarations, and its page."""

from web.site.openapi.document import describe
from web.site.openapi.page import documentation_routes

__all__ = ["describe", "documentation_routes"]
