"""What a scan's file may be. The decoder's process imports this, so it needs no library."""

from enum import StrEnum

MAX_SCAN_BYTES = 20 * 1024 * 1024
MAX_PAGES = 50
MAX_PIXELS = 120_000_000


class ScanType(StrEnum):
    JPEG = "image/jpeg"
    PNG = "image/png"
    WEBP = "image/webp"
    HEIC = "image/heic"
    TIFF = "image/tiff"
    PDF = "application/pdf"


class Flaw(StrEnum):
    """Why a file cannot be shown."""

    UNSUPPORTED_TYPE = "UnsupportedType"
    PASSWORD_PROTECTED = "PasswordProtected"  # noqa: S105 - no password
    DAMAGED = "Damaged"
    TOO_MANY_PAGES = "TooManyPages"
    TOO_MANY_PIXELS = "TooManyPixels"
    TOO_COSTLY = "TooCostly"


class Flawed(Exception):
    def __init__(self, flaw: Flaw) -> None:
        super().__init__(flaw)
        self.flaw = flaw
