"""The API's three areas, and the paths that several features share."""

SELF = "/api/v1/profile"
INTERNAL = "/internal/v1/profile"
ADMIN = "/api/v1/admin/profile"

COMMANDS = f"{SELF}/commands"
PERSONS = f"{SELF}/persons"
PERSON = PERSONS + "/{personId}"
DOCUMENTS = f"{PERSON}/documents"
DOCUMENT = DOCUMENTS + "/{documentId}"
USER = ADMIN + "/users/{userId}"
OPS = f"{ADMIN}/ops"
